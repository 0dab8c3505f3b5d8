"""The options of input collection."""

from collections.abc import MutableMapping
from fnmatch import fnmatchcase

from msgspec import Struct, field

from refld.limits import Limits
from refld.records.works import NameSplitter


class InputOptions(Struct, frozen=True, kw_only=True):
    """The settings for finding the papers under a path."""

    split_names: NameSplitter
    limits: Limits = Limits()
    exclude_patterns: tuple[str, ...] = ()  # glob patterns on `InputDocument.file`
    allowed_hosts: tuple[str, ...] = ()  # hosts that a harvest may request besides the base URL's
    oai_set: str | None = None
    assume_public: bool = False  # publish the items whose access is unknown
    repository: str | None = None  # the URL of the site that is probed for each exported file
    harvest_cache: MutableMapping[str, bytes] = field(default_factory=dict)  # persists across runs

    def is_excluded_path(self, file: str) -> bool:
        """Return whether a pattern matches `file` or any directory or archive that contains it."""
        path = f"/{file}/"
        for raw_pattern in self.exclude_patterns:
            pattern = raw_pattern.replace("\\", "/").removeprefix("./").strip("/")
            # A name pasted from the report may have brackets, which a glob parses as a set.
            if f"/{pattern}/" in path or fnmatchcase(path, f"*/{pattern}/*"):
                return True
        return False
