"""Compares cases, legislation, patents and standards, which their numbers identify.

Names do not: many cases are "United States v. Jones", and one dispute has several decisions.
"""

import re

from refld.records.works import LEGAL_TYPES, Work
from refld.text.folding import extract_words, fold_to_alphanumeric

NUMBERED_TYPES = (*LEGAL_TYPES, "patent", "standard")
_NUMBER_PATTERN = re.compile(r"\d+")
_KIND_CODE_PATTERN = re.compile(r" ?[ABCU]\d?$")
_EU_CASE_PATTERN = re.compile(r"[CTF]\W+\d+/\d\d|\[?\d{4}\]? [A-Z]|\d+/\d\d$")


def build_legal_identifiers(work: Work) -> dict[str, str]:
    """Return the identifiers of `work` by scheme. A work has one value in each scheme."""
    if work.type not in NUMBERED_TYPES:
        return {}
    identifiers = {"ECLI": work.ecli.upper()} if work.ecli else {}
    reporter = fold_to_alphanumeric(work.container or "")
    if reporter and work.first_page:
        # English reports and gazettes restart their volume numbers each year.
        is_annual = work.type == "legislation" or not _has_serial_volume(work)
        location = _split_number(f"{work.volume or ''} {work.first_page}")
        identifiers[f"page in {reporter}"] = f"{location} {work.year if is_annual else ''}"
    if work.number:
        identifiers["number"] = _build_number_key(work, work.number, reporter)
    # An act's title includes its year. A case's name needs one.
    is_named = work.type == "legislation" or (work.type == "legal-case" and work.year)
    if work.title and is_named and not identifiers:
        identifiers["title"] = f"{fold_to_alphanumeric(work.title)} {work.iso_date} {work.court}"
    return identifiers


def compare_legal_works(first: Work, second: Work) -> tuple[str | None, str | None]:
    """Return the reason why two works are the same, and the reason why they differ.

    At most one is not None. Both are None if the general comparison must decide.
    """
    if first.type not in NUMBERED_TYPES and second.type not in NUMBERED_TYPES:
        return None, None
    types = {first.type, second.type}
    is_law = not types.isdisjoint(LEGAL_TYPES)
    if len(types) > 1:
        return None, "another type" if is_law and None not in types else None
    if first.type == "legal-case" and _has_date_conflict(first, second):
        return None, "another date"
    first_ids, second_ids = build_legal_identifiers(first), build_legal_identifiers(second)
    schemes = sorted(first_ids.keys() & second_ids.keys())
    for scheme in schemes:
        if first_ids[scheme] != second_ids[scheme]:
            return None, f"another {scheme}"
    if schemes and "ECLI" not in schemes and is_law and _has_name_conflict(first, second):
        return None, "another name"  # one page of a reporter may have several short orders
    if schemes:
        return f"same {schemes[0]}", None
    return None, "no shared number" if is_law else None


def _has_serial_volume(work: Work) -> bool:
    volume = work.volume or ""
    is_american = "." in (work.container or "").replace("S.C.R.", "").replace("W.L.R.", "")
    return bool(volume) and (is_american or len(volume) > 1 or not work.year or volume > "4")


def _split_number(number: str) -> str:
    return " ".join(re.findall(r"\d+|[a-z]+", number.lower()))


def _build_number_key(work: Work, number: str, reporter: str) -> str:
    """Return `number` with whatever it needs to be unique: its court, code, kind or year."""
    if work.type == "patent":
        return fold_to_alphanumeric(_KIND_CODE_PATTERN.sub("", number)).removeprefix("us")
    if work.type == "standard":
        key = _split_number(re.sub(r"\b(?:Std|Standard|No)\b", "", number))
        return key if not work.year or key.endswith(str(work.year)) else f"{key} {work.year}"
    if work.type == "legislation":
        if number.startswith(("§", "pt", "Part", "part")) or (
            not work.title and not work.first_page
        ):
            return f"{work.volume} {reporter} {_split_number(number)}"
        digits = " ".join(_NUMBER_PATTERN.findall(number))
        if number[0].isalpha() and not number.startswith("No"):
            return f"{number[0]} {digits}"  # "Pub. L. No. 111-148", "SI 1998/3132"
        return f"{_find_act_kind(work.title or '')} {digits} {work.year}"
    court = "" if _EU_CASE_PATTERN.match(number) else fold_to_alphanumeric(work.court or "")
    # One docket has several decisions, and some courts restart their numbers each year.
    return f"{court} {_split_number(number)} {work.year}"


def _find_act_kind(title: str) -> str:
    """Return the word that distinguishes "Directive 2016/680" from "Regulation 2016/680"."""
    words = extract_words(title)
    kinds = ("directive", "regulation", "decision", "recommendation")
    return next((word for word in words if word in kinds), words[0] if words else "")


def _has_date_conflict(first: Work, second: Work) -> bool:
    return bool(first.day and second.day) and first.iso_date != second.iso_date


def _has_name_conflict(first: Work, second: Work) -> bool:
    """Return whether two cases have names, and a party of one has no word in the other's name."""
    if first.type != "legal-case" or not (first.title and second.title):
        return False
    shorter, longer = sorted((first.title, second.title), key=len)
    initials = {word[:2] for word in extract_words(longer)}
    parties = [extract_words(party) for party in re.split(r" vs?\.? ", shorter)]
    return any(
        not any(word[:2] in initials or len(word) <= 2 for word in party) for party in parties
    )
