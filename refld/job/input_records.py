"""The record of one input document, and the cache of extraction results that it points into."""

from collections.abc import Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from refld.job.volumes import describe_contributions, join_contributions
from refld.records.papers import Access, Paper
from refld.storage.database import StateDatabase
from refld.storage.tables import KeyValueTable, open_scalar_table
from refld.text.author_details import copy_author_details
from refld.util.hashing import compute_record_digest
from refld.workers.protocol import deserialise_paper


class InputRecord(Struct, frozen=True):
    """One input document. The field names are those of state format 1."""

    root: str  # a digest of the path that it was found under
    head: Paper  # what is known without reading it
    key: str | None = None  # in the results table; starts with the SHA-256 of the file
    stamp: str | None = None  # the document's `version_token`
    access: Access = "public"
    tombstone: tuple[str, ...] = ()  # identifiers of a paper that another output's run withheld

    def compute_content_digest(self) -> str:
        """Return a digest of all but `stamp`, which changes when a file is merely copied."""
        return compute_record_digest(self.root, self.head, self.key, self.access)


def open_results_table(database: StateDatabase) -> KeyValueTable[bytes]:
    """Return the serialised `Paper` of each extracted file. All outputs of a state share them."""
    return open_scalar_table(database.get_schema(), "extraction", bytes)


def sort_by_content(records: Iterable[InputRecord]) -> list[InputRecord]:
    """Return `records` in an order in which file names only break ties."""
    return sorted(records, key=lambda record: record.head.content_order)


def load_paper(
    record: InputRecord, results: Mapping[str, bytes], *, include_contexts: bool
) -> Paper:
    """Return the extraction result of `record`, with its repository's metadata taking priority."""
    head = record.head
    if record.key is None:
        return head
    result = deserialise_paper(results[record.key])
    if not result.is_volume:
        return _merge_result(head, result, include_contexts)
    if head.work.type == "thesis":
        return _merge_result(head, join_contributions(result), include_contexts)
    volume = describe_contributions(
        _merge_result(head, result, include_contexts), head.work, result
    )
    file_head = Paper(head.file, head.status, head.problem, checksum=head.checksum)
    contributions = (
        replace(_merge_result(file_head, paper, include_contexts), file_pages=paper.file_pages)
        for paper in volume.contributions
    )
    return replace(volume, contributions=tuple(contributions))


def _merge_result(head: Paper, result: Paper, include_contexts: bool) -> Paper:
    references = result.references
    if head.status == "stale" and not include_contexts:
        references = tuple(replace(reference, mentions=()) for reference in references)
    return replace(
        head,
        status="stale" if head.status == "stale" else result.status,
        warnings=result.warnings,
        format=result.format,
        work=copy_author_details(head.work.merge_with_fallback(result.work), result.work.authors),
        references=references,
        details=head.details.fill_missing_fields(result.details),
    )
