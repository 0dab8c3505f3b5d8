"""Decodes bytes to text."""

from refld.errors import UnreadableDocumentError

ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "mac-roman", "gb18030", "cp932"),
)


def decode_text(content: bytes) -> str:
    """Decode `content` and normalise its line ends to LF.

    Raise `UnreadableDocumentError` if it is in none of `ENCODINGS`.
    """
    import chardet

    detection = chardet.detect(content, include_encodings=ENCODINGS, max_bytes=len(content) + 1)
    try:
        text = content.decode(detection["encoding"] or "")
    except LookupError, UnicodeDecodeError:
        raise UnreadableDocumentError("not text in one known encoding; save it as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
