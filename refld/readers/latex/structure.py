"""The commands that give a LaTeX paper its structure: title, sections, notes and citations."""

import re

from refld.readers.latex.front_matter import LatexFrontMatter
from refld.readers.latex.renderer import CommandHandler, LatexRenderer
from refld.readers.latex.tokens import PARAGRAPH_TOKEN, LatexNode, LatexTokenStream, get_source_text
from refld.readers.passage_builder import (
    PassageBuilder,
    strip_superscripts,
    strip_trailing_superscript,
)
from refld.records.documents import Passage

_HEADING_COMMANDS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph")
_CITE_COMMAND_PATTERN = (
    r"(?:[cC]ite(?:[tp]|al[tp]|author|year(?:par|NP)?|num|A|N|NP|s)?"
    r"|(?i:paren|text|auto|foot|smart|super|full|short|new|online|footfull|y)cites?)"
)
_NARRATIVE_CITE_COMMANDS = (
    "citet",
    "citealt",
    "citeauthor",
    "textcite",
    "newcite",
    "citea",
    "citen",
)
_DISPLAY_MATH_PATTERN = r"(?:equation|align|eqnarray|gather|multline|displaymath|flalign)\*?"
_LAYOUT_ENVIRONMENTS = (
    "tabular",
    "tabular*",
    "tabularx",
    "array",
    "minipage",
    "subfigure",
    "wrapfigure",
    "multicols",
    "longtable",
)
_AUTHOR_SEPARATOR_COMMANDS = ("\\and", "\\And", "\\AND", "\\IEEEauthorblockN", "\\alignauthor")
_WIDE_SPACE_COMMANDS = ("\\quad", "\\qquad", "\\hspace", "\\enspace")


