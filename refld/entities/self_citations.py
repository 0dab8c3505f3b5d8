"""Marks the works in a paper's list that have an author with the name of one of its own.

A mark is a name's key and the paper's rank. The paper has one for each of its authors, so two
mentions with one mark are that author, or are cited by that author.
"""

from collections.abc import Sequence

from refld.matching.person_names import PersonName, normalise_person_name
from refld.matching.person_profiles import MAX_COAUTHOR_COUNT
from refld.records.works import Work


def list_author_keys(work: Work) -> set[str]:
    """Return the `PersonName.key` of each author of `work`, unless they are very many."""
    if len(work.authors) > MAX_COAUTHOR_COUNT:
        return set()
    return {name.key for name in map(normalise_person_name, work.authors) if name}


def build_self_citations(paper_rank: str, paper_keys: set[str], work: Work) -> tuple[str, ...]:
    """Return the marks of `work`, which is, or is cited by, a paper by `paper_keys`."""
    shared_keys = paper_keys & list_author_keys(work)
    return tuple(f"{key},{paper_rank}" for key in sorted(shared_keys)) if shared_keys else ()


def select_self_citations(name: PersonName, marks: Sequence[str]) -> list[str]:
    """Return those of a work's `marks` that concern its author `name`."""
    prefix = f"{name.key},"
    return [mark for mark in marks if mark.startswith(prefix)]
