"""Scores the evidence that a page is the first page of a paper."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from msgspec import Struct

from refld.extraction.bibliography.headings import classify_list_heading
from refld.extraction.layout.blocks import (
    TextBlock,
    find_dominant_font_size,
    get_visible_lines,
    group_into_blocks,
    join_line_texts,
    replace_superscripts,
)
from refld.extraction.volumes import cues
from refld.records.layout import Page, TextLine
from refld.text.prose import is_prose

MIN_FIRST_PAGE_SCORE = 5
_MAX_HEADER_LINE_COUNT = 12  # of the unordered text, in which a byline is searched
_MAX_BYLINE_DISTANCE = 6  # lines below the title
_MAX_PRECEDING_PROSE_LINE_COUNT = 4  # a journal's masthead may have some
_MAX_TITLE_LINE_COUNT = 6
_MIN_TITLE_SIZE_RATIO = 1.15
_NON_TITLE_PATTERN = re.compile(
    r"\d+\.\d|(?:[A-Z]|[IVX]+)\.\s|(?i:fig(?:ure|\.)|table\b|appendix|supplementa|supporting inf"
    r"|acknowledg|about the authors?|authors?\W*$|contributors|bibliograph\w+\W*$|anhang|annexe?\b"
    r"|author(?:s'|s’)? (?:contrib|quer|response|bio|info)|(?:open )?peer review|referee report"
    r"|declaration of (?:comp|conf|int)|reviewer report"
    r"|how to cite|anschrift|(?:list of )?abbreviations|abkürzung)"
)


class FirstPage(Struct, frozen=True):
    """A page with a title, and the weight of the evidence that a paper starts there."""

    index: int
    title: str
    names: tuple[str, ...]  # in its byline
    score: int


def may_be_first_page(text: str, *, is_listed: bool) -> bool:
    """Return whether a page with the unordered `text` is worth laying out.

    `is_listed` says that a bookmark or the table of contents names the page.
    """
    lines = text.split("\n", _MAX_HEADER_LINE_COUNT)[:_MAX_HEADER_LINE_COUNT]
    # The first line is skipped because running headers name the authors.
    if cues.has_abstract(text) or any(map(cues.split_byline, lines[1:])):
        return True
    has_affiliation = cues.has_affiliation_keyword("\n".join(lines)) and any(
        map(cues.is_affiliation, lines)
    )
    cue_count = is_listed + cues.has_introduction(text) + ("@" in text) + has_affiliation
    # Without an abstract, `score_first_page` requires a byline.
    return cue_count > 1 or (cue_count == 1 and _may_have_byline(text))


def _may_have_byline(text: str) -> bool:
    """Return whether a line of the unordered `text` is a byline, or starts with a name.

    Only layout separates names that are side by side, and removes their superscripts.
    """
    return any(
        cues.split_byline(line, next_line=next_line)
        or cues.split_byline(" ".join(line.split()[:2]), may_be_heading=True)
        for line, next_line in pairwise(f"{text}\n".split("\n"))
        if cues.may_have_names(line)
    )


def score_first_page(page: Page) -> FirstPage | None:
    """Return the best title of `page` with its score, or None if it has no title."""
    lines = get_visible_lines(page)
    body_size = find_dominant_font_size(lines)
    candidates = []
    for block in _iter_title_blocks(lines, page.height, body_size):
        title = join_line_texts(block)
        below = [line for line in lines if line.top > block[-1].top + 1]
        above = [line for line in lines if line.top < block[0].top - 1]
        # The line at the top of the page may be a running header.
        is_near = above and block[0].top - above[-1].top < 4 * above[-1].font_size
        names = _collect_names(below[:_MAX_BYLINE_DISTANCE]) or _collect_names(
            above[-2:] if is_near else above[1:][-2:]
        )
        text = "\n".join(line.text for line in below)
        has_abstract = cues.has_abstract(text)
        if not (names or has_abstract):
            continue
        has_affiliation = any(cues.is_affiliation(line.text) for line in (*below[:16], *below[-8:]))
        if not (names or has_affiliation):
            continue
        is_prominent = block[0].font_size >= _MIN_TITLE_SIZE_RATIO * body_size or (
            title.isupper() and title.count(" ") > 3
        )
        score = (
            2 * is_prominent
            + 3 * bool(names)
            + 2 * has_abstract
            + has_affiliation
            + bool(cues.has_introduction(text) or cues.IMPRINT_PATTERN.search(text))
            - (len(title) < 12)
            - 3 * title.partition(" ")[0].islower()
        )
        candidates.append(FirstPage(page.number - 1, title, tuple(names), score))
    return max(candidates, key=lambda candidate: candidate.score, default=None)


def _iter_title_blocks(
    lines: Sequence[TextLine], page_height: float, body_size: float
) -> Iterator[TextBlock]:
    """Yield the prominent blocks that precede the body text, largest first."""
    upper_lines = list(takewhile(lambda line: line.top <= 0.6 * page_height, lines))
    while upper_lines and not _is_prominent(upper_lines[-1], body_size):
        upper_lines.pop()
    title_lines, prose_count = [], 0
    for line in upper_lines:
        prose_count += abs(line.font_size - body_size) < 0.3 and is_prose(line.text)
        if prose_count > _MAX_PRECEDING_PROSE_LINE_COUNT or classify_list_heading(line.text[:80]):
            break
        if _is_prominent(line, body_size):
            title_lines.append(line)
    blocks = sorted(group_into_blocks(title_lines), key=lambda block: -block[0].font_size)
    for block in blocks[:3]:
        # A byline may have the font of the title.
        end = next((i for i, line in enumerate(block) if i and _collect_names([line])), len(block))
        text = join_line_texts(block[:end])
        if _NON_TITLE_PATTERN.match(text) or classify_list_heading(text[:80]) is not None:
            return
        is_sentence = text[-1:] in ".。-" and is_prose(text)
        if sum(map(str.isalpha, text)) > 3 and end <= _MAX_TITLE_LINE_COUNT and not is_sentence:
            yield block[:end]


def _is_prominent(line: TextLine, body_size: float) -> bool:
    return line.font_size > 1.07 * body_size or (
        line.font_size > 0.85 * body_size and (line.is_bold or line.text.isupper())
    )


def _collect_names(lines: Sequence[TextLine]) -> list[str]:
    texts = [replace_superscripts(line, ",") for line in lines]
    return [
        name
        for line, (text, next_text) in zip(lines, pairwise([*texts, ""]), strict=True)
        for name in cues.split_byline(
            text, next_line=next_text, may_be_heading=line.is_bold or line.text[:1].isdigit()
        )
    ]
