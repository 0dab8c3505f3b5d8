"""The pairs of person nodes that may be one person, for a curator to review."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import msgpack

from refld.matching.pair_model import Reason
from refld.matching.person_features import PersonFeatures
from refld.matching.person_scorer import list_match_reasons
from refld.storage.tables import LIST, Schema, encode_list, encode_record

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS @person_duplicate (
        first TEXT, second TEXT, probability REAL, features BLOB, PRIMARY KEY (first, second)
    ) WITHOUT ROWID
"""


class LikelyDuplicate(NamedTuple):
    first: str  # URI paths
    second: str
    probability: float
    reasons: list[Reason]  # the strongest first; a negative weight counts against the merge


class DuplicateTable:
    """The two nodes of a pair are in one component, so a pair is deleted by its first node."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        schema.execute_script(_SCHEMA)

    def __len__(self) -> int:
        return int(self._schema.select_value("SELECT count(*) FROM @person_duplicate"))

    def iter_pairs(self) -> Iterator[LikelyDuplicate]:
        """Yield the pairs, the most probable first. Reasons are computed as they are read."""
        query = "SELECT * FROM @person_duplicate ORDER BY probability DESC, first, second"
        for first, second, probability, features in self._schema.execute(query):
            reasons = list_match_reasons(PersonFeatures(*msgpack.decode(features)))
            yield LikelyDuplicate(first, second, probability, reasons)

    def store_pairs(self, pairs: Iterable[tuple[str, str, float, PersonFeatures]]) -> None:
        self._schema.execute_many(
            "REPLACE INTO @person_duplicate VALUES (?, ?, ?, ?)",
            [
                (*sorted(paths), round(probability, 3), encode_record(features))
                for *paths, probability, features in pairs
            ],
        )

    def delete_pairs(self, paths: Iterable[str]) -> None:
        query = f"DELETE FROM @person_duplicate WHERE first IN {LIST}"
        self._schema.execute(query, encode_list(paths))

    def clear(self) -> None:
        self._schema.execute("DELETE FROM @person_duplicate")
