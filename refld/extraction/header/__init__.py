"""Extracts the citing paper's own metadata from its first pages.

One CRF labels the segments of a page, and another the tokens of its names and affiliations.
"""

from msgspec.structs import replace

from refld.extraction.header.authors import build_authors
from refld.extraction.header.byline import group_tokens
from refld.extraction.header.details import extract_details
from refld.extraction.header.doubts import MIN_PROBABILITY, describe_doubt
from refld.extraction.header.language import detect_script
from refld.extraction.header.models import label_tokens, tokenise_byline
from refld.extraction.header.names import parse_names, select_names
from refld.extraction.header.pages import FrontMatter
from refld.extraction.header.publication import extract_publication_info
from refld.extraction.header.title import format_title
from refld.records.documents import Document, Header, SegmentationResult
from refld.records.references import TagFunction
from refld.records.works import NameSplitter

_NO_TITLE_WARNING = "no title was found on the first pages, so title and authors are missing"


def extract_header_metadata(
    document: Document,
    segmentation: SegmentationResult,
    tag_references: TagFunction,
    split_names: NameSplitter,
) -> Header:
    """Return the metadata on the first pages of `document`, and a warning for each doubtful value.

    The reference lines in `segmentation` are ignored. `tag_references` tags a self-citation, and
    `split_names` parses names.
    """
    if document.format == "list":
        return Header()
    front_matter = FrontMatter(document, segmentation)
    title_page = front_matter.find_title_page()
    title = title_page and format_title(title_page.title, document.embedded_metadata.title)
    if not (title_page and title):
        is_missing = document.format == "pdf" and not document.work.title
        return Header(warnings=(_NO_TITLE_WARNING,) if is_missing else ())
    if title_page.title[0].probability < MIN_PROBABILITY:
        return Header(warnings=() if document.work.title else (describe_doubt("title", title),))
    work, self_citation = extract_publication_info(
        front_matter, title_page, title, segmentation, tag_references
    )
    tokens = tokenise_byline(title_page.segments)
    label_tokens(tokens)
    items, script = group_tokens(tokens), detect_script(title)
    warnings: list[str] = []
    orcid_links = front_matter.read_orcid_links(title_page.index)
    authors = build_authors(
        items, title_page, orcid_links, script, split_names, self_citation, warnings
    )
    if document.work.authors:
        warnings.clear()
    advisors, editors = (
        tuple(parse_names([name.text for name in select_names(items, label, script)], split_names))
        for label in ("advisor", "editor")
    )
    details = extract_details(front_matter, title_page, warnings)
    return Header(
        replace(work, title=title, authors=authors, editors=() if authors else editors),
        replace(details, advisors=advisors),
        tuple(warnings),
    )
