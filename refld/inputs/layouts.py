"""Recognises the directory layouts in which EPrints and OJS keep their files."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from msgspec import Struct

from refld.text.patterns import build_year_pattern

_EPRINTS_STORE = re.compile(r"(.*?)/(?:disk\d+/|(?=00/))((?:\d\d/){4})(?:(\d+)/)?(.+)")
_EPRINTS_URL_PATH = re.compile(r"(.*?)/([1-9]\d{0,7})/(?:(\d{1,2})/)?([^/]+)")
_OJS_STORE = re.compile(r"/journals/\d+/articles/(\d+)/")
_YEAR = re.compile(build_year_pattern(min_year=1600))


class DocumentPath(Struct, frozen=True):
    """A path of the form `root/ID/POSITION/name` or `root/ID/name`, or one in EPrints' store."""

    root: str
    record_id: str
    position: int | None
    name: str
    is_in_store: bool

    @property
    def is_dated(self) -> bool:
        """Whether the numbers may be a date or a year's issue, as in `2010/1/paper.pdf`."""
        directories = self.record_id, posixpath.basename(self.root)
        return not self.is_in_store and any(map(_YEAR.fullmatch, directories))


def parse_document_path(location: str) -> DocumentPath | None:
    """Return the EPrints record and document that the absolute path `location` may denote."""
    store_match = _EPRINTS_STORE.fullmatch(location)
    if not (match := store_match or _EPRINTS_URL_PATH.fullmatch(location)):
        return None
    root, record_id, position, name = match.groups()
    record_id = str(int(record_id.replace("/", "")))
    return DocumentPath(
        root, record_id, int(position) if position else None, name, bool(store_match)
    )


def parse_ojs_article_id(location: str) -> str | None:
    """Return the article ID if `location` is in OJS's `files_dir`, which holds reviews too."""
    match = _OJS_STORE.search(location)
    return match[1] if match else None


def is_revision_file(location: str) -> bool:
    """Return whether `location` is an outdated copy of a record in EPrints' store."""
    path = parse_document_path(location) if "/revisions/" in location else None
    return path is not None and path.is_in_store


def find_document_roots(paper_locations: Iterable[str]) -> set[str]:
    """Return the directories whose papers are laid out like EPrints documents.

    `VOLUME/ISSUE/name` has the same form as `ID/POSITION/name`, but an issue has several papers
    and a volume several issues, whereas most records have one paper, at position 1.
    """
    records: defaultdict[str, defaultdict[str, Counter[int]]] = defaultdict(
        lambda: defaultdict(Counter)
    )
    for path in filter(None, map(parse_document_path, paper_locations)):
        if path.position is not None and not path.is_dated:
            records[path.root][path.record_id][path.position] += 1
    roots = set()
    for root, paper_counts in records.items():
        typical_count = sum(counts == {1: 1} for counts in paper_counts.values())
        if len(paper_counts) > 1 and 2 * typical_count > len(paper_counts):
            roots.add(root)
    return roots
