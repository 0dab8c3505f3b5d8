"""Maps the labels of other tools' corpora to refld's labels."""

import re
from typing import cast, get_args

from refld.errors import UnreadableDocumentError
from refld.records.references import FieldLabel, Span, TaggedReference
from refld.text.patterns import build_year_pattern

RawSpan = tuple[int, int, str]

_VALID_LABELS = get_args(FieldLabel)
_LABEL_ALIASES = {"collaboration": "author", "institution": "organization"}
_CONTAINER_PREFIX_PATTERN = re.compile(
    r"\W*(?:in|dans|en)\b[:,]? ?(?!\s*(?:press|vivo|vitro|situ))", re.IGNORECASE
)
_NUMBER_PATTERN = re.compile(
    r"""(?:\b(?:(?P<volume>vol[a-z]*|v|bd|band|jg|t|tom[eo])
               |(?P<issue>n[or]?s?|nº|num[a-z]*|iss[a-z]*|h|heft|fasc)
               |(?P<pages>pp?))[\s.°:]{0,3})?
        (?<![^\W\d_])(?P<value>(?:[A-Z]\ ?)?\d+[a-z]?(?:[-–/]\d+)?|[IVXLC]+)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_YEAR_PATTERN = re.compile(rf"{build_year_pattern(min_year=1600)}(?:[-–/]\d+)?")


def normalise_labels(text: str, raw_spans: list[RawSpan]) -> TaggedReference:
    """Return `text` tagged with `raw_spans`, excluding a leading "In" and splitting `volnum`.

    Raise `UnreadableDocumentError` for an unknown label.
    """
    spans: list[RawSpan] = []
    for start, end, name in raw_spans:
        label = _LABEL_ALIASES.get(name.lower(), name.lower())
        if label in ("editor", "booktitle", "journal") and (
            prefix_match := _CONTAINER_PREFIX_PATTERN.match(text, start, end)
        ):
            start = prefix_match.end() if prefix_match.end() < end else start
        if label == "volnum":
            spans += split_volume_and_issue(text, start, end) or [(start, end, "volume")]
        elif label in _VALID_LABELS:
            spans.append((start, end, label))
        else:
            raise UnreadableDocumentError(
                f"{name!r} is not a label; the labels are {', '.join(_VALID_LABELS)}"
            )
    return TaggedReference(
        text, tuple(Span(start, end, cast(FieldLabel, name)) for start, end, name in spans)
    )


def split_volume_and_issue(text: str, start: int, end: int) -> list[RawSpan]:
    """Split `text[start:end]`, such as "12 (1998), no. 3", into spans; none if ambiguous."""
    spans: list[RawSpan] = []
    for match in _NUMBER_PATTERN.finditer(text, start, end):
        label = next((name for name in ("volume", "issue", "pages") if match[name]), None)
        spans.append(
            (*match.span(), label or _infer_number_label(match, [span[2] for span in spans]))
        )
    has_duplicate_labels = len({span[2] for span in spans}) < len(spans)
    return (
        []
        if has_duplicate_labels or re.search(r"\w\w", _NUMBER_PATTERN.sub("", text[start:end]))
        else spans
    )


def _infer_number_label(number: re.Match[str], previous_labels: list[str]) -> str:
    """Return the label of a `number` without a keyword, as in "1998;12(3):45-67"."""
    text, value = number.string, number["value"]
    after_colon = text[max(number.start() - 2, 0) : number.start()].rstrip().endswith(":")
    if after_colon and (
        "issue" in previous_labels or ("volume" in previous_labels and not value.isalnum())
    ):
        return "pages"
    if _YEAR_PATTERN.fullmatch(value) and (previous_labels or text.startswith(";", number.end())):
        return "date"
    return "issue" if "volume" in previous_labels else "volume"
