"""One loaded version of the served file, with the lookups that the templates use."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread
from urllib.parse import quote, unquote, urlsplit

from msgspec import Struct, json

from refld.errors import RefldError
from refld.rdf.terms import (
    BIBO,
    C4O,
    CITO,
    DC,
    FOAF,
    OWL,
    RDFS,
    REFLD,
    SWC,
    SWRC,
    create_membership_property,
)
from refld.records.dataset import PrintedAffiliation
from refld.records.references import Mention, Span
from refld.records.works import AgentName, Work
from refld.review.keys import build_reference_key, format_checksum_alias, format_metadata_alias
from refld.web.duplicate_queue import DuplicateQueue
from refld.web.entity_nodes import EntityNodes
from refld.web.graph_columns import IndexedReference, read_store_columns
from refld.web.graph_index import GraphIndex
from refld.web.graph_store import RdfResource
from refld.web.lazy_property import lazy_property
from refld.web.redirects import build_local_url
from refld.web.served_graph import ServedGraph
from refld.web.state_columns import read_state_columns

REFERENCES_PER_PAGE = 150


class WorkSummary(Struct, frozen=True):
    """The metadata of a work that a list row shows."""

    uri: str
    title: str
    author_uris: list[str]
    year: str
    container: str
    venue_uri: str | None
    citation_count: int


class LinkEvidence(Struct, frozen=True):
    """A link or link candidate, with the linker's score and reasons."""

    target_uri: str
    label: str
    source: str
    is_linked: bool
    score: float | None = None
    reasons: tuple[str, ...] = ()


class TypedMention(Mention, frozen=True):
    """An in-text citation, with the local names of its CiTO properties."""

    citation_types: tuple[str, ...] = ()


class ReferenceDetail(Struct, frozen=True):
    """The spans and the location of a reference."""

    spans: tuple[Span, ...]
    marker: str
    page: str
    in_note: bool


