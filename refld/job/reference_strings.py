"""Reads and parses a file of reference strings."""

import json
from collections.abc import Iterator, Sequence

from msgspec import Struct

from refld.errors import RefldError, UnreadableDocumentError
from refld.inputs.streams import Content, read_content
from refld.limits import Limits
from refld.records.references import Reference
from refld.records.works import Work
from refld.settings import Settings
from refld.text.decoding import decode_text
from refld.workers.local_pipeline import get_pipeline
from refld.workers.protocol import ParseStringsTask, deserialise_paper

_BATCH_SIZE = 2_000
# Starting the workers takes as long as parsing this many strings.
_MIN_PARALLEL_TEXT_COUNT = 10_000


class InputLine(Struct, frozen=True, gc=False):
    """One reference string, or the error that its line has."""

    line_number: int
    text: str
    error_message: str | None = None


def read_input_lines(source: str | Content, limits: Limits) -> list[InputLine]:
    """Return the non-blank lines of `source`: a path, "-" for standard input, bytes or a stream.

    Raises `RefldError` if it is unreadable, exceeds `limits` or has no valid line.
    """
    name, text = read_input_text(source, limits)
    is_json = name.lower().endswith(".jsonl") or text.lstrip().startswith('{"')
    if is_json:
        lines = [
            InputLine(line_number, line)
            for line_number, line in enumerate(text.split("\n"), 1)
            if line.strip()
        ]
    else:
        lines = split_records(text)
    if not lines:
        raise RefldError(f"{name}: there are no references in it")
    if not is_json:
        return lines
    records = list(map(_parse_json_line, lines))
    if all(record.error_message for record in records):
        raise RefldError(f"{name}, line {records[0].line_number}: {records[0].error_message}")
    return records


def read_input_text(source: str | Content, limits: Limits) -> tuple[str, str]:
    """Return the name and the text of `source`. Raise `RefldError` if it is unreadable."""
    name = source if isinstance(source, str) else "the input"
    name = "standard input" if name == "-" else name
    try:
        return name, decode_text(_read_content(source, limits))
    except OSError as error:
        raise RefldError(f"{name}: {error.strerror or error}") from None
    except UnreadableDocumentError as error:
        raise RefldError(f"{name}: {error}") from None


def split_records(text: str) -> list[InputLine]:
    """Return a record for each line of `text`, or for each entry if it is a wrapped list."""
    from refld.extraction.pasted_lists import split_references

    return [InputLine(entry.line_number, entry.text) for entry in split_references(text)]


def _read_content(source: str | Content, limits: Limits) -> bytes:
    if isinstance(source, str):
        with open(0 if source == "-" else source, "rb") as stream:  # noqa: PTH123
            content = read_content(stream, limits)
    else:
        content = read_content(source, limits)
    if content.startswith((b"%PDF", b"PK\3\4")):
        raise UnreadableDocumentError(
            "not a list of reference strings; `refld convert` reads papers"
        )
    return content


def _parse_json_line(line: InputLine) -> InputLine:
    try:
        record = json.loads(line.text)
    except ValueError, RecursionError:
        return InputLine(line.line_number, line.text[:200], "not JSON")
    text = record.get("text") if isinstance(record, dict) else None
    if not isinstance(text, str) or not text.strip():
        return InputLine(line.line_number, "", 'no "text" in this record')
    return InputLine(line.line_number, text)


def parse_input_lines(records: Sequence[InputLine], settings: Settings) -> list[Reference]:
    """Return one reference for each of `records`, in order."""
    references = parse_texts(
        [record.text for record in records if not record.error_message], settings
    )
    return [
        Reference(record.text, (), Work(), 0.0, problem=record.error_message)
        if record.error_message
        else next(references)
        for record in records
    ]


def parse_texts(texts: Sequence[str], settings: Settings) -> Iterator[Reference]:
    """Return a reference for each of `texts`. Large inputs are parsed in workers."""
    # JSON can encode a lone surrogate, which cannot be serialised for a worker.
    texts = [text if text.isascii() else text.encode(errors="ignore").decode() for text in texts]
    batches = [texts[start : start + _BATCH_SIZE] for start in range(0, len(texts), _BATCH_SIZE)]
    if settings.worker_count == 1 or len(texts) < _MIN_PARALLEL_TEXT_COUNT:
        pipeline = get_pipeline(settings.model)
        return iter(
            [reference for batch in batches for reference in pipeline.parse_references(batch)]
        )
    return iter(_parse_batches_in_workers(batches, settings))


def _parse_batches_in_workers(batches: list[list[str]], settings: Settings) -> list[Reference]:
    from refld.workers.executor import build_worker_config, open_executor

    references: list[Reference] = []
    with open_executor(build_worker_config(settings), settings) as executor:
        for future in [executor.submit_task(ParseStringsTask(batch)) for batch in batches]:
            result = future.result()
            if result.serialised_paper is None:
                raise RefldError(f"the references could not be parsed: {result.error_message}")
            references += deserialise_paper(result.serialised_paper).references
    return references
