"""The `refld classify` command."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from refld.cli.console import print_message
from refld.cli.options import LimitOption, load_settings
from refld.errors import RefldError


def classify(
    file: Annotated[
        str, Argument(help='JSON Lines with "text", "marker" and "section"; - is stdin.')
    ],
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="OUT", help="JSON Lines.  [default: standard output]"),
    ] = None,
    limit: LimitOption = None,
) -> None:
    """Label citing sentences with the citation's function and polarity."""
    from refld.job.classification import classify_sentences
    from refld.util.atomic_write import check_output_path, write_file_atomically

    if output:
        check_output_path(output)
        if output.resolve() == Path(file).resolve():
            raise RefldError(f"{output}: is both an input and an output; choose another name")
    with write_file_atomically(output) if output else nullcontext(sys.stdout.buffer) as stream:
        error_messages = classify_sentences(file, stream, load_settings(None, limit).limits)
    for error_message in error_messages:
        print_message(error_message)
    raise Exit(1 if error_messages else 0)
