"""The library: parse strings, convert papers, write a dataset or get it as a graph."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple, cast

from refld.errors import RefldError
from refld.export import write
from refld.inputs.discovery import InputCollector
from refld.inputs.streams import Content, Source, is_content, open_as_paths
from refld.job.commands import convert_to_file, parse_to_file
from refld.job.reference_strings import (
    InputLine,
    parse_input_lines,
    read_input_lines,
    split_records,
)
from refld.job.report import Report
from refld.job.run import run_in_memory
from refld.job.sources import PaperInput, StringInput
from refld.records.dataset import Dataset
from refld.records.papers import InputDocument
from refld.records.references import Reference
from refld.settings import Settings

if TYPE_CHECKING:
    from rdflib import Graph

__all__ = [
    "Conversion",
    "convert",
    "convert_items",
    "convert_strings",
    "convert_to_file",
    "parse",
    "parse_to_file",
    "to_graph",
    "write",
]


class Conversion(NamedTuple):
    """The result of a conversion without state."""

    dataset: Dataset
    report: Report


def parse(
    texts: str | Content | Iterable[str], settings: Settings | None = None
) -> list[Reference]:
    """Return a labelled and normalised reference for each of `texts`.

    One `str` is split as pasted text, and bytes or a stream as the file of `refld parse`.
    """
    settings = settings or Settings()
    return parse_input_lines(_list_input_lines(texts, settings), settings)


def convert_strings(
    texts: str | Content | Iterable[str], settings: Settings | None = None
) -> Conversion:
    """Return the works that the reference strings `texts` cite, merged, linked and with URIs."""
    settings = settings or Settings()
    lines = _list_input_lines(texts, settings)
    return Conversion(*run_in_memory(StringInput(lines, "strings"), settings))


def convert(paths: Source | Iterable[Source], settings: Settings | None = None) -> Conversion:
    """Return the citation graph of the papers in `paths`, which may also be bytes or streams.

    No state is kept.
    """
    settings = settings or Settings()
    with open_as_paths(paths, settings.limits) as path_list:
        return Conversion(*run_in_memory(PaperInput(InputCollector(path_list, settings)), settings))


def convert_items(items: Iterable[InputDocument], settings: Settings | None = None) -> Conversion:
    """Return the citation graph of `items`, which are already in memory, such as uploads."""
    return Conversion(*run_in_memory(PaperInput(list(items)), settings or Settings()))


def to_graph(dataset: Dataset) -> Graph:
    """Return `dataset` as an rdflib graph, with the triples of the RDF outputs."""
    from refld.rdf.graph import build_graph

    return build_graph(dataset)


def _list_input_lines(texts: str | Content | Iterable[str], settings: Settings) -> list[InputLine]:
    if is_content(texts):
        return read_input_lines(cast("Content", texts), settings.limits)
    text_list = _split_pasted_text(texts) if isinstance(texts, str) else texts
    if not isinstance(text_list, Iterable):
        raise RefldError(f"texts: expected strings, bytes or a stream, not {type(texts).__name__}")
    lines = []
    for position, text in enumerate(text_list, 1):
        if not isinstance(text, str):
            raise RefldError(f"texts, item {position}: expected a str, not {type(text).__name__}")
        lines.append(InputLine(position, text))
    return lines


def _split_pasted_text(text: str) -> list[str]:
    from refld.extraction.pasted_lists import is_single_reference

    references = [record.text for record in split_records(text)]
    return [text] if len(references) != 1 and is_single_reference(text) else references
