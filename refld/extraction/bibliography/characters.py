"""Normalises the characters of lines, and maps them to the classes that the line models use."""

from collections.abc import Sequence

import numpy as np

from refld.extraction.bibliography.text_buffer import Array, CodePointTable, TextBuffer
from refld.text.patterns import compile_lazily

_OTHER_SCRIPT_PATTERN = compile_lazily("[\u0600-\u06ff\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]")
_ASCII_TRANSLATION_TABLE = str.maketrans(
    dict(zip("，、،．。：；؛）］】」』》", (f"{mark} " for mark in ",,,..:;;)]]”””"), strict=True))
    | dict(zip("（［【「『《", (f" {mark}" for mark in "([[“““"), strict=True))
    | {chr(zero + digit): str(digit) for zero in (0x660, 0x6F0, 0xFF10) for digit in range(10)}
)
# Ideographs are not followed by a space, and neither is the punctuation next to them.
_UNSPACED_BOUNDARY_PATTERN = compile_lazily(
    r"(?<=[\u3040-\u9fff][.,:;])|(?<=[.,:;\]])(?=[\u3040-\u9fff])|(?<=[\u3040-\u9fff])(?=\[)"
)
_MEMBERS_BY_CLASS = {"9": "0123456789", "-": "-‐‑–—−_―", '"': '"“”„«»‘', "'": "'’", ".": ".。．"}
IGNORED_CLASS = 0x80  # symbols and combining marks
_CONTROL_CLASS = 0x7F


def normalise_line(text: str) -> str:
    """Return `text` with ASCII digits and punctuation, and spaces between its tokens."""
    if text.isascii() or not _OTHER_SCRIPT_PATTERN.search(text):
        return text
    return _UNSPACED_BOUNDARY_PATTERN.sub(" ", text.translate(_ASCII_TRANSLATION_TABLE)).strip()


def normalise_lines(texts: Sequence[str]) -> list[str]:
    """Return `texts` with `normalise_line` applied to those that it can change."""
    normalised_texts = list(texts)
    for index in TextBuffer(texts).find_rtl_or_cjk_texts():
        normalised_texts[index] = normalise_line(texts[index])
    return normalised_texts


def classify_characters(code_points: Array) -> tuple[Array, Array]:
    """Return two bytes for each of `code_points`: its class, and its lower-case form.

    The class is "A", "a" or "X" for an upper-case, lower-case or caseless letter, "9" for a digit,
    a space for whitespace, the ASCII form of punctuation, or `IGNORED_CLASS`. The lower-case form
    is unique within a block of 128 code points.
    """
    entries = _CHARACTER_TABLE.translate(code_points)
    return entries.astype(np.uint8), (entries >> 8).astype(np.uint8)


def _encode_character(character: str) -> int:
    lower_case = ord(character.lower()[0])
    return min(lower_case, lower_case & 0x7F | 0x80) << 8 | _classify_character(character)


def _classify_character(character: str) -> int:
    if character.isalpha():
        return ord("A" if character.isupper() else "a" if character.islower() else "X")
    if character.isspace():
        return ord(" ")
    for character_class, members in _MEMBERS_BY_CLASS.items():
        if character in members:
            return ord(character_class)
    if not character.isascii():
        return IGNORED_CLASS
    return ord(character) if character.isprintable() else _CONTROL_CLASS


_CHARACTER_TABLE = CodePointTable(_encode_character)
