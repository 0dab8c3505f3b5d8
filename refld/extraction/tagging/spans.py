"""Converts a run of tokens of one field to spans with exact labels and offsets."""

import re

from refld.extraction.tagging.field_keywords import (
    FIELD_PREFIX_PATTERNS,
    FIELD_SUFFIX_PATTERNS,
    PAGE_UNITS,
)
from refld.extraction.tagging.span_boundaries import BOUNDARY_RULES
from refld.extraction.tagging.span_splitting import (
    split_editors,
    split_pages,
    split_publisher,
    split_title,
)
from refld.extraction.tagging.venue_spans import append_imprint_to_venue, classify_bare_acronym
from refld.records.references import CONTRIBUTOR_LABELS, NUMBER_LABELS, FieldLabel, Span
from refld.text.patterns import compile_lazily

_WORKSHOP_PATTERN = compile_lazily(r"workshop|atelier|w(?<!\ww)ksp")  # for lower-case text
_MIXED_CASE_NAME_PATTERN = compile_lazily(r"\w*[A-Z]\w*[A-Z]\w*")
_CONFERENCE_PATTERN = compile_lazily(
    r"(?![ abd-jlnoqru-z])(?:"  # no alternative starts with one of these
    r"\b(?:[Pp]roc(?:eedings|s)?\b|[Cc]onf|[Ss]ymp|[CcKk]ongr|[Mm]eeting|[Cc]olloqu|[Cc]onvegno"
    r"|Konferenz|Actes|Atti|Actas|Anais|PROC|CONF|[A-Z]{3,}\W{1,2}\d\d)|[Tt]agung"
    r"|Neural Information Processing Systems"
    r"|[Кк]онф|Kongre|Sempozyum|Konferencj|Prosiding|会议|年会|大会|研讨会|講演|予稿|シンポジウム|학술대회"
    r"|مؤتمر|همایش|کنفرانس)"
)
_IDENTIFIER_PATTERNS: tuple[tuple[FieldLabel, re.Pattern[str]], ...] = (
    ("doi", compile_lazily(r"(?:doi\W*)?(?:\S*doi\.org/)?10\.\d{4}", re.IGNORECASE)),
    ("url", compile_lazily(r"(?:url\W*)?(?:https?:|ftp:|www\.)", re.IGNORECASE)),
    ("arxiv", compile_lazily(r"arxiv|abs/|[a-z-]+(?:\.\w\w)?/\d{7}|\d{4}\.\d{4}", re.IGNORECASE)),
    ("pmid", compile_lazily(r"pmid|pubmed", re.IGNORECASE)),
    ("isbn", compile_lazily(r"isbn|97[89]-?\d", re.IGNORECASE)),
)
_IDENTIFIER_BOUNDARY_PATTERN = compile_lazily(
    r"(?<=[^\s:])(?<!doi)(?<!url)(?<!preprint)[.,;]? \W?"
    r"(?=https?:|www\.|doi\b|pmc?id|is[bs]n|arxiv:|url\b)",
    re.IGNORECASE,
)
# With a semicolon after it, more editors follow: "Roe, A. (Hrsg.) ; Poe, B. (Hrsg.)".
_EDITOR_LIST_END_PATTERN = compile_lazily(r"\b(?:[Eeé]ds?|Hrsg|Hg|dir)(?=\.?\)[,:] )")
_EDITOR_MARK_PATTERN = compile_lazily(
    r"\.?,? \((?:a c(?:ura|\.) di|sous la dir|(?:[Eeé]d[ds]?|Hrsg|dir)\.?\))"
)
_EDITOR_SUFFIXES = (" éd.", " éds.", " dir.", " eds.", ", ed.")
_SPLITTER_BY_FIELD = {
    "title": split_title,
    "editor": split_editors,
    "publisher": split_publisher,
    "pages": split_pages,
}
_NUMBER_END_PATTERN = compile_lazily(r"[A-Z]{1,2}\d+")
_CLOSING_BY_OPENING_DELIMITER = {
    "(": ")",
    "[": "]",
    "“": "”",
    "«": "»",
    "„": "“",
    "‘": "’",
    '"': '"',
    **dict(zip("（「『《〈", "）」』》〉", strict=True)),
}
_OPENING_BY_CLOSING_DELIMITER = {
    closing: opening for opening, closing in _CLOSING_BY_OPENING_DELIMITER.items()
}
_IMPRINT_LABELS = ("publisher", "location")
_ABBREVIATED_LABELS = frozenset({*CONTRIBUTOR_LABELS, "journal"})
_DELIMITERS = frozenset({"", ",", ":", ";", ", ", ": ", "; ", " ("})
_TRAILING_PUNCTUATION = " .,;:([&/-–，、（،"
_MAX_KEYWORD_LENGTH = 32
_BACK_REFERENCE_WORDS = {"ibid", "ibidem", "ebd", "ebda", "ebenda", "op.cit", "loc.cit", "a.a.o"}
_MAX_BACK_REFERENCE_LENGTH = 8


