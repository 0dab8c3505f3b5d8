"""Which people have which organisations as an affiliation, by the paper that says so."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from refld.storage.change_log import ChangeLog
from refld.storage.entity_table import get_prefix_range
from refld.storage.tables import LIST, Schema, encode_list

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS @membership (
        publication_id INTEGER, person TEXT, organization TEXT,
        PRIMARY KEY (publication_id, person, organization)
    ) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS @membership_person ON @membership (person, organization);
    CREATE INDEX IF NOT EXISTS @membership_organization ON @membership (organization, person)
"""


class MembershipTable:
    """Every write is entered in `changes`, for both the person and the organisation."""

    def __init__(self, schema: Schema, changes: ChangeLog) -> None:
        self._schema, self._changes = schema, changes
        schema.execute_script(_SCHEMA)

    def store_memberships(self, pairs_by_id: Mapping[int, Iterable[tuple[str, str]]]) -> None:
        """Replace the pairs of a person's and an organisation's path, by publication id."""
        query = f"DELETE FROM @membership WHERE publication_id IN {LIST} RETURNING *"
        old_rows = set(self._schema.execute(query, encode_list(pairs_by_id)))
        rows = {(key, *pair) for key, pairs in pairs_by_id.items() for pair in pairs}
        self._schema.execute_many("INSERT INTO @membership VALUES (?, ?, ?)", sorted(rows))
        self._changes.mark_paths(path for _, *paths in rows ^ old_rows for path in paths)

    def clear(self) -> None:
        """Remove all memberships."""
        self._schema.execute("DELETE FROM @membership")

    def get_partners(self, prefix: str) -> dict[str, list[str]]:
        """Return each person's organisations, and each organisation's members, in `prefix`."""
        partners = defaultdict(list)
        for first, second in ("person", "organization"), ("organization", "person"):
            query = (
                f"SELECT DISTINCT {first}, {second} FROM @membership "
                f"WHERE {first} >= ? AND {first} < ? ORDER BY 1, 2"
            )
            for path, partner in self._schema.execute(query, *get_prefix_range(prefix)):
                partners[path].append(partner)
        return partners
