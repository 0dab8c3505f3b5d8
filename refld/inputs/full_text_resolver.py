"""Finds the full text that a harvested record links to, directly or by its landing page."""

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urljoin

import httpx
from msgspec.structs import replace

from refld.errors import UnreadableDocumentError
from refld.inputs.error_pages import is_maintenance_page
from refld.inputs.file_types import detect_paper_suffix
from refld.inputs.http_client import HostNotAllowedError, HttpClient, HttpResponse, HttpStatusError
from refld.inputs.manifest import build_metadata_only_document
from refld.inputs.oai import OaiRecord
from refld.inputs.options import InputOptions
from refld.inputs.remote_files import AccessDeniedError, RemoteFileClient, check_page, parse_page
from refld.records.papers import InputDocument
from refld.text.folding import fold_to_alphanumeric
from refld.text.markup import Element
from refld.text.paper_details import select_public_url

_FILE_URL_PATTERN = r"(?i)\.(?:pdf|docx|odt|txt|nxml)(?:$|[?#])|/bitstreams?/"
_OJS_GALLEY_PATTERN = r"/article/(?:view|viewFile|download)(/[^/]+/[^/]+)"
_DSPACE_BASE_PATH_PATTERN = r"(.*?)/(?:server/|dspace-)?oai/\w+/?"
_MAX_LINKS_PER_RECORD = 8
_NO_FULL_TEXT_MESSAGE = "its record links to no full text"
_KEY_PREFIX = "oai-pmh text 1 "
MIN_TITLE_LENGTH = 15  # letters; a shorter title may occur in any page


class UnconfirmedTextError(UnreadableDocumentError):
    """No full text was found, but the responses do not prove that the record has none."""


