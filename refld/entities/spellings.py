"""Selects the majority spelling of a title, venue or name list. The result is always an input."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from refld.matching.lexicon import is_known_word
from refld.matching.names import (
    are_given_names_compatible,
    build_family_name_key,
    split_given_names,
)
from refld.records.works import AgentName, Work
from refld.text.folding import extract_words, fold_to_alphanumeric

type NameList = tuple[AgentName, ...]

_CORRUPTION_PATTERN = re.compile(
    r"[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]|\(cid:\d"  # undecodable characters
    r"|[¨¯´¸ˆˇ˘-˝]|\w`\w|(?:^|\s)[\u0300-\u036f]"  # accents without a letter
    r"|[ÃÂ][\xa0-\xbf]|â€"  # UTF-8 decoded as Latin-1
    r"|[a-z]\?[a-z]|(?:…|\.\.\.)$"  # a lost character, or truncation
)
_LETTERS_PATTERN = re.compile(r"[^\W\d_]+")
_MAX_CANDIDATE_COUNT = 20  # distinct values that are compared pairwise


def is_corrupted(text: str) -> bool:
    """Return whether `text` has a replacement character, detached accent, mojibake or ellipsis."""
    return _CORRUPTION_PATTERN.search(text) is not None


def select_spelling(texts: Sequence[str]) -> str | None:
    """Return the most frequent uncorrupted wording of `texts`, in its most frequent spelling."""
    if len(set(texts)) < 2:
        return texts[0] if texts else None
    counts = Counter([text for text in texts if not is_corrupted(text)] or texts)
    wording_counts: Counter[str] = Counter()
    caseless_counts: Counter[str] = Counter()
    for text, count in counts.items():
        wording_counts[fold_to_alphanumeric(text)] += count
        caseless_counts[text.lower()] += count
    top_count = max(wording_counts.values())
    tied_candidates = [
        text for text in counts if wording_counts[fold_to_alphanumeric(text)] == top_count
    ]
    if len(tied_candidates) == 1:
        return tied_candidates[0]

    def rank_spelling(text: str) -> tuple[object, ...]:
        return (
            caseless_counts[text.lower()],
            sum(
                len(word) for word in extract_words(text) if is_known_word(word)
            ),  # typos, truncation
            len(fold_to_alphanumeric(text)),
            -len(extract_words(text)),  # a split word
            _is_mixed_case(text),
            counts[text],
            -sum(not is_known_word(word) for word in _LETTERS_PATTERN.findall(text.lower())),
            _has_accents(text),
            text,
        )

    return max(tied_candidates, key=rank_spelling)


def _is_mixed_case(text: str) -> bool:
    return not (text.isupper() or text.islower())


def _has_accents(text: str) -> bool:
    return not text.isascii() and any(char.isalpha() and not char.isascii() for char in text)


def select_name_list(variants: Sequence[Work], role: str) -> NameList:
    """Return one variant's list for `role`: "authors", "editors" or "translators"."""
    name_lists: list[NameList] = [names for work in variants if (names := getattr(work, role))]
    if len(set(name_lists)) < 2:
        return name_lists[0] if name_lists else ()
    # A list that ends in "et al." votes on spellings, and gives a lower bound for the length.
    truncated_lists = [work.authors for work in variants if work.et_al and role == "authors"]
    lengths = sorted(map(len, truncated_lists))
    min_length = lengths[(len(lengths) - 1) // 2] if lengths else 0  # the lower median
    complete_lists = [
        names
        for names in (Counter(name_lists) - Counter(truncated_lists)).elements()
        if len(names) >= min_length
    ]
    max_length = max(map(len, name_lists))
    candidates = complete_lists or [names for names in name_lists if len(names) == max_length]
    uncorrupted_lists = [
        names for names in candidates if not any(is_corrupted(name.full_name) for name in names)
    ]
    counts = Counter(uncorrupted_lists or candidates)
    length_counts = Counter(map(len, counts.elements()))
    length = max(length_counts, key=lambda name_count: (length_counts[name_count], name_count))
    columns = [
        Counter(names[index] for names in name_lists if index < len(names))
        for index in range(length)
    ]
    tied_candidates = sorted(
        (names for names in counts if len(names) == length),
        key=lambda names: (-counts[names], repr(names)),
    )

    def rank_name_list(names: NameList) -> tuple[int, ...]:
        ranks = [_rank_name(name, column) for name, column in zip(names, columns, strict=True)]
        return (*map(sum, zip(*ranks, strict=True)), counts[names])

    best_names = max(tied_candidates[:_MAX_CANDIDATE_COUNT], key=rank_name_list)
    return tuple(map(_add_orcid, best_names, columns, strict=True))


def _rank_name(name: AgentName, column: Counter[AgentName]) -> tuple[int, ...]:
    """Return the sort key of `name` among the names that the variants have at its index."""
    family, given = name.sort_name, split_given_names(name.given or "")
    key_count = family_count = spelling_count = 0
    given_counts: Counter[tuple[str, ...]] = Counter()
    for other, count in column.items():
        key_count += count * (build_family_name_key(other) == build_family_name_key(name))
        family_count += count * (other.sort_name.lower() == family.lower())
        spelling_count += count * (other.full_name.lower() == name.full_name.lower())
        given_counts[split_given_names(other.given or "")] += count
    is_minority = any(
        count > given_counts[given] and not are_given_names_compatible(given, other)
        for other, count in given_counts.items()
    )
    return (
        key_count,
        family_count,
        not is_minority,
        len("".join(given)),
        _is_mixed_case(family),
        spelling_count,
        -len(extract_words(name.full_name)),  # a split word
        _has_accents(name.full_name),
    )


def _add_orcid(name: AgentName, column: Counter[AgentName]) -> AgentName:
    orcids = {
        other.orcid
        for other in column
        if build_family_name_key(other) == build_family_name_key(name)
    } - {None}
    return replace(name, orcid=orcids.pop()) if len(orcids) == 1 else name


def select_person_name(names: Sequence[AgentName]) -> int:
    """Return the index of the fullest of one person's `names` that has the majority spelling."""
    if names.count(names[0]) == len(names):
        return 0
    counts = Counter(names)
    rows = [
        (name, name.full_name, build_family_name_key(name), split_given_names(name.given or ""))
        for name in counts
    ]
    spelling_counts: dict[str, int] = defaultdict(int)
    family_counts: dict[str, int] = defaultdict(int)
    first_name_counts: dict[tuple[str, ...], int] = defaultdict(int)
    for (_, full_name, family, given), count in zip(rows, counts.values(), strict=True):
        spelling_counts[full_name] += count
        family_counts[family] += count
        first_name_counts[given[:1]] += count if given and len(given[0]) > 1 else 0
    ranks = {
        name: (
            bool(name.orcid),
            not is_corrupted(full_name),
            family_counts[family],
            first_name_counts[given[:1]],
            _is_mixed_case(name.sort_name),
            len("".join(given)),
            _has_accents(full_name),
            spelling_counts[full_name],
        )
        for name, full_name, family, given in rows
    }
    return names.index(max(ranks, key=ranks.__getitem__))