def append_field_spans(
    spans: list[Span], text: str, start: int, end: int, field: FieldLabel, confidence: float
) -> None:
    """Append to `spans` the spans of `field` in `text[start:end]`, without keywords."""
    if spans and start < spans[-1].end:  # the previous span was extended over these tokens
        start = end - len(text[spans[-1].end : end].lstrip(_TRAILING_PUNCTUATION))
        if start == end:
            return
    if field in NUMBER_LABELS and text[start:end].strip("0123456789") in ("", "-", "–"):
        spans.append(Span(start, end, field, confidence))  # a fast path for a third of all fields
        return
    if field == "identifier":
        _append_identifier_spans(spans, text, start, end, confidence)
        return
    if field in _SPLITTER_BY_FIELD and (parts := _SPLITTER_BY_FIELD[field](text, start, end)):
        for part in parts:
            append_field_spans(spans, text, *part, confidence)
        return
    if field == "author" and (
        text.endswith(_EDITOR_SUFFIXES, start, end + 1) or _EDITOR_MARK_PATTERN.match(text, end)
    ):
        field = "editor"  # the mark may be too far from the first name for the CRF
    if (
        end - start <= _MAX_BACK_REFERENCE_LENGTH
        and text[start:end].lower().replace(" ", "") in _BACK_REFERENCE_WORDS
    ):
        field = "note"  # overrides the CRF: as an author or a title it would be published
    if field in FIELD_PREFIX_PATTERNS and not text[start].isdigit():
        start = _skip_field_prefix(text, start, end, field)
    if (
        field == "editor"
        and ")" in text[start:end]
        and (list_end := _EDITOR_LIST_END_PATTERN.search(text, start + 1, end))
    ):
        end = list_end.end()  # any text after it would be published as names
    keyword_match = None
    ends_in_initial = field == "author" and text[end - 1].isupper() and text[end - 2] in " .-"
    if field in FIELD_SUFFIX_PATTERNS and not (ends_in_initial or text[end - 1].isdigit()):
        keyword_match = FIELD_SUFFIX_PATTERNS[field].search(
            text, max(start, end - _MAX_KEYWORD_LENGTH), end
        )
        if keyword_match and keyword_match[0].lower() not in PAGE_UNITS:
            end = start + len(text[start : keyword_match.start()].rstrip(_TRAILING_PUNCTUATION))
    if field in _IMPRINT_LABELS and spans and start < end:
        if append_imprint_to_venue(spans, text, start, end):
            return
        if field == "publisher" and spans[-1].label == "title" and text[start:end].isupper():
            field = classify_bare_acronym(text, start, end)
    if spans and (move_boundary := BOUNDARY_RULES.get((spans[-1].label, field))):
        start = move_boundary(spans, text, start, end)
    if start < end:
        if field == "booktitle":
            field = _classify_container(text[start:end])
        # Most fields follow a space and precede a mark that cannot be a part of them.
        following = text[end : end + 2]
        is_delimited = (start == 0 or text[start - 1] == " ") and (
            following in _DELIMITERS
            or (following in (". ", ".") and field not in _ABBREVIATED_LABELS)
        )
        if not (is_delimited or text[start:end].isdigit()):
            start, end = _extend_over_punctuation(text, start, end, field)
        spans.append(Span(start, end, field, confidence))
    if keyword_match and field == "author":
        spans.append(
            Span(
                keyword_match.start(),
                keyword_match.end() + text.startswith(".", keyword_match.end()),
                "etal",
                confidence,
            )
        )


