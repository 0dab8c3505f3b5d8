"""Reads the `--metadata` CSV file, in any dialect that a spreadsheet saves."""

import csv
import io
import re
from pathlib import Path

from msgspec.structs import replace

from refld.errors import RefldError, UnreadableDocumentError
from refld.inputs.file_tree import format_read_error, join_path
from refld.records.papers import InputDocument
from refld.records.works import AgentName, NameSplitter, Work
from refld.text.decoding import decode_text
from refld.text.folding import fold_to_alphanumeric
from refld.text.identifiers import find_doi, find_orcid
from refld.text.markup import normalise_markup_text, strip_html_styling
from refld.text.metadata_fields import extract_year, parse_name_fields, parse_page_range
from refld.text.paper_details import build_affiliation, build_paper_details

_HEADERS_BY_COLUMN = {
    "file": ("file", "filename", "files", "path", "pdf", "pdffile"),
    "title": ("title", "papertitle"),
    "authors": ("authors", "author", "creator", "creators"),
    "uri": ("uri", "uris", "sameas", "handle", "existinguri", "existinguris"),
    "doi": ("doi",),
    "year": ("year", "date"),
    "pages": ("pages",),
    "abstract": ("abstract",),
    "keywords": ("keywords", "keyword"),
    "subjects": ("subjects", "subject"),
    "language": ("language",),
    "license": ("license", "licence"),
    "advisors": ("advisors", "advisor", "supervisors", "supervisor"),
    "full_text_url": ("fulltexturl", "pdfurl"),
    "affiliations": ("affiliations", "affiliation"),
    "orcids": ("orcids", "orcid"),
}
_COLUMNS_BY_HEADER = {
    heading: column for column, headings in _HEADERS_BY_COLUMN.items() for heading in headings
}
_MAX_HEADER_SEARCH_ROWS = 20
_NULL_VALUES = ("", "-", "–", "—", "n/a", "#n/a", "na", "null")


def read_metadata_csv(path: Path, split_names: NameSplitter) -> dict[str, InputDocument]:
    """Return the rows of `path` by file name. Raise `RefldError` with the invalid line."""
    try:
        content = path.read_bytes()
        if content.startswith((b"PK\3\4", b"\xd0\xcf")):
            raise UnreadableDocumentError("the file is a workbook; save it as CSV")
        return _parse_rows(decode_text(content), split_names)
    except OSError as error:
        raise RefldError(f"{path}: {format_read_error(error)}") from None
    except UnreadableDocumentError as error:
        raise RefldError(f"{path}: {error}") from None


def _detect_header(lines: list[str]) -> tuple[int, str, list[str | None]]:
    """Return the header's index in `lines`, its delimiter and its column names."""
    for line_index, line in enumerate(lines[:_MAX_HEADER_SEARCH_ROWS]):
        for delimiter in ",;\t|":
            columns = [
                _COLUMNS_BY_HEADER.get(fold_to_alphanumeric(cell))
                for cell in next(csv.reader([line[:9999]], delimiter=delimiter), [])
            ]
            known_columns = [column for column in columns if column]
            if "file" in known_columns and len(known_columns) > 1:
                if duplicates := [
                    column for column in known_columns if known_columns.count(column) > 1
                ]:
                    raise UnreadableDocumentError(
                        f"line {line_index + 1}: duplicate column '{duplicates[0]}'"
                    )
                return line_index, delimiter, columns
    optional_columns = ", ".join(list(_HEADERS_BY_COLUMN)[1:])
    raise UnreadableDocumentError(
        f"no header row with 'file' and at least one of: {optional_columns}"
    )


