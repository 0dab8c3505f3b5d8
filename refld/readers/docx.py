"""Reads DOCX files, with all tracked changes accepted."""

import binascii
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from msgspec import Struct

from refld.limits import Limits
from refld.readers.office_archive import OfficeArchive
from refld.readers.passage_builder import PassageBuilder, TextPosition, strip_trailing_superscript
from refld.readers.reference_managers import CitationFieldCollector
from refld.readers.styled_details import StyledDetailCollector
from refld.readers.word_sources import read_word_sources
from refld.records.documents import Document
from refld.records.works import Work
from refld.text.markup import Element, find_element_texts

_SKIPPED_TAGS = ("del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "sectPr")
_CHARACTERS_BY_TAG = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}


class _DocxField(Struct):
    start: TextPosition
    code_parts: list[str]


def read_docx(content: bytes, limits: Limits) -> Document:
    """Parse the text, notes and citation fields of the DOCX `content`.

    Raise `UnreadableDocumentError` if it is damaged or exceeds `limits`.
    """
    reader = _DocxReader(OfficeArchive(content, limits))
    builder = reader.read_body()
    document = Document(
        "docx", work=Work(title=reader.title), details=reader.details.build_details()
    )
    return reader.citation_fields.populate_document(document, builder)


def _get_property_value(element: Element | None, path: str) -> str | None:
    child = None if element is None else element.find(path)
    return None if child is None else child.get("val", "")


def _decode_base64(text: str | None) -> str:
    with suppress(ValueError):
        return binascii.a2b_base64(text or "").decode(errors="replace")
    return ""


