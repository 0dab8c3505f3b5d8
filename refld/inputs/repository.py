"""Checks anonymously whether a DSpace or OJS site serves a file."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from urllib.parse import quote, unquote, urlencode, urljoin

import httpx
import msgspec
from msgspec import Struct

from refld.errors import UnreadableDocumentError
from refld.inputs.error_pages import is_login_page, is_login_url, is_maintenance_page
from refld.inputs.file_types import get_suffix
from refld.inputs.http_client import HostNotAllowedError, HttpClient, HttpResponse, HttpStatusError
from refld.inputs.options import InputOptions
from refld.text.markup import parse_html

_MAX_PROBE_BYTES = 1 << 18  # a whole login page, but only the start of a paper
_HTML_SUFFIXES = (".html", ".htm", ".xhtml")


class _Link(Struct):
    href: str


class _Resource(Struct):
    links: dict[str, msgspec.Raw] = msgspec.field(name="_links")


class _NotFoundError(UnreadableDocumentError):
    """The site has nothing at a URL, as when `--repository` names the wrong site."""


class _AccessDeniedError(Exception):
    """The site requires a login."""


class Repository:
    """A client for one site.

    Methods raise `UnreadableDocumentError` on an inconclusive response.
    """

    def __init__(self, url: str, options: InputOptions) -> None:
        self._url = re.sub(r"/(?:server(?:/api)?|home|index)$", "", url.rstrip("/"))
        base_url = httpx.URL(self._url)
        self._http_client = HttpClient(base_url, options, max_body_bytes=_MAX_PROBE_BYTES)
        self._results: dict[tuple[str, ...], bool] = {}

    def close(self) -> None:
        """Close the connections."""
        self._http_client.client.close()

    def serves_item(self, handle: str, names: Sequence[str]) -> bool:
        """Return whether DSpace serves all files in `names` of the item `handle`, or its page."""
        if not names:
            return self._probe_cached(self._is_item_page_served, handle)
        return all(self._probe_cached(self._is_bitstream_served, handle, name) for name in names)

    def serves_galley(self, article_id: str, galley_id: str, suffix: str) -> bool:
        """Return whether OJS serves the galley `galley_id` of the article `article_id`."""
        return self._probe_cached(self._is_galley_served, article_id, galley_id, suffix)

    def _probe_cached(self, is_served: Callable[..., bool], *arguments: str) -> bool:
        """Return `is_served(*arguments)`, cached for the run."""
        key = is_served.__name__, *arguments
        if key not in self._results:
            try:
                self._results[key] = is_served(*arguments)
            except _AccessDeniedError:
                self._results[key] = False
            except UnreadableDocumentError as error:
                error_message = f"--repository {self._url} gives no access status: {error}"
                raise UnreadableDocumentError(error_message) from None
        if not self._results[key] and self._home_page is None:
            raise UnreadableDocumentError(
                f"--repository {self._url} denies access to its home page too"
            )
        return self._results[key]

    def _is_galley_served(self, article_id: str, galley_id: str, suffix: str) -> bool:
        url = f"{self._url}/article/download/{quote(article_id)}/{quote(galley_id)}"
        return self._is_served(self._fetch_url(url), suffix)

    def _is_bitstream_served(self, handle: str, name: str) -> bool:
        return self._is_served(self._fetch_bitstream(handle, name), get_suffix(name))

    def _is_item_page_served(self, handle: str) -> bool:
        path = "server/api/pid/find?id=" if self._has_rest_api else "handle/"
        page = self._fetch_url(f"{self._url}/{path}{quote(handle)}")
        if page.content == self._home_page:
            raise UnreadableDocumentError("the response is the same for every URL")
        is_withdrawn = re.search(rb'"withdrawn"\s*:\s*true', page.content)
        return not (is_withdrawn or is_login_url(page.url.removeprefix(self._url)))

    def _fetch_bitstream(self, handle: str, name: str) -> HttpResponse:
        if self._has_rest_api:
            query = urlencode({"handle": handle, "filename": name}, quote_via=quote)
            search_url = f"{self._url}/server/api/core/bitstreams/search/byItemHandle?{query}"
            response = self._fetch_url(search_url)
            if not response.content:  # status 204: no match that an anonymous client may see
                raise _AccessDeniedError
            try:
                links = msgspec.json.decode(response.content, type=_Resource).links
                return self._fetch_url(msgspec.json.decode(links["content"], type=_Link).href)
            except msgspec.DecodeError, KeyError:
                raise UnreadableDocumentError(
                    "the REST API does not describe the bitstream"
                ) from None
        try:
            return self._fetch_url(f"{self._url}/bitstream/handle/{quote(handle)}/{quote(name)}")
        except _NotFoundError:
            # The URLs of DSpace 6's JSPUI hold a sequence number, which is not in the export.
            page = self._fetch_url(f"{self._url}/handle/{quote(handle)}")
            if is_login_url(page.url.removeprefix(self._url)):
                raise _AccessDeniedError from None
            for link in parse_html(page.content).iterfind(".//a[@href]"):
                target = link.get("href", "")
                if "/bitstream/" in target and unquote(target.split("?")[0]).endswith(f"/{name}"):
                    return self._fetch_url(urljoin(page.url, target))
            raise

    @cached_property
    def _has_rest_api(self) -> bool:
        """Whether the site runs DSpace 7 or later."""
        try:
            return "json" in self._fetch_url(f"{self._url}/server/api").media_type
        except _NotFoundError, _AccessDeniedError:
            return False

    @cached_property
    def _home_page(self) -> bytes | None:
        """The home page, or None if access to it is denied too, which indicates an outage."""
        try:
            return self._fetch_url(f"{self._url}/").content
        except _NotFoundError:
            return b""
        except _AccessDeniedError:
            return None

    def _fetch_url(self, url: str) -> HttpResponse:
        try:
            return self._http_client.fetch_url(url)
        except HttpStatusError as status_error:
            if status_error.status_code in (401, 403, 410, 451):
                raise _AccessDeniedError from None
            if status_error.status_code in (400, 404):
                raise _NotFoundError(str(status_error)) from None
            raise
        except HostNotAllowedError as error:
            if is_login_url(error.url):
                raise _AccessDeniedError from None
            raise UnreadableDocumentError(f"{error} (--allow-host)") from None

    def _is_served(self, response: HttpResponse, suffix: str) -> bool:
        content = response.content
        if b"%PDF-" in content[:1024]:
            return True
        if "html" in response.media_type.lower() or b"<html" in content[:1024].lower():
            page = parse_html(content)
            if is_maintenance_page(page):
                raise UnreadableDocumentError("the response is a maintenance page")
            if is_login_page(page) or is_login_url(response.url.removeprefix(self._url)):
                return False
            is_download = re.search("/(?:bitstreams?|download)/", response.url)
            if suffix in _HTML_SUFFIXES and is_download and content != self._home_page:
                return True
        elif content and suffix != ".pdf":
            return True
        raise UnreadableDocumentError("the response is neither the file nor a login page")
