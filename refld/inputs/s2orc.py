"""Collects S2ORC files: one paper in JSON, or one per line in JSON Lines."""

import re
from collections.abc import Iterator
from functools import partial

from refld.errors import UnreadableDocumentError
from refld.inputs.file_tree import FileTree, check_file_size
from refld.inputs.file_types import JSON_LINES_SUFFIXES, get_suffix
from refld.inputs.manifest import build_failed_document
from refld.limits import BYTES_PER_MEGABYTE
from refld.records.papers import InputDocument
from refld.text.decoding import decode_text

_S2ORC_KEYS = (
    b'"bib_entries"',
    b'"cite_spans"',
    b'"grobid_parse"',
    b'"pdf_parse"',
    b'"bibentry"',
    b'"bib_entry"',
)
_PAPER_ID_PATTERN = re.compile(rb'"(?:paper_id|corpusid)"\s*:\s*"?([\w.:/-]{1,200})')


def is_s2orc_file(name: str, file_tree: FileTree) -> bool:
    """Return whether the start of the file `name` has a key that is specific to S2ORC."""
    header = file_tree.read_header(name, BYTES_PER_MEGABYTE).replace(
        b"\0", b""
    )  # Windows tools write UTF-16
    return any(key in header for key in _S2ORC_KEYS)


def collect_s2orc_documents(name: str, file_tree: FileTree) -> Iterator[InputDocument]:
    """Yield a document per paper in `name`, named by `paper_id` to be stable on reordering."""
    if get_suffix(name) not in JSON_LINES_SUFFIXES:
        yield InputDocument(name, partial(file_tree.read_file, name), ".json")
        return
    for line_number, line in enumerate(_iter_lines(name, file_tree), 1):
        if not line.strip(b" \t\r\n\x1a\xef\xbb\xbf"):
            continue
        if id_match := _PAPER_ID_PATTERN.search(line):
            yield InputDocument(f"{name}/{id_match[1].decode()}", partial(bytes, line), ".jsonl")
        elif any(key in line for key in _S2ORC_KEYS):
            yield InputDocument(f"{name}/line {line_number}", partial(bytes, line), ".jsonl")
        else:
            yield build_failed_document(f"{name}/line {line_number}", "not an S2ORC record")


def _iter_lines(name: str, file_tree: FileTree) -> Iterator[bytes]:
    if b"\0" in file_tree.read_header(name, 100):
        yield from decode_text(file_tree.read_file(name)).encode().split(b"\n")
        return
    with file_tree.open_file(name) as stream:
        while line := stream.readline(file_tree.limits.file_megabytes * BYTES_PER_MEGABYTE + 1):
            try:
                check_file_size(len(line), file_tree.limits)
            except UnreadableDocumentError as error:
                raise UnreadableDocumentError(f"a line is {error}") from None
            yield from line.splitlines()
