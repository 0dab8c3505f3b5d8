"""Gives each ORCID in a page's text or hyperlinks to its author, or to none."""

import re
from collections.abc import Iterator, Sequence

from refld.extraction.header.affiliations import find_named_authors
from refld.extraction.header.byline import BylineItem
from refld.records.layout import OrcidLink, Page, TextLine
from refld.text.folding import extract_words, fold_text
from refld.text.identifiers import find_orcid

_ORCID_PATTERN = re.compile(
    r"(000\d(?: ?[-−–‐] ?\d{4}){2} ?[-−–‐] ?\d{3}[\dX])(?: ?\(([^()\d]{3,60})\))?"
)
_MAX_MARK_LETTER_COUNT = 4  # between a name and its icon: marks such as "a,b", or "iD"
_MAX_CELL_LINE_COUNT = 7


def assign_orcids(
    authors: Sequence[BylineItem], page: Page, links: Sequence[OrcidLink]
) -> tuple[dict[int, str], set[str]]:
    """Return the ORCID for each index of `authors` that has one, and the ORCIDs left over.

    They come from the text of `page` and from its `links`. An ORCID with two possible authors, or
    an author with two ORCIDs, gives no assignment.
    """
    claims = [*_iter_link_claims(authors, links), *_iter_text_claims(authors, page)]
    pairs = {(index, orcid) for index, orcid in claims if index is not None}
    orcids = {
        index: orcid
        for index, orcid in pairs
        if sum(index == other_index or orcid == other for other_index, other in pairs) == 1
    }
    return orcids, {orcid for _, orcid in claims} - set(orcids.values())


def _fold_letters(text: str) -> str:
    return re.sub("[^a-z]", "", fold_text(text))


def _find_last_author(
    text: str, authors: Sequence[BylineItem], indexes: Sequence[int]
) -> int | None:
    """Return the one of `indexes` of `authors` whose name ends `text`, apart from marks."""
    letters = _fold_letters(text)
    scores = {}
    for index in indexes:
        words = [_fold_letters(word) for word in authors[index].text.split()]
        for key in ("".join(words[start:]) for start in range(len(words))):
            position = letters.rfind(key) if key else -1
            if position >= 0 and len(letters) - position - len(key) <= _MAX_MARK_LETTER_COUNT:
                scores[index] = position + len(key), len(key)
                break
    best_indexes = [index for index in scores if scores[index] == max(scores.values())]
    return best_indexes[0] if len(best_indexes) == 1 else None


def _iter_link_claims(
    authors: Sequence[BylineItem], links: Sequence[OrcidLink]
) -> Iterator[tuple[int | None, str]]:
    """Yield the index of the author beside each of `links`, and its ORCID."""
    if not (authors and links):
        return
    first_line = authors[0].cell.line
    is_icon_first = any(
        first_line.top < link.bottom
        and link.top < first_line.bottom
        and not _fold_letters(link.preceding_text)
        and len(_fold_letters(link.text)) <= 2
        for link in links
    )
    for link in links:
        is_name_linked = len(_fold_letters(link.text)) > _MAX_MARK_LETTER_COUNT
        if is_icon_first and not is_name_linked:
            letters = _fold_letters(link.following_text)
            matches = [
                index
                for index, author in enumerate(authors)
                if letters.startswith(_fold_letters(author.text)[:14])
            ]
            yield matches[0] if len(matches) == 1 else None, link.orcid
            continue
        has_address = bool(re.search(r"(?i)orcid|\d{4}", link.text))
        text = link.preceding_text + ("" if has_address or not is_name_linked else link.text)
        text = re.sub(r"(?i)(?:https?://)?orcid\S*(?: id\W*)?\s*$", "", text)
        indexes_in_line = [
            index
            for index, author in enumerate(authors)
            if author.tokens[-1].cell.line.top < link.bottom
            and link.top < author.tokens[-1].cell.line.bottom
        ]
        yield _find_last_author(text, authors, indexes_in_line or range(len(authors))), link.orcid


def _iter_text_claims(
    authors: Sequence[BylineItem], page: Page
) -> Iterator[tuple[int | None, str]]:
    """Yield each printed ORCID with the author that is named after it, before it or above it."""
    for line in page.lines:
        start = 0
        for match in _ORCID_PATTERN.finditer(line.text) if "000" in line.text else ():
            orcid = find_orcid(re.sub(r" ?[-−–‐] ?", "-", match[1]))
            preceding_text, start = line.text[start : match.start()], match.end()
            if not orcid:
                continue
            preceding_text = re.sub(
                r"(?i)\S*@\S*|(?:https?://)?orcid\S*(?: id\b)?", "", preceding_text
            )
            if match[2]:
                matches = find_named_authors(match[2], authors)
                yield matches[0] if len(matches) == 1 else None, orcid
            elif extract_words(preceding_text):
                yield _find_last_author(preceding_text, authors, range(len(authors))), orcid
            elif len(_ORCID_PATTERN.findall(line.text)) == 1 and "\t" not in line.text:
                yield _find_author_above(line, authors), orcid
            else:
                yield None, orcid


def _find_author_above(line: TextLine, authors: Sequence[BylineItem]) -> int | None:
    """Return the index of the only one of `authors` in the cell that `line` ends."""
    candidates = {
        index: author.cell.line.top
        for index, author in enumerate(authors)
        if 0 < line.top - author.cell.line.top < 1.3 * _MAX_CELL_LINE_COUNT * line.font_size
        and author.cell.left < line.right
        and line.left < author.cell.right
    }
    nearest = [
        index
        for index, top in candidates.items()
        if top > max(candidates.values()) - 2.2 * line.font_size
    ]
    return nearest[0] if len(nearest) == 1 else None