class _DocxReader:
    def __init__(self, archive: OfficeArchive) -> None:
        self._body = archive.parse_main_part("word/document.xml", "word/document2.xml")
        self._styles = {
            style.get("styleId"): style
            for root in archive.parse_parts("word/styles.xml")
            for style in root
        }
        self._notes = {
            (note.tag, note.get("id")): note
            for root in archive.parse_parts("word/footnotes.xml", "word/endnotes.xml")
            for note in root
        }
        self._numbered_lists = {
            number: list_definition
            for root in archive.parse_parts("word/numbering.xml")
            for number, list_definition in _iter_decimal_lists(root)
        }
        self.citation_fields = CitationFieldCollector(
            {
                custom_property.get("name", ""): "".join(custom_property.itertext())
                for root in archive.parse_parts("docProps/custom.xml")
                for custom_property in root
            },
            partial(read_word_sources, archive),
        )
        self.title: str | None = None
        self.details = StyledDetailCollector()
        self._is_paragraph_continued = False
        self._counters: Counter[object] = Counter()
        self._open_fields: list[_DocxField] = []
        self._bookmarks: dict[str | None, tuple[TextPosition, str]] = {}
        self._text_boxes: list[Element] = []

    def read_body(self) -> PassageBuilder:
        builder = PassageBuilder()
        self._visit_children(self._body, builder)
        for box in self._text_boxes:  # a box is anchored in the middle of some paragraph
            self._visit_children(box, builder)
        return builder

    def _visit_children(self, element: Element, builder: PassageBuilder) -> None:
        for child in element:
            tag = str(child.tag)
            if tag == "t":
                builder.write_text(child.text)
            elif tag == "p":
                self._visit_paragraph(child, builder)
            elif tag == "tr":
                self._visit_table_row(child, builder)
            elif tag in _CHARACTERS_BY_TAG:
                builder.write_text(_CHARACTERS_BY_TAG[tag])
            elif tag in ("footnoteReference", "endnoteReference"):
                self._visit_note(child, builder)
            elif tag in ("fldChar", "instrText", "bookmarkStart", "bookmarkEnd"):
                self._visit_field_marker(child, builder)
            elif tag == "txbxContent":
                self._text_boxes.append(child)
            elif tag not in _SKIPPED_TAGS:
                self._visit_inline_element(child, builder)

    def _visit_table_row(self, row: Element, builder: PassageBuilder) -> None:
        """Write `row`. Word's built-in bibliography is a table with a cell for each number."""
        cells = row.findall("tc")
        label = "".join(find_element_texts(cells[0], ".//t")) if len(cells) == 2 else ""
        if re.fullmatch(r"\[\w{1,9}\]|\d{1,6}\.", label):
            builder.write_text(f"{label} ")
            row = cells[1]
        self._visit_children(row, builder)

    def _visit_inline_element(self, element: Element, builder: PassageBuilder) -> None:
        start = builder.position
        self._visit_children(element, builder)
        if element.tag == "r" and _get_property_value(element, "rPr/vertAlign") == "superscript":
            builder.add_superscript(start)
        elif element.tag == "fldSimple":
            self._add_anchor(
                builder, start, self.citation_fields.register_field(element.get("instr", ""))
            )
        elif element.tag == "sdt" and (
            tag := _get_property_value(element, "sdtPr/tag") or ""
        ).startswith("MENDELEY_CITATION_v3_"):
            code = _decode_base64(tag.removeprefix("MENDELEY_CITATION_v3_"))
            self._add_anchor(
                builder, start, self.citation_fields.register_field(f"CSL_CITATION {code}")
            )

    def _visit_paragraph(self, paragraph: Element, builder: PassageBuilder) -> None:
        style = self._styles.get(_get_property_value(paragraph, "pPr/pStyle") or "")
        name = (_get_property_value(style, "name") or "").lower()
        is_heading = "heading" in name or _get_property_value(style, "pPr/outlineLvl") not in (
            None,
            "9",
        )
        has_text = any(
            next(text.iterancestors("moveFrom"), None) is None for text in paragraph.iter("t")
        )
        if has_text and not (is_heading or self._is_paragraph_continued):
            builder.write_text(self._generate_list_number(paragraph, style))
        paragraph_count = len(builder.paragraphs)
        self._visit_children(paragraph, builder)
        # A deleted paragraph mark joins the paragraph to the next one.
        if any(paragraph.find(f"pPr/rPr/{tag}") is not None for tag in ("del", "moveFrom")):
            self._is_paragraph_continued |= has_text
            return
        self._is_paragraph_continued = False
        builder.end_paragraph(heading=is_heading)
        self.details.add_paragraphs(name, builder.paragraphs[paragraph_count:])
        for passage in builder.paragraphs[paragraph_count:]:
            if self.title is None and re.search(r"(?:^|_|paper ?|article ?)title$", name):
                self.title = strip_trailing_superscript(passage)

    def _generate_list_number(self, paragraph: Element, style: Element | None) -> str | None:
        """Return the automatic list number of `paragraph`, which is not in its text, or None."""
        number = _get_property_value(paragraph, "pPr/numPr/numId") or _get_property_value(
            style, "pPr/numPr/numId"
        )
        if number not in self._numbered_lists or _get_property_value(
            paragraph, "pPr/numPr/ilvl"
        ) not in (None, "0"):
            return None
        counter, restart = self._numbered_lists[number]
        self._numbered_lists[number] = counter, None
        self._counters[counter] = self._counters[counter] + 1 if restart is None else restart
        return f"{self._counters[counter]}. "

    def _visit_note(self, reference: Element, builder: PassageBuilder) -> None:
        note_type = str(reference.tag).removesuffix("Reference")
        note = self._notes.pop((note_type, reference.get("id")), None)
        if note is None:
            return
        body = PassageBuilder()
        self._visit_children(note, body)
        if reference.get("customMarkFollows") in ("1", "true"):
            builder.add_note(None, body)
            return
        self._counters[note_type] += 1
        builder.add_inline_footnote(str(self._counters[note_type]), body)

    def _visit_field_marker(self, element: Element, builder: PassageBuilder) -> None:
        marker_type = element.get("fldCharType") or element.tag
        if marker_type == "begin":
            self._open_fields.append(_DocxField(builder.position, []))
        if marker_type == "bookmarkStart":
            self._bookmarks[element.get("id")] = builder.position, element.get("name", "")
        elif marker_type == "bookmarkEnd" and element.get("id") in self._bookmarks:
            start, name = self._bookmarks.pop(element.get("id"))
            if start != builder.position:  # an empty bookmark remains after a citation is deleted
                self._add_anchor(builder, start, self.citation_fields.register_bookmark(name))
        elif marker_type == "end" and self._open_fields:
            field = self._open_fields.pop()
            code = "".join(field.code_parts)
            if "EN.CITE.DATA" in code and self._open_fields:  # the field around it is the citation
                self._open_fields[-1].code_parts = field.code_parts
            else:
                self._add_anchor(builder, field.start, self.citation_fields.register_field(code))
        elif self._open_fields:
            # EndNote stores a long field code in Base64.
            self._open_fields[-1].code_parts.append(
                element.text
                if marker_type == "instrText" and element.text
                else _decode_base64(element.findtext("fldData"))
            )

    @staticmethod
    def _add_anchor(builder: PassageBuilder, start: TextPosition, keys: list[str]) -> None:
        if keys:
            builder.add_anchor(start, keys)


def _iter_decimal_lists(numbering: Element) -> Iterator[tuple[str | None, tuple[str, int | None]]]:
    """Yield the ID, shared counter and restart value of each decimal list in `numbering`."""
    decimal_ids = {
        definition.get("abstractNumId")
        for definition in numbering.iterfind("abstractNum")
        if _get_property_value(definition, "lvl/numFmt") == "decimal"
    }
    for definition in numbering.iterfind("num"):
        counter = _get_property_value(definition, "abstractNumId")
        start = (_get_property_value(definition, "lvlOverride[@ilvl='0']/startOverride") or "")[:9]
        if counter and counter in decimal_ids:
            yield definition.get("numId"), (counter, int(start) if start.isdecimal() else None)
