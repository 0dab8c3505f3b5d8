"""Parses the bytes of one file into a `Document`. Each reader is imported on first use."""

from pkgutil import resolve_name

from refld.errors import NotAPaperError, UnreadableDocumentError
from refld.limits import Limits
from refld.readers.formats import FORMATS_BY_SUFFIX
from refld.records.documents import Document


def read_document(content: bytes, suffix: str, limits: Limits, *, ocr: bool = False) -> Document:
    """Return the document in `content`, parsed by the reader that is registered for `suffix`.

    `ocr` enables text recognition for scans. Raise `NotAPaperError` if the format is unsupported,
    and `UnreadableDocumentError` if `content` is empty or malformed, or exceeds `limits`.
    """
    input_format = FORMATS_BY_SUFFIX.get(suffix)
    if input_format is None:
        raise NotAPaperError(f"unsupported file format: {suffix!r}")
    if not content or content.isspace():
        raise UnreadableDocumentError("the file is empty")
    reader = resolve_name(f"{__name__}.{input_format.reader}")
    arguments = (content, limits) if input_format.takes_limits else (content,)
    options = {"ocr": ocr} if input_format.takes_ocr else {}
    try:
        document: Document = reader(*arguments, **options)
    except RecursionError:
        raise UnreadableDocumentError("the markup is nested too deeply") from None
    return document
