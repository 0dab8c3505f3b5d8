"""Finds boundaries inside a field that the CRF misses, since its features see only nearby words."""

from refld.records.references import FieldLabel
from refld.text.gazetteers import load_gazetteer
from refld.text.patterns import MODERN_YEAR_PATTERN, compile_lazily

type FieldRange = tuple[int, int, FieldLabel]

_OPENING_QUOTES = ("«", "« ", "“", "„")
# The first quotation mark in a title, if a field boundary follows it.
_QUOTATION_END_PATTERN = compile_lazily(
    r"[^«»“”„]*?[^\s«»“”„](?=,” | ?[»”“](?:,? (?:dans|in) |, | [(\[]))(\W+(?:(dans|in) )?)(?=\w)"
)
# A parenthesis that opens in a title and closes in a later field, or a German series statement.
_OPEN_PARENTHESIS_PATTERN = compile_lazily(r"[.,]? \((?:(=) ?(?=\w)|(?=\w[^()]*$))")
_PARENTHESIS_END_PATTERN = compile_lazily(r"[^()\w]*\w[^()]*\)")
_IMPRINT_PATTERN = compile_lazily(r", ([A-Z]\w+(?: [A-Z]\w+)?): (?=[A-Z][^.,:]+$)")
_FINAL_DATE_PATTERN = compile_lazily(rf", (?:\w+ )?{MODERN_YEAR_PATTERN}(?:\.?$|, (?:S|pp?)\.)")
_EDITION_PATTERN = compile_lazily(
    r"[.,] (?=(?:\d\d?\.|\w+te)(?:,? [a-zäöü]+\.?){0,5} Aufl(?:age)?$)"
)
_EDITOR_PHRASE_PATTERN = compile_lazily(r", (?=(?:ed\.|edited) by |(?:hrsg|hg)\. v(?:on|\.) )")
_COLLECTION_PATTERN = compile_lazily(r", (?:[Cc]oll(?:\.|ection|ana)? (?:« ?)?|« ?)(?=\w)")
_PAGE_CONJUNCTION_PATTERN = compile_lazily(r" (?:and|et|und|e|y) (?:(?:S|pp?)\. )?(?=\d)")


def split_title(text: str, start: int, end: int) -> list[FieldRange]:
    """Split the title `text[start:end]` where other data follows it; empty if none does."""
    title = text[start:end]
    return (
        (text.endswith(_OPENING_QUOTES, 0, start) and _split_at_closing_quote(text, start, end))
        or ("(" in title and _split_at_parenthesis(text, start, end))
        or (": " in title and _split_at_imprint(text, start, end))
        or ("Aufl" in title and _split_at_edition(text, start, end))
        or []
    )


def split_editors(text: str, start: int, end: int) -> list[FieldRange]:
    """Split the editors `text[start:end]` before an inner "ed. by"; empty if there is none."""
    match = _EDITOR_PHRASE_PATTERN.search(text, start, end)
    if match is None:
        return []
    label: FieldLabel = "note" if start else "title"
    return [(start, match.start(), label), (match.end(), end, "editor")]


def _split_at_imprint(text: str, start: int, end: int) -> list[FieldRange]:
    """Handle "Tides, Oslo: Dune Institute" if only a date follows it, as in a report."""
    match = _FINAL_DATE_PATTERN.match(text, end) and _IMPRINT_PATTERN.search(text, start, end)
    if not match or not _has_publisher_word(text[match.end() : end]):
        return []
    return [
        (start, match.start(), "title"),
        (*match.span(1), "location"),
        (match.end(), end, "publisher"),
    ]


def _has_publisher_word(name: str) -> bool:
    return not load_gazetteer("organisations").isdisjoint(name.lower().split()[:2])


def _split_at_edition(text: str, start: int, end: int) -> list[FieldRange]:
    """Handle "Gezeiten. Dritte, erweiterte Auflage"."""
    match = _EDITION_PATTERN.search(text, start, end)
    return [(start, match.start(), "title"), (match.end(), end, "edition")] if match else []


def split_publisher(text: str, start: int, end: int) -> list[FieldRange]:
    """Split the publisher `text[start:end]` before a series: "Dune, coll. Marées"."""
    match = _COLLECTION_PATTERN.search(text, start + 1, end)
    if match is None:
        return []
    return [(start, match.start(), "publisher"), (match.end(), end, "series")]


def _split_at_parenthesis(text: str, start: int, end: int) -> list[FieldRange]:
    """Handle "Tides (Dune Institute | Report 4)" and "Tides (= Coastal Studies 4)"."""
    match = _OPEN_PARENTHESIS_PATTERN.search(text, start + 1, end)
    if match is None or not (match[1] or _PARENTHESIS_END_PATTERN.match(text, end)):
        return []
    return [(start, match.start(), "title"), (match.end(), end, "series" if match[1] else "note")]


def _split_at_closing_quote(text: str, start: int, end: int) -> list[FieldRange]:
    match = _QUOTATION_END_PATTERN.match(text, start, end)
    if match is None:
        return []
    label: FieldLabel = "booktitle" if match[2] else "note"
    return [(start, match.start(1), "title"), (match.end(), end, label)]


def split_pages(text: str, start: int, end: int) -> list[FieldRange]:
    """Split the pages `text[start:end]` at conjunctions. The list is empty without one."""
    ranges: list[FieldRange] = []
    while match := _PAGE_CONJUNCTION_PATTERN.search(text, start, end):
        ranges.append((start, match.start(), "pages"))
        start = match.end()
    return [*ranges, (start, end, "pages")] if ranges else []
