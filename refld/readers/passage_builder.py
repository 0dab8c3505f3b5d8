"""Builds paragraphs from markup, with the offsets of their citations and superscripts."""

from collections.abc import Callable, Iterable
from typing import Literal

from msgspec.structs import replace

from refld.readers.plain_text import build_paragraph_pages
from refld.records.documents import CitationAnchor, Document, Footnote, Passage
from refld.records.layout import Page
from refld.text.markup import Element, normalise_markup_text
from refld.text.metadata_fields import extract_year

ElementRole = Literal["block", "heading", "superscript", "spaced", "skipped", "note"]
TextPosition = tuple[int, int]  # paragraph index, character offset


class PassageBuilder:
    """Accumulates text into paragraphs, collapsing whitespace."""

    def __init__(self) -> None:
        self.paragraphs: list[Passage] = []
        self.heading_indices: set[int] = set()  # indices into `paragraphs`
        self.notes: list[Footnote] = []
        self._citing_notes: list[Passage] = []
        self._section: str | None = None
        self._start_paragraph()

    def _start_paragraph(self) -> None:
        self._parts: list[str] = []
        self._length = 0
        self._has_pending_space = False
        self._anchors: list[CitationAnchor] = []
        self._superscript_ranges: list[tuple[int, int]] = []

    def write_text(self, text: str | None) -> None:
        """Append `text` to the current paragraph."""
        if not text:
            return
        if line := normalise_markup_text(text):
            if self._length and (self._has_pending_space or text[0].isspace()):
                line = f" {line}"
            self._parts.append(line)
            self._length += len(line)
            self._has_pending_space = False
        self._has_pending_space = self._has_pending_space or text[-1].isspace()

    @property
    def position(self) -> TextPosition:
        """The position at which the next text is written."""
        return len(self.paragraphs), self._length

    def _get_range_from(self, position: TextPosition) -> tuple[int, int]:
        return position[1] if position[0] == len(self.paragraphs) else 0, self._length

    def add_anchor(self, start: TextPosition, keys: Iterable[str]) -> None:
        """Mark the text written since `start` as a citation of the entries with `keys`."""
        anchor = CitationAnchor(*self._get_range_from(start), tuple(keys))
        if self._anchors[-1:] != [
            anchor
        ]:  # a word processor may leave two bookmarks on one citation
            self._anchors.append(anchor)

    def add_superscript(self, start: TextPosition) -> None:
        """Mark the text written since `start` as superscript."""
        begin, end = self._get_range_from(start)
        if self._superscript_ranges and self._superscript_ranges[-1][1] >= begin:
            begin = min(begin, self._superscript_ranges.pop()[0])
        self._superscript_ranges.append((begin, end))

    def add_note(self, marker: str | None, body: PassageBuilder, key: str | None = None) -> None:
        """Store `body` as a note with `marker` and `key`, or as a passage if it cites entries."""
        passage = body.join_paragraphs()
        if passage.anchors:
            self._citing_notes.append(replace(passage, section=self._section))
        elif passage.text:
            self.notes.append(Footnote(passage.text, marker, key=key))

    def add_inline_footnote(self, marker: str, body: PassageBuilder) -> None:
        """Write `marker` as a superscript that cites the note `body`, or the entries it cites."""
        passage, start = body.join_paragraphs(), self.position
        keys = [key for anchor in passage.anchors for key in anchor.keys]
        if passage.text and not keys:
            keys = [f"note {len(self.notes)}"]
            self.notes.append(Footnote(passage.text, marker, key=keys[0]))
        elif unanchored_text := _extract_unanchored_text(
            passage
        ):  # a reference may be typed beside the marked ones
            self.notes.append(Footnote(unanchored_text, marker, key=f"note {len(self.notes)}"))
            keys.append(self.notes[-1].key or "")
        self.write_text(marker)
        self.add_superscript(start)
        self.add_anchor(start, keys)

    def end_paragraph(self, *, heading: bool = False) -> None:
        """Close the current paragraph, if not empty. With `heading`, it starts a section."""
        text = "".join(self._parts)
        if heading and text:
            self._section = text
            self.heading_indices.add(len(self.paragraphs))
        if text:
            # A range may start at the space before its first word; exclude that space.
            anchors = [
                replace(anchor, start=anchor.start + text.startswith(" ", anchor.start))
                for anchor in self._anchors
            ]
            superscript_ranges = [
                (start + text.startswith(" ", start), end)
                for start, end in self._superscript_ranges
            ]
            self.paragraphs.append(
                Passage(
                    text,
                    self._section,
                    superscript_ranges=tuple(
                        (start, end) for start, end in superscript_ranges if start < end
                    ),
                    anchors=tuple(anchor for anchor in anchors if anchor.start < anchor.end),
                )
            )
        self._start_paragraph()

    def join_paragraphs(self) -> Passage:
        """Return all paragraphs joined into one passage."""
        self.end_paragraph()
        anchors: list[CitationAnchor] = []
        offset = 0
        for paragraph in self.paragraphs:
            anchors += (
                CitationAnchor(anchor.start + offset, anchor.end + offset, anchor.keys)
                for anchor in paragraph.anchors
            )
            offset += len(paragraph.text) + 1
        return Passage(
            " ".join(paragraph.text for paragraph in self.paragraphs), anchors=tuple(anchors)
        )

    def build_passages(self, excluded_indices: Iterable[int] = ()) -> tuple[Passage, ...]:
        """Return the paragraphs, without headings and `excluded_indices`, then the citing notes."""
        self.end_paragraph()
        excluded = {*self.heading_indices, *excluded_indices}
        body = (
            paragraph for index, paragraph in enumerate(self.paragraphs) if index not in excluded
        )
        return (*body, *self._citing_notes)

    def build_pages(self, excluded_indices: Iterable[int] = ()) -> list[Page]:
        """Lay out the paragraphs, except those at `excluded_indices`, as pages for segmentation."""
        self.end_paragraph()
        excluded = set(excluded_indices)
        included = [
            (index, paragraph)
            for index, paragraph in enumerate(self.paragraphs)
            if index not in excluded
        ]
        page = build_paragraph_pages(paragraph.text for _, paragraph in included)[0]
        lines = tuple(
            replace(
                line,
                superscript_ranges=paragraph.superscript_ranges,
                is_bold=index in self.heading_indices,
            )
            for line, (index, paragraph) in zip(page.lines, included, strict=True)
        )
        return [replace(page, lines=lines)]

    def populate_document(self, document: Document) -> Document:
        """Return `document` with the notes, and with passages if it has entries, else pages."""
        if document.entries:
            return replace(document, passages=self.build_passages(), notes=tuple(self.notes))
        return replace(document, entries=None, pages=self.build_pages(), notes=tuple(self.notes))


