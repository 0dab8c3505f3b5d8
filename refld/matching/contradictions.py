"""Finds the reason why two descriptions cannot be of one publication.

Values that are too incomplete to match are no contradiction.
"""

from refld.matching.lexicon import is_known_word
from refld.matching.match_record import MatchRecord
from refld.matching.scorer import (
    MIN_MATCH_LOG_ODDS,
    compare_identifiers,
    find_version_conflict,
    iter_number_conflicts,
)
from refld.matching.substitutions import find_substitution
from refld.matching.versions import POSTER_TRACK, compare_versions, extract_tracks
from refld.matching.work_model import OPPOSING_FEATURES, compute_log_odds
from refld.records.links import LinkCandidate
from refld.records.works import Work
from refld.text.folding import extract_words

_OTHER_LOCATION_FEATURES = ("other_page", "other_volume", "other_venue")
_VENUE_FEATURES = ("other_venue", "unexplained_acronym", "unlisted_track", "uncited_track")
_TYPE_FEATURES = (
    "other_type",
    "other_type_in_same_venue",
    "other_inferred_type",
    "unpublished_type",
)


def find_work_contradiction(first: Work, second: Work, record: LinkCandidate) -> str | None:
    """Return the reason if `first` and `second`, which both match `record`, are different works.

    Neither contradicts the record's venue or type, so if they differ in one that the record has,
    it is truncated or mislabelled.
    """
    records, listed = (MatchRecord(first), MatchRecord(second)), record.work or Work()
    identity, veto = compare_identifiers(first, second)
    veto = veto or next(iter_number_conflicts(*records), None)
    if (veto := veto or _find_title_contradiction(*records, record.label)) or identity:
        return veto
    settled = _VENUE_FEATURES * bool(listed.container) + _TYPE_FEATURES * bool(listed.type)
    evidence = [item for item in compare_versions(*records) if item.feature not in settled]
    if compute_log_odds(evidence).other_version >= MIN_MATCH_LOG_ODDS:
        return find_version_conflict(evidence)
    reasons = (item.reason for item in evidence if item.feature in OPPOSING_FEATURES)
    return next(filter(None, reasons), None)


def are_records_contradictory(first: Work, second: Work) -> bool:
    """Return whether two catalogue records are different publications.

    A catalogue has few misprints, so one differing page, volume or venue is enough.
    """
    identity, veto = compare_identifiers(first, second)
    if identity or veto:
        return bool(veto)
    evidence = compare_versions(MatchRecord(first), MatchRecord(second))
    features = {item.feature for item in evidence}
    if "same_page" in features and "other_year" not in features:
        return False
    names = filter(None, (first.container, second.container))
    return bool(
        find_version_conflict(evidence)
        or not features.isdisjoint(_OTHER_LOCATION_FEATURES)
        or len({POSTER_TRACK in extract_tracks(name) for name in names}) > 1
    )


def _find_title_contradiction(first: MatchRecord, second: MatchRecord, label: str) -> str | None:
    """A replaced word that is in the record's `label` is a misquotation or a mislabelled field."""
    substitution = find_substitution(first.title_words, second.title_words)
    if substitution is None:
        return None
    words = f"{substitution.cited} {substitution.candidate}".split()
    final_words = first.title_words[-1], second.title_words[-1]  # other letters may be initials
    is_distinguishing = set(words).isdisjoint(extract_words(label)) and all(
        is_known_word(word) if len(word) > 1 else word in final_words for word in words
    )
    return substitution.reason if substitution.is_contrast or is_distinguishing else None
