"""Detects the format of a JSON dump from its first records."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import IO, Any

import msgspec

from refld.linking.json_stream import iter_json_records

JSON_LD, ROR = "JSON-LD", "ROR"
_SAMPLE_SIZE = 20  # records; the first ones may be malformed

# The test of one decoded record, by format name. The first match wins.
_FORMAT_TESTS: dict[str, Callable[[dict[str, Any]], bool]] = {
    JSON_LD: lambda record: any(key in record for key in ("@context", "@graph", "@id")),
    ROR: lambda record: "ror.org/" in str(record.get("id")) and "names" in record,
    "OpenAlex": lambda record: "openalex.org/W" in str(record.get("id")),
    "Crossref": lambda record: "DOI" in record and isinstance(record.get("title"), list),
    "CSL-JSON": lambda record: (
        isinstance(record.get("title"), str)
        and any(key in record for key in ("issued", "DOI", "container-title", "URL"))
    ),
}


def open_json_records(stream: IO[bytes]) -> tuple[str | None, Iterator[bytes]]:
    """Return the name of the format of `stream`, or None if it is unknown, and its records."""
    records = iter_json_records(stream)
    sample = list(islice(records, _SAMPLE_SIZE))
    return next(filter(None, map(_detect_record_format, sample)), None), chain(sample, records)


def _detect_record_format(text: bytes) -> str | None:
    try:
        record = msgspec.json.decode(text, type=dict[str, Any])
    except msgspec.DecodeError, UnicodeError, RecursionError:
        return None
    return next((name for name, is_format in _FORMAT_TESTS.items() if is_format(record)), None)