def _remove_ranges(text: str, ranges: Iterable[tuple[int, int]], separator: str) -> str:
    parts, offset = [], 0
    for start, end in sorted(ranges):
        parts.append(text[offset:start])
        offset = max(offset, end)
    return " ".join(separator.join([*parts, text[offset:]]).split())


def _extract_unanchored_text(note: Passage) -> str:
    """Return the text of `note` outside its anchors if that contains a year, else ""."""
    text = _remove_ranges(note.text, ((anchor.start, anchor.end) for anchor in note.anchors), " ")
    return text if extract_year(text) else ""


def strip_superscripts(passage: Passage) -> str:
    """Return the text of `passage` without superscripts, such as affiliation markers."""
    return _remove_ranges(passage.text, passage.superscript_ranges, "")


def strip_trailing_superscript(passage: Passage) -> str:
    """Return the text of `passage` without a note marker at its end."""
    trailing_ranges = (
        text_range
        for text_range in passage.superscript_ranges
        if text_range[1] == len(passage.text)
    )
    return _remove_ranges(passage.text, trailing_ranges, "")


def render_element(
    element: Element,
    builder: PassageBuilder,
    get_role: Callable[[Element], ElementRole | None],
    get_keys: Callable[[Element], list[str]],
) -> PassageBuilder:
    """Write the content of `element` to `builder` and return `builder`.

    `get_role` returns an element's role, and `get_keys` the keys of the entries it cites.
    """
    builder.write_text(element.text)
    for child in element:
        role = get_role(child)
        if role == "note":
            marker = child.get("n") or str(len(builder.notes) + 1)
            body = render_element(child, PassageBuilder(), get_role, get_keys)
            if builder.position[1]:  # the note is inline, not in a group at the end
                builder.add_inline_footnote(marker, body)
            else:
                builder.add_note(marker, body, child.get("id"))
        elif role != "skipped":
            if role in ("block", "heading"):
                builder.end_paragraph()
            builder.write_text(" " if role == "spaced" else "")
            start = builder.position
            render_element(child, builder, get_role, get_keys)
            if keys := get_keys(child):
                builder.add_anchor(start, keys)
            if role == "superscript":
                builder.add_superscript(start)
            elif role in ("block", "heading"):
                builder.end_paragraph(heading=role == "heading")
            builder.write_text(" " if role == "spaced" else "")
        builder.write_text(child.tail)
    return builder


def build_role_table(**tags: str) -> dict[object, ElementRole]:
    """Return a map from tag to role. `tags` lists each role's tags: `block="p li"`."""
    return {tag: role for role, names in tags.items() for tag in names.split()}  # type: ignore[misc]
