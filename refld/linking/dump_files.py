"""Finds the files of a dump, and opens them as decompressed streams."""

import bz2
import glob
import gzip
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from compression import zstd
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, cast

from refld.errors import RefldError, UnreadableDocumentError

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
RDF_SUFFIXES = (".ttl", ".turtle", ".n3", ".nt", ".nq", ".trig", ".rdf", ".owl", ".xml", ".jsonld")
_COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_DUMP_SUFFIXES = (*JSON_SUFFIXES, *RDF_SUFFIXES, *_COMPRESSION_SUFFIXES, ".zip", ".tar", ".tgz")
_DECOMPRESSORS = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
}
_TAR_MAGIC_RANGE = slice(257, 262)
_READ_ERRORS = (
    *(OSError, EOFError, UnreadableDocumentError, UnicodeError, NotImplementedError),
    *(zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile, tarfile.TarError),
)


def list_dump_files(name: str) -> list[Path]:
    """Return the sorted files of `name`: a file, a directory (recursively) or a glob pattern."""
    # Unlike Path.is_file, os.path.isfile returns False for a name that is too long.
    if os.path.isfile(name):  # noqa: PTH113
        return [Path(name)]
    matches = [name] if os.path.isdir(name) else glob.glob(name, recursive=True)  # noqa: PTH112, PTH207
    files = set()
    for match in map(Path, matches):
        if not match.is_dir():
            files.add(match)
            continue
        for path in match.rglob("*"):
            if _is_dump_name(path.relative_to(match)) and path.is_file():
                files.add(path)
    return sorted(files)


def get_dump_name(name: str) -> str:
    """Return the file, directory or glob pattern `name` without the local directory above it."""
    parts = Path(os.path.abspath(name)).parts  # noqa: PTH100
    wildcard_indices = (index for index, part in enumerate(parts) if "*" in part or "?" in part)
    return "/".join(parts[next(wildcard_indices, -1) :])


def get_content_suffix(name: str) -> str:
    """Return the lower-case extension of the file `name`, ignoring that of a compression format."""
    path = PurePath(name.lower())
    return path.with_suffix("").suffix if path.suffix in _COMPRESSION_SUFFIXES else path.suffix


@contextmanager
def report_read_errors(path: Path) -> Iterator[None]:
    """Convert an error of reading or decompressing `path` to a `RefldError` that names it."""
    try:
        yield
    except _READ_ERRORS as error:
        raise RefldError(f"{path}: cannot be read: {error}") from error


def iter_dump_streams(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """Yield the name and the decompressed content of `path`, or of each dump in that archive.

    A stream is seekable, and is closed when the next one is requested. Iterate and read inside
    `report_read_errors`.
    """
    with path.open("rb") as file, _decompress_stream(file) as stream:
        header = _peek_bytes(stream, _TAR_MAGIC_RANGE.stop)
        if header.startswith(b"PK\x03\x04"):
            members = _iter_zip_members(stream)
        elif header[_TAR_MAGIC_RANGE] == b"ustar":
            members = _iter_tar_members(stream)
        else:
            yield path.name, stream
            return
        for name, member in members:
            with member, _decompress_stream(member) as content:
                yield name, content


def _is_dump_name(path: PurePath) -> bool:
    is_hidden = any(part.startswith((".", "__MACOSX")) for part in path.parts)
    return path.suffix.lower() in _DUMP_SUFFIXES and not is_hidden


def _iter_zip_members(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(stream) as archive:
        for member in archive.infolist():
            if member.flag_bits & 1:
                raise UnreadableDocumentError("the archive is encrypted")
            if _is_dump_name(PurePath(member.filename)) and not member.is_dir():
                yield member.filename, archive.open(member)


def _iter_tar_members(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=stream, mode="r:") as archive:
        for member in archive:
            if member.isfile() and _is_dump_name(PurePath(member.name)):
                yield member.name, cast(IO[bytes], archive.extractfile(member))


def _decompress_stream(stream: IO[bytes]) -> IO[bytes]:
    prefix = _peek_bytes(stream, 8)
    for magic, decompressor in _DECOMPRESSORS.items():
        if prefix.startswith(magic):
            return cast(IO[bytes], decompressor(stream))  # type: ignore[operator]
    return stream


def _peek_bytes(stream: IO[bytes], size: int) -> bytes:
    # Seeking backwards in a compressed archive would decompress it again from the start.
    return cast(gzip.GzipFile, stream).peek(size)
