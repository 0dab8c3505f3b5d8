"""The query operation of the SPARQL 1.1 protocol, and its HTML form."""

import re
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from msgspec import json
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException

from refld.rdf.terms import PREFIXES
from refld.web.app_state import ContextDependency, RequestContext
from refld.web.middleware import is_cross_origin
from refld.web.negotiation import HTML_MEDIA_TYPE, RDF_MEDIA_TYPES, negotiate_media_type
from refld.web.query_runner import QueryResult, run_query

router = APIRouter()

_JSON_MEDIA_TYPE = "application/sparql-results+json"
_TABLE_MEDIA_TYPES = (_JSON_MEDIA_TYPE, "application/sparql-results+xml", "text/csv")
_GRAPH_MEDIA_TYPES = tuple(RDF_MEDIA_TYPES.values())
_GRAPH_PARAMETERS = {"default-graph-uri": "default_graph", "named-graph-uri": "named_graphs"}
_MAX_DISPLAYED_ROWS = 500
_LOAD_TIMEOUT_SECONDS = 5
_SYNTAX_ERROR_PATTERN = re.compile(r"Not a SPARQL query.*?error at (\d+):(\d+)")
_EXAMPLE_QUERY = """SELECT ?work ?title (COUNT(?paper) AS ?citations)
WHERE {
  ?paper swrc:cite ?work .
  ?work dc:title ?title .
}
GROUP BY ?work ?title
ORDER BY DESC(?citations)
LIMIT 10"""


async def _read_parameters(request: Request) -> QueryParams:
    """Return the parameters of `request`, which is a GET, a form POST or a direct POST."""
    parameters = request.query_params.multi_items()
    if request.method == "POST":
        content_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        try:
            body = (await request.body()).decode("utf-8-sig")
        except UnicodeDecodeError:
            raise HTTPException(400, "The query is not in UTF-8.") from None
        if content_type == "application/sparql-query":
            parameters.append(("query", body))
        elif content_type == "application/sparql-update":
            parameters.append(("update", body))
        elif content_type == "application/x-www-form-urlencoded":
            parameters += QueryParams(body).multi_items()
        else:
            raise HTTPException(415, "Send a form, or a body of type application/sparql-query.")
    return QueryParams(parameters)


@router.api_route("/sparql", methods=["GET", "POST"])
def handle_query(
    context: ContextDependency, parameters: Annotated[QueryParams, Depends(_read_parameters)]
) -> Response:
    """Run the query in `parameters`, and return its result in the negotiated media type.

    Raise `HTTPException` 403 for an update.
    """
    if "update" in parameters:
        raise HTTPException(403, "This endpoint is read-only.")
    accept = context.request.headers.get("accept")
    if (
        negotiate_media_type(accept, (*_TABLE_MEDIA_TYPES, *_GRAPH_MEDIA_TYPES, HTML_MEDIA_TYPE))
        == HTML_MEDIA_TYPE
    ):
        return _render_query_page(context, parameters)
    result = _execute_query(context, parameters, accept)
    headers = {"Vary": "Accept"}
    if result.is_truncated:
        # Virtuoso's header for a truncated result, which some clients recognise.
        headers["X-SPARQL-MaxRows"] = str(context.app_state.options.max_query_rows)
    return Response(result.body, headers=headers, media_type=result.media_type)


def _execute_query(
    context: RequestContext, parameters: QueryParams, accept: str | None
) -> QueryResult:
    if len(parameters.getlist("query")) != 1:
        raise HTTPException(400, "Send exactly one query.")
    if is_cross_origin(context.request.headers):
        raise HTTPException(403, "A cross-origin link does not run its query; submit the form.")
    if not context.graph.store.wait_until_loaded(_LOAD_TIMEOUT_SECONDS):
        message = "The graph is still being loaded for SPARQL. Try again in a minute."
        raise HTTPException(503, message, {"Retry-After": "30"})
    request = {
        "store": context.graph.store.directory,
        "query": parameters["query"],
        "prefixes": PREFIXES,
        "graphs": {
            key: parameters.getlist(name)
            for name, key in _GRAPH_PARAMETERS.items()
            if name in parameters
        },
        "table_type": negotiate_media_type(accept, _TABLE_MEDIA_TYPES) or _JSON_MEDIA_TYPE,
        "graph_type": negotiate_media_type(accept, _GRAPH_MEDIA_TYPES) or _GRAPH_MEDIA_TYPES[0],
    }
    with context.app_state.query_limiter.acquire_slot():
        return run_query(request, context.app_state.options)


def _describe_query_error(message: str, query: str) -> str:
    """Return `message`, with the parser's list of expected tokens replaced by a quotation."""
    match = _SYNTAX_ERROR_PATTERN.match(message)
    if not match:
        return message
    line_number = int(match[1])
    line = "".join(query.split("\n")[line_number - 1 : line_number]).strip()
    return (
        f"The query has a syntax error in or before line {line_number}, column {match[2]}"
        + (f": “{line[:200]}”." if line else ".")
        + " Check its keywords, brackets and prefixes. Updates are disabled."
    )


def _render_query_page(context: RequestContext, parameters: QueryParams) -> Response:
    result, error_message, status_code = None, None, 200
    try:
        result = _execute_query(context, parameters, None) if "query" in parameters else None
    except HTTPException as error:
        error_message = _describe_query_error(error.detail, parameters.get("query", ""))
        status_code = error.status_code
    return context.render_template(
        "sparql",
        status_code,
        query=parameters.get("query", _EXAMPLE_QUERY),
        result=result,
        table=json.decode(result.body)
        if result and result.media_type == _JSON_MEDIA_TYPE
        else None,
        max_displayed_rows=_MAX_DISPLAYED_ROWS,
        error_message=error_message,
        prefixes=PREFIXES,
    )
