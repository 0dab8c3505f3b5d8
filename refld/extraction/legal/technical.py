"""Parses citations of patents and standards, whose numbers are no volume, page or year."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from refld.extraction.legal.elements import DATE, NUMBER_WORD, LegalCitation, replace_spans
from refld.extraction.normalisation import build_work
from refld.records.references import CONTAINER_LABELS, Span
from refld.records.works import WorkType
from refld.text.patterns import YEAR_PATTERN, compile_lazily

_OFFICE = r"(?:US|EP|WO|DE|FR|GB|JP|CN|KR|CA|AU|RU|SU|CH|ES|IT|NL|TW|ZL)"
_DIGITS = r"\d+(?:[,./-]\d+|,? \d{3}(?!\d))*+(?: ?[ABCU]\d?\b(?!\.? ?[a-z]))?"
_PATENT_PATTERN = compile_lazily(
    r"(?:(?:U\.? ?S\.?|United States|European|International|PCT"
    r"|British|UK|German|French|Japan(?:ese)?"
    r"|Chinese|Canadian|Korean|Deutsches|Europäisches) (?:Provisional )?)?"
    r"\b(?i:patente?|pat\.|brevet(?:to)?|patentschrift|offenlegungsschrift|патент|пат\.)"
    r"(?: (?i:app(?:l?\.|lication)|pub(?:l?\.|lication)|specification"
    r"|français|européen|serial))*[,:]? "
    rf"(?:(?i:{NUMBER_WORD}|number |№ ?|#))?"
    rf"(?P<number>(?:{_OFFICE} ?|PCT/[A-Z]{{2}}|RE|D)?(?=[\d,./ -]{{5}}){_DIGITS})"
    rf"|\b(?P<bare_number>{_OFFICE} ?(?=(?:[,/ ]?\d){{6}}){_DIGITS})"
)
_STANDARD_PATTERN = compile_lazily(
    r"\b(?P<number>(?:(?:ISO|IEC|IEEE|ANSI|ASTM|ASME|ASHRAE|DIN|EN|BS|NF|UNE|UNI|ÖNORM|VDI|VDE|NISO"
    r"|SAE|NFPA|JIS|AS/NZS|CSA|ETSI|3GPP|ECMA|FIPS|NBR|ABNT|GB|GOST|ГОСТ|ITU-[TR]|MIL-STD)[/ -]?)++"
    r"(?:(?:Std\.?|Standard|T[SR]?|PUB|Rec(?:\.|ommendation)|No\.|[RР]) )*"
    r"(?P<digits>(?:[A-Z]{1,2}[. ]?)?\d+[a-z]{0,2}(?:[./–—-][A-Z]?\d+[a-zM]{0,2})*+)"
    r"(?: ?: ?\d{4}(?:-\d\d\b)?)?)"
)
_EDITION_YEAR_PATTERN = compile_lazily(rf"[:–—-] ?({YEAR_PATTERN})(?:-\d\d)?$")
_YEAR_SEARCH_PATTERN = compile_lazily(rf"(?<![\d/-]){YEAR_PATTERN}(?![\d/])")
_DATE_PATTERN = compile_lazily(DATE)
_ROLE_PATTERN = compile_lazily(
    r", inventors?[;.] (?:(?P<assignee>[^;]+?), assignee\. )?(?P<title>.+?)\. $"
)
_NUMBERING_LABELS = ("volume", "issue", "pages")


def parse_patent(text: str, spans: Sequence[Span]) -> LegalCitation | None:
    """Return the patent that `text` cites. `spans` are the tagger's."""
    match = _PATENT_PATTERN.search(text)
    if match is None or _is_in_other_work(match, spans):
        return None
    if roles := _ROLE_PATTERN.search(text, 0, match.start()):  # Vancouver style
        spans = [
            Span(0, roles.start(), "author"),
            *([Span(*roles.span("assignee"), "organization")] if roles["assignee"] else []),
            Span(*roles.span("title"), "title"),
            *(span for span in spans if span.start >= match.start()),
        ]
    return _build_citation(text, spans, match, "patent", match["number"] or match["bare_number"])


