"""The HTTP client for repositories: retries, redirects, a host allowlist and size limits."""

import time
from collections import Counter

import httpx
from msgspec import Struct

from refld import __version__
from refld.errors import RefldError, UnreadableDocumentError
from refld.inputs.error_pages import is_login_url
from refld.inputs.file_tree import check_file_size
from refld.inputs.options import InputOptions
from refld.util.http_retry import RETRYABLE_STATUS_CODES, compute_retry_delay

_MAX_REDIRECTS = 10
_MAX_ATTEMPTS = 5
_MAX_RETRY_DELAY_SECONDS = 600
_READ_TIMEOUT_SECONDS = 60  # maximum interval between two received bytes
# Then a host counts as down, so that later records fail without a timeout each.
_MAX_CONSECUTIVE_FAILURES = 5
# no backoff for this long after a request has exhausted its attempts
_BACKOFF_COOLDOWN_SECONDS = 60


class HostNotAllowedError(UnreadableDocumentError):
    """The host of `url` is neither the base URL's host nor in `allowed_hosts`."""

    def __init__(self, url: httpx.URL) -> None:
        netloc = url.netloc.decode() or url.scheme
        super().__init__(f"{netloc} is not an allowed host")
        self.url = str(url)


class ServerUnavailableError(UnreadableDocumentError):
    """The server is down or overloaded, so other requests to it would fail too."""


class HttpStatusError(UnreadableDocumentError):
    """The response has the error status `status_code`."""

    def __init__(self, status_code: int) -> None:
        super().__init__(f"the server returned status {status_code}")
        self.status_code = status_code


class HttpResponse(Struct, frozen=True):
    """A buffered response. `url` is the final URL, after redirects."""

    url: str
    media_type: str
    content: bytes
    content_length: int | None = None  # as declared in the header


def check_url(url: str) -> None:
    """Raise `RefldError` if `url` is malformed or has no host."""
    try:
        if httpx.URL(url).host:
            return
    except httpx.InvalidURL, ValueError:
        pass
    raise RefldError(f"{url.rpartition('@')[2]}: not a valid URL")


