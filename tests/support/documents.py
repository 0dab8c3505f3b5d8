"""Helpers that read a document and inspect the result."""

from support.exports import to_bytes

from refld.limits import Limits
from refld.readers import read_document


def read_content(content, suffix, **limits):
    """Return the document parsed from `content` by the reader for `suffix`, under `limits`."""
    return read_document(to_bytes(content), suffix, Limits(**limits))


def get_fields(entry):
    """Return the text of each span of `entry`, keyed by label."""
    return {span.label: entry.text[span.start : span.end] for span in entry.spans}


def get_citations(document):
    """Return (anchor text, indices of the cited entries) for each anchor in `document`."""
    indices = {entry.key: index for index, entry in enumerate(document.entries)}
    return [
        (
            passage.text[anchor.start : anchor.end],
            [indices[key] for key in anchor.keys if key in indices],
        )
        for passage in document.passages
        for anchor in passage.anchors
    ]


def get_line_texts(document):
    """Return the text of every line of `document`."""
    return [line.text for page in document.pages for line in page.lines]
