"""The served RDF file, with lookups in its state, which are faster than those in its store."""

from collections.abc import Iterator
from pathlib import Path

from pyoxigraph import NamedNode, Quad

from refld.errors import RefldError
from refld.rdf.terms import C4O, VOID
from refld.web.graph_store import GraphStore, RdfResource
from refld.web.state_copy import open_state_copy
from refld.web.state_resources import StateResources


class ServedGraph:
    """The file at `path`. Without a matching state, the constructor waits for `store`.

    It raises `RefldError` if the file is unreadable or is not RDF written by refld.
    """

    def __init__(self, path: Path, state_directory: Path | None) -> None:
        self.store = GraphStore(path)
        self.state = open_state_copy(path, state_directory)
        self._state_resources = self.state and StateResources(self.state)
        if self.state:
            self.dataset_uri, self.base_uri = self.state.dataset_resource.uri, self.state.base_uri
        elif uri_space := min(self.store.iter_subject_objects(VOID.uriSpace), default=None):
            self.dataset_uri, self.base_uri = uri_space
        else:
            raise RefldError(f"{path}: not written by refld (it has no void:uriSpace)")

    def __getitem__(self, uri: str) -> RdfResource:
        # A venue or an event may have values from the run's settings, which the state lacks.
        is_configurable = uri.startswith((f"{self.base_uri}venue/", f"{self.base_uri}event/"))
        if self._state_resources and not (is_configurable and self.store.is_loaded):
            return self._state_resources.get_group(uri).get(uri) or RdfResource(uri, [])
        return self.store[uri]

    def get_published_resource(self, uri: str) -> RdfResource:
        """Return `uri` as the file has it, or as the state has it while `store` is loading."""
        return self.store[uri] if self.store.is_loaded else self[uri]

    def list_pointers(self, reference_uri: str) -> list[RdfResource]:
        """Return the in-text citations of `reference_uri`, sorted by URI."""
        if self._state_resources:
            group = self._state_resources.get_group(reference_uri)
            uris = {uri for uri in group if group[uri].get_value(C4O.denotes) == reference_uri}
        else:
            uris = self.store.get_subjects(C4O.denotes, reference_uri)
        return [self[uri] for uri in sorted(uris)]

    def iter_backlinks(self, uri: str) -> Iterator[Quad]:
        """Yield the quads whose object is `uri`, or none while `store` is loading."""
        if self.store.is_loaded:
            yield from self.store.iter_incoming_quads(None, NamedNode(uri))
