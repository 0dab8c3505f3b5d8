"""Reads the outline of a PDF."""

import ctypes
from typing import Any

import pypdfium2_raw as pdfium

MAX_BOOKMARK_COUNT = 20_000  # also ends the traversal of an outline that has a cycle
_MAX_TITLE_BYTES = 2048


def read_bookmark_titles(document_handle: Any) -> dict[int, str]:
    """Return the titles of the bookmarks of `document_handle`, joined for each page index."""
    titles: dict[int, list[str]] = {}
    buffer = ctypes.create_string_buffer(_MAX_TITLE_BYTES)
    stack = list(filter(None, [pdfium.FPDFBookmark_GetFirstChild(document_handle, None)]))
    for _ in range(MAX_BOOKMARK_COUNT):
        if not stack:
            break
        bookmark = stack.pop()
        sibling = pdfium.FPDFBookmark_GetNextSibling(document_handle, bookmark)
        child = pdfium.FPDFBookmark_GetFirstChild(document_handle, bookmark)
        stack += filter(None, (sibling, child))
        destination = pdfium.FPDFBookmark_GetDest(document_handle, bookmark)
        index = pdfium.FPDFDest_GetDestPageIndex(document_handle, destination)
        length = pdfium.FPDFBookmark_GetTitle(bookmark, buffer, len(buffer))
        if 0 <= index < pdfium.FPDF_GetPageCount(document_handle) and length <= len(buffer):
            title = buffer.raw[:length].decode("utf-16-le", "ignore").strip("\0 ")
            titles.setdefault(index, []).append(title)
    return {index: "\n".join(titles[index]) for index in sorted(titles)}
