"""Decides whether a cited work and a candidate are the same publication.

A contradiction is a veto, and a shared identifier is a match. The trained model weighs the rest.
"""

from collections.abc import Iterator, Sequence
from math import exp, inf, log, log1p
from typing import NamedTuple

from refld.matching.authors import compare_authors
from refld.matching.designators import find_designator_conflict
from refld.matching.legal_identity import compare_legal_works
from refld.matching.match_record import MatchEvidence, MatchRecord
from refld.matching.numerals import find_first_numeral
from refld.matching.substitutions import Substitution, find_substitution, is_possible_misquotation
from refld.matching.titles import (
    compare_titles,
    find_subtitle_substitution,
    is_title_unrelated,
)
from refld.matching.versions import (
    CONFERENCE_TYPES,
    compare_versions,
    has_page_conflict,
    has_same_first_page,
    is_page_confirmed,
)
from refld.matching.work_model import compute_log_odds
from refld.records.works import Work

MIN_MATCH_PROBABILITY = 0.9
MIN_MATCH_LOG_ODDS = log(MIN_MATCH_PROBABILITY / (1 - MIN_MATCH_PROBABILITY))
MIN_RANK_MARGIN = 1.5  # minimum lead of the best candidate's rank
_IDENTIFIED_LOG_ODDS = 9.0
_IDENTIFIED_RANK = 100.0
_MAX_OVERRULED_LOG_ODDS = 0.0  # a curator may still want to see the candidate
IDENTIFIER_LABELS = {"doi": "DOI", "arxiv": "arXiv number", "pmid": "PubMed number"}
_OTHER_TITLE_REASON = "another title"
_NO_TITLE_REASON = "neither a title nor a page in common"
_MIN_UNATTRIBUTED_TITLE_WORDS = 4
_OTHER_YEAR_FEATURES = ("adjacent_year", "adjacent_edition", "other_year")
_SAME_LOCATION_FEATURES = ("same_page", "same_last_page", "same_volume")
# Unless the location is the same, one of the first or two of the second are a veto.
_OTHER_VERSION_FEATURES = (
    "other_year",
    "adjacent_edition",
    "other_type",
    "unpublished_type",
    "other_venue",
)
_MISPRINT_FEATURES = ("adjacent_year", "other_volume", "other_page", "unexplained_acronym")
# Unless the first page is the same, each of these is a veto.
_OTHER_CONTENT_FEATURES = ("notice", "no_shared_author", "unlisted_phrase")


class Comparison(NamedTuple):
    """The input of the model, and the rules that override it."""

    evidence: list[MatchEvidence]
    veto: str | None = None  # the reason
    identity: str | None = None  # the reason, if an identifier decides


class MatchResult(NamedTuple):
    """`log_odds` decides on a match, and `rank` orders the matches of one cited work."""

    log_odds: float
    rank: float
    comparison: Comparison

    @property
    def is_match(self) -> bool:
        return self.log_odds >= MIN_MATCH_LOG_ODDS

    @property
    def score(self) -> float:
        """The probability of a match."""
        return round(1 / (1 + exp(min(-self.log_odds, 50))), 3)

    @property
    def reasons(self) -> tuple[str, ...]:
        evidence, veto, identity = self.comparison
        texts = (veto, identity, *(item.reason for item in evidence))
        return tuple(dict.fromkeys(filter(None, texts)))

    def overrule_match(self, reason: str) -> MatchResult:
        """Return a result that is no match, because of `reason`."""
        log_odds = min(self.log_odds, _MAX_OVERRULED_LOG_ODDS)
        return MatchResult(log_odds, log_odds, self.comparison._replace(veto=reason))