@contextmanager
def _suspend_garbage_collection() -> Iterator[None]:
    """An index is millions of objects without cycles, which each collection would traverse."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


class GraphSnapshot:
    """The RDF file at `path` and its index. `state_directory` is the configured one, if any."""

    def __init__(self, path: Path, state_directory: Path | None = None) -> None:
        self.graph = graph = ServedGraph(path, state_directory)
        try:
            with _suspend_garbage_collection():
                self.index = GraphIndex(
                    read_state_columns(graph.state)
                    if graph.state
                    else read_store_columns(graph.store)
                )
        except (ValueError, KeyError) as error:
            raise RefldError(f"{path}: a value is missing or malformed ({error})") from None
        graph.store.start_loading()  # after the index, with which it would compete for a core
        self.entity_nodes = EntityNodes(graph.state, self.index) if graph.state else None
        base_parts = urlsplit(self.graph.base_uri)
        self._root_path = (
            base_parts.path if base_parts.netloc and base_parts.path.endswith("/") else "/"
        )
        Thread(target=self.build_lazy_indexes, daemon=True).start()

    def close(self) -> None:
        """Delete the copies on disk, and collect earlier snapshots that cycles refer to."""
        self.graph.store.close()
        if self.graph.state:
            self.graph.state.close()
        gc.unfreeze()
        gc.collect()
        gc.freeze()

    @lazy_property
    def duplicate_queue(self) -> DuplicateQueue | None:
        """The likely duplicates, or None if the graph has no state."""
        return DuplicateQueue(self.graph.state) if self.graph.state else None

    def build_lazy_indexes(self) -> None:
        """Build, or wait for, the indexes that only the search and the review need."""
        with _suspend_garbage_collection():
            self.index.build_lazy_indexes()
            _ = self.duplicate_queue

    def get_url_path(self, uri: str) -> str:
        """Return the URL path that describes `uri`; for a minted URI, its own path."""
        if uri.startswith(self.graph.base_uri):
            return quote(self._root_path + uri.removeprefix(self.graph.base_uri), safe="/%")
        return "/resource?uri=" + quote(uri, safe="")

    def get_reference_url(self, reference: IndexedReference) -> str:
        """Return the URL of `reference` on the page of its paper that lists it."""
        page_number = (reference.position - 1) // REFERENCES_PER_PAGE + 1
        query = f"?page={page_number}" if page_number > 1 else ""
        path = self.get_url_path(reference.paper_uri or "")
        return f"{path}{query}#reference-{reference.position}"

    def resolve_path(self, path: str) -> RdfResource:
        """Return the resource at the percent-decoded `path`; it has no quads if unknown."""
        relative_path = path.removeprefix(unquote(self._root_path)).removeprefix("/")
        resource = self.graph[self.graph.base_uri + relative_path]
        return (
            resource if resource.quads else self.graph[self.graph.base_uri + quote(relative_path)]
        )

    def resolve_address(self, address: str) -> str:
        """Return the URI that `address` names, as that URI or as the URL of its page."""
        address = address.strip()
        if self.graph[address].quads:
            return address
        return self.resolve_path(build_local_url(address).partition("?")[0]).uri

    def get_work_summary(self, uri: str) -> WorkSummary:
        """Return the summary of the work `uri`."""
        resource, index = self.graph[uri], self.index
        return WorkSummary(
            uri,
            index.get_label(uri),
            self.get_sequence_members(resource.get_value(BIBO.authorList)),
            resource.get_value(SWRC.year),
            resource.get_value(SWRC.journal) or resource.get_value(SWRC.booktitle),
            resource.get_value(SWC.isPartOf) or None,
            index.citation_counts[uri],
        )

    def get_sequence_members(self, uri: str) -> list[str]:
        """Return the members of the `rdf:Seq` `uri`, in order."""
        sequence = self.graph[uri]
        return [
            sequence.get_value(create_membership_property(number))
            for number in range(1, len(sequence.quads))
        ]

    def get_reference_detail(self, uri: str) -> ReferenceDetail:
        """Return the spans and the location of the reference `uri`."""
        resource = self.graph[uri]
        return ReferenceDetail(
            json.decode(resource.get_value(REFLD.spans) or "[]", type=tuple[Span, ...]),
            resource.get_value(REFLD.marker),
            resource.get_value(REFLD.page),
            bool(resource.get_value(REFLD.inNote)),
        )

    def get_references(self, paper_uri: str) -> list[IndexedReference]:
        """Return the references of `paper_uri` in document order."""
        return sorted(
            self.index.references_by_paper.get(paper_uri, ()),
            key=lambda reference: reference.position,
        )

    def get_mentions(self, *reference_uris: str) -> list[TypedMention]:
        """Return the in-text citations of `reference_uris`, sorted by page."""
        pointers = [each for uri in reference_uris for each in self.graph.list_pointers(uri)]
        mentions = (
            TypedMention(
                pointer.get_value(C4O.hasContent),
                self.graph[pointer.get_value(C4O.hasContext)].get_value(C4O.hasContent),
                pointer.get_value(REFLD.section) or None,
                int(pointer.get_value(REFLD.page) or 0) or None,
                citation_types=tuple(
                    uri.removeprefix(CITO.namespace)
                    for uri in pointer.get_values(REFLD.citationType)
                ),
            )
            for pointer in pointers
        )
        return sorted(mentions, key=lambda mention: mention.page or 0)

    def list_affiliations(self, paper_uri: str) -> list[PrintedAffiliation]:
        """Return the affiliations that `paper_uri` prints, sorted by text."""
        nodes = (self.graph[uri] for uri in self.graph[paper_uri].get_values(REFLD.affiliation))
        return sorted(
            PrintedAffiliation(
                node.get_value(RDFS.label),
                node.get_values(REFLD.affiliatedAuthor),
                node.get_values(REFLD.institution),
            )
            for node in nodes
        )

    def get_link_evidence(self, work_uri: str) -> list[LinkEvidence]:
        """Return the links, then the candidates, of `work_uri`, by descending score."""
        if work_uri not in self.index.work_uris_with_links:
            return []
        links = (self.graph[uri] for uri in self.graph[work_uri].get_values(REFLD.link))
        evidence_list = (
            LinkEvidence(
                link.get_value(REFLD.target),
                link.get_value(RDFS.label),
                link.get_value(REFLD.source),
                link.get_value(REFLD.outcome) == "linked",
                float(link.get_value(REFLD.score)),
                tuple(link.get_values(REFLD.reason)),
            )
            for link in links
        )
        return sorted(
            evidence_list,
            key=lambda link: (not link.is_linked, -(link.score or 0), link.target_uri),
        )

    def get_same_as_uris(self, resource: RdfResource) -> list[str]:
        """Return the `owl:sameAs` URIs of `resource` not from linking, such as an ORCID."""
        target_uris = {evidence.target_uri for evidence in self.get_link_evidence(resource.uri)}
        return [uri for uri in resource.get_values(OWL.sameAs) if uri not in target_uris]

    def get_variants(self, work_uri: str) -> list[IndexedReference]:
        """Return the distinct full references to `work_uri`, by descending confidence."""
        references = self.index.references_by_work.get(work_uri, ())
        references_by_key = {
            reference.key: reference
            for reference in references
            if reference.key and not reference.is_short_form
        }
        return sorted(
            references_by_key.values(),
            key=lambda reference: (-reference.confidence, reference.text),
        )

    def get_primary_aliases(self, work_uri: str) -> list[str]:
        """Return the texts that identify `work_uri` and no other work in a decision."""
        checksum_aliases = [
            format_checksum_alias(checksum)
            for checksum in self.graph[work_uri].get_values(REFLD.checksum)
        ]
        return checksum_aliases or [variant.text for variant in self.get_variants(work_uri)]

    def get_aliases(self, work_uri: str) -> list[str]:
        """Return all the texts by which a decision may identify `work_uri`."""
        texts = [reference.text for reference in self.get_variants(work_uri)]
        if work_uri in self.index.paper_uris:
            texts += [*self.get_primary_aliases(work_uri), self._build_metadata_alias(work_uri)]
        return [text for text in dict.fromkeys(texts) if build_reference_key(text)]

    def describe_alias(self, text: str) -> str:
        """Return `text`, or the title of the paper if `text` is a checksum alias."""
        is_checksum = text.startswith(format_checksum_alias(""))
        uri = self.index.work_uris_by_key.get(build_reference_key(text)) if is_checksum else None
        return f"The paper “{self.index.get_label(uri)}”" if uri else text

    def get_labels(self, references: Iterable[IndexedReference]) -> set[str]:
        """Return the field labels that occur in `references`."""
        details = (self.get_reference_detail(reference.uri) for reference in references)
        return {span.label for detail in details for span in detail.spans}

    def get_citation_text(self, work_uri: str) -> str:
        """Return the most confident reference to `work_uri`, or else its metadata alias."""
        return next(
            (reference.text for reference in self.get_variants(work_uri)), None
        ) or self._build_metadata_alias(work_uri)

    def _build_metadata_alias(self, uri: str) -> str:
        resource = self.graph[uri]
        first_authors = [
            self.graph[author_uri]
            for author_uri in self.get_sequence_members(resource.get_value(BIBO.authorList))[:1]
        ]
        names = tuple(
            AgentName(family=author.get_value(FOAF.familyName) or author.get_value(FOAF.name))
            for author in first_authors
        )
        year = int(resource.get_value(SWRC.year) or 0)
        return format_metadata_alias(
            Work(
                authors=names,
                title=resource.get_value(DC.title),
                year=year,
                doi=resource.get_value(BIBO.doi),
            )
        )
