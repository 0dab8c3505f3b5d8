"""Digests of the code and data that each cached stage depends on."""

import io
import os
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Literal

from xxhash import xxh3_128_hexdigest

from refld.util.hashing import compute_record_digest

Stage = Literal["extraction", "assembly", "export"]

_SHARED_PACKAGES = ("errors", "limits", "records", "text")
# The packages and modules that each stage imports. A test checks them against the import graph.
STAGE_PACKAGES: dict[Stage, tuple[str, ...]] = {
    "extraction": (
        *_SHARED_PACKAGES,
        *("workers/main", "workers/protocol", "readers", "extraction", "gazetteers", "models"),
    ),
    "assembly": (
        *_SHARED_PACKAGES,
        *("settings", "readers/format_priority", "readers/formats", "matching", "linking"),
        *("util", "review", "storage", "uris", "entities", "gazetteers", "models"),
    ),
    "export": (*_SHARED_PACKAGES, "util", "rdf", "export", "settings", "extraction", "gazetteers"),
}
# A checkout has these beside the package, and a wheel inside it.
_DATA_PACKAGES = ("gazetteers", "models")


def compute_stage_fingerprint(stage: Stage) -> str:
    """Return a digest that changes with the code or data of `stage`, but not with its location."""
    return compute_record_digest(*map(_compute_package_digest, STAGE_PACKAGES[stage]))


@cache
def _compute_package_digest(name: str) -> str:
    root = str(files(f"refld.{name}") if name in _DATA_PACKAGES else files("refld") / name)
    if not Path(root).is_dir():
        return _compute_file_digest(f"{root}.py")
    return compute_record_digest(sorted(_iter_file_digests(root, name)))


def _iter_file_digests(directory: str, name: str) -> Iterator[tuple[str, str]]:
    """Every run calls this for hundreds of files, and `pathlib` takes twice as long."""
    for entry in list(os.scandir(directory)):
        if entry.name.startswith((".", "__pycache__", "README")):
            continue
        if entry.is_dir():
            yield from _iter_file_digests(entry.path, f"{name}/{entry.name}")
        else:
            yield f"{name}/{entry.name}", _compute_file_digest(entry.path)


def _compute_file_digest(path: str) -> str:
    with io.FileIO(path) as stream:
        return xxh3_128_hexdigest(stream.readall())