class LatexStructureHandler:
    """Registers the structural commands with a renderer and collects their values."""

    def __init__(self, renderer: LatexRenderer) -> None:
        self._renderer = renderer
        self.title: str | None = None
        self.byline: list[str] = []
        self.cited_keys: set[str] = set()
        self.missing_files: list[str] = []
        self.markers: dict[str, str] = {}
        self.author_years: dict[str, str] = {}
        self._note_count = 0
        self.front_matter = LatexFrontMatter(renderer, self._parse_names)
        commands: dict[str, CommandHandler] = {
            **dict.fromkeys(_HEADING_COMMANDS, self._handle_heading),
            **dict.fromkeys(
                ("par", "item", "caption", "footnotemark"), self._handle_paragraph_break
            ),
            **dict.fromkeys(("begin", "end", "["), self._handle_environment),
            **dict.fromkeys(("footnote", "endnote", "footnotetext"), self._handle_note),
            **dict.fromkeys(("input", "include"), self._handle_input),
            **dict.fromkeys(("title", "icmltitle"), self._handle_title),
            **dict.fromkeys(("author", "icmlauthor"), self._handle_author),
        }
        renderer.command_handlers.update(commands)
        renderer.pattern_handlers.append((re.compile(_CITE_COMMAND_PATTERN), self._handle_citation))

    def _handle_paragraph_break(
        self, name: str, source: LatexTokenStream, builder: PassageBuilder
    ) -> None:
        if name != "par":
            source.read_optional_arguments()
        if name != "footnotemark":
            builder.end_paragraph()

    def _handle_heading(self, name: str, source: LatexTokenStream, builder: PassageBuilder) -> None:
        source.read_optional_arguments()
        builder.end_paragraph()
        self._renderer.render_nodes(source.read_argument(), builder).end_paragraph(heading=True)

    def _handle_environment(
        self, name: str, source: LatexTokenStream, builder: PassageBuilder
    ) -> None:
        if name == "[":
            source.read_until_token("\\]", PARAGRAPH_TOKEN)
            return
        environment = get_source_text(source.read_argument())
        if re.fullmatch(_DISPLAY_MATH_PATTERN, environment):
            if name == "begin":
                self._skip_display_math(environment, source)
            builder.write_text(" ")
            return
        builder.end_paragraph()
        self.front_matter.mark_environment(name, environment, builder)
        if name == "begin":
            source.read_optional_arguments()
            if environment in _LAYOUT_ENVIRONMENTS:
                source.read_argument()

    def _skip_display_math(self, environment: str, source: LatexTokenStream) -> None:
        """Skip to the end of `environment`, a user-defined closing macro or a blank line."""
        while source.nodes:
            node = source.nodes.pop()
            if node == PARAGRAPH_TOKEN or (
                isinstance(node, str) and self._renderer.is_closing_macro(node)
            ):
                return
            if node == "\\end" and get_source_text(source.read_argument()) == environment:
                return

    def _handle_note(self, name: str, source: LatexTokenStream, builder: PassageBuilder) -> None:
        source.read_optional_arguments()
        self._note_count += 1
        builder.add_inline_footnote(
            str(self._note_count),
            self._renderer.render_nodes(source.read_argument(), PassageBuilder()),
        )

    def _handle_input(self, name: str, source: LatexTokenStream, builder: PassageBuilder) -> None:
        """Record the argument as a missing file, as existing files are already inlined."""
        if source.nodes and isinstance(source.nodes[-1], list):
            path = get_source_text(source.read_argument())
            self.missing_files += [path] if re.fullmatch(r"[^.]+(?:\.tex)?", path) else []

    def _render_paragraphs(self, nodes: list[LatexNode]) -> tuple[Passage, ...]:
        return self._renderer.render_nodes(nodes, PassageBuilder()).build_passages()

    def _handle_title(self, name: str, source: LatexTokenStream, builder: PassageBuilder) -> None:
        source.read_optional_arguments()
        self.title = (
            " ".join(
                map(strip_trailing_superscript, self._render_paragraphs(source.read_argument()))
            )
            or None
        )

    def _handle_author(self, name: str, source: LatexTokenStream, builder: PassageBuilder) -> None:
        options, nodes = source.read_optional_arguments(), source.read_argument()
        if name == "icmlauthor":
            options = [source.read_argument()]
        self.front_matter.is_parsing_names = True
        self.byline += self._parse_names(nodes)
        self.front_matter.add_authors(nodes, get_source_text(options[0]) if options else "")
        self.front_matter.is_parsing_names = False

    def _parse_names(self, nodes: list[LatexNode]) -> list[str]:
        """Return the names in the first line of each author block; the others are its address."""
        names: list[LatexNode] = []
        is_address = False
        for node in nodes:
            if node in _AUTHOR_SEPARATOR_COMMANDS:
                is_address = False
                names.append(",")
            elif node == "\\\\":
                is_address = is_address or not get_source_text(names[-3:]).endswith((",", " and"))
            elif not is_address:
                names += [",", node] if node in _WIDE_SPACE_COMMANDS else [node]
        parts = re.split(
            r",(?! ?[JS]r\b)|\band\b|&",
            " ".join(map(strip_superscripts, self._render_paragraphs(names))),
        )
        return list(filter(None, (part.strip(" *") for part in parts)))

    def _handle_citation(
        self, name: str, source: LatexTokenStream, builder: PassageBuilder
    ) -> None:
        source.read_optional_arguments()
        keys = [
            key
            for raw_text in get_source_text(source.read_argument()).split(",")
            if (key := raw_text.strip())
        ]
        self.cited_keys.update(keys)
        author_year_labels = [self.author_years[key] for key in keys if key in self.author_years]
        start = builder.position
        if not author_year_labels:
            builder.write_text(f"[{', '.join(self.markers.get(key, '?') for key in keys)}]")
        elif name.lower() in _NARRATIVE_CITE_COMMANDS:
            builder.write_text(
                ", ".join(
                    "{} ({})".format(*raw_text.rsplit(", ", 1)) for raw_text in author_year_labels
                )
            )
        else:
            builder.write_text(f"({'; '.join(author_year_labels)})")
        builder.add_anchor(start, keys)
