"""The `refld convert` and `refld parse` commands."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from refld.cli import options
from refld.cli.console import print_summary, show_progress
from refld.errors import RefldError


def convert(
    paths: Annotated[
        list[str],
        Argument(
            metavar="PATH",
            help="Papers, directories, archives, repository exports or OAI-PMH URLs.",
        ),
    ],
    output: Annotated[
        Path,
        Option(
            "--output", "-o", metavar="OUT", help=f"Ends in one of {options.OUTPUT_FORMATS_HELP}."
        ),
    ],
    format: options.FormatOption = None,
    link: options.LinkOption = None,
    base: options.BaseUriOption = None,
    jobs: options.JobsOption = None,
    contexts: Annotated[
        bool | None,
        Option(help="Add each in-text citation, quoting its sentence.", show_default=False),
    ] = None,
    ocr: Annotated[
        bool | None, Option(help="Read scans with Tesseract.", show_default=False)
    ] = None,
    model: options.ModelOption = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="PATTERN", help="Exclude matching files. Repeatable.")
    ] = None,
    metadata: Annotated[
        Path | None, Option(metavar="CSV", help="Titles, authors and existing URIs, by file.")
    ] = None,
    settings: options.SettingsFileOption = None,
    state: options.StateDirectoryOption = None,
    report: options.ReportFileOption = None,
    decisions: options.DecisionsFileOption = None,
    limit: options.LimitOption = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Read the papers on this Dask cluster.")
    ] = None,
    oai_set: Annotated[
        str | None, Option(metavar="SET", help="Harvest only this OAI-PMH set.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, Option(metavar="HOST", help="Let a harvest fetch from this host too.")
    ] = None,
    assume_public: Annotated[
        bool | None,
        Option(help="Publish exported items whose access is unknown.", show_default=False),
    ] = None,
    repository: Annotated[
        str | None,
        Option(
            metavar="URL", help="Ask this DSpace or OJS site anonymously for each exported file."
        ),
    ] = None,
    wait: Annotated[
        float | None,
        Option(metavar="SECONDS", help="Wait for another run on the same state.  [default: 600]"),
    ] = None,
    confirm_drop: Annotated[
        bool, Option("--confirm-drop", help="Write OUT even if many of its papers are gone.")
    ] = False,
    quiet: options.QuietOption = False,
) -> None:
    """Find the references of papers, and write them as Linked Data.

    Exit status: 0 if all was read, 1 if OUT was written but something failed, 2 if OUT was left as
    it was.
    """
    from refld.job.commands import convert_to_file

    _reject_expanded_pattern(sys.argv, paths)
    run_settings = options.load_settings(
        settings, limit, link=link, base=base, jobs=jobs, contexts=contexts, ocr=ocr, model=model,
        exclude=exclude, metadata=metadata, state=state, report=report, decisions=decisions,
        scheduler=scheduler, oai_set=oai_set, allow_host=allow_host, wait=wait,
        assume_public=assume_public, repository=repository, format=format,
    )  # fmt: skip
    with show_progress(paths, quiet=quiet) as progress:
        run_report = convert_to_file(
            paths, output, run_settings, confirm_drop=confirm_drop, progress=progress
        )
    print_summary(run_report, output, quiet=quiet)
    raise Exit(run_report.exit_status)


def _reject_expanded_pattern(arguments: list[str], paths: list[str]) -> None:
    """Raise `RefldError` if the shell expanded a `--link` pattern into dumps among `paths`."""
    for option, source, path in zip(arguments, arguments[1:], arguments[2:], strict=False):
        dump, other_file = Path(source), Path(path)
        if (
            option == "--link"
            and path in paths
            and other_file.is_file()
            and other_file.suffix == dump.suffix
            and dump.suffix != ".xml"  # RDF/XML may be followed by a paper in JATS
        ):
            raise RefldError(
                f"{path} follows --link {source}, and would be read as a paper; "
                "quote a pattern of dumps, or name the papers before --link"
            )


def parse(
    file: Annotated[
        str,
        Argument(help='One reference a line, a pasted list, or .jsonl with "text"; - is stdin.'),
    ],
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help=f"Ends in one of {options.OUTPUT_FORMATS_HELP}.  "
            "[default: JSON Lines on standard output]",
        ),
    ] = None,
    format: options.FormatOption = None,
    link: options.LinkOption = None,
    base: options.BaseUriOption = None,
    jobs: options.JobsOption = None,
    model: options.ModelOption = None,
    settings: options.SettingsFileOption = None,
    state: options.StateDirectoryOption = None,
    report: options.ReportFileOption = None,
    decisions: options.DecisionsFileOption = None,
    limit: options.LimitOption = None,
    quiet: options.QuietOption = False,
) -> None:
    """Label reference strings, and write their fields and URIs."""
    from refld.job.commands import parse_to_file, parse_to_stream

    run_settings = options.load_settings(
        settings, limit, link=link, base=base, jobs=jobs, model=model, state=state, report=report,
        decisions=decisions, format=format,
    )  # fmt: skip
    with show_progress(None, quiet=quiet) as progress:
        if output:
            run_report = parse_to_file(file, output, run_settings, progress=progress)
        else:
            run_report = parse_to_stream(file, sys.stdout.buffer, run_settings, progress=progress)
    print_summary(run_report, output, quiet=quiet, is_from_strings=True)
    raise Exit(run_report.exit_status)
