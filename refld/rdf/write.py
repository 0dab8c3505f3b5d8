"""Serialises a dataset in one of the RDF syntaxes, whole or in segments."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import batched, chain
from typing import BinaryIO

from pyoxigraph import Quad, RdfFormat, parse, serialize

from refld.rdf.mapping import GRAPH_SECTIONS, GraphSection, iter_descriptions
from refld.rdf.terms import PREFIXES
from refld.rdf.turtle import TURTLE_HEADER
from refld.records.dataset import Dataset
from refld.records.segments import Segment, SegmentedDocument, list_path_prefixes

RDF_FORMATS = {
    ".ttl": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".rdf": RdfFormat.RDF_XML,
    ".jsonld": RdfFormat.JSON_LD,
}
# The start of the first description, the separator between two, and the document's footer.
_DELIMITERS = {
    ".ttl": (b"<urn:", b"", b""),
    ".nt": (b"<urn:", b"", b""),
    ".rdf": (b"\n\t<rdf:Description", b"", b"\n</rdf:RDF>"),
    ".jsonld": (b"{", b",", b"]"),
}
_CHUNK_SIZE = 1_000  # descriptions


def write_rdf(dataset: Dataset, stream: BinaryIO, extension: str) -> None:
    """Write `dataset` in the syntax of `extension`. The same dataset gives the same bytes."""
    if extension == ".ttl":
        stream.writelines(map(str.encode, chain([TURTLE_HEADER], iter_descriptions(dataset))))
    else:
        serialize(iter_triples(dataset), stream, RDF_FORMATS[extension], prefixes=PREFIXES)


def iter_triples(dataset: Dataset) -> Iterator[Quad]:
    """Yield the whole graph of `dataset`."""
    return chain.from_iterable(
        map(_parse_turtle, batched(iter_descriptions(dataset), _CHUNK_SIZE, strict=False))
    )


def split_rdf(dataset: Dataset, extension: str, digit_count: int) -> SegmentedDocument:
    """Return the bytes of `write_rdf` as segments, by the first `digit_count` digits of URIs."""
    start, separator, footer = _DELIMITERS[extension]
    sample = _convert_turtle(["<urn:sample> rdfs:seeAlso <urn:sample> ."], extension)
    header = sample[: sample.index(start)]

    def render_segment(section: GraphSection, prefix: str) -> bytes:
        if not (descriptions := list(section.iter_descriptions(dataset, prefix))):
            return b""
        if extension == ".ttl":
            return _encode_turtle(descriptions)
        content = _convert_turtle(descriptions, extension)
        is_first = section is GRAPH_SECTIONS[0]
        return (b"" if is_first else separator) + content[len(header) : len(content) - len(footer)]

    segments = [
        Segment(prefix, partial(render_segment, section, prefix or ""))
        for section in GRAPH_SECTIONS
        for prefix in (
            list_path_prefixes(section.path_prefix, digit_count) if section.path_prefix else [None]
        )
    ]
    return SegmentedDocument(header, segments, footer)


def _convert_turtle(descriptions: Iterable[str], extension: str) -> bytes:
    """Return a document in the syntax of `extension` that holds `descriptions`."""
    if extension == ".ttl":
        return _encode_turtle([TURTLE_HEADER, *descriptions])
    return (
        serialize(_parse_turtle(descriptions), None, RDF_FORMATS[extension], prefixes=PREFIXES)
        or b""
    )


def _encode_turtle(pieces: Iterable[str]) -> bytes:
    # Most pieces are ASCII, and are only copied. One other character would widen the joined text.
    return b"".join(map(str.encode, pieces))


def _parse_turtle(descriptions: Iterable[str]) -> Iterator[Quad]:
    # Every IRI has been validated already.
    return parse(_convert_turtle(descriptions, ".ttl"), RdfFormat.TURTLE, lenient=True)
