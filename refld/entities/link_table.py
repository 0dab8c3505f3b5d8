"""Each source's answer for each work, stored with the version of the source."""

import time
from collections.abc import Sequence
from math import inf
from typing import Protocol

from msgspec import msgpack

from refld.records.links import LinkResult
from refld.records.works import Work
from refld.storage.tables import LIST, Schema, encode_list, encode_record
from refld.util.hashing import compute_record_digest

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS @link (
        mention_id INTEGER, source INTEGER, version TEXT, expires REAL, query_digest TEXT,
        value BLOB, PRIMARY KEY (mention_id, source)
    )
"""
_decode_link = msgpack.Decoder(LinkResult).decode


class LinkSource(Protocol):
    """A catalogue of existing URIs."""

    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str:
        """A value that changes whenever the source's answers may."""

    @property
    def ttl_seconds(self) -> float | None:
        """How long an answer may be reused, or None if it holds for as long as `version` does."""

    @property
    def warnings(self) -> Sequence[str]:
        """The messages about the records and files that were skipped."""

    def link_works(self, works: Sequence[Work], texts: Sequence[str]) -> list[LinkResult]: ...


class LinkTable:
    """A work's rows are under the id of its first mention."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        schema.execute(_SCHEMA)

    def delete_outdated(self, sources: Sequence[LinkSource]) -> list[int]:
        """Delete failures, and answers that have expired or whose source has changed.

        Returns the ids of their mentions.
        """
        query = (
            "DELETE FROM @link WHERE source = ? AND (version != ? OR expires <= ?) "
            "RETURNING mention_id"
        )
        return [
            mention_id
            for index, source in enumerate(sources)
            for mention_id in self._schema.select_column(query, index, source.version, time.time())
        ]

    def delete_links(self, mention_ids: Sequence[int]) -> None:
        query = f"DELETE FROM @link WHERE mention_id IN {LIST}"
        self._schema.execute(query, encode_list(mention_ids))

    def clear(self) -> None:
        self._schema.execute("DELETE FROM @link")

    def fetch_links(
        self, source: LinkSource, source_index: int, queries: dict[int, tuple[Work, str]]
    ) -> dict[int, LinkResult]:
        """Return the answer for each of `queries`. Only the new ones are sent to `source`."""
        digests = {key: compute_record_digest(query) for key, query in queries.items()}
        query = (
            "SELECT mention_id, query_digest, value FROM @link "
            f"WHERE mention_id IN {LIST} AND source = ?"
        )
        rows = self._schema.execute(query, encode_list(queries), source_index)
        links = {key: _decode_link(value) for key, digest, value in rows if digest == digests[key]}
        if missing_ids := [mention_id for mention_id in queries if mention_id not in links]:
            works, texts = zip(*map(queries.__getitem__, missing_ids), strict=True)
            answers = dict(zip(missing_ids, source.link_works(works, texts), strict=True))
            expires = inf if source.ttl_seconds is None else time.time() + source.ttl_seconds
            self._schema.execute_many(
                "REPLACE INTO @link VALUES (?, ?, ?, ?, ?, ?)",
                [
                    (
                        key,
                        source_index,
                        source.version,
                        0 if link.outcome == "unavailable" else expires,
                        digests[key],
                        encode_record(link),
                    )
                    for key, link in answers.items()
                ],
            )
            links |= answers
        return links
