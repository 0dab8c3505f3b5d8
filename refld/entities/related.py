"""Gives each work the nodes that RDF has beside it: people, organisations and a venue.

Other formats have no such nodes, so changed works stay pending until an RDF output needs them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from refld.entities.memberships import MembershipTable
from refld.entities.organizations import OrganizationResolver, build_name_path, build_occurrence_key
from refld.entities.persons import PersonResolver
from refld.entities.publication_table import PublicationTable, StoredWork
from refld.entities.venues import VENUE_PATH_TYPES, VenueResolver
from refld.records.dataset import build_affiliation_suffix, build_link_evidence
from refld.records.works import Work
from refld.review import DecisionSet
from refld.settings import ProceedingsSettings
from refld.storage.change_log import ChangeLog
from refld.storage.mention_table import BATCH_SIZE
from refld.storage.tables import LIST, PathQueue, Schema, encode_list
from refld.uris.allocator import UriAllocator
from refld.uris.person_identity import redact_names
from refld.uris.registry import UriRegistry
from refld.uris.rows import RelatedEntitiesRow

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS @pending_publication (id INTEGER PRIMARY KEY, has_moved INTEGER);
    CREATE TEMP TABLE IF NOT EXISTS @touched_publication (id INTEGER PRIMARY KEY)
"""


