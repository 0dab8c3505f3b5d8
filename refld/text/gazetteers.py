"""The word lists in `gazetteers/`."""

from functools import cache
from importlib.resources import files
from typing import Literal
from zlib import MAX_WBITS, decompress

from msgspec import Raw, json

GazetteerName = Literal[
    "given-names",
    "family-names",
    "months",
    "venue-types",
    "places",
    "organisations",
    "proceedings",
    "publishers",
    "journal-words",
    "connecting-words",
    "regions",
    "reporters",
    "statute-books",
]


@cache
def load_gazetteer(name: GazetteerName) -> frozenset[str]:
    """Return the lower-case words of the gazetteer `name`."""
    resource = files("refld.gazetteers") / f"{name}.txt"
    return frozenset(resource.read_text(encoding="utf-8").split())


def read_compressed_gazetteer(file_name: str) -> bytes:
    """Return the decompressed content of the gzip file `file_name` in `refld.gazetteers`."""
    content = (files("refld.gazetteers") / file_name).read_bytes()
    return decompress(content, MAX_WBITS | 16)  # gzip, without that module's import time


def read_conference_series() -> bytes:
    """Return a JSON array of series, each with its parsed name, its title and its acronym."""
    return read_compressed_gazetteer("conference-series.json.gz")


@cache
def load_conference_acronyms() -> frozenset[str]:
    """Return the acronyms of conference series, as they are printed."""
    rows = json.decode(read_conference_series(), type=list[tuple[Raw, Raw, str | None]])
    return frozenset(acronym for _, _, acronym in rows if acronym)
