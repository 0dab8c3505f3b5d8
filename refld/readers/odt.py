"""Reads OpenDocument text files, with all tracked changes accepted."""

import re

from refld.limits import Limits
from refld.readers.office_archive import OfficeArchive
from refld.readers.passage_builder import PassageBuilder, TextPosition, strip_trailing_superscript
from refld.readers.reference_managers import CitationFieldCollector
from refld.readers.styled_details import StyledDetailCollector
from refld.records.documents import Document
from refld.records.works import Work
from refld.text.markup import Element, get_element_text

_SKIPPED_TAGS = (
    "tracked-changes",
    "annotation",
    "table-of-content",
    "title",
    "desc",
    "binary-data",
    "bibliography-source",
)
_WHITESPACE_TAGS = ("s", "tab", "line-break")


def read_odt(content: bytes, limits: Limits) -> Document:
    """Parse the text, notes and citation marks of the ODT `content`.

    Raise `UnreadableDocumentError` if it is damaged or exceeds `limits`.
    """
    reader = _OdtReader(OfficeArchive(content, limits))
    builder = reader.read_body()
    return reader.citation_fields.populate_document(
        Document("odt", work=Work(title=reader.title), details=reader.details.build_details()),
        builder,
    )


class _OdtReader:
    def __init__(self, archive: OfficeArchive) -> None:
        self._content = archive.parse_main_part("content.xml")
        roots = [*archive.parse_parts("styles.xml"), self._content]
        styles = [style for root in roots for style in root.iter("style")]
        self._parent_styles = {
            element.get("name"): element.get("parent-style-name") for element in styles
        }
        self._superscript_styles = {
            element.get("name") for element in styles if _is_superscript_style(element)
        }
        self._numbered_list_styles = {
            element.get("name")
            for root in roots
            for element in root.iter("list-style")
            if element.find("*[@level='1'][@num-format='1']") is not None
        }
        self.citation_fields = CitationFieldCollector(
            {
                element.get("name", ""): element.text or ""
                for root in archive.parse_parts("meta.xml")
                for element in root.iter("user-defined")
            }
        )
        self.title: str | None = None
        self.details = StyledDetailCollector()
        self._open_fields: dict[str, TextPosition] = {}
        self._frames: list[Element] = []
        self._list_counters: dict[str | None, int] = {}

    def read_body(self) -> PassageBuilder:
        builder = PassageBuilder()
        # Frames are anchored inside paragraphs, so `_frames` grows during the iteration.
        self._frames += self._content.iterfind("body")
        for frame in self._frames:
            self._visit_children(frame, builder)
        return builder

    def _visit_children(self, element: Element, builder: PassageBuilder) -> None:
        builder.write_text(element.text)
        for child in element:
            tag = str(child.tag)
            if tag in ("p", "h"):
                self._visit_paragraph(child, builder)
            elif tag in _WHITESPACE_TAGS:
                builder.write_text(" ")
            elif tag == "note":
                self._visit_note(child, builder)
            elif tag == "list":
                self._visit_list(child, builder)
            elif tag == "frame":
                self._frames.append(child)
            elif tag.startswith(("reference-mark-", "bookmark-")):
                self._visit_field_marker(child, builder)
            elif tag not in _SKIPPED_TAGS or (tag == "title" and element.tag != "frame"):
                start = builder.position
                self._visit_children(child, builder)
                if tag == "span" and child.get("style-name") in self._superscript_styles:
                    builder.add_superscript(start)
            builder.write_text(child.tail)

    def _visit_paragraph(self, paragraph: Element, builder: PassageBuilder) -> None:
        paragraph_count = len(builder.paragraphs)
        self._visit_children(paragraph, builder)
        builder.end_paragraph(heading=paragraph.tag == "h")
        style = paragraph.get("style-name")
        # Direct formatting creates an automatic style, such as "P1", under the named one.
        named_style = (
            self._parent_styles.get(style) if re.fullmatch(r"P\d+", style or "") else style
        )
        self.details.add_paragraphs(
            (named_style or "").replace("_20_", " "), builder.paragraphs[paragraph_count:]
        )
        if self.title is None and "Title" in (style, self._parent_styles.get(style)):
            self.title = next(
                map(strip_trailing_superscript, builder.paragraphs[paragraph_count:]), None
            )

    def _visit_list(self, list_element: Element, builder: PassageBuilder) -> None:
        """Write the items of `list_element` with their automatic numbers, which the text lacks."""
        style = list_element.get("style-name")
        if not (
            list_element.get("continue-numbering") == "true" or list_element.get("continue-list")
        ):
            self._list_counters[style] = 0
        for item in list_element:
            if style in self._numbered_list_styles and get_element_text(item.find("p")):
                self._list_counters[style] = self._list_counters.get(style, 0) + 1
                builder.write_text(f"{self._list_counters[style]}. ")
            self._visit_children(item, builder)

    def _visit_note(self, note: Element, builder: PassageBuilder) -> None:
        body = PassageBuilder()
        for element in note.iterfind("note-body"):
            self._visit_children(element, body)
        builder.add_inline_footnote(get_element_text(note.find("note-citation")) or "*", body)

    def _visit_field_marker(self, element: Element, builder: PassageBuilder) -> None:
        name, tag = element.get("name", ""), str(element.tag)
        if tag.endswith("-start"):
            self._open_fields[name] = builder.position
        elif (
            tag.endswith("-end")
            and (start := self._open_fields.pop(name, builder.position)) != builder.position
        ):
            register_citation = (
                self.citation_fields.register_bookmark
                if tag == "bookmark-end"
                else self.citation_fields.register_field
            )
            if keys := register_citation(name):
                builder.add_anchor(start, keys)


def _is_superscript_style(style: Element) -> bool:
    """Return whether the text position of `style` is "super" or a positive percentage."""
    positions = (value.get("text-position", "") for value in style.iterfind("text-properties"))
    return any(value.startswith(("super", *"123456789")) for value in positions)
