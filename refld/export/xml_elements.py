"""Builds the elements of the XML formats. Text enters them only through these functions."""

import re
from typing import IO

from lxml import etree

_INVALID_XML_CHARACTER_PATTERN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

Element = etree._Element


def add_element(
    parent: Element, tag: str, text: str | None = None, /, **attributes: str | None
) -> Element:
    """Append a `tag` element with `text` and the non-empty `attributes` to `parent`."""
    element = etree.SubElement(parent, tag)
    set_attributes(element, **attributes)
    element.text = text and _replace_invalid_characters(text)
    return element


def add_values(parent: Element, tag: str, *values: str | None, **attributes: str | None) -> None:
    """Append a `tag` element to `parent` for each non-empty one of `values`."""
    for value in filter(None, values):
        add_element(parent, tag, value, **attributes)


def set_attributes(element: Element, /, **attributes: str | None) -> None:
    """Set the non-empty `attributes` on `element`."""
    for key, value in attributes.items():
        if value:
            element.set(key, _replace_invalid_characters(value))


def write_document(root: Element, stream: IO[bytes]) -> None:
    """Write `root` to `stream` as an indented XML document in UTF-8."""
    stream.write(etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True))


def _replace_invalid_characters(value: str) -> str:
    return _INVALID_XML_CHARACTER_PATTERN.sub("\ufffd", value)
