"""The record for an in-text citation."""

from collections.abc import Iterable

from msgspec import Struct


class InTextCitation(Struct, frozen=True, gc=False):
    """`passages[passage_index].text[start:end]` cites the entries at `entry_indexes`."""

    passage_index: int
    start: int
    end: int
    entry_indexes: tuple[int, ...]


def count_cited_entries(citations: Iterable[InTextCitation]) -> int:
    """Count the distinct entries in `citations`. The count selects the citation style."""
    return len({entry_index for citation in citations for entry_index in citation.entry_indexes})
