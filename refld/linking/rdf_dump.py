"""Loads RDF files into a triple store to run a module's queries on them."""

import codecs
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import IO

import psutil
from pyoxigraph import (
    BlankNode,
    Quad,
    QueryBoolean,
    QuerySolutions,
    QueryTriples,
    RdfFormat,
    Store,
    parse,
)

from refld.errors import RefldError
from refld.limits import BYTES_PER_MEGABYTE
from refld.linking.catalogue import PLACEHOLDER_BASE_IRI
from refld.linking.query_modules import QueryModule, has_service_clause
from refld.text.decoding import decode_text

RDF_FORMATS = {
    ".ttl": RdfFormat.TURTLE,
    ".turtle": RdfFormat.TURTLE,
    ".n3": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".trig": RdfFormat.TRIG,
    ".rdf": RdfFormat.RDF_XML,
    ".owl": RdfFormat.RDF_XML,
    ".xml": RdfFormat.RDF_XML,
    ".jsonld": RdfFormat.JSON_LD,
}
# Files up to this size are decoded from any encoding. Larger ones are streamed.
_MAX_BUFFERED_BYTES = 16 * BYTES_PER_MEGABYTE
# A store in memory needs about 330 bytes for each triple, and is four times as fast as one on disk.
# With the batch that moves it to disk, indexing stays under 1 GB.
_MAX_MEMORY_BYTES = 720 * BYTES_PER_MEGABYTE
_MEMORY_BATCH_SIZE, _DISK_BATCH_SIZE = 1_000, 200_000
_XML_DECLARATION_PATTERN = re.compile(r"\A\s*<\?xml[^>]*>")


class RdfDump:
    """The triples of a dump's files: in memory if few, otherwise in `temporary_directory`."""

    def __init__(self, temporary_directory: Path) -> None:
        self._directory = temporary_directory
        self._store = Store()
        self._is_on_disk, self.file_count = False, 0
        self._max_resident_bytes = _get_resident_bytes() + _MAX_MEMORY_BYTES

    def load_stream(self, path: Path, stream: IO[bytes], rdf_format: RdfFormat) -> None:
        """Add the triples of `stream`, which reads `path`. Raise `RefldError` if it is invalid."""
        self.file_count += 1
        try:
            self._add_triples(_parse_triples(stream, rdf_format, self.file_count > 1))
        except (SyntaxError, ValueError) as error:
            cause = error.msg if isinstance(error, SyntaxError) else error
            raise RefldError(f"{path}: not valid {rdf_format.name}: {cause}") from error

    def close(self) -> None:
        """Release the store's files in the temporary directory."""
        self._store = Store()

    def select_modules(self, name: str, modules: Sequence[QueryModule]) -> Sequence[QueryModule]:
        """Return those of `modules` that match the data, at most one for each file.

        A single module is not tested. Raise `RefldError` for the dump `name` if none matches.
        """
        if self._is_on_disk:
            self._store.optimize()
        if len(modules) == 1:
            return modules
        if matches := list(islice(filter(self._is_recognised, modules), self.file_count)):
            return matches
        names = ", ".join(module.name for module in modules)
        raise RefldError(f"{name}: contains no publications in a known vocabulary ({names})")

    def iter_rows(self, module: QueryModule, template: str) -> Iterator[dict[str, str]]:
        """Yield every result row of `template`, rendered with empty placeholders.

        Raise `RefldError` unless it is a valid SELECT query without a SERVICE clause.
        """
        file = module.directory / f"{template}.rq"
        query = module.render_template(template)
        if has_service_clause(query):
            raise RefldError(f"{file}: a query over a file must not have a SERVICE clause")
        try:
            solutions = self._run_query(query)
        except (SyntaxError, RuntimeError) as error:
            raise RefldError(f"{file}: not valid SPARQL: {str(error)[:100]}") from error
        if not isinstance(solutions, QuerySolutions):
            raise RefldError(f"{file}: not a SELECT query")
        names = [variable.value for variable in solutions.variables]
        for solution in solutions:
            yield {
                name: str(term) if type(term) is BlankNode else getattr(term, "value", "")
                for name, term in zip(names, solution, strict=True)
                if term is not None
            }

    def _is_recognised(self, module: QueryModule) -> bool:
        return bool(self._run_query(f"ASK {{ {module.settings.recognised_by} }}"))

    def _run_query(self, query: str) -> QuerySolutions | QueryBoolean | QueryTriples:
        # A union of graphs makes each lookup on disk a quarter slower.
        has_named_graphs = next(self._store.named_graphs(), None) is not None
        return self._store.query(query, use_default_graph_as_union=has_named_graphs)

    def _add_triples(self, triples: Iterator[Quad]) -> None:
        while not self._is_on_disk and (batch := list(islice(triples, _MEMORY_BATCH_SIZE))):
            self._store.bulk_extend(batch)
            if _get_resident_bytes() > self._max_resident_bytes:
                triples = chain(self._store, triples)
                self._store, self._is_on_disk = Store(self._directory / "triples"), True
        # Without batching, the bulk loader uses all available memory.
        for triple in triples:
            self._store.bulk_extend(chain([triple], islice(triples, _DISK_BATCH_SIZE)))


def _get_resident_bytes() -> int:
    return psutil.Process().memory_info().rss


def _parse_triples(
    stream: IO[bytes], rdf_format: RdfFormat, rename_blank_nodes: bool
) -> Iterator[Quad]:
    prefix = stream.read(_MAX_BUFFERED_BYTES)
    content: str | IO[bytes] = stream
    if len(prefix) < _MAX_BUFFERED_BYTES:
        content = _XML_DECLARATION_PATTERN.sub("", decode_text(prefix))
    else:
        stream.seek(len(codecs.BOM_UTF8) if prefix.startswith(codecs.BOM_UTF8) else 0)
    return parse(
        content,
        rdf_format,
        base_iri=PLACEHOLDER_BASE_IRI,
        rename_blank_nodes=rename_blank_nodes,
        lenient=True,  # real dumps have IRIs with spaces in them
    )
