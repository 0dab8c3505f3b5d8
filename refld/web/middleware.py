"""ASGI middleware that checks the host, origin, body size and rate of each request."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from refld.limits import BYTES_PER_MEGABYTE
from refld.web.options import ServerOptions
from refld.web.rate_limit import RateLimiter

# These paths read neither the dataset nor the decisions, so allowed origins may call them.
STATELESS_PATHS = frozenset({"/api/parse", "/api/convert"})
GROBID_PATH_PREFIX = "/api/process"
_UPLOAD_PATHS = frozenset({"/api/convert", "/try"})
_OVERLAY_PATHS = frozenset({"/overlay.js", "/static/overlay.css", "/static/fields.css"})

_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "private, no-cache",
}
_PREFLIGHT_HEADERS = {
    "Access-Control-Allow-Methods": "POST",
    "Access-Control-Allow-Headers": "Content-Type",
    "Access-Control-Allow-Private-Network": "true",
    "Access-Control-Max-Age": "600",
}


def is_cross_origin(headers: Headers) -> bool:
    """Return whether `headers` show that another origin, even another port, sent the request."""
    if fetch_site := headers.get("sec-fetch-site"):
        return fetch_site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")


class SecurityMiddleware:
    """Rejects the requests that `options` does not allow, and adds security headers."""

    def __init__(self, app: ASGIApp, options: ServerOptions) -> None:
        self.app = app
        self.options = options
        self._rate_limiter = RateLimiter(options.parses_per_minute)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Check the request in `scope`, then reject it or pass it to the application."""
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        if scope["method"] == "HEAD":
            scope = {**scope, "method": "GET"}  # the server omits the body
        headers = Headers(scope=scope)
        cors_headers = self._get_cors_headers(scope["path"], headers.get("origin"))
        is_grobid = scope["path"].startswith(GROBID_PATH_PREFIX)
        is_upload = is_grobid or scope["path"] in _UPLOAD_PATHS
        max_megabytes = self.options.max_upload_megabytes if is_upload else 1
        # GROBID's clients send whole directories, so only a server that others reach limits them.
        is_rate_limited = (
            bool(self.options.token) if is_grobid else is_upload or scope["path"] in STATELESS_PATHS
        )
        too_large_error = HTTPException(
            413, f"The request is larger than the limit of {max_megabytes} MB."
        )
        received_byte_count, has_started = 0, False

        async def receive_with_limits() -> Message:
            # An exception raised while the body is read reaches the app's exception handler.
            nonlocal received_byte_count, has_started
            if not has_started and is_rate_limited:
                self._rate_limiter.record_request(Request(scope))
            has_started = True
            if int(headers.get("content-length", 0)) > max_megabytes * BYTES_PER_MEGABYTE:
                raise too_large_error
            message = await receive()
            received_byte_count += len(message.get("body", b""))
            if received_byte_count > max_megabytes * BYTES_PER_MEGABYTE:
                raise too_large_error
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SECURITY_HEADERS | cors_headers)
            await send(message)

        early_response = self._build_early_response(
            scope["method"], headers, is_cors_allowed=bool(cors_headers)
        )
        await (early_response or self.app)(scope, receive_with_limits, send_with_headers)

    def _get_cors_headers(self, path: str, origin: str | None) -> dict[str, str]:
        """Return the headers that allow `origin` to use `path`; empty if it is not allowed."""
        if path in _OVERLAY_PATHS:
            return {"Cross-Origin-Resource-Policy": "cross-origin"}
        if path in STATELESS_PATHS and origin and self.options.allowed_origins & {origin, "*"}:
            return {"Access-Control-Allow-Origin": origin, "Vary": "Origin"}
        return {}

    def _build_early_response(
        self, method: str, headers: Headers, *, is_cors_allowed: bool
    ) -> Response | None:
        """Return a rejection or a preflight response, or None to pass the request to the app."""
        if not self._is_allowed_host(headers.get("host", "")):
            detail = "The Host header is not allowed; start the server with --server-name NAME."
            return JSONResponse({"detail": detail}, 421)
        if is_cors_allowed:
            return (
                Response(status_code=204, headers=_PREFLIGHT_HEADERS)
                if method == "OPTIONS"
                else None
            )
        is_navigation = method == "GET" and headers.get("sec-fetch-dest") == "document"
        if is_cross_origin(headers) and not is_navigation:
            return JSONResponse(
                {"detail": "Cross-origin requests to this path are not allowed."}, 403
            )
        return None

    def _is_allowed_host(self, host: str) -> bool:
        """Return whether `host` is localhost, a configured name or an IP address.

        Any other name is open to DNS rebinding; an IP address is not.
        """
        try:
            hostname = urlsplit(f"//{host}").hostname or ""
            return (
                hostname == "localhost"
                or hostname in self.options.allowed_hosts
                or bool(ip_address(hostname))
            )
        except ValueError:
            return False
