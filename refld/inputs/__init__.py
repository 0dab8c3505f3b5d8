"""Collects papers from files, directories, archives, repository exports and OAI-PMH servers."""

import os
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path

from msgspec.structs import replace

from refld.errors import RefldError
from refld.inputs.context import AccessContext
from refld.inputs.file_names import generate_unique_name
from refld.inputs.file_tree import format_read_error
from refld.inputs.options import InputOptions
from refld.inputs.scanning import open_path
from refld.inputs.walker import FileTreeWalker
from refld.records.papers import InputDocument

__all__ = ["AccessContext", "InputOptions", "check_path", "collect_documents", "is_url"]


def is_url(path: str) -> bool:
    """Return whether `path` is an HTTP URL, which is taken as an OAI-PMH base URL."""
    return path.lower().startswith(("http://", "https://"))


def check_path(path: str) -> None:
    """Raise `RefldError` unless `path` is a valid URL, a file or a readable directory."""
    if is_url(path):
        from refld.inputs.http_client import check_url

        check_url(path)
        return
    try:
        if Path(path).is_dir():
            os.scandir(path).close()
        else:
            Path(path).stat()
    except FileNotFoundError:
        raise RefldError(f"{path}: no such file or directory") from None
    except (OSError, ValueError) as error:
        raise RefldError(f"{path}: {format_read_error(error)}") from None


def collect_documents(
    path: str,
    options: InputOptions,
    report_skipped_file: Callable[[str], None],
    context: AccessContext | None = None,
) -> Iterator[InputDocument]:
    """Yield the documents under `path`, each with a unique `file`.

    Call `report_skipped_file` with each file that is excluded or is not a paper. A run on several
    paths passes the same `context` for each.
    """
    name_counts: dict[str, int] = {}
    with nullcontext(context) if context else AccessContext([Path(path)], options) as context:
        for document in _iter_documents(path, options, report_skipped_file, context):
            if not options.is_excluded_path(document.file):
                file = generate_unique_name(document.file, name_counts)
                yield document if file == document.file else replace(document, file=file)
            elif document.status != "withheld":
                report_skipped_file(document.file)


def _iter_documents(
    path: str,
    options: InputOptions,
    report_skipped_file: Callable[[str], None],
    context: AccessContext,
) -> Iterator[InputDocument]:
    if is_url(path):
        from refld.inputs.harvest import harvest_repository

        return harvest_repository(path, options)
    file_tree = open_path(Path(path), options.limits, options.is_excluded_path)
    walker = FileTreeWalker(file_tree, options, report_skipped_file, context)
    walker.reads_all_exports = len(context.paths) == 1 and not file_tree.has_skipped_directories
    return walker.iter_documents()
