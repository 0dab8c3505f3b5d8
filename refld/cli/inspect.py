"""The `refld inspect` command."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, style

from refld.cli import options
from refld.cli.console import escape_control_characters, print_message
from refld.errors import RefldError

if TYPE_CHECKING:
    from refld.records.papers import Paper
    from refld.records.references import Reference
    from refld.records.works import AgentName, Work

_LOW_CONFIDENCE_THRESHOLD = 0.5
_INDENT = " " * 6
# Legend entry -> (terminal colour, field labels).
_FIELD_COLOURS = {
    "author": ("cyan", ("author", "etal")),
    "editor or translator": ("bright_blue", ("editor", "translator")),
    "title": ("green", ("title",)),
    "container": ("magenta", ("journal", "conference", "workshop", "booktitle", "series")),
    "publisher or report": ("blue", ("publisher", "organization", "tech")),
    "location": ("bright_cyan", ("location",)),
    "date": ("yellow", ("date",)),
    "volume, issue or edition": ("red", ("volume", "issue", "edition")),
    "pages": ("bright_red", ("pages",)),
    "identifier": ("bright_magenta", ("url", "doi", "arxiv", "pmid", "isbn", "identifier")),
    "note": ("bright_black", ("note", "marker")),
}


def inspect(
    paper: Annotated[
        Path, Argument(metavar="PAPER", help="A file in any format that refld reads.")
    ],
    model: options.ModelOption = None,
    ocr: Annotated[bool, Option("--ocr", help="Read a scan with Tesseract.")] = False,
    color: Annotated[
        bool | None,
        Option(help="Colour the fields, or name them in brackets.  [default: on a terminal]"),
    ] = None,
    limit: options.LimitOption = None,
) -> None:
    """Show what is found in a paper, field by field.

    Exit status: 0 if the paper was read, 1 if it could not be, 2 if it is no paper.
    """
    from refld.api import convert

    if not paper.is_file():
        raise RefldError(f"{paper}: {'not a file' if paper.exists() else 'no such file'}")
    settings = options.load_settings(None, limit, model=model, ocr=ocr, jobs=1)
    # Use `convert`, so the paper is read in a worker process under the same limits.
    dataset, report = convert(paper, settings)
    papers = [citing_paper.paper for citing_paper in dataset.iter_papers()]
    if not papers:
        raise RefldError(f"{paper}: unsupported file format")
    if color is None:
        color = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    for warning in report.warnings:
        print_message(f"warning: {warning}")
    text = "\n\n".join(
        "\n".join(format_paper(parsed_paper, colour=color)) for parsed_paper in papers
    )
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))
    raise Exit(report.exit_status)


def format_paper(paper: Paper, *, colour: bool) -> Iterator[str]:
    """Yield the output lines for `paper`.

    Their only control characters are the ANSI codes added if `colour` is true.
    """
    work, references = paper.work, paper.references
    properties = [
        ("file", paper.file),
        ("format", paper.format),
        ("status", ": ".join(filter(None, (paper.status, paper.problem)))),
        ("title", work.title),
        ("authors", _format_names(work.authors)),
        ("year", work.year),
        ("doi", work.doi),
        ("found", _format_reference_counts(references) if references else None),
        *(("warning", warning) for warning in paper.warnings),
    ]
    yield from (
        f"{name:9}{escape_control_characters(str(value))}" for name, value in properties if value
    )
    if colour and references:
        legend = (style(name, fg=colour_name) for name, (colour_name, _) in _FIELD_COLOURS.items())
        yield f"{'colours':9}{' | '.join(legend)}"
    for index in range(len(references)):
        yield ""
        yield from _format_reference(references, index, colour)


def _format_reference_counts(references: Sequence[Reference]) -> str:
    short_forms = [reference for reference in references if reference.short_form]
    counts = {
        "in a list": sum(not reference.in_note for reference in references),
        "in notes": sum(reference.in_note for reference in references),
        "in short form": len(short_forms),
        "unresolved": sum(reference.refers_to is None for reference in short_forms),
    }
    return ", ".join(f"{count:,} {label}" for label, count in counts.items() if count)


def _format_reference(references: Sequence[Reference], index: int, colour: bool) -> Iterator[str]:
    reference = references[index]
    confidence_note = " (low)" if reference.confidence < _LOW_CONFIDENCE_THRESHOLD else ""
    location = escape_control_characters(_format_location(reference))
    yield f"{f'#{index + 1}':5} {location}, confidence {reference.confidence:.2f}{confidence_note}"
    yield _INDENT + _highlight_fields(reference, colour)
    if reference.refers_to is not None:
        full_reference = references[reference.refers_to]
        interpretation = (
            f"short for #{reference.refers_to + 1} ({_format_location(full_reference)}): "
            f"{_format_work_summary(full_reference.work)}"
        )
    elif reference.short_form:
        interpretation = "a short form whose full citation is not certain"
    else:
        interpretation = reference.problem or f"read as {_format_work_summary(reference.work)}"
    yield _INDENT + escape_control_characters(interpretation)


def _format_location(reference: Reference) -> str:
    location = " ".join(filter(None, ("note" if reference.in_note else "entry", reference.marker)))
    return f"{location}, page {reference.page}" if reference.page else location


def _highlight_fields(reference: Reference, colour: bool) -> str:
    text, parts, offset = reference.text, [], 0
    for span in reference.spans:
        field = escape_control_characters(text[span.start : span.end])
        colour_name = next(
            (
                colour_name
                for colour_name, labels in _FIELD_COLOURS.values()
                if span.label in labels
            ),
            None,
        )
        parts.append(escape_control_characters(text[offset : span.start]))
        parts.append(style(field, fg=colour_name) if colour else f"[{span.label}: {field}]")
        offset = span.end
    return "".join(parts) + escape_control_characters(text[offset:])


def _format_work_summary(work: Work) -> str:
    names_text = _format_names(work.authors) or (
        work.editors and f"{_format_names(work.editors)} (ed.)"
    )
    values = (names_text, work.year, work.title or work.container, work.doi)
    summary = " | ".join(str(value) for value in values if value)
    return ": ".join(filter(None, (work.type or "a work", summary)))


def _format_names(names: Sequence[AgentName]) -> str:
    return "; ".join(
        name.name or ", ".join(filter(None, (name.family, name.given))) for name in names
    )
