"""Reads a PDF, loading each page lazily."""

from refld.errors import NoTextError, UnreadableDocumentError
from refld.limits import Limits
from refld.readers.pdf.pages import PdfPages
from refld.records.documents import Document
from refld.records.works import AgentName, Work


def read_pdf(content: bytes, limits: Limits, *, ocr: bool = False) -> Document:
    """Open the PDF `content`, recognising scanned pages if `ocr` is set.

    Raise `NoTextError` if it has no usable text, and `UnreadableDocumentError` if it is damaged,
    encrypted or exceeds `limits.pages`.
    """
    pages = PdfPages(content, ocr=ocr)
    if len(pages) > limits.pages:
        raise UnreadableDocumentError(
            f"the PDF has {len(pages)} pages, over the limit of {limits.pages}"
        )
    is_truncated = content.rfind(b"%%EOF") < content.rfind(b"endobj")
    if is_truncated and not pages.get_page_text(-1).strip():
        raise UnreadableDocumentError("the PDF is truncated")
    if not _has_text(pages):
        raise NoTextError(
            "no text could be recognised on the pages, even with --ocr"
            if ocr
            else "the PDF is a scan, or its text layer is misencoded; try --ocr"
        )
    authors = filter(None, map(str.strip, pages.get_metadata(b"Author").split(";")))
    embedded_metadata = Work(
        title=pages.get_metadata(b"Title") or None,
        authors=tuple(AgentName(name=name) for name in authors),
    )
    warnings = ("the PDF is truncated, so pages may be missing",) if is_truncated else ()
    return Document("pdf", pages, embedded_metadata=embedded_metadata, warnings=warnings)


def _has_text(pages: PdfPages) -> bool:
    """Return whether more of `pages` than a cover sheet has text.

    The search starts at the last page, which is loaded in any case.
    """
    readable_count = unreadable_count = 0
    for index in reversed(range(len(pages))):
        if pages.get_page_text(index).strip():
            readable_count += 1
        else:
            unreadable_count += pages[index].is_unreadable
        if readable_count > 2 or (readable_count == 2 and not unreadable_count):
            return True
    return readable_count > 0 and readable_count >= unreadable_count and not pages[-1].is_unreadable
