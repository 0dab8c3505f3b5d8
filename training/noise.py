"""Simulates the errors that PDF extraction, OCR and typing introduce into a reference."""

import re
from collections.abc import Callable
from random import Random

from refld.records.references import Span, TaggedReference

_OCR_CONFUSIONS = {
    "l": "1",
    "i": "l",
    "o": "0",
    "m": "rn",
    "e": "c",
    "n": "ri",
    "h": "b",
    "a": "o",
    "t": "f",
}
_NoiseRule = tuple[float, re.Pattern[str], Callable[[str], str]]
# Each rule has the probability of replacing a match, the pattern, and the replacement function.
_NOISE_RULES: tuple[_NoiseRule, ...] = (
    (0.03, re.compile("[limoenhat]"), _OCR_CONFUSIONS.__getitem__),
    (0.05, re.compile("(?<=[a-z]{3})[a-z](?=[a-z]{3})"), lambda letter: f"-{letter}"),
    (0.04, re.compile("(?<=[a-z]{3})[a-z](?=[a-z]{2})"), lambda letter: f" {letter}"),
    (0.5, re.compile("(?<=[.,:;]) "), lambda _: ""),
    (0.4, re.compile("[,:;.)]"), lambda mark: f" {mark}"),
    (0.25, re.compile("[.,:](?= )"), lambda _: ""),
    (0.2, re.compile("[.,](?= )"), lambda mark: "," if mark == "." else "."),
    (0.8, re.compile(r"[^\x00-\x7f\W]"), lambda _: ""),
    (1.0, re.compile("[a-z]"), str.upper),
)
_WEIGHTS = (3, 3, 2, 2, 2, 4, 3, 1, 0.5)
_FULL_WIDTH = {", ": "，", ". ": "．", ": ": "：", "; ": "；", " (": "（", "(": "（", ")": "）"}
_UNSPACED = {", ": ",", ". ": ".", ": ": ":"}
_ARABIC_COMMA = {",": "،", ";": "؛"}
# Each convention has its probability and its replacements, of one or two characters each.
_CONVENTIONS_BY_LANGUAGE = {
    "zh": ((0.6, _UNSPACED), (0.4, _FULL_WIDTH)),
    "ja": ((0.15, _UNSPACED), (0.6, _FULL_WIDTH)),
    "ar": ((0.9, _ARABIC_COMMA), (0.2, dict(zip("0123456789", "٠١٢٣٤٥٦٧٨٩", strict=True)))),
    "fa": ((0.9, _ARABIC_COMMA), (0.6, dict(zip("0123456789", "۰۱۲۳۴۵۶۷۸۹", strict=True)))),
    "ru": ((0.1, {"-": "–"}),),
}


def add_noise(reference: TaggedReference, random: Random) -> TaggedReference:
    """Return `reference` with one random noise rule applied and its span offsets adjusted."""
    probability, pattern, replace_text = random.choices(_NOISE_RULES, _WEIGHTS)[0]
    characters = list(reference.text)
    for match in pattern.finditer(reference.text):
        if random.random() < probability:
            characters[match.start()] = replace_text(match[0])
    return _replace_characters(reference, characters)


def localise_characters(
    reference: TaggedReference, language: str, random: Random
) -> TaggedReference:
    """Return `reference` in one of the punctuation and digit conventions of `language`."""
    characters = list(reference.text)
    for probability, replacements in _CONVENTIONS_BY_LANGUAGE.get(language, ()):
        if random.random() < probability:
            for match in re.finditer("|".join(map(re.escape, replacements)), reference.text):
                characters[slice(*match.span())] = [replacements[match[0]], ""][: len(match[0])]
    return _replace_characters(reference, characters)


def _replace_characters(reference: TaggedReference, characters: list[str]) -> TaggedReference:
    """Return `reference` with each character replaced by the string at its index."""
    offsets = [0]
    for replacement in characters:
        offsets.append(offsets[-1] + len(replacement))
    spans = (Span(offsets[span.start], offsets[span.end], span.label) for span in reference.spans)
    return TaggedReference("".join(characters), tuple(spans))
