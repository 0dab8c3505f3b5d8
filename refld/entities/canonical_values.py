"""The values of a merged work.

The variants in a cluster may cite several versions of the work. Venue, year, volume and pages
are therefore chosen in turn, each among the variants that agree with the earlier choices.
"""

from collections import Counter
from collections.abc import Container, Sequence
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from refld.entities.spellings import is_corrupted, select_name_list, select_spelling
from refld.matching.numerals import find_first_numeral, normalise_number
from refld.matching.venue_names import (
    compute_venue_similarity,
    extract_name_words,
    is_name_abbreviation,
)
from refld.records.works import Work
from refld.text.folding import fold_to_alphanumeric
from refld.util.union_find import group_duplicate_indices

_NAME_LIST_FIELDS = ("authors", "editors", "translators")
_VERSION_FIELDS = ("year", "volume", "first_page", "last_page", "issue", "edition")
_LOCATOR_FIELDS = ("volume", "first_page", "last_page", "issue")
_IMPRINT_FIELDS = ("publisher", "location", "organization", "genre", "series")
_CONTAINED_TYPES = ("chapter", "conference-paper", "workshop-paper")
_MIN_VENUE_SIMILARITY = 0.7
_MAX_VENUE_COUNT = 20  # distinct names that are compared pairwise


def select_canonical_values(variants: Sequence[Work]) -> Work:
    """Return the majority values of one version among `variants`, independent of their order."""
    if len(set(variants)) == 1:
        return variants[0]
    container, same_venue = _select_venue(variants)
    version, same_version = _select_version(same_venue)
    values: dict[str, Any] = {
        "title": select_spelling([work.title for work in variants if work.title]),
        "authors": select_name_list(variants, "authors"),
        "container": container,
    }
    values |= version | _select_imprint(same_version)
    values |= {role: select_name_list(same_venue, role) for role in _NAME_LIST_FIELDS[1:]}
    values |= {
        key: _select_majority_value(same_venue, key) for key in ("type", "doi", "isbn", "issn")
    }
    values |= {
        key: _select_majority_value(variants, key)
        for key in ("arxiv", "pmid", "url", "year_suffix", "number", "court", "ecli")
    }
    values["year"] = values.get("year") or _select_majority_value(variants, "year")
    dated_variants = [work for work in same_version if work.year == values["year"]]
    values["month"] = month = _select_majority_value(dated_variants, "month")
    values["day"] = _select_majority_value([w for w in dated_variants if w.month == month], "day")
    values["article_number"] = _select_majority_value(same_version, "article_number")
    author_count = len(values["authors"])
    et_al = all(work.et_al for work in variants if len(work.authors) == author_count)
    return Work(**values, et_al=et_al)


def complete_values(primary: Work, variants: Sequence[Work]) -> Work:
    """Return `primary` with its missing values taken from the `variants` of the same version."""
    if not variants:
        return primary
    same_version = [work for work in variants if not _is_other_version(primary, work)]
    if same_version:
        primary = primary.merge_with_fallback(select_canonical_values(same_version))
    if primary.title and primary.authors:
        return primary
    canonical = select_canonical_values(variants)
    return primary.merge_with_fallback(
        Work(title=canonical.title, authors=canonical.authors, et_al=canonical.et_al)
    )


def remove_container_dois(works: Sequence[Work], paper_indices: Container[int]) -> list[Work]:
    """Return `works`, without the DOI in each chapter or paper that shares it with another title.

    Such a DOI identifies the book or proceedings. The citing papers at `paper_indices` keep theirs.
    """
    results = list(works)
    for indices in group_duplicate_indices([work.doi for work in works]):
        titles = filter(None, (works[index].title for index in indices))
        if len(set(map(fold_to_alphanumeric, titles))) > 1:
            for index in indices:
                if works[index].type in _CONTAINED_TYPES and index not in paper_indices:
                    results[index] = replace(works[index], doi=None)
    return results


def _is_other_version(primary: Work, other: Work) -> bool:
    if primary.container and other.container and not _is_same_venue(primary, other):
        return True
    return any(
        len({_normalise_value(primary, key), _normalise_value(other, key)} - {None}) > 1
        for key in ("volume", "first_page", "edition")
    )


def _is_same_venue(first: Work, second: Work) -> bool:
    if first.volume and first.first_page and _get_locator(first) == _get_locator(second):
        return True
    return _are_venue_names_similar(first.container or "", second.container or "")


