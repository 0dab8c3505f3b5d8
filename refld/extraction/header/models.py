"""Labels a page's segments and a byline's tokens with the two bundled CRFs."""

import threading
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import pycrfsuite

from refld.extraction.header.byline_tokens import (
    Token,
    extract_token_features,
    split_cells,
    tokenise_cells,
)
from refld.extraction.header.page_features import extract_page_features
from refld.extraction.header.segments import Segment
from refld.records.layout import Page

PAGE_MODEL_NAME = "header-page.crfsuite"
BYLINE_MODEL_NAME = "header-byline.crfsuite"
TITLE_LABELS = ("title", "title+", "subtitle", "translation")
BYLINE_LABELS = ("author", "affiliation", "advisor", "editor")
NAME_LABELS = ("name", "name+")
_LABEL_GROUPS = (TITLE_LABELS, ("author", "leading-author"))
_TAGGER_LOCK = threading.Lock()  # A tagger holds the sequence that it last tagged.


@cache
def _load_tagger(name: str) -> tuple[Any, bytes]:
    """Return the tagger of the model `name`, and the buffer that it reads from."""
    content = (files("refld.models") / name).read_bytes()
    tagger = pycrfsuite.Tagger()
    tagger.open_inmemory(content)
    return tagger, content


def label_segments(segments: Sequence[Segment], page: Page, embedded_title: str | None) -> None:
    """Set `label` and `probability` of each of `segments`, which are on `page`."""
    if not segments:
        return
    features = extract_page_features(segments, page, embedded_title)
    with _TAGGER_LOCK:
        tagger, _ = _load_tagger(PAGE_MODEL_NAME)
        for index, (segment, label) in enumerate(zip(segments, tagger.tag(features), strict=True)):
            labels = next((group for group in _LABEL_GROUPS if label in group), (label,))
            segment.label = label.removeprefix("leading-")
            segment.probability = sum([tagger.marginal(name, index) for name in labels])
        labels_on_page = {segment.label for segment in segments}
        if "author" in labels_on_page and labels_on_page.isdisjoint(TITLE_LABELS):
            # A page with a byline has a title, even if no single segment is likely to be it.
            probabilities = [tagger.marginal("title", index) for index in range(len(segments))]
            segment = segments[probabilities.index(max(probabilities))]
            segment.label, segment.probability = "title", min(2 * max(probabilities), 0.5)


def tokenise_byline(segments: Sequence[Segment]) -> list[Token]:
    """Return the tokens of those of the labelled `segments` that have names or affiliations."""
    labelled_lines = [
        (line, segment.label)
        for segment in segments
        if segment.label in BYLINE_LABELS
        for line in segment.lines
    ]
    return tokenise_cells(split_cells(labelled_lines))


def label_tokens(tokens: Sequence[Token]) -> None:
    """Set `label` of each of `tokens`, and `probability` of each that starts a name."""
    if not tokens:
        return
    features = extract_token_features(tokens)
    with _TAGGER_LOCK:
        tagger, _ = _load_tagger(BYLINE_MODEL_NAME)
        for index, (token, label) in enumerate(zip(tokens, tagger.tag(features), strict=True)):
            token.label = label
            if label == "name":
                token.probability = sum([tagger.marginal(name, index) for name in NAME_LABELS])
