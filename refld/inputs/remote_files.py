"""Requests a repository's files, and distinguishes a denial of access from a failure."""

import re

import httpx

from refld.errors import UnreadableDocumentError
from refld.inputs.error_pages import (
    MAX_NOTICE_LENGTH,
    is_login_page,
    is_login_url,
    is_maintenance_page,
)
from refld.inputs.http_client import HttpClient, HttpResponse, HttpStatusError
from refld.text.markup import Element, parse_html

MAX_REVALIDATION_BYTES = 1 << 16
_DENIAL_STATUSES = (401, 402, 403, 451)
_UNSUPPORTED_METHOD_STATUSES = (405, 501)


class AccessDeniedError(UnreadableDocumentError):
    """The server requires a login for a URL, or forbids it."""

    def __init__(self) -> None:
        super().__init__("the server denies access")


class RemoteFileClient:
    """Raises `AccessDeniedError` for a denial and `UnreadableDocumentError` for a failure."""

    def __init__(self, http_client: HttpClient) -> None:
        self._http_client = http_client
        self._hosts_without_head: set[bytes] = set()

    def request_url(self, url: str, max_bytes: int = 0) -> HttpResponse:
        """Return the response to a GET request for `url`, truncated after `max_bytes` unless 0."""
        try:
            return self._http_client.fetch_url(url, max_bytes=max_bytes)
        except HttpStatusError as error:
            if error.status_code in _DENIAL_STATUSES:
                raise AccessDeniedError from None
            raise

    def download_file(self, url: str, suffix: str, max_bytes: int = 0) -> HttpResponse:
        """Return the file at `url`, which was of type `suffix`, unless a page replaces it."""
        response = self.request_url(url, max_bytes)
        page = parse_page(response)
        if page is None:
            return response
        if suffix == ".html" and page.find(".//meta[@name='citation_reference']") is not None:
            return response
        check_page(page, url, response.url)
        raise UnreadableDocumentError("the server returns a web page instead of the file")

    def revalidate_file(self, url: str, suffix: str) -> None:
        """Check that the file at `url` is still served, with a HEAD request if that suffices."""
        if suffix == ".html":
            self.download_file(url, suffix)
        elif not self._is_confirmed_by_head(url):
            self.download_file(url, suffix, MAX_REVALIDATION_BYTES)

    def _is_confirmed_by_head(self, url: str) -> bool:
        host = httpx.URL(url).netloc
        if host in self._hosts_without_head:
            return False
        try:
            response = self._http_client.fetch_url(url, method="HEAD")
        except HttpStatusError as error:
            # Some servers refuse HEAD for files that they serve, so only GET proves a denial.
            if error.status_code in _UNSUPPORTED_METHOD_STATUSES:
                self._hosts_without_head.add(host)
            return False
        media_type = response.media_type.lower()
        may_be_notice = (
            "text/" in media_type and (response.content_length or 0) <= MAX_NOTICE_LENGTH
        )
        return bool(media_type) and "html" not in media_type and not may_be_notice


def parse_page(response: HttpResponse) -> Element | None:
    """Return the root element if `response` is a web page or a plain-text notice, else None."""
    prefix = response.content[:1024]
    if b"%PDF-" in prefix:
        return None
    if "html" in response.media_type.lower() or re.match(rb"(?i)\W*<(?:!doctype )?html", prefix):
        return parse_html(response.content)
    if len(response.content) > MAX_NOTICE_LENGTH:
        return None
    page = parse_html(response.content)
    return page if is_login_page(page) or is_maintenance_page(page) else None


def check_page(page: Element, requested_url: str, final_url: str) -> None:
    """Raise `AccessDeniedError` if `page`, sent for `requested_url`, is a login page."""
    is_redirect_to_login = is_login_url(final_url) and not is_login_url(requested_url)
    if is_login_page(page) or (is_redirect_to_login and not is_maintenance_page(page)):
        raise AccessDeniedError