class RelatedEntities:
    def __init__(
        self,
        schema: Schema,
        changes: ChangeLog,
        registry: UriRegistry,
        publications: PublicationTable,
    ) -> None:
        self._schema, self._changes, self._publications = schema, changes, publications
        self._registry, self._allocator = registry, UriAllocator(registry)
        schema.execute_script(_SCHEMA)
        self._departed_works = PathQueue(schema, "departed_work")
        self.persons = PersonResolver(schema, changes, self._allocator, publications)
        self.venues = VenueResolver(schema, changes, self._allocator)
        self.organizations = OrganizationResolver(schema, changes, self._allocator)
        self.memberships = MembershipTable(schema, changes)

    def set_options(self, decisions: DecisionSet, proceedings: ProceedingsSettings | None) -> None:
        """Apply the arguments to the mentions that are added from now on."""
        self.persons.decisions = decisions.build_entity_decisions("person")
        self.organizations.decisions = decisions.build_entity_decisions("organization")
        self.venues.set_options(decisions.build_entity_decisions("venue"), proceedings)

    def mark_pending(self, paths: Iterable[str], moved_paths: Sequence[str] = ()) -> None:
        """Queue the works `paths`. Those of `moved_paths` lose their claim to their venue."""
        rows = f"INTO @pending_publication SELECT id, ? FROM @publication WHERE path IN {LIST}"
        self._schema.execute(f"INSERT OR IGNORE {rows}", False, encode_list(paths))
        self._schema.execute(f"REPLACE {rows}", True, encode_list(moved_paths))

    def remove_works(self, paths: Sequence[str], works: Sequence[StoredWork]) -> None:
        """Remove the mentions of `works`, which leave the graph, and the names under `paths`."""
        self._remove_mentions(works)
        self.memberships.store_memberships({row.id: () for row in works})
        query = f"DELETE FROM @pending_publication WHERE id IN {LIST}"
        self._schema.execute(query, encode_list(row.id for row in works))
        rows = self._registry.related.get_many(paths)
        self._registry.related.put_many((path, redact_names(row)) for path, row in rows.items())
        self._departed_works.add_paths(rows)

    def clear(self) -> None:
        for table in (self.persons, self.venues, self.organizations, self.memberships):
            table.clear()
        self._schema.execute(
            "INSERT OR IGNORE INTO @pending_publication SELECT id, 0 FROM @publication"
        )

    def is_active(self, path: str) -> bool:
        """Return whether `path`, of an entity or of a part of a work, is described in the graph."""
        entity_type, name, *suffix = path.split("/", 2)
        if entity_type == "person":
            return path in self.persons.entities
        if entity_type in VENUE_PATH_TYPES:
            return path in self.venues.entities
        if entity_type == "organization":
            return path in self.organizations.entities
        if (work_path := f"{entity_type}/{name}") not in self._publications:
            return False
        if suffix and suffix[0].startswith("reference/"):
            return path not in self._registry.deprecated
        row = self._registry.related.get(work_path) if suffix else None
        return not suffix or bool(row and f"/{suffix[0]}" in row.others)

    def resolve_pending(self) -> None:
        """Bring the nodes up to date."""
        departed_paths = [
            p for p in self._departed_works.list_paths() if p not in self._publications
        ]
        absorbed_paths = defaultdict(list)
        for path in departed_paths:
            absorbed_paths[self._allocator.resolve_path(path)].append(path)
        self.mark_pending(absorbed_paths)
        for rows in self._drain_table("@pending_publication"):
            works = self._publications.get_by_ids(row[0] for row in rows)
            moved_ids = {row[0] for row in rows if row[1]}
            self._replace_mentions(works, absorbed_paths, moved_ids)
            self._mark_touched(row.id for row in works)
        for resolver in (self.venues, self.persons, self.organizations):
            for publication_ids in resolver.resolve_pending():
                self._mark_touched(publication_ids)
        for rows in self._drain_table("@touched_publication"):
            self._store_rows(self._publications.get_by_ids(row[0] for row in rows))
        for path in departed_paths:
            # The nodes of a work that was merged or deprecated stay for as long as it does.
            owner = self._allocator.resolve_path(path)
            if owner in self._publications or owner in self._registry.deprecated:
                self._retire_nodes(path, _list_nodes(self._registry.related[path]), owner)
        self._departed_works.clear()

    def _drain_table(self, table: str) -> Iterator[list[tuple[int, ...]]]:
        query = f"SELECT * FROM {table} ORDER BY id LIMIT ?"
        while rows := self._schema.execute(query, BATCH_SIZE).fetchall():
            self._schema.execute(f"DELETE FROM {table} WHERE id <= ?", rows[-1][0])
            yield rows

    def _mark_touched(self, publication_ids: Iterable[int]) -> None:
        query = "INSERT OR IGNORE INTO @touched_publication SELECT value FROM json_each(?)"
        self._schema.execute(query, encode_list(publication_ids))

    def _remove_mentions(self, works: Sequence[StoredWork]) -> None:
        for table in (self.persons, self.venues, self.organizations):
            table.remove_works(works)

    def _replace_mentions(
        self, works: Sequence[StoredWork], absorbed_paths: dict[str, list[str]], moved_ids: set[int]
    ) -> None:
        """A work votes with its own history, and once with that of each work merged into it."""
        history_paths = {row.path: [row.path, *absorbed_paths.get(row.path, ())] for row in works}
        old_rows = self._registry.related.get_many(p for ps in history_paths.values() for p in ps)
        history = {
            path: {old_path: old_rows[old_path] for old_path in old_paths if old_path in old_rows}
            for path, old_paths in (history_paths.items() if old_rows else ())
        }
        venue_claims = {
            row.path: sorted(
                {p for old in history[row.path].values() for p in _list_venue_nodes(old)}
            )
            for row in (works if history else ())
            if row.id not in moved_ids
        }
        self._remove_mentions(works)
        self.persons.add_works(works, history)
        self.venues.add_works(works, venue_claims)
        self.organizations.add_works(works, history)

    def _store_rows(self, works: Sequence[StoredWork]) -> None:
        """Record which nodes each of `works` has now, and retire those that it no longer has."""
        venue_claims, rows = self.venues.get_claims(works), {}
        all_claims = self.persons.get_claims(works), self.organizations.get_claims(works)
        for row, claims, organizations in zip(works, *all_claims, strict=True):
            work, links = row.value.work, row.value.links
            people = [
                (name, claim or organizations[build_name_path(name.full_name)])
                for name, claim in zip(work.contributors, claims, strict=True)
            ]
            others = [
                build_affiliation_suffix(affiliation.text)
                for author in (work.authors if row.value.is_paper else ())
                for affiliation in author.affiliations
            ]
            others += build_link_evidence(links) if links else ()
            others += ["/authors"] if work.authors else []
            others += ["/editors"] if work.editors else []
            parents = venue_claims.get(row.id, [])
            venue = parents.pop() if parents else None
            rows[row.path] = RelatedEntitiesRow(people, venue, others, parents, organizations)
            if venue and (work.editors or work.publisher) and row.value.is_paper:
                # The proceedings in the settings take their editors and publisher from a paper.
                self._changes.mark_paths([self._allocator.resolve_path(venue)])
        old_rows = self._registry.related.get_many(rows)
        self._registry.related.put_many(
            row for row in rows.items() if row[1] != old_rows.get(row[0])
        )
        self._changes.mark_paths(rows)
        self.memberships.store_memberships(
            {row.id: self._list_memberships(row.value.work, rows[row.path]) for row in works}
        )
        # People, organisations and venues are activated when they are resolved.
        self._allocator.activate_paths(
            path + suffix for path, row in rows.items() for suffix in row.others
        )
        for path, old_row in old_rows.items():
            dropped_nodes = set(_list_nodes(old_row)).difference(_list_nodes(rows[path]))
            self._retire_nodes(path, sorted(dropped_nodes), path)

    def _list_memberships(self, work: Work, row: RelatedEntitiesRow) -> list[tuple[str, str]]:
        resolve_path = self._allocator.resolve_path
        return [
            (resolve_path(path), resolve_path(row.organizations[build_occurrence_key(institution)]))
            for name, path in (row.people[: len(work.authors)] if row.organizations else ())
            if not name.name
            for affiliation in name.affiliations
            for institution in affiliation.institutions
        ]

    def _retire_nodes(self, work_path: str, nodes: Sequence[str], owner: str) -> None:
        """Retire the unused `nodes` of the work at `work_path`, which is now `owner`."""
        for node in nodes:
            if node.startswith("/"):
                successor = owner + node if self.is_active(owner + node) else None
                self._allocator.retire_path(work_path + node, owner=owner, successor=successor)
            elif not self.is_active(path := self._allocator.resolve_path(node)):
                self._allocator.retire_path(path, owner=owner)


def _list_nodes(row: RelatedEntitiesRow) -> list[str]:
    agents = *(path for _, path in row.people), *row.organizations.values()
    return [*agents, *_list_venue_nodes(row), *row.others]


def _list_venue_nodes(row: RelatedEntitiesRow) -> list[str]:
    return [row.venue, *row.venue_parents] if row.venue else []
