"""Reads a LaTeX paper with its inputs and .bbl inlined, or a .bbl alone."""

import re

from msgspec.structs import replace

from refld.errors import NotAPaperError, UnreadableDocumentError
from refld.readers.latex.bibliography import iter_bibitem_entries, iter_biblatex_entries
from refld.readers.latex.renderer import LatexRenderer
from refld.readers.latex.structure import LatexStructureHandler
from refld.readers.latex.tokens import parse_latex, strip_verbatim_environments
from refld.readers.passage_builder import PassageBuilder
from refld.records.documents import Document
from refld.records.references import RawReference
from refld.records.works import Work
from refld.text.decoding import decode_text

_COMMENT_PATTERN = re.compile(r"(\\(?:url|href|doi|path)\s*\{[^{}\n]*\}|\\verb .*|\\.)|%.*")
_BIBLIOGRAPHY_ENVIRONMENT_PATTERN = re.compile(r"\\(begin|end)\s*\{(?:mcite)?thebibliography\}")
_BIBLATEX_ENTRY_PATTERN = re.compile(r"\\entry\{[^{}]*\}\{\w+\}")


def read_latex(content: bytes) -> Document:
    """Parse the LaTeX source `content`.

    Raise `NotAPaperError` for a fragment, and `UnreadableDocumentError` if it has citations but no
    bibliography.
    """
    source = strip_verbatim_environments(
        _COMMENT_PATTERN.sub(lambda match: match[1] or "%", decode_text(content))
    )
    if not re.search(r"\\(?:document(?:class|style)|bibitem|entry\{)", source):
        raise NotAPaperError("a LaTeX fragment without a document class or bibliography")
    renderer = LatexRenderer(len(source))
    structure = LatexStructureHandler(renderer)
    preamble, _, text = source.rpartition("\\begin{document}")
    renderer.render_nodes(parse_latex(preamble), PassageBuilder())
    structure.missing_files.clear()  # what a preamble inputs is often a part of TeX itself
    text, entries = _extract_bibliographies(
        text.partition("\\end{document}")[0], structure, renderer
    )
    builder = renderer.render_nodes(parse_latex(text), PassageBuilder())
    if structure.cited_keys and not entries:
        raise UnreadableDocumentError(
            "the .bbl is missing; run BibTeX or Biber, and keep the .bbl in the same directory"
        )
    warnings = [f"the included file {name} is missing" for name in structure.missing_files]
    if unknown_keys := sorted(structure.cited_keys - {entry.key or "" for entry in entries}):
        warnings.append(
            f"citation keys missing from the bibliography: {', '.join(unknown_keys[:10])}"
        )
    work, byline = Work(title=structure.title), tuple(structure.byline)
    return builder.populate_document(
        Document(
            "latex",
            entries=tuple(entries),
            work=work,
            byline=byline,
            warnings=tuple(warnings),
            details=structure.front_matter.build_details(),
            byline_details=structure.front_matter.build_authors(),
        )
    )


def _extract_bibliographies(
    source: str, structure: LatexStructureHandler, renderer: LatexRenderer
) -> tuple[str, list[RawReference]]:
    """Return the body text and entries of `source`, and store their labels in `structure`."""
    entries: list[RawReference] = []
    if fields := _BIBLATEX_ENTRY_PATTERN.search(source):
        start = source.rfind("\\begingroup", 0, fields.start())
        entries_source, _, after = source[fields.start() :].rpartition("\\endentry")
        entries += iter_biblatex_entries(entries_source or after, renderer)
        source = source[: start if start >= 0 else fields.start()] + (
            after if entries_source else ""
        )
    text, *parts = _BIBLIOGRAPHY_ENVIRONMENT_PATTERN.split(source)
    if not parts and "\\bibitem" in text:  # a journal's own environment, such as "references"
        before, item, rest = text.partition("\\bibitem")
        text, parts = before, ["begin", item + rest.partition("\\end{")[0]]
    for section, (delimiter, part) in enumerate(zip(parts[::2], parts[1::2], strict=True)):
        if delimiter == "end":
            text += f"\n\n{part}"
            continue
        for entry, author_year in iter_bibitem_entries(part, renderer):
            entries.append(replace(entry, list_index=section // 2))
            if author_year:
                structure.author_years[entry.key or ""] = author_year
    structure.markers = {entry.key or "": entry.marker or "?" for entry in entries}
    return text, entries
