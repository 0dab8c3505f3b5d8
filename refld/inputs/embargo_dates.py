"""Parses the dates in rights statements. An ambiguous date resolves to the latest candidate."""

import re
from datetime import date

from msgspec import Struct

from refld.inputs.access_terms import get_month_patterns, normalize_text

_YEAR = r"(?P<year>[12]\d{3}|[3-9]\d{3}|\d{5,6})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|o|\.)?"
_MONTH_NAME = r"(?P<month>[a-z]{3,12})\.?"
_GAP = r"[ ,/\-]{0,2}(?:(?:de|del|of) )?"
# In order of precedence. `day_or_month` and `month_or_day` are read in both orders.
_DATE_FORMATS = (
    rf"{_YEAR} ?[年년] ?(?:(?P<month>\d\d?) ?[月월] ?(?:(?P<day>\d\d?) ?[日일])?)?",
    rf"{_YEAR}[-/.] ?(?P<month>\d\d?)[-/.] ?(?P<day>\d\d?)(?:t\d[\d:.]*z?)?",
    rf"(?P<day_or_month>\d\d?)[-/. ] ?(?P<month_or_day>\d\d?)[-/. ] ?{_YEAR}",
    r"(?P<day_or_month>\d\d?)[-/.](?P<month_or_day>\d\d?)[-/.](?P<year>\d\d)",
    r"(?P<year>[2-9]\d{3})(?P<month>[01]\d)(?P<day>[0-3]\d)",
    rf"{_DAY}{_GAP}{_MONTH_NAME}{_GAP}{_YEAR}",
    rf"{_MONTH_NAME}{_GAP}{_DAY}[ ,/\-]{{1,2}}{_YEAR}",
    rf"{_YEAR}{_GAP}{_MONTH_NAME}{_GAP}{_DAY}",
    rf"{_DAY}[ \-/]{_MONTH_NAME}[ \-/](?P<year>\d\d)",
    rf"{_MONTH_NAME}{_GAP}{_YEAR}",
    rf"{_YEAR}[-/](?P<month>0[1-9]|1[0-2])",
    rf"(?P<month>0?[1-9]|1[0-2])[-/.]{_YEAR}",
    _YEAR,
)
_ERA_OFFSETS = {"令和": 2018, "平成": 1988, "民國": 1911, "民国": 1911}
_MASK = "\0"


class PartialDate(Struct, frozen=True):
    """A date whose month or day may be 0, for absent. Unlike `date`, it allows year 10000."""

    year: int
    month: int = 0
    day: int = 0

    def ends_after(self, today: date) -> bool:
        """Return whether the last day of the period is later than `today`."""
        return (self.year, self.month or 12, self.day or 31) > today.timetuple()[:3]

    def starts_after(self, today: date) -> bool:
        """Return whether the first day of the period is later than `today`."""
        return (self.year, self.month or 1, self.day or 1) > today.timetuple()[:3]


def split_at_dates(text: str) -> tuple[list[str], list[PartialDate]]:
    """Return the n + 1 segments around the n dates in the normalized `text`, and the dates."""
    text = re.sub(
        rf"({'|'.join(_ERA_OFFSETS)}) ?(\d{{1,3}})(?= ?年)",
        lambda match: str(_ERA_OFFSETS[match[1]] + int(match[2])),
        text.replace(_MASK, " "),
    )
    dates: dict[int, PartialDate] = {}

    def mask_date(match: re.Match[str]) -> str:
        if not (parsed_date := _parse_match(match)):
            return match[0]
        dates[match.start()] = parsed_date
        # The length is preserved, so that offsets from different formats are comparable.
        return _MASK + "\1" * (len(match[0]) - 1)

    text = text.replace("\1", " ")
    if re.search(r"\d", text):
        for date_format in _DATE_FORMATS:
            text = re.sub(rf"(?<!\d){date_format}(?!\d)", mask_date, text)
    return text.replace("\1", "").split(_MASK), [dates[offset] for offset in sorted(dates)]


def _parse_match(match: re.Match[str]) -> PartialDate | None:
    parts = match.groupdict()
    year = int(parts["year"]) + (2000 if len(parts["year"]) == 2 else 0)
    if "day_or_month" in parts:
        first, second = int(parts["day_or_month"]), int(parts["month_or_day"])
        candidates = [(year, first, second), (year, second, first)]
        if len(parts["year"]) == 2 and "-" in match[0]:
            candidates.append((2000 + first, second, year - 2000))
    else:
        month = _parse_month(parts.get("month") or "0")
        if month is None:
            return None
        candidates = [(year, month, int(parts.get("day") or 0))]
    valid_candidates = (
        candidate for candidate in candidates if candidate[1] <= 12 and candidate[2] <= 31
    )
    return PartialDate(*max(valid_candidates, default=(year, 0, 0)))


def _parse_month(text: str) -> int | None:
    if text.isdecimal():
        return int(text)
    patterns = enumerate(get_month_patterns(), start=1)
    return max((month for month, pattern in patterns if pattern.fullmatch(text)), default=None)


def is_future(text: str) -> bool:
    """Return whether `text` has a date after today. A bare month or year denotes its end."""
    return any(
        parsed_date.ends_after(date.today())
        for parsed_date in split_at_dates(normalize_text(text))[1]
    )
