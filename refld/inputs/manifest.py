"""Records which files of a file tree its exports describe, and builds their documents."""

import posixpath
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from refld.inputs.context import AccessContext
from refld.inputs.file_tree import FileTree
from refld.inputs.file_types import PAPER_SUFFIXES, is_archive
from refld.inputs.options import InputOptions
from refld.records.papers import InputDocument


class ExportManifest:
    """The classification of files by the exports, which are parsed before any other file."""

    def __init__(self, file_tree: FileTree, options: InputOptions, context: AccessContext) -> None:
        self.file_tree = file_tree
        self.options = options
        self.papers: dict[str, InputDocument] = {}  # files that an export describes
        self.supplementary_files: set[str] = set()  # supplements, figures, licences: skipped
        self.consumed_files: set[str] = set()  # exports, included files and withheld files
        self.context, self.claims = context, context.claims
        self.public_files: set[str] = set()  # files whose access an export has decided
        self.closed_files: dict[str, str] = {}  # files of closed records, and the record of each

    def get_location(self, name: str) -> str:
        """Return the absolute path of `name`, in which an archive counts as a directory."""
        return posixpath.normpath(posixpath.join(self.file_tree.location, name))

    def get_export_directories(self, export: str) -> list[str]:
        """Return the directory of `export`, and the outer one if that is an archive's root."""
        directory = posixpath.dirname(self.get_location(export))
        return [directory, posixpath.dirname(directory)] if is_archive(directory) else [directory]

    def register_full_text(self, name: str, record: InputDocument, suffix: str) -> None:
        """Register the file `name`, of type `suffix`, as the full text of `record`."""
        read_content = partial(self.file_tree.read_file, name)
        self.papers[name] = replace(
            record,
            file=name,
            read_content=read_content,
            suffix=suffix,
            version_token=self.file_tree.get_version_token(name),
        )

    def collect_full_texts(
        self, record: InputDocument, files: Sequence[tuple[str, str, bytes | None]]
    ) -> Iterator[InputDocument]:
        """Yield the embedded papers of `record`, and register its external ones.

        `files` has `(name, suffix, embedded content)` tuples. Only the preferred suffix is a paper.
        """
        preferred_suffix = min(
            (suffix for _, suffix, _ in files), key=PAPER_SUFFIXES.index, default=None
        )
        for name, suffix, content in files:
            if content is None and suffix == preferred_suffix:
                self.register_full_text(name, record, suffix)
                self.public_files.add(name)
            elif content is None:
                self.supplementary_files.add(name)
            elif suffix == preferred_suffix:
                yield build_embedded_document(record, name, content, suffix)


def rename_to_full_text(
    record: InputDocument, files: Sequence[tuple[str, str, bytes | None]]
) -> InputDocument:
    """Return `record` with the `file` that `collect_full_texts` gives its first paper."""
    if not files:
        return record
    name, _, content = min(files, key=lambda file: PAPER_SUFFIXES.index(file[1]))
    return replace(record, file=name if content is None else f"{record.file}/{name}")


def build_embedded_document(
    record: InputDocument, name: str, content: bytes, suffix: str
) -> InputDocument:
    """Return a document for the embedded `content`, named `record.file`/`name`."""
    return replace(
        record, file=f"{record.file}/{name}", read_content=lambda: content, suffix=suffix
    )


def build_failed_document(file: str, error_message: object) -> InputDocument:
    """Return a failed document for the unreadable file or container `file`."""
    return InputDocument(file, status="failed", error_message=str(error_message))


def build_metadata_only_document(
    record: InputDocument, reason: str = "the export has no full text for it"
) -> InputDocument:
    """Return `record` with the status "no-fulltext" and `reason` as its message."""
    return replace(record, status="no-fulltext", error_message=reason)
