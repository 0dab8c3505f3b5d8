"""The page of a person, an organisation, a venue, an event or a series."""

from collections import Counter
from typing import Any

from fastapi.responses import HTMLResponse

from refld.rdf.terms import FOAF
from refld.text.folding import extract_words
from refld.web.app_state import RequestContext
from refld.web.graph_index import GraphIndex, SearchCategory
from refld.web.graph_store import RdfResource
from refld.web.view_helpers import ResultPage

_MAX_COAUTHOR_COUNT = 12
_MAX_SIMILAR_COUNT = 5


def render_entity(
    context: RequestContext, resource: RdfResource, page: int, variables: dict[str, Any]
) -> HTMLResponse:
    """Render `resource` with page number `page` of its works, and the template `variables`."""
    uri, index = resource.uri, context.index
    work_uris = index.list_works(uri)
    is_person = uri in index.names and uri not in index.columns.organisation_uris
    coauthor_counts = Counter(
        author_uri
        for work_uri in (work_uris if is_person else ())
        for author_uri in sorted(index.works[work_uri].author_uris)
        if author_uri != uri
    )
    edition_uris = sorted(
        index.venues_by_parent.get(uri, ()), key=lambda venue: (index.years.get(venue, ""), venue)
    )
    member_uris = sorted(resource.get_values(FOAF.member), key=index.get_label)
    review = context.entity_review
    entity = review and review.nodes.get_entity_type(uri)
    return context.render_template(
        "entity",
        page=ResultPage(work_uris, page),
        citation_count=index.count_citations(work_uris),
        coauthor_uris=[
            coauthor for coauthor, _ in coauthor_counts.most_common(_MAX_COAUTHOR_COUNT)
        ],
        editions=ResultPage(edition_uris[::-1], context.get_page_number("editions")),
        members=ResultPage(member_uris, context.get_page_number("members"), 100),
        volume_uris=[key for key, venue in index.columns.venues_by_volume.items() if venue == uri],
        entity=entity,
        similar_uris=[
            other_uri
            for other_uri in (_find_similar_nodes(index, resource) if entity else ())
            if review and not review.is_decided(uri, other_uri)
        ],
        **variables,
    )


def _find_similar_nodes(index: GraphIndex, resource: RdfResource) -> list[str]:
    """Return merge candidates for `resource`: nodes of its type with a similar name."""
    uri = resource.uri
    category: SearchCategory
    if family_name := resource.get_value(FOAF.familyName):
        category, query = "people", f"{family_name} {resource.get_value(FOAF.givenName)[:1]}"
    else:
        is_series = uri in index.venues_by_parent
        category = "organisations" if uri in index.names else "series" if is_series else "venues"
        # A prefix of each word also finds its abbreviation.
        words = [word[:4] for word in extract_words(index.get_label(uri)) if len(word) > 3]
        query = " ".join([*words, index.years.get(uri, "")]) if words else ""
    uris = index.search_resources(query, category) if query and index.is_searchable else []
    return [other for other in uris[: _MAX_SIMILAR_COUNT + 1] if other != uri]
