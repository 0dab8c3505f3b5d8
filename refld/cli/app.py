"""The Typer application and its commands."""

from typing import Annotated

import typer

from refld import __version__
from refld.cli.classify import classify
from refld.cli.convert import convert, parse
from refld.cli.inspect import inspect
from refld.cli.plain_command import PlainCommand, PlainGroup
from refld.cli.publish import publish
from refld.cli.serve import serve
from refld.cli.sources import sources
from refld.cli.train import evaluate, train

app = typer.Typer(
    cls=PlainGroup,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(cls=PlainCommand)(convert)
app.command(cls=PlainCommand)(parse)
for command in (classify, inspect, sources, publish, serve, evaluate, train):
    app.command()(command)


def _show_version(is_requested: bool) -> None:
    if is_requested:
        print(f"refld {__version__}")
        raise typer.Exit


@app.callback()
def refld(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Turn the references of scholarly papers into Linked Data."""
