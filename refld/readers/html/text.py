"""Extracts the body text and notes of a page."""

import re
from urllib.parse import unquote

from refld.readers.passage_builder import (
    ElementRole,
    PassageBuilder,
    build_role_table,
    render_element,
)
from refld.text.markup import Element, get_element_text, remove_elements

HTML_ROLES = build_role_table(
    block="p div li tr section article blockquote figcaption caption dd dt pre table ul ol br",
    heading="h1 h2 h3 h4 h5 h6",
    superscript="sup",
    spaced="td th",
    skipped="head",
)
_NON_CONTENT_TAGS = (
    "script",
    "style",
    "noscript",
    "template",
    "nav",
    "svg",
    "select",
    "annotation",
)
_NOTE_ARIA_ROLES = ("doc-footnote", "doc-endnote")
# As pandoc, Markdown, Word and LibreOffice name them.
_NOTE_ID_PATTERN = r"(?:fn:?|ftn|edn|footnote[-_]?|sdfootnote|sdendnote)(\d{1,4})"
_NOTE_NUMBER_PATTERN = r"^\W{0,2}\d{1,4}\W{0,2}\s*|\s*[↩↑][\ufe0e\ufe0f]?"


def remove_non_content_elements(page: Element) -> None:
    """Remove scripts, styles, navigation and similar elements from `page`."""
    remove_elements(page.iter(*_NON_CONTENT_TAGS))


def extract_notes(page: Element) -> dict[str, tuple[str, PassageBuilder]]:
    """Remove the notes from `page` and return their markers and texts, keyed by element ID."""
    notes: dict[str, tuple[str, PassageBuilder]] = {}
    for element in list(page.iter("li", "div", "p", "aside")):
        name = element.get("id", "")
        number = re.fullmatch(_NOTE_ID_PATTERN, name)
        if number or (name and element.get("role") in _NOTE_ARIA_ROLES):
            marker, body = number[1] if number else str(len(notes) + 1), PassageBuilder()
            text = (
                render_element(
                    element, PassageBuilder(), lambda part: HTML_ROLES.get(part.tag), lambda _: []
                )
                .join_paragraphs()
                .text
            )
            is_numbered = text.lstrip("[(").startswith(marker) and element.tag != "li"
            body.write_text(
                re.sub(
                    _NOTE_NUMBER_PATTERN if is_numbered else _NOTE_NUMBER_PATTERN.partition("|")[2],
                    "",
                    text,
                )
            )
            notes[name] = marker, body
            remove_elements([element])
    return notes


def render_page_text(
    page: Element,
    builder: PassageBuilder,
    targets: dict[str, str],
    notes: dict[str, tuple[str, PassageBuilder]],
) -> None:
    """Write `page` and `notes` to `builder`. `targets` maps element IDs to entry keys."""

    def get_role(element: Element) -> ElementRole | None:
        is_note_marker = (
            element.tag == "a"
            and "ftn" in element.get("href", "")
            and len(get_element_text(element)) < 7
        )
        return "superscript" if is_note_marker else HTML_ROLES.get(element.tag)

    def get_keys(element: Element) -> list[str]:
        # Some sites send the link to the cited paper, and keep the entry's id in a data attribute.
        values = [
            value
            for name, value in element.items()
            if name in ("href", "rid") or name.startswith("data-")
        ]
        names = (unquote(target.rpartition("#")[2]) for value in values for target in value.split())
        keys = (
            targets.get(f"ref-{name}" if "data-cites" in element.attrib else name) for name in names
        )
        is_inline = element.tag in ("a", "span", "button", "cite", "sup")
        is_wrapper = element.tag != "a" and element.find(".//a[@href]") is not None
        return list(dict.fromkeys(filter(None, keys))) if is_inline and not is_wrapper else []

    render_element(page, builder, get_role, get_keys)
    for name, (marker, body) in notes.items():
        builder.add_note(marker, body, name)
