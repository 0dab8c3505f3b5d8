"""Bundles a LaTeX paper: its main file with the included files and the .bbl inlined."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from refld.errors import UnreadableDocumentError
from refld.inputs.file_tree import FileTree, check_file_size
from refld.inputs.manifest import ExportManifest
from refld.records.papers import InputDocument
from refld.text.decoding import decode_text

_COMMENT_PATTERN = re.compile(r"\\(?:url|href)\s*\{[^{}\n]*\}|\\.|(%.*)")
_INPUT_COMMAND_PATTERN = re.compile(
    r"\\(?:input|include|subfile)(?:\s*\{([^{}\n]{1,300})\}| +([\w./-]{1,300}))"
)
_FIGURE_COMMAND_PATTERN = re.compile(
    r"\\include(?:graphics\*?|pdf)\s*(?:\[[^\[\]]*\]\s*)?\{([^{}\n]{1,300})\}"
)
_GRAPHICS_PATH_PATTERN = re.compile(r"\\graphicspath\s*\{((?:\s*\{[^{}]*\})+)")
_BIBLIOGRAPHY_COMMAND_PATTERN = re.compile(r"\\bibliography\s*\{([^{}]*)\}|\\printbibliography")
_DOCUMENT_CLASS_PATTERN = re.compile(
    r"\\document(?:class|style)\s*(?:\[[^\[\]]*\]\s*)?\{([^{}]*)\}"
)
_MAX_INCLUDE_DEPTH = 20


def bundle_sources(names: list[str], manifest: ExportManifest) -> None:
    """Register each main file in `names` as a paper in `manifest`, but no include or figure."""
    for name in names:
        try:
            source = _read_source(name, manifest.file_tree)
            class_match = _DOCUMENT_CLASS_PATTERN.search(source)
            is_paper = (
                class_match[1] not in ("standalone", "subfiles")
                if class_match
                else "\\bibitem" in source
            )
            if not is_paper:
                manifest.supplementary_files.add(name)
                continue
            bundle = _LatexBundle(name, manifest.file_tree)
            manifest.supplementary_files.update(bundle.iter_figure_files())
        except UnreadableDocumentError as error:
            manifest.papers[name] = InputDocument(name, status="failed", error_message=str(error))
            continue
        manifest.consumed_files.update(bundle.included_files)
        manifest.papers[name] = InputDocument(
            name, partial(_build_bundle_content, name, manifest.file_tree), ".tex"
        )


def _build_bundle_content(name: str, file_tree: FileTree) -> bytes:
    """Rebuild the bundle of `name` on demand, so that bundles are not held in memory."""
    return _LatexBundle(name, file_tree).text.encode()


def _read_source(name: str, file_tree: FileTree) -> str:
    """Return the text of `name` without comment text. "%" is kept because it joins lines."""
    return _COMMENT_PATTERN.sub(
        lambda match: "%" if match[1] else match[0], decode_text(file_tree.read_file(name))
    )


class _LatexBundle:
    def __init__(self, main_file: str, file_tree: FileTree) -> None:
        self._main_file, self._file_tree = main_file, file_tree
        self._total_bytes = 0
        self.included_files: set[str] = set()
        self.text = self._expand_includes(main_file, 0)
        if command := _BIBLIOGRAPHY_COMMAND_PATTERN.search(self.text):
            stems = [
                posixpath.splitext(posixpath.basename(main_file))[0],
                *(command[1] or "").split(","),
            ]
            # Overleaf's job name is always "output".
            names = [f"{stem.strip().removesuffix('.bib')}.bbl" for stem in [*stems, "output"]]
            if bbl_name := self._resolve_include(*names):
                bbl_text = decode_text(file_tree.read_file(bbl_name))
                self.text = (
                    f"{self.text[: command.start()]}\n{bbl_text}\n{self.text[command.end() :]}"
                )

    def _resolve_include(self, *paths: str) -> str | None:
        """Return the first of `paths` that exists and is not yet included, or None."""
        for path in paths:
            name = self._file_tree.resolve_relative_path(self._main_file, path)
            if name and name != self._main_file and name not in self.included_files:
                self.included_files.add(name)
                return name
        return None

    def _expand_includes(self, name: str, depth: int) -> str:
        if depth > _MAX_INCLUDE_DEPTH:
            raise UnreadableDocumentError(f"{name}: the include depth exceeds {_MAX_INCLUDE_DEPTH}")
        self._total_bytes += self._file_tree.get_file_size(name) or 0
        check_file_size(self._total_bytes, self._file_tree.limits)

        def expand_command(command: re.Match[str]) -> str:
            path = (command[1] or command[2]).strip()
            paths = [path] if path.endswith((".tex", ".bbl")) else [f"{path}.tex"]
            included_name = self._resolve_include(*paths)
            if included_name is None:
                return (
                    ""
                    if self._file_tree.resolve_relative_path(self._main_file, paths[0])
                    else command[0]
                )
            text = self._expand_includes(included_name, depth + 1)
            return text.rpartition("\\begin{document}")[2].replace("\\end{document}", "") + "\n"

        return _INPUT_COMMAND_PATTERN.sub(expand_command, _read_source(name, self._file_tree))

    def iter_figure_files(self) -> Iterator[str]:
        """Yield the names of the PDFs that the paper includes as figures."""
        directories = [""]
        for graphics_paths in _GRAPHICS_PATH_PATTERN.findall(self.text):
            directories += re.findall(r"\{([^{}]*)\}", graphics_paths)
        for path in _FIGURE_COMMAND_PATTERN.findall(self.text):
            for directory in directories[:20]:
                name = posixpath.join(directory, path.strip().removesuffix(".pdf") + ".pdf")
                if figure_file := self._file_tree.resolve_relative_path(self._main_file, name):
                    yield figure_file
