"""Labels a citation with its function and its polarity."""

import re
from collections.abc import Mapping
from functools import lru_cache

from refld.extraction.citation_labels.english import is_english
from refld.extraction.citation_labels.features import (
    extract_function_features,
    extract_polarity_features,
    find_cues,
)
from refld.extraction.citation_labels.model import load_models
from refld.extraction.citation_labels.tokens import split_words
from refld.records.references import CitationLabels

# The training sentences have no headings, so a heading adds fixed log odds to its usual function.
_SECTION_LOG_ODDS = (
    (re.compile(r"(?i)method|material|experimental|procedure|set-?up"), {"method": 1.0}),
    (
        re.compile(r"(?i)introduction|background|(?:related|prior|previous) work"),
        {"background": 1.0},
    ),
    (re.compile(r"(?i)discussion"), {"result": 0.5, "method": -0.5}),
)


def classify_citation(
    text: str, marker: tuple[int, int] | None, section: str | None
) -> CitationLabels | None:
    """Return the labels of the citation at the range `marker` of the sentence `text`.

    `section` is the heading above it. Return None if `text` is not in English.
    """
    if not is_english(text):
        return None
    words = split_words(text, marker)
    models, cues = load_models(), find_cues(words)
    log_odds = _find_section_log_odds(section or "")
    function = models["function"].predict_label(extract_function_features(words, cues), log_odds)
    polarity = models["polarity"].predict_label(extract_polarity_features(words, cues))
    return CitationLabels(
        function.label,
        function.confidence,
        polarity.label,
        polarity.confidence,
        tuple(prediction.label for prediction in (function, polarity) if prediction.is_sure),
    )


@lru_cache(maxsize=1)  # the citations of a section are consecutive
def _find_section_log_odds(section: str) -> Mapping[str, float] | None:
    return next((odds for pattern, odds in _SECTION_LOG_ODDS if pattern.search(section)), None)
