"""Converts Japanese, Minguo, Hijri and Hebrew years to the Gregorian calendar."""

import re
from collections.abc import Sequence

from refld.records.references import Span
from refld.text.patterns import YEAR_PATTERN, compile_lazily
from refld.text.scripts import is_right_to_left

# The Gregorian year before the first year of each era.
_OFFSET_BY_ERA = {
    "明治": 1867,
    "大正": 1911,
    "昭和": 1925,
    "平成": 1988,
    "令和": 2018,
    "民国": 1911,
    "民國": 1911,
}
_ERA_YEAR_PATTERN = compile_lazily(rf"({'|'.join(_OFFSET_BY_ERA)}) ?(\d{{1,3}}|元|十)")
_NUMBER_BY_NUMERAL = {"元": "1", "十": "10"}
_HIJRI_YEAR_PATTERN = compile_lazily(r"(?<!\d)(1[34]\d\d)(?!\d)( ?(?:هـ?\.? ?)?ق\b)?")
_HEBREW_YEAR_PATTERN = compile_lazily(r"\bה?'?(ת[רש][א-ת]?\"[א-ת]|ת[רש]\"[א-ת])\b")
_HEBREW_LETTERS = "אבגדהוזחטיכלמנסעפצקרשת"
_SOLAR_HIJRI_OFFSET = 621
_LUNAR_YEAR_LENGTH = 0.970224  # in Gregorian years
_LUNAR_HIJRI_MIDYEAR_OFFSET = 622.06
_HEBREW_OFFSET = 1240  # the thousands are not written


def find_non_gregorian_year(text: str, spans: Sequence[Span]) -> int | None:
    """Return the Gregorian year of the first date in `spans` if it uses another calendar.

    `text` has ASCII digits and quotation marks. A Hijri or Hebrew year overlaps two Gregorian
    years; the result is the one with the larger overlap.
    """
    date = next((text[span.start : span.end + 6] for span in spans if span.label == "date"), "")
    if re.search(rf"(?<!\d){YEAR_PATTERN}(?!\d)", date):
        return None
    if match := _ERA_YEAR_PATTERN.search(date):
        return _OFFSET_BY_ERA[match[1]] + int(_NUMBER_BY_NUMERAL.get(match[2], match[2]))
    if match := _HEBREW_YEAR_PATTERN.search(date):
        return _HEBREW_OFFSET + sum(map(_get_hebrew_value, match[1].replace('"', "")))
    if (match := _HIJRI_YEAR_PATTERN.search(date)) and any(map(is_right_to_left, text)):
        if re.search("[پچژگکی]", text) and not match[2]:  # Persian
            return int(match[1]) + _SOLAR_HIJRI_OFFSET
        return int(int(match[1]) * _LUNAR_YEAR_LENGTH + _LUNAR_HIJRI_MIDYEAR_OFFSET)
    return None


def _get_hebrew_value(letter: str) -> int:
    if letter not in _HEBREW_LETTERS:  # a final form precedes its ordinary form in Unicode
        letter = chr(ord(letter) + 1)
    power, digit = divmod(_HEBREW_LETTERS.index(letter), 9)
    return (digit + 1) * (1, 10, 100)[power]
