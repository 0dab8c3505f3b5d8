"""Renders single resources from the state, through the mapping that wrote the served file."""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from msgspec.structs import replace
from pyoxigraph import Quad, RdfFormat, parse

from refld.rdf.citations import iter_reference_descriptions
from refld.rdf.mapping import GRAPH_SECTIONS
from refld.rdf.turtle import TURTLE_HEADER
from refld.records.dataset import CitingPaper
from refld.web.graph_store import RdfResource
from refld.web.state_copy import StateCopy

_MAX_CACHE_SIZE = 500

type ResourceGroup = dict[str, RdfResource]


class StateResources:
    """The resources of `state`, which are rendered in groups.

    A group is a reference, or a node such as `person/4b32`, with the URIs that continue its own.
    """

    def __init__(self, state: StateCopy) -> None:
        self._state = state
        self._groups: dict[str, ResourceGroup] = {}

    def get_group(self, uri: str) -> ResourceGroup:
        """Return the group that has `uri`, if any group does."""
        state = self._state
        if uri == state.dataset_resource.uri:
            return {uri: state.dataset_resource}
        if not uri.startswith(state.base_uri):
            return {}
        segments = uri.removeprefix(state.base_uri).split("/")
        is_reference = segments[2:3] == ["reference"]
        path = "/".join(segments[: 4 if is_reference else 2])
        with state.lock_tables():
            if len(self._groups) > _MAX_CACHE_SIZE:
                self._groups.clear()
            if path not in self._groups:
                self._groups[path] = _parse_group(self._describe_path(path))
            return self._groups[path] if uri in self._groups[path] else self._retired_resources

    @cached_property
    def _retired_resources(self) -> ResourceGroup:
        return _parse_group(GRAPH_SECTIONS[-1].iter_descriptions(self._state.dataset, ""))

    def _describe_path(self, path: str) -> Iterable[str]:
        dataset, uri = self._state.dataset, self._state.base_uri + path
        paper_path, separator, _ = path.partition("/reference/")
        if separator:
            papers = dataset.iter_published_papers(paper_path)
        elif path.startswith("reference/") and dataset.is_from_strings:
            papers = dataset.iter_papers()
        else:
            return [
                description
                for section in GRAPH_SECTIONS
                if section.path_prefix and path.startswith(section.path_prefix)
                for description in islice(section.iter_descriptions(dataset, path), 1)
            ]
        return [text for paper in islice(papers, 1) for text in _describe_reference(paper, uri)]


def _describe_reference(paper: CitingPaper, uri: str) -> Iterable[str]:
    """Describe `uri` with the other references to its work, over which citations are counted."""
    if uri not in paper.reference_uris:
        return ()
    work_uri = paper.cited_uris[paper.reference_uris.index(uri)]
    cited_uris = [cited if cited == work_uri else None for cited in paper.cited_uris]
    return iter_reference_descriptions(replace(paper, cited_uris=cited_uris))


def _parse_group(descriptions: Iterable[str]) -> ResourceGroup:
    quads_by_uri: dict[str, list[Quad]] = {}
    turtle = "".join([TURTLE_HEADER, *descriptions]).encode()
    for quad in dict.fromkeys(parse(turtle, RdfFormat.TURTLE, lenient=True)):
        quads_by_uri.setdefault(str(quad.subject)[1:-1], []).append(quad)
    return {uri: RdfResource(uri, quads) for uri, quads in quads_by_uri.items()}
