"""Routes for the overview, the list of papers and the search."""

from typing import Annotated, get_args

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from refld.rdf.terms import DCTERMS
from refld.records.papers import FAILURE_STATUSES
from refld.web.app_state import ContextDependency, RequestContext
from refld.web.graph_index import SearchCategory
from refld.web.view_helpers import ResultPage

router = APIRouter()


def render_overview(context: RequestContext) -> HTMLResponse:
    """Render the dataset statistics.

    The last run's report contains local paths, so it is included only if `context.is_curator`.
    """
    app_state = context.app_state
    report = app_state.report_reloader.get_content() if context.is_curator else None
    dataset = context.graph[context.graph.dataset_uri]
    return context.render_template(
        "overview",
        resource=dataset,
        title=dataset.get_value(DCTERMS.title) or app_state.output_path.name,
        report=report,
        failure_statuses=FAILURE_STATUSES,
    )


@router.get("/papers")
def list_papers(context: ContextDependency, page: int = 1) -> HTMLResponse:
    """Render page number `page` of the citing papers, sorted by title."""
    return context.render_template("papers", page=ResultPage(context.index.papers_by_title, page))


@router.get("/search")
def search_resources(
    context: ContextDependency,
    q: Annotated[str, Query(max_length=500)] = "",
    kind: SearchCategory | None = None,
    page: int = 1,
) -> HTMLResponse:
    """Render page number `page` of the results for query `q` in category `kind`.

    Without `kind`, use the first category that has results.
    """
    uris_by_category = {
        category: context.index.search_resources(q, category)
        for category in get_args(SearchCategory)
    }
    kind = kind or next((category for category, uris in uris_by_category.items() if uris), "works")
    return context.render_template(
        "search",
        q=q,
        kind=kind,
        uris_by_category=uris_by_category,
        page=ResultPage(uris_by_category[kind], page),
    )
