"""Authentication of curators, who may record decisions and read the run report."""

import secrets

from starlette.requests import Request
from starlette.responses import Response

from refld.web.rate_limit import RateLimiter

_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")


class CuratorAuthenticator:
    """Authenticates by session cookie if `token` is set, otherwise accepts unproxied requests."""

    def __init__(self, token: str | None) -> None:
        self.is_token_required = token is not None
        self._token = (token or "").encode()
        self._session_ids: set[str] = set()
        self._sign_in_limiter = RateLimiter(10)
        # The name is random because cookies are shared by all ports of a host.
        self._cookie_name = f"refld-{secrets.token_hex(4)}"

    def is_curator(self, request: Request) -> bool:
        """Return whether `request` comes from a curator."""
        if not self.is_token_required:
            return not any(header in request.headers for header in _PROXY_HEADERS)
        return request.cookies.get(self._cookie_name) in self._session_ids

    def sign_in(self, request: Request, token: str, response: Response) -> bool:
        """Set a session cookie on `response` if `token` is valid, and return whether it is.

        The cookie contains a session ID, never the token. Raise `HTTPException` 429 if the client
        exceeds the rate limit.
        """
        self._sign_in_limiter.record_request(request)
        if not self.is_token_required or not secrets.compare_digest(
            token.strip().encode(), self._token
        ):
            return False
        session_id = secrets.token_urlsafe(32)
        self._session_ids.add(session_id)
        is_https = request.url.scheme == "https"
        response.set_cookie(
            self._cookie_name, session_id, httponly=True, samesite="strict", secure=is_https
        )
        return True

    def sign_out(self, request: Request) -> None:
        """Invalidate the session of `request`."""
        self._session_ids.discard(request.cookies.get(self._cookie_name, ""))
