"""Parses XML and HTML without loading external entities or DTDs."""

import io
import re
from collections.abc import Iterable
from copy import deepcopy
from html import unescape
from html.entities import html5

from lxml import etree

from refld.errors import UnreadableDocumentError
from refld.text.cleaning import clean_text
from refld.text.decoding import decode_text
from refld.text.patterns import compile_lazily

Element = etree._Element

FILE_HEADER_BYTES = 1 << 16  # sufficient to detect the file type

_STYLE_TAG_PATTERN = compile_lazily(
    r"(?i)</?(?:i|b|u|p|em|strong|su[bp]|sc|italic|span)(?: [^<>=]*=[^<>]*)?>"
)
_NAMED_ENTITY_PATTERN = re.compile(rb"&([A-Za-z][A-Za-z0-9]{1,31};)")


def parse_xml(content: bytes) -> Element:
    """Parse `content` and return its root without namespaces.

    Raise `UnreadableDocumentError` if it is not well-formed.
    """
    parser = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(
            _NAMED_ENTITY_PATTERN.sub(_convert_named_entity, content.lstrip()), parser
        )
    except etree.XMLSyntaxError as error:
        raise build_malformed_xml_error(error) from None
    return strip_namespaces(root)


def _convert_named_entity(entity: re.Match[bytes]) -> bytes:
    """Convert an HTML `entity` to numeric references, as publishers' DTDs are never loaded."""
    characters = html5.get(entity[1].decode(), "")
    return b"".join(b"&#%d;" % ord(character) for character in characters) or entity[0]


def read_root_tag(content: bytes) -> str:
    """Return the qualified root tag from the first bytes of `content`, or "" if there is none."""
    header_stream = io.BytesIO(content[:FILE_HEADER_BYTES].lstrip())
    try:
        return str(
            next(etree.iterparse(header_stream, ("start",), resolve_entities=False, recover=True))[
                1
            ].tag
        )
    except etree.XMLSyntaxError, StopIteration:
        return ""


def build_malformed_xml_error(error: etree.XMLSyntaxError) -> UnreadableDocumentError:
    """Convert the parser's `error` to an `UnreadableDocumentError`."""
    return UnreadableDocumentError(f"not well-formed XML: {' '.join(str(error.msg).split())}")


def parse_html(content: bytes) -> Element:
    """Parse `content` and return its root.

    Raise `UnreadableDocumentError` if it is empty or the parser reports a fatal error.
    """
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root: Element | None = etree.fromstring(decode_text(content).encode(), parser)
    if root is None:
        raise UnreadableDocumentError("the HTML document is empty")
    # The parser stops at deep nesting without raising, which would lose the rest of the page.
    for error in parser.error_log.filter_from_fatals():
        raise UnreadableDocumentError(f"not readable as HTML: {error.message.strip()}")
    return root


def strip_namespaces(root: Element) -> Element:
    """Remove namespaces under `root` in place and return it: `xml:id` becomes `id`."""
    for element in root.iter(etree.Element):
        element.tag = get_local_name(element)
        for name, value in element.items():
            if name[0] == "{":
                element.set(name.rpartition("}")[2], value)
    return root


def get_local_name(element: Element) -> str:
    """Return the tag of `element` without its namespace."""
    return str(element.tag).rpartition("}")[2]


def normalise_markup_text(text: str) -> str:
    """Return `text` as one clean line, treating line ends as spaces."""
    line = " ".join(text.split())
    return line if line.isascii() and line.isprintable() else clean_text(line)


def strip_html_styling(text: str | None) -> str | None:
    """Return `text` without HTML style tags and entities ("<i>Ca</i> &amp; K"), or None."""
    plain_text = re.sub(
        r"&#?\w+;", lambda entity: unescape(entity[0]), _STYLE_TAG_PATTERN.sub("", text or "")
    )
    return normalise_markup_text(plain_text) or None


def get_element_text(element: Element | None) -> str:
    """Return all text in `element` as one line, or "" if `element` is None."""
    return "" if element is None else normalise_markup_text("".join(element.itertext()))


def get_block_text(element: Element | None) -> str:
    """Return all text in `element` as one line, with a space after each paragraph and heading."""
    if element is None:
        return ""
    copy = deepcopy(element)
    for block in copy.iter("p", "title", "head", "s", "br", "lb", "break", "li"):
        block.tail = f" {block.tail or ''}"
    return get_element_text(copy)


def find_element_texts(element: Element, path: str) -> list[str]:
    """Return the non-empty texts of the matches of `path` under `element`."""
    return [text for descendant in element.iterfind(path) if (text := get_element_text(descendant))]


def find_first_text(element: Element, *paths: str) -> str | None:
    """Return the first non-empty text under `element`, trying `paths` in order, or None."""
    texts = (
        get_element_text(descendant) for path in paths for descendant in element.iterfind(path)
    )
    return next(filter(None, texts), None)


def remove_elements(elements: Iterable[Element]) -> None:
    """Clear `elements` in place, keeping their tail text."""
    for element in list(elements):
        element.clear(keep_tail=True)
        element.tag = "removed"
