"""Lists the files under a path, and the exports in the directories above it."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from refld.inputs import file_types
from refld.inputs.directory_tree import DirectoryTree
from refld.limits import Limits

_MAX_PARENT_LEVELS = 2  # not counting the numbered directories of a document store
_MAX_PARENT_XML_FILES = 500  # above this, exports are detected by file name only
_STORE_DIRECTORY = re.compile(r"(?:disk)?\d+|journals|articles")
_XML_FILE = re.compile(r"(?i)\.xml(?:\.(?:gz|bz2|xz|zip))?$")


def open_path(path: Path, limits: Limits, is_excluded: Callable[[str], bool]) -> DirectoryTree:
    """Return the file tree of `path`, without the directories for which `is_excluded` is true."""
    if path.name.lower() == "dublin_core.xml":  # the item's other files may close it
        path = path.parent
    if path.is_dir():
        file_tree = DirectoryTree(path, limits)
        file_tree.scan_directory(
            is_skipped=lambda name: file_types.is_hidden_path(f"{name}/") or is_excluded(name)
        )
    else:
        file_tree = DirectoryTree(path.parent, limits)
        file_tree.add_file(path)
    return file_tree


def open_parent_directories(paths: Sequence[Path], limits: Limits) -> Iterator[DirectoryTree]:
    """Yield a file tree of the candidate export files in each near ancestor of `paths`."""
    directories = dict.fromkeys(parent for path in paths for parent in _get_parents(path))
    for directory in directories:
        with suppress(OSError):
            with os.scandir(directory) as entries:
                names = sorted(
                    entry.name
                    for entry in entries
                    if _is_export_file(entry.name) and entry.is_file()
                )
            if len(names) > _MAX_PARENT_XML_FILES:
                names = [
                    name
                    for name in names
                    if file_types.is_dspace_file(name) or file_types.has_export_name(name)
                ]
            file_tree = DirectoryTree(directory, limits)
            for name in names:
                file_tree.add_file(directory / name)
            file_tree.is_single_file = False
            yield file_tree


def _is_export_file(name: str) -> bool:
    return bool(_XML_FILE.search(name)) or file_types.is_dspace_file(name)


def _get_parents(path: Path) -> Iterator[Path]:
    level_count = 0
    for parent in path.resolve().parents:
        yield parent
        level_count += not _STORE_DIRECTORY.fullmatch(parent.name)
        if level_count == _MAX_PARENT_LEVELS:
            return