class FullTextResolver:
    """Stores the URL of each record's text, so that an unchanged text is only revalidated.

    The absence of a text is never stored: a file may appear without a new datestamp.
    """

    def __init__(self, base_url: httpx.URL, http_client: HttpClient, options: InputOptions) -> None:
        self._base_url, self._cache = base_url, options.harvest_cache
        self.files = RemoteFileClient(http_client)
        self._allowed_hosts_key = ",".join(sorted(options.allowed_hosts))

    def get_stored_url(self, file: str) -> str | None:
        """Return the URL at which the text of the document `file` was last found."""
        _, suffix, url = self._load_entry(file)
        return url if suffix else None

    def delete_entry(self, file: str) -> None:
        """Delete the stored URL of the document `file`, which may contain its title."""
        self._cache.pop(_KEY_PREFIX + file, None)

    def _load_entry(self, file: str) -> tuple[str, str, str]:
        lines = self._cache.get(_KEY_PREFIX + file, b"").decode().split("\n")
        return (lines[0], lines[1], lines[2]) if len(lines) == 3 else ("", "", "")

    def attach_full_text(self, document: InputDocument, record: OaiRecord) -> InputDocument:
        """Return `document` with the full text of `record`, or with the reason why it has none.

        Raise `AccessDeniedError` if the text is closed, and `UnreadableDocumentError` if its access
        is unknown.
        """
        version = f"{record.datestamp} {self._allowed_hosts_key}"
        stored_version, suffix, url = self._load_entry(document.file)
        response = None
        if not (suffix and stored_version == version and self._can_reuse_url(url, suffix, record)):
            # After a change of the allowed hosts, the stored URL may no longer be allowed.
            had_text = bool(suffix) and stored_version.endswith(f" {self._allowed_hosts_key}")
            stored_url, stored_suffix = url, suffix
            try:
                suffix, url, response = self._find_full_text(record)
            except UnconfirmedTextError:
                if not had_text:
                    raise
                self.files.revalidate_file(url, suffix)
                raise UnreadableDocumentError("the record no longer links to the file") from None
            if not suffix:
                # A landing page may omit the link to a closed file, whose URL then denies access.
                if had_text:
                    self._is_still_served(stored_url, stored_suffix)
                self.delete_entry(document.file)
                return build_metadata_only_document(document, url)
            self._cache[_KEY_PREFIX + document.file] = f"{version}\n{suffix}\n{url}".encode()

        def read_content() -> bytes:
            return (response or self.files.download_file(url, suffix)).content

        version_token = f"{record.datestamp} {url}"
        return replace(
            document,
            read_content=read_content,
            suffix=suffix,
            version_token=version_token,
            access="public",
            details=replace(document.details, full_text_url=select_public_url([url])),
        )

    def _can_reuse_url(self, url: str, suffix: str, record: OaiRecord) -> bool:
        """Return False if the file at `url` has moved, or is closed and `record` has others."""
        try:
            return self._is_still_served(url, suffix)
        except AccessDeniedError:
            if _list_sibling_documents(url, record):
                return False
            raise

    def _is_still_served(self, url: str, suffix: str) -> bool:
        """Return False if the file at `url` has moved. Raise like `attach_full_text`."""
        try:
            self.files.revalidate_file(url, suffix)
        except HttpStatusError as error:
            if error.status_code in (404, 410):
                return False
            raise
        return True

    def _find_full_text(self, record: OaiRecord) -> tuple[str, str, HttpResponse | None]:
        """Return the text's `(suffix, url, response)`, or `("", reason, None)` if it has none."""
        failure: UnreadableDocumentError | None = None
        reason: str | None = None
        has_landing_page = False
        for link in list(dict.fromkeys(self._iter_candidate_urls(record)))[:_MAX_LINKS_PER_RECORD]:
            try:
                if full_text := self._follow_link(link, record):
                    return full_text
                has_landing_page = True
            except AccessDeniedError:
                for sibling_url in _list_sibling_documents(link, record):
                    with suppress(AccessDeniedError, UnreadableDocumentError):
                        if full_text := self._follow_link(sibling_url, record):
                            return full_text
                raise
            except UnconfirmedTextError:
                reason = reason or _NO_FULL_TEXT_MESSAGE
            except HostNotAllowedError as error:
                if reason in (None, _NO_FULL_TEXT_MESSAGE):
                    reason = f"its link was not followed: {error}"
            except UnreadableDocumentError as error:
                failure = failure or error
        if failure:
            raise failure
        if reason and not has_landing_page:
            raise UnconfirmedTextError(reason)
        return "", reason or _NO_FULL_TEXT_MESSAGE, None

    def _iter_candidate_urls(self, record: OaiRecord) -> Iterator[str]:
        """Yield file URLs, then page URLs. Relations come last: they may be other works."""

        def extract_urls(*keys: str) -> list[str]:
            values = (value for key in keys for value in record.fields.get(key, ()))
            return [
                word for value in values for word in value.split() if re.match("https?://", word)
            ]

        record_urls = extract_urls("identifier", "format")
        related_urls = extract_urls("relation")
        yield from sorted(
            (url for url in record_urls if re.search(_FILE_URL_PATTERN, url)),
            key=lambda url: ".pdf" not in url.lower(),
        )
        for galley in (url for url in related_urls if re.search(_OJS_GALLEY_PATTERN, url)):
            yield re.sub(_OJS_GALLEY_PATTERN, r"/article/download\1", galley)
        dspace_match = re.fullmatch(_DSPACE_BASE_PATH_PATTERN, self._base_url.path)
        for page in record_urls:
            # The handle resolver is another host, and would only redirect to this one.
            handle = page.partition("//hdl.handle.net/")[2]
            if dspace_match and handle:
                yield urljoin(str(self._base_url), f"{dspace_match[1]}/handle/{handle}")
            yield page
        # EPrints and others list the item's own page or file as a relation that contains its ID.
        record_number = re.escape(re.split("[:/]", record.identifier)[-1])
        yield from (
            url for url in related_urls if re.search(rf"/{record_number}\b", url.partition("//")[2])
        )

    def _follow_link(
        self, link: str, record: OaiRecord, *, is_file: bool = False
    ) -> tuple[str, str, HttpResponse] | None:
        """Return None only if `link` is the landing page of `record` and links to no file."""
        is_file = is_file or bool(re.search(_FILE_URL_PATTERN, link))
        try:
            response = self.files.request_url(link)
        except HttpStatusError as error:
            if error.status_code in (404, 410) and not is_file:
                raise UnconfirmedTextError(_NO_FULL_TEXT_MESSAGE) from None
            raise
        page = parse_page(response)
        if page is None:
            is_pdf = b"%PDF-" in response.content[:1024]
            path = httpx.URL(response.url).path
            if suffix := ".pdf" if is_pdf else detect_paper_suffix(path, response.media_type):
                return suffix, link, response
            raise UnconfirmedTextError(_NO_FULL_TEXT_MESSAGE)
        if is_file:
            check_page(page, link, response.url)
            raise UnreadableDocumentError("the server returns a web page instead of the file")
        for tag in page.iterfind(".//meta[@name='citation_pdf_url'][@content]"):
            return self._follow_link(
                _resolve_url(response.url, tag.get("content", "")), record, is_file=True
            )
        if page.find(".//meta[@name='citation_reference']") is not None:
            return ".html", link, response
        if _is_landing_page(page, record):
            return None
        check_page(page, link, response.url)
        if is_maintenance_page(page):
            raise UnreadableDocumentError(
                "the server returns a maintenance page instead of the landing page"
            )
        raise UnconfirmedTextError(_NO_FULL_TEXT_MESSAGE)


def _list_sibling_documents(url: str, record: OaiRecord) -> list[str]:
    """Return the URLs of the other documents of `record`, if `url` is an EPrints document.

    EPrints lists open and closed documents alike, as EPRINTID/POSITION/NAME.
    """
    record_number = re.escape(record.identifier.rpartition(":")[2])
    match = re.fullmatch(rf"(https?://.+/{record_number}/)\d+/[^/]+", url)
    if match is None or "/bitstream/" in url:
        return []
    return [
        other_url
        for other_url in record.fields.get("identifier", ())
        if other_url != url
        and other_url.startswith(match[1])
        and re.search(_FILE_URL_PATTERN, other_url)
    ][:_MAX_LINKS_PER_RECORD]


def _is_landing_page(page: Element, record: OaiRecord) -> bool:
    """Return whether `page` has a `citation_title` tag or shows the title of `record`."""
    if page.find(".//meta[@name='citation_title']") is not None:
        return True
    title = fold_to_alphanumeric(next(iter(record.fields.get("title", ())), ""))
    return len(title) >= MIN_TITLE_LENGTH and title in fold_to_alphanumeric(
        "".join(page.itertext())
    )


def _resolve_url(page_url: str, link: str) -> str:
    try:
        return urljoin(page_url, link.strip())
    except ValueError:
        raise UnreadableDocumentError("the landing page links to an invalid URL") from None
