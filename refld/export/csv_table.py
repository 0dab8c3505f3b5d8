"""A CSV table of citing and cited works that is safe to open in a spreadsheet."""

import codecs
import csv
import re
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from refld.export.bibliography import format_inverted_name, iter_cited_works
from refld.records.dataset import CitingPaper, Dataset
from refld.records.works import Work

_CITING_FIELDS = ("title", "authors", "year", "doi")
_CITED_FIELDS = (
    "type",
    "authors",
    "editors",
    "title",
    "container",
    "year",
    "volume",
    "issue",
    "first_page",
    "last_page",
    "publisher",
    "doi",
    "arxiv",
    "pmid",
    "isbn",
    "url",
)
_NUMBER_FIELDS = ("article_number", "number", "court", "ecli")
COLUMNS = (
    "file",
    "status",
    "citing_uri",
    *(f"citing_{field}" for field in _CITING_FIELDS),
    "position",
    "reference",
    "confidence",
    "cited_uri",
    *(f"cited_{field}" for field in _CITED_FIELDS),
    "cited_same_as",
    *(f"cited_{field}" for field in _NUMBER_FIELDS),
)
# Where the list separator is a semicolon, a spreadsheet starts a cell after each one.
_FORMULA_START_PATTERN = re.compile(r"(?:^|(?<=;))(?=[ \"]{0,9}[=+\-@＝＋－＠])")
_CONTROL_CHARACTER_PATTERN = re.compile(r"^\s+|[\x00-\x1f\x7f]")


def write_csv(dataset: Dataset, stream: BinaryIO) -> None:
    """Write a row to `stream` for each reference in `dataset`, and for each paper without any."""
    # Excel reads UTF-8 only after a byte order mark.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(stream), quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    for citing_paper in dataset.iter_papers():
        writer.writerows(map(escape_cell, row) for row in _iter_rows(citing_paper, dataset))


def _iter_rows(citing_paper: CitingPaper, dataset: Dataset) -> Iterator[list[object]]:
    paper = citing_paper.paper
    paper_cells = [
        paper.file,
        paper.status,
        citing_paper.uri,
        *_get_field_values(paper.work, _CITING_FIELDS),
    ]
    if dataset.is_from_strings:
        paper_cells = [None] * len(paper_cells)
    elif not paper.references:
        yield paper_cells + [None] * (len(COLUMNS) - len(paper_cells))
    for position, (reference, cited) in enumerate(iter_cited_works(dataset, citing_paper), 1):
        work = cited.work if cited else reference.work
        yield [
            *paper_cells,
            position,
            reference.text,
            f"{reference.confidence:.2f}",
            cited and cited.uri,
            *_get_field_values(work, _CITED_FIELDS),
            cited and " ".join(cited.linked_uris),
            *_get_field_values(work, _NUMBER_FIELDS),
        ]


def _get_field_values(work: Work, fields: Sequence[str]) -> list[object]:
    values = (getattr(work, field) for field in fields)
    return [
        "; ".join(map(format_inverted_name, value)) if isinstance(value, tuple) else value
        for value in values
    ]


def escape_cell(value: object) -> str:
    """Return `value` as text, with an apostrophe before anything that starts a formula."""
    return (
        ""
        if value is None
        else _FORMULA_START_PATTERN.sub(
            "'", _CONTROL_CHARACTER_PATTERN.sub(" ", str(value)).strip()
        )
    )
