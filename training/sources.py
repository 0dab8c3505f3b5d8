"""Reads the records and word lists that training starts from."""

import gzip
import json
from functools import cache
from pathlib import Path
from typing import Any

Record = dict[str, Any]
RECORD_FILES = ("dblp", "glottolog", "iridia", "plos")


@cache
def read_records(data_directory: Path, name: str) -> list[Record]:
    """Return the CSL-JSON items of the collection `name` in `data_directory`."""
    return [json.loads(line) for line in read_lines(data_directory, f"{name}.jsonl")]


def read_lines(data_directory: Path, name: str) -> list[str]:
    """Return the non-blank lines of the compressed file `name` in `data_directory`."""
    with gzip.open(data_directory / "records" / f"{name}.gz", "rt", encoding="utf-8") as stream:
        return [line.rstrip("\n") for line in stream if line.strip()]


def read_counts(data_directory: Path, name: str) -> dict[str, int]:
    """Return the frequency of each entry of the table `name` in `data_directory`."""
    rows = (line.rsplit("\t", 1) for line in read_lines(data_directory, f"{name}.tsv"))
    return {entry: int(count) for entry, count in rows}
