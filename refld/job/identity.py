"""Recognises a repository item from run to run."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from refld.job.input_records import InputRecord
from refld.util.hashing import compute_digest


class _Identity(Struct, frozen=True):
    uris: frozenset[str]
    name: str  # of the record, or else of the file
    base_name: str  # the last segment of `name`


def get_record_name(record: InputRecord) -> str:
    """Return the name of the repository record that `record` belongs to, or else its file name."""
    return record.head.record.partition(" ")[2] if record.head.record else record.head.file


def _get_identity(record: InputRecord) -> _Identity:
    name = get_record_name(record)
    return _Identity(frozenset(record.head.same_as), name, name.rpartition("/")[2])


def get_paper_identifiers(record: InputRecord) -> frozenset[str]:
    """Return the digests by which `record` is found in a `PaperSummary.identifiers`."""
    if record.tombstone:
        return frozenset(record.tombstone)
    if record.head.checksum:
        return frozenset({record.head.checksum})
    return frozenset(map(compute_digest, record.head.same_as or (record.head.file,)))


class ItemIndex:
    """The current run's input records, indexed by the identity of their repository items."""

    def __init__(self, records: Iterable[InputRecord]) -> None:
        self._entries: dict[tuple[str, ...], list[tuple[InputRecord, _Identity]]] = defaultdict(
            list
        )
        self._roots: set[str] = set()
        for record in records:
            identity = _get_identity(record)
            self._roots.add(record.root)
            for key in (
                *(("uri", uri) for uri in identity.uris),
                ("name", identity.name),
                ("name", record.head.file),
                ("base name", identity.base_name),
            ):
                self._entries[key].append((record, identity))

    def find_item(self, old_record: InputRecord, *, allow_moved: bool = True) -> list[InputRecord]:
        """Return the current records of the repository item that `old_record` was read from.

        A repository URI outranks a name, because DSpace renumbers its directories in each export.
        With `allow_moved`, the export may have a new path or file name.
        """
        identity = _get_identity(old_record)
        matches = [
            match for uri in identity.uris for match, _ in self._entries.get(("uri", uri), ())
        ]
        keys = [("name", old_record.head.file), ("name", identity.name)]
        if allow_moved and old_record.head.record:
            keys.append(("base name", identity.base_name))
        accepts_any_root = allow_moved and old_record.root not in self._roots
        for key in keys:
            matches = matches or [
                record
                for record, other_identity in self._entries.get(key, ())
                if (accepts_any_root or record.root == old_record.root)
                and not (identity.uris and other_identity.uris)
            ]
        return matches
