"""Compares cited works and references with what an earlier run published under a URI."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from operator import attrgetter
from typing import NamedTuple

from xxhash import xxh32_hexdigest

from refld.matching.match_record import MatchRecord
from refld.matching.scorer import compare_records
from refld.matching.venue_names import compute_venue_similarity
from refld.matching.work_clustering import cluster_works
from refld.records.works import Work
from refld.text.folding import extract_words, fold_to_alphanumeric
from refld.uris.paper_identity import compute_author_keys
from refld.uris.rows import ReferenceRow, WorkRow
from refld.util.hashing import compute_digest

_AFFIX_LENGTH = 40  # letters and digits; two authors' names and the start of a title
MAX_COMPARED_PAIR_COUNT = 40_000
MIN_SEARCHED_TITLE_LENGTH = 20
MIN_VENUE_SIMILARITY = 0.6
_DISTINGUISHING_FIELDS = ("doi", "year", "volume", "first_page", "edition", "container")


class CurrentReference(NamedTuple):
    """A reference of the current run."""

    text: str
    work: Work | None  # None for a short form or an unparsed string


def build_reference_row(
    text: str, path: str = "", work: str = "", target: str = ""
) -> ReferenceRow:
    """Return the history row of the reference `text`, which holds only digests of it."""
    letters = fold_to_alphanumeric(text)
    head, tail = hash_affix(letters[:_AFFIX_LENGTH]), hash_affix(letters[-_AFFIX_LENGTH:])
    return ReferenceRow(path, compute_digest(letters), head, tail, work, target)


def hash_affix(letters: str) -> str:
    """Return the digest that `ReferenceRow.head` and `ReferenceRow.tail` hold."""
    return xxh32_hexdigest(letters.encode())


def compute_work_key(work: Work) -> str:
    """Return a digest that identifies `work` among the references of one paper."""
    title = fold_to_alphanumeric(work.title or "")
    return compute_digest(f"{title or work.first_page} {work.year} {work.volume} {work.edition}")


def redact_work(work: Work) -> WorkRow:
    """Return a row that can recognise `work` but does not describe it."""
    return WorkRow(None, compute_work_key(work), compute_author_keys(work))


def is_same_work(old: WorkRow, new: Work) -> bool:
    """Return whether `new` is the work that `old` recorded."""
    if old.work is None:
        return old.key == compute_work_key(new)
    return old.work == new or len(set(cluster_works([old.work, new], ["", ""]))) == 1


def score_resemblance(old: Work, new: Work) -> int:
    """Count the equal fields of `old` and `new`. The title outweighs all the others."""
    has_same_title = fold_to_alphanumeric(old.title or "") == fold_to_alphanumeric(new.title or "")
    equal_count = sum(getattr(old, key) == getattr(new, key) for key in _DISTINGUISHING_FIELDS)
    return has_same_title * (len(_DISTINGUISHING_FIELDS) + 1) + equal_count


def has_other_venue(old: Work, new: Work) -> bool:
    """Return whether `new.container` is another venue, and no variant of `old.container`."""
    if not (old.container and new.container) or old.container == new.container:
        return False
    old_words, new_words = set(extract_words(old.container)), set(extract_words(new.container))
    if old_words <= new_words or new_words <= old_words:
        return False
    return all(
        (compute_venue_similarity(old_name, new_name) or 0) < MIN_VENUE_SIMILARITY
        for old_name in MatchRecord(old).venue_names
        for new_name in MatchRecord(new).venue_names
    )


def match_references(
    references: Sequence[CurrentReference],
    old_rows: Sequence[ReferenceRow],
    get_work_row: Callable[[str], WorkRow | None],
    *,
    is_same_file: bool,
) -> list[ReferenceRow | None]:
    """Return the old row of each of one paper's `references`, or None. Position is never used.

    `get_work_row` returns what was published under a work's path. If `is_same_file`, the
    references are the same and only their segmentation may differ.
    """
    matcher = _ReferenceMatcher(references, old_rows)
    matcher.match_by_text("key")
    if is_same_file:
        matcher.match_by_text("head")
        matcher.match_by_text("tail")
    if matcher.unmatched_rows and None in matcher.matches:
        rows = matcher.unmatched_rows.values()
        old_works = {row.path: work_row for row in rows if (work_row := get_work_row(row.work))}
        matcher.match_by_cluster(old_works)
        matcher.match_by_work_key(old_works)
        matcher.match_by_title_in_text(old_works)
    return matcher.matches


class _ReferenceMatcher:
    """Each method pairs some of the references and rows that are still unmatched."""

    def __init__(self, references: Sequence[CurrentReference], rows: Sequence[ReferenceRow]):
        self._references = references
        self.matches: list[ReferenceRow | None] = [None] * len(references)
        self.unmatched_rows = {row.path: row for row in rows}

    def match_by_text(self, field: str) -> None:
        get_key = attrgetter(field)
        new_keys = {
            index: get_key(build_reference_row(reference.text))
            for index, reference in enumerate(self._references)
            if not self.matches[index]
        }
        old_keys = {path: get_key(row) for path, row in self.unmatched_rows.items()}
        # Entries that only start alike, as one team's papers do, must not be swapped.
        self._pair_keys(new_keys, old_keys, require_unique=field != "key")

    def match_by_cluster(self, old_works: dict[str, WorkRow]) -> None:
        new, old = self._get_new_works(), self._get_old_works(old_works)
        texts = [self._references[index].text for index in new] + [""] * len(old)
        labels = cluster_works([*new.values(), *old.values()], texts)
        new_labels = dict(zip(new, labels, strict=False))
        self._pair_keys(new_labels, dict(zip(old, labels[len(new) :], strict=True)))

    def match_by_work_key(self, old_works: dict[str, WorkRow]) -> None:
        """Match redacted works, of which only a digest is left."""
        new_keys = {index: compute_work_key(work) for index, work in self._get_new_works().items()}
        old_keys = {path: row.key for path, row in old_works.items() if row.work is None}
        self._pair_keys(new_keys, old_keys, require_unique=True)

    def match_by_title_in_text(self, old_works: dict[str, WorkRow]) -> None:
        """Match references whose new style was mislabelled, so that they share no blocking key."""
        new, old = self._get_new_works(), self._get_old_works(old_works)
        if len(new) * len(old) > MAX_COMPARED_PAIR_COUNT:
            return
        titles = {path: fold_to_alphanumeric(work.title or "") for path, work in old.items()}
        new_keys = {}
        for index, work in new.items():
            text = self._references[index].text
            letters, parsed_title = (
                fold_to_alphanumeric(text),
                fold_to_alphanumeric(work.title or ""),
            )
            paths = [
                path
                for path, title in titles.items()
                if len(title) >= MIN_SEARCHED_TITLE_LENGTH
                and title in letters
                and not parsed_title.startswith(title)
                and compare_records(MatchRecord(work, text), MatchRecord(old[path])).is_match
            ]
            if len(paths) == 1:
                new_keys[index] = paths[0]
        self._pair_keys(new_keys, {path: path for path in old}, require_unique=True)

    def _get_new_works(self) -> dict[int, Work]:
        works = enumerate(reference.work for reference in self._references)
        return {index: work for index, work in works if work and not self.matches[index]}

    def _get_old_works(self, old_works: dict[str, WorkRow]) -> dict[str, Work]:
        rows = old_works.items()
        return {path: row.work for path, row in rows if row.work and path in self.unmatched_rows}

    def _pair_keys[Key: Hashable](
        self, new_keys: dict[int, Key], old_keys: dict[str, Key], *, require_unique: bool = False
    ) -> None:
        paths_by_key, indices_by_key = defaultdict(list), defaultdict(list)
        for path, key in old_keys.items():
            if path in self.unmatched_rows:
                paths_by_key[key].append(path)
        for index, key in new_keys.items():
            indices_by_key[key].append(index)
        for key, indices in indices_by_key.items():
            if not require_unique or len(indices) == len(paths_by_key[key]) == 1:
                for index, path in zip(indices, paths_by_key[key], strict=False):
                    self.matches[index] = self.unmatched_rows.pop(path)
