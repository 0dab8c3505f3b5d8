"""The registry of input formats. Importing it loads no reader."""

from typing import Literal

from msgspec import Struct


class InputFormat(Struct, frozen=True):
    """The suffixes, media types and reader of one input format.

    Attributes:
        name: The `Document.format` that the reader returns.
        priority: Of the formats of one paper, the one with the lowest value is used.
        suffixes: Lower-case file extensions. `media_types` map to the first.
        reader: "module:function" under `refld.readers`. The function takes the file's bytes.
        media_types: The types that identify a file whose name has no known suffix.
        role: "full_text" may be the paper of a repository record; "standalone" is read only as
            a file without a record; "embedded" exists only inside an export.
        takes_limits: The reader's second argument is the `Limits`.
        takes_ocr: The reader has the keyword argument `ocr`.
    """

    name: str
    priority: int
    suffixes: tuple[str, ...]
    reader: str
    media_types: tuple[str, ...] = ()
    role: Literal["full_text", "standalone", "embedded"] = "full_text"
    takes_limits: bool = False
    takes_ocr: bool = False


_PDF_TYPES = ("application/pdf", "application/x-pdf")
_DOCX_TYPES = ("application/vnd.openxmlformats-officedocument.wordprocessingml.document",)
_ODT_TYPES = ("application/vnd.oasis.opendocument.text",)
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_XML_TYPES = ("application/xml", "text/xml")

# The row order selects the full text among a record's files; the others are probably supplements.
# JATS has two rows because ".nxml" is always a paper, whereas ".xml" is often data.
#
# `priority` ranks by reliability: publisher markup, then lists that authoring tools delimit, then
# the page layout, and last the output of another parser.
INPUT_FORMATS = (
    InputFormat("pdf", 6, (".pdf",), "pdf:read_pdf", _PDF_TYPES, takes_limits=True, takes_ocr=True),
    InputFormat("jats", 1, (".nxml",), "xml:read_xml"),
    InputFormat("docx", 4, (".docx",), "docx:read_docx", _DOCX_TYPES, takes_limits=True),
    InputFormat("odt", 5, (".odt",), "odt:read_odt", _ODT_TYPES, takes_limits=True),
    InputFormat("html", 3, (".html", ".htm", ".xhtml"), "html:read_html", _HTML_TYPES),
    InputFormat("jats", 1, (".xml",), "xml:read_xml", _XML_TYPES),
    InputFormat("tei", 7, (".tei",), "xml:read_xml"),
    InputFormat("latex", 2, (".tex",), "latex:read_latex"),
    # No media type: repositories label data and code as text/plain too.
    InputFormat("text", 9, (".txt",), "plain_text:read_plain_text"),
    InputFormat("latex", 2, (".bbl",), "latex:read_latex", role="standalone"),
    InputFormat("s2orc", 8, (".json", ".jsonl", ".ndjson"), "s2orc:read_s2orc", role="standalone"),
    InputFormat("list", 10, (".refs",), "plain_text:read_reference_list", role="embedded"),
    InputFormat("list", 10, (".items",), "reference_items:read_items", role="embedded"),
)

FORMATS_BY_SUFFIX = {
    suffix: input_format for input_format in INPUT_FORMATS for suffix in input_format.suffixes
}
