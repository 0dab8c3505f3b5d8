"""The journals, proceedings and books of a dataset, and the events and series of proceedings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from refld.entities.person_duplicates import LikelyDuplicate
from refld.entities.publication_table import StoredWork
from refld.entities.variants import Member, VariantResolver
from refld.entities.venue_clustering import VenueMention, cluster_venues
from refld.entities.venue_descriptions import ResolvedVenue, VenueCluster, VenueDescriber
from refld.entities.venue_variants import VenueVariant, build_variant, build_variant_keys
from refld.matching.venue_scorer import list_match_reasons
from refld.review.entity_decisions import EntityDecisions
from refld.settings import ProceedingsSettings
from refld.storage.change_log import ChangeLog
from refld.storage.entity_table import EntityTable
from refld.storage.tables import Schema
from refld.uris.allocator import UriAllocator

VENUE_PATH_TYPES = ("venue", "event", "series")


class VenueResolver:
    """`entities` has the nodes of all `VENUE_PATH_TYPES`."""

    def __init__(self, schema: Schema, changes: ChangeLog, allocator: UriAllocator) -> None:
        self.entities = EntityTable(schema, "venue", ResolvedVenue, changes)
        self._variants = VariantResolver(schema, allocator, "venue", VenueVariant, self.entities)
        self._decisions = EntityDecisions("venue")
        self._proceedings: ProceedingsSettings | None = None

    def set_options(
        self, decisions: EntityDecisions, proceedings: ProceedingsSettings | None
    ) -> None:
        """Apply the arguments to the works that are added from now on."""
        self._decisions, self._proceedings = decisions, proceedings

    def add_works(self, works: Iterable[StoredWork], claims: Mapping[str, Sequence[str]]) -> None:
        """Add the venues of `works`, with the URIs that `claims` has under each work's path."""
        self._variants.add_members(
            Member(row.id, variant, row.value.sort_key, claims.get(row.path, ()))
            for row in works
            if (variant := build_variant(row, self._proceedings))
        )

    def remove_works(self, works: Iterable[StoredWork]) -> None:
        self._variants.remove_members(row.id for row in works)

    def clear(self) -> None:
        self._variants.clear()

    def resolve_pending(self) -> Iterator[list[int]]:
        """Update the nodes. Yield, in batches, the ids of the works whose nodes changed."""
        describer: VenueDescriber

        def cluster_variants(mentions: list[VenueMention], _: object) -> list[VenueCluster]:
            nonlocal describer
            if (volume := self._proceedings) and (volume.uri or volume.doi or volume.isbn):
                mentions = _unlink_divided_volume(mentions)
            describer = VenueDescriber(mentions, cluster_venues(mentions, self._decisions))
            return describer.clusters

        return self._variants.resolve_pending(
            lambda variant: build_variant_keys(variant, self._decisions),
            cluster_variants,
            lambda paths: describer.link_entities(paths),
        )

    def get_claims(self, works: Iterable[StoredWork]) -> dict[int, list[str]]:
        """Return, by id, the paths that each of `works` claims: event and series, then venue.

        A work without a venue is omitted.
        """
        claims = self._variants.get_claims(row.id for row in works)
        return {key: text.split() for key, text in claims.items()}

    def list_variants(self, path: str) -> list[VenueMention]:
        """Return the ways in which the venue, event or series at `path` is cited."""
        return self._variants.list_variants(path)

    def iter_duplicates(self) -> Iterator[LikelyDuplicate]:
        """Yield the journals and series that may be one, the most probable first."""
        rows = [
            (path, match)
            for path, entity in self.entities.iter_entities("")
            for match in entity.near_matches
        ]
        for path, match in sorted(rows, key=lambda row: -row[1].probability):
            reasons = list_match_reasons(*match.names)
            yield LikelyDuplicate(path, match.path, match.probability, reasons)


def _unlink_divided_volume(mentions: list[VenueMention]) -> list[VenueMention]:
    """Return `mentions` without the links of the configured volume, if a source has it in parts.

    Otherwise each part would have the volume's identifiers, and so be the same as the others.
    """
    links = {
        link
        for each in mentions
        if each.variant.is_configured
        for link in each.variant.external_uris
    }
    if len(links) == len({source for source, _ in links}):
        return mentions
    return [
        replace(each, variant=replace(each.variant, external_uris=()))
        if each.variant.is_configured
        else each
        for each in mentions
    ]
