"""Reads the URI history of a JSON Lines output."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from refld.records.papers import Paper
from refld.records.works import AgentName, Work
from refld.storage.tables import encode_record
from refld.uris.history import build_match_hints, compute_handle_digests
from refld.uris.rows import STRINGS_PATH, HistoryChunk, PaperRow, ReferenceRow, WorkRow
from refld.uris.work_identity import build_reference_row
from refld.util.hashing import compute_digest


class _JsonLinesRecord(msgspec.Struct):
    """A paper or a reference in JSON Lines."""

    uri: str | None = None
    text: str | None = None
    short_form: bool = False
    file: str | None = None
    status: str | None = None
    checksum: str | None = None
    known_as: list[str] = []
    title: str | None = None
    doi: str | None = None
    authors: tuple[AgentName, ...] | None = None
    year: int | None = None
    container: str | None = None
    volume: str | None = None
    first_page: str | None = None
    edition: str | None = None
    references: list[_JsonLinesRecord] = []
    file_pages: tuple[int, int] | None = None
    part_of: _JsonLinesRecord | None = None

    def build_work_row(self) -> WorkRow:
        keys = "title", "doi", "year", "container", "volume", "first_page", "edition"
        values = {key: getattr(self, key) for key in keys}
        return WorkRow(Work(authors=self.authors or (), **values))


def iter_json_lines_history(output: Path) -> Iterator[HistoryChunk]:
    """Yield the history in `output`, and then raise the error of its first invalid line, if any.

    The first row of a path has priority on import, so the papers precede the works that they cite.
    """
    strings = []
    with suppress(msgspec.DecodeError, UnicodeError):  # the second pass raises it
        for record in _iter_records(output):
            if record.text is not None:
                strings.append(record)
            elif record.uri and record.status != "duplicate":
                yield _build_paper_chunk(_get_publication_path(record.uri), record)
                if (volume := record.part_of) and volume.uri:
                    volume = replace(volume, file=record.file, checksum=record.checksum)
                    yield _build_paper_chunk(_get_publication_path(volume.uri or ""), volume)
    if strings:
        row = PaperRow([], [], [], encode_record(list(_iter_reference_rows("", strings))))
        yield HistoryChunk({STRINGS_PATH: row}, has_reference_paths=False)
        yield _build_works_chunk(strings)
    for record in _iter_records(output):
        if record.references:
            yield _build_works_chunk(record.references)


def _iter_records(output: Path) -> Iterator[_JsonLinesRecord]:
    with output.open("rb") as lines:
        yield from map(msgspec.json.Decoder(_JsonLinesRecord).decode, filter(bytes.strip, lines))


def _build_paper_chunk(path: str, paper: _JsonLinesRecord) -> HistoryChunk:
    content_id = Paper("", "ok", checksum=paper.checksum, file_pages=paper.file_pages).content_id
    row = PaperRow(
        [content_id] if content_id else [],
        compute_handle_digests(paper.known_as),
        build_match_hints(Work(title=paper.title, doi=paper.doi), paper.file),
        encode_record(list(_iter_reference_rows(path, paper.references))),
    )
    works = {path: paper.build_work_row()}
    return HistoryChunk({path: row}, works, published=[path], has_reference_paths=False)


def _build_works_chunk(references: list[_JsonLinesRecord]) -> HistoryChunk:
    """Describe each cited work by its first full reference among `references`."""
    works = {
        _get_publication_path(reference.uri): reference.build_work_row()
        for reference in reversed(references)
        if reference.uri and not reference.short_form
    }
    return HistoryChunk(works=works)


def _iter_reference_rows(
    paper_path: str, references: list[_JsonLinesRecord]
) -> Iterator[ReferenceRow]:
    """JSON Lines have no reference URIs, so yield the paths that a first run would allocate."""
    text_counts: Counter[str] = Counter()
    for reference in references:
        if reference.uri and reference.text:
            seed = (
                f"{reference.text} {count}"
                if (count := text_counts[reference.text])
                else reference.text
            )
            text_counts[reference.text] += 1
            path = f"{paper_path}/reference/{compute_digest(seed)}".lstrip("/")
            yield build_reference_row(
                reference.text,
                path,
                "" if reference.short_form else _get_publication_path(reference.uri),
            )


def _get_publication_path(uri: str) -> str:
    return "publication/" + uri.rpartition("/")[2]
