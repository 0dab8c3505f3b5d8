"""Writes an output file, copying from the old file each segment that has not changed."""

import io
import os
from collections.abc import Buffer, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct
from xxhash import xxh3_64, xxh3_64_intdigest

from refld.export import OutputFormat, write
from refld.records.dataset import Dataset
from refld.records.segments import MAX_SEGMENT_DIGIT_COUNT, truncate_path

_MIN_WORKS_PER_SEGMENT = 32
_COPY_BUFFER_SIZE = 1 << 19


class FileLayout(Struct, frozen=True):
    """The segments of a file as it was written. A format without segments has one."""

    digit_count: int
    segments: list[tuple[int, int]]  # the length and the hash of each


def matches_layout(file: Path, layout: FileLayout) -> bool:
    """Return whether `file` has exactly the content that `layout` describes."""
    try:
        with file.open("rb", buffering=0) as stream:
            for length, expected_hash in layout.segments:
                hasher = xxh3_64()
                for block in _read_blocks(stream, length):
                    hasher.update(block)
                if hasher.intdigest() != expected_hash:
                    return False
            return not stream.read(1)
    except OSError:
        return False


def write_output(
    dataset: Dataset,
    output_format: OutputFormat,
    stream: BinaryIO,
    previous: tuple[Path, FileLayout, Sequence[str]] | None = None,
) -> tuple[FileLayout, list[str]]:
    """Write `dataset` to `stream`, and return its layout and the writer's warnings.

    `previous` is an earlier version's file, its layout, and the URI path prefixes changed since.
    """
    if output_format.is_rdf:
        return _write_segments(dataset, output_format, stream, previous), []
    with io.BufferedWriter(hashing_stream := _HashingStream(stream)) as buffered_stream:
        warnings = write(dataset, buffered_stream, output_format.extension, output_format.name)
    return FileLayout(0, [(hashing_stream.length, hashing_stream.hasher.intdigest())]), warnings


def _write_segments(
    dataset: Dataset,
    output_format: OutputFormat,
    stream: BinaryIO,
    previous: tuple[Path, FileLayout, Sequence[str]] | None,
) -> FileLayout:
    from refld.rdf.write import split_rdf

    segment_count = max(len(dataset.publications) // _MIN_WORKS_PER_SEGMENT, 1)
    digit_count = min((segment_count.bit_length() - 1) // 4, MAX_SEGMENT_DIGIT_COUNT)
    header, segments, footer = split_rdf(dataset, output_format.extension, digit_count)

    def write_segment(content: bytes) -> tuple[int, int]:
        stream.write(content)
        return len(content), xxh3_64_intdigest(content)

    layout = [write_segment(header)]
    if not previous or previous[1].digit_count != digit_count:
        layout += (write_segment(segment.render()) for segment in segments)
        return FileLayout(digit_count, [*layout, write_segment(footer)])
    old_file, old_layout, changed_prefixes = previous
    old_segments = old_layout.segments
    changed = {None, *(truncate_path(prefix, digit_count) for prefix in changed_prefixes)}
    with old_file.open("rb", buffering=0) as old_stream:
        old_stream.seek(old_segments[0][0])
        unchanged_length = 0
        for segment, old_segment in zip(segments, old_segments[1:-1], strict=True):
            if segment.path_prefix in changed:
                stream.writelines(_read_blocks(old_stream, unchanged_length))
                old_stream.seek(old_segment[0], os.SEEK_CUR)
                unchanged_length = 0
                layout.append(write_segment(segment.render()))
            else:
                unchanged_length += old_segment[0]
                layout.append(old_segment)
        stream.writelines(_read_blocks(old_stream, unchanged_length))
    return FileLayout(digit_count, [*layout, write_segment(footer)])


def _read_blocks(stream: io.RawIOBase, length: int) -> Iterator[memoryview]:
    """Yield the next `length` bytes of `stream`, in one reused buffer.

    Raise `OSError` if it ends before that.
    """
    buffer = memoryview(bytearray(min(length, _COPY_BUFFER_SIZE)))
    while length:
        if not (block_length := stream.readinto(buffer[:length])):
            raise OSError("it was truncated while it was being read")
        length -= block_length
        yield buffer[:block_length]


class _HashingStream(io.RawIOBase):
    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self.hasher, self.length = stream, xxh3_64(), 0

    def writable(self) -> bool:
        return True

    def write(self, content: Buffer) -> int:
        self.hasher.update(content)
        self.length += (written_length := self._stream.write(content))
        return written_length
