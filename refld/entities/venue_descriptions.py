"""Chooses the values of the venue, event and series nodes that a clustering gives."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from refld.entities.variants import VariantCluster
from refld.entities.venue_clustering import Edition, VenueClustering, VenueMention
from refld.entities.venue_variants import VenueVariant
from refld.matching.venue_parsing import VenueName
from refld.records.dataset import VenueType
from refld.text.folding import fold_to_alphanumeric


class NearMatch(Struct, frozen=True, gc=False, array_like=True):
    """Another journal or series that may be the same, and the two names that were compared."""

    path: str
    probability: float
    names: tuple[VenueName, VenueName]


class ResolvedVenue(Struct, frozen=True, gc=False, array_like=True):
    """A node under `venue/`, `event/` or `series/`. An event has the type "proceedings"."""

    venue_type: VenueType
    title: str
    year: int | None = None
    issn: str | None = None
    acronym: str | None = None
    same_as: tuple[str, ...] = ()
    is_workshop: bool = False
    is_configured: bool = False  # it is the proceedings in the settings, or their event
    series_path: str | None = None
    event_path: str | None = None
    near_matches: tuple[NearMatch, ...] = ()


type VenueCluster = VariantCluster[ResolvedVenue]


class VenueDescriber:
    """Holds the `clusters` of one batch, and links them once they have paths."""

    def __init__(self, mentions: Sequence[VenueMention], clustering: VenueClustering) -> None:
        self._mentions, self._clustering = mentions, clustering
        self.clusters: list[VenueCluster] = []
        series_members: dict[int, list[int]] = defaultdict(list)
        event_members: dict[Edition, list[int]] = defaultdict(list)
        for indices in clustering.venues:
            edition = self._select_most_cited(indices, lambda i: clustering.editions.get(i))
            self._add_venue(indices, edition)
            is_named = any(mentions[index].variant.event_name for index in indices)
            if edition:
                series_members[edition.series] += indices
            if is_named or (edition and not edition.volume_key):
                event_members[edition or Edition(-1, None)] += indices
        series = {label: self._add_series(indices) for label, indices in series_members.items()}
        for edition, indices in event_members.items():
            self._add_event(indices, edition, series.get(edition.series))

    def link_entities(self, paths: Sequence[str]) -> list[ResolvedVenue]:
        """Return the entity of each of `clusters`, which now have `paths`."""
        paths_by_type: dict[str | None, dict[int, str]] = defaultdict(dict)
        for cluster, path in zip(self.clusters, paths, strict=True):
            paths_by_type[cluster.path_type] |= dict.fromkeys(cluster.indices, path)
        series_paths, event_paths = paths_by_type["series"], paths_by_type["event"]
        near_matches = self._list_near_matches(paths_by_type["venue"] | series_paths)
        entities = []
        for (indices, entity, _, path_type), path in zip(self.clusters, paths, strict=True):
            if path_type == "venue" and (indices[0] in series_paths or indices[0] in event_paths):
                series_path, event_path = series_paths.get(indices[0]), event_paths.get(indices[0])
                entity = replace(entity, series_path=series_path, event_path=event_path)
            if path in near_matches:
                entity = replace(entity, near_matches=tuple(near_matches[path].values()))
            entities.append(entity)
        return entities

    def _list_near_matches(self, paths: dict[int, str]) -> dict[str, dict[str, NearMatch]]:
        matches: dict[str, dict[str, NearMatch]] = defaultdict(dict)
        for probability, *indices in self._clustering.near_matches:
            path, other_path = sorted(paths[index] for index in indices)
            name, other_name = (self._mentions[index].variant.parsed.name for index in indices)
            if path != other_path and name and other_name:
                match = NearMatch(other_path, round(probability, 3), (name, other_name))
                matches[path][other_path] = match
        return matches

    def _add_venue(self, indices: Sequence[int], edition: Edition | None) -> None:
        variants = self._list_variants(indices)
        counts: dict[str, int] = defaultdict(int)
        for index in indices:
            counts[self._mentions[index].variant.title] += self._mentions[index].work_count
        title = max(counts, key=lambda title: (counts[title], len(title), title))
        first = next(each for each in variants if each.title == title)
        first = next((each for each in variants if each.is_configured), first)
        same_as = tuple(sorted({uri for each in variants for _, uri in each.external_uris}))
        venue = ResolvedVenue(
            first.venue_type,
            first.title,
            first.year,
            same_as=same_as,
            is_configured=first.is_configured,
        )
        if edition:
            year = first.year if first.is_configured else edition.year
            venue = replace(venue, venue_type="proceedings", year=year or edition.year)
        elif self._clustering.journal_indices.issuperset(indices):
            issns = [each.issn for each in variants]
            issns += [name.identity for each in variants if (name := each.parsed.name)]
            issn = next((issn for issn in issns if issn and "/" not in issn), None)
            venue = replace(venue, venue_type="journal", year=None, issn=issn)
        self.clusters.append(VariantCluster(indices, venue, first.seed, "venue"))

    def _add_series(self, indices: Sequence[int]) -> ResolvedVenue:
        def select_value(get_value: Callable[[VenueVariant], str | None]) -> str | None:
            return self._select_most_cited(indices, lambda i: get_value(self._mentions[i].variant))

        title = (
            select_value(lambda each: each.series_name)
            or select_value(lambda each: each.parsed.label if _is_listed(each) else None)
            or select_value(lambda each: each.parsed.label if _has_words(each) else None)
            or select_value(lambda each: each.parsed.label)
            or self._mentions[indices[0]].variant.title
        )
        series = ResolvedVenue(
            "proceedings",
            title,
            acronym=select_value(lambda each: each.parsed.acronym),
            is_workshop=select_value(_get_event_type) == "workshop",
        )
        self.clusters.append(VariantCluster(indices, series, fold_to_alphanumeric(title), "series"))
        return series

    def _add_event(
        self, indices: Sequence[int], edition: Edition, series: ResolvedVenue | None
    ) -> None:
        configured = next((v for v in self._list_variants(indices) if v.is_configured), None)
        number = edition.year or f"({edition.ordinal})"
        title = f"{series.acronym or series.title} {number}" if series else ""
        seed = fold_to_alphanumeric(f"{series.title} {number}") if series else ""
        if configured and configured.event_name:
            title, seed = configured.event_name, fold_to_alphanumeric(configured.event_name)
        event = ResolvedVenue(
            "proceedings",
            title,
            edition.year,
            is_workshop=bool(series and series.is_workshop),
            is_configured=bool(configured),
        )
        self.clusters.append(VariantCluster(indices, event, seed, "event"))

    def _list_variants(self, indices: Iterable[int]) -> list[VenueVariant]:
        return [self._mentions[index].variant for index in indices]

    def _select_most_cited[Value: Hashable](
        self, indices: Iterable[int], get_value: Callable[[int], Value | None]
    ) -> Value | None:
        """Return the non-empty value of most works. A tie goes to the first."""
        counts: dict[Value, int] = {}
        for index in indices:
            if value := get_value(index):
                counts[value] = counts.get(value, 0) + self._mentions[index].work_count
        return max(counts, key=counts.__getitem__, default=None)


def _is_listed(variant: VenueVariant) -> bool:
    return bool(variant.parsed.name and variant.parsed.name.identity)


def _has_words(variant: VenueVariant) -> bool:
    return bool(variant.parsed.name and variant.parsed.name.words)


def _get_event_type(variant: VenueVariant) -> str | None:
    markers = variant.parsed.name.markers if variant.parsed.name else ()
    return next((marker for marker in ("workshop", "conference") if marker in markers), None)
