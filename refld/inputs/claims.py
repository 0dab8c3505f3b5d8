"""The access that the exports of this and earlier runs declare for files at any path."""

import posixpath
from collections.abc import Iterable, Iterator, MutableMapping
from functools import lru_cache
from typing import Literal

from refld.inputs.rights import RightsStatus
from refld.util.hashing import compute_digest

Claim = RightsStatus | str
"""The access of a file, or the error that prevents a decision."""

Scope = Literal["numbered", "adjacent", "all"]
"""The files under a directory that an unreadable export may describe, from fewest to most."""

_SCOPES: tuple[Scope, ...] = ("numbered", "adjacent", "all")
_STRICTNESS = {"public": 0, "unknown": 1, "closed": 3}


class Claims:
    """Claims by key, such as "path /data/2/1/a.pdf", "document 2/1/a.pdf" or "md5 9e10…".

    `cache` receives digests only: of each withheld key, and of the record that withholds it.
    """

    def __init__(self, cache: MutableMapping[str, bytes]) -> None:
        self._cache = cache
        self._claims: dict[str, Claim] = {}
        self._withholding_owners: set[str] = set()
        self.export_directories: set[str] = set()  # contain files that an export references
        self.eprints_directories: set[str] = set()  # contain an EPrints export
        self.unreadable_exports: dict[str, tuple[Scope, str]] = {}  # by directory
        self.unreadable_export_error: str | None = None  # of a file that is certainly an export

    def add_claim(self, keys: Iterable[str], claim: Claim, owner: str | None = None) -> None:
        """Record `claim` under `keys`; of two claims on one key, the stricter holds.

        With `owner`, which identifies the record, later runs withhold `keys` too, until one of
        them finds that record public.
        """
        keys = list(keys)
        for key in keys:
            self._claims[key] = max(self._claims.get(key, claim), claim, key=_get_strictness)
        if owner is None or isinstance(claim, str):
            return
        owner_key = f"withheld record {compute_digest(owner)}"
        if claim.access != "public":
            self._withholding_owners.add(owner)
            self._store_entry(owner_key, b"1")
            for key in keys:
                self._store_entry(
                    f"withheld file {compute_digest(key)}", compute_digest(owner).encode()
                )
        elif owner not in self._withholding_owners:
            self._cache.pop(owner_key, None)

    def add_content(self, size: int | None, md5: str, claim: Claim, owner: str) -> None:
        """Record `claim` on every file whose MD5, the checksum that EPrints exports, is `md5`."""
        self.add_claim([f"md5 {md5.lower()}"], claim, owner)
        self._store_entry(f"withheld size {compute_digest(str(size))}", b"1")

    def may_claim_size(self, size: int) -> bool:
        """Return whether a file of `size` bytes is worth hashing."""
        return any(
            f"withheld size {compute_digest(str(stored_size))}" in self._cache
            for stored_size in (size, None)
        )

    def add_unreadable_export(self, directory: str, scope: Scope, error: str) -> None:
        """Record that the files in `scope` under `directory` cannot be decided."""
        entry = scope, error
        previous = self.unreadable_exports.get(directory, entry)
        self.unreadable_exports[directory] = max(
            previous, entry, key=lambda candidate: _SCOPES.index(candidate[0])
        )

    def find_claim(self, keys: Iterable[str]) -> Claim | None:
        """Return this run's claim on the first of `keys` that has one."""
        return next((self._claims[key] for key in keys if key in self._claims), None)

    def was_withheld(self, keys: Iterable[str]) -> bool:
        """Return whether a record that has not been public since has withheld one of `keys`."""
        owners = (self._cache.get(f"withheld file {compute_digest(key)}") for key in keys)
        return any(f"withheld record {owner.decode()}" in self._cache for owner in owners if owner)

    def store_denial(self, owner: str, *, is_denied: bool) -> None:
        """Record whether the repository denies anonymous access to the record `owner`."""
        if is_denied:
            self._store_entry(_build_denial_key(owner), b"1")
        else:
            self._cache.pop(_build_denial_key(owner), None)

    def was_denied(self, owner: str) -> bool:
        """Return whether the repository's last response for the record `owner` was a denial."""
        return _build_denial_key(owner) in self._cache

    def _store_entry(self, key: str, value: bytes) -> None:
        if self._cache.get(key) != value:
            self._cache[key] = value


def _build_denial_key(owner: str) -> str:
    return f"withheld by repository {compute_digest(owner)}"


def _get_strictness(claim: Claim) -> int:
    return 2 if isinstance(claim, str) else _STRICTNESS[claim.access]


def iter_parents(location: str) -> Iterator[str]:
    """Yield the directories that contain `location`, innermost first."""
    parent = posixpath.dirname(location)
    return iter(_list_ancestors(parent) if parent != location else ())


@lru_cache(maxsize=256)  # the files of one directory are visited in sequence
def _list_ancestors(directory: str) -> tuple[str, ...]:
    directories = [directory]
    while (parent := posixpath.dirname(directories[-1])) != directories[-1]:
        directories.append(parent)
    return tuple(directories)
