"""Reads a volume's title and editors from its front matter."""

from msgspec.structs import replace

from refld.extraction.layout.blocks import (
    get_visible_lines,
    group_into_blocks,
    join_line_texts,
    replace_superscripts,
)
from refld.extraction.normalisation.names import split_names
from refld.extraction.volumes import cues
from refld.records.layout import LazyPages, Page
from refld.records.works import Work
from refld.text.metadata_fields import parse_name_fields
from refld.text.patterns import compile_lazily

_MAX_TITLE_PAGE_COUNT = 4
_MAX_EDITOR_LINE_COUNT = 4
_COPYRIGHT_YEAR_PATTERN = compile_lazily(r"(?:©|Copyright)\D{0,60}\b((?:19|20)\d\d)\b")


def describe_volume(header_work: Work, front_pages: LazyPages) -> Work:
    """Return the volume whose pages before the first paper are `front_pages`.

    `header_work` is their header, read as a paper's. Its type is that of the contributions.
    """
    title_pages = [page for page in front_pages[:_MAX_TITLE_PAGE_COUNT] if page.lines]
    if not title_pages:
        return Work()
    names = next(filter(None, map(_find_editor_names, title_pages)), [])
    title = _find_title(title_pages[0])
    text = "\n".join(line.text for page in title_pages for line in page.lines)
    year_match = _COPYRIGHT_YEAR_PATTERN.search(text)
    work = replace(
        header_work,
        title=title,
        authors=(),
        editors=parse_name_fields(names, split_names),
        year=int(year_match[1]) if year_match else header_work.year,
        first_page=None,
        last_page=None,
    )
    if cues.PROCEEDINGS_PATTERN.search(join_line_texts(title_pages[0].lines)):
        return replace(work, type="conference-paper", container=title)
    if names and not work.container and ("ISBN" in text or "ISSN" not in text):
        return replace(work, type="chapter", container=title)
    return work


def _find_title(page: Page) -> str | None:
    """Return the block of `page` in the largest font, unless it is a heading of front matter."""
    blocks = group_into_blocks(get_visible_lines(page))
    title = join_line_texts(max(blocks, key=lambda block: block[0].font_size, default=()))
    is_heading = cues.has_contents_heading(title) or (
        cues.FRONT_MATTER_TITLE_PATTERN.search(title) and not title.lower().startswith("proc")
    )
    return None if is_heading else title or None


def _find_editor_names(page: Page) -> list[str]:
    """Return the names on or after the line of `page` that announces editors, or else before it."""
    texts = [replace_superscripts(line, ",") for line in get_visible_lines(page)]
    index = next((i for i, text in enumerate(texts) if cues.EDITORS_PATTERN.search(text)), None)
    if index is None:
        return []
    bylines = [cues.split_byline(cues.EDITORS_PATTERN.sub("", text).strip()) for text in texts]
    if not bylines[index]:
        index += 1 if any(bylines[index + 1 : index + 2]) else -1
    start = end = max(index, 0)
    while start > max(index - _MAX_EDITOR_LINE_COUNT, 0) and bylines[start - 1]:
        start -= 1
    while end < min(index + _MAX_EDITOR_LINE_COUNT, len(texts)) and bylines[end]:
        end += 1
    return [name for byline in bylines[start:end] for name in byline]
