"""Collects the year, the venue and the identifiers of a paper from its labelled pages."""

import re

from msgspec.structs import replace

from refld.extraction.header.doi import find_document_doi
from refld.extraction.header.pages import FrontMatter, HeaderPage
from refld.extraction.header.publication_info import PublicationInfoExtractor, parse_arxiv_watermark
from refld.extraction.header.title import format_title
from refld.extraction.layout.blocks import get_visible_lines
from refld.records.documents import SegmentationResult
from refld.records.references import TagFunction
from refld.records.works import Work
from refld.text.folding import fold_to_alphanumeric

_BODY_START_CUES = ("abstract", "keywords", "introduction", "background")


def extract_publication_info(
    front_matter: FrontMatter,
    title_page: HeaderPage,
    title: str,
    segmentation: SegmentationResult,
    tag_references: TagFunction,
) -> tuple[Work, str | None]:
    """Return the year, the venue and the identifiers of the paper, and its self-citation."""

    def build_extractor(header_page: HeaderPage, *, has_title: bool) -> PublicationInfoExtractor:
        page = header_page.page
        excluded_lines = {
            id(line)
            for segment in header_page.get_segments("body", "abstract")
            if len(segment.lines) > 2 and not _has_notice(segment.text)
            for line in segment.lines
        }
        lines = tuple(
            line
            for index, line in enumerate(page.lines)
            if id(line) not in excluded_lines
            and (page.number, index) not in segmentation.used_lines
        )
        title_lines = tuple(line for each in header_page.title for line in each.lines if has_title)
        body_text_top = next(
            (each.lines[0].top for each in header_page.segments if each.cue in _BODY_START_CUES),
            title_lines[0].top if title_lines else 0,
        )
        visible_lines = get_visible_lines(replace(page, lines=lines))
        return PublicationInfoExtractor(visible_lines, title, title_lines, body_text_top)

    def extract_work(extractor: PublicationInfoExtractor) -> Work:
        return replace(extractor.extract_metadata(tag_references), doi=find_document_doi(extractor))

    extractor = build_extractor(title_page, has_title=True)
    work, next_index = extract_work(extractor), title_page.index + 1
    is_cover_sheet = extractor.self_citation and not title_page.has_body_text
    if is_cover_sheet and not work.doi and next_index < front_matter.page_count:
        front_matter.label_page(next_index)
    for header_page in front_matter.labelled_pages.values():
        if header_page is not title_page:
            other_title = fold_to_alphanumeric(format_title(header_page.title, None))
            has_title = other_title[:30] == fold_to_alphanumeric(title)[:30]
            other_extractor = build_extractor(header_page, has_title=has_title)
            if has_title or other_extractor.self_citation:
                work = work.fill_missing_fields(extract_work(other_extractor))
    if not (work.doi or work.container):
        work = parse_arxiv_watermark(front_matter.get_page_text(0)).fill_missing_fields(work)
    return work, extractor.self_citation


def _has_notice(text: str) -> bool:
    """Return whether `text` has a copyright sign or the start of a DOI."""
    return "©" in text or ("10." in text and re.search(r"10\.\d{4}", text) is not None)
