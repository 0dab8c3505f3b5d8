"""Interprets one free-text rights statement, clause by clause."""

import re
from datetime import date
from enum import Enum, auto

from refld.inputs.access_terms import compile_terms, contains_term, equals_term, normalize_text
from refld.inputs.embargo_dates import split_at_dates

# A date is replaced by one of these characters, so that its punctuation does not end a clause.
_FUTURE_DATE, _PAST_DATE, _FUTURE_YEAR, _PAST_YEAR = "\ue000", "\ue001", "\ue002", "\ue003"
_FUTURE, _PAST = f"[{_FUTURE_DATE}{_FUTURE_YEAR}]", f"[{_PAST_DATE}{_PAST_YEAR}]"
_SHORT_GAP = r"(?:[ :'/\-]{1,3}[a-z]{1,8}){0,2}?[ :'/(\-]{0,3}"
_NEGATION = r"<negation>(?:[ '\-]<filler>){0,4}[ '\-]?"
_RESTRICTION = "(?:<restriction>|<limitation>)"


class Declaration(Enum):
    """What a clause declares about access."""

    OPEN = auto()
    CLOSED = auto()
    ACTIVE_EMBARGO = auto()  # it is permanent, or its end date is in the future
    UNDATED_EMBARGO = auto()  # another field may have its end date
    EXPIRED_EMBARGO = auto()
    NO_EMBARGO = auto()


def parse_statement(value: str, today: date, *, is_embargo_field: bool = False) -> set[Declaration]:
    """Return the declarations in `value`, whose dates are compared with `today`.

    With `is_embargo_field`, a clause is about an embargo even if it does not say so.
    """
    # The numbers in a URL are not dates, but its words may name a licence or an access level.
    text = re.sub(r"https?://\S+", _strip_url_numbers, normalize_text(value))
    if equals_term(text, "open_value"):
        return {Declaration.OPEN}
    if equals_term(text, "limitation"):
        return {Declaration.CLOSED}
    segments, dates = split_at_dates(text)
    symbols = ((_PAST_YEAR, _FUTURE_YEAR), (_PAST_DATE, _FUTURE_DATE))
    text = segments[0] + "".join(
        symbols[bool(parsed_date.month)][parsed_date.ends_after(today)] + segment
        for parsed_date, segment in zip(dates, segments[1:], strict=True)
    )
    text = compile_terms("<copyright>").sub(",", text)
    clauses = compile_terms(r"[;|!]|\.(?: |$)|<sequence>").split(text)
    parsed = (_parse_clause(clause, is_embargo_field) for clause in clauses if clause.strip())
    declarations = {declaration for declaration in parsed if declaration}
    # A later clause may extend the embargo without naming it: "Extended until 2099".
    if Declaration.EXPIRED_EMBARGO in declarations and _has_end_date(text, _FUTURE):
        declarations.add(Declaration.ACTIVE_EMBARGO)
    return declarations


def _strip_url_numbers(url: re.Match[str]) -> str:
    return url[0] if "embargo" in url[0] else re.sub(r"\d{3,}", "", url[0])


