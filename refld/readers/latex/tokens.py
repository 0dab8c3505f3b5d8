"""Parses TeX source to a tree of commands, text runs and special characters, a list per group."""

import re

type LatexNode = str | list[LatexNode]

PARAGRAPH_TOKEN = "\\par"
_TOKEN_PATTERN = re.compile(
    r"(?P<skip>%[^\n]*(?:\n[ \t]*(?![ \t\n]))?|\\verb\*?(?P<char>[^a-zA-Z\s*]).{0,500}?(?P=char))"
    r"|(?P<word>\\[a-zA-Z@]+)(?:[ \t]*\n(?![ \t]*\n)|(?![ \t]*\n))[ \t]*|\\[a-zA-Z@]+|\\."
    r"|(?P<blank>\n[ \t]*\n\s*)|#\d|[^\\{}\[\]$~&^_%#*\n]+|.",
    re.DOTALL,
)
_URL_COMMAND_PATTERN = re.compile(r"(\\(?:url|href|path|doi|nolinkurl|Eprint)\s*\{)([^{}]*)")
_IGNORED_ENVIRONMENT_PATTERN = re.compile(
    r"\\begin\{(comment|verbatim\*?|Verbatim|lstlisting|minted|CCSXML|filecontents\*?|tikzpicture)\}|\\.|%.*"
)


def parse_latex(source: str) -> list[LatexNode]:
    """Return the nodes of `source`. Unbalanced braces are tolerated."""
    source = _URL_COMMAND_PATTERN.sub(lambda match: match[1] + _escape_url(match[2]), source)
    groups: list[list[LatexNode]] = [[]]
    for match in _TOKEN_PATTERN.finditer(source):
        token = PARAGRAPH_TOKEN if match["blank"] else match["word"] or match[0]
        if token == "{":
            groups[-1].append([])
            groups.append(groups[-1][-1])  # type: ignore[arg-type]
        elif token == "}":
            del groups[max(len(groups) - 1, 1) :]
        elif not match["skip"]:
            groups[-1].append(token)
    return groups[0]


def _escape_url(url: str) -> str:
    """Escape TeX's special characters in `url`."""
    url = re.sub(r"(?<!\\)(?:%(?=\w)|[_&])", r"\\\g<0>", url).replace("--", "-\\relax -")
    return re.sub(r"\\?~", r"\\textasciitilde ", url)


def strip_verbatim_environments(source: str) -> str:
    """Return `source` without its listing, drawing and comment environments."""
    parts, index = [], 0
    unclosed: set[str | None] = {None}
    while match := _IGNORED_ENVIRONMENT_PATTERN.search(source, index):
        closing = f"\\end{{{match[1]}}}"
        end = -1 if match[1] in unclosed else source.find(closing, match.end())
        if end < 0:  # a macro may close it
            unclosed.add(match[1])
        parts.append(source[index : match.end() if end < 0 else match.start()])
        index = match.end() if end < 0 else end + len(closing)
    return "".join([*parts, source[index:]])


def get_source_text(nodes: list[LatexNode]) -> str:
    """Return the source of `nodes`, a short argument such as a key or environment name."""
    return "".join(
        node if isinstance(node, str) else get_source_text(node) for node in nodes
    ).strip()


class LatexTokenStream:
    """A stack of unread nodes, onto which macro expansions are pushed."""

    def __init__(self, nodes: list[LatexNode]) -> None:
        self.nodes = nodes[::-1]

    def push_nodes(self, nodes: list[LatexNode]) -> None:
        """Push `nodes` so that they are read next."""
        self.nodes += reversed(nodes)

    def consume_token(self, token: str) -> bool:
        """Consume `token` and preceding whitespace if it is next; return whether it was."""
        for skipped, node in enumerate(reversed(self.nodes[-4:]), 1):
            if node == token:
                del self.nodes[-skipped:]
                return True
            if not (isinstance(node, str) and node.isspace()):
                break
        return False

    def read_argument(self) -> list[LatexNode]:
        """Consume and return one group, command or character."""
        while self.nodes:
            node = self.nodes.pop()
            if isinstance(node, list):
                return node
            if node.startswith(("\\", "#")):
                return [node]
            if text := node.lstrip():
                self.nodes += [text[1:]] if text[1:] else []
                return [text[0]]
        return []

    def read_optional_argument(self) -> list[LatexNode] | None:
        """Consume and return the next argument if it is in square brackets, else None."""
        return self.read_until_token("]", PARAGRAPH_TOKEN) if self.consume_token("[") else None

    def read_optional_arguments(self) -> list[list[LatexNode]]:
        """Consume an optional star, then consume and return all arguments in square brackets."""
        self.consume_token("*")
        return list(iter(self.read_optional_argument, None))

    def read_until_token(self, *end_tokens: str) -> list[LatexNode]:
        """Consume through the first of `end_tokens` and return the nodes before it."""
        nodes: list[LatexNode] = []
        while self.nodes and (node := self.nodes.pop()) not in end_tokens:
            nodes.append(node)
        return nodes
