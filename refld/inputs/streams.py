"""Turns the bytes and streams that the library is given into temporary files."""

import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, cast

from refld.errors import RefldError
from refld.inputs.file_types import JSON_LINES_SUFFIXES, READABLE_SUFFIXES, get_suffix, is_archive
from refld.limits import BYTES_PER_MEGABYTE, Limits

type Content = bytes | bytearray | memoryview | IO[bytes] | IO[str]
type Source = str | os.PathLike[str] | Content

_SUFFIXES_BY_SIGNATURE = {
    rb"%PDF-": ".pdf",
    rb"\A\W*(?:<\?xml[^>]*>\s*)?<(?i:!doctype html|html)": ".html",
    rb"\A\W*<[?!a-zA-Z]": ".xml",
    rb'\A\W*\{\s*"': ".json",
    rb"\\documentclass": ".tex",
    rb"\A\x1f\x8b": ".tgz",
}
_SUFFIXES_BY_ARCHIVE_MEMBER = {"word/document.xml": ".docx", "META-INF/manifest.xml": ".odt"}
_SIGNATURE_LENGTH = 1024
_MAX_PATH_LENGTH = 4096


def is_content(value: object) -> bool:
    """Return whether `value` is bytes or a stream."""
    return isinstance(value, bytes | bytearray | memoryview) or hasattr(value, "read")


def read_content(content: Content, limits: Limits) -> bytes:
    """Return the bytes of `content`. Raise `RefldError` if it is unreadable or exceeds `limits`."""
    max_byte_count = limits.file_megabytes * BYTES_PER_MEGABYTE
    try:
        value = content.read(max_byte_count + 1) if hasattr(content, "read") else content
    except (OSError, ValueError) as error:
        # The text of a decoding error would quote the content.
        cause = "it is not in its declared encoding" if isinstance(error, UnicodeError) else error
        raise RefldError(f"{_get_name(content) or 'the stream'}: {cause}") from None
    if len(value) > max_byte_count:
        raise RefldError(
            f"{_get_name(content) or 'the input'}: larger than the limit of "
            f"{limits.file_megabytes} MB"
        )
    return value.encode(errors="replace") if isinstance(value, str) else bytes(value)


@contextmanager
def open_as_paths(sources: Source | Iterable[Source], limits: Limits) -> Iterator[list[str | Path]]:
    """Yield a path for each of `sources`, or for the only one. Temporary files last until exit.

    Raise `RefldError` if a source is neither a path nor bytes nor a stream.
    """
    is_single = is_content(sources) or isinstance(sources, str) or not isinstance(sources, Iterable)
    source_list = [sources] if is_single else cast("Iterable[Source]", sources)
    with TemporaryDirectory(prefix="refld-") as directory:
        yield [
            _store_source(source, Path(directory, str(position)), limits)
            for position, source in enumerate(source_list, 1)
        ]


def _store_source(source: object, directory: Path, limits: Limits) -> str | Path:
    if isinstance(source, str | os.PathLike):
        path = os.fsdecode(source)
        if not os.path.lexists(path) and ("\n" in path or len(path) > _MAX_PATH_LENGTH):
            raise RefldError(f"source {directory.name}: a str is a path; pass content as bytes")
        return path
    if not is_content(source):
        raise RefldError(
            f"source {directory.name}: expected a path, bytes or a stream, "
            f"not {type(source).__name__}"
        )
    content, name = read_content(cast("Content", source), limits), _get_name(source)
    if not (get_suffix(name) in (*READABLE_SUFFIXES, *JSON_LINES_SUFFIXES) or is_archive(name)):
        name = f"input-{directory.name}{_detect_suffix(content)}"
    directory.mkdir()
    (directory / name).write_bytes(content)
    return directory / name


def _get_name(content: object) -> str:
    name = getattr(content, "name", None)
    return Path(name).name if isinstance(name, str) else ""


def _detect_suffix(content: bytes) -> str:
    if content.startswith(b"PK\3\4"):
        try:
            members = zipfile.ZipFile(BytesIO(content)).NameToInfo
        except zipfile.BadZipFile:
            return ".zip"  # the archive reader reports it
        suffixes = _SUFFIXES_BY_ARCHIVE_MEMBER
        return next((suffixes[member] for member in suffixes if member in members), ".zip")
    for signature, suffix in _SUFFIXES_BY_SIGNATURE.items():
        if re.search(signature, content[:_SIGNATURE_LENGTH]):
            return suffix
    return ".txt"
