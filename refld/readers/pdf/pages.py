"""An open PDF, as a sequence of pages."""

import ctypes
import re
import threading
import weakref
from typing import Any, overload

import pypdfium2_raw as pdfium  # `pypdfium2.raw` would import all its helpers too

from refld.errors import UnreadableDocumentError
from refld.readers.pdf.bookmarks import read_bookmark_titles
from refld.readers.pdf.fragment_extractor import extract_fragments
from refld.readers.pdf.orcid_links import read_orcid_links
from refld.readers.pdf.reading_order import build_lines
from refld.readers.pdf.text_layer import TextLayer
from refld.readers.pdf.text_quality import has_usable_text
from refld.records.layout import LazyPages, OrcidLink, Page

_PDFIUM_LOCK = threading.RLock()  # PDFium is not thread-safe, even between documents
_MAX_OPEN_PAGES = 48  # pages kept open after text extraction, for their lines and hyperlinks
_ERROR_MESSAGES = {
    pdfium.FPDF_ERR_PASSWORD: "the PDF is password-protected",
    pdfium.FPDF_ERR_SECURITY: "the PDF is encrypted with a scheme that cannot be opened",
}


class PdfPages(LazyPages):
    """The pages of a PDF, each loaded on first access and cached."""

    def __init__(self, content: bytes, *, ocr: bool) -> None:
        self._use_ocr = ocr
        self._pages: dict[int, Page] = {}
        self._texts: dict[int, str] = {}
        self._open_layers: dict[int, TextLayer] = {}
        with _PDFIUM_LOCK:
            pdfium.FPDF_InitLibrary()  # does nothing after the first time
            self._handle = pdfium.FPDF_LoadMemDocument64(content, len(content), None)
            if not self._handle:
                raise UnreadableDocumentError(_describe_load_error(content))
            weakref.finalize(
                self, _close_document, self._handle, self._open_layers, content
            ).atexit = False
            self._page_count: int = pdfium.FPDF_GetPageCount(self._handle)
        if self._page_count < 1:
            raise UnreadableDocumentError("the PDF has no pages")

    def __len__(self) -> int:
        return self._page_count

    @overload
    def __getitem__(self, index: int) -> Page: ...
    @overload
    def __getitem__(self, index: slice) -> list[Page]: ...
    def __getitem__(self, index: int | slice) -> Page | list[Page]:
        if isinstance(index, slice):
            return [self[page_index] for page_index in range(self._page_count)[index]]
        index = range(self._page_count)[index]
        if index not in self._pages:
            with _PDFIUM_LOCK:
                self.get_page_text(index)
                if index not in self._pages:
                    self._pages[index] = self._build_page(index)
        return self._pages[index]

    def is_page_loaded(self, index: int) -> bool:
        """Return whether the page at `index` has been laid out."""
        return index % self._page_count in self._pages

    def get_page_text(self, index: int) -> str:
        """Return the plain text of the page at `index`."""
        index = range(self._page_count)[index]
        if index not in self._texts:
            with _PDFIUM_LOCK:
                layer = self._get_text_layer(index)
                is_usable = layer is not None and has_usable_text(layer.page, layer.edits.text)
                if layer and is_usable and not layer.has_glyph_lines:
                    self._texts[index] = layer.get_plain_text()
                else:
                    build_page = self._build_page if is_usable else self._build_ocr_page
                    page = self._pages[index] = build_page(index)
                    self._texts[index] = "\n".join([line.text for line in page.lines])
        return self._texts[index]

    def read_bookmarks(self) -> dict[int, str]:
        """Return the titles of the bookmarks that point to each page index."""
        with _PDFIUM_LOCK:
            return read_bookmark_titles(self._handle)

    def read_orcid_links(self, index: int) -> tuple[OrcidLink, ...]:
        """Return the hyperlinks to ORCID records on the page at `index`, if its text is usable."""
        with _PDFIUM_LOCK:
            layer = self._get_text_layer(range(self._page_count)[index])
            if not (layer and has_usable_text(layer.page, layer.edits.text)):
                return ()
            return read_orcid_links(self._handle, layer.page, layer.text_page.handle)

    def get_metadata(self, key: bytes) -> str:
        """Return the value of `key` in the document information dictionary, or ""."""
        with _PDFIUM_LOCK:
            return _read_utf16_string(pdfium.FPDF_GetMetaText, self._handle, key)

    def _get_text_layer(self, index: int) -> TextLayer | None:
        if index not in self._open_layers and (page := pdfium.FPDF_LoadPage(self._handle, index)):
            if len(self._open_layers) == _MAX_OPEN_PAGES:
                self._open_layers.pop(next(iter(self._open_layers))).close()
            self._open_layers[index] = TextLayer(page)
        return self._open_layers.get(index)

    def _build_page(self, index: int) -> Page:
        layer = self._get_text_layer(index)
        if layer is None:
            return Page(index + 1, 0, 0, (), is_unreadable=True)
        lines = build_lines(extract_fragments(layer), index + 1, layer.height)
        if index:  # The first page is usually the title page, whose ORCID links are read later.
            self._open_layers.pop(index).close()
        return Page(index + 1, layer.width, layer.height, lines)

    def _build_ocr_page(self, index: int) -> Page:
        """Return the page at `index` by OCR, or an unreadable page if OCR is disabled."""
        layer = self._open_layers.pop(index, None)
        if layer:
            layer.close()
        if not (layer and self._use_ocr):
            return Page(index + 1, 0, 0, (), is_unreadable=True)
        from refld.readers.ocr import recognise_text

        # reloaded, as `TextLayer` may have rotated it
        page = pdfium.FPDF_LoadPage(self._handle, index)
        try:
            width, height = pdfium.FPDF_GetPageWidthF(page), pdfium.FPDF_GetPageHeightF(page)
            return Page(
                index + 1, width, height, build_lines(recognise_text(page), index + 1, height)
            )
        finally:
            pdfium.FPDF_ClosePage(page)


def _close_document(handle: Any, layers: dict[int, TextLayer], _content: bytes) -> None:
    """Close `layers` and `handle`. `_content` keeps the buffer of `handle` alive until then."""
    with _PDFIUM_LOCK:
        for layer in layers.values():
            layer.close()
        pdfium.FPDF_CloseDocument(handle)


def _describe_load_error(content: bytes) -> str:
    if not content:
        return "the file is empty"
    if b"%PDF-" not in content[:1024]:
        is_html = re.search(rb"<(!doctype|html)", content[:1024], re.IGNORECASE)
        return "not a PDF but a web page" if is_html else "not a PDF"
    damage = "damaged" if b"%%EOF" in content[-2048:] else "truncated"
    return _ERROR_MESSAGES.get(pdfium.FPDF_GetLastError(), f"the PDF is {damage}")


def _read_utf16_string(getter: Any, *arguments: Any) -> str:
    buffer = ctypes.create_string_buffer(2048)
    length = getter(*arguments, buffer, len(buffer))
    return buffer.raw[:length].decode("utf-16-le", "ignore").strip("\0 ")
