"""Assigns the URI paths of one paper's references and in-text citations."""

from collections.abc import Callable, Sequence

from refld.records.dataset import CITATION_SUFFIX, SENTENCE_SUFFIX, build_mention_suffixes
from refld.records.references import Reference
from refld.storage.mention_batches import Assignment
from refld.uris.allocator import UriAllocator
from refld.uris.history import PaperHistory
from refld.uris.registry import UriRegistry
from refld.uris.rows import STRINGS_PATH, ReferenceRow
from refld.uris.work_identity import build_reference_row


class ReferenceUriAssigner:
    """`is_active_work` tells whether a work's path is in the graph."""

    def __init__(
        self,
        registry: UriRegistry,
        is_active_work: Callable[[str], bool],
        *,
        include_mentions: bool,
    ) -> None:
        self._registry, self._allocator = registry, UriAllocator(registry)
        self._is_active_work, self._include_mentions = is_active_work, include_mentions

    def assign_paths(
        self,
        paper_path: str,
        references: Sequence[Reference],
        cited: Sequence[Assignment | None],
        history: PaperHistory,
    ) -> list[ReferenceRow | None]:
        """Return the new history row of each of `references`, and retire the rows left over.

        `cited` holds the work of each reference, or None for a string that was not parsed.
        """
        old_rows, dropped_rows = self._select_old_rows(cited, history)
        indices = [index for index, assignment in enumerate(cited) if assignment]
        old_paths = [row.path if (row := old_rows[index]) else None for index in indices]
        dropped_paths = {row.path for row in dropped_rows}
        self._allocator.activate_paths(filter(None, old_paths))
        paths = self._allocator.allocate_paths(
            "reference/" if paper_path == STRINGS_PATH else f"{paper_path}/reference/",
            old_paths,
            lambda index: references[indices[index]].text,
            dropped_paths.intersection,
        )
        rows: list[ReferenceRow | None] = [None] * len(references)
        mentioned_works: set[str] = set()
        for index, path, assignment in zip(indices, paths, filter(None, cited), strict=True):
            reference, claim, target = references[index], assignment.claim, assignment.path or ""
            rows[index] = build_reference_row(reference.text, path, claim, "" if claim else target)
            if self._include_mentions:
                suffixes = list(build_mention_suffixes(reference.mentions))
                suffixes += [suffix + SENTENCE_SUFFIX for suffix in suffixes]
                if suffixes and target not in mentioned_works:
                    mentioned_works.add(target)
                    suffixes.append(CITATION_SUFFIX)
                self._register_mentions(path, suffixes, paper_path)
        self.retire_references(dropped_rows, paper_path)
        return rows

    def retire_references(self, rows: Sequence[ReferenceRow], paper_path: str) -> None:
        """Deprecate the references `rows`, and the works that nothing else cites."""
        for row in rows:
            paths = [row.path]
            if self._include_mentions:
                self._register_mentions(row.path, [], paper_path)
            if row.work and not self._is_active_work(
                work := self._allocator.resolve_path(row.work)
            ):
                paths.append(work)
            for path in paths:
                owner = path if paper_path == STRINGS_PATH else paper_path
                self._allocator.retire_path(path, owner=owner)

    def _select_old_rows(
        self, cited: Sequence[Assignment | None], history: PaperHistory
    ) -> tuple[list[ReferenceRow | None], list[ReferenceRow]]:
        """Return the old row of each reference, and the old rows that none continues."""
        resolve_path = self._allocator.resolve_path
        rows, dropped_rows = list(history.matched_rows), list(history.unmatched_rows)
        for index, (row, assignment) in enumerate(zip(rows, cited, strict=True)):
            # It cites nothing now, or it is an "Ibid." that follows another work.
            if row and (
                not assignment
                or (
                    row.target
                    and not history.is_same_file
                    and resolve_path(row.target) != assignment.path
                )
            ):
                rows[index] = None
                dropped_rows.append(row)
        # A reworded entry is still the paper's reference to that work.
        rows_by_work = {resolve_path(row.work): row for row in dropped_rows if row.work}
        for index, assignment in enumerate(cited if rows_by_work else ()):
            if assignment and not rows[index]:
                rows[index] = rows_by_work.pop(assignment.path or "", None)
        kept_paths = {row.path for row in rows if row} if dropped_rows else set()
        return rows, [row for row in dropped_rows if row.path not in kept_paths]

    def _register_mentions(self, reference_path: str, suffixes: list[str], paper_path: str) -> None:
        """Record the in-text citation nodes of a reference, and deprecate those it has lost."""
        old_suffixes = self._registry.mentions.get(reference_path, [])
        if suffixes == old_suffixes:
            return
        self._allocator.activate_paths(reference_path + suffix for suffix in suffixes)
        for suffix in set(old_suffixes).difference(suffixes):
            self._allocator.retire_path(reference_path + suffix, owner=paper_path)
        self._registry.mentions[reference_path] = suffixes
