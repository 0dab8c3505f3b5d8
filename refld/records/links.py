"""The results of linking a work to a source."""

from typing import Literal

from msgspec import Struct

from refld.records.works import Work

LinkOutcome = Literal["linked", "ambiguous", "no-match", "unavailable"]


class LinkCandidate(Struct, frozen=True, gc=False):
    """A record of the source, scored against the cited work."""

    uri: str
    label: str  # the record as a short citation, for a curator to read
    score: float
    reasons: tuple[str, ...]
    authors: tuple[str | None, ...] = ()  # the source's URI for each of the cited work's authors
    venue: str | None = None  # the source's URI for the journal or proceedings
    rank: float = 0.0  # orders the matches of one work, whose scores may all be close to 1
    work: Work | None = None  # the record's values, without its title and names


class LinkResult(Struct, frozen=True, gc=False):
    """One source's result. The `candidates` are matches only if `outcome` is "linked"."""

    source: str  # a module's name, an endpoint or a file's name: never a local path or a password
    outcome: LinkOutcome
    candidates: tuple[LinkCandidate, ...] = ()
    problem: str | None = None  # why the source was unavailable
    # Resolved by ORCID and ISSN, so these are valid for any `outcome`.
    authors: tuple[str | None, ...] = ()
    venue: str | None = None