class HttpClient:
    """Sends requests to the host of `base_url` and to `options.allowed_hosts` only."""

    def __init__(self, base_url: httpx.URL, options: InputOptions, max_body_bytes: int = 0) -> None:
        """Create a client that truncates bodies after `max_body_bytes`, unless that is 0."""
        self._max_body_bytes = max_body_bytes
        self._base_url, self._limits = base_url, options.limits
        self._allowed_hosts = {
            host.lower().split("://")[-1].strip("/") for host in options.allowed_hosts
        }
        self._failure_counts: Counter[bytes] = Counter()
        self._cooldown_ends: dict[bytes, float] = {}
        self.client = httpx.Client(
            headers={"User-Agent": f"refld/{__version__}", "Accept-Encoding": "identity"},
            timeout=min(_READ_TIMEOUT_SECONDS, options.limits.seconds),
        )

    def fetch_url(self, url: str, *, method: str = "GET", max_bytes: int = 0) -> HttpResponse:
        """Return the response for `url`, truncated after `max_bytes` unless that is 0.

        Follow redirects. Raise `UnreadableDocumentError` or a subclass if the request fails.
        """
        try:
            current_url = httpx.URL(url)
            for redirect_count in range(_MAX_REDIRECTS):
                try:
                    self._check_host(current_url)
                    result = self._fetch_with_retries(
                        current_url, method, max_bytes or self._max_body_bytes
                    )
                except HostNotAllowedError, HttpStatusError:
                    # Single sign-on is usually on another host, which need not be requested.
                    if redirect_count and is_login_url(str(current_url)) and not is_login_url(url):
                        raise HttpStatusError(httpx.codes.UNAUTHORIZED.value) from None
                    raise
                if isinstance(result, HttpResponse):
                    return result
                current_url = result
        except httpx.InvalidURL, ValueError:
            raise UnreadableDocumentError("a link or redirect is not a valid URL") from None
        raise UnreadableDocumentError(f"more than {_MAX_REDIRECTS} redirects")

    def _check_host(self, url: httpx.URL) -> None:
        # Another port is another service, but links often name http where the server has https.
        is_base_host = url.host == self._base_url.host and url.port in (self._base_url.port, None)
        netloc = url.netloc.decode()
        if url.scheme not in ("http", "https") or not (
            is_base_host or {url.host, netloc} & self._allowed_hosts
        ):
            raise HostNotAllowedError(url)

    def _fetch_with_retries(
        self, url: httpx.URL, method: str, max_bytes: int
    ) -> HttpResponse | httpx.URL:
        if self._failure_counts[url.netloc] >= _MAX_CONSECUTIVE_FAILURES:
            raise ServerUnavailableError(f"{url.host} has stopped responding")
        self._failure_counts[url.netloc] += 1
        for attempt in range(1, _MAX_ATTEMPTS + 1):
            try:
                result = self._send_request(url, attempt, method, max_bytes)
            except httpx.HTTPError as error:
                # A server may close a keep-alive connection just as it is reused.
                if attempt > 1 or isinstance(error, httpx.TimeoutException):
                    raise ServerUnavailableError(f"no response from {url.host}: {error}") from None
            else:
                if not isinstance(result, float):
                    return result
                time.sleep(result)
        self._cooldown_ends[url.netloc] = time.monotonic() + _BACKOFF_COOLDOWN_SECONDS
        raise ServerUnavailableError(f"the server is still busy after {_MAX_ATTEMPTS} attempts")

    def _send_request(
        self, url: httpx.URL, attempt: int, method: str, max_bytes: int
    ) -> HttpResponse | httpx.URL | float:
        """Request `url` once. Return the response, a redirect URL or a retry delay in seconds."""
        base_url = self._base_url
        is_same_origin = (url.scheme, url.netloc) == (base_url.scheme, base_url.netloc)
        credentials = (
            (base_url.username, base_url.password) if is_same_origin and base_url.userinfo else None
        )
        with self.client.stream(method, url.copy_with(userinfo=b""), auth=credentials) as response:
            if response.status_code in RETRYABLE_STATUS_CODES:
                retry_after = response.headers.get("Retry-After", "")
                # A backoff for each URL of a host that is down would only delay the run.
                if not retry_after and time.monotonic() < self._cooldown_ends.get(url.netloc, 0):
                    return 0.0
                delay = compute_retry_delay(retry_after, attempt)
                if delay > _MAX_RETRY_DELAY_SECONDS:
                    raise ServerUnavailableError(f"Retry-After is too long: {delay:.0f} s")
                return delay if attempt < _MAX_ATTEMPTS else 0.0
            self._failure_counts[url.netloc] = 0
            if response.has_redirect_location:
                return url.join(response.headers["Location"])
            if not response.is_success:
                raise HttpStatusError(response.status_code)
            length_header = response.headers.get("Content-Length", "")
            content_length = int(length_header) if length_header.isdecimal() else None
            if method == "GET" and not max_bytes:
                check_file_size(content_length or 0, self._limits)
            media_type = response.headers.get("Content-Type", "")
            return HttpResponse(
                str(url), media_type, self._read_body(response, max_bytes), content_length
            )

    def _read_body(self, response: httpx.Response, max_bytes: int) -> bytes:
        deadline = time.monotonic() + self._limits.seconds
        body = bytearray()
        for chunk in response.iter_bytes():
            body += chunk
            if 0 < max_bytes <= len(body):
                break
            check_file_size(len(body), self._limits)
            if time.monotonic() > deadline:
                raise UnreadableDocumentError(
                    f"the download takes more than {self._limits.seconds:g} s (seconds)"
                )
        return bytes(body)
