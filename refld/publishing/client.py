"""Sends authenticated HTTP requests to a triple store. No message contains a credential."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import httpx

from refld import __version__
from refld.errors import RefldError

_REQUEST_TIMEOUT_SECONDS = 600  # a store responds only after it has loaded or scanned the graph
_CONNECT_TIMEOUT_SECONDS = 30
_CREDENTIALS_HINT = "set REFLD_STORE_USER and REFLD_STORE_PASSWORD, or REFLD_STORE_TOKEN"
_HINTS_BY_STATUS_CODE = {401: _CREDENTIALS_HINT, 403: "these credentials may not write to it"}


class StoreError(RefldError):
    """A request to the store failed, or its response was not the expected one."""

    def __init__(self, url: httpx.URL, cause: str) -> None:
        # The query string may contain an API key.
        super().__init__(f"{url.copy_with(query=None)}: {cause}")


def parse_endpoint_url(text: str, parameter: str) -> httpx.URL:
    """Parse `text`; raise `RefldError` naming `parameter` unless it is HTTP without userinfo."""
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.userinfo:
        raise RefldError(f"{parameter}: remove the credentials from the URL; {_CREDENTIALS_HINT}")
    if url.scheme not in ("http", "https") or not url.host:
        raise RefldError(f"{parameter} must be an http or https URL")
    return url


class StoreClient:
    """An HTTP client with the credentials in the `REFLD_STORE_*` variables of `environment`."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        headers = {"User-Agent": f"refld/{__version__}"}
        if token := environment.get("REFLD_STORE_TOKEN", "").strip():
            if not re.fullmatch("[ -~]+", token):
                raise RefldError("REFLD_STORE_TOKEN must consist of printable ASCII characters")
            headers["Authorization"] = f"Bearer {token}"
        self._user = environment.get("REFLD_STORE_USER")
        self._password = environment.get("REFLD_STORE_PASSWORD", "")
        self._authentication_by_url: dict[httpx.URL, httpx.Auth] = {}
        timeout = httpx.Timeout(_REQUEST_TIMEOUT_SECONDS, connect=_CONNECT_TIMEOUT_SECONDS)
        self._http_client = httpx.Client(headers=headers, timeout=timeout)

    def close(self) -> None:
        """Close the connections."""
        self._http_client.close()

    def fetch_headers(self, url: httpx.URL) -> httpx.Headers:
        """Return the response headers of a HEAD request to `url`, for any status code."""
        with _translate_transport_errors(url):
            return self._http_client.head(url).headers

    def send_request(
        self, method: str, url: httpx.URL, service_name: str, **options: Any
    ) -> httpx.Response:
        """Send a request to `url` with the httpx `options`, and return the response.

        Raises `StoreError` unless the status is 2xx; `service_name` says what `url` should be.
        The message omits the response body, which may repeat the credentials.
        """
        with _translate_transport_errors(url):
            authentication = self._select_authentication(url)
            response = self._http_client.request(method, url, auth=authentication, **options)
        if response.is_success:
            return response
        status_code = response.status_code
        cause = f"the store answered {status_code} {httpx.codes.get_reason_phrase(status_code)}"
        hints = _HINTS_BY_STATUS_CODE | dict.fromkeys(
            (404, 405), f"give the URL of the store's {service_name}"
        )
        raise StoreError(url, f"{cause}; {hints[status_code]}" if status_code in hints else cause)

    def _select_authentication(self, url: httpx.URL) -> httpx.Auth:
        """Return Digest if `url` requests it, as Virtuoso does; else Basic, if there is a user."""
        if not self._user:
            return httpx.Auth()
        if url not in self._authentication_by_url:
            challenge = self.fetch_headers(url).get("WWW-Authenticate", "")
            scheme = httpx.DigestAuth if challenge.lower().startswith("digest") else httpx.BasicAuth
            self._authentication_by_url[url] = scheme(self._user, self._password)
        return self._authentication_by_url[url]


@contextmanager
def _translate_transport_errors(url: httpx.URL) -> Iterator[None]:
    try:
        yield
    except (httpx.ProtocolError, UnicodeError) as error:
        # The text of these errors quotes header values.
        raise StoreError(url, f"the HTTP exchange failed ({type(error).__name__})") from None
    except (httpx.HTTPError, OSError) as error:
        raise StoreError(url, str(error) or type(error).__name__) from None