def parse_standard(text: str, spans: Sequence[Span]) -> LegalCitation | None:
    """Return the standard that `text` cites. `spans` are the tagger's."""
    # "IEEE 2004" and "IEEE 12th Conference" are a publisher and a meeting.
    matches = (
        match
        for match in _STANDARD_PATTERN.finditer(text)
        if not re.fullmatch(rf"{YEAR_PATTERN}[a-z]?|\d+(?:st|nd|rd|th)|\d", match["digits"])
        or re.search("Std|:", match[0])
        if not re.fullmatch(r"IEEE[ -]?[\d–-]+", match[0]) or not match.start()
    )
    match = next((match for match in matches if not _is_in_other_work(match, spans)), None)
    if match is None:
        return None
    if len(spans) > 1 and spans[1].label == "title" and text[spans[0].end : spans[1].start] == " ":
        spans = [replace(spans[1], start=spans[0].start), *spans[2:]]  # "IEEE Standard for ..."
    title = next((span for span in spans if span.label == "title"), None)
    if title and title.start < match.start() and match.end() < title.end:
        return None
    author_spans = [span for span in spans if span.label == "author" and span.end <= match.start()]
    has_people = any(name.given for name in build_work(text, author_spans).authors)
    if has_people and title and title.start < match.end() and match.start() < title.end:
        return None
    citation = _build_citation(text, spans, match, "standard", match["number"])
    edition_year = _EDITION_YEAR_PATTERN.search(match["number"])
    if edition_year and not citation.work.year:
        return citation._replace(work=replace(citation.work, year=int(edition_year[1])))
    return citation


def _is_in_other_work(match: re.Match[str], spans: Sequence[Span]) -> bool:
    """Return whether `match` is in a link, or in the citation of an article or a chapter."""
    if any(
        span.start <= match.start() < span.end for span in spans if span.label in ("url", "doi")
    ):
        return True
    labels = {
        span.label for span in spans if span.start >= match.end() or span.end <= match.start()
    }
    is_article = "journal" in labels and len(labels.intersection(_NUMBERING_LABELS)) > 1
    is_followed_by_container = any(
        span.label in CONTAINER_LABELS and span.start >= match.end() for span in spans
    )
    return (
        is_article
        or not labels.isdisjoint(("conference", "workshop"))
        or (is_followed_by_container and match.start() > 0 and {"author", "pages"} <= labels)
    )


def _build_citation(
    text: str, spans: Sequence[Span], match: re.Match[str], work_type: WorkType, number: str
) -> LegalCitation:
    start, end = match.span()
    masked_text = text[:start] + " " * (end - start) + text[end:]
    has_title = any(
        span.label == "title" and not start <= span.start < span.end <= end for span in spans
    )
    kept_spans = []
    for span in replace_spans(spans, [Span(start, end, "tech")], text):
        is_title = span.label in CONTAINER_LABELS or (span.label == "author" and start == 0)
        if is_title and not has_title:
            kept_spans.append(replace(span, label="title"))
        elif not is_title and span.label not in _NUMBERING_LABELS:
            kept_spans.append(span)
    if not any(
        span.label == "date" and _YEAR_SEARCH_PATTERN.search(text, span.start, span.end)
        for span in kept_spans
    ) and (
        date := _DATE_PATTERN.search(masked_text, end)
        or _YEAR_SEARCH_PATTERN.search(masked_text, end)
    ):
        kept_spans = replace_spans(kept_spans, [Span(*date.span(), "date")], text)
    work = build_work(masked_text, kept_spans)
    numbering = dict.fromkeys(
        ("volume", "issue", "first_page", "last_page", "article_number", "genre")
    )
    return LegalCitation(
        replace(work, type=work_type, number=number, **numbering), tuple(kept_spans)
    )
