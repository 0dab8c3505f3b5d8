"""The interface to the files of one directory or archive. It gives no access outside its root."""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, ClassVar

from refld.errors import UnreadableDocumentError
from refld.inputs.file_names import normalise_file_name
from refld.limits import BYTES_PER_MEGABYTE, Limits


class FileTree(ABC):
    """Files by name. A name is a relative, "/"-separated path in NFC."""

    read_errors: ClassVar[tuple[type[Exception], ...]] = (OSError,)  # raised by a failed read

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.file_names: list[str] = []  # in the most efficient read order
        self.directory_errors: dict[str, str] = {}  # error message by unreadable directory
        self.location = ""  # the absolute path of the directory or archive
        self.is_single_file = False  # the user specified the file, so name filters do not apply

    @abstractmethod
    def get_file_size(self, name: str) -> int | None:
        """Return the size of the file `name` in bytes, or None if it does not exist."""

    def get_version_token(self, name: str) -> str | None:
        """Return a token that changes with the content of `name`, if that needs no reading."""
        return None

    @abstractmethod
    def _open_stream(self, name: str) -> IO[bytes]: ...

    @contextmanager
    def open_file(self, name: str) -> Iterator[IO[bytes]]:
        """Open `name` as a stream, with no size limit.

        Raise `UnreadableDocumentError` on any I/O error.
        """
        if self.get_file_size(name) is None:
            raise UnreadableDocumentError("the file is missing")
        try:
            with self._open_stream(name) as stream:
                yield stream
        except self.read_errors as error:
            raise UnreadableDocumentError(format_read_error(error)) from None

    def read_file(self, name: str) -> bytes:
        """Return the content of `name`.

        Raise `UnreadableDocumentError` on error or over the size limit.
        """
        size = self.get_file_size(name) or 0
        check_file_size(size, self.limits)
        return self.read_header(name, size + 1)

    def read_header(self, name: str, length: int) -> bytes:
        """Return the first `length` bytes of `name`. Raise `UnreadableDocumentError` on error."""
        with self.open_file(name) as stream:
            return stream.read(length)

    def resolve_relative_path(self, name: str, relative_path: str) -> str | None:
        """Return the file at `relative_path` from the file `name`, or None if it is missing."""
        path = join_path(posixpath.dirname(name), relative_path)
        return path if self.get_file_size(path) is not None else None


def join_path(directory: str, relative_path: str) -> str:
    """Return `relative_path` joined to `directory`. A result outside the tree matches no file."""
    return posixpath.normpath(
        posixpath.join(directory, normalise_file_name(relative_path.replace("\\", "/")))
    )


def check_file_size(size: int, limits: Limits) -> None:
    """Raise `UnreadableDocumentError` if `size` exceeds `limits.file_megabytes`."""
    if size > limits.file_megabytes * BYTES_PER_MEGABYTE:
        raise UnreadableDocumentError(
            f"larger than the limit of {limits.file_megabytes} MB (file-megabytes)"
        )


def format_read_error(error: Exception) -> str:
    """Return the message for `error` without the local path that the OS includes."""
    return f"cannot be read: {getattr(error, 'strerror', None) or error}"
