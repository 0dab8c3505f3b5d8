"""Splits a list of names at its separators."""

import re

from refld.extraction.normalisation.person import (
    NameFragment,
    parse_name_fragment,
)
from refld.text.patterns import compile_lazily

_SEPARATOR_PATTERN = compile_lazily(
    r"([,;/&‚，、；·•|…]|\.(?:\.\.| \. \.|(?<=[a-zà-ÿ]{3}\.)(?= [A-ZÀ-Þ]{3}))"
    r"| (?<!- )(?:and|und|et|AND|UND|with|on behalf of|och|og|и|та|oraz|u\.|[-–—+])(?= )"
    r"|and(?<=\.and)(?= )|^(?:and|und|et)(?= )"
    r"| (?:y|e|i|en|ve|a|dan)(?= [^\sa-z]))"
)

OUTER_PUNCTUATION = ' ,;:*†‡"“”„«»[]_—–-'

_BRACKETED_TEXT_PATTERN = compile_lazily(r"\([^()]*\)?|\[[^\[\]]*\]?")

_AMBIGUOUS_CONJUNCTIONS = frozenset({"y", "e", "i", "en", "ve", "a"})

_LETTER_PATTERN = compile_lazily(r"[^\W\d_]")

MAX_NAME_WORD_COUNT = 5


class NameListSegment:
    """A fragment of a name list, with its preceding separator and its offsets."""

    __slots__ = ("end", "fragment", "separator", "start")

    def __init__(self, fragment: NameFragment, separator: str, start: int, end: int) -> None:
        self.fragment = fragment
        self.separator = separator
        self.start = start
        self.end = end


def split_segments(text: str) -> list[NameListSegment]:
    """Return the segments of the name list `text`."""
    # masking preserves offsets, so an organisation's name keeps its brackets
    if "(" in text or "[" in text:
        text = _BRACKETED_TEXT_PATTERN.sub(_mask_bracketed_text, text)
    segments: list[NameListSegment] = []
    separator, start = "", 0
    split_parts = _SEPARATOR_PATTERN.split(text)
    for raw_text, next_separator in zip(split_parts[::2], [*split_parts[1::2], ""], strict=True):
        end = start + len(raw_text)
        stripped_text = raw_text.replace("\0", "").strip(OUTER_PUNCTUATION).lstrip(". ")
        if stripped_text[:1].isalpha() or _LETTER_PATTERN.search(stripped_text):
            _append_segment(
                segments,
                NameListSegment(parse_name_fragment(stripped_text), separator, start, end),
            )
            separator = ""
        if separator in ("", ","):
            separator = next_separator.strip()
        start = end + len(next_separator)
    return segments


def is_followed_by_initials(segments: list[NameListSegment], index: int) -> bool:
    """Return whether a comma and initials follow `segments[index]`."""
    if index + 1 == len(segments) or segments[index + 1].separator != ",":
        return False
    next_fragment = segments[index + 1].fragment
    return not next_fragment.shape.strip("I") or (
        next_fragment.shape == "A" and len(next_fragment.words[0]) < 3
    )


def _mask_bracketed_text(match: re.Match[str]) -> str:
    """Mask `match` with NULs, unless it holds initials or particles (French "Roe (J.)")."""
    inner = match[0][1:-1]
    if match[0][-1] == ")" and inner.strip():
        fragment = parse_name_fragment(inner)
        if not fragment.shape.strip("Ip") and ("." in inner or inner.islower()):
            return f" {inner} "
    return "\0" * len(match[0])


def _append_segment(segments: list[NameListSegment], segment: NameListSegment) -> None:
    fragment = segment.fragment
    if not segments:
        segments += [segment] if fragment.shape else []
        return
    previous = segments[-1].fragment
    if not fragment.shape:
        previous.suffix = fragment.suffix
    elif segment.separator in _AMBIGUOUS_CONJUNCTIONS and _is_compound_family_name(
        segments, fragment
    ):  # "Ortega y Gasset"
        words = [*previous.words, segment.separator, *fragment.words]
        segments[-1].fragment, segments[-1].end = (
            NameFragment(words, f"{previous.shape}p{fragment.shape}"),
            segment.end,
        )
    else:
        segments.append(segment)


def _is_compound_family_name(segments: list[NameListSegment], fragment: NameFragment) -> bool:
    previous_shape = segments[-1].fragment.shape
    if (
        "I" in previous_shape[-1] + fragment.shape[0]
        or len(previous_shape) + len(fragment.shape) > MAX_NAME_WORD_COUNT
    ):
        return False
    if (
        len(segments) > 1
        and segments[-1].separator == ","
        and "I" not in segments[-2].fragment.shape
    ):
        return False  # "Roe, Ana y Paz, Luis"
    return len(previous_shape) == 1 or len(fragment.shape) == 1