def _skip_field_prefix(text: str, start: int, end: int, field: str) -> int:
    keyword_match = FIELD_PREFIX_PATTERNS[field].match(text, start, end + 1)
    if keyword_match and keyword_match.end() >= end and field == "volume" and text[end - 1] == "V":
        return end - 1  # the Roman numeral V
    return keyword_match.end() if keyword_match else start


def _append_identifier_spans(
    spans: list[Span], text: str, start: int, end: int, confidence: float
) -> None:
    boundaries = [
        boundary.span() for boundary in _IDENTIFIER_BOUNDARY_PATTERN.finditer(text, start, end)
    ]
    for span_end, next_start in [*boundaries, (end, end)]:
        label: FieldLabel = "identifier"
        for pattern_label, pattern in _IDENTIFIER_PATTERNS:
            if pattern.match(text, start, span_end):
                label = pattern_label
                break
        start = _skip_field_prefix(text, start, span_end, "identifier")
        if start < span_end:
            spans.append(Span(start, span_end, label, confidence))
        start = next_start


def _classify_container(name: str) -> FieldLabel:
    if _WORKSHOP_PATTERN.search(name.lower()):
        return "workshop"
    is_conference = _CONFERENCE_PATTERN.search(name) or _MIXED_CASE_NAME_PATTERN.fullmatch(name)
    return "conference" if is_conference else "booktitle"


def _extend_over_punctuation(text: str, start: int, end: int, field: str) -> tuple[int, int]:
    """Extend `start` and `end` over an abbreviation's full stop, "?" or a paired delimiter."""
    next_character = text[end : end + 1]
    if next_character == ".":
        if field in CONTRIBUTOR_LABELS:
            end += text[end - 1].isupper() and not text[max(end - 2, 0)].isalpha()
        elif field == "journal":
            end += "." in text[start:end]
    elif next_character == " ":
        end += 2 * text.startswith(("?", "!"), end + 1)  # French puts a space before these
    elif field == "pages" and (number_end := _NUMBER_END_PATTERN.match(text, end)):
        end = number_end.end()  # "e2020AV000354" is several tokens
    elif next_character and next_character in "?!+#*%？！":
        end += 1 + text.startswith("++", end)
    if (
        opening := _OPENING_BY_CLOSING_DELIMITER.get(text[end : end + 1])
    ) and _has_unclosed_delimiter(text[start:end], opening):
        end += 1
    opening = text[start - 1] if start else ""
    if opening in ("¿", "¡"):
        start -= 1
    elif opening in _CLOSING_BY_OPENING_DELIMITER:
        inner, closing = text[start:end], _CLOSING_BY_OPENING_DELIMITER[opening]
        start -= inner.count(closing) > inner.count(opening) or (
            _has_unclosed_delimiter(inner, '"') and opening == '"'
        )
    return start, end


def _has_unclosed_delimiter(inner: str, opening: str) -> bool:
    if opening == _CLOSING_BY_OPENING_DELIMITER[opening]:
        return inner.count(opening) % 2 == 1
    return inner.count(opening) > inner.count(_CLOSING_BY_OPENING_DELIMITER[opening])
