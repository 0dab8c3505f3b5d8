"""Records which URIs changed in each revision of a dataset, so that an export skips the rest."""

from collections.abc import Iterable

from refld.records.segments import MAX_SEGMENT_DIGIT_COUNT, truncate_path
from refld.storage.tables import Schema, encode_list

_EVERYTHING = ""


class ChangeLog:
    """Paths are stored truncated, which bounds the size of the log."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        schema.execute_script("""
            CREATE TABLE IF NOT EXISTS @change (prefix TEXT PRIMARY KEY, revision INTEGER)
                WITHOUT ROWID;
            CREATE INDEX IF NOT EXISTS @change_revision ON @change (revision)
        """)
        self.revision: int = schema.select_value("SELECT max(revision) FROM @change") or 0
        self._is_reset = False

    def start_revision(self) -> None:
        self.revision += 1
        self._is_reset = False
        self._schema.execute("REPLACE INTO @change VALUES ('revision', ?)", self.revision)

    def mark_everything(self) -> None:
        self._schema.execute("DELETE FROM @change")
        self._schema.execute("INSERT INTO @change VALUES (?, ?)", _EVERYTHING, self.revision)
        self._is_reset = True

    def mark_paths(self, paths: Iterable[str]) -> None:
        """Record that the description of each of `paths` was added, changed or removed."""
        if not self._is_reset:
            prefixes = {truncate_path(path, MAX_SEGMENT_DIGIT_COUNT) for path in paths}
            query = "REPLACE INTO @change SELECT value, ? FROM json_each(?)"
            self._schema.execute(query, self.revision, encode_list(prefixes))

    def list_changed_prefixes(self, revision: int) -> list[str] | None:
        """Return the path prefixes that changed after `revision`, or None if any may have."""
        query = "SELECT prefix FROM @change WHERE revision > ?"
        prefixes = self._schema.select_column(query, revision)
        return None if _EVERYTHING in prefixes else prefixes
