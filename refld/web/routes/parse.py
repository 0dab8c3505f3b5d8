"""Routes for the "Try it" page, the parse API and the overlay script."""

import json
from importlib.resources import files
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, Form, Query, Request, Response, UploadFile
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from refld.api import Conversion
from refld.export import OUTPUT_FORMATS
from refld.inputs.file_types import PAPER_SUFFIXES
from refld.web.app_state import ContextDependency, RequestContext
from refld.web.parse_service import Parsed, ParseService, build_parse_response, serialize_dataset

page_router = APIRouter()
api_router = APIRouter(prefix="/api")

DOWNLOAD_FORMATS = {
    extension.removeprefix("."): (name, media_type)
    for extension, name, media_type, _ in OUTPUT_FORMATS
}
_FORMAT_PATTERN = f"^({'|'.join(DOWNLOAD_FORMATS)})$"
_BOOKMARKLET_TEMPLATE = (
    "(s=>{s.src=SCRIPT_URL;s.dataset.asked='';"
    "s.onerror=()=>alert('refld is not running, or this page forbids other sites\\' scripts.');"
    "document.head.append(s)})(document.createElement('script'))"
)


# The model names are schema keys in the published OpenAPI description.
class Strings(BaseModel):
    """Reference strings, each parsed on its own."""

    references: list[str] = Field(examples=[["Roe, J. (2004). Tides. Coastal Notes, 7, 46-58."]])


class Refusal(BaseModel):
    """An error response."""

    detail: str


def _get_parse_service(request: Request) -> ParseService:
    parse_service: ParseService = request.app.state.parse_service
    return parse_service


ParseServiceDependency = Annotated[ParseService, Depends(_get_parse_service)]
FormatParameter = Annotated[
    str | None, Query(pattern=_FORMAT_PATTERN, description="Return a file in this format.")
]
_OPENAPI_RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {"content": {media_type: {} for _, media_type in DOWNLOAD_FORMATS.values()}},
    413: {"model": Refusal, "description": "Size limit exceeded"},
    415: {"model": Refusal, "description": "Unsupported file extension"},
    422: {"model": Refusal, "description": "A malformed request, or a file that cannot be read"},
    429: {"model": Refusal, "description": "Rate limit exceeded"},
    503: {"model": Refusal, "description": "The request queue is full"},
}


@api_router.post(
    "/parse",
    response_model=Parsed,
    responses=_OPENAPI_RESPONSES,
    operation_id="parse",
    summary="Parse",
)
def parse_strings(
    parse_service: ParseServiceDependency, body: Strings, format: FormatParameter = None
) -> Parsed | Response:
    """Label and normalise reference strings, and link them if the server has sources."""
    conversion = parse_service.parse_strings(body.references)
    return (
        _build_download_response(conversion, format) if format else build_parse_response(conversion)
    )


@api_router.post(
    "/convert",
    response_model=Parsed,
    responses=_OPENAPI_RESPONSES,
    operation_id="convert",
    summary="Convert",
)
def convert_upload(
    parse_service: ParseServiceDependency, file: UploadFile, format: FormatParameter = None
) -> Parsed | Response:
    """Extract and parse the references of one paper or landing page.

    The extension of `file` determines its type.
    """
    conversion = parse_service.parse_upload(file)
    return (
        _build_download_response(conversion, format) if format else build_parse_response(conversion)
    )


def _build_download_response(conversion: Conversion, extension: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="references.{extension}"'}
    return Response(
        serialize_dataset(conversion.dataset, extension),
        200,
        headers,
        DOWNLOAD_FORMATS[extension][1],
    )


@page_router.get("/try")
def render_parse_form(context: ContextDependency) -> HTMLResponse:
    """Render the empty "Try it" form."""
    return _render_parse_page(context, "", None)


@page_router.post("/try")
def submit_parse_form(
    context: ContextDependency,
    text: Annotated[str, Form()] = "",
    file: UploadFile | None = None,
    format: Annotated[str, Form(pattern=_FORMAT_PATTERN)] = "ttl",
    download: Annotated[bool, Form()] = False,
) -> Response:
    """Parse `file`, or else `text`; render the result, or return it in `format` if `download`."""
    try:
        if file and file.filename:
            conversion = context.app_state.parse_service.parse_upload(file)
        elif text.strip():
            conversion = context.app_state.parse_service.parse_pasted_text(text)
        else:
            raise HTTPException(422, "Paste some references, or choose a paper.")
    except HTTPException as error:
        if "text/html" not in context.request.headers.get("accept", ""):
            raise
        return _render_parse_page(context, text, None, error)
    return (
        _build_download_response(conversion, format)
        if download
        else _render_parse_page(context, text, conversion)
    )


def _render_parse_page(
    context: RequestContext,
    text: str,
    conversion: Conversion | None,
    error: HTTPException | None = None,
) -> HTMLResponse:
    return context.render_template(
        "try",
        error.status_code if error else 200,
        error_message=error and error.detail,
        text=text,
        result=build_parse_response(conversion) if conversion else None,
        papers=[paper.paper for paper in conversion.dataset.iter_papers()] if conversion else (),
        formats=DOWNLOAD_FORMATS,
        suffixes=PAPER_SUFFIXES,
    )


@page_router.get("/api")
def render_api_page(context: ContextDependency) -> HTMLResponse:
    """Render the API documentation."""
    return context.render_template("api", formats=DOWNLOAD_FORMATS, suffixes=PAPER_SUFFIXES)


@page_router.get("/overlay")
def render_overlay_page(context: ContextDependency) -> HTMLResponse:
    """Render the overlay's instructions and bookmarklet."""
    script_url = f"{context.request.base_url}overlay.js"
    code = _BOOKMARKLET_TEMPLATE.replace("SCRIPT_URL", json.dumps(script_url))
    return context.render_template(
        "overlay", script_url=script_url, bookmarklet=f"javascript:{quote(code)}"
    )


@page_router.get("/overlay.js")
def get_overlay_script() -> Response:
    """Return the overlay's JavaScript."""
    script = files("refld.web").joinpath("static/overlay.js").read_bytes()
    return Response(script, media_type="text/javascript")
