"""Parses the numerals in titles, editions, volumes and pages."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from refld.text.folding import extract_words

_ROMAN_TENS = ("", "x", "xx", "xxx", "xl")
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_NUMBERS_BY_WORD = {
    word: str(number)
    for series in (
        " ".join(tens + units for tens in _ROMAN_TENS for units in _ROMAN_UNITS),
        "one two three four five six seven eight nine ten eleven twelve",
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
        "erster zweiter dritter vierter funfter sechster siebter achter neunter zehnter",
        "erste zweite dritte vierte funfte sechste siebte achte neunte zehnte",
        "erstes zweites drittes viertes funftes sechstes siebtes achtes neuntes zehntes",
        "premier deuxieme troisieme quatrieme cinquieme sixieme septieme huitieme",
        "premiere seconde",
        "primera segunda tercera cuarta quinta",
        "primero segundo tercero cuarto quinto",
    )
    for number, word in enumerate(series.split(), 1)
}
_ORDINAL_PATTERN = re.compile(r"(\d+)(?:st|nd|rd|th|e|eme|er|re)?")
_LEADING_NUMBER_PATTERN = re.compile(r"\D{0,8}(\d+)(?!\w)")
_PART_WORDS = frozenset({"part", "pt", "teil", "partie", "parte", "vol", "volume", "band", "tome"})


@lru_cache(maxsize=1 << 14)
def parse_numeral(word: str) -> str | None:
    """Return the decimal form of `word` ("2", "2nd", "ii", "two", "second"), or None."""
    match = _ORDINAL_PATTERN.fullmatch(word) if word[0].isdigit() else None
    return (match[1].lstrip("0") or "0") if match else _NUMBERS_BY_WORD.get(word)


def find_first_numeral(text: str) -> str | None:
    """Return the first numeral in `text` ("2nd ed.", "Second edition"), or None."""
    return next(filter(None, map(parse_numeral, extract_words(text))), None)


@lru_cache(maxsize=1 << 12)
def normalise_number(value: str | None) -> str | None:
    """Return "36" for a `value` of "R-36", "036" or "36-37", and None for an OCR error ("3b6")."""
    if not value:
        return None
    match = _LEADING_NUMBER_PATTERN.match(value)
    return match[1].lstrip("0") if match else _NUMBERS_BY_WORD.get(value.lower())


def find_part_number(title: Sequence[str]) -> str | None:
    """Return the number or letter after "Part" or "Volume" in `title`, or None."""
    for word, next_word in pairwise(title):
        if word in _PART_WORDS and (len(next_word) == 1 or parse_numeral(next_word)):
            return parse_numeral(next_word) or next_word
    return None
