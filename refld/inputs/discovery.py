"""Collects the documents under the paths of a run, and applies the metadata in the settings."""

import glob
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, MutableMapping, Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from refld.errors import RefldError
from refld.inputs import AccessContext, InputOptions, check_path, collect_documents, is_url
from refld.inputs.access import format_unknown_access_warning
from refld.inputs.file_names import escape_undecodable_bytes
from refld.records.papers import InputDocument
from refld.records.works import AgentName, Work
from refld.settings import Settings
from refld.text.author_details import copy_author_details
from refld.text.metadata_fields import parse_name_fields
from refld.util.hashing import compute_digest

__all__ = ["InputCollector", "escape_undecodable_bytes"]


def _split_names(text: str) -> tuple[AgentName, ...]:
    from refld.extraction.normalisation.names import (
        split_names,  # imported lazily: a directory of PDFs does not need it
    )

    return split_names(text)


class InputCollector:
    """Validates `paths` and the metadata CSV on construction, and collects documents lazily."""

    def __init__(
        self, paths: Sequence[str | Path], settings: Settings, output_files: Sequence[Path] = ()
    ) -> None:
        """Raise `RefldError` for an invalid path. `output_files` are never read as input."""
        self._settings, self._output_files = settings, [file.resolve() for file in output_files]
        self._paths: dict[str, str] = {}
        for path in map(str, paths):
            check_path(path)
            location = path if is_url(path) else Path(path).resolve()
            # States store this digest, so it is of the path's exact bytes, without NFC.
            path_digest = compute_digest(escape_undecodable_bytes(os.fsencode(location)))
            self._paths.setdefault(path_digest, path)
        self._metadata_rows: dict[str, InputDocument] = {}
        if settings.metadata:
            from refld.inputs.metadata_csv import read_metadata_csv

            self._metadata_rows = read_metadata_csv(settings.metadata, _split_names)
        self._casefolded_names = {name.casefold(): name for name in self._metadata_rows}
        self._unmatched_names = set(self._metadata_rows)
        self._unknown_access_count = 0
        self.skipped_files: list[str] = []

    @property
    def paths_digest(self) -> str:
        """A digest of the input paths that is independent of their order."""
        return compute_digest(" ".join(sorted(self._paths)))

    def iter_documents(
        self, harvest_cache: MutableMapping[str, bytes]
    ) -> Iterator[tuple[str, InputDocument]]:
        """Yield `(path_digest, document)` pairs. `harvest_cache` persists between runs."""
        settings = self._settings
        options = InputOptions(
            split_names=_split_names,
            limits=settings.limits,
            allowed_hosts=settings.allow_host,
            oai_set=settings.oai_set,
            assume_public=settings.assume_public,
            repository=settings.repository,
            harvest_cache=harvest_cache,
        )
        local_paths = [Path(path) for path in self._paths.values() if not is_url(path)]
        with AccessContext(local_paths, options) as context:
            for path_digest, path in self._paths.items():
                output_names = self._list_output_files(path)
                exclude = (*settings.exclude, *map(glob.escape, output_names))
                skipped_files: list[str] = []
                path_options = replace(options, exclude_patterns=exclude)
                for document in collect_documents(
                    path, path_options, skipped_files.append, context
                ):
                    self._unknown_access_count += document.access == "unknown"
                    yield path_digest, self._apply_metadata(document, path)
                self.skipped_files += [
                    escape_undecodable_bytes(file)
                    for file in skipped_files
                    if file not in output_names
                ]

    def _list_output_files(self, path: str) -> list[str]:
        directory = Path(path).resolve()
        if not directory.is_dir():
            return []
        return [
            file.relative_to(directory).as_posix()
            for file in self._output_files
            if directory in file.parents
        ]

    def _apply_metadata(self, document: InputDocument, path: str) -> InputDocument:
        document = replace(
            document,
            file=escape_undecodable_bytes(document.file),
            error_message=document.error_message
            and escape_undecodable_bytes(document.error_message),
            record_id=document.record_id and escape_undecodable_bytes(document.record_id),
        )
        # A withheld document matches its row too, or the unmatched-row warning would name it.
        row = self._metadata_rows and self._find_metadata_row(document.file, path)
        if document.status == "withheld":
            return document
        if row:
            same_as = tuple(dict.fromkeys(row.same_as + document.same_as))
            document = replace(
                document,
                work=copy_author_details(
                    row.work.fill_missing_fields(document.work), document.work.authors
                ),
                same_as=same_as,
                details=row.details.fill_missing_fields(document.details),
            )
        if volume := self._settings.proceedings:
            work = document.work.fill_missing_fields(
                Work("conference-paper", year=volume.publication_year)
            )
            work = replace(
                work,
                container=volume.title,
                editors=self._volume_editors or work.editors,
                publisher=volume.publisher or work.publisher,
            )
            document = replace(document, work=work)
        return document

    @cached_property
    def _volume_editors(self) -> tuple[AgentName, ...]:
        volume = self._settings.proceedings
        return parse_name_fields(volume.editors, _split_names) if volume else ()

    def _find_metadata_row(self, file: str, path: str) -> InputDocument | None:
        """Return the row that names a path suffix of `file`, ignoring case as a fallback."""
        directory = Path(path).resolve() if Path(path).is_dir() else Path(path).resolve().parent
        parts = unicodedata.normalize("NFC", f"{directory.as_posix()}/{file}").split("/")
        for path_suffix in ("/".join(parts[start:]) for start in range(len(parts))):
            if (
                name := path_suffix
                if path_suffix in self._metadata_rows
                else self._casefolded_names.get(path_suffix.casefold())
            ):
                if name not in self._unmatched_names:
                    advice = "matches several files; add its directory"
                    raise RefldError(f"{self._settings.metadata}: {name} {advice}")
                self._unmatched_names.discard(name)
                return self._metadata_rows[name]
        return None

    def list_warnings(self) -> list[str]:
        """Return the warnings on CSV rows and unknown access. Call it after `iter_documents`."""
        uris = Counter(uri for row in self._metadata_rows.values() for uri in row.same_as)
        messages = [f"no input file matches {name}" for name in sorted(self._unmatched_names)]
        messages += [f"{count} rows have the URI {uri}" for uri, count in uris.items() if count > 1]
        warnings = [f"{self._settings.metadata}: {message}" for message in messages]
        if self._unknown_access_count:
            warnings.append(format_unknown_access_warning(self._unknown_access_count))
        return warnings

    def build_no_papers_error(self, non_paper_count: int) -> RefldError:
        """Return the error for a run without papers, which counts `non_paper_count` as skipped."""
        names = [re.sub("//[^/]*@", "//", path) for path in self._paths.values()]
        count = non_paper_count + len(self.skipped_files)
        reason = f" ({count} skipped: excluded or in an unsupported format)" if count else ""
        return RefldError(f"{', '.join(names[:3])}: no papers found{reason}")
