"""The factory of the ASGI application, and its exception handler."""

from http import HTTPStatus
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from msgspec.structs import replace
from starlette.exceptions import HTTPException

import refld
from refld.errors import RefldError
from refld.settings import Settings
from refld.web.app_state import AppState, RequestContext
from refld.web.middleware import GROBID_PATH_PREFIX, STATELESS_PATHS, SecurityMiddleware
from refld.web.negotiation import HTML_MEDIA_TYPE, negotiate_media_type
from refld.web.options import ServerOptions
from refld.web.parse_service import ParseService
from refld.web.routes import (
    browse,
    entity_review,
    grobid,
    parse,
    resources,
    review,
    sign_in,
    sparql,
)

_NO_GRAPH_MESSAGE = (
    "refld is serving its parse API and GROBID's. To browse a graph: refld serve OUT"
)


def create_app(output_path: Path | None, settings: Settings, options: ServerOptions) -> FastAPI:
    """Create the ASGI application that serves the RDF file at `output_path`.

    Without `output_path`, it has only the parse APIs. Raise `RefldError` if the file cannot be
    loaded.
    """
    # FastAPI's documentation pages are disabled because they load third-party scripts.
    app = FastAPI(title="refld", version=refld.__version__, docs_url=None, redoc_url=None)
    app.state.refld = app_state = output_path and AppState(output_path, settings, options)
    app.state.parse_service = (
        app_state.parse_service if app_state else ParseService(settings, settings.base, options)
    )
    app.state.unlinked_service = ParseService(replace(settings, link=()), settings.base, options)
    app.add_middleware(SecurityMiddleware, options=options)
    for error_type in (HTTPException, RequestValidationError, RefldError):
        app.add_exception_handler(error_type, _handle_error)
    app.include_router(parse.api_router)
    app.include_router(grobid.router, include_in_schema=False)
    if not app_state:
        app.get("/", include_in_schema=False)(lambda: PlainTextResponse(_NO_GRAPH_MESSAGE))
        return app
    app.mount("/static", StaticFiles(packages=[("refld.web", "static")]))
    page_routers = (
        browse.router,
        sign_in.router,
        review.router,
        entity_review.router,
        sparql.router,
        parse.page_router,
    )
    # `resources.router` matches every path, so it must be registered last.
    for router in (*page_routers, resources.router):
        app.include_router(router, include_in_schema=False)
    return app


def _handle_error(request: Request, error: Exception) -> Response:
    """Return the response for `error`: HTML if `request` prefers it, otherwise JSON."""
    headers = None
    is_grobid = request.url.path.startswith(GROBID_PATH_PREFIX)
    is_stateless = is_grobid or request.url.path in STATELESS_PATHS or not request.app.state.refld
    if isinstance(error, HTTPException):
        status, detail, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        first_error = error.errors()[0]
        status, detail = 422, f"{'.'.join(map(str, first_error['loc']))}: {first_error['msg']}."
    else:
        # The message may contain a local path, so only curators receive it.
        is_curator = not is_stateless and request.app.state.refld.authenticator.is_curator(request)
        status, detail = 500, str(error) if is_curator else "Server configuration error."
    if is_grobid:
        # GROBID's clients retry after 503, and give up after 429.
        return PlainTextResponse(detail, 503 if status == 429 else status, headers)
    media_type = negotiate_media_type(
        request.headers.get("accept"), ("application/json", HTML_MEDIA_TYPE)
    )
    if media_type != HTML_MEDIA_TYPE or is_stateless:
        return JSONResponse({"detail": detail}, status, headers)
    response = RequestContext(request).render_template(
        "error", status, phrase=HTTPStatus(status).phrase, detail=detail
    )
    response.headers.update(headers or {})
    return response
