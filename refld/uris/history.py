"""Finds the papers that enter a dataset, and their references, in its history."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from msgspec import Struct

from refld.records.papers import Paper, get_file_checksum
from refld.records.references import Reference
from refld.records.works import Work
from refld.text.folding import fold_to_alphanumeric
from refld.uris.paper_identity import (
    TitleMatch,
    VersionEvidence,
    compare_titles,
    compute_author_keys,
    compute_version_keys,
    is_same_paper,
)
from refld.uris.registry import UriRegistry
from refld.uris.rows import ReferenceRow, WorkRow, decode_reference_rows
from refld.uris.work_identity import CurrentReference, build_reference_row, match_references
from refld.util.hashing import compute_digest

MAX_CANDIDATE_COUNT = 50  # a key that more papers share identifies none of them
_UNKNOWN_FILE_HINT = "?"  # of a row that was recovered from RDF, which has no file names
_CHECKSUM_CLAIM, _RECORD_CLAIM, _CHECKSUM_AND_RECORD_CLAIM = range(3)


@dataclass(slots=True, frozen=True, eq=False)
class EnteringPaper:
    """A paper that is new to the graph, or has changed."""

    head: Paper  # without its references
    checksums: Sequence[str]  # of its file and of its duplicates
    content_digest: str
    load_references: Callable[[], Sequence[Reference]]


class PaperHistory(Struct, frozen=True):
    """What earlier runs knew of one paper."""

    paths: list[str]
    matched_rows: list[ReferenceRow | None]  # one for each of its present references
    unmatched_rows: list[ReferenceRow]
    is_same_file: bool = False


def build_match_hints(work: Work, file: str | None) -> list[str]:
    """Return digests that suggest, without proving it, that a changed file is a known paper."""
    values = file, fold_to_alphanumeric(work.title or ""), work.doi
    hints = [compute_digest(value) for value in values if value]
    return hints if file else [*hints, _UNKNOWN_FILE_HINT]


def compute_handle_digests(uris: Iterable[str]) -> list[str]:
    """Return the repository URIs `uris` as `PaperRow.handles` holds them."""
    return list(map(compute_digest, uris))


def build_paper_history(
    registry: UriRegistry, paths: list[str], checksum: str | None, references: Sequence[Reference]
) -> PaperHistory:
    """Match `references`, from the file with `checksum`, with the history rows at `paths`."""
    rows = [row for path in paths if (row := registry.papers.get(path))]
    old_rows = [old_row for row in rows for old_row in decode_reference_rows(row.references)]
    if not old_rows:
        return PaperHistory(paths, [None] * len(references), [])
    is_same_file = any(checksum in row.checksums for row in rows)
    new_references = [
        CurrentReference(
            reference.text, None if reference.short_form or reference.problem else reference.work
        )
        for reference in references
    ]
    matches = match_references(
        new_references, old_rows, registry.get_work_row, is_same_file=is_same_file
    )
    matched_paths = {row.path for row in matches if row}
    unmatched_rows = [row for row in old_rows if row.path not in matched_paths]
    return PaperHistory(paths, matches, unmatched_rows, is_same_file)


class HistoryMatcher:
    """Gives each entering paper its history rows. No row goes to two papers.

    `held_paths` belong to unchanged papers, and `vacated_paths` to papers that were in the graph
    until this run.
    """

    def __init__(
        self, registry: UriRegistry, held_paths: Set[str], vacated_paths: Set[str]
    ) -> None:
        self._registry, self._vacated_paths = registry, vacated_paths
        self._get_row = lru_cache(256)(registry.papers.__getitem__)
        self._taken_paths = set(held_paths)

    def match_papers(self, papers: Sequence[EnteringPaper]) -> dict[EnteringPaper, list[str]]:
        """Return the paths of the rows of those of `papers`, in content order, that have any."""
        if not self._registry.papers:
            return {}
        matches: dict[EnteringPaper, list[str]] = defaultdict(list)
        for match in (self._match_contents, self._match_identifiers, self._match_versions):
            for paper, path in match([paper for paper in papers if paper not in matches]):
                matches[paper].append(path)
                self._taken_paths.add(path)
        return dict(matches)

    def find_replaced(self, papers: Iterable[tuple[Paper, Sequence[str]]]) -> list[str]:
        """Return the vacated paths whose file or record now holds another paper.

        `papers` are the entering papers and all duplicates, each with the paths that it, or the
        paper that it duplicates, had in the last run. Call this after `match_papers`.
        """
        dropped_paths = sorted(self._vacated_paths - self._taken_paths)
        changed_keys: set[str] = set()
        for paper, paths in papers if dropped_paths else ():
            file_hint = compute_digest(paper.file)
            if not any(file_hint in self._get_row(path).hints for path in paths):
                changed_keys.update((file_hint, *compute_handle_digests(paper.same_as)))
            if not paths:
                # It may be a version under another name that was too different to be accepted.
                changed_keys.update(build_match_hints(paper.work, None))
                changed_keys.update(compute_version_keys(paper.work))
        # An export renumbers its directories, so a record is located by its handle alone.
        return [
            path
            for path in dropped_paths
            if not changed_keys.isdisjoint(self._get_row(path).handles or self._compute_keys(path))
            or self._is_former_contribution(path)
        ]

    def _is_former_contribution(self, path: str) -> bool:
        """Return whether `path` was a contribution to a volume that is still in the graph."""
        content_ids = self._get_row(path).checksums
        checksums = set(map(get_file_checksum, content_ids)).difference(content_ids)
        volume_paths = chain(*self._registry.find_papers(checksums).values())
        return not self._taken_paths.isdisjoint(volume_paths)

    def _match_contents(self, papers: list[EnteringPaper]) -> Iterator[tuple[EnteringPaper, str]]:
        """Match unchanged papers, unless an imported row has their checksum too."""
        keys = (key for paper in papers for key in (paper.content_digest, *paper.checksums))
        paths_by_key = self._registry.find_papers(keys)
        for paper in papers:
            paths = {path for key in paper.checksums for path in paths_by_key.get(key, ())}
            if len(paths) > 1 and not all(self._get_row(path).content_digest for path in paths):
                continue
            paths_with_content = paths_by_key.get(paper.content_digest, ())
            if path := next(
                (
                    candidate
                    for candidate in paths_with_content
                    if candidate not in self._taken_paths
                ),
                None,
            ):
                yield paper, path

    def _match_identifiers(self, papers: list[EnteringPaper]) -> list[tuple[EnteringPaper, str]]:
        """Match by checksum and handle."""
        paths_by_key = self._registry.find_papers(
            key
            for paper in papers
            for key in (*paper.checksums, *compute_handle_digests(paper.head.same_as))
        )
        best_claims: dict[str, tuple[int, EnteringPaper]] = {}
        for paper in papers:
            for path, strength in sorted(self._iter_claims(paper, paths_by_key)):
                if path not in best_claims or strength > best_claims[path][0]:
                    best_claims[path] = strength, paper
        claims = best_claims.items()
        return [(paper, path) for path, (_, paper) in claims if path not in self._taken_paths]

    def _iter_claims(
        self, paper: EnteringPaper, paths_by_key: dict[str, list[str]]
    ) -> Iterator[tuple[str, int]]:
        by_handle = [
            paths_by_key.get(key, []) for key in compute_handle_digests(paper.head.same_as)
        ]
        by_content = {
            path for checksum in paper.checksums for path in paths_by_key.get(checksum, ())
        }
        by_both = by_content.intersection(chain(*by_handle))
        # A record may have had the wrong file, so its handle outranks the content. But the files
        # of one item share a handle, which then does not distinguish them.
        by_record = {
            paths[0]
            for paths in by_handle
            if len(paths) == 1
            and paths[0] not in by_both
            and self._score_version(paper, paths[0], has_same_record=True)
        }
        yield from ((path, _CHECKSUM_AND_RECORD_CLAIM) for path in by_both)
        yield from ((path, _RECORD_CLAIM) for path in by_record)
        for path in by_content - by_both:
            if not (paper.head.same_as and self._get_row(path).handles) or (
                not (by_both or by_record)
                and self._compare_title(paper, path) is not TitleMatch.DIFFERENT
            ):
                yield path, _CHECKSUM_CLAIM

    def _match_versions(self, papers: list[EnteringPaper]) -> Iterator[tuple[EnteringPaper, str]]:
        """Match changed files by their metadata and references, best match first."""
        keys = [
            [
                *build_match_hints(paper.head.work, paper.head.file),
                *compute_handle_digests(paper.head.same_as),
                *compute_version_keys(paper.head.work),
            ]
            for paper in papers
        ]
        paths_by_key = self._registry.find_papers(chain(*keys))
        free_paths = defaultdict(
            set, {key: set(paths) - self._taken_paths for key, paths in paths_by_key.items()}
        )
        for path in self._vacated_paths - self._taken_paths if papers else ():
            for key in self._compute_keys(path):
                free_paths[key].add(path)
        pairs = []
        for index, paper in enumerate(papers):
            handles = set(compute_handle_digests(paper.head.same_as))
            blocks = (free_paths.get(key, ()) for key in keys[index])
            for path in set(
                chain(*(block for block in blocks if len(block) <= MAX_CANDIDATE_COUNT))
            ):
                old_handles = self._get_row(path).handles
                is_other_record = handles and old_handles and handles.isdisjoint(old_handles)
                if not is_other_record and (score := self._score_version(paper, path)):
                    pairs.append((score, path, -index))
        matched_indices = set()
        for _, path, negated_index in sorted(pairs, reverse=True):
            if path not in self._taken_paths and negated_index not in matched_indices:
                matched_indices.add(negated_index)
                yield papers[-negated_index], path

    def _get_work_row(self, path: str) -> WorkRow:
        return self._registry.get_work_row(path) or WorkRow(None)

    def _compute_keys(self, path: str) -> set[str]:
        row, work = self._get_row(path), self._get_work_row(path).work or Work()
        return {*row.hints, *row.handles, *compute_version_keys(work)}

    def _compare_title(self, paper: EnteringPaper, path: str) -> TitleMatch:
        title, hints = paper.head.work.title, self._get_row(path).hints
        if title and compute_digest(fold_to_alphanumeric(title)) in hints:
            return TitleMatch.EQUAL
        if old_work := self._get_work_row(path).work:
            return compare_titles(old_work.title, title)
        # Without a description, the hints are the digests of a file name and, if any, a title.
        return TitleMatch.DIFFERENT if title and len(hints) > 1 else TitleMatch.UNKNOWN

    def _score_version(
        self, paper: EnteringPaper, path: str, *, has_same_record: bool = False
    ) -> tuple[TitleMatch, float, bool] | None:
        """Return a sort key if `paper` is a version of the paper at `path`, and otherwise None."""
        title_match = self._compare_title(paper, path)
        if title_match is TitleMatch.DIFFERENT:
            return None
        head, old, references = paper.head, self._get_work_row(path), paper.load_references()
        old_authors = set(compute_author_keys(old.work) if old.work else old.author_keys)
        new_authors = set(compute_author_keys(head.work))
        history = build_paper_history(self._registry, [path], head.content_id, references)
        restyled = [
            row.key != build_reference_row(reference.text).key
            for reference, row in zip(references, history.matched_rows, strict=True)
            if row
        ]
        shorter_count = min(len(references), len(restyled) + len(history.unmatched_rows))
        # A state of format 1 has no descriptions, so only unchanged text can match.
        is_measurable = shorter_count and (restyled or old.work or old.key)
        evidence = VersionEvidence(
            title_match,
            has_same_file_name=compute_digest(head.file) in self._get_row(path).hints,
            has_same_record=has_same_record,
            has_disjoint_authors=bool(
                old_authors and new_authors and not old_authors & new_authors
            ),
            shared_reference_count=len(restyled),
            reference_overlap=len(restyled) / shorter_count if is_measurable else None,
            is_restyled=2 * sum(restyled) > len(restyled),
        )
        if not is_same_paper(old.work or Work(), head.work, evidence):
            return None
        return title_match, evidence.reference_overlap or 0, evidence.has_same_file_name
