"""The merged values of a cluster of references, and the conflicts between two clusters."""

from collections.abc import Mapping
from typing import NamedTuple

from refld.matching.designators import Designators, find_designator_conflict
from refld.matching.legal_identity import NUMBERED_TYPES
from refld.matching.match_record import MatchRecord
from refld.matching.numerals import parse_numeral
from refld.matching.scorer import find_title_conflict
from refld.records.works import LEGAL_TYPES

_MAX_TITLE_COUNT = 8  # distinct titles that a profile keeps for comparison
_DISTINGUISHING_FIELDS = (
    "doi",
    "arxiv",
    "pmid",
    "year",
    "year_suffix",
    "edition",
    "container",
    "first_page",
)


class WorkProfile(NamedTuple):
    """One mention or a cluster. Profiles sort by `representative`."""

    representative: int  # the lowest mention, which is the most complete
    size: int  # the number of references
    record: MatchRecord  # the representative's values, completed from the other members
    titles: tuple[tuple[str, ...], ...]
    title_numbers: frozenset[str]
    designators: Designators
    year_letters: Mapping[int, str]  # by reference list


def build_profile(
    mention: int, record: MatchRecord, size: int, year_letters: Mapping[int, str]
) -> WorkProfile:
    """Return the profile of `mention`, which stands for `size` identical references."""
    title = tuple(record.title_words)
    numbers = frozenset(filter(None, map(parse_numeral, title)))
    return WorkProfile(mention, size, record, (title,), numbers, record.designators, year_letters)


def merge_profiles(first: WorkProfile, second: WorkProfile) -> WorkProfile:
    """Return the profile of both clusters. The values of the lower representative have priority."""
    first, second = sorted((first, second))
    work = first.record.work.fill_missing_fields(second.record.work)
    return WorkProfile(
        first.representative,
        first.size + second.size,
        first.record if work == first.record.work else MatchRecord(work, first.record.text),
        tuple(dict.fromkeys(first.titles + second.titles))[:_MAX_TITLE_COUNT],
        first.title_numbers | second.title_numbers,
        {**second.designators, **first.designators},
        {**second.year_letters, **first.year_letters},
    )


def has_additional_values(cited: WorkProfile, candidate: WorkProfile) -> bool:
    """Return whether `cited` has a value that distinguishes works, and `candidate` lacks it."""
    work, other = cited.record.work, candidate.record.work
    return bool(
        cited.title_numbers - candidate.title_numbers
        or cited.designators.keys() - candidate.designators.keys()
        or any(getattr(work, name) and not getattr(other, name) for name in _DISTINGUISHING_FIELDS)
    )


def has_letter_conflict(cited: WorkProfile, candidate: WorkProfile) -> bool:
    """Return whether one list gives `cited` and `candidate` different year letters."""
    if cited.year_letters:
        return any(
            candidate.year_letters.get(list_id, letter) != letter
            for list_id, letter in cited.year_letters.items()
        )
    first, second = cited.record.work, candidate.record.work
    if len({first.year_suffix, second.year_suffix} - {None}) < 2:
        return False
    # In a file of strings, only the same title at the same page or DOI proves two lists.
    is_same_location = (first.doi and first.doi == second.doi) or (
        first.first_page and first.first_page == second.first_page
    )
    return not (is_same_location and cited.record.title_words == candidate.record.title_words)


def has_member_conflict(cited: WorkProfile, candidate: WorkProfile) -> bool:
    """Return whether members of `cited` and `candidate` differ in a number or a title word.

    The merged values are not sufficient: "Austrlia" matches both "Austria" and "Australia".
    """
    work, numbers = cited.record.work, cited.title_numbers
    if work.type in LEGAL_TYPES:
        return False  # the parts that its citations name are pinpoints
    is_nested = numbers <= candidate.title_numbers or numbers >= candidate.title_numbers
    if not (is_nested or work.doi or work.type in NUMBERED_TYPES):
        return True
    if find_designator_conflict(cited.designators, candidate.designators):
        return True
    return any(
        find_title_conflict(cited.record, candidate.record, list(title), other_title)
        for title in cited.titles
        if title != candidate.titles[0]
        for other_title in candidate.titles
        if (title, other_title) != (cited.titles[0], candidate.titles[0])
    )
