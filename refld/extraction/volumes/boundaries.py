"""Decides whether a file is a volume, and on which pages its contributions start."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from refld.extraction.bibliography.headings import has_list_heading
from refld.extraction.volumes import cues
from refld.extraction.volumes.first_pages import (
    MIN_FIRST_PAGE_SCORE,
    FirstPage,
    may_be_first_page,
    score_first_page,
)
from refld.records.layout import LazyPages
from refld.text.folding import extract_words, fold_to_alphanumeric

MIN_VOLUME_PAGE_COUNT = 4
_MAX_TITLE_PAGE_INDEX = 4
_MAX_CONTENTS_PAGE_INDEX = 30
_MAX_CONTENTS_PAGE_COUNT = 12
_MIN_BODY_TEXT_LENGTH = 700  # characters; title pages and part dividers have fewer
_MIN_LISTED_TITLE_LENGTH = 15
_MIN_CERTAIN_PAPER_COUNT = 4
_MIN_CERTAIN_SCORE = 8
_POSITION_SCORE = 1  # for a page that opens the file, is listed or follows a reference list
_UNCLEAR_MESSAGE = "this may be a volume with papers that start on pages"
_CONTENTS_ENTRY_PATTERN = re.compile(r"[ .\t]\d{1,4}[ \t]*$|^\d{1,4}[ \t]+\D", re.MULTILINE)


class VolumeLayout(Struct, frozen=True):
    """The page indices of each contribution, which are none if the file is one work."""

    contributions: tuple[range, ...] = ()
    warnings: tuple[str, ...] = ()
    is_certain: bool = False  # even if the contributions cite nothing


def find_contributions(pages: LazyPages) -> VolumeLayout:
    """Return the contributions in `pages`. Only pages whose text suggests a header are laid out."""
    if len(pages) < MIN_VOLUME_PAGE_COUNT:
        return VolumeLayout()
    texts = [pages.get_page_text(index) for index in range(len(pages))]
    candidates = list(_iter_candidates(pages, texts))
    doubtful_pages = [
        page
        for page in candidates
        if page.score == MIN_FIRST_PAGE_SCORE - 1 and _follows_list(texts, page.index)
    ]
    if not any(page.score >= MIN_FIRST_PAGE_SCORE for page in candidates):
        numbers = _format_page_numbers(doubtful_pages)
        warning = f"{_UNCLEAR_MESSAGE} {numbers}; it is kept as one work"
        return VolumeLayout((), (warning,) if len(doubtful_pages) > 2 else ())
    starts = _select_starts(pages, texts, candidates)
    ends = [*(page.index for page in starts[1:]), len(pages)]
    ranges = [_trim_range(texts, page.index, end) for page, end in zip(starts, ends, strict=False)]
    # One page may be a cover sheet, or a translation of the header.
    if len(starts) < _MIN_CERTAIN_PAPER_COUNT and sum(len(indices) > 1 for indices in ranges) < 2:
        return VolumeLayout()
    front_texts = texts[: min(starts[0].index, _MAX_TITLE_PAGE_INDEX)]
    front_text = "\n".join(front_texts) or texts[0] * (len(texts[0]) < 2 * _MIN_BODY_TEXT_LENGTH)
    is_edited = bool(cues.EDITORS_PATTERN.search(front_text))
    is_thesis = not is_edited and cues.THESIS_PATTERN.search(front_text)
    if is_thesis and (_has_main_author(starts, 0.5) or len(starts) < _MIN_CERTAIN_PAPER_COUNT):
        return VolumeLayout()
    is_collection = is_edited or (not starts[0].index and len(starts) >= _MIN_CERTAIN_PAPER_COUNT)
    if not is_collection and _has_main_author(starts, 1):
        numbers = _format_page_numbers(starts)
        warning = (
            f"{_UNCLEAR_MESSAGE} {numbers}; it is kept as one work because they share an author"
        )
        list_count = sum(_has_list(texts[indices.start : indices.stop]) for indices in ranges)
        return VolumeLayout((), (warning,) if list_count > 1 else ())
    doubtful_pages = [page for page in doubtful_pages if page.index > starts[0].index]
    warning = (
        f"more papers of this volume may start on pages {_format_page_numbers(doubtful_pages)}"
    )
    is_certain = (
        sum(page.score >= _MIN_CERTAIN_SCORE for page in starts) >= _MIN_CERTAIN_PAPER_COUNT
    )
    return VolumeLayout(tuple(ranges), (warning,) if doubtful_pages else (), is_certain)


def _iter_candidates(pages: LazyPages, texts: Sequence[str]) -> Iterator[FirstPage]:
    """Yield the pages after the first that have a title and a byline or an abstract."""
    contents_indices = _find_contents(texts)
    listed_indices = _find_listed_pages(pages, texts, contents_indices)
    for index, text in enumerate(texts):
        is_listed = index in listed_indices
        if (
            not index
            or index in contents_indices
            or not may_be_first_page(text, is_listed=is_listed)
        ):
            continue
        if page := score_first_page(pages[index]):
            is_expected = is_listed or _follows_list(texts, index)
            yield replace(page, score=page.score + _POSITION_SCORE * is_expected)


def _select_starts(
    pages: LazyPages, texts: Sequence[str], candidates: Sequence[FirstPage]
) -> list[FirstPage]:
    """Return the first page of each paper, without front matter and repeated headers."""
    accepted = [page for page in candidates if page.score >= MIN_FIRST_PAGE_SCORE]
    has_front_matter = _is_title_page(texts[0]) or _find_contents(texts[: accepted[0].index])
    if not has_front_matter:
        opening_page = score_first_page(pages[0]) or FirstPage(0, "", (), 0)
        accepted.insert(0, replace(opening_page, score=opening_page.score + _POSITION_SCORE))
    starts: list[FirstPage] = []
    for page in accepted:
        if has_front_matter and not starts and _is_front_matter(page, texts[page.index]):
            continue
        if not starts or not (
            _repeats_header(starts[-1], page, texts) or _is_author_note(starts[-1], page, texts)
        ):
            starts.append(page)
    return starts or accepted[:1]


def _is_title_page(text: str) -> bool:
    if cues.has_abstract(text):
        return False
    return len(text) < _MIN_BODY_TEXT_LENGTH


def _is_front_matter(page: FirstPage, text: str) -> bool:
    return _is_title_page(text) or bool(
        cues.FRONT_MATTER_TITLE_PATTERN.search(page.title)
        or (
            "ISBN" in text and cues.EDITORS_PATTERN.search(text) and page.score < _MIN_CERTAIN_SCORE
        )
    )


def _repeats_header(previous: FirstPage, page: FirstPage, texts: Sequence[str]) -> bool:
    """Return whether `page` follows the cover sheet of `previous`, or translates or extends it."""
    title, previous_title = map(fold_to_alphanumeric, (page.title, previous.title))
    family_names, previous_names = map(_get_family_names, (page, previous))
    has_same_authors = bool(family_names) and family_names <= previous_names
    has_other_authors = family_names and previous_names and family_names.isdisjoint(previous_names)
    if has_same_authors and page.names[0].isascii() != previous.names[0].isascii():
        return True
    if title == previous_title and not has_other_authors:
        return has_same_authors or page.index - previous.index <= 2
    return page.index - previous.index <= 2 and (
        not _has_list(texts[previous.index : page.index])
        and (has_same_authors or title in fold_to_alphanumeric(texts[previous.index]))
    )


def _is_author_note(previous: FirstPage, page: FirstPage, texts: Sequence[str]) -> bool:
    """Return whether `page` names the authors of `previous` between its body and its list."""
    return (
        page.score < _MIN_CERTAIN_SCORE - 1
        and not _get_family_names(page).isdisjoint(extract_words(texts[previous.index]))
        and not _has_list(texts[previous.index : page.index])
        and _has_list(texts[page.index : page.index + 2])
    )


def _get_family_names(page: FirstPage) -> set[str]:
    return {word for name in page.names for word in extract_words(name)[-1:]}


def _has_main_author(starts: Sequence[FirstPage], min_share: float) -> bool:
    """Return whether one name is in `min_share` of the bylines of `starts`."""
    bylines = [names for page in starts if (names := _get_family_names(page))]
    counts = Counter(name for names in bylines for name in names)
    return max(counts.values(), default=0) >= min_share * len(bylines) and len(bylines) > 1


def _follows_list(texts: Sequence[str], index: int) -> bool:
    return has_list_heading("\n".join(texts[max(index - 3, 0) : index]))


def _has_list(texts: Sequence[str]) -> bool:
    return any(map(has_list_heading, texts))


def _find_contents(texts: Sequence[str]) -> range:
    """Return the indices of the pages of the table of contents."""
    for start, text in enumerate(texts[:_MAX_CONTENTS_PAGE_INDEX]):
        if cues.has_contents_heading(text[:200]) and _has_contents_entries(text):
            end, limit = start + 1, min(start + _MAX_CONTENTS_PAGE_COUNT, len(texts))
            while end < limit and _has_contents_entries(texts[end]):
                end += 1
            return range(start, end)
    return range(0)


def _has_contents_entries(text: str) -> bool:
    entry_count = len(_CONTENTS_ENTRY_PATTERN.findall(text))
    return entry_count >= max(2, text.count("\n") / 6) and not cues.has_abstract(text)


def _find_listed_pages(pages: LazyPages, texts: Sequence[str], contents_indices: range) -> set[int]:
    """Return the pages that open with a title from their bookmark or the table of contents.

    Printed page numbers are not used, because they may restart or be offset.
    """
    contents = fold_to_alphanumeric(" ".join(texts[index] for index in contents_indices))
    bookmarks = pages.read_bookmarks()
    listed_indices, seen_titles = set(), set()
    for index in range(contents_indices.stop, len(texts)) if contents else bookmarks:
        listed_text = contents + fold_to_alphanumeric(bookmarks.get(index, ""))
        for title in map(fold_to_alphanumeric, texts[index].split("\n", 3)[:3]):
            is_new = len(title) >= _MIN_LISTED_TITLE_LENGTH and title not in seen_titles
            if is_new and title in listed_text:
                seen_titles.add(title)  # a repetition is a running header
                listed_indices.add(index)
    return listed_indices


def _trim_range(texts: Sequence[str], start: int, end: int) -> range:
    """Return the pages from `start` to `end` without a final index, blank pages or dividers."""
    if end == len(texts):
        indices = range(start + 1, end)
        end = next((i for i in indices if cues.BACK_MATTER_PATTERN.search(texts[i][:80])), end)
    while end > start + 1 and cues.DIVIDER_PATTERN.fullmatch(texts[end - 1].strip()):
        end -= 1
    return range(start, end)


def _format_page_numbers(pages: Sequence[FirstPage]) -> str:
    return ", ".join(str(page.index + 1) for page in pages)
