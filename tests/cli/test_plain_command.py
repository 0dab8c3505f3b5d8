import subprocess
import sys

import pytest
from typer import Typer, TyperException
from typer.core import TyperCommand
from typer.main import get_command

from refld.cli.convert import convert, parse
from refld.cli.plain_command import PlainCommand


def parse_arguments(function, command_class, arguments):
    app = Typer(add_completion=False)
    app.command(cls=command_class)(function)
    try:
        return get_command(app).make_context("refld", arguments.split()).params
    except TyperException as error:
        return error.format_message()


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (parse, "-"),
        (parse, "null -o null --jobs 2 -q --link a --link b --base= --limit pages=9"),
        (parse, ""),
        (parse, "a --jobs many"),
        (convert, "a b -o out.ttl --no-contexts --ocr --wait 0.5 --confirm-drop --jobs 0"),
        (convert, "a -o out.ttl --wait soon"),
        (convert, "-o out.ttl"),
        (convert, "a"),
    ],
)
def test_plain_command_gives_the_values_and_errors_of_typer(function, arguments):
    expected = parse_arguments(function, TyperCommand, arguments)
    assert parse_arguments(function, PlainCommand, arguments) == expected


@pytest.mark.parametrize("function", [convert, parse])
def test_plain_command_is_used_only_without_constraints(function):
    app = Typer(add_completion=False)
    app.command()(function)
    for parameter in get_command(app).params:
        assert (parameter.min, parameter.max, parameter.callback) == (None, None, None)


def test_parse_does_not_import_pydantic(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "refld", "parse", "-", "--jobs", "1"]
    result = subprocess.run(
        [*command, "-o", tmp_path / "out.jsonl"],
        input="Roe, J. (2004). Tides. Oslo: Fenn.",
        capture_output=True,
        text=True,
        check=True,
    )
    assert "typer" in result.stderr
    assert "pydantic" not in result.stderr
