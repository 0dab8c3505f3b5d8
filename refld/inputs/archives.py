"""Zip and tar archives as file trees. Members are streamed, never extracted to disk."""

import bz2
import gzip
import io
import lzma
import posixpath
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from typing import IO, Any, cast

from refld.errors import UnreadableDocumentError
from refld.inputs.file_names import generate_unique_name, normalise_file_name
from refld.inputs.file_tree import FileTree, check_file_size
from refld.inputs.file_types import is_sidecar_file
from refld.limits import BYTES_PER_MEGABYTE, Limits

# A small archive of text may exceed any compression ratio limit.
_MIN_EXPANSION_LIMIT_BYTES = 16 * BYTES_PER_MEGABYTE
_MAX_CACHE_BYTES = 128 * BYTES_PER_MEGABYTE
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_ARCHIVE_ERRORS = (
    *(OSError, EOFError, ValueError, RuntimeError, OverflowError, struct.error),
    *(zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError),
)


class ExtractionBudget:
    """The remaining byte and member quota of one archive, including its nested archives."""

    def __init__(self, compressed_size: int, limits: Limits) -> None:
        self.limits = limits
        self.remaining_bytes = max(
            compressed_size * limits.archive_expansion, _MIN_EXPANSION_LIMIT_BYTES
        )
        self.remaining_members = limits.archive_members

    def consume_quota(self, *, size: int = 0, members: int = 0) -> None:
        """Subtract `size` bytes and `members`. Raise `UnreadableDocumentError` if over quota."""
        self.remaining_bytes -= size
        self.remaining_members -= members
        if self.remaining_members < 0:
            raise UnreadableDocumentError(
                f"more than {self.limits.archive_members} files (archive-members)"
            )
        if self.remaining_bytes < 0:
            max_ratio = self.limits.archive_expansion
            raise UnreadableDocumentError(
                f"expands to more than {max_ratio} times its compressed size (archive-expansion)"
            )


def open_archive(name: str, stream: IO[bytes], budget: ExtractionBudget) -> FileTree:
    """Return the file tree of the archive in `stream`, whose format is detected by content.

    Raise `UnreadableDocumentError` if it is corrupt or exceeds `budget`.
    """
    try:
        magic = stream.read(6)
        stream.seek(0)
        if magic.startswith((b"PK\3\4", b"PK\5\6")) or name.lower().endswith(".zip"):
            return _ZipTree(stream, budget)
        for signature, open_decompressed in _DECOMPRESSORS.items():
            if magic.startswith(signature):
                stream = open_decompressed(stream)
        is_tar = stream.read(tarfile.BLOCKSIZE)[257:262] == b"ustar"
        stream.seek(0)
        inner_name, suffix = posixpath.splitext(posixpath.basename(name))
        if is_tar or suffix.lower() not in (".gz", ".bz2", ".xz") or inner_name.endswith(".tar"):
            return _TarTree(stream, budget)
        return _CompressedFileTree(inner_name, stream, budget)
    except _ARCHIVE_ERRORS as error:
        raise UnreadableDocumentError(f"the archive is corrupt or truncated: {error}") from None


class _ArchiveTree(FileTree):
    read_errors = _ARCHIVE_ERRORS

    def __init__(self, budget: ExtractionBudget) -> None:
        super().__init__(budget.limits)
        self._sizes: dict[str, int] = {}
        self._name_counts: dict[str, int] = {}

    def _add_member(self, member_name: str, size: int) -> str:
        # The name is never used as a file system path, so absolute paths and ".." are harmless.
        parts = normalise_file_name(member_name).replace("\\", "/").split("/")
        name = generate_unique_name(
            "/".join(part for part in parts if part not in ("", ".", "..")), self._name_counts
        )
        self.file_names.append(name)
        self._sizes[name] = size
        return name

    def get_file_size(self, name: str) -> int | None:
        return self._sizes.get(name)


class _ZipTree(_ArchiveTree):
    def __init__(self, stream: IO[bytes], budget: ExtractionBudget) -> None:
        super().__init__(budget)
        self._zip = zipfile.ZipFile(stream)
        members = self._zip.infolist()
        budget.consume_quota(size=sum(member.file_size for member in members), members=len(members))
        files = (member for member in members if not member.filename.endswith(("/", "\\")))
        self._members = {
            self._add_member(_decode_member_name(member), member.file_size): member
            for member in files
        }

    def _open_stream(self, name: str) -> IO[bytes]:
        member = self._members[name]
        if member.flag_bits & 1:
            raise UnreadableDocumentError(
                "the member is encrypted; recreate the archive without a password"
            )
        if member.external_attr >> 28 == 0o12:
            raise UnreadableDocumentError("the member is a symbolic link, which is not followed")
        # zipfile decompresses other methods without a bound, regardless of the declared size.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadableDocumentError(
                f"unsupported compression method {member.compress_type}; use Deflate"
            )
        return self._zip.open(member)


