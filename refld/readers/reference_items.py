"""Reads references that a journal system stores individually, which need no segmentation."""

from refld.readers.structured_references import split_entry_number
from refld.records.documents import Document
from refld.records.references import RawReference


def read_items(content: bytes) -> Document:
    """Parse the UTF-8 `content` as one reference per line."""
    numbered = map(split_entry_number, content.decode().split("\n"))
    return Document(
        "list", entries=tuple(RawReference(text, marker) for marker, text in numbered if text)
    )
