"""Linked Data routes: each resource at the path of its URI, as HTML or RDF."""

from collections import Counter
from itertools import islice
from typing import Any

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from pyoxigraph import Quad, serialize

from refld.rdf.terms import BIBO, DC, DCTERMS, FABIO, FRBR, PREFIXES, RDF, REFLD, SWC, SWRC
from refld.rdf.write import RDF_FORMATS
from refld.text.folding import extract_words
from refld.web.app_state import ContextDependency, RequestContext
from refld.web.graph_columns import IndexedReference
from refld.web.graph_index import GraphIndex
from refld.web.graph_store import RdfResource
from refld.web.negotiation import HTML_MEDIA_TYPE, RDF_MEDIA_TYPES, negotiate_media_type
from refld.web.routes.browse import render_overview
from refld.web.routes.entities import render_entity
from refld.web.served_graph import ServedGraph
from refld.web.snapshot import REFERENCES_PER_PAGE
from refld.web.view_helpers import ResultPage

router = APIRouter()

_MAX_NEIGHBOUR_COUNT = 6
_MAX_COCITING_PAPER_COUNT = 500
_MAX_BACKLINK_COUNT = 1_000
_EMBEDDED_PREDICATES = (BIBO.authorList, BIBO.editorList, FRBR.part, REFLD.link, REFLD.affiliation)
_METADATA_PREDICATES = {
    "Series": SWRC.series,
    "Volume": SWRC.volume,
    "Issue": SWRC.number,
    "Pages": SWRC.pages,
    "Edition": SWRC.edition,
    "Genre": DC.type,
    "Editors": SWRC.editor,
    "Translators": BIBO.translator,
    "Publisher": SWRC.publisher,
    "School": SWRC.school,
    "Institution": SWRC.institution,
    "Organisation": SWRC.organization,
    "Place": SWRC.address,
    "Event": SWC.relatedToEvent,
    "Conference series": DCTERMS.isPartOf,
    "Acronym": BIBO.shortTitle,
    "Location": SWRC.location,
    "From": SWRC.startDate,
    "To": SWRC.endDate,
    "Affiliations": SWRC.affiliation,
    "Number": BIBO.number,
    "Court": REFLD.courtName,
    "Advisors": REFLD.advisorName,
    "Language": DC.language,
    "Licence": DCTERMS.license,
    "Rights": DC.rights,
    "Full text": REFLD.fullText,
    "DOI": BIBO.doi,
    "arXiv": FABIO.hasArXivId,
    "PubMed": BIBO.pmid,
    "ISBN": SWRC.isbn,
    "ISSN": BIBO.issn,
    "Address": FABIO.hasURL,
}


@router.get("/{path:path}")
def describe_resource(
    context: ContextDependency, path: str, uri: str = "", format: str | None = None, page: int = 1
) -> Response:
    """Return the resource at `path` in `format`, or else in the negotiated media type.

    A URI outside the base is at `/resource?uri=`. Raise `HTTPException` 404 for an unknown
    resource, and 406 if no media type is acceptable.
    """
    resource = (
        context.graph[uri] if path == "resource" else context.snapshot.resolve_path(f"/{path}")
    )
    if not path or resource.uri == context.graph.base_uri:
        resource = context.graph[context.graph.dataset_uri]
    if not resource.quads:
        raise HTTPException(404, "No resource exists at this URL.")
    media_types = {"html": HTML_MEDIA_TYPE, **RDF_MEDIA_TYPES}
    accept = context.request.headers.get("accept")
    media_type = (
        media_types.get(format)
        if format
        else negotiate_media_type(accept, list(media_types.values()))
    )
    if media_type is None:
        raise HTTPException(
            406, f"The available media types are {', '.join(media_types.values())}."
        )
    if media_type == HTML_MEDIA_TYPE:
        response = _render_resource(context, resource, page)
    else:
        rdf_format = next(
            RDF_FORMATS[f".{extension}"]
            for extension, rdf_type in RDF_MEDIA_TYPES.items()
            if rdf_type == media_type
        )
        body = serialize(
            _collect_quads(context.graph, resource.uri), format=rdf_format, prefixes=PREFIXES
        )
        response = Response(body, media_type=media_type)
    response.headers["Vary"] = "Accept"
    return response


def _collect_quads(graph: ServedGraph, uri: str) -> list[Quad]:
    """Return the quads of `uri`, of its lists, references and links, and its backlinks."""
    resource = graph.get_published_resource(uri)
    embedded_resources = (
        graph.get_published_resource(part_uri)
        for predicate in _EMBEDDED_PREDICATES
        for part_uri in resource.get_values(predicate)
    )
    backlinks = islice(graph.iter_backlinks(resource.uri), _MAX_BACKLINK_COUNT)
    quad_groups = (resource.quads, *(embedded.quads for embedded in embedded_resources), backlinks)
    return list(dict.fromkeys(quad for quads in quad_groups for quad in sorted(quads, key=str)))


