"""Parses the numbering of journals that number articles, or that letter their sections."""

import re
from collections.abc import Mapping

from refld.extraction.normalisation.volume_pages import parse_volume_issue_pages
from refld.text.patterns import compile_lazily

_KEYWORD_AND_NUMBER_PATTERN = compile_lazily(
    r"\b(?:Art(?:icle|\.) (?i:no\.?|number|id)|Paper No\."
    r"|Article(?:(?<=[\d)][,.:] Article)|(?<=:Article))):? "
    r"([A-Za-z]{0,2}\d+(?:\.\d+)?)\b(?![-–]\d)"
)
_PAGE_COUNT_PATTERN = compile_lazily(r"\b\d+ (?:pp\b|pages)")
# "112:1–112:14" is pages 1 to 14 of article 112.
_PREFIXED_RANGE_PATTERN = compile_lazily(r"(?<![\d:])(\d{1,6}):1 ?[-–—]{1,2} ?\1:\d+")
_ARTICLE_NUMBER_PATTERN = compile_lazily(r"e[a-z]{0,3}\d{3,}|[A-Z]?0\d{3,}|[A-Z]?\d{6,}|[A-Z]\d{5}")
_MIN_ARTICLE_NUMBER_LENGTH = 4
_LETTERED_VOLUME_PATTERN = compile_lazily(r"([A-G]) ?(\d{1,4})")

type Numbering = tuple[str | None, str | None, str | None, str | None, str | None]


def parse_numbering(fields: Mapping[str, str], numbering_text: str) -> Numbering:
    """Return the article number, volume, issue, first and last page.

    An article number is also the first page, unless a page range is given too.
    """
    match = None
    if "Art" in numbering_text or "Paper N" in numbering_text:
        match = _KEYWORD_AND_NUMBER_PATTERN.search(numbering_text)
    if match is None and ":1" in numbering_text:
        match = _PREFIXED_RANGE_PATTERN.search(numbering_text)
    if match:
        return _parse_around_article_number(fields, match)
    volume, issue, first_page, last_page = parse_volume_issue_pages(fields, numbering_text)
    is_article_number = (
        last_page is None
        and first_page is not None
        and len(first_page) >= _MIN_ARTICLE_NUMBER_LENGTH
        and _ARTICLE_NUMBER_PATTERN.fullmatch(first_page)
    )
    return first_page if is_article_number else None, volume, issue, first_page, last_page


def move_section_letter(journal: str, volume: str | None) -> tuple[str, str | None]:
    """Return "Phys. Lett. B" and "568" for the `journal` "Phys. Lett" and the `volume` "B568".

    If `volume` is None, it may be the last word of `journal`.
    """
    if volume is None:
        match = re.search(rf"(?<=[ .]){_LETTERED_VOLUME_PATTERN.pattern}$", journal)
        return (journal[: match.end(1)], match[2]) if match else (journal, None)
    match = _LETTERED_VOLUME_PATTERN.fullmatch(volume)
    if match is None:
        return journal, volume
    if journal.endswith(f" {match[1]}"):
        return journal, match[2]
    return f"{journal}{'.' if '.' in journal else ''} {match[1]}", match[2]


def _parse_around_article_number(fields: Mapping[str, str], match: re.Match[str]) -> Numbering:
    number = match[1]
    other_text = _PAGE_COUNT_PATTERN.sub("", match.string.replace(match[0], "|"))
    other_fields = {label: value for label, value in fields.items() if value in other_text}
    volume, issue, first_page, last_page = parse_volume_issue_pages(other_fields, other_text)
    if first_page == "1" or last_page is None:
        first_page, last_page = number, None
    return number, volume, issue, first_page, last_page
