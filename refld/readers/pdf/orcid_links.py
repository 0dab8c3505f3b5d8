"""Reads the hyperlinks to ORCID records, which many papers have only on an icon."""

import ctypes
from typing import Any

import pypdfium2_raw as pdfium

from refld.records.layout import OrcidLink
from refld.text.identifiers import find_orcid

_MAX_LINK_COUNT = 400
_CONTEXT_WIDTH = 110  # points of text on each side of a link
_BUFFER_LENGTH = 256


def read_orcid_links(document: Any, page: Any, text_page: Any) -> tuple[OrcidLink, ...]:
    """Return the links to ORCID records on the loaded `page` of `document`."""
    position, link = ctypes.c_int(0), pdfium.FPDF_LINK()
    buffer, rectangles = ctypes.create_string_buffer(_BUFFER_LENGTH), []
    for _ in range(_MAX_LINK_COUNT):
        if not pdfium.FPDFLink_Enumerate(page, position, link):
            break
        action = pdfium.FPDFLink_GetAction(link)
        length = (
            pdfium.FPDFAction_GetURIPath(document, action, buffer, len(buffer)) if action else 0
        )
        if 0 < length <= len(buffer) and b"orcid.org" in buffer.value.lower():
            rectangle = pdfium.FS_RECTF()
            orcid = find_orcid(buffer.value.decode("latin-1"))
            if orcid and pdfium.FPDFLink_GetAnnotRect(link, rectangle):
                rectangles.append((orcid, rectangle))
    if not rectangles:
        return ()
    frame = pdfium.FS_RECTF()
    pdfium.FPDF_GetPageBoundingBox(page, frame)
    return tuple(_build_link(orcid, each, text_page, frame.top) for orcid, each in rectangles)


def _build_link(orcid: str, rectangle: Any, text_page: Any, page_top: float) -> OrcidLink:
    left, right = sorted((rectangle.left, rectangle.right))
    bottom, top = sorted((rectangle.bottom, rectangle.top))
    # A link's rectangle is padded, and overlaps the characters and the lines beside it.
    inset = (top - bottom) / 3
    top, bottom, left, right = top - inset, bottom + inset, left + 2, right - 2

    def read_text(start: float, end: float) -> str:
        units = (ctypes.c_ushort * _BUFFER_LENGTH)()
        count = pdfium.FPDFText_GetBoundedText(
            text_page, start, top, end, bottom, units, len(units)
        )
        return bytes(units)[: 2 * count].decode("utf-16-le", "ignore").strip("\0")

    return OrcidLink(
        orcid,
        page_top - top,
        page_top - bottom,
        read_text(left - _CONTEXT_WIDTH, left),
        read_text(left, right),
        read_text(right, right + _CONTEXT_WIDTH),
    )
