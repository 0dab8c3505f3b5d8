"""An index of the works that a paper cites in full, searched by the words of a short form."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from refld.records.references import Reference
from refld.text.folding import extract_words

# A short form whose rarest word occurs in more works than this is treated as ambiguous.
MAX_CANDIDATE_COUNT = 100
_MAX_WORD_COUNT = 60
_ET_AL_WORDS = frozenset({"al", "ua", "alii", "others"})
_STOP_WORDS = _ET_AL_WORDS | frozenset(
    {"and", "und", "et", "ed", "eds", "hg", "hgg", "hrsg", "dir", "coord", "cura", "di", "the"}
    | {"see", "also", "cf", "cfr", "vgl", "voir", "siehe", "ders", "dies", "id", "idem", "ead"}
)


class _IndexedWork(NamedTuple):
    name_words: tuple[str, ...]  # the words of its authors' names, or else of its editors'
    family_names: tuple[str, ...]  # the last word of each family name
    title_words: tuple[str, ...]
    years: frozenset[str]  # "2004", plus "2004a" if there is a suffix
    citation_words: tuple[str, ...]  # all words of the citation, regardless of label
    is_case: bool


class _MatchLevel(IntEnum):
    NONE = 0
    PREFIX = 1  # the short form is a prefix of the full citation
    FIELDS = 2  # the authors match, and all other words are in the title or the year
    FULL_TITLE = 3


class CitedWorkIndex:
    """An index of full citations. A repeated full citation maps to the first one."""

    def __init__(self) -> None:
        self._first_index_by_key: dict[tuple[object, ...], int] = {}
        self._works: dict[int, _IndexedWork] = {}
        self._indexes_by_word: dict[str, list[int]] = {}

    def add_reference(self, index: int, reference: Reference) -> int:
        """Add `reference` at `index`. Return the index of the first citation of its work."""
        work = _build_indexed_work(reference)
        values = reference.work
        location = (values.volume, values.number, values.first_page if work.is_case else None)
        key = (*work[:4], *location) if work.title_words else work.citation_words
        first_index = self._first_index_by_key.setdefault(key, index)
        if first_index == index:
            self._works[index] = work
            for word in {*work.name_words, *work.citation_words, *work.years}:
                self._indexes_by_word.setdefault(word, []).append(index)
        return first_index

    def find_work(
        self,
        identifying_text: str,
        *,
        has_back_reference: bool,
        candidate_indexes: Sequence[int] | None = None,
    ) -> int | None:
        """Return the index of the unique best match for `identifying_text`, or None.

        `candidate_indexes` restricts the search to one note's works. `has_back_reference` ("op.
        cit.") permits a shorter prefix match.
        """
        query_words = _extract_significant_words(identifying_text)
        # With a note number or "et al.", matching the first author is sufficient.
        first_author_suffices = candidate_indexes is not None or not _ET_AL_WORDS.isdisjoint(
            _split_words(identifying_text)
        )
        if candidate_indexes is None:
            postings = [
                self._indexes_by_word[word] for word in query_words if word in self._indexes_by_word
            ]
            candidate_indexes = min(postings, key=len, default=[])
        if len(candidate_indexes) > MAX_CANDIDATE_COUNT:
            return None
        match_levels = {
            index: _compute_match_level(query_words, self._works[index], first_author_suffices)
            for index in candidate_indexes
        }
        best_level = max(match_levels.values(), default=_MatchLevel.NONE)
        best_indexes = [
            index for index, match_level in match_levels.items() if match_level == best_level
        ]
        if len(best_indexes) != 1 or not best_level:
            return None
        is_confirmed = best_level > _MatchLevel.PREFIX or first_author_suffices
        return (
            best_indexes[0]
            if is_confirmed
            or _is_distinctive_prefix(query_words, self._works[best_indexes[0]], has_back_reference)
            else None
        )

    def has_title_words(self, identifying_text: str, index: int) -> bool:
        """Return whether `identifying_text` has two or more title words of the work at `index`."""
        return (
            len(
                set(_extract_significant_words(identifying_text))
                & set(self._works[index].title_words)
            )
            > 1
        )


def _is_distinctive_prefix(
    prefix_words: list[str], work: _IndexedWork, has_back_reference: bool
) -> bool:
    """Return whether `prefix_words` identify `work`. "Roe" also starts "Roe and Poe"."""
    if len(work.family_names) > 1 and all(word in work.name_words for word in prefix_words):
        return False
    # Two cases in one volume, or two articles in one, differ only in their last numbers.
    has_more_words = sum(word.isalpha() for word in work.citation_words[len(prefix_words) :]) > 1
    return has_back_reference or (len(prefix_words) > 2 and has_more_words)


def _split_words(text: str) -> list[str]:
    return extract_words(text.replace("u. a.", "ua").replace("u.a.", "ua"))


def _extract_significant_words(text: str) -> list[str]:
    return [word for word in _split_words(text) if word not in _STOP_WORDS][:_MAX_WORD_COUNT]


def _build_indexed_work(reference: Reference) -> _IndexedWork:
    work = reference.work
    people = work.authors or work.editors
    families = [extract_words(person.family or "")[-1:] for person in people]
    year = str(work.year or "")
    return _IndexedWork(
        tuple(_extract_significant_words(" ".join(person.full_name for person in people))),
        tuple(family[0] for family in families if family),
        tuple(_extract_significant_words(work.title or "")),
        frozenset({year, year + (work.year_suffix or "")}),
        tuple(_extract_significant_words(reference.text)),
        work.type == "legal-case",
    )


def _compute_match_level(
    query_words: list[str], work: _IndexedWork, first_author_suffices: bool
) -> _MatchLevel:
    if not query_words:
        return _MatchLevel.NONE
    if work.is_case and first_author_suffices and set(query_words) <= set(work.title_words):
        return _MatchLevel.FIELDS  # a case is known by either party: "Wardlow (n 4)"
    if match_level := _compute_field_match_level(query_words, work, first_author_suffices):
        return match_level
    return _MatchLevel(
        work.citation_words[: len(query_words)] == tuple(query_words)
        or _is_title_prefix(query_words, work)
    )


def _is_title_prefix(query_words: list[str], work: _IndexedWork) -> bool:
    return len(query_words) > 1 and tuple(query_words) in (
        work.title_words[: len(query_words)],
        work.title_words[1:][: len(query_words)],
    )


def _compute_field_match_level(
    query_words: list[str], work: _IndexedWork, first_author_suffices: bool
) -> _MatchLevel:
    name_word_count = _count_name_words(query_words, work)
    names = query_words[:name_word_count]
    first_author = work.family_names[0] if work.family_names else next(iter(work.name_words), None)
    if first_author not in names:
        return _MatchLevel.NONE
    title = [
        word
        for word in query_words[name_word_count:]
        if word not in work.years or word in work.title_words
    ]
    if not title:
        has_all_authors = first_author_suffices or all(
            family in names for family in work.family_names
        )
        return _MatchLevel.FIELDS if has_all_authors else _MatchLevel.NONE
    remaining = iter(work.title_words)
    if not all(word in remaining for word in title):
        return _MatchLevel.NONE
    return _MatchLevel.FULL_TITLE if tuple(title) == work.title_words else _MatchLevel.FIELDS


def _count_name_words(query_words: list[str], work: _IndexedWork) -> int:
    """Count the leading `query_words` that are names. A given name matches its initial."""
    given = [name for name in work.name_words if name not in work.family_names]
    length = 0
    for count, word in enumerate(query_words, 1):
        if word in work.name_words:
            length = count
        elif not any(name == word[0] or name[0] == word for name in given) and word not in "uey":
            break
    return length
