"""A file system directory as a file tree."""

import os
import stat
from collections.abc import Callable
from pathlib import Path
from typing import IO

from refld.errors import UnreadableDocumentError
from refld.inputs.file_names import generate_unique_name, normalise_file_name
from refld.inputs.file_tree import FileTree, format_read_error
from refld.inputs.file_types import is_hidden_path
from refld.limits import Limits
from refld.util.file_version import get_file_version

_TIMESTAMP_RESOLUTION_SECONDS = 2  # of the coarsest file systems
_EXTERNAL_SYMLINK_MESSAGE = (
    "symbolic link to a target outside the input directory; pass the target as an input"
)


class DirectoryTree(FileTree):
    """The files under `root`. Files that are not in `file_names` can still be opened by name."""

    def __init__(self, root: Path, limits: Limits) -> None:
        super().__init__(limits)
        self._root = root.resolve()
        self._paths: dict[str, Path] = {}
        self.location = normalise_file_name(self._root.as_posix())
        self.has_skipped_directories = False
        self._symlinks: set[str] = set()

    def add_file(self, file: Path) -> None:
        """Add `file`, which the user specified, even if it is a symlink out of the root."""
        self.file_names.append(normalise_file_name(file.name))
        self._paths[normalise_file_name(file.name)] = file
        self.is_single_file = True

    def scan_directory(self, is_skipped: Callable[[str], bool]) -> None:
        """Add all files, except under directories for which `is_skipped` is true."""
        name_counts: dict[str, int] = {}
        pending_directories = [("", self._root)]
        while pending_directories:
            prefix, directory = pending_directories.pop()
            try:
                with os.scandir(directory) as listing:
                    entries = [
                        (entry.name, _is_directory(entry), entry.is_symlink()) for entry in listing
                    ]
            except OSError as error:
                self.directory_errors[prefix.rstrip("/")] = format_read_error(error)
                continue
            for base_name, is_directory, is_symlink in sorted(entries):
                name, path = (
                    generate_unique_name(prefix + normalise_file_name(base_name), name_counts),
                    directory / base_name,
                )
                if not is_directory:
                    self._paths[name] = path
                    self._symlinks.update([name] if is_symlink else [])
                elif is_skipped(name):
                    self.has_skipped_directories |= not is_hidden_path(f"{name}/")
                elif not is_symlink:
                    pending_directories.append((f"{name}/", path))
                elif not self._is_inside_root(path):
                    self.directory_errors[name] = _EXTERNAL_SYMLINK_MESSAGE
        self.file_names = sorted(self._paths)

    def get_file_size(self, name: str) -> int | None:
        try:
            path = self._paths.get(name) or self._root / name
            if name in self._paths or (self._is_inside_root(path) and path.is_file()):
                return path.stat().st_size
        except OSError, ValueError:
            # For a listed file, `open_file` reports the error.
            return 0 if name in self._paths else None
        return None

    def get_version_token(self, name: str) -> str | None:
        if name not in self._paths or name in self._symlinks:
            return None
        return get_file_version(self._paths[name], _TIMESTAMP_RESOLUTION_SECONDS)

    def _open_stream(self, name: str) -> IO[bytes]:
        path = self._paths.get(name) or self._root / name
        if name in self._symlinks and not self._is_inside_root(path):
            raise UnreadableDocumentError(_EXTERNAL_SYMLINK_MESSAGE)
        if not stat.S_ISREG(path.stat().st_mode):  # opening a FIFO would block indefinitely
            raise UnreadableDocumentError("not a regular file")
        return path.open("rb")

    def _is_inside_root(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self._root)


def _is_directory(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a symlink loop
        return False
