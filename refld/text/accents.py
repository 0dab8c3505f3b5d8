"""Accents that a PDF prints apart from their letters: "M¨uller" from TeX, "Mu¨ller" elsewhere."""

import re
from typing import NamedTuple

from refld.text.patterns import compile_lazily

# Maps each accent to its combining form and its possible base letters.
_ACCENTS = {
    "´": ("\u0301", "aeiıouycnsz"),
    "`": ("\u0300", "aeiıou"),
    "¨": ("\u0308", "aeiıouy"),
    "ˆ": ("\u0302", "aeiıou"),
    "˜": ("\u0303", "ano"),
    "ˇ": ("\u030c", "cenrszdt"),
    "˘": ("\u0306", "ag"),
    "˚": ("\u030a", "au"),
    "˝": ("\u030b", "ou"),
    "˙": ("\u0307", "ez"),
    "¯": ("\u0304", "aeiıou"),
    "¸": ("\u0327", "cst"),
    "˛": ("\u0328", "ae"),
}
COMBINING_MARKS = {accent: anchor for accent, (anchor, _) in _ACCENTS.items()}
_DETACHED_ACCENT_PATTERN = compile_lazily(f"[{''.join(_ACCENTS)}]")
_SPACED_ACCENT_PATTERN = compile_lazily(f"( ?)({_DETACHED_ACCENT_PATTERN.pattern})( ?)")
_VOWELS = frozenset("aeiıouy")
_WORD_FINAL_ACCENTS = "´`"  # as in "José" and "città"; the others rarely do
# Characters on each side used to distinguish an apostrophe or quotation mark from an accent.
_CONTEXT_LENGTH = 3
_ELISION_PATTERN = compile_lazily(r"(?<!\w)[dlDLO][´`][A-Z]|[^aeiouı\W][´`][st]\b")
_OPENING_QUOTE_PATTERN = compile_lazily(r"(?<!\w)`(?![aA]\b)|``")


class _DetachedAccent(NamedTuple):
    """A detached accent, with the index of the letter on each side if it can bear that accent."""

    match: re.Match[str]
    previous_index: int | None
    next_index: int | None


def attach_accents(text: str) -> str:
    """Return `text` with each detached accent as a combining mark after its letter."""
    if "ı" in text:
        text = re.sub("ı(?=[\u0300-\u030c])", "i", text)
    if not _DETACHED_ACCENT_PATTERN.search(text):
        return text
    accents = [
        _find_adjacent_letters(match)
        for match in _SPACED_ACCENT_PATTERN.finditer(text)
        if _is_accent(match)
    ]
    # A typesetter puts all accents on the same side, so unambiguous cases decide the others.
    side_bias = sum(
        (accent.next_index is not None) - (accent.previous_index is not None) for accent in accents
    )
    characters = list(text)
    for accent in accents:
        letter_index = _select_base_letter(accent, side_bias)
        if letter_index is not None:
            match = accent.match
            characters[letter_index] = (
                characters[letter_index].replace("ı", "i") + _ACCENTS[match[2]][0]
            )
            characters[match.start() : match.end()] = [""] * len(match[0])
            characters[match.start()] = " " if _is_word_boundary(match, letter_index) else ""
    return "".join(characters)


def _is_accent(match: re.Match[str]) -> bool:
    index = match.start(2)
    context = match.string[max(index - _CONTEXT_LENGTH, 0) : index + _CONTEXT_LENGTH]
    if match[2] == "`" and _OPENING_QUOTE_PATTERN.search(
        match.string, index, index + _CONTEXT_LENGTH
    ):
        return False
    return not _ELISION_PATTERN.search(context)


def _find_adjacent_letters(match: re.Match[str]) -> _DetachedAccent:
    text, letters = match.string, _ACCENTS[match[2]][1]
    before, after = (
        index if 0 <= index < len(text) and text[index].lower() in letters else None
        for index in (match.start() - 1, match.end())
    )
    continues_word = text[match.end() : match.end() + 1].islower()
    if match[3] and ((before is not None and not match[1]) or not continues_word):
        after = None  # "Jose´ Ortega"
    if match[1] and match[3] and not continues_word:
        before = None
    return _DetachedAccent(match, before, after)


def _select_base_letter(accent: _DetachedAccent, side_bias: int) -> int | None:
    match, before, after = accent
    if before is None or after is None:
        return after if before is None else before
    left, right = match.string[before].lower(), match.string[after].lower()
    if "ı" in (left, right):  # a dotless i implies an accent
        return before if left == "ı" else after
    if side_bias:
        return after if side_bias > 0 else before
    if match[2] == "˜":
        return after if right == "n" or (left == "i" and right == "a") else before
    is_rarer = match[2] == "´" and right not in _VOWELS and left != "i"  # "ń" beside "é"
    return before if is_rarer or match[2] in "¸˛" or (left + right) in ("ue", "ay") else after


def _is_word_boundary(match: re.Match[str], letter_index: int) -> bool:
    """Return whether the space next to the accent in `match` separates two words."""
    text = match.string
    if not (match[1] or match[3]):
        return False
    following = text[match.end() : match.end() + 1]
    if letter_index >= match.end():  # "une ´etude", but "Jim ´ enez" and "Goli ´nski"
        begins_word = following.isupper() or following in _VOWELS
        return bool(match[1]) and not match[3] and begins_word
    if following.islower():  # "citta` di", but "Ko ¨rner" and "Ho¨ randl"
        return not match[1] and match[2] in _WORD_FINAL_ACCENTS
    return bool(match[3]) or following.isalnum()
