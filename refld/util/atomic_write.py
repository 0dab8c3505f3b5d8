"""Atomic replacement of files."""

import os
import shutil
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from refld.errors import RefldError

_SYNC_INTERVAL_SECONDS = 0.05
_MIN_BACKGROUND_DELETE_BYTES = 1 << 26


def check_output_path(file: Path) -> None:
    """Raise `RefldError` if `file` is not writable, so that a run fails before extraction."""
    directory = file.resolve().parent
    if file.is_dir():
        raise RefldError(f"{file}: cannot be written: it is a directory")
    if not directory.is_dir():
        raise RefldError(f"{file}: cannot be written: directory {file.parent} does not exist")
    if not os.access(directory, os.W_OK) or (file.exists() and not os.access(file, os.W_OK)):
        raise RefldError(f"{file}: cannot be written: permission denied")


@contextmanager
def write_file_atomically(file: Path, mode: int | None = None) -> Iterator[BinaryIO]:
    """Yield a stream that replaces `file` if the block exits without an exception.

    The file gets `mode` if that is given, and otherwise keeps its mode. Raise `RefldError` if it
    cannot be written.
    """
    target_path = file.resolve()  # a symbolic link is kept, and its target is replaced
    temporary_path = target_path.with_name(f".{target_path.name}.part")
    try:
        temporary_path.unlink(missing_ok=True)
        with temporary_path.open("xb", buffering=1 << 18) as stream:
            if mode is not None:
                temporary_path.chmod(mode)
            elif target_path.exists():
                shutil.copymode(target_path, temporary_path)
            with _sync_in_background(stream.fileno()):
                yield stream
                stream.flush()
            os.fsync(stream.fileno())
        _replace_file(temporary_path, target_path)
    except OSError as error:
        raise RefldError(f"{file}: cannot be written: {error.strerror or error}") from None
    finally:
        if os.path.lexists(temporary_path):
            temporary_path.unlink()


def _replace_file(source: Path, target: Path) -> None:
    """Rename `source` to `target`. A large old file's blocks are freed in the background."""
    is_large = os.access(target, os.R_OK) and target.stat().st_size >= _MIN_BACKGROUND_DELETE_BYTES
    # The blocks are freed when the file is closed. Windows cannot replace an open file.
    old_stream = target.open("rb") if is_large and os.name == "posix" else None
    try:
        source.replace(target)
    finally:
        if old_stream:
            threading.Thread(target=old_stream.close).start()


@contextmanager
def _sync_in_background(descriptor: int) -> Iterator[None]:
    """Keep the disk busy while a large file is written, instead of only at its end."""
    finished = threading.Event()

    def sync_until_finished() -> None:
        while not finished.wait(_SYNC_INTERVAL_SECONDS):
            os.fsync(descriptor)

    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(sync_until_finished)
        try:
            yield
        finally:
            finished.set()
    future.result()  # the system reports a write error to only one `fsync`
