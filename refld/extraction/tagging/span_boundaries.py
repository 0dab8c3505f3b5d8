"""Corrects the boundary between two fields, where the evidence is beyond the CRF's features.

A rule takes the previous spans, the text, and the offsets of the next field. It may change the last
span, and returns the next field's start.
"""

from collections.abc import Callable

from refld.records.references import FieldLabel, Span
from refld.text.gazetteers import load_gazetteer
from refld.text.patterns import compile_lazily

type BoundaryRule = Callable[[list[Span], str, int, int], int]

_NAME_AND_TITLE_PATTERN = compile_lazily(
    r"(\w{3,}) (?:\w\. )*\w{2,}, (\w{3,} (?:and|und|et) \w{3,})"
)
# In a list with family names first, a word after the last initials is no name.
_WORD_AFTER_INITIALS_PATTERN = compile_lazily(
    r"(?:[A-Z], [\w-]+ [A-Z]{1,3}\.|\.[,;] [\w-]{3,},(?: [A-Z]\.)+|^[\w-]{3,},(?: [A-Z]\.){2,})"
    r" ([A-Z][a-z]{3,})$"
)
_CLOSING_QUOTE_PATTERN = compile_lazily(r"[,.]?”[,.]? (?:[Ii]n:? )?(?=\w)")
_SERIES_NUMBER_PATTERN = compile_lazily(r"[.,] (?:[Nn]umber|[Nn]o\.) (\d+) in$")
_OPEN_QUOTATION_PATTERN = compile_lazily(r", [‘“«„] ?(?=\w[^’”»“]*$)")


def _move_title_out_of_authors(spans: list[Span], text: str, start: int, end: int) -> int:
    """Handle "Roe A, Poe B. Salt: Trade", "A. Roe, ‘Salt: Trade’" and "Ann Roe, Salt and Silver:
    Trade".
    """
    authors = spans[-1]
    if text[authors.end : start] in (" ", ": ") and text[authors.end - 1].islower():
        match = _WORD_AFTER_INITIALS_PATTERN.search(text, authors.start, authors.end)
        if match:
            spans[-1] = Span(authors.start, match.start(1) - 1, "author", authors.confidence)
            return match.start(1)
    if not text.startswith((": ", ". ", "; "), authors.end):
        return start
    if (quotation_start := _move_open_quotation_to_title(spans, text, start, end)) < start:
        return quotation_start
    if text[authors.end] != ":":
        return start
    match = _NAME_AND_TITLE_PATTERN.fullmatch(text, authors.start, authors.end)
    if not (match and match[1].lower() in load_gazetteer("given-names")):
        return start
    spans[-1] = Span(authors.start, match.start(2) - len(", "), "author", authors.confidence)
    return match.start(2)


def _move_open_quotation_to_title(spans: list[Span], text: str, start: int, end: int) -> int:
    """Handle a title whose opening quotation mark is inside the previous field."""
    previous = spans[-1]
    quotation = _OPEN_QUOTATION_PATTERN.search(text, previous.start, previous.end)
    if quotation is None:
        return start
    spans[-1] = Span(previous.start, quotation.start(), previous.label, previous.confidence)
    return quotation.end()


def _merge_authors_into_editors(spans: list[Span], text: str, start: int, end: int) -> int:
    """Handle a list of editors whose label changes inside the last name: "A. Roe, B. | Poe"."""
    is_inside_name = (
        text[spans[-1].end : start] == " "
        and text[start:end].istitle()
        and " " not in text[start:end]
    )
    return spans.pop().start if is_inside_name else start


def _extend_over_elision(spans: list[Span], text: str, start: int, end: int) -> int:
    """Handle a name that ends in an elided word: "université d’ | Orléans"."""
    previous = spans[-1]
    if not text.endswith((" d’", " d'"), 0, start):
        return start
    spans[-1] = Span(previous.start, end, previous.label, previous.confidence)
    return end


def _extend_over_country(spans: list[Span], text: str, start: int, end: int) -> int:
    """Handle a country that is labelled as the publisher: "Valletta, | Malta"."""
    place = spans[-1]
    if text[place.end : start] != ", " or text[start:end].lower() not in load_gazetteer("regions"):
        return start
    spans[-1] = Span(place.start, end, "location", place.confidence)
    return end


def _move_title_out_of_container(spans: list[Span], text: str, start: int, end: int) -> int:
    """Handle a container that starts before the title's closing quotation mark."""
    title = spans[-1]
    if text.endswith((" on", " of"), start, end) and text[title.end : start] == ", ":
        return _move_subject_to_journal(spans, text, start)
    if text[start - 2] in "?!" and text[title.start - 1] != "“":
        return _move_subtitle_to_title(spans, text, start, end)
    if text[title.start - 1] != "“" or "”" in text[title.start : start]:
        return start
    match = _CLOSING_QUOTE_PATTERN.search(text, start, end)
    if match is None or "“" in text[title.start : match.start()]:
        return start
    spans[-1] = Span(title.start, match.start(), "title", title.confidence)
    return match.end()


def _move_subject_to_journal(spans: list[Span], text: str, start: int) -> int:
    """Handle an inverted journal name: "Tides. Ocean Engineering, | IEEE Journal of"."""
    title = spans[-1]
    if (title_end := text.rfind(". ", title.start, title.end)) < 0:
        return start
    spans[-1] = Span(title.start, title_end, "title", title.confidence)
    return title_end + len(". ")


def _move_number_out_of_container(spans: list[Span], text: str, start: int, end: int) -> int:
    """Handle BibTeX's "Tides. Number 12 in | LNCS"."""
    book = spans[-1]
    if text.endswith(" in", 0, book.end) and (
        match := _SERIES_NUMBER_PATTERN.search(text, book.start + 1, book.end)
    ):
        spans[-1] = Span(book.start, match.start(), book.label, book.confidence)
        spans.append(Span(*match.span(1), "volume", book.confidence))
    return start


def _move_subtitle_to_title(spans: list[Span], text: str, start: int, end: int) -> int:
    """Handle the subtitle after a question in "Why? Tides at sea. Revista Naval"."""
    subtitle, separator, journal = text[start:end].partition(". ")
    if subtitle.count(" ") < 2 or _has_venue_word(subtitle) or not _has_venue_word(journal):
        return start
    spans[-1] = Span(spans[-1].start, start + len(subtitle), "title", spans[-1].confidence)
    return start + len(subtitle + separator)


def _has_venue_word(text: str) -> bool:
    return not load_gazetteer("venue-types").isdisjoint(text.lower().split())


BOUNDARY_RULES: dict[tuple[FieldLabel, FieldLabel], BoundaryRule] = {
    ("author", "title"): _move_title_out_of_authors,
    ("identifier", "title"): _move_open_quotation_to_title,
    ("author", "editor"): _merge_authors_into_editors,
    ("organization", "location"): _extend_over_elision,
    ("publisher", "location"): _extend_over_elision,
    ("location", "publisher"): _extend_over_country,
    ("booktitle", "series"): _move_number_out_of_container,
    ("conference", "series"): _move_number_out_of_container,
    ("title", "journal"): _move_title_out_of_container,
    ("title", "booktitle"): _move_title_out_of_container,
}
