"""Parses the values of repositories' and publishers' metadata fields."""

import re
from collections.abc import Callable, Iterable
from string import ascii_letters

from refld.records.works import AgentName, WorkType
from refld.text.folding import fold_to_alphanumeric
from refld.text.patterns import build_year_pattern, compile_lazily

# The first matching keyword takes precedence: a "conference article" is not a journal article.
_WORK_TYPE_KEYWORDS: tuple[tuple[WorkType, str], ...] = (
    ("thesis", "thesis dissertation tesis"),
    ("preprint", "preprint"),
    ("conference-paper", "conference confproc inproceedings"),
    ("chapter", "chapter booksection bookpart incollection inbook"),
    ("report", "report workingpaper discussionpaper"),
    ("article", "article journal"),
    ("book", "book"),
    ("software", "software computerprogram"),
    ("dataset", "data"),
    ("webpage", "web online internetsite"),
)
_LIFE_DATES_PATTERN = compile_lazily(r",? ?\(?\d{4}\?? ?[-–] ?(?:\d{4}|\.+)?\)?\.?$")
_LIST_SEPARATOR_PATTERN = compile_lazily(r";|\|\||\n")


def infer_work_type(names: Iterable[str | None]) -> WorkType | None:
    """Return the work type of the first known one of `names` ("book_section"), or None."""
    for name in names:
        folded_name = fold_to_alphanumeric(name or "")
        for work_type, words in _WORK_TYPE_KEYWORDS:
            if any(word in folded_name for word in words.split()):
                return work_type
    return None


def extract_year(date: str | None) -> int | None:
    """Return the year in `date` ("2010-05-01", "20100501", "May 2010"), or None."""
    # A date field contains no page numbers, so the year of a medieval manuscript is accepted.
    year_pattern = build_year_pattern(min_year=1200)
    match = re.search(rf"(?<!\d)({year_pattern})(?:[01]\d[0-3]\d)?(?!\d)", date or "")
    return int(match[1]) if match else None


def parse_page_range(start: str | None, end: str | None = None) -> tuple[str | None, str | None]:
    """Return the first and last page.

    `start` is a range ("467-86"), or a page followed by `end`.
    """
    raw_text = "-".join(filter(None, (start, end)))[:100]
    match = re.search(r"\b([^\W\d]*\d\w*)(?: ?[-–—−]+ ?([^\W\d]*\d\w*))?", raw_text)
    if match is None:
        return None, None
    first, last = match.groups()
    return first, last and expand_last_page(first, last)


def expand_last_page(first: str, last: str) -> str | None:
    """Expand `last` with the prefix of `first`: 467-86 gives 486, S12-9 gives S19.

    Return None if the result precedes `first`.
    """
    digits = first.lstrip(ascii_letters)
    if not (last.isdecimal() and digits.isdecimal()):
        return last
    last = digits[: max(len(digits) - len(last), 0)] + last
    return first.removesuffix(digits) + last if int(last) >= int(digits) else None


def build_person_name(
    given: str | None, family: str | None, suffix: str | None = None, orcid: str | None = None
) -> tuple[AgentName, ...]:
    """Return a tuple of one name, or () if `given` and `family` are blank.

    If only one of them is set, it is the family name.
    """
    if not (given or family):
        return ()
    return (AgentName((family and given) or None, family or given, suffix or None, orcid=orcid),)


def parse_name_fields(
    fields: Iterable[str], split_names: Callable[[str], tuple[AgentName, ...]]
) -> tuple[AgentName, ...]:
    """Parse `fields`, which normally hold one name each in either order, with `split_names`."""
    names: list[AgentName] = []
    for field in (
        part.strip() for value in fields for part in _LIST_SEPARATOR_PATTERN.split(value)
    ):
        text = _LIFE_DATES_PATTERN.sub("", field)
        parsed_names = split_names(text) if text else ()
        family, *given = (part.strip() for part in text.split(","))
        # In a list, "Vega Soto, Ana Luz" could be two people. Here it is one.
        if len(parsed_names) == 2 and len(given) == 1 and not re.search(" and |&", text):
            parsed_names = build_person_name(given[0], family)
        names += parsed_names
    return tuple(names)
