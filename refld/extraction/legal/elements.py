"""Finds the elements of a legal citation (reporter, number, court, date) and builds its work."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from refld.extraction.normalisation import build_work
from refld.records.references import FieldLabel, Span
from refld.records.works import Work, WorkType
from refld.text.citation_patterns import (
    EARLIER_NOTE_PATTERN,
    EARLIER_WORK_PATTERN,
    may_have_back_reference,
)
from refld.text.patterns import MONTH_PATTERN, build_year_pattern, compile_lazily

MASK = "\0"
UPPERCASE = "[A-ZÀ-ÖØ-Þ]"
YEAR = build_year_pattern(min_year=1200)
NUMBER_WORD = r"(?:[Nn](?:os?|r|[°º]s?|úm|(?=[. ]))\.? ?[°º]?) ?"
_MONTH = rf"(?:{MONTH_PATTERN}|(?i:ene|abr|ago|dic|gen|mag|giu|lug|set|ott|mei|maa|out|jän)\w*\.?)"
DATE = (
    rf"(?P<date>(?:\d\d?(?:er|st|nd|rd|th|[.°º])? ?(?:de )?{_MONTH},? (?:de )?|{_MONTH} \d\d?, "
    rf"|\d\d?[./] ?\d\d?[./] ?)(?P<year>{YEAR}))(?!\d)"
)
# The words of an abbreviated name: "F. Supp. 2d", "Lloyd's Rep", "J.L. & Econ.".
ABBREVIATION = r"[A-Z][A-Za-z.’'&]*+(?: ?(?:\d{1,2}(?:d|th|nd|rd|st)\b|[A-Z&][A-Za-z.’'&]*+)){0,7}+"
PROVISION_WORD = (
    r"(?:§§?|¶¶?|\b(?i:arts?|articles?|artikel|art[ií]c[ou]lo|ss?|secs?|sections?|subs|regs?|rr?"
    r"|sch|schedule|pt|part|paras?|paragraphs?|ch|cl|amend|tit|abs|satz|nr|lit|alt|al|comma|rn|rz"
    r"|rdnr?|tz|points?|recitals?|annex|at|pp?|nn?|cons|consid|considérant|erw|e)\b\.?)"
)
_PROVISION = (
    r"(?:[LRD]\.? ?)?\*?(?:\d[\w.:–-]*(?<![.:])|[IVXL]+\b)(?: ?\(\w{1,4}\))*(?: ?ff?\b\.?)?"
)
PINPOINT = (
    rf"{PROVISION_WORD} ?{_PROVISION}(?:(?:,| and| et| und) (?!{YEAR}){_PROVISION}(?! [A-Z]))*"
)

_LABELS: dict[str, FieldLabel] = {
    "title": "title",
    "court": "organization",
    "number": "identifier",
    "ecli": "identifier",
    "container": "journal",
    "volume": "volume",
    "page": "pages",
    "date": "date",
    "year": "date",
}
_LOCATION_FIELDS = ("container", "volume", "page")
_GAP_PATTERN = compile_lazily(rf"[^{MASK}]+")
_GAP_PUNCTUATION = " ,;:–—-*_"

type FieldOffsets = dict[str, tuple[int, int]]


class ElementType(NamedTuple):
    """A `pattern` whose groups are named after fields, and a test that a match must pass.

    `may_match` is a fast test that every text with a match passes.
    """

    name: str
    pattern: re.Pattern[str]
    is_valid: Callable[[re.Match[str]], bool] = bool
    may_match: Callable[[str], bool] = bool


class Element(NamedTuple):
    start: int
    end: int
    name: str  # of its `ElementType`
    offsets: FieldOffsets


class LegalCitation(NamedTuple):
    """A work, and the spans from which its values come."""

    work: Work
    spans: tuple[Span, ...]


def define_element(
    name: str,
    pattern: str,
    is_valid: Callable[[re.Match[str]], bool] = bool,
    may_match: Callable[[str], bool] = bool,
) -> ElementType:
    return ElementType(name, compile_lazily(pattern), is_valid, may_match)


URL_ELEMENT = define_element(
    "other",
    r"(?:(?i:available at|retrieved from):? )?<?https?://.*",
    may_match=lambda text: "://" in text,
)
DATE_ELEMENT = define_element("date", rf"(?<![\w/]){DATE}")
YEAR_ELEMENT = define_element("year", rf"[(\[](?P<year>{YEAR})[)\]]|(?<=[,.] )(?:{YEAR})\.?$")
PINPOINT_ELEMENT = define_element("pinpoint", rf"{PINPOINT}|\[\d{{1,3}}\](?:[-–]\[\d+\])?")
BACK_REFERENCE_ELEMENT = define_element(
    "back reference",
    rf"(?:{EARLIER_NOTE_PATTERN}[)\]]?|{EARLIER_WORK_PATTERN})",
    may_match=may_have_back_reference,
)


def find_elements(text: str, types: Iterable[ElementType]) -> tuple[list[Element], str]:
    """Return the elements of `text` in order, and `text` with each of them masked.

    Where two overlap, the one whose type is earlier in `types` is kept.
    """
    elements = []
    for name, pattern, is_valid, may_match in types:
        if not may_match(text):
            continue
        for match in filter(is_valid, pattern.finditer(text)):
            start, end = match.span()
            # Alternatives name one field differently: "year" and "year_2".
            offsets = {
                group.partition("_")[0]: match.span(group)
                for group, value in match.groupdict().items()
                if value
            }
            elements.append(Element(start, end, name, offsets))
            text = text[:start] + MASK * (end - start) + text[end:]
    return sorted(elements), text


def find_gaps(masked_text: str) -> list[tuple[int, int]]:
    """Return the offsets of the words between the elements of `masked_text`."""
    gaps = []
    for gap in _GAP_PATTERN.finditer(masked_text):
        value = gap[0].lstrip(_GAP_PUNCTUATION + ".)]")
        start = gap.end() - len(value)
        value = value.rstrip(_GAP_PUNCTUATION + "([")
        if any(map(str.isalpha, value)):
            gaps.append((start, start + len(value)))
    return gaps


def collect_offsets(elements: Sequence[Element]) -> FieldOffsets:
    """Return the first value of each field. Reporter, volume and page come from one element."""
    offsets: FieldOffsets = {}
    # The date of a decision takes precedence over the year of its report.
    for element in sorted(elements, key=lambda element: "date" not in element.offsets):
        skipped_fields = _LOCATION_FIELDS if "container" in offsets else ()
        for field, field_offsets in element.offsets.items():
            if field in _LABELS and field not in skipped_fields:
                offsets.setdefault(field, field_offsets)
    return offsets


def build_citation(
    text: str, work_type: WorkType, offsets: FieldOffsets, implied_year: int | None = None
) -> LegalCitation:
    """Return the citation with the fields at `offsets`. `implied_year` is that of its number."""
    values = {field: text[start:end] for field, (start, end) in offsets.items()}
    spans: list[Span] = []
    for field in sorted(offsets, key=lambda field: (offsets[field][0], -offsets[field][1])):
        if not spans or spans[-1].end <= offsets[field][0]:
            spans.append(Span(*offsets[field], _LABELS[field]))
    year = int(values["year"]) if "year" in values else implied_year
    general = build_work(text, [Span(*offsets["date"], "date")] if "date" in offsets else [])
    ecli = values.get("ecli")
    work = Work(
        type=work_type,
        title=values.get("title"),
        container=values.get("container"),
        volume=values.get("volume"),
        first_page=values.get("page"),
        year=year,
        month=general.month,
        day=general.day,
        number=values.get("number"),
        court=values.get("court"),
        ecli=ecli and f"ECLI:{ecli.removeprefix('ECLI:')}",
        doi=general.doi,
        url=general.url,
    )
    return LegalCitation(work, tuple(spans))


def replace_spans(spans: Iterable[Span], new_spans: Sequence[Span], text: str) -> list[Span]:
    """Return `new_spans`, and the parts of `spans` before and after the range that they cover."""
    start, end = new_spans[0].start, new_spans[-1].end
    result = list(new_spans)
    for span in spans:
        for part_start, part_end in (
            (span.start, min(span.end, start)),
            (max(span.start, end), span.end),
        ):
            part = text[part_start:part_end]
            if len(part) < span.end - span.start:
                part = part.lstrip(_GAP_PUNCTUATION + ".)]")
                part_start = part_end - len(part)
                part = part.rstrip(_GAP_PUNCTUATION + ".([")
            if any(map(str.isalnum, part)):
                result.append(Span(part_start, part_start + len(part), span.label, span.confidence))
    return sorted(result, key=lambda span: span.start)
