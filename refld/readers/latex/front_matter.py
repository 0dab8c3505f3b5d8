"""Collects a LaTeX paper's abstract, keywords, and its authors' affiliations and ORCIDs."""

import re
from collections.abc import Callable

from msgspec import Struct

from refld.readers.latex.renderer import LatexRenderer
from refld.readers.latex.tokens import LatexNode, LatexTokenStream, get_source_text
from refld.readers.passage_builder import PassageBuilder
from refld.records.papers import PaperDetails
from refld.records.works import Affiliation, AgentName
from refld.text.identifiers import find_orcid
from refld.text.paper_details import build_affiliation, build_paper_details

_AFFILIATION_COMMANDS = ("affiliation", "affil", "address", "institute", "icmlaffiliation")
_ORCID_COMMANDS = ("\\orcidID", "\\orcid", "\\orcidlink")
_ADDRESS_SEPARATORS = (
    "\\\\",
    "\\institution",
    "\\department",
    "\\streetaddress",
    "\\city",
    "\\state",
    "\\postcode",
    "\\country",
)
_KEYWORD_ENVIRONMENTS = ("keyword", "keywords", "IEEEkeywords")
_SUPERSCRIPT_PATTERN = r"\^|\\textsuperscript|\\IEEEauthorrefmark"


class _Author(Struct):
    name: str
    labels: list[str]
    affiliations: list[Affiliation] = []
    orcid: str | None = None


