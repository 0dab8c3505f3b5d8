"""Parses the volume, issue and pages from their spans, with keywords as a fallback."""

import re
from collections.abc import Mapping

from refld.text.metadata_fields import expand_last_page
from refld.text.patterns import MODERN_YEAR_PATTERN, build_year_pattern, compile_lazily

# Some Elsevier fonts map the dash to "e".
_DASH_PATTERN = r"(?:\s?(?:[-–—−~～]{1,2}|to|bis|à)\s?|(?<=\d)e(?=\d))"
_PAGE_PATTERN = r"[A-Za-z]{0,4}\d{1,12}(?:\.e\d+|[A-Z]{1,2}\d+|[A-Za-z](?![A-Za-z\d]))?"
_PAGE_RANGE_PATTERN = rf"{_PAGE_PATTERN}(?:{_DASH_PATTERN}{_PAGE_PATTERN})?"
# Next to a volume, a number below 1800 is more likely an issue or a page than a year.
_YEAR_PATTERN = build_year_pattern(min_year=1800)
_NUMBER_PATTERN = r"\d{1,5}[A-Za-z]?\b(?:[-–/]\d{1,4}\b)?"
_NUMERIC_RANGE_PATTERN = compile_lazily(r"(\d{1,9})[-–](\d{1,9})")
_SPACE_FOR_NON_DIGITS = bytes(code if code in b"0123456789" else ord(" ") for code in range(256))

_ANY_PAGE_PATTERN = rf"({_PAGE_PATTERN}|[ivxlc]{{1,7}}\b|[IVX]{{1,7}}\b)"
_ANY_PAGE_RANGE_PATTERN = compile_lazily(
    rf"(?<![^\W_]){_ANY_PAGE_PATTERN}(?:{_DASH_PATTERN}{_ANY_PAGE_PATTERN})?"
)
_PAGE_KEYWORD_PATTERN = (
    r"\b(?:pp?\.|pp|[Pp]ages?|p[aá]gg?s?\.|Seiten?|[SС]\.|[Aa]rticle(?: [Nn]o\.| ID)?|Art\.) ?"
)
_PAGE_COUNT_PATTERN = compile_lazily(
    r"\W*(?:[ivxIVX]+\W{1,3})?\d+\s?(?:pp?|pages|págs?|S|Seiten|с)\.?\W*"
)
_VOLUME_KEYWORD_PATTERN = r"\b(?:(?i:vol(?:umen?|\.)?|jg\.?|jahrgang|bd\.?|band|tom[eo])|[vtТ]\.) ?"
_ISSUE_KEYWORD_PATTERN = (
    r"(?:\b(?:(?i:n[or]\.?|n[°º]|núm\.|numéro|number|issue|heft|fasc\.)|[nH]\.)|№) ?"
)
# A search skips to a pattern's first character set, so these match a keyword's first letter and
# capture the value in a lookahead from there.
_PAGES_AFTER_KEYWORD_PATTERN, _VOLUME_AFTER_KEYWORD_PATTERN, _ISSUE_AFTER_KEYWORD_PATTERN = (
    compile_lazily(rf"[{first_letters}](?<!\w\w)(?<=(?={keyword}({value})).)")
    for first_letters, keyword, value in (
        ("PpSСAa", _PAGE_KEYWORD_PATTERN, _PAGE_RANGE_PATTERN),
        ("VvJjBbTtТ", _VOLUME_KEYWORD_PATTERN, _NUMBER_PATTERN),
        ("NnIiHhFf№", _ISSUE_KEYWORD_PATTERN, _NUMBER_PATTERN),
    )
)
_LEADING_KEYWORDS_PATTERN = compile_lazily(
    rf"^\W*(?:{_VOLUME_KEYWORD_PATTERN}|{_ISSUE_KEYWORD_PATTERN}){{1,2}}(?=\d|[IVX]+\b)"
)
_ORDINAL_VOLUME_PATTERN = compile_lazily(
    r"(\d(?<!\w\d)\d{0,2})(?:\.|st|nd|rd|th) ?(?:Jg|Jahrgang|Band|Bd|[Vv]olume)\b"
)
_STANDALONE_NUMBER_PATTERN = (
    r"(\d(?<![\w/.-]\d)\d{0,3})"  # a search skips to a pattern's first character
)
# Unambiguous formats, with groups for the volume, issue and pages. Each has a substring that it
# requires, which saves the search.
_VOLUME_ISSUE_PAGES_PATTERNS = tuple(
    (substring, compile_lazily(pattern))
    for substring, pattern in (
        (  # 2009 Mar;41(3):467-86
            ";",
            rf"(?:{_YEAR_PATTERN}(?: [A-Z][a-z]{{2}}[\w -]{{0,8}})? ?|\]); ?(\d{{1,4}})\b"
            rf"(?![-/]|\.\d)(?: ?\(([^()]{{1,16}})\))?(?: ?: ?({_PAGE_RANGE_PATTERN})|(?=\.|$))",
        ),
        (  # 41(3), 467-486
            "(",
            rf"{_STANDALONE_NUMBER_PATTERN} ?\((?!{_YEAR_PATTERN}\))(\d[^()]{{0,11}})\)"
            rf" ?[:,](?: pp?\.)? ?({_PAGE_RANGE_PATTERN})",
        ),
        # 41 (2009) 467-486
        (") ", rf"{_STANDALONE_NUMBER_PATTERN}() \({_YEAR_PATTERN}\) ({_PAGE_RANGE_PATTERN})"),
        # 41:467-486
        (":", rf" (?!{_YEAR_PATTERN})(\d{{1,4}})() ?:(\d+{_DASH_PATTERN}\d+)"),
        # 2009, 41, 467-486
        (",", rf"{_YEAR_PATTERN}, (\d{{1,4}}[A-Z]?)(), (\d+{_DASH_PATTERN}\d+)"),
    )
)
_SERIES_NUMBER_PATTERN = compile_lazily(
    rf"(?<!RFC) (?!{MODERN_YEAR_PATTERN}$)(\d{{1,5}}(?:/\d{{1,3}})?)(?:/{MODERN_YEAR_PATTERN})?$"
)
_NUMBER_AND_YEAR_PATTERN = compile_lazily(rf"(?<=[^\W\d] )(\d{{1,3}})/{MODERN_YEAR_PATTERN}\b")
_ISSUE_IN_DATE_PATTERN = compile_lazily(
    rf"(?<![\d./–-])(\d\d?[-–]\d\d?|1[3-9]|[2-5]\d)/{MODERN_YEAR_PATTERN}$"
)
_VOLUME_AND_ISSUE_PATTERN = compile_lazily(
    r"(\w{1,6}(?:[-–]\d\d?)?)(?: ?\(([^()]{1,16})\)?"
    r"|(?:, ?|[.:/ ]| ?[.,]? (?i:no|nr|n|h|heft|issue)\.? ?)(\d{1,4}(?:[-–/]\d+)?))"
)


