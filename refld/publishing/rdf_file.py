"""Reads the RDF file that is published."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from pyoxigraph import Quad, RdfFormat, parse

from refld.errors import RefldError
from refld.rdf.write import RDF_FORMATS


@dataclass(frozen=True)
class RdfFile:
    """An open file, so that every pass reads the same content even if a run replaces `path`."""

    path: Path
    stream: BinaryIO
    format: RdfFormat

    def iter_triples(self) -> Iterator[Quad]:
        """Yield the triples from the start; raise `RefldError` if the file is invalid or empty."""
        try:
            self.stream.seek(0)
            triples = parse(self.stream, self.format, without_named_graphs=True)
            if (first_triple := next(triples, None)) is None:
                raise RefldError(f"{self.path}: it has no triples, and would empty the graph")
            yield first_triple
            yield from triples
        except (OSError, SyntaxError) as error:
            raise RefldError(f"{self.path}: {error}") from None


@contextmanager
def open_rdf_file(path: Path) -> Iterator[RdfFile]:
    """Open `path`; raise `RefldError` if it is unreadable or has no RDF extension."""
    if (rdf_format := RDF_FORMATS.get(path.suffix.lower())) is None:
        raise RefldError(f"{path}: only RDF can be published ({', '.join(RDF_FORMATS)})")
    try:
        stream = path.open("rb")
    except OSError as error:
        raise RefldError(f"{path}: {error.strerror}") from None
    with stream:
        yield RdfFile(path, stream, rdf_format)
