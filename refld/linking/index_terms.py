"""Builds the hashed terms for indexing a record and for querying with a reference."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import add
from zlib import crc32

from refld.linking.query_modules import WORK_IDENTIFIER_TYPES
from refld.matching.match_record import MatchRecord
from refld.matching.similarity import FUNCTION_WORDS
from refld.text.folding import fold_to_alphanumeric

_MAX_INDEXED_AUTHORS = 3


def build_record_terms(record: MatchRecord) -> set[int]:
    """Return the terms of `record`: title words and bigrams, names, field pairs, identifiers."""
    return _hash_terms(
        _build_word_terms(record.title_words),
        record.family_name_keys,
        _iter_field_terms(record),
        _list_identifier_terms(record),
    )


def build_reference_terms(cited: MatchRecord) -> set[int]:
    """Return the query terms of `cited`. The whole raw text is used, as fields may be wrong."""
    # Any two nearby numbers may be volume and page, with an issue or a year between them.
    numbers = cited.numbers[-8:]
    locator_terms = (
        f"{volume}:{page}"
        for index, volume in enumerate(numbers)
        for page in numbers[index + 1 : index + 4]
    )
    text_terms = _build_word_terms(cited.text_words)
    return _hash_terms(
        text_terms,
        _build_word_terms(cited.title_words),
        cited.family_name_keys,
        _iter_field_terms(cited),
        locator_terms,
    )


def _build_word_terms(words: Sequence[str]) -> list[str]:
    # A bigram is concatenated, so that "data base" matches "database".
    content_words = [word for word in words if word not in FUNCTION_WORDS]
    return content_words + list(map(add, content_words, content_words[1:], strict=False))


def _iter_field_terms(record: MatchRecord) -> Iterator[str]:
    work = record.work
    page, volume = (
        fold_to_alphanumeric(work.first_page or ""),
        fold_to_alphanumeric(work.volume or ""),
    )
    if record.title_words:
        yield "=" + "".join(record.title_words)
    if page:
        yield f"{volume or work.year}:{page}"
    for family in record.family_name_keys[:_MAX_INDEXED_AUTHORS]:
        if work.year:
            yield f"{family} {work.year}"
        if page:
            yield f"{family}:{page}"


def build_identifier_terms(record: MatchRecord) -> set[int]:
    """Return one term for each identifier of `record`."""
    return _hash_terms(_list_identifier_terms(record))


def _list_identifier_terms(record: MatchRecord) -> list[str]:
    work = record.work
    return [f"{name}={value}" for name in WORK_IDENTIFIER_TYPES if (value := getattr(work, name))]


def _hash_terms(*groups: Iterable[str]) -> set[int]:
    # A hash collision only adds a candidate, which the scorer rejects.
    text = "\n".join(chain(*groups))
    return set(map(crc32, text.encode(errors="replace").splitlines()))