def _decode_member_name(member: zipfile.ZipInfo) -> str:
    """Return the name of `member`. macOS and Linux write UTF-8 without setting the flag."""
    try:
        return member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename


class _MeteredStream:
    """Charges each byte, of content or header, to `budget` before it is first read or skipped."""

    def __init__(self, stream: IO[bytes], budget: ExtractionBudget) -> None:
        self._stream, self._budget, self._counted_bytes = stream, budget, 0
        self.tell = stream.tell

    def _count_bytes_until(self, position: int) -> None:
        if position > self._counted_bytes:
            self._budget.consume_quota(size=position - self._counted_bytes)
            self._counted_bytes = position

    def read(self, size: int) -> bytes:
        if size < 0:
            raise tarfile.ReadError("a header has a negative size")
        check_file_size(size - BYTES_PER_MEGABYTE, self._budget.limits)
        self._count_bytes_until(self.tell() + size)
        return self._stream.read(size)

    def seek(self, position: int) -> int:
        self._count_bytes_until(position)
        return self._stream.seek(position)

    def seekable(self) -> bool:
        return True

    def drain_stream(self) -> None:
        """Read to EOF, where a compressed stream's checksum is verified."""
        while self.read(1 << 16):
            pass


class _TarTree(_ArchiveTree):
    """Caches sidecar files, because a backward seek restarts the decompression of a tar."""

    def __init__(self, stream: IO[bytes], budget: ExtractionBudget) -> None:
        super().__init__(budget)
        metered_stream = _MeteredStream(stream, budget)
        self._tar = tarfile.TarFile(
            fileobj=cast(IO[bytes], metered_stream), encoding="utf-8", tarinfo=_StrictTarInfo
        )
        self._members: dict[str, tarfile.TarInfo] = {}
        self._cached_members: dict[str, bytes] = {}
        self._last_member = ("", b"")
        free_cache_bytes = _MAX_CACHE_BYTES
        for member in self._tar:
            budget.consume_quota(members=1, size=member.size if member.issparse() else 0)
            if not member.isdir():
                name = self._add_member(member.name, member.size)
                self._members[name] = member
                if (
                    member.isreg()
                    and member.size < min(free_cache_bytes, BYTES_PER_MEGABYTE)
                    and is_sidecar_file(name)
                ):
                    self._cached_members[name] = zlib.compress(self._extract_member(name).read(), 1)
                    free_cache_bytes -= len(self._cached_members[name])
        metered_stream.drain_stream()
        if not self._tar.getmembers():  # tarfile parses a zero-filled file as empty
            raise tarfile.ReadError("it has no members")

    def _open_stream(self, name: str) -> IO[bytes]:
        if name in self._cached_members:
            return io.BytesIO(zlib.decompress(self._cached_members[name]))
        if self._sizes[name] > min(
            _MAX_CACHE_BYTES, self.limits.file_megabytes * BYTES_PER_MEGABYTE
        ):
            return self._extract_member(name)
        if self._last_member[0] != name:
            self._last_member = name, self._extract_member(name).read()
        return io.BytesIO(self._last_member[1])

    def _extract_member(self, name: str) -> IO[bytes]:
        member = self._members[name]
        if not member.isreg():
            raise UnreadableDocumentError("the member is a link or a device, not a regular file")
        return cast(IO[bytes], self._tar.extractfile(member))


class _StrictTarInfo(tarfile.TarInfo):
    """Raises on a truncated or corrupt header, which tarfile would treat as end of archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Any:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if isinstance(error, tarfile.EOFHeaderError):  # type: ignore[attr-defined]
                raise
            raise tarfile.ReadError(str(error)) from None


class _CompressedFileTree(_ArchiveTree):
    """One compressed file, such as "shard.jsonl.gz"."""

    def __init__(self, name: str, stream: IO[bytes], budget: ExtractionBudget) -> None:
        super().__init__(budget)
        _MeteredStream(stream, budget).drain_stream()
        self._add_member(name, stream.tell())
        self._stream = stream

    def _open_stream(self, name: str) -> IO[bytes]:
        self._stream.seek(0)
        return io.BufferedReader(_NonClosingStream(self._stream))


class _NonClosingStream(io.RawIOBase):
    """A wrapper whose `close` leaves the underlying `stream` open."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return cast(io.BufferedIOBase, self._stream).readinto(buffer)
