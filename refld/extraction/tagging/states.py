"""The CRF's states, and the conversion of labelled spans to one state per token.

A field's keywords ("pp.", "edited by") share its state, so the state always encodes the latest
field. Fields that their text distinguishes (a DOI and a URL; a workshop and a book) also share a
state, and `spans.py` assigns their labels.
"""

import re
from collections.abc import Iterable

import numpy as np

from refld.extraction.tagging.field_keywords import FIELD_PREFIX_PATTERNS, FIELD_SUFFIX_PATTERNS
from refld.extraction.tagging.tokens import find_token_offsets
from refld.records.references import Span
from refld.text.patterns import compile_lazily

# Editors and dates before the title have separate states, which encode that a title follows.
_TWO_STATE_FIELDS = (
    *("author", "first editor", "editor", "translator", "title", "journal", "booktitle"),
    *("series", "tech", "organization", "publisher", "location", "date", "note"),
    *("volume", "issue", "pages"),
)
_SINGLE_STATE_FIELDS = (
    *("first date", "edition", "identifier", "marker"),
    *("in", "lead", "other"),
)
STATE_NAMES = (
    *_SINGLE_STATE_FIELDS,
    *_TWO_STATE_FIELDS,
    *(f"{field}+" for field in _TWO_STATE_FIELDS),
)  # "+" marks the continuation of a field
STATE_IDS = {name: number for number, name in enumerate(STATE_NAMES)}
FIELD_NAME_BY_STATE = [state.removeprefix("first ").removesuffix("+") for state in STATE_NAMES]
FIELD_ID_BY_STATE = np.array([FIELD_NAME_BY_STATE.index(field) for field in FIELD_NAME_BY_STATE])
_FIELD_BY_LABEL = {
    "etal": "author",
    **dict.fromkeys(("conference", "workshop"), "booktitle"),
    **dict.fromkeys(("url", "doi", "arxiv", "pmid", "isbn"), "identifier"),
}
_CONTAINER_PREPOSITION_PATTERN = compile_lazily(
    r"in|dans|en|em|im|в|nel|nella|nei|aus|w|içinde|dalam|载于?|載|בתוך|في|در", re.IGNORECASE
)
_MAX_KEYWORD_TOKEN_COUNT = 6


def convert_spans_to_states(text: str, spans: Iterable[Span]) -> list[int]:
    """Return the state of each token of `text`. `spans` may include or omit keywords."""
    token_offsets = find_token_offsets(text)
    fields: list[str | None] = [None] * len(token_offsets)
    index = 0
    for span in sorted(spans, key=lambda span: span.start):
        while index < len(token_offsets) and token_offsets[index][0] < span.end:
            if token_offsets[index][1] > span.start:
                fields[index] = _FIELD_BY_LABEL.get(span.label, span.label)
                if span.label == "etal" and "editor" in fields[max(index - 2, 0) : index]:
                    fields[index] = "editor"
            index += 1
    _assign_keywords_to_fields(text, token_offsets, fields)
    return _convert_fields_to_states(text, token_offsets, fields)


def _assign_keywords_to_fields(
    text: str, token_offsets: list[tuple[int, int]], fields: list[str | None]
) -> None:
    """Assign unlabelled keyword tokens to the adjacent field, modifying `fields` in place."""
    for index, field in enumerate(fields):
        if field is None:
            continue
        first = last = index
        while first > max(index - _MAX_KEYWORD_TOKEN_COUNT, 0) and fields[first - 1] is None:
            first -= 1
        for start in range(first, index) if field in FIELD_PREFIX_PATTERNS else ():
            keyword_match = FIELD_PREFIX_PATTERNS[field].match(text, token_offsets[start][0])
            if keyword_match and keyword_match.end() >= token_offsets[index - 1][1]:
                fields[start:index] = [field] * (index - start)
                break
        while (
            last < min(index + _MAX_KEYWORD_TOKEN_COUNT, len(token_offsets) - 1)
            and fields[last + 1] is None
        ):
            last += 1
        for end in range(last, index, -1) if field in FIELD_SUFFIX_PATTERNS else ():
            if FIELD_SUFFIX_PATTERNS[field].fullmatch(
                text, token_offsets[index + 1][0], token_offsets[end][1]
            ):
                fields[index : end + 1] = [field] * (end + 1 - index)
                break


def _convert_fields_to_states(
    text: str, token_offsets: list[tuple[int, int]], fields: list[str | None]
) -> list[int]:
    states, previous_field, has_started, has_title = [], "", False, False
    last_title_index = max(
        (index for index, field in enumerate(fields) if field == "title"), default=0
    )
    for index, (field, (start, end)) in enumerate(zip(fields, token_offsets, strict=True)):
        next_field = fields[index + 1] if index + 1 < len(fields) else None
        if (
            field is None
            and previous_field == next_field
            and previous_field in ("author", "editor")
        ):
            field = previous_field
        if field is None:
            field = (
                "in"
                if has_started and _CONTAINER_PREPOSITION_PATTERN.fullmatch(text, start, end)
                else "other"
            )
            field = field if has_started else "lead"
        has_started |= field not in ("lead", "marker")
        has_title |= field in ("title", "journal", "booktitle", "in")
        is_before_title = field in ("editor", "date") and not has_title and index < last_title_index
        state = f"first {field}" if is_before_title else field
        states.append(
            STATE_IDS[
                f"{state}+" if field == previous_field and state in _TWO_STATE_FIELDS else state
            ]
        )
        previous_field = field
    return states
