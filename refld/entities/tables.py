"""All the tables of one dataset."""

from collections.abc import Iterator
from itertools import batched

from refld.entities.link_table import LinkTable
from refld.entities.paper_table import PaperTable
from refld.entities.publication_table import PublicationTable
from refld.entities.related import RelatedEntities
from refld.entities.work_mentions import WorkMention, get_mention_ids
from refld.storage.change_log import ChangeLog
from refld.storage.mention_table import BATCH_SIZE, MentionTable
from refld.storage.tables import PathQueue, Schema, open_scalar_table
from refld.uris.allocator import UriAllocator
from refld.uris.person_identity import redact_names
from refld.uris.registry import UriRegistry
from refld.uris.rows import HistoryChunk, WorkRow
from refld.uris.work_identity import redact_work


class DatasetTables:
    """`registry` and `publications` are history. The other tables can be rebuilt from inputs."""

    def __init__(self, schema: Schema) -> None:
        self.properties = open_scalar_table(schema, "property", str)
        self.changes = ChangeLog(schema)
        self.publications = PublicationTable(schema, self.changes)
        self.registry = UriRegistry(schema, self.publications.get_work)
        self.allocator = UriAllocator(self.registry)
        self.papers = PaperTable(schema)
        self.work_mentions = MentionTable(schema, "work_mention", WorkMention)
        self.links = LinkTable(schema)
        self.related = RelatedEntities(schema, self.changes, self.registry, self.publications)
        # Paths that have lost their paper or their mentions, unless this run gives them new ones.
        self.vacated_papers = PathQueue(schema, "vacated_paper")
        self.released_works = PathQueue(schema, "released_work")

    def request_rebuild(self) -> None:
        """Make the next update compute everything again from the inputs and the history."""
        self.properties.clear()

    def clear_derived_tables(self) -> None:
        self.changes.mark_everything()
        self.vacated_papers.add_paths(self.papers.list_paths())
        for paths in batched(self.publications.iter_paths(), BATCH_SIZE, strict=False):
            self.released_works.add_paths(paths)
        for table in (self.papers, self.work_mentions, self.links, self.related):
            table.clear()

    def import_history(self, chunk: HistoryChunk) -> None:
        """Add the rows of `chunk` to the history, where the dataset has none of its own."""
        self.registry.import_chunk(chunk)
        self.vacated_papers.add_paths(chunk.published)
        # Whatever holds names or titles is redacted, unless the next update publishes it.
        self.released_works.add_paths(path for path, row in chunk.works.items() if row.work)
        self.released_works.add_paths(
            path for path, row in chunk.related.items() if row != redact_names(row)
        )
        self.released_works.add_paths(chunk.links)
        self.request_rebuild()

    def iter_history(self) -> Iterator[HistoryChunk]:
        """Yield what `import_history` needs to give another dataset the same URIs."""
        for rows in batched(self.publications.iter_by_path(""), BATCH_SIZE, strict=False):
            yield HistoryChunk(works={row.path: WorkRow(row.value.work) for row in rows})
        yield from self.registry.iter_chunks()

    def remove_mentions(self, departed_papers: dict[int, str | None]) -> None:
        """Remove the work mentions of `departed_papers`, which maps each id to its former path."""
        self.vacated_papers.add_paths(filter(None, departed_papers.values()))
        self.changes.mark_paths(filter(None, departed_papers.values()))
        for paper_ids in batched(departed_papers, 200, strict=False):
            mention_ids = self.work_mentions.list_ids(map(get_mention_ids, paper_ids))
            self.links.delete_links(mention_ids)
            self.released_works.add_paths(self.work_mentions.remove_mentions(mention_ids))

    def delete_released_works(self) -> None:
        """Take the works that have no mentions out of the graph, and keep only digests of them.

        Any paper that has left may be withheld.
        """
        for paths in self.released_works.drain_batches():
            rows = self.publications.get_many(paths)
            works = {path: row.work for path, row in self.registry.works.get_many(paths).items()}
            works |= {path: row.value.work for path, row in rows.items()}
            self.registry.works.put_many((p, redact_work(w)) for p, w in works.items() if w)
            self.registry.links.delete_many(paths)
            self.related.remove_works(paths, list(rows.values()))
            self.publications.delete_works(rows)
