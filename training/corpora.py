"""Reads the labelled corpora and normalises their label conventions."""

import json
import re
from itertools import pairwise
from pathlib import Path

from refld.records.references import TaggedReference
from refld.training.label_mapping import RawSpan, normalise_labels, split_volume_and_issue

_IDENTIFIER = re.compile(r"\W*(?:arxiv|doi|pmid|pmcid|issn|isbn|https?:)", re.IGNORECASE)
_EDITION = re.compile(r"\W*\w+\.? (?:ed|edn|edition|éd|aufl|auflage)\W*", re.IGNORECASE)
_THESIS = re.compile(r"\W*(?:tesi|th[eè]s[ei]|ph\.? ?d|diss|doctoral|master)", re.IGNORECASE)
_MEETING = re.compile(r"\b(?:conference|conf|symposium|symp|workshop|congress)\b", re.IGNORECASE)
_PROCEEDINGS = re.compile(r"Proc|(?:[CI][A-Z]{3,}|[EAN][A-Z]{2,}[LIVS])\W*$")
_INSTITUTION = re.compile(r"univ|institut|department|dept|school|college|laborator", re.IGNORECASE)
_PRESS = re.compile(r"press|\bpr\b|verlag|publi|[eé]di[tzc]|books|\bU\.?P\b", re.IGNORECASE)


def read_corpus(path: Path) -> list[TaggedReference]:
    """Return the references at `path`, except those with an ambiguous volume or issue."""
    with path.open(encoding="utf-8") as lines:
        records = [(record["text"], record["spans"]) for record in map(json.loads, lines)]
    references = [
        normalise_labels(text, _relabel_spans(text, raw_spans))
        for text, raw_spans in records
        if all(split_volume_and_issue(text, *span[:2]) for span in raw_spans if span[2] == "volnum")
    ]
    return [reference for reference in references if not _has_repeated_number(reference)]


def _has_repeated_number(reference: TaggedReference) -> bool:
    """Detect two consecutive volumes or issues, which are nearly always a labelling error."""
    pairs = pairwise(span.label for span in reference.spans)
    return any(first == second and first in ("volume", "issue") for first, second in pairs)


def _relabel_spans(text: str, raw_spans: list[RawSpan]) -> list[RawSpan]:
    labels = {label for _, _, label in raw_spans}
    relabelled_spans: list[RawSpan] = []
    for start, end, label in raw_spans:
        is_report_number = (
            label == "identifier" and relabelled_spans and relabelled_spans[-1][2] == "tech"
        )
        relabelled_spans.append(
            (
                start,
                end,
                "tech" if is_report_number else relabel_field(text[start:end], label, labels),
            )
        )
    return relabelled_spans


def relabel_field(value: str, label: str, labels: set[str]) -> str:
    """Return refld's label for `value`, given its source `label` and the reference's `labels`."""
    if label == "note":
        for name, pattern in (("identifier", _IDENTIFIER), ("tech", _THESIS)):
            if pattern.match(value):
                return name
        return "edition" if _EDITION.fullmatch(value) else label
    if label == "journal":
        numbered = labels & {"volume", "volnum", "issue"}
        if _MEETING.search(value) or (_PROCEEDINGS.match(value) and not numbered):
            return "booktitle"
    if label in ("publisher", "organization"):
        if _PRESS.search(value):
            return "publisher"
        if _INSTITUTION.search(value) or "tech" in labels:
            return "organization"
    return label
