"""Builds entries from fields given in markup, which need no labelling."""

import re
from collections.abc import Iterable, Sequence
from typing import cast

from msgspec.structs import replace

from refld.records.documents import Passage
from refld.records.references import CONTRIBUTOR_LABELS, FieldLabel, RawReference, Span
from refld.records.works import AgentName, Work
from refld.text.identifiers import find_arxiv_id, find_doi
from refld.text.patterns import YEAR_PATTERN

_OUTER_PUNCTUATION = ' ,;:."“”'
_ENTRY_NUMBER_PATTERN = (
    rf"\s*(?:\[(\d{{1,6}})\]\.?\s*|\(?(?!{YEAR_PATTERN}\b)(\d{{1,6}})[.)]\s+"
    r"|(\d{1,3})\.(?=[A-Z]))"
)
_DOI_LINK_PATTERN = r"(?i)(?:https?://(?:dx\.|www\.)?doi\.org/|doi:)?10\."
_CONTAINER_LABELS: dict[str | None, FieldLabel] = {
    "article": "journal",
    "preprint": "journal",
    None: "journal",
    "conference-paper": "conference",
    "workshop-paper": "workshop",
}


def get_container_label(work: Work) -> FieldLabel:
    """Return the field label for the container of `work`."""
    return _CONTAINER_LABELS.get(work.type, "booktitle")


def split_entry_number(text: str) -> tuple[str | None, str]:
    """Return the leading entry number of `text`, or None, and the remaining text."""
    match = re.match(_ENTRY_NUMBER_PATTERN, text)
    return (match[match.lastindex or 0], text[match.end() :]) if match else (None, text)


def build_entry_from_raw_text(raw_text: str) -> RawReference:
    """Build an entry from another parser's `raw_text`, restoring line breaks: "ex- ample"."""
    marker, text = split_entry_number(raw_text)
    return RawReference(re.sub(r"(?<=\w-) (?!(?:and|or|und|oder|to)\b)", "\n", text), marker)


def append_link_identifiers(text: str, links: Iterable[str]) -> str:
    """Return `text` with a DOI or arXiv ID appended if it occurs only in `links`."""
    links = list(links)
    # Elsewhere in a URL, a DOI is followed by more path segments, or is the citing paper's.
    dois = (find_doi(link) for link in links if re.match(_DOI_LINK_PATTERN, link))
    if not find_doi(text) and (doi := next(filter(None, dois), None)):
        return f"{text} doi:{doi}"
    if not find_arxiv_id(text) and (
        arxiv := next(
            filter(
                None,
                (find_arxiv_id(link) for link in links if "arxiv.org/" in link and "?" not in link),
            ),
            None,
        )
    ):
        return f"{text} arXiv:{arxiv}"
    return text


def build_entry_from_work(
    work: Work, byline: Sequence[str] = (), note: str | None = None
) -> RawReference:
    """Format `work` and `note` as an entry. `byline` has author names that are not split."""
    pages = "–".join(filter(None, (work.first_page, work.last_page)))
    fields: list[tuple[FieldLabel, str, object, str]] = [
        ("author", "", "; ".join(byline) or _format_names(work.authors), ""),
        ("etal", "", "et al." if work.et_al else None, ""),
        ("date", "(", work.year and f"{work.year}{work.year_suffix or ''}", ")."),
        ("title", "", work.title, "."),
        ("editor", "", _format_names(work.editors), " (ed.)."),
        (get_container_label(work), "", work.container, ","),
        ("series", "", work.series, ","),
        ("volume", "", work.volume, "" if work.issue else ","),
        ("issue", "(", work.issue, "),"),
        ("pages", "", pages, "."),
        ("tech", "", work.genre, "."),
        ("organization", "", work.organization, "."),
        ("location", "", work.location, ":" if work.publisher else "."),
        ("publisher", "", work.publisher, "."),
        ("note", "", note, "."),
        ("arxiv", "arXiv:", work.arxiv, ""),
        ("doi", "doi:", work.doi, ""),
        ("url", "", None if work.doi or (work.url or "") in (note or "") else work.url, ""),
    ]
    text, spans = "", []
    for label, prefix, value, suffix in fields:
        if value:
            text += prefix
            spans.append(Span(len(text), len(text) + len(str(value)), label))
            text += (
                f"{value} " if suffix == "." and str(value)[-1] in ".?!" else f"{value}{suffix} "
            )
    return RawReference(re.sub(",$", ".", text.rstrip()), spans=tuple(spans), work=work)


def _format_names(names: Sequence[AgentName]) -> str:
    parts = ((name.name or name.family, name.given, name.suffix) for name in names)
    return "; ".join(", ".join(filter(None, name_parts)) for name_parts in parts)


def build_aligned_entry(text: str, work: Work) -> RawReference:
    """Build an entry from `text`, with a span for each value of `work` that occurs in it."""
    pages = work.first_page and rf"{re.escape(work.first_page)}(?: ?[-–] ?\w+)?"
    values: list[tuple[FieldLabel, object]] = [
        ("doi", work.doi),
        ("url", work.url),
        ("title", work.title),
        (get_container_label(work), work.container),
        ("publisher", work.publisher),
        ("date", work.year and f"{work.year}{work.year_suffix or ''}"),
        ("pages", pages),
        ("volume", work.volume),
        ("issue", work.issue),
    ]
    spans: list[Span] = []
    unmatched_text = text
    for label, value in values:
        pattern = str(value) if label == "pages" else re.escape(str(value))
        if value and (match := re.search(rf"(?i)(?<!\w){pattern}(?!\w)", unmatched_text)):
            spans.append(Span(*match.span(), label))
            unmatched_text = (
                unmatched_text[: match.start()]
                + "\0" * len(match[0])
                + unmatched_text[match.end() :]
            )
    byline = unmatched_text.partition("\0")[0].rstrip(_OUTER_PUNCTUATION + "(")
    if work.authors and spans and work.authors[0].sort_name in byline:
        spans.append(Span(0, len(byline), "author"))
    return RawReference(text, spans=tuple(sorted(spans, key=lambda span: span.start)), work=work)


def build_entry_from_markup(passage: Passage, work: Work) -> RawReference:
    """Build an entry for `work` from `passage`, whose anchors have field labels as keys."""
    text = passage.text
    spans: list[Span] = []
    for anchor in sorted(passage.anchors, key=lambda anchor: (anchor.start, -anchor.end)):
        label, value = cast(FieldLabel, anchor.keys[0]), text[anchor.start : anchor.end]
        punctuation = (
            _OUTER_PUNCTUATION.replace(".", "")
            if label in CONTRIBUTOR_LABELS
            else _OUTER_PUNCTUATION
        )
        start = anchor.end - len(value.lstrip(punctuation))
        end = anchor.start + len(value.rstrip(punctuation))
        if start >= end or (spans and start < spans[-1].end):
            continue
        is_adjacent = spans and spans[-1].label == label and start - spans[-1].end <= len("., and ")
        if is_adjacent and label in (*CONTRIBUTOR_LABELS, "pages"):
            spans[-1] = replace(spans[-1], end=end)
        else:
            spans.append(Span(start, end, label))
    return RawReference(text, spans=tuple(spans), work=work)
