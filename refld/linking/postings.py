"""The postings of an inverted index: sorted on disk, and stored in blocks of consecutive terms.

A posting packs a 32-bit term and a 32-bit record ID. A row for each term would make indexing
several times slower.
"""

import sqlite3
from array import array
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
from msgspec import json
from numpy.typing import NDArray

MAX_DOCUMENT_FREQUENCY = 1_000  # terms that occur in more records are not indexed
_MAX_BUFFERED_POSTINGS = 1 << 21
_PARTITION_BIT_COUNT = 9
_BLOCK_POSTING_COUNT = 32  # at least, on average
_POSTING_TYPE = np.dtype("<u8")


class PostingWriter:
    """Spills postings to one file for each range of terms, and then sorts each file in memory."""

    def __init__(self, temporary_directory: Path) -> None:
        self._directory = temporary_directory
        self._terms, self._record_ids, self._term_counts = array("I"), array("I"), array("I")
        self._posting_count = 0

    def add_terms(self, record_id: int, terms: Collection[int]) -> None:
        self._terms.extend(terms)
        self._record_ids.append(record_id)
        self._term_counts.append(len(terms))
        if len(self._terms) >= _MAX_BUFFERED_POSTINGS:
            self._spill_postings()

    def write_blocks(self, database: sqlite3.Connection) -> int:
        """Fill the table `postings`. Return the shift that converts a term to its block's key."""
        key_bit_count = (
            (self._posting_count + len(self._terms)) // _BLOCK_POSTING_COUNT
        ).bit_length()
        shift = 32 - min(max(key_bit_count - 1, _PARTITION_BIT_COUNT), 32)
        if not self._posting_count:
            _insert_blocks(database, self._drain_buffer(), shift)
            return shift
        self._spill_postings()
        for path in sorted(self._directory.glob("postings-*")):
            _insert_blocks(database, np.sort(np.fromfile(path, _POSTING_TYPE)), shift)
            path.unlink()
        return shift

    def _drain_buffer(self) -> NDArray[np.uint64]:
        postings = np.array(self._terms, _POSTING_TYPE) << 32
        postings |= np.repeat(np.array(self._record_ids, _POSTING_TYPE), self._term_counts)
        self._posting_count += len(postings)
        del self._terms[:], self._record_ids[:], self._term_counts[:]
        postings.sort()
        return postings

    def _spill_postings(self) -> None:
        postings = self._drain_buffer()
        for partition, part in _split_by_key(postings, 64 - _PARTITION_BIT_COUNT):
            with (self._directory / f"postings-{partition:04}").open("ab") as file:
                file.write(part)


def fetch_postings(
    database: sqlite3.Connection, shift: int, term_sets: Sequence[Collection[int]]
) -> list[list[NDArray[np.uint32]]]:
    """Return, for each of `term_sets`, the record IDs of each indexed term, the rarest first."""
    terms = np.array([term for each in term_sets for term in sorted(each)], np.uint32)
    query = "SELECT block FROM postings WHERE key IN (SELECT value FROM json_each(?)) ORDER BY key"
    rows = database.execute(query, (json.encode(np.sort(terms >> shift).tolist()).decode(),))
    postings = np.frombuffer(b"".join([block for (block,) in rows]), "<u4")
    record_ids, indexed_terms = postings[::2], postings[1::2].copy()
    starts = indexed_terms.searchsorted(terms).tolist()
    ranges = zip(starts, indexed_terms.searchsorted(terms, "right").tolist(), strict=True)
    return [
        sorted(
            [record_ids[start:end] for start, end in islice(ranges, len(each)) if start < end],
            key=len,
        )
        for each in term_sets
    ]


def _insert_blocks(database: sqlite3.Connection, postings: NDArray[np.uint64], shift: int) -> None:
    _, counts = np.unique(postings >> 32, return_counts=True)
    postings = postings[np.repeat(counts <= MAX_DOCUMENT_FREQUENCY, counts)]
    database.executemany("INSERT INTO postings VALUES (?, ?)", _split_by_key(postings, 32 + shift))


def _split_by_key(postings: NDArray[np.uint64], shift: int) -> Iterator[tuple[int, bytes]]:
    """Yield each value of `postings >> shift`, and the bytes of the sorted `postings` with it."""
    keys, starts = np.unique(postings >> shift, return_index=True)
    bounds = pairwise([*starts.tolist(), len(postings)])
    for key, (start, end) in zip(keys.tolist(), bounds, strict=True):
        yield key, postings[start:end].tobytes()
