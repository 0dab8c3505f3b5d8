"""Finds the years, locators, links and back references that show how complete a citation is."""

from refld.extraction.footnotes.keywords import PROSE_YEAR_PREFIXES, UNDATED_PATTERN
from refld.text import citation_patterns as patterns
from refld.text.patterns import compile_lazily

_INDICATOR_PATTERN = compile_lazily(
    r"(?=\b\w|[§¶(\[])(?:"  # the lookahead rejects most offsets quickly
    rf"(?P<back_reference>\b{patterns.SAME_WORK_PATTERN}|{patterns.EARLIER_NOTE_PATTERN}"
    rf"|{patterns.EARLIER_WORK_PATTERN})"
    r"|(?P<url>(?:https?:?//|www\.|10\.\d{4,5}/)\S+)"
    rf"|(?P<locator>{patterns.LOCATOR_PATTERN}|(?i:art|amend)\. [\dIVX])"
    r"|(?P<reporter>[A-Z][a-z]{0,4}[A-Z]\w{0,6} \d{1,3}, \d+"
    r"|\d{1,4} [A-Z][\w.]*+ (?:at )?\d{1,3}\b)"
    rf"|(?P<year>{patterns.CITATION_YEAR_PATTERN})"
    r"|(?P<number>(?<=[,”\"’»«] )\d{1,3}(?:[-–]\d{1,4})?(?= ?(?:ff?)?(?:[.;,)](?!\d)|$)))"
    rf"|(?P<undated>{UNDATED_PATTERN}))"
)


def find_indicators(text: str) -> list[tuple[int, str]]:
    """Return the offset and the type of each indicator in `text`. "In 1990" is no indicator."""
    return [
        (match.start(), match.lastgroup or "")
        for match in _INDICATOR_PATTERN.finditer(text)
        if match.lastgroup != "year" or not is_year_in_prose(text, match.start())
    ]


def is_year_in_prose(text: str, start: int) -> bool:
    """Return whether the year at `start` follows a word such as "in" or "since"."""
    preceding_text = text[max(start - 24, 0) : start]
    words = preceding_text.lower().split()
    is_spanish_date = len(words) > 2 and words[-1] == words[-3] == "de"
    return (
        bool(words)
        and preceding_text[-1].isspace()
        and words[-1] in PROSE_YEAR_PREFIXES
        and not is_spanish_date
    )
