"""Decides the access of a file that no export in its own file tree describes."""

import hashlib
import posixpath
import re
from functools import cached_property
from typing import IO

from refld.errors import UnreadableDocumentError
from refld.inputs import file_types
from refld.inputs.access import CLOSED, PUBLIC, UNKNOWN, decide_access
from refld.inputs.claims import Claim, iter_parents
from refld.inputs.layouts import (
    DocumentPath,
    find_document_roots,
    parse_document_path,
    parse_ojs_article_id,
)
from refld.inputs.manifest import ExportManifest
from refld.inputs.rights import RightsStatus

_ADJACENT_FILE = re.compile(r"(?i)/(?:(?:files|galleys|documents)/)?[^/]+")


class LooseFileClassifier:
    """Compares the files of one file tree with the claims of all exports."""

    def __init__(self, manifest: ExportManifest) -> None:
        self._manifest, self._claims = manifest, manifest.claims

    def decide_file_access(self, name: str) -> RightsStatus:
        """Return the access of `name`.

        Raise `UnreadableDocumentError` if a corrupt export may describe it.
        """
        claim = self._find_claim(name)
        if isinstance(claim, str):
            raise UnreadableDocumentError(claim)
        return decide_access(claim, assume_public=self._manifest.options.assume_public)

    def _find_claim(self, name: str) -> Claim:
        """Try the evidence from the most specific to the least."""
        claims, location = self._claims, self._manifest.get_location(name)
        size, base_name = (
            self._manifest.file_tree.get_file_size(name) or 0,
            posixpath.basename(name),
        )
        path = parse_document_path(location)
        path_keys = [f"path {claimed_path}" for claimed_path in (location, *iter_parents(location))]
        document_keys = _get_document_keys(path) if path else []
        if article_id := parse_ojs_article_id(location):
            document_keys.append(f"article {article_id}")
        claim = claims.find_claim(path_keys + document_keys)
        if isinstance(claim, RightsStatus) and claim.access != "unknown":
            return claim
        content_keys = [f"name {base_name} {size}", *self._get_content_keys(name, size)]
        if claims.was_withheld(document_keys + content_keys):
            return CLOSED
        is_document = path is not None and self._is_document(path)
        if path and is_document:
            content_keys.append(f"eprint {path.record_id}")
        if claim := claim or claims.find_claim(content_keys) or self._find_error(location, path):
            return claim
        is_in_export = is_document or posixpath.dirname(location) in claims.export_directories
        if is_in_export or article_id or claims.was_withheld(path_keys[:1]):
            return UNKNOWN
        return claims.find_claim([f"name {base_name}"]) or PUBLIC

    def _get_content_keys(self, name: str, size: int) -> list[str]:
        if not size or not self._claims.may_claim_size(size):
            return []
        with self._manifest.file_tree.open_file(name) as stream:
            return [f"md5 {compute_md5(stream)}"]

    def _is_document(self, path: DocumentPath) -> bool:
        if path.is_in_store or path.root in self._document_roots:
            return True
        directories = path.root, *iter_parents(path.root)
        is_under_export = not self._claims.eprints_directories.isdisjoint(directories)
        if path.position is None:  # `ID/name` is too common to count below another directory
            is_under_export = path.root in self._claims.eprints_directories
        return is_under_export and not path.is_dated

    @cached_property
    def _document_roots(self) -> set[str]:
        """The directories that look like EPrints documents, or hold one that an export names."""
        manifest = self._manifest
        papers = [
            manifest.get_location(name)
            for name in manifest.file_tree.file_names
            if file_types.detect_paper_suffix(name)
        ]
        paths = filter(None, map(parse_document_path, papers))
        claimed_roots = {
            path.root for path in paths if self._claims.find_claim(_get_document_keys(path))
        }
        return claimed_roots | find_document_roots(papers)

    def _find_error(self, location: str, path: DocumentPath | None) -> str | None:
        """Return the error of an unreadable export that may describe the file at `location`."""
        is_numbered = path is not None and (not path.is_dated or path.root in self._document_roots)
        for directory in iter_parents(location) if self._claims.unreadable_exports else ():
            scope, error = self._claims.unreadable_exports.get(directory, (None, None))
            is_adjacent = _ADJACENT_FILE.fullmatch(location.removeprefix(directory))
            if scope == "all" or (scope and is_numbered) or (scope == "adjacent" and is_adjacent):
                return error
        is_stored = parse_ojs_article_id(location) or (path and path.position and is_numbered)
        return self._claims.unreadable_export_error if is_stored else None


def _get_document_keys(path: DocumentPath) -> list[str]:
    position = "" if path.position is None else f"{path.position}/"
    return [f"document {path.record_id}/{position}{path.name}"]


def compute_md5(stream: IO[bytes]) -> str:
    """Return the MD5 of `stream` in hexadecimal."""
    md5 = hashlib.md5(usedforsecurity=False)
    while chunk := stream.read(1 << 20):
        md5.update(chunk)
    return md5.hexdigest()