def _parse_rows(text: str, split_names: NameSplitter) -> dict[str, InputDocument]:
    lines = io.StringIO(text.rstrip("\x1a")).readlines()
    header_index, delimiter, columns = _detect_header(lines)
    reader = csv.reader(
        lines[header_index + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True
    )
    documents: dict[str, InputDocument] = {}
    try:
        for cells in reader:
            if any(map(str.strip, cells[len(columns) :])):
                raise UnreadableDocumentError(
                    f"more cells than columns; quote values that contain '{delimiter}'"
                )
            row = {
                column: cell.strip()
                for column, cell in zip(columns, cells, strict=False)
                if column and cell.strip().lower() not in _NULL_VALUES
            }
            if "file" not in row and {"title", "authors", "uri"} & row.keys():
                raise UnreadableDocumentError("the 'file' column is empty")
            if (
                "file" in row
                and len(row) > 1
                and _COLUMNS_BY_HEADER.get(fold_to_alphanumeric(row["file"])) != "file"
            ):
                document = _parse_row(row, split_names)
                if documents.setdefault(document.file, document) != document:
                    raise UnreadableDocumentError(f"{document.file} has two conflicting rows")
    except (csv.Error, UnreadableDocumentError) as error:
        raise UnreadableDocumentError(
            f"line {header_index + 1 + reader.line_num}: {error}"
        ) from None
    return documents


def _parse_row(row: dict[str, str], split_names: NameSplitter) -> InputDocument:
    uris = tuple(
        re.sub(r"^<|>$", "", token)
        for token in re.split(r"[;,|]?\s+|[;,|]+(?=https?:)", row.get("uri", ""))
        if token
    )
    for uri in uris:
        if not re.fullmatch(r"(?:https?://|urn:|info:)[^<>\"]+", uri, re.IGNORECASE):
            raise UnreadableDocumentError(f"'{uri}' is not a URI; write it in full, with https://")
    year, doi = extract_year(row.get("year")), find_doi(row.get("doi", ""))
    for column, value in (("year", year), ("doi", doi)):
        if column in row and value is None:
            raise UnreadableDocumentError(
                f"'{row[column]}' is not a {column.replace('doi', 'DOI')}"
            )
    # A spreadsheet converts the page range 5-8 to a date in May or August.
    if "pages" in row and not re.fullmatch(
        r"(?:pp?\.? ?)?[a-zA-Z]?\d+(?: ?[-–—]+ ?[a-zA-Z]?\d+)?", row["pages"]
    ):
        raise UnreadableDocumentError(
            f"'{row['pages']}' is not a page range; format the column as text"
        )
    first_page, last_page = parse_page_range(row.get("pages"))
    work = Work(
        authors=_attach_author_columns(_parse_authors(row.get("authors", ""), split_names), row),
        title=strip_html_styling(row.get("title")),
        year=year,
        first_page=first_page,
        last_page=last_page,
        doi=doi,
    )
    details = build_paper_details(
        abstract=row.get("abstract"),
        keywords=[row.get("keywords")],
        subjects=re.split(r";|\|\||\n", row.get("subjects", "")),
        language=row.get("language"),
        licenses=[row.get("license")],
        advisors=_parse_authors(row.get("advisors", ""), split_names),
        full_text_urls=[row.get("full_text_url")],
    )
    return InputDocument(join_path("", row["file"]), work=work, same_as=uris, details=details)


def _attach_author_columns(
    authors: tuple[AgentName, ...], row: dict[str, str]
) -> tuple[AgentName, ...]:
    """Return `authors` with the affiliations and ORCIDs in `row`, matched by position.

    A column whose value count differs from the author count is ambiguous, and is ignored.
    """
    affiliation_cells, orcid_cells = (
        _split_author_cell(row.get(column, ""), len(authors))
        for column in ("affiliations", "orcids")
    )
    if len(affiliation_cells) == 1:
        affiliation_cells *= len(authors)
    affiliation_cells, orcid_cells = (
        cells if len(cells) == len(authors) else [""] * len(authors)
        for cells in (affiliation_cells, orcid_cells)
    )
    return tuple(
        replace(
            author,
            orcid=find_orcid(orcid_cell) or author.orcid,
            affiliations=tuple(
                value for text in affiliation_cell.split("|") for value in build_affiliation(text)
            ),
        )
        for author, affiliation_cell, orcid_cell in zip(
            authors, affiliation_cells, orcid_cells, strict=True
        )
    )


def _split_author_cell(cell: str, author_count: int) -> list[str]:
    """Return the values in `cell`. A final semicolon after the last author's value is ignored."""
    values = cell.split(";")
    return values[:-1] if len(values) == author_count + 1 and not values[-1] else values


def _parse_authors(cell: str, split_names: NameSplitter) -> tuple[AgentName, ...]:
    if re.search(r";|\|\|", cell) or ("\n" in cell and not re.search(r"(?:,|\band) ?\n", cell)):
        return parse_name_fields(
            map(normalise_markup_text, re.split(";" if ";" in cell else "\n", cell)), split_names
        )
    return split_names(normalise_markup_text(cell)) if cell else ()