class LatexFrontMatter:
    """Follows the conventions of llncs, acmart, REVTeX, elsarticle, authblk and IEEEtran."""

    def __init__(
        self, renderer: LatexRenderer, parse_names: Callable[[list[LatexNode]], list[str]]
    ) -> None:
        self._renderer, self._parse_names = renderer, parse_names
        self._authors: list[_Author] = []
        self._group: list[_Author] = []  # the authors to whom an unlabelled affiliation belongs
        self._is_group_closed = False
        self._affiliations_by_label: dict[str, tuple[Affiliation, ...]] = {}
        self._abstract: str | None = None
        self._keywords: list[str] = []
        self._environment_start = 0
        self.is_parsing_names = False  # an ORCID nested in a name is not the previous author's
        handlers = renderer.command_handlers
        handlers.update(dict.fromkeys(_AFFILIATION_COMMANDS, self._handle_affiliation))
        handlers.update(orcid=self._handle_orcid, keywords=self._handle_keywords)
        handlers.update(abstract=self._handle_abstract, sep=self._handle_separator)

    def build_details(self) -> PaperDetails:
        """Return the abstract and keywords."""
        return build_paper_details(abstract=self._abstract, keywords=self._keywords)

    def build_authors(self) -> tuple[AgentName, ...]:
        """Return the authors with unparsed names, and their affiliations and ORCIDs."""
        authors = []
        for author in self._authors:
            labelled = (
                value
                for label in author.labels
                for value in self._affiliations_by_label.get(label, ())
            )
            affiliations = tuple(dict.fromkeys((*author.affiliations, *labelled)))
            authors.append(
                AgentName(name=author.name, orcid=author.orcid, affiliations=affiliations)
            )
        return tuple(authors)

    def mark_environment(self, command: str, environment: str, builder: PassageBuilder) -> None:
        """Record that `command` ("begin" or "end") delimits `environment` in `builder`."""
        if environment not in ("abstract", *_KEYWORD_ENVIRONMENTS):
            return
        if command == "begin":
            self._environment_start = len(builder.paragraphs)
            return
        text = " ".join(passage.text for passage in builder.paragraphs[self._environment_start :])
        self._environment_start = len(builder.paragraphs)
        if environment == "abstract":
            self._abstract = self._abstract or text
        else:
            self._keywords.append(text)

    def add_authors(self, nodes: list[LatexNode], option: str) -> None:
        """Add the authors in `nodes`, the argument of an author command with `option`."""
        if self._is_group_closed:
            self._group, self._is_group_closed = [], False
        # Superscript marks are not resolved; the unknown label prevents a wrong affiliation.
        has_marks = re.search(_SUPERSCRIPT_PATTERN, get_source_text(nodes))
        orcid = find_orcid(option)
        labels = ["?"] if has_marks else [] if orcid else _split_labels(option)
        stream, pending_nodes = LatexTokenStream([*nodes, "\\inst"]), list[LatexNode]()
        block_start = len(self._authors)
        while stream.nodes:
            node = stream.nodes.pop()
            if node not in ("\\inst", "\\IEEEauthorblockA", *_ORCID_COMMANDS):
                pending_nodes.append(node)
                continue
            authors = [
                _Author(name, [*labels], orcid=orcid) for name in self._parse_names(pending_nodes)
            ]
            self._authors += authors
            self._group += authors
            pending_nodes, argument = [], stream.read_argument()
            if node == "\\IEEEauthorblockA":
                affiliations = () if has_marks else self._parse_affiliation(argument)
                for author in self._authors[block_start:]:
                    author.affiliations += affiliations
                block_start = len(self._authors)
            elif self._authors and node == "\\inst":
                self._authors[-1].labels += _split_labels(get_source_text(argument))
            elif self._authors:
                self._authors[-1].orcid = find_orcid(get_source_text(argument))

    def _handle_affiliation(
        self, name: str, source: LatexTokenStream, builder: PassageBuilder
    ) -> None:
        options = source.read_optional_arguments()
        if name == "icmlaffiliation":
            options = [source.read_argument()]
        label, nodes = get_source_text(options[0]) if options else "", source.read_argument()
        blocks: list[list[LatexNode]] = [[]]
        for node in nodes:
            if node == "\\and":
                blocks.append([])
            else:
                blocks[-1].append(node)
        affiliations = [self._parse_affiliation(block) for block in blocks]
        self._is_group_closed = True
        if label and "=" not in label:
            self._affiliations_by_label[label] = affiliations[0]
            return
        if name == "institute":
            self._affiliations_by_label.update(
                (str(number), value) for number, value in enumerate(affiliations, 1)
            )
        for author in self._group if len(blocks) == 1 else ():
            author.affiliations += () if author.labels else affiliations[0]

    def _parse_affiliation(self, nodes: list[LatexNode]) -> tuple[Affiliation, ...]:
        parts: list[list[LatexNode]] = [[]]
        institution = None
        for index, node in enumerate(nodes):
            if node == "\\institution":
                institution = self._renderer.render_text(nodes[index + 1 : index + 2])
            if node in _ADDRESS_SEPARATORS:
                parts.append([])
            else:
                parts[-1].append(node)
        # An address in TeX may have braces and macros that only its whole line delimits.
        lines = (self._renderer.render_text(part) for part in parts if "\\url" not in part)
        text = ", ".join(line for line in lines if "@" not in line or len(parts) == 1)
        text = re.sub(r"(?:^|(?<=[, ]))[a-z]+ ?= ?", " ", text)  # elsarticle's "city={Leith}"
        return build_affiliation(re.sub(r" ?,[ ,]*", ", ", text), institution)

    def _handle_orcid(self, name: str, source: LatexTokenStream, builder: PassageBuilder) -> None:
        orcid = find_orcid(get_source_text(source.read_argument()))
        if self._authors and not self._authors[-1].orcid and not self.is_parsing_names:
            self._authors[-1].orcid = orcid

    def _handle_keywords(
        self, name: str, source: LatexTokenStream, builder: PassageBuilder
    ) -> None:
        source.read_optional_arguments()
        nodes = [";" if node == "\\and" else node for node in source.read_argument()]
        self._keywords.append(self._renderer.render_text(nodes))

    def _handle_abstract(
        self, name: str, source: LatexTokenStream, builder: PassageBuilder
    ) -> None:
        if source.nodes and isinstance(source.nodes[-1], list):
            source.nodes[-1:] = [["abstract"], "\\end", source.nodes[-1], ["abstract"], "\\begin"]

    def _handle_separator(
        self, name: str, source: LatexTokenStream, builder: PassageBuilder
    ) -> None:
        builder.write_text("; ")


def _split_labels(text: str) -> list[str]:
    return re.findall(r"[^,\s]+", text)