def compare_records(cited: MatchRecord, candidate: MatchRecord) -> MatchResult:
    """Score `candidate` against `cited`. A field that only one of them has is no evidence."""
    comparison = collect_evidence(cited, candidate, is_training=False)
    if comparison.veto:
        return MatchResult(-inf, -inf, comparison)
    odds = compute_log_odds(comparison.evidence)
    log_odds, rank = odds.combine_odds(), sum(odds)
    if comparison.identity:
        rank = max(rank, 0) + _IDENTIFIED_RANK
        return MatchResult(max(log_odds, _IDENTIFIED_LOG_ODDS), rank, comparison)
    result = MatchResult(log_odds, rank, comparison)
    reason = find_version_conflict(comparison.evidence) or _find_missing_evidence(
        comparison.evidence
    )
    return result.overrule_match(reason) if reason else result


def is_other_version(cited: MatchRecord, candidate: MatchRecord) -> bool:
    """Return whether `compare_records` finds no match, whatever the titles and authors are."""
    if compare_legal_works(cited.work, candidate.work)[0]:
        return False
    identity, veto = compare_identifiers(cited.work, candidate.work)
    return not identity and bool(veto or find_version_conflict(compare_versions(cited, candidate)))


def collect_evidence(
    cited: MatchRecord, candidate: MatchRecord, *, is_training: bool = True
) -> Comparison:
    """Compare every field of `cited` and `candidate`, unless their titles already differ.

    Unless `is_training`, a pair with neither a title nor a page in common is also left out.
    """
    identity, veto = compare_legal_works(cited.work, candidate.work)
    if identity or veto:
        return Comparison([], veto, identity)
    identity, veto = compare_identifiers(cited.work, candidate.work)
    if (
        not identity
        and is_title_unrelated(cited, candidate)
        and not has_same_first_page(cited, candidate)
    ):
        return Comparison([], _OTHER_TITLE_REASON)
    title = compare_titles(cited, candidate, is_page_confirmed(cited, candidate))
    if title.is_different and (not identity or has_page_conflict(cited.work, candidate.work)):
        return Comparison([], _OTHER_TITLE_REASON, identity)
    if not (is_training or title.evidence or identity or has_same_first_page(cited, candidate)):
        return Comparison([], _NO_TITLE_REASON)
    evidence = title.evidence + compare_authors(cited, candidate, title.words)
    evidence += compare_versions(cited, candidate)
    features = {item.feature for item in evidence}
    if identity and _may_share_doi(cited, candidate) and not is_page_confirmed(cited, candidate):
        is_contradicted = (
            title.is_different
            or not features.isdisjoint(("no_shared_author", "reworded_title"))
            or has_page_conflict(cited.work, candidate.work)
            or find_substitution(title.words, candidate.title_words)
        )
        if is_contradicted:
            return Comparison(evidence, "same DOI, which may be that of a book or a journal")
    if title.is_different and not features.isdisjoint(("no_shared_author", "other_year")):
        veto = _OTHER_TITLE_REASON
    veto = veto or title.veto or next(iter_number_conflicts(cited, candidate), None)
    if not title.evidence:
        evidence.append(MatchEvidence("no_title", "no title to compare"))
    elif "same_title" not in features and "same_page" in features:
        evidence.append(MatchEvidence("inexact_title_at_same_page", ""))
    if not identity and (
        substitution := find_title_conflict(cited, candidate, title.words, candidate.title_words)
    ):
        if _is_in_same_proceedings(cited, candidate, features) and is_possible_misquotation(
            substitution
        ):
            evidence.append(MatchEvidence("replaced_word", substitution.reason))
        else:
            veto = veto or substitution.reason
    return Comparison(evidence, veto, identity)


def find_title_conflict(
    cited: MatchRecord,
    candidate: MatchRecord,
    cited_title: Sequence[str],
    candidate_title: Sequence[str],
) -> Substitution | None:
    """Return a substituted word of the two titles, unless the page shows that it is misquoted."""
    substitution = find_substitution(cited_title, candidate_title)
    if (
        substitution
        and not substitution.is_contrast
        and substitution.candidate in set(cited.title_words) - set(cited_title)
    ):
        substitution = None  # `cited_title` was truncated before that word
    if substitution is None and cited_title != cited.title_words:
        # `cited_title` may omit a final sentence of the parsed title: "Economy Profile. Zambia".
        parsed_substitution = find_substitution(cited.title_words, candidate_title)
        substitution = (
            parsed_substitution
            if parsed_substitution and (candidate.text or parsed_substitution.is_contrast)
            else None
        )
    substitution = substitution or find_subtitle_substitution(cited, candidate)
    if substitution and not substitution.is_contrast and is_page_confirmed(cited, candidate):
        return None
    return substitution


