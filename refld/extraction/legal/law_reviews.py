"""Corrects the spans of articles and books in legal styles, in which a pinpoint follows."""

import re
from collections.abc import Sequence

from refld.extraction.legal.elements import YEAR, LegalCitation, replace_spans
from refld.extraction.normalisation import build_work
from refld.records.references import FieldLabel, Span
from refld.text.patterns import MONTH_PATTERN, compile_lazily

_JOURNAL = r"(?P<journal>[A-Z][\w.’'&-]*+(?:,? (?:[A-Z&][\w.’'&-]*+|of|and|on|for|the|in)){0,9}+)"
_PINPOINTS = r"(?:(?:,| &|,? at)? (?:(?:nn?|tbl|fig)\. ?)?\d+(?:[-–]\d+)?)*+"
_BLUEBOOK_PATTERN = compile_lazily(  # "88 Colum. L. Rev. 1201, 1210 (1988)"
    rf"(?<=[,?”] )(?P<volume>\d{{1,4}}) (?!{MONTH_PATTERN} \d){_JOURNAL} "
    rf"(?P<pages>\d+(?:[-–]\d+)?){_PINPOINTS}"
    rf"(?: \((?:[A-Z]\w+\.? )?(?P<date>{YEAR})(?:[-–]\d+)?\)|(?=[,.] http|\.?$))"
)
_OSCOLA_PATTERN = compile_lazily(  # "(2003) 66(2) MLR 412, 415"
    rf"(?<=[’'”\"] )[(\[](?P<date>{YEAR})[)\]] (?:(?P<volume>\d{{1,3}})(?: ?\((?P<issue>\d+)\))? )?"
    rf"{_JOURNAL} (?P<pages>\d+(?:[-–]\d+)?){_PINPOINTS}(?=\.?$| <)"
)
_GERMAN_PATTERN = compile_lazily(  # "JZ 2004, 12, 14", "AcP 200 (2000), 12 (14)"
    rf"(?<=[,:] )(?P<journal>[A-Z][a-zäöü]{{0,4}}[A-Z][\w-]{{0,6}}) (?:(?P<volume>\d{{1,3}}) \()?"
    rf"(?P<date>{YEAR})\)?, (?:S\. )?(?P<pages>\d+)(?: ?ff?\.)?"
    rf"(?:, \d+| \((?!{YEAR}\))\d+[^()]{{0,9}}\))"
    r"(?: ?ff?)?(?=\.?$)"
)
_NAME = (
    r"(?:(?:[^\W\da-z][\w.’'-]*|van|von|de|der|la) ){1,4}[^\W\da-z][\w’'-]+(?:,? (?:Jr\.|I{2,3}))?"
)
_AUTHORS_PATTERN = compile_lazily(
    rf"(?:(?P<author>{_NAME}(?:(?:, {_NAME})*,? (?:&|and) {_NAME})?)(?: (?P<etal>et al\.))?, "
    r"|(?=Note,|Comment,))"
    r"(?:(?P<note>Note|Comment|Essay|Book Review), )?[‘'“\"]?(?P<title>.{4,}?)[’'”\"]?,? $"
)
_LAW_PATTERN = compile_lazily(r"\bL\.|\b(?:Law|LAW|Rev|REV|Legal|LEGAL)\b")
_LABELS: tuple[FieldLabel, ...] = (
    "author", "etal", "note", "title", "journal", "volume", "issue", "pages", "date",
)  # fmt: skip


def parse_law_review_article(text: str, spans: Sequence[Span]) -> LegalCitation | None:
    """Return the article that `text` cites in a legal style. `spans` are the tagger's."""
    match = (
        _BLUEBOOK_PATTERN.search(text)
        or _OSCOLA_PATTERN.search(text)
        or _GERMAN_PATTERN.search(text)
    )
    if match is None:
        return None
    new_spans = _list_spans(match)
    if "date" not in (span.label for span in new_spans):
        if not (re.fullmatch(YEAR, match["volume"]) and _LAW_PATTERN.search(match["journal"])):
            return None
        # "2021 U. Ill. L. Rev. 77": the year serves as the volume.
        new_spans[0] = Span(*match.span("volume"), "date")
    if match.re.pattern != _GERMAN_PATTERN.pattern and (
        authors := _AUTHORS_PATTERN.match(text, 0, match.start())
    ):
        new_spans = _list_spans(authors) + new_spans
    kept_spans = [
        span
        for span in replace_spans(spans, new_spans, text)
        if span in new_spans
        or span.label in ("url", "doi", "note")
        or (span.end <= match.start() and span.label in ("author", "etal", "title"))
    ]
    return LegalCitation(build_work(text, kept_spans), tuple(kept_spans))


def _list_spans(match: re.Match[str]) -> list[Span]:
    values = match.groupdict()
    spans = [Span(*match.span(label), label) for label in _LABELS if values.get(label)]
    return sorted(spans, key=lambda span: span.start)
