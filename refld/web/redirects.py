"""Redirects that stay on this server."""

from urllib.parse import parse_qsl, urlencode, urlsplit

from fastapi import Request, Response
from fastapi.responses import JSONResponse, RedirectResponse

TOAST_PARAMETERS = ("decided", "undone")


def build_local_url(url: str, **extra_parameters: str) -> str:
    """Return `url` without its scheme and host, with `extra_parameters` added to its query."""
    try:
        parts = urlsplit(url or "/review")
    except ValueError:
        parts = urlsplit("/review")
    parameters = {k: v for k, v in parse_qsl(parts.query) if k not in TOAST_PARAMETERS}
    query = urlencode(parameters | extra_parameters)
    return parts._replace(
        scheme="", netloc="", path="/" + parts.path.lstrip("/\\"), query=query
    ).geturl()


def build_redirect(request: Request, url: str, **extra_parameters: str) -> Response:
    """Redirect to the local `url`. A script cannot read a redirect's fragment, so it gets JSON."""
    location = build_local_url(url, **extra_parameters)
    if request.headers.get("x-requested-with") == "fetch":
        return JSONResponse({"location": location})
    return RedirectResponse(location, 303)
