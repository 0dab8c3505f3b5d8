"""Makes the state readable by its owner alone."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from refld.errors import RefldError

DIRECTORY_MODE = 0o700
FILE_MODE = 0o600
_STATE_FILE = re.compile(r"(state|published-\w+)\.sqlite(-\w+)?|.+\.report\.json(\.part)?")


def restrict_state(directory: Path, output_files: Sequence[Path]) -> None:
    """Create `directory` and its database file with owner-only modes, or tighten existing ones.

    The directory keeps its mode if it holds other files or one of `output_files`, which other
    users may need to read. Raises `RefldError` if a mode of a state file cannot be set.
    """
    outputs = {file.resolve() for file in output_files}
    try:
        directory.mkdir(DIRECTORY_MODE, parents=True, exist_ok=True)
        # SQLite gives its journal the mode of the database file.
        with suppress(FileExistsError):
            os.close(os.open(directory / "state.sqlite", os.O_CREAT | os.O_EXCL, FILE_MODE))
        entries = list(directory.resolve().iterdir())
        state_files = [
            file for file in entries if _STATE_FILE.fullmatch(file.name) and file not in outputs
        ]
        for file in state_files:
            with suppress(FileNotFoundError):  # a concurrent run's journal
                if file.stat().st_mode & 0o077:
                    file.chmod(FILE_MODE)
        is_dedicated = directory.name == ".refld" or len(state_files) == len(entries)
        if is_dedicated and not any(directory.resolve() in file.parents for file in outputs):
            # A mount point may belong to another user; the files in it are private already.
            with suppress(PermissionError):
                directory.chmod(DIRECTORY_MODE)
    except OSError as error:
        raise RefldError(f"{directory}: cannot keep the state here: {error.strerror}") from None
