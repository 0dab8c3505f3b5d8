"""Finds the month and day of publication."""

from collections.abc import Sequence
from datetime import date

from refld.records.references import Span
from refld.text.patterns import compile_lazily

# The prefixes of each month's names, in the languages that the chunker is trained on.
_PREFIXES_BY_MONTH = (
    "jan jän gen ene янв січ sty oca يناير",
    "feb fév fev фев лют lut şub فبراير",
    "mar mär maa mrt мар бер مارس",
    "apr avr abr апр кві kwi nis أبريل",
    "may mai mag mei maj мая май тра مايو",
    "jun juin giu июн чер cze haz يونيو",
    "jul juil lug июл лип lip tem يوليو",
    "aug aoû aou ago agu авг сер sie ağu أغسطس",
    "sep set сен вер wrz eyl سبتمبر",
    "oct okt ott out окт жов paź eki أكتوبر",
    "nov ноя лис lis kas نوفمبر",
    "dec dez déc dic des дек гру gru ara ديسمبر",
)
_MONTH_BY_PREFIX = {
    prefix: month
    for month, prefixes in enumerate(_PREFIXES_BY_MONTH, 1)
    for prefix in prefixes.split()
}
_WORD_PATTERN = compile_lazily(r"[^\W\d_]{3,}")
_NUMBER_PATTERN = compile_lazily(r"\d+")
_YEAR_FIRST_PATTERN = compile_lazily(
    r"(?:\d{4}([-/.]) ?(\d\d?)\1 ?(\d\d?)(?!\d)|[年년] ?(\d\d?) ?[月월](?: ?(\d\d?))?)"
)
_YEAR_LAST_PATTERN = compile_lazily(r"(?<![\d.-])(\d\d?)([./-]) ?(\d\d?)\2 ?\d{4}")
_MAX_BARE_YEAR_LENGTH = len("2004a")


def find_month_and_day(
    text: str, spans: Sequence[Span], year: int | None
) -> tuple[int | None, int | None]:
    """Return the month and day in the date `spans` of `text` that belong to `year`."""
    for span in spans if year else ():
        if span.label != "date":
            continue
        if span.end - span.start <= _MAX_BARE_YEAR_LENGTH and text[span.start].isdigit():
            continue
        date_text = text[span.start : span.end]
        numbers = _NUMBER_PATTERN.findall(date_text)
        years = [number for number in numbers if len(number) == 4]
        # A second date with a year is an access date, a reprint or the date of a meeting.
        is_first_date = all(other.label != "date" for other in spans if other.start < span.start)
        if years and (str(year) not in years or not is_first_date):
            continue
        month, day = _parse_date(date_text, [int(number) for number in numbers if len(number) < 3])
        if month and 1 <= month <= len(_PREFIXES_BY_MONTH):
            return month, day if year and day and _is_valid_date(year, month, day) else None
    return None, None


def _parse_date(date_text: str, small_numbers: list[int]) -> tuple[int | None, int | None]:
    for word in _WORD_PATTERN.findall(date_text.lower()):
        for prefix in (word, word[:4], word[:3]):
            if month := _MONTH_BY_PREFIX.get(prefix):
                return month, small_numbers[0] if len(small_numbers) == 1 else None
    if match := _YEAR_FIRST_PATTERN.search(date_text):
        return int(match[2] or match[4]), int(match[3] or match[5] or 0)
    if match := _YEAR_LAST_PATTERN.search(date_text):
        first, second = int(match[1]), int(match[3])
        if match[2] == "." or first > 12 or first == second:
            return second, first
        if second > 12:
            return first, second
    return None, None  # "3/4/2010" is ambiguous


def _is_valid_date(year: int, month: int, day: int) -> bool:
    try:
        date(year, month, day)
    except ValueError:
        return False
    return True
