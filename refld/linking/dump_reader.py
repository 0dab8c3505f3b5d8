"""Reads the catalogue records of a dump, whose files may have different formats."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import IO

from msgspec import DecodeError, msgpack

from refld.errors import RefldError
from refld.linking.catalogue import (
    IDENTIFIER_NORMALISERS,
    CatalogueRecord,
    build_catalogue_records,
    normalise_public_uri,
)
from refld.linking.dump_files import (
    JSON_SUFFIXES,
    get_content_suffix,
    iter_dump_streams,
    report_read_errors,
)
from refld.linking.json_formats import JSON_LD, ROR, open_json_records
from refld.linking.json_records import RECORD_PARSERS
from refld.linking.query_modules import ENTITY_IDENTIFIER_TYPES, QueryModule
from refld.linking.rdf_dump import RDF_FORMATS, RdfDump
from refld.linking.ror_records import parse_ror_record
from refld.matching.organization_records import OrganizationRecord

_UNKNOWN_FORMAT_MESSAGE = (
    f"not in a known format: expected the JSON of {', '.join(RECORD_PARSERS)} or ROR (schema 2), "
    f"or RDF in a file that ends in {', '.join(RDF_FORMATS)}"
)


class DumpReader:
    """`add_entity_uri` receives each ORCID or ISSN, as "issn 1234-5679", and the URI with it."""

    def __init__(
        self,
        modules: Sequence[QueryModule],
        temporary_directory: Path,
        add_entity_uri: Callable[[tuple[str, str]], object],
        add_organization: Callable[[OrganizationRecord], object],
    ) -> None:
        self._modules, self._directory = modules, temporary_directory
        self._add_entity_uri, self._add_organization = add_entity_uri, add_organization
        self._rdf_dump = RdfDump(temporary_directory)
        self._skipped_counts: Counter[str] = Counter()  # by description
        self._unknown_names: list[str] = []
        self._has_known_file = False

    def iter_records(self, name: str, paths: Sequence[Path]) -> Iterator[CatalogueRecord]:
        """Yield the records in `paths`, the files of the dump `name`.

        Raise `RefldError` if a file is unreadable, or none is in a known format.
        """
        with closing(self._rdf_dump) as dump:
            for path in paths:
                with report_read_errors(path):
                    for stream_name, stream in iter_dump_streams(path):
                        yield from self._read_stream(path, stream_name, stream)
            if not self._has_known_file:
                raise RefldError(f"{name}: {_UNKNOWN_FORMAT_MESSAGE}")
            if dump.file_count:
                yield from self._iter_rdf_records(dump.select_modules(name, self._modules))

    def list_warnings(self) -> list[str]:
        """Return a message for each kind of input that `iter_records` skipped."""
        warnings = [
            f"skipped {count:,} {description}"
            for description, count in sorted(self._skipped_counts.items())
        ]
        if names := self._unknown_names:
            warnings.append(f"skipped {len(names):,} file(s) in no known format, first {names[0]}")
        return warnings

    def _read_stream(self, path: Path, name: str, stream: IO[bytes]) -> Iterator[CatalogueRecord]:
        suffix = get_content_suffix(name)
        if suffix in JSON_SUFFIXES or suffix not in RDF_FORMATS:
            format_name, texts = open_json_records(stream)
            if format_name in RECORD_PARSERS:
                self._has_known_file = True
                yield from self._parse_json_records(format_name, texts)
                return
            if format_name == ROR:
                self._has_known_file = True
                for record in filter(None, self._parse_texts(parse_ror_record, texts)):
                    self._add_organization(record)
                return
            if format_name != JSON_LD:
                self._unknown_names.append(name)
                return
            stream.seek(0)
            suffix = ".jsonld"
        self._has_known_file = True
        self._rdf_dump.load_stream(path, stream, RDF_FORMATS[suffix])

    def _parse_texts[T](self, parse: Callable[[bytes], T], texts: Iterator[bytes]) -> Iterator[T]:
        for text in texts:
            try:
                yield parse(text)
            except DecodeError, ValueError, RecursionError:
                self._skipped_counts["malformed record(s)"] += 1

    def _parse_json_records(
        self, format_name: str, texts: Iterator[bytes]
    ) -> Iterator[CatalogueRecord]:
        for parsed in self._parse_texts(RECORD_PARSERS[format_name], texts):
            if parsed is None:
                self._skipped_counts["record(s) without a title or a URI of their own"] += 1
                continue
            for entity_uri in parsed.entity_uris:
                self._add_entity_uri(entity_uri)
            yield parsed.record

    def _iter_rdf_records(self, modules: Sequence[QueryModule]) -> Iterator[CatalogueRecord]:
        """Yield the records in URI order, each from the first of `modules` that describes it."""
        dump = self._rdf_dump
        with closing(sqlite3.connect(self._directory / "rows")) as database:
            database.executescript(
                "PRAGMA journal_mode = OFF; CREATE TABLE rows (work TEXT, module INTEGER, row BLOB)"
            )
            for index, module in enumerate(modules):
                self._read_entity_uris(module)
                rows = (row for row in dump.iter_rows(module, "records") if "work" in row)
                encoded = ((row.pop("work"), index, msgpack.encode(row)) for row in rows)
                database.executemany("INSERT INTO rows VALUES (?, ?, ?)", encoded)
            dump.close()
            cursor = database.execute("SELECT * FROM rows ORDER BY work, module")
            for uri, group in groupby(cursor, itemgetter(0)):
                index, module_rows = next(groupby(group, itemgetter(1)))
                work_rows = (msgpack.decode(row) for _, _, row in module_rows)
                yield from build_catalogue_records(uri, work_rows, modules[index].settings.types)

    def _read_entity_uris(self, module: QueryModule) -> None:
        for identifier_type in ENTITY_IDENTIFIER_TYPES:
            if identifier_type not in module.templates:
                continue
            for row in self._rdf_dump.iter_rows(module, identifier_type):
                value = IDENTIFIER_NORMALISERS[identifier_type](row.get("id", ""))
                if value and (uri := normalise_public_uri(row.get("uri", ""))):
                    self._add_entity_uri((f"{identifier_type} {value}", uri))
