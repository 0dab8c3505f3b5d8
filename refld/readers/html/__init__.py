"""Reads an article's web page or a repository's landing page."""

from msgspec.structs import replace

from refld.errors import NotAPaperError
from refld.readers.html.meta_tags import (
    parse_author_tags,
    parse_page_details,
    parse_reference_tags,
    parse_work_metadata,
    read_meta_tags,
)
from refld.readers.html.reference_list import extract_entries, has_list_heading
from refld.readers.html.text import extract_notes, remove_non_content_elements, render_page_text
from refld.readers.passage_builder import PassageBuilder
from refld.records.documents import Document
from refld.records.references import RawReference
from refld.text.folding import fold_to_alphanumeric
from refld.text.markup import find_first_text, parse_html


def read_html(content: bytes) -> Document:
    """Parse the HTML `content`.

    Raise `NotAPaperError` if it has no `citation_*` tags, reference list or notes.
    """
    page = parse_html(content)
    tags = read_meta_tags(page)
    details, byline_details = parse_page_details(page, tags), parse_author_tags(page)
    remove_non_content_elements(page)
    is_paper = "citation_title" in tags or has_list_heading(page)
    builder = PassageBuilder()
    notes = extract_notes(page)
    visible, targets = extract_entries(page)
    tagged = parse_reference_tags(tags.get("citation_reference", []))
    if not (is_paper or visible or tagged or notes):
        raise NotAPaperError("a web page with neither citation tags nor references")
    work, byline = parse_work_metadata(tags)
    if work.title is None:
        work = replace(work, title=find_first_text(page, ".//h1[@class='title']", "head/title"))
    render_page_text(page, builder, targets, notes)
    entries = tuple(_select_entries(visible, tagged))
    return builder.populate_document(
        Document(
            "html",
            entries=entries,
            work=work,
            byline=byline,
            details=details,
            byline_details=byline_details,
        )
    )


def _select_entries(visible: list[RawReference], tagged: list[RawReference]) -> list[RawReference]:
    """Merge `visible` entries, which citations link to, with `tagged` ones, which have fields."""
    if len(visible) != len(tagged):
        return max(visible, tagged, key=len)
    return [_merge_entries(*pair) for pair in zip(visible, tagged, strict=True)]


def _merge_entries(visible: RawReference, tagged: RawReference) -> RawReference:
    work = tagged.work
    if not (work and work.title and any(span.label == "author" for span in tagged.spans)):
        return visible
    if fold_to_alphanumeric(work.title)[:40] not in fold_to_alphanumeric(visible.text):
        return visible
    return replace(tagged, marker=visible.marker, key=visible.key)