def find_version_conflict(evidence: list[MatchEvidence]) -> str | None:
    """Return the reason if the year, venue, pages or type in `evidence` are another version's."""
    reasons = {item.feature: item.reason for item in evidence}
    years = [reasons[feature] for feature in _OTHER_YEAR_FEATURES if feature in reasons]
    if years and "short_title" in reasons and "in_press" not in reasons:
        return years[0]  # titles such as "Editorial" recur
    if not reasons.keys().isdisjoint(_SAME_LOCATION_FEATURES):
        return None
    conflicts = [reasons[feature] for feature in _OTHER_VERSION_FEATURES if feature in reasons]
    misprints = [reasons[feature] for feature in _MISPRINT_FEATURES if feature in reasons]
    return next(iter(conflicts or misprints[1:]), None)


def _find_missing_evidence(evidence: list[MatchEvidence]) -> str | None:
    """Return the reason if the titles and authors are not enough, and no page confirms them."""
    values = {item.feature: item.value for item in evidence}
    if "same_page" in values:
        return None
    if "no_title" in values:
        is_located = {"same_page_one", "same_volume"} <= values.keys()
        return None if is_located else _NO_TITLE_REASON
    for feature, reason, _ in evidence:
        if feature in _OTHER_CONTENT_FEATURES:
            return reason
    has_author = "shared_authors" in values
    is_unique = values["shared_title_words"] > log1p(_MIN_UNATTRIBUTED_TITLE_WORDS)
    if not (is_unique or "same_title" in values or has_author):
        return "neither the whole title nor an author in common"
    confirmation_count = has_author + ("same_year" in values) + ("same_venue" in values)
    if confirmation_count < max(2 * values.get("short_title", 0), not is_unique):
        return "too few values in common besides the title"
    return None


def _is_in_same_proceedings(cited: MatchRecord, candidate: MatchRecord, features: set[str]) -> bool:
    """Journals and book series have companion papers whose titles differ in one word.

    One volume of proceedings almost never has, so there the model weighs a replaced word.
    """
    types = {cited.work.type, candidate.work.type}
    is_conference = types <= CONFERENCE_TYPES or (
        candidate.work.type in CONFERENCE_TYPES and "same_venue" in features
    )
    return is_conference and features.isdisjoint(_OTHER_VERSION_FEATURES + _MISPRINT_FEATURES)


def _may_share_doi(cited: MatchRecord, candidate: MatchRecord) -> bool:
    """Return whether the common DOI may identify a book, proceedings or journal with both works."""
    if not (cited.work.doi and candidate.work.doi):
        return False
    types = {cited.work.type, candidate.work.type}
    if "chapter" in types or (len(types - {None}) > 1 and "book" in types):
        return True
    # A catalogue record or a citing paper has no `text`, and states its own DOI.
    return bool(cited.text and candidate.text) or not types.isdisjoint(CONFERENCE_TYPES)


def compare_identifiers(cited: Work, candidate: Work) -> tuple[str | None, str | None]:
    """Return the reason for a match or that for a veto, by the first identifier that both have."""
    for identifier_type, label in IDENTIFIER_LABELS.items():
        first, second = getattr(cited, identifier_type), getattr(candidate, identifier_type)
        if first and first == second:
            return f"same {label}", None
        if first and second:
            return None, f"cited with {label} {first}, listed with {second}"
    return None, None


def iter_number_conflicts(cited: MatchRecord, candidate: MatchRecord) -> Iterator[str]:
    if reason := find_designator_conflict(cited.designators, candidate.designators):
        yield reason
    first, second = cited.work.edition, candidate.work.edition
    if first and second and find_first_numeral(first) != find_first_numeral(second):
        yield f"cited as edition {first}, listed as {second}"
