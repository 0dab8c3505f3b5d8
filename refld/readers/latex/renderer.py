"""Renders TeX as text, expanding simple macros. No code is executed and no file is opened."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from refld.errors import UnreadableDocumentError
from refld.readers.latex.symbols import (
    ACCENTS,
    IGNORED_ARGUMENT_COUNTS,
    STYLE_MACROS,
    TEXT_BY_COMMAND,
    apply_accent,
    apply_ligatures,
    get_greek_letter,
)
from refld.readers.latex.tokens import LatexNode, LatexTokenStream, get_source_text, parse_latex
from refld.readers.passage_builder import PassageBuilder

CommandHandler = Callable[[str, LatexTokenStream, PassageBuilder], None]

_DEFINITION_COMMANDS = ("newcommand", "renewcommand", "providecommand", "DeclareRobustCommand")
_UNSUPPORTED_COMMAND_PATTERN = re.compile(r"\\(?:if|csname|expandafter|.*@|e?def$|let$)")
_MAX_STEPS_PER_CHARACTER = 10
_SPECIAL_CHARACTERS = {"~": " ", "&": " ", "$": "", "_": ""}


class _LatexMacro(Struct, frozen=True):
    argument_count: int
    default_argument: list[LatexNode] | None
    body: list[LatexNode]


def _iter_tokens(nodes: list[LatexNode]) -> Iterator[str]:
    for node in nodes:
        yield from [node] if isinstance(node, str) else _iter_tokens(node)


def _substitute_arguments(
    body: list[LatexNode], arguments: dict[str, list[LatexNode]]
) -> list[LatexNode]:
    substituted: list[LatexNode] = []
    for node in body:
        substituted += (
            arguments.get(node, [node])
            if isinstance(node, str)
            else [_substitute_arguments(node, arguments)]
        )
    return substituted


class LatexRenderer:
    """Renders nodes. An unknown command is skipped, and its arguments render as groups."""

    def __init__(self, source_length: int) -> None:
        self.links: list[str] = []  # the targets of the rendered links
        self.command_handlers: dict[str, CommandHandler] = {
            **dict.fromkeys((*_DEFINITION_COMMANDS, "def", "gdef", "edef"), self._define_macro),
            **dict.fromkeys(("href", "Eprint"), self._handle_link),
            "textsuperscript": self._handle_superscript,
            **dict.fromkeys(("iffalse", "csname", "let", "urldef"), self._handle_primitive),
            **dict.fromkeys(("hskip", "vskip", "kern", "penalty"), self._skip_dimension),
            **dict.fromkeys(
                (
                    "url",
                    "path",
                    "nolinkurl",
                    "natexlab",
                    "bibnamefont",
                    "bibfnamefont",
                    "citenamefont",
                ),
                self._ignore_command,
            ),
            **dict.fromkeys(("enquote", "mkbibquote"), self._handle_quotation),
        }
        self.pattern_handlers: list[tuple[re.Pattern[str], CommandHandler]] = []
        self._macros: dict[str, _LatexMacro] = {}
        self._remaining_steps = 100_000 + _MAX_STEPS_PER_CHARACTER * source_length
        self.render_text(parse_latex(STYLE_MACROS))

    def render_text(self, nodes: list[LatexNode]) -> str:
        """Render `nodes` and return the text as one line."""
        return self.render_nodes(nodes, PassageBuilder()).join_paragraphs().text

    def render_nodes(self, nodes: list[LatexNode], builder: PassageBuilder) -> PassageBuilder:
        """Write `nodes` to `builder` and return `builder`.

        Raise `UnreadableDocumentError` if macro expansion exceeds the step limit.
        """
        source = LatexTokenStream(nodes)
        while source.nodes:
            node = source.nodes.pop()
            self._consume_steps(1 + len(node) // 50)
            if isinstance(node, list):
                self.render_nodes(node, builder)
            elif node == "^":
                self._handle_superscript(node, source, builder)
            elif node.startswith("\\"):
                self._dispatch_command(node[1:], source, builder)
            else:
                builder.write_text(
                    _SPECIAL_CHARACTERS[node]
                    if node in _SPECIAL_CHARACTERS
                    else apply_ligatures(node)
                )
        return builder

    def is_closing_macro(self, token: str) -> bool:
        """Return whether `token` is a macro that ends an environment."""
        macro = self._macros.get(token[1:]) if token.startswith("\\") else None
        return macro is not None and macro.body[:1] == ["\\end"]

    def _consume_steps(self, steps: int) -> None:
        self._remaining_steps -= steps
        if self._remaining_steps < 0:
            raise UnreadableDocumentError(
                "macro expansion exceeds the step limit (recursive macro?)"
            )

    def _dispatch_command(
        self, name: str, source: LatexTokenStream, builder: PassageBuilder
    ) -> None:
        if name in self.command_handlers:
            self.command_handlers[name](name, source, builder)
        elif name in ACCENTS and name not in self._macros:
            builder.write_text(apply_accent(self.render_text(source.read_argument()), name))
        elif name in IGNORED_ARGUMENT_COUNTS:
            for _ in range(IGNORED_ARGUMENT_COUNTS[name]):
                source.read_optional_arguments()
                source.read_argument()
        elif name in TEXT_BY_COMMAND:
            builder.write_text(TEXT_BY_COMMAND[name])
        elif name == "\\":
            source.read_optional_arguments()
            builder.write_text(" ")
        elif name in self._macros:
            self._expand_macro(self._macros[name], source)
        else:
            for pattern, command in self.pattern_handlers:
                if pattern.fullmatch(name):
                    return command(name, source, builder)
            builder.write_text(get_greek_letter(name))
        return None

    def _expand_macro(self, macro: _LatexMacro, source: LatexTokenStream) -> None:
        values = []
        if macro.default_argument is not None:
            optional_argument = source.read_optional_argument()
            values.append(
                macro.default_argument if optional_argument is None else optional_argument
            )
        values += [source.read_argument() for _ in range(macro.argument_count - len(values))]
        arguments = {f"#{number}": value for number, value in enumerate(values, 1)}
        self._consume_steps(
            sum(len(arguments.get(token, "1")) for token in _iter_tokens(macro.body))
        )
        source.push_nodes(_substitute_arguments(macro.body, arguments))

    def _define_macro(
        self, command: str, source: LatexTokenStream, builder: PassageBuilder
    ) -> None:
        source.consume_token("*")
        name, default = get_source_text(source.read_argument()), None
        if command in _DEFINITION_COMMANDS:
            count, default = (
                get_source_text(source.read_optional_argument() or ["0"]),
                source.read_optional_argument(),
            )
        else:
            parameters: list[LatexNode] = []
            while source.nodes and isinstance(source.nodes[-1], str):
                parameters.append(source.nodes.pop())
            signature = get_source_text(parameters)
            count = str(len(signature) // 2) if re.fullmatch(r"(?:#\d)*", signature) else ""
        body = source.read_argument()
        is_simple = not any(
            token == name or _UNSUPPORTED_COMMAND_PATTERN.match(token)
            for token in _iter_tokens(body)
        )
        is_defined = command == "providecommand" and name[1:] in self._macros
        if is_simple and re.fullmatch("[0-9]", count) and not is_defined:
            self._macros[name[1:]] = _LatexMacro(int(count), default, body)

    def _handle_primitive(
        self, name: str, source: LatexTokenStream, builder: PassageBuilder
    ) -> None:
        if name == "iffalse":
            depth = 1
            while depth and source.nodes:
                node = source.nodes.pop()
                depth += isinstance(node, str) and node.startswith("\\if") and node != "\\iff"
                depth -= node == "\\fi" or (node == "\\else" and depth == 1)
        elif name == "csname":
            source.read_until_token("\\endcsname")
        elif name == "urldef":
            alias = get_source_text(source.read_argument())
            self._macros[alias[1:]] = _LatexMacro(
                0, None, [*source.read_argument(), source.read_argument()]
            )
        elif name == "let":
            source.read_argument()
            if source.read_argument() == ["="]:
                source.read_argument()

    def _skip_dimension(self, name: str, source: LatexTokenStream, builder: PassageBuilder) -> None:
        """Skip a dimension without braces in `source`, such as "1em plus 0.5em"."""
        dimension_pattern = (
            r"\s*-?[\d.]+"
            if name == "penalty"
            else r"(?:\s*(?:plus|minus)?\s*-?[\d.]+\s*[a-z]{2}\b)+"
        )
        while (
            source.nodes and isinstance(text := source.nodes[-1], str) and not text.startswith("\\")
        ):
            match = re.match(dimension_pattern, text)
            if not (match or text.isspace()):
                break
            source.nodes.pop()
            if rest := text[match.end() :] if match else "":
                source.nodes.append(rest.lstrip(" ") if name == "penalty" else rest)
            if rest or name == "penalty":
                break
        builder.write_text("" if name == "penalty" else " ")

    def _handle_link(self, name: str, source: LatexTokenStream, builder: PassageBuilder) -> None:
        self.links.append(self.render_text(source.read_argument()).replace(" ", ""))

    def _handle_superscript(
        self, name: str, source: LatexTokenStream, builder: PassageBuilder
    ) -> None:
        start = builder.position
        self.render_nodes(source.read_argument(), builder)
        builder.add_superscript(start)

    def _ignore_command(self, name: str, source: LatexTokenStream, builder: PassageBuilder) -> None:
        """Skip the command `name`, whose definition in a .bbl needs a full TeX engine."""

    def _handle_quotation(
        self, name: str, source: LatexTokenStream, builder: PassageBuilder
    ) -> None:
        source.push_nodes(["“", source.read_argument(), "”"])