def _parse_clause(clause: str, is_embargo_field: bool) -> Declaration | None:
    is_closed = bool(compile_terms(f"{_NEGATION}<open>").search(clause))
    remainder, open_count = compile_terms("<open>").subn(",", clause)
    remainder, negated_embargo_count = _remove_negated("<embargo>", remainder)
    # "Not available" is a restriction, so only negations in front of a whole term are removed.
    remainder, negated_restriction_count = _remove_negated(_RESTRICTION, remainder)
    is_closed = is_closed or _restricts_access(remainder)
    is_embargo = contains_term(remainder, "embargo")
    is_open = open_count or contains_term(clause, "open_licence")

    if is_closed or is_embargo or is_embargo_field:
        if re.search(_FUTURE, clause) or compile_terms("<permanent>(?! ?(?:link|ur[il]))").search(
            remainder
        ):
            return Declaration.CLOSED if is_closed else Declaration.ACTIVE_EMBARGO
        if _has_end_date(clause, _PAST):
            return Declaration.EXPIRED_EMBARGO
        if is_closed:
            return Declaration.CLOSED
    is_about_access = is_open or contains_term(clause, "access")
    has_future_limit = (
        _FUTURE_DATE in clause or _has_start_date(clause, _FUTURE) or _has_end_date(clause, _FUTURE)
    )
    # Whatever the verb, "… until 2099" is an embargo, unless it is the term of a copyright.
    if has_future_limit and (is_about_access or not contains_term(clause, "legal_term")):
        return Declaration.ACTIVE_EMBARGO
    if compile_terms(f"<access>[ :]+{_FUTURE_YEAR}").search(clause):
        return Declaration.ACTIVE_EMBARGO
    if is_embargo or (is_embargo_field and not (negated_embargo_count or is_open)):
        has_end_date = _PAST_DATE in clause or (is_embargo_field and _PAST_YEAR in clause)
        # "Available from" starts the access; "embargoed from" starts the embargo.
        if _has_start_date(clause, _PAST):
            is_range = len(re.findall(_PAST, clause)) > 1
            has_end_date = is_range or (bool(is_about_access) and not is_embargo)
        # In "12 months, 2020-01-01", the date may be either end of the period.
        has_end_date = has_end_date and not re.search(r"(?<![\d:])\d{1,2} ?[a-z]{2}", clause)
        is_lifted = contains_term(clause, "expired") and not compile_terms(
            "(?:<until>|<since>|when|once).{0,20}<expired>"
        ).search(clause)
        is_expired = has_end_date or is_lifted
        return Declaration.EXPIRED_EMBARGO if is_expired else Declaration.UNDATED_EMBARGO
    # A licence alone declares no access: a deposit under embargo often has one already.
    if open_count or (negated_restriction_count and _is_negation_only(remainder)):
        return Declaration.OPEN
    return Declaration.NO_EMBARGO if negated_embargo_count else None


def _is_negation_only(remainder: str) -> bool:
    """Distinguish "not restricted" from "including but not limited to" in a licence."""
    is_short = len(re.findall(r"\w+", remainder)) <= 3
    return is_short and not contains_term(remainder, "reuse")


def _remove_negated(term: str, clause: str) -> tuple[str, int]:
    """Return `clause` without the negated occurrences of `term`, and their count."""
    pattern = rf"{_NEGATION}{term}|{term} ?[:=]? ?<negation_suffix>(?= ?(?:$|[,)]))"
    return compile_terms(pattern).subn(",", clause)


def _restricts_access(clause: str) -> bool:
    if contains_term(clause, "closed"):
        return True
    is_about_reuse = contains_term(clause, "reuse")
    for phrase in re.split(r"[,(]| - ", clause):
        # In "not available for commercial use", the access term is part of the restriction.
        remainder, restriction_count = compile_terms("<restriction>").subn(",", phrase)
        if restriction_count and (
            contains_term(remainder, "access") or not contains_term(phrase, "reuse")
        ):
            return True
    # "Restricted to Leith College use" names an audience; "to personal use" names a purpose.
    if re.search(r"restricted to(?: \S+){1,5} use\b", clause) and not contains_term(
        clause, "purpose"
    ):
        return True
    if compile_terms(f"{_RESTRICTION}(?: [a-z]+){{0,5}} <audience>").search(clause):
        return True
    if is_about_reuse:
        return False
    if contains_term(clause, "limitation") and contains_term(clause, "access", "audience"):
        return True
    # "Local access only" limits access; "only available as PDF" does not.
    return bool(compile_terms(r"\baccess\b.* only\W*$").search(clause)) or (
        contains_term(clause, "exclusive") and contains_term(clause, "audience")
    )


def _has_end_date(clause: str, symbol: str) -> bool:
    pattern = rf"<until>{_SHORT_GAP}{symbol}|{symbol}(?:[ ']{{1,2}}[a-z]+)? ?<until_suffix>"
    return bool(compile_terms(pattern).search(clause))


def _has_start_date(clause: str, symbol: str) -> bool:
    pattern = rf"<since>{_SHORT_GAP}{symbol}|{symbol}(?:[ ']{{1,2}}[a-z]+)? ?<since_suffix>"
    return bool(compile_terms(pattern).search(clause))
