"""Classifies the access that a record's rights statements and embargo dates declare."""

import re
from datetime import date
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from refld.inputs.access_terms import contains_term, equals_term, normalize_text
from refld.inputs.embargo_dates import is_future, split_at_dates
from refld.inputs.rights_statements import Declaration, parse_statement

if TYPE_CHECKING:  # dublin_core loads lxml, which a directory of PDFs does not need
    from refld.inputs.dublin_core import DublinCoreFields

MAX_NOTE_LENGTH = 300  # characters; a longer description is an abstract
_RIGHTS_KEY = r"rights(?!\.?holder)|access(?!ion|ibility)|availability|licen[cs]e|restriction"
_NOTE_KEY = r"(?:^|\.)(?:description|notes?|comments?)$"
_CLOSING_DECLARATIONS = {Declaration.CLOSED, Declaration.ACTIVE_EMBARGO}


class RightsStatus(Struct, frozen=True):
    """The access that metadata declares. `reason` is a fixed phrase that quotes no metadata."""

    access: Literal["public", "closed", "unknown"]
    reason: str


def classify_rights(fields: DublinCoreFields, today: date | None = None) -> RightsStatus:
    """Return the access that `fields` declare on `today`; "unknown" if they declare none.

    A restriction in any field takes precedence over an open licence in another.
    """
    if _is_withdrawn(fields):
        return RightsStatus("closed", "withdrawn")
    declarations: set[Declaration] = set()
    for key, values in fields.items():
        for value in filter(str.strip, values):
            declarations |= _parse_field(key.lower(), value, today or date.today())
    if Declaration.CLOSED in declarations:
        return RightsStatus("closed", "not open to the public")
    has_expired = Declaration.EXPIRED_EMBARGO in declarations
    is_undated = Declaration.UNDATED_EMBARGO in declarations and not has_expired
    if is_undated or Declaration.ACTIVE_EMBARGO in declarations:
        return RightsStatus("closed", "under embargo")
    if Declaration.OPEN in declarations:
        return RightsStatus("public", "its metadata declares open access")
    if has_expired:
        return RightsStatus("public", "its embargo has ended")
    return RightsStatus("unknown", "its metadata does not declare its access")


def is_access_note(value: str, today: date | None = None) -> bool:
    """Return whether the description `value` closes access, rather than discussing a subject."""
    if len(value) > MAX_NOTE_LENGTH:
        return False
    text = normalize_text(value)
    if equals_term(text, "closed") or text.strip(".") in ("embargoed", "under embargo"):
        return True
    is_about_access = contains_term(text, "embargo", "closed", "restriction", "access")
    return (
        is_about_access
        and is_future(value)
        and contains_term(text, "until", "until_suffix", "embargo", "since", "since_suffix")
        # A quantity such as "5000 samples" is not a year.
        and any(
            parsed_date.month or parsed_date.year < 2200 or parsed_date.year >= 9999
            for parsed_date in split_at_dates(text)[1]
        )
        and bool(parse_statement(value, today or date.today()) & _CLOSING_DECLARATIONS)
    )


def _parse_field(key: str, value: str, today: date) -> set[Declaration]:
    if key.endswith("discoverable"):
        return {Declaration.CLOSED} if _is_false(value) else set()
    if "embargo" in key or "liftdate" in key or "embargoend" in value.lower():
        if _is_false(value):
            return set()
        declarations = parse_statement(value, today, is_embargo_field=True)
        if (
            re.search("start|begin|from|reason", key)
            and Declaration.EXPIRED_EMBARGO in declarations
        ):
            return declarations - {Declaration.EXPIRED_EMBARGO} | {Declaration.UNDATED_EMBARGO}
        return declarations
    if key.endswith("available"):
        text = normalize_text(value)
        # A bare year or month denotes its first day: this year's papers are already published.
        is_pending = any(parsed_date.starts_after(today) for parsed_date in split_at_dates(text)[1])
        if is_pending or contains_term(text, "permanent"):
            return {Declaration.ACTIVE_EMBARGO}
        return parse_statement(value, today) - {Declaration.OPEN}
    if re.search(_RIGHTS_KEY, key):
        if re.search("restrict", key) and normalize_text(value) in ("yes", "true", "1"):
            return {Declaration.CLOSED}
        if re.search("open.?access", key) and _is_false(value):
            return {Declaration.CLOSED}
        return parse_statement(value, today)
    if re.search(_NOTE_KEY, key) and is_access_note(value, today):
        return {Declaration.ACTIVE_EMBARGO}
    return set()


def _is_false(value: str) -> bool:
    return not re.search(r"\w", value) or equals_term(normalize_text(value), "false_value")


def _is_withdrawn(fields: DublinCoreFields) -> bool:
    provenance = " ".join(fields.get("description.provenance", ()))
    if re.findall(r"Item (withdrawn|reinstated)", provenance)[-1:] == ["withdrawn"]:
        return True
    return any(
        not _is_false(value)
        if "withdraw" in key
        else key.endswith("status") and value.strip().lower() == "withdrawn"
        for key, values in fields.items()
        for value in values
    )