def _get_locator(work: Work) -> tuple[str | None, str | None]:
    return work.volume, work.first_page


def _are_venue_names_similar(first: str, second: str) -> bool:
    similarity = compute_venue_similarity(*sorted((first, second)))
    return first == second or (similarity or 0) >= _MIN_VENUE_SIMILARITY


def _select_venue(variants: Sequence[Work]) -> tuple[str | None, list[Work]]:
    """Return the most cited venue's name, and the variants that cite no other version."""
    counts = Counter(work.container for work in variants if work.container)
    if len(counts) < 2:
        return next(iter(counts), None), list(variants)
    names = sorted(counts, key=lambda name: (is_corrupted(name), -counts[name], -len(name), name))
    names = names[:_MAX_VENUE_COUNT]
    aliases = max(
        ([other for other in names if _are_venue_names_similar(name, other)] for name in names),
        key=lambda group: sum(counts[name] for name in group if not is_corrupted(name)),
    )
    named_variants = [work for work in variants if work.container in aliases]
    locators = {_get_locator(work) for work in named_variants}
    other_locators = {_get_locator(work) for work in variants if work.container} - locators
    other_locators.discard((None, None))

    def is_same_version(work: Work) -> bool:
        locator = _get_locator(work)
        if not work.container:
            return locator not in other_locators
        return work.container in aliases or (all(locator) and locator in locators)

    container = _select_full_name([work.container or "" for work in named_variants])
    return container, list(filter(is_same_version, variants))


def _select_full_name(names: list[str]) -> str | None:
    """Return the most frequent name, or the uncorrupted one that it abbreviates word for word."""
    most_frequent_name = select_spelling(names) or ""
    short = extract_name_words(most_frequent_name)
    full_names = [
        name
        for name in names
        if short != (full := extract_name_words(name))
        and is_name_abbreviation(short, full)
        and not is_corrupted(name)
        and not _has_single_extra_letter(short, full)
    ]
    return select_spelling(full_names) or most_frequent_name


def _has_single_extra_letter(short: Sequence[str], full: Sequence[str]) -> bool:
    """Return whether `full` is a typo rather than an expansion: "Coastal Notess"."""
    return len("".join(full)) - len("".join(short)) == 1


def _select_version(variants: Sequence[Work]) -> tuple[dict[str, Any], Sequence[Work]]:
    """Return the `_VERSION_FIELDS`, and the variants that contradict none of them."""
    values: dict[str, Any] = {}
    for key in _VERSION_FIELDS:
        if not any(map(attrgetter(key), variants)):
            continue
        eligible_variants = variants
        if key == "last_page":
            eligible_variants = [work for work in variants if work.first_page]
        elif key in _LOCATOR_FIELDS and any(work.container for work in variants):
            # A report's number and pages do not apply to the version in a venue.
            eligible_variants = [
                work for work in variants if work.container or work.type != "report"
            ]
        counts = Counter(filter(None, (_normalise_value(work, key) for work in eligible_variants)))
        if not counts:
            continue
        majority_value = max(counts, key=lambda value: (counts[value], len(value), value))
        values[key] = _select_majority_value(
            [work for work in eligible_variants if _normalise_value(work, key) == majority_value],
            key,
        )
        variants = [
            work for work in variants if _normalise_value(work, key) in (majority_value, None)
        ]
    return values, variants


def _select_imprint(variants: Sequence[Work]) -> dict[str, Any]:
    """Return the publisher and related fields, with the location of that publisher only."""
    values = {
        key: select_spelling([value for work in variants if (value := getattr(work, key))])
        for key in _IMPRINT_FIELDS
    }
    publisher = values["publisher"] or ""
    values["location"] = select_spelling(
        [
            work.location
            for work in variants
            if work.location and _are_venue_names_similar(work.publisher or publisher, publisher)
        ]
    )
    return values


def _normalise_value(work: Work, key: str) -> str | None:
    """Return the field `key` in a form that is equal for "II" and "2"."""
    value = getattr(work, key)
    if not value:
        return None
    text = str(value)
    return (find_first_numeral(text) if key == "edition" else normalise_number(text)) or text


def _select_majority_value(variants: Sequence[Work], key: str) -> Any:
    values = list(filter(None, map(attrgetter(key), variants)))
    if len(set(values)) < 2:
        return values[0] if values else None
    counts = Counter(values)
    return max(
        counts,
        key=lambda value: (
            not is_corrupted(str(value)),
            counts[value],
            len(str(value)),
            str(value),
        ),
    )
