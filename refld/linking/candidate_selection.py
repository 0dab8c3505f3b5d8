"""Ranks the candidates for a work and selects the outcome: linked, ambiguous or no-match."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from refld.linking.catalogue import CatalogueRecord
from refld.matching.authors import align_authors
from refld.matching.match_record import MatchRecord
from refld.matching.scorer import MIN_MATCH_LOG_ODDS, MIN_RANK_MARGIN, MatchResult, compare_records
from refld.records.links import LinkCandidate, LinkOutcome

_MAX_REPORTED_CANDIDATES = 5
_MIN_TRUNCATED_LOG_ODDS = MIN_MATCH_LOG_ODDS + 4
_MIN_REPORTED_LOG_ODDS = -2.0
_MIN_RANK = -100.0  # JSON has no infinity


class ScoredRecord(NamedTuple):
    """A catalogue record and the result of comparing it with the cited work."""

    record: CatalogueRecord
    comparison: MatchResult


def rank_records(cited: MatchRecord, records: Iterable[CatalogueRecord]) -> list[ScoredRecord]:
    """Score `records` against `cited` and return the best one per URI, highest rank first."""
    scored_records = [ScoredRecord(record, _score_record(cited, record)) for record in records]
    scored_records.sort(
        key=lambda scored: (
            -scored.comparison.rank,
            scored.record.uri,
            scored.record.work.title,
        )
    )
    best_by_uri: dict[str, ScoredRecord] = {}
    for scored in scored_records:
        best_by_uri.setdefault(scored.record.uri, scored)
    return list(best_by_uri.values())


def select_link_outcome(
    cited: MatchRecord, ranked: list[ScoredRecord], is_truncated: bool = False
) -> tuple[LinkOutcome, tuple[LinkCandidate, ...]]:
    """Return the outcome for `cited`, with the linked or else the nearest `ranked` records.

    `is_truncated` means that a search had more results than were fetched.
    """
    # A truncated search may have omitted a better candidate.
    outcome: LinkOutcome = "ambiguous" if is_truncated else "no-match"
    doi = cited.work.doi
    if doi_matches := [scored for scored in ranked if doi and scored.record.work.doi == doi]:
        # A cited DOI is never overridden. If the other fields contradict it, it needs review.
        accepted = [scored for scored in doi_matches if scored.comparison.is_match]
        candidates = tuple(
            build_candidate(cited, scored)
            for scored in accepted or doi_matches[:_MAX_REPORTED_CANDIDATES]
        )
        return "linked" if accepted else "ambiguous", candidates
    reported = [
        scored for scored in ranked if scored.comparison.log_odds >= _MIN_REPORTED_LOG_ODDS
    ][:_MAX_REPORTED_CANDIDATES]
    if ranked and (top_ranked := ranked[0]).comparison.log_odds >= (
        _MIN_TRUNCATED_LOG_ODDS if is_truncated else MIN_MATCH_LOG_ODDS
    ):
        tied = [
            scored
            for scored in ranked
            if top_ranked.comparison.rank - scored.comparison.rank < MIN_RANK_MARGIN
        ]
        if all(_is_duplicate_record(top_ranked.record, scored.record) for scored in tied[1:]):
            outcome, reported = "linked", tied
        else:
            outcome = "ambiguous"
    return outcome, tuple(build_candidate(cited, scored) for scored in reported)


def build_candidate(cited: MatchRecord, scored: ScoredRecord) -> LinkCandidate:
    """Convert `scored` to a `LinkCandidate` whose author URIs are in the order of `cited`."""
    record, comparison = scored
    author_indices = align_authors(cited.work.authors, record.work.authors)
    return LinkCandidate(
        record.uri,
        record.label,
        comparison.score,
        comparison.reasons,
        tuple(None if index is None else record.author_uris[index] for index in author_indices),
        record.venue_uri,
        round(max(comparison.rank, _MIN_RANK), 1),
        replace(record.work, title=None, authors=(), editors=()),
    )


def _score_record(cited: MatchRecord, record: CatalogueRecord) -> MatchResult:
    """A record that does not say where or when it appeared may be any version of the work."""
    result, work = compare_records(cited, record.build_match_record()), record.work
    is_undated = not (work.year or work.container or work.first_page or result.comparison.identity)
    if is_undated and result.is_match and (cited.work.year or cited.work.container):
        return result.overrule_match("the record has no year, venue or page")
    return result


def _is_duplicate_record(first: CatalogueRecord, second: CatalogueRecord) -> bool:
    first_work, second_work = first.work, second.work
    if first_work.doi and first_work.doi == second_work.doi:
        return True
    has_same_locator = (first_work.year, first_work.volume, first_work.first_page) == (
        second_work.year,
        second_work.volume,
        second_work.first_page,
    )
    return (
        bool(first_work.first_page)
        and has_same_locator
        and first.build_match_record().title_words == second.build_match_record().title_words
    )
