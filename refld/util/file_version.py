"""Tells from a file's metadata, without reading it, whether it has changed."""

import time
from pathlib import Path


def get_file_version(file: Path, min_age_seconds: float = 0) -> str | None:
    """Return a token that changes whenever `file` is written or replaced.

    Return None if it cannot be examined, or changed less than `min_age_seconds` ago: a second
    write within the resolution of the file system's clock would leave the token the same.
    """
    try:
        status = file.stat()
    except OSError:
        return None
    if min_age_seconds and time.time() - max(status.st_mtime, status.st_ctime) < min_age_seconds:
        return None
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
