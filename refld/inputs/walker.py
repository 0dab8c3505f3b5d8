"""Traverses a file tree, including its nested archives and exports."""

import io
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from msgspec.structs import replace

from refld.errors import UnreadableDocumentError
from refld.inputs import file_types
from refld.inputs.access import CLOSED, withhold_document
from refld.inputs.context import AccessContext
from refld.inputs.file_tree import FileTree
from refld.inputs.layouts import is_revision_file
from refld.inputs.loose_files import LooseFileClassifier, compute_md5
from refld.inputs.manifest import ExportManifest, build_failed_document
from refld.inputs.options import InputOptions
from refld.inputs.scanning import open_parent_directories, open_path
from refld.records.papers import InputDocument

if TYPE_CHECKING:
    from refld.inputs.archives import ExtractionBudget


class FileTreeWalker:
    """Traverses `file_tree`, which is at path `prefix` inside `depth` levels of archives."""

    def __init__(
        self,
        file_tree: FileTree,
        options: InputOptions,
        report_skipped_file: Callable[[str], None],
        context: AccessContext,
        prefix: str = "",
        depth: int = 0,
        budget: ExtractionBudget | None = None,
    ) -> None:
        self.file_tree, self.options, self.report_skipped_file = (
            file_tree,
            options,
            report_skipped_file,
        )
        self.prefix, self.depth, self.budget = prefix, depth, budget
        self.context, self.manifest = context, ExportManifest(file_tree, options, context)
        self.reads_all_exports = False  # the run has no unread export outside this file tree
        self.is_scan = False  # only the claims of the exports are needed
        self._archive_count = 0
        self._loose_file_classifier = LooseFileClassifier(self.manifest)

    def iter_documents(self) -> Iterator[InputDocument]:
        """Yield all documents, named relative to the root. The caller applies the exclusions."""
        manifest = self.manifest
        names = [
            name
            for name in self.file_tree.file_names
            if self.file_tree.is_single_file or not file_types.is_hidden_path(name)
        ]
        yield from (
            build_failed_document(name, reason)
            for name, reason in sorted(self.file_tree.directory_errors.items())
        )
        manifest.consumed_files.update(
            name for name in names if is_revision_file(manifest.get_location(name))
        )
        yield from self._collect_export_documents(names)
        self._claim_closed_content(names)
        self._archive_count = sum(
            file_types.is_archive(name) and not self._is_claimed(name) for name in names
        )
        if any(name.lower().endswith(".xml") and self._is_excluded_file(name) for name in names):
            self.reads_all_exports = False
        unlisted_names = sorted(manifest.papers.keys() - set(names))
        for name in names + unlisted_names:
            if name in manifest.consumed_files or (
                self.is_scan and not file_types.is_archive(name)
            ):
                continue
            if name not in manifest.papers and (
                name in manifest.supplementary_files
                or self._is_excluded_file(name)
                or self._is_auxiliary_file(name)
            ):
                self.report_skipped_file(self.prefix + name)
                continue
            try:
                if withheld_document := self._withhold_file(name):
                    yield withheld_document
                elif name in manifest.papers:
                    yield manifest.papers[name]
                else:
                    yield from self._collect_file_documents(name)
            except UnreadableDocumentError as error:
                if file_types.is_archive(name) and (
                    file_types.is_wrapped_xml(name) or file_types.has_export_name(name)
                ):
                    self._add_unreadable_export(name)
                yield build_failed_document(name, error)

    def _add_unreadable_export(self, name: str) -> None:
        from refld.inputs.xml_exports import add_unreadable_export

        add_unreadable_export(name, self.manifest, is_export=False)

    def _withhold_file(self, name: str) -> InputDocument | None:
        """Return a withheld document if `name` may belong to a record that is not public."""
        is_readable = file_types.get_suffix(name) in file_types.READABLE_SUFFIXES
        if (
            self.is_scan
            or name in self.manifest.public_files
            or not (is_readable or file_types.is_archive(name))
        ):
            return None
        # The exports in a lone archive are read when it is opened, without a scan.
        is_lone_archive = file_types.is_archive(name) and self._archive_count == 1
        self._scan_exports(
            include_paths=not self.reads_all_exports
            or (self._archive_count > 0 and not is_lone_archive)
        )
        status = self._loose_file_classifier.decide_file_access(name)
        if status.access == "public":
            return None
        return withhold_document(self.manifest.papers.get(name, InputDocument(name)), status)

    def _scan_exports(self, *, include_paths: bool) -> None:
        """Read the claims of the exports above the run's paths, and of those under them."""
        context, limits = self.context, self.options.limits
        file_trees: list[Iterable[FileTree]] = []
        if not context.has_scanned_parents:
            context.has_scanned_parents = True
            file_trees.append(open_parent_directories(context.paths, limits))
        if include_paths and not context.has_scanned_paths:
            context.has_scanned_paths = True
            file_trees.append(open_path(path, limits, lambda _: False) for path in context.paths)
        for file_tree in chain.from_iterable(file_trees):
            scanner = FileTreeWalker(
                file_tree, replace(self.options, exclude_patterns=()), lambda _: None, context
            )
            scanner.is_scan = True
            deque(scanner.iter_documents(), maxlen=0)

    def _claim_closed_content(self, names: list[str]) -> None:
        """Hash the closed papers, so that they are recognised under any name."""
        closed = self.manifest.closed_files
        for name in dict.fromkeys([*names, *closed]):  # in the efficient read order for a tar
            if (
                name in closed
                and file_types.detect_paper_suffix(name)
                and (size := self.file_tree.get_file_size(name))
            ):
                with suppress(UnreadableDocumentError), self.file_tree.open_file(name) as stream:
                    self.context.claims.add_content(size, compute_md5(stream), CLOSED, closed[name])

    def _collect_export_documents(self, names: list[str]) -> Iterator[InputDocument]:
        """Parse the exports in `names`, importing each parser only if a file may need it."""
        for name in filter(file_types.is_wrapped_xml, names):
            if file_types.has_export_name(name) and not file_types.is_archive(name):
                self._add_unreadable_export(name)
        if any(map(file_types.is_dspace_file, names)):
            from refld.inputs.dspace import collect_dspace_documents

            yield from collect_dspace_documents(names, self.manifest)
        if not self.is_scan and (pages := self._list_unclaimed_files(names, ".html", ".htm")):
            from refld.inputs.ceur import collect_ceur_documents

            yield from collect_ceur_documents(pages, self.manifest)
        if exports := self._list_unclaimed_files(names, ".xml"):
            from refld.inputs.xml_exports import collect_xml_export_documents

            yield from collect_xml_export_documents(exports, self.manifest)
        if not self.is_scan and (sources := self._list_unclaimed_files(names, ".tex")):
            from refld.inputs.latex import bundle_sources

            bundle_sources(sources, self.manifest)

    def _list_unclaimed_files(self, names: list[str], *suffixes: str) -> list[str]:
        return [
            name
            for name in names
            if name.lower().endswith(suffixes)
            and not (self._is_claimed(name) or self._is_excluded_file(name))
        ]

    def _is_claimed(self, name: str) -> bool:
        manifest = self.manifest
        return (
            name in manifest.consumed_files
            or name in manifest.papers
            or name in manifest.supplementary_files
        )

    def _is_excluded_file(self, name: str) -> bool:
        return self.options.is_excluded_path(self.prefix + name)

    def _is_auxiliary_file(self, name: str) -> bool:
        """Return whether `name` is boilerplate, or text extracted from an adjacent PDF."""
        is_extracted_text = (
            name.endswith(".pdf.txt") and self.file_tree.get_file_size(name[:-4]) is not None
        )
        return (
            is_extracted_text or file_types.is_boilerplate_file(name)
        ) and not self.file_tree.is_single_file

    def _collect_file_documents(self, name: str) -> Iterator[InputDocument]:
        suffix = file_types.get_suffix(name)
        if file_types.is_archive(name):
            yield from self._collect_archive_documents(name)
        elif suffix == ".json" or suffix in file_types.JSON_LINES_SUFFIXES:
            from refld.inputs.s2orc import collect_s2orc_documents, is_s2orc_file

            if is_s2orc_file(name, self.file_tree):
                yield from collect_s2orc_documents(name, self.file_tree)
            else:
                self.report_skipped_file(self.prefix + name)
        elif suffix in file_types.READABLE_SUFFIXES:
            read_content = partial(self.file_tree.read_file, name)
            version_token = self.file_tree.get_version_token(name)
            yield InputDocument(name, read_content, suffix, version_token=version_token)
        else:
            self.report_skipped_file(self.prefix + name)

    def _collect_archive_documents(self, name: str) -> Iterator[InputDocument]:
        from refld.inputs.archives import ExtractionBudget, open_archive

        limits = self.options.limits
        if self.depth >= limits.archive_depth:
            raise UnreadableDocumentError(
                f"the archive nesting depth exceeds {limits.archive_depth} (archive-depth)"
            )
        budget = self.budget or ExtractionBudget(self.file_tree.get_file_size(name) or 0, limits)
        with ExitStack() as stack:
            # Reading a zip needs backward seeks, which are slow in a compressed stream.
            stream = (
                io.BytesIO(self.file_tree.read_file(name))
                if self.depth
                else stack.enter_context(self.file_tree.open_file(name))
            )
            file_tree = open_archive(name, stream, budget)
            nesting_arguments = f"{self.prefix}{name}/", self.depth + 1, budget
            file_tree.location = self.manifest.get_location(name)
            walker = FileTreeWalker(
                file_tree, self.options, self.report_skipped_file, self.context, *nesting_arguments
            )
            walker.is_scan = self.is_scan
            walker.reads_all_exports = self.reads_all_exports and self._archive_count == 1
            for document in walker.iter_documents():
                record_id = document.record_id and f"{name}/{document.record_id}"
                yield replace(document, file=f"{name}/{document.file}", record_id=record_id)
