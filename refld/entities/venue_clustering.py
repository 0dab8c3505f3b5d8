"""Clusters the variants of venues into journals and series, and each series into its editions."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from refld.entities.external_uris import reconcile_clusters
from refld.entities.variants import VariantMention
from refld.entities.venue_variants import VenueVariant
from refld.matching.resolver import ScoredPair
from refld.matching.venue_parsing import VenueName
from refld.matching.venue_resolution import CountedName, resolve_names
from refld.review.entity_decisions import EntityDecisions
from refld.util.union_find import group_indices

type VenueMention = VariantMention[VenueVariant]

_MAX_PUBLICATION_DELAY = 1  # in years, between a meeting and its proceedings


class Edition(NamedTuple):
    """A meeting. The ordinal counts only where the year is unknown."""

    series: int
    year: int | None
    ordinal: int | None = None
    volume_key: str = ""


class VenueClustering(NamedTuple):
    venues: list[list[int]]  # the mention indices of each journal, proceedings and book
    journal_indices: set[int]
    editions: dict[int, Edition]  # by mention index
    near_matches: list[ScoredPair]  # of mention indices


def cluster_venues(mentions: Sequence[VenueMention], decisions: EntityDecisions) -> VenueClustering:
    """Return the venues of `mentions`, which are whole components, sorted by content."""
    variants = [mention.variant for mention in mentions]
    series_labels, near_matches = _cluster_series(mentions)
    _apply_journal_titles(variants, series_labels)
    _apply_book_numbers(variants, series_labels)
    if decisions:
        names = [variant.build_decision_name(is_series=True) for variant in variants]
        series_labels = decisions.correct_labels(series_labels, names)
    keys: dict[int, Hashable] = {index: each.volume_key for index, each in enumerate(variants)}
    journal_indices: set[int] = set()
    editions: dict[int, Edition] = {}
    for indices in group_indices(series_labels):
        category = _select_category(mentions[index] for index in indices)
        if category == "journal":
            journal_indices.update(indices)
            keys |= dict.fromkeys(indices, indices[0])
        elif category:
            editions |= _list_editions(mentions, indices)
    keys |= editions
    first_indices: dict[Hashable, int] = {}
    labels = [first_indices.setdefault(key, index) for index, key in keys.items()]
    for indices, _ in reconcile_clusters(labels, [variant.external_uris for variant in variants]):
        for index in indices:
            labels[index] = indices[0]
    if decisions:
        names = [
            variant.build_decision_name(is_series=index in journal_indices)
            for index, variant in enumerate(variants)
        ]
        labels = decisions.correct_labels(labels, names)
        near_matches = [
            pair
            for pair in near_matches
            if not _are_separated(decisions, variants[pair.first], variants[pair.second])
        ]
    return VenueClustering(list(group_indices(labels)), journal_indices, editions, near_matches)


def _cluster_series(mentions: Sequence[VenueMention]) -> tuple[list[int], list[ScoredPair]]:
    """Return the index of a mention as the label of each. One without a name is its own series."""
    indices_by_name: dict[tuple[VenueName, tuple[str, ...]], list[int]] = defaultdict(list)
    for index, mention in enumerate(mentions):
        if name := mention.variant.parsed.name:
            indices_by_name[name, mention.variant.parsed.initials].append(index)
    groups = sorted(indices_by_name.items())
    name_labels, near_matches = resolve_names(
        [CountedName(*key, sum(mentions[i].work_count for i in indices)) for key, indices in groups]
    )
    first_indices = [indices[0] for _, indices in groups]
    labels = list(range(len(mentions)))
    for (_, indices), label in zip(groups, name_labels, strict=True):
        for index in indices:
            labels[index] = first_indices[label]
    return labels, [
        ScoredPair(probability, first_indices[first], first_indices[second])
        for probability, first, second in near_matches
    ]


def _apply_journal_titles(variants: Sequence[VenueVariant], labels: list[int]) -> None:
    """Move proceedings and books that have the title of a journal into that journal."""
    keys = [variant.journal_key for variant in variants]
    journal_labels = {
        key: label
        for key, label, variant in zip(keys, labels, variants, strict=True)
        if key and variant.venue_type == "journal"
    }
    for index, variant in enumerate(variants):
        if variant.venue_type != "journal" and not variant.is_configured:
            labels[index] = journal_labels.get(keys[index], labels[index])


def _apply_book_numbers(variants: Sequence[VenueVariant], labels: list[int]) -> None:
    """Move a title that names no conference into the series that has its number, as in LNCS."""
    series_by_number, unnamed_indices = defaultdict(set), []
    for index, variant in enumerate(variants):
        if variant.book_number:
            name = variant.parsed.name
            if name and (name.acronyms or {"conference", "workshop"}.intersection(name.markers)):
                series_by_number[variant.book_number].add(labels[index])
            else:
                unnamed_indices.append(index)
    for index in unnamed_indices:
        if len(series := series_by_number[variants[index].book_number]) == 1:
            labels[index] = min(series)


def _select_category(mentions: Iterable[VenueMention]) -> str | None:
    """Return the category of most works. A bare acronym counts only if nothing else does."""
    counts: dict[tuple[bool, str], int] = defaultdict(int)
    for mention in mentions:
        if name := mention.variant.parsed.name:
            counts[bool(name.words or name.identity), name.category] += mention.work_count
    return max(counts, key=lambda key: (key[0], counts[key], key))[1] if counts else None


def _list_editions(mentions: Sequence[VenueMention], indices: Sequence[int]) -> dict[int, Edition]:
    """Return the edition of each of `indices`, which are one series.

    The year in the title is that of the meeting. An ordinal takes it from the other titles.
    """
    years_by_ordinal: dict[int | None, Counter[tuple[bool, int]]] = defaultdict(Counter)
    printed_years = {index: _get_printed_year(mentions[index].variant) for index in indices}
    for index, printed_year in printed_years.items():
        variant = mentions[index].variant
        if variant.parsed.ordinal and (year := printed_year or variant.year):
            counts = years_by_ordinal[variant.parsed.ordinal]
            counts[bool(printed_year), year] += mentions[index].work_count
    editions = {}
    for index, printed_year in printed_years.items():
        variant = mentions[index].variant
        year, ordinal = printed_year or variant.year, variant.parsed.ordinal
        if not printed_year and (counts := years_by_ordinal[ordinal]):
            usual_year = max(counts, key=lambda key: (key[0], counts[key], -key[1]))[1]
            if not year or abs(year - usual_year) <= _MAX_PUBLICATION_DELAY:
                year = usual_year
        volume_key = "" if year or ordinal else variant.volume_key or variant.title
        editions[index] = Edition(indices[0], year, None if year else ordinal, volume_key)
    return editions


def _get_printed_year(variant: VenueVariant) -> int | None:
    year = variant.parsed.year
    if year is None or year > 99:
        return year
    # "MUC-10" may be the tenth meeting, so two digits must agree with the work's year.
    if not variant.year:
        return None if year == variant.parsed.ordinal else year + (1900 if year > 50 else 2000)
    delay = (variant.year - year + _MAX_PUBLICATION_DELAY) % 100 - _MAX_PUBLICATION_DELAY
    return variant.year - delay if delay <= _MAX_PUBLICATION_DELAY else None


def _are_separated(decisions: EntityDecisions, first: VenueVariant, second: VenueVariant) -> bool:
    names = [variant.build_decision_name(is_series=True) for variant in (first, second)]
    return decisions.are_separated(names)
