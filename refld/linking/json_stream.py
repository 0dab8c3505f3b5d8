"""Splits a JSON stream into the undecoded text of its records, in bounded memory."""

import codecs
import json
import re
from collections.abc import Generator, Iterator
from functools import partial
from itertools import chain, islice
from typing import IO

import numpy as np

from refld.errors import UnreadableDocumentError
from refld.limits import BYTES_PER_MEGABYTE

MAX_RECORD_BYTES = 64 * BYTES_PER_MEGABYTE
_CHUNK_BYTES = BYTES_PER_MEGABYTE
# The key of the records in Crossref's files and in the responses of Crossref, OpenAlex and ROR.
_WRAPPER_PATTERN = re.compile(rb'"(?:items|results)"\s*:\s*\[(?=\s*[{\]])')
_MAX_WRAPPER_BYTES = 4_096
_INDENTED_OBJECT_PATTERN = re.compile(rb"\{[ \t\r]*\n")
_QUOTE, _OPENING, _CLOSING = 1, 2, 3
_TOKEN_CLASSES = bytes(
    _QUOTE * (code == 34) + _OPENING * (code in b"[{") + _CLOSING * (code in b"]}")
    for code in range(256)
)
_DEPTH_CHANGES = np.array([0, 0, 1, -1], np.int32)


def iter_json_records(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield each record of `stream`, which need not be valid JSON.

    The records are the elements of a top-level, "items" or "results" array, or else consecutive
    objects, as in JSON Lines. Raise `UnreadableDocumentError` if an array is truncated or a record
    exceeds `MAX_RECORD_BYTES`.
    """
    chunks = _iter_utf8_chunks(stream)
    buffer = next(chunks, b"").lstrip()
    if buffer.startswith(b"["):
        yield from _split_values(buffer[1:], chunks, is_array=True)
    elif _WRAPPER_PATTERN.search(buffer, 0, _MAX_WRAPPER_BYTES):
        # Several responses may be concatenated.
        while wrapper := _WRAPPER_PATTERN.search(buffer):
            buffer = yield from _split_values(buffer[wrapper.end() :], chunks, is_array=True)
            if len(buffer) < _CHUNK_BYTES:
                buffer += next(chunks, b"")
    elif _INDENTED_OBJECT_PATTERN.match(buffer):
        yield from _split_values(buffer, chunks, is_array=False)
    else:
        yield from _split_lines(chain([buffer], chunks))


def _iter_utf8_chunks(stream: IO[bytes]) -> Iterator[bytes]:
    chunks = iter(partial(stream.read, _CHUNK_BYTES), b"")
    head = next(chunks, b"")
    encoding = json.detect_encoding(head)
    if encoding.startswith("utf-8"):
        return chain([head.removeprefix(codecs.BOM_UTF8)], chunks)
    return map(str.encode, codecs.iterdecode(chain([head], chunks), encoding))


def _split_lines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    remainder = b""
    for chunk in chain(chunks, [b"\n"]):
        *lines, remainder = (remainder + chunk).replace(b"\r", b"\n").split(b"\n")
        yield from filter(None, map(bytes.strip, lines))
        _check_record_size(remainder)


def _split_values(
    buffer: bytes, chunks: Iterator[bytes], *, is_array: bool
) -> Generator[bytes, None, bytes]:
    """Yield the values up to an unmatched closing bracket, and return the text after it."""
    while True:
        offset = 0
        for start, end in _find_value_ranges(buffer):
            if scalars := buffer[offset:start].strip(b", \t\r\n"):
                yield scalars
            if start == end:
                return buffer[end + 1 :]
            yield buffer[start:end]
            offset = end
        buffer = buffer[offset:]
        _check_record_size(buffer)
        # Doubling the buffer keeps the time linear in the size of a large record.
        additions = b"".join(islice(chunks, 1 + len(buffer) // _CHUNK_BYTES))
        if not additions:
            if is_array or buffer.strip():
                raise UnreadableDocumentError("the JSON is truncated, or lacks a quote or bracket")
            return b""
        buffer += additions


def _find_value_ranges(buffer: bytes) -> Iterator[tuple[int, int]]:
    """Yield the range of each complete object or array, and an empty one at a closing bracket."""
    unescaped = buffer.replace(b"\\\\", b"__").replace(b'\\"', b"__")
    classes = np.frombuffer(unescaped.translate(_TOKEN_CLASSES), np.uint8)
    offsets = np.flatnonzero(classes != 0)
    tokens = classes[offsets]
    is_quote = tokens == _QUOTE
    is_bracket = ~(is_quote | np.logical_xor.accumulate(is_quote))
    offsets, changes = offsets[is_bracket], _DEPTH_CHANGES[tokens[is_bracket]]
    depths = changes.cumsum()
    is_outermost = depths <= (changes > 0)
    start = 0
    for offset, depth in zip(
        offsets[is_outermost].tolist(), depths[is_outermost].tolist(), strict=True
    ):
        if depth > 0:
            start = offset
        else:
            yield (start, offset + 1) if depth == 0 else (offset, offset)


def _check_record_size(record: bytes) -> None:
    if len(record) > MAX_RECORD_BYTES:
        raise UnreadableDocumentError(
            f"a record exceeds {MAX_RECORD_BYTES // BYTES_PER_MEGABYTE} MB"
        )