def parse_volume_issue_pages(
    fields: Mapping[str, str], numbering_text: str
) -> tuple[str | None, str | None, str | None, str | None]:
    """Return the volume, issue, first and last page from `fields` and `numbering_text`."""
    volume, issue, pages = fields.get("volume"), fields.get("issue"), fields.get("pages")
    if _has_only_numeric_fields(fields, numbering_text):
        return volume, issue, *parse_page_range(pages)
    if full_match := _find_unambiguous_numbering(numbering_text):
        pages = full_match[3] or (None if pages == full_match[1] else pages)
        if volume or full_match[1] != fields.get("date"):  # "2019(3): 45" has no volume
            volume = full_match[1]
        issue = full_match[2] or (None if issue is None or issue in full_match[0] else issue)
    elif (
        volume is None
        and "CoRR" in numbering_text
        and (corr_match := re.search(r"CoRR,? (abs/[\d.]+\d)", numbering_text))
    ):
        volume = corr_match[1]
    elif volume and not volume.isdigit():
        volume, issue = _split_volume_and_issue(volume, issue)
    if issue and not issue.isdigit():
        issue = _clean_number(issue)
    if pages is None:
        pages = _find_value(_PAGES_AFTER_KEYWORD_PATTERN, numbering_text)
    if volume is None:
        volume = _find_value(_ORDINAL_VOLUME_PATTERN, numbering_text) or _find_value(
            _VOLUME_AFTER_KEYWORD_PATTERN, numbering_text
        )
    series = fields.get("series") or fields.get("tech")
    if volume is None and series and (series_match := _SERIES_NUMBER_PATTERN.search(series)):
        volume = series_match[1]
    if issue is None:
        keyword_value = _find_value(_ISSUE_AFTER_KEYWORD_PATTERN, numbering_text)
        issue = None if keyword_value == volume else keyword_value
    if not (volume or issue) and "/" in numbering_text:
        match = _NUMBER_AND_YEAR_PATTERN.search(numbering_text)  # "Tide Brief 6/2005"
        issue = match[1] if match and match[0] not in fields.get("date", "") else None
    if not (volume or issue) and "journal" in fields:
        match = _ISSUE_IN_DATE_PATTERN.search(fields.get("date", ""))  # "13–14/2010"
        issue = match[1] if match else None
    return volume, issue, *parse_page_range(pages)


