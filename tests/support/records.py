"""Builders of paper records, and helpers that assemble and serialise datasets."""

import hashlib
import io
import weakref

from rdflib import Graph

from refld.entities.assembly import AssemblyOptions, update_dataset
from refld.entities.stored_dataset import StoredDataset
from refld.entities.tables import DatasetTables
from refld.export import write
from refld.records.papers import Paper
from refld.records.references import Reference
from refld.records.works import AgentName, Work
from refld.review import DecisionSet
from refld.settings import Settings
from refld.storage.database import StateDatabase
from refld.uris.rows import HistoryChunk
from refld.util.hashing import compute_record_digest


def make_names(*names):
    """Return an `AgentName` for each of `names`, split at the last space."""
    return tuple(AgentName(*name.rsplit(" ", 1)) for name in names)


def make_article(title, authors=("A. Roe", "B. Fenn"), year=2004, **values):
    """Return a journal article; `values` override the fields of `Work`."""
    values = {"type": "article", "container": "Coastal Notes"} | values
    return Work(authors=make_names(*authors), title=title, year=year, **values)


TIDES = make_article(
    "Tides and the small harbours of the northern coast", volume="7", first_page="11"
)
MOSS = make_article(
    "Moss growth on old limestone walls", ("C. Ives",), 1999, container="Bryology Letters"
)
SILT = make_article("Counting silt in estuaries by hand", ("D. Okoro", "E. Marsh"), 2011)


def make_reference(work, text=None, **reference_fields):
    """Return a reference to `work`; `text` defaults to its joined fields."""
    names = ", ".join(name.full_name for name in work.authors)
    parts = names, work.title, work.container, work.volume, work.year, work.doi
    return Reference(
        text or ". ".join(str(part) for part in parts if part), (), work, 0.9, **reference_fields
    )


def make_paper(name, *cited, title=None, **fields):
    """Return the paper `name`.pdf, which cites the works or references in `cited`."""
    references = tuple(
        cited_item if isinstance(cited_item, Reference) else make_reference(cited_item)
        for cited_item in cited
    )
    fields = {
        "format": "pdf",
        "checksum": hashlib.sha256(name.encode()).hexdigest(),
        "work": Work(title=title or f"Paper {name}"),
    } | fields
    return Paper(f"{name}.pdf", fields.pop("status", "ok"), references=references, **fields)


def serialise_dataset(dataset, extension=".nt"):
    """Return `dataset` as bytes in the format of `extension`."""
    buffer = io.BytesIO()
    write(dataset, buffer, extension)
    return buffer.getvalue()


def build_graph(dataset):
    """Return `dataset` as an rdflib graph."""
    return Graph().parse(data=serialise_dataset(dataset), format="nt")


class RunHistory:
    """Consecutive runs on one dataset's tables."""

    def __init__(self, settings=None):
        self.settings, self._database = settings or Settings(), StateDatabase.create_temporary()
        self.tables = DatasetTables(self._database.get_schema())
        weakref.finalize(self.tables, self._database.close)

    def update_papers(self, *papers, sources=(), decisions=None):
        """Update the dataset to `papers`, and return `self`. Earlier datasets become invalid."""
        options = AssemblyOptions(
            sources,
            decisions or DecisionSet(),
            self.settings.contexts,
            proceedings=self.settings.proceedings,
        )
        loaders = {
            compute_record_digest(paper, options.decisions.decisions): lambda paper=paper: paper
            for paper in papers
        }
        update_dataset(self.tables, loaders, options)
        self.tables.related.resolve_pending()
        self.dataset = StoredDataset(self.tables, self.settings, is_from_strings=False)
        self.citing_papers = {
            citing.paper.file.removesuffix(".pdf"): citing for citing in self.dataset.iter_papers()
        }
        return self

    def copy_history(self):
        """Return a dataset that has only the URI history of this one, and no derived tables."""
        published = HistoryChunk(published=self.tables.papers.list_paths())
        return RunHistory(self.settings).import_history(*self.tables.iter_history(), published)

    def import_history(self, *chunks):
        for chunk in chunks:
            self.tables.import_history(chunk)
        return self

    @property
    def successors(self):
        return {row.uri: row.successor for row in self.dataset.iter_retired_uris() if row.successor}

    @property
    def deprecated(self):
        return {row.uri: row.owner for row in self.dataset.iter_retired_uris() if not row.successor}

    @property
    def subjects(self):
        return {
            line.split()[0][1:-1] for line in serialise_dataset(self.dataset).decode().splitlines()
        }

    def get_cited_work(self, name, position=0):
        """Return the publication that paper `name` cites at index `position`."""
        return self.dataset.publications[self.citing_papers[name].cited_uris[position]]