def _render_resource(context: RequestContext, resource: RdfResource, page: int) -> Response:
    uri, index = resource.uri, context.index
    if successor_uri := resource.get_value(DCTERMS.isReplacedBy):
        # Not a permanent redirect: separating two works restores a retired URI.
        return RedirectResponse(context.snapshot.get_url_path(successor_uri), 303)
    if uri == context.graph.dataset_uri:
        return render_overview(context)
    if uri in index.references:
        return _render_reference(context, resource, index.references[uri])
    if index.is_work(uri):
        return _render_work(context, resource, page)
    if uri in index.names or uri in index.titles:
        return render_entity(context, resource, page, _build_metadata_context(context, resource))
    return context.render_template("triples", resource=resource, abbreviate_uri=_abbreviate_uri)


def _build_metadata_context(context: RequestContext, resource: RdfResource) -> dict[str, Any]:
    class_uris = [
        class_uri for class_uri in resource.get_values(RDF.type) if class_uri != REFLD.Paper.value
    ]
    metadata = {name: resource.get_values(term) for name, term in _METADATA_PREDICATES.items()}
    if list_uri := resource.get_value(BIBO.editorList):
        metadata["Editors"] = context.snapshot.get_sequence_members(list_uri)
    return {
        "resource": resource,
        "classes": [_abbreviate_uri(class_uri) for class_uri in class_uris],
        "metadata": {name: values for name, values in metadata.items() if values},
        "same_as_uris": context.snapshot.get_same_as_uris(resource),
    }


def _render_work(context: RequestContext, resource: RdfResource, page: int) -> HTMLResponse:
    uri, index = resource.uri, context.index
    citing_uris = index.sort_by_citations(
        {
            reference.paper_uri
            for reference in index.references_by_work.get(uri, ())
            if reference.paper_uri
        }
    )
    references = context.snapshot.get_references(uri)
    if references:
        neighbour_uris = index.sort_by_citations(
            {reference.work_uri for reference in references} - {uri}
        )
    else:
        cocitation_counts = Counter(
            work_uri
            for paper_uri in citing_uris[:_MAX_COCITING_PAPER_COUNT]
            for work_uri in {each.work_uri: 1 for each in index.references_by_paper[paper_uri]}
        )
        neighbour_uris = [
            work_uri
            for work_uri, _ in cocitation_counts.most_common(_MAX_NEIGHBOUR_COUNT + 1)
            if work_uri != uri
        ]
    is_paper = uri in index.paper_uris
    citations_page = context.get_page_number("citing")
    citations: dict[str, list[IndexedReference]] = {}
    for reference in index.references_by_work.get(uri, ()):
        citations.setdefault(reference.paper_uri or reference.uri, []).append(reference)
    contribution_uris = index.list_works(uri)
    return context.render_template(
        "work",
        file_names=context.app_state.get_file_names({uri, *contribution_uris[:1]})
        if context.is_curator and is_paper
        else [],
        abstract=resource.get_value(SWRC.abstract),
        keywords=resource.get_values(DC.subject),
        contributions=ResultPage(contribution_uris, context.get_page_number("papers")),
        citation_type_counts=Counter(
            name
            for paper_references in citations.values()
            for name in {name for each in paper_references for name in each.citation_types}
        ),
        summary=context.snapshot.get_work_summary(uri),
        references=ResultPage(references, page, REFERENCES_PER_PAGE),
        citations=ResultPage(list(citations.values()), citations_page if is_paper else page),
        citing_uris=citing_uris[:_MAX_NEIGHBOUR_COUNT],
        neighbour_uris=neighbour_uris[:_MAX_NEIGHBOUR_COUNT],
        variants=context.snapshot.get_variants(uri),
        similar_uris=_find_similar_works(index, uri) if context.is_curator else [],
        **_build_metadata_context(context, resource),
    )


def _find_similar_works(index: GraphIndex, uri: str) -> list[str]:
    """Return merge candidates for `uri`: works that match its three longest title words."""
    longest_words = sorted(extract_words(index.titles.get(uri, "")), key=len)[-3:]
    if not longest_words or not index.is_searchable:
        return []
    query = " ".join(longest_words)
    matching_uris = index.search_resources(query, "works")[:6]
    matching_uris += index.search_resources(query, "papers")[:3]
    excluded_uris = index.paper_uris if uri in index.paper_uris else {uri}
    return [other for other in dict.fromkeys(matching_uris) if other not in excluded_uris]


def _render_reference(
    context: RequestContext, resource: RdfResource, reference: IndexedReference
) -> HTMLResponse:
    references = (
        context.snapshot.get_references(reference.paper_uri) if reference.paper_uri else [reference]
    )
    reference_index = references.index(reference)
    return context.render_template(
        "reference",
        resource=resource,
        view=context.review_state.build_reference_view(context.snapshot, reference),
        pending_texts=context.review_state.list_new_entries(context.snapshot, reference),
        previous_reference=references[reference_index - 1] if reference_index else None,
        next_reference=references[reference_index + 1]
        if reference_index + 1 < len(references)
        else None,
    )


def _abbreviate_uri(uri: str) -> str:
    """Return `uri` as a prefixed name, or unchanged if its namespace is not in `PREFIXES`."""
    prefixed_names = (
        f"{prefix}:{uri.removeprefix(namespace)}"
        for prefix, namespace in PREFIXES.items()
        if uri.startswith(namespace)
    )
    return next(prefixed_names, uri)