def _find_unambiguous_numbering(text: str) -> re.Match[str] | None:
    for substring, pattern in _VOLUME_ISSUE_PAGES_PATTERNS:
        if substring in text and (match := pattern.search(text)):
            return match
    return None


def _has_only_numeric_fields(fields: Mapping[str, str], numbering_text: str) -> bool:
    """Return whether `fields` are plain numbers that cover all those in `numbering_text`."""
    if "tech" in fields:
        return False
    number_count, has_semicolon = int("date" in fields), ";" in numbering_text
    for label in ("volume", "issue", "pages"):
        if (value := fields.get(label)) is None:
            continue
        if value.isdigit():
            number_count += 1
        elif label == "pages" and _NUMERIC_RANGE_PATTERN.fullmatch(value):
            number_count += 2
        else:
            return False
        if has_semicolon and f"{value};" in numbering_text:
            return False
    return number_count == len(
        numbering_text.encode("ascii", "replace").translate(_SPACE_FOR_NON_DIGITS).split()
    )


def parse_page_range(raw_text: str | None) -> tuple[str | None, str | None]:
    """Return the first page or article number in `raw_text`, and the expanded last page.

    Both are None for a page count.
    """
    if raw_text is None or raw_text.isdigit():
        return raw_text, None
    match = _NUMERIC_RANGE_PATTERN.fullmatch(raw_text)
    if match is None:
        if _PAGE_COUNT_PATTERN.fullmatch(raw_text):
            return None, None
        starts_with_page = re.match(r"\d+\b(?![/.]\d)", raw_text)  # not so in "4/2007, S. 63"
        keyword_value = (
            None if starts_with_page else _find_value(_PAGES_AFTER_KEYWORD_PATTERN, raw_text)
        )
        match = _ANY_PAGE_RANGE_PATTERN.search(keyword_value or raw_text)
    if match is None:
        return None, None
    first, last = match.groups()
    return first.removesuffix("f"), last and expand_last_page(first, last)  # "S. 12f."


def _find_value(pattern: re.Pattern[str], text: str) -> str | None:
    match = pattern.search(text)
    return match[1] if match else None


def _split_volume_and_issue(raw_text: str, issue: str | None) -> tuple[str | None, str | None]:
    """Return the volume and issue in `raw_text`: "7(2)", "7/2", "7, no. 2"."""
    if issue is None and re.match(_ISSUE_KEYWORD_PATTERN, raw_text):
        return None, raw_text
    volume = _clean_number(raw_text)
    match = _VOLUME_AND_ISSUE_PATTERN.fullmatch(volume or "")
    if match is None or not match[1][-1].isdigit():
        return volume, issue
    second_number = match[2] or match[3]
    if re.fullmatch(_YEAR_PATTERN, second_number):
        return match[1], issue
    return (volume, issue) if issue else (match[1], second_number)


def _clean_number(raw_text: str) -> str | None:
    """Strip keywords, brackets and a volume title from `raw_text`: "Vol. 2: Tides" gives "2"."""
    number = _LEADING_KEYWORDS_PATTERN.sub("", raw_text)
    if named_volume_match := re.match(
        r"\W*(\d+|[IVX]+)(?:\)|[:,.]? [A-Z][a-zß-ÿ]{4}(?<!Suppl)(?<!Sonde))", number
    ):
        return named_volume_match[1]
    if number.count("(") != number.count(")") or number.startswith("("):
        number = number.replace("(", " ").replace(")", " ")
    return number.strip(" .,;:[]") or None
