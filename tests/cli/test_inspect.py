"""Tests of `refld inspect`, run in a subprocess."""

import os
import subprocess
import sys

import pytest
from support.pdf_builder import generate_references, make_paper_pdf, rasterise_pdf

from refld.cli.inspect import format_paper
from refld.records.papers import Paper
from refld.records.references import Reference, Span
from refld.records.works import Work

NOTES = """The river was dredged in most years.

Notes
1. Thomas Pellow, Drains and Dykes (Ely: Fenland Books, 1961), 3.
2. Ibid., 4.
4. Llewin, op. cit., p. 9.
5. Helen Voyle, “Łódź Ink,” Rural Pasts 12 (2001): 140–63.
"""


def run_inspect(*arguments, **environment):
    command = [sys.executable, "-c", "from refld.cli import main; main()", "inspect"]
    return subprocess.run(
        [*command, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PYTHONIOENCODING": "utf-8"} | environment,
    )


def test_inspect_shows_fields_locations_short_forms_and_warnings(tmp_path):
    (path := tmp_path / "fens.txt").write_text(NOTES, encoding="utf-8")
    result = run_inspect(path, PYTHONIOENCODING="ascii")
    assert result.returncode == 0
    for expected in (
        "found    4 in notes, 2 in short form, 1 unresolved",
        "warning  Note 3 was not found",
        "#1    note 1, page 1, confidence ",
        "[author: Thomas Pellow], [title: Drains and Dykes]",
        "short for #1 (note 1, page 1)",
        "whose full citation is not certain",
    ):
        assert expected in result.stdout
    assert "\x1b" not in result.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["fens.txt"]


def test_inspect_prints_colour_legend(tmp_path):
    (path := tmp_path / "moss.PDF").write_bytes(make_paper_pdf(generate_references(4)))
    output = run_inspect(path, "--color").stdout
    assert "title    Moss and Silt in Upland Streams" in output
    assert "\x1b[32mtitle\x1b[0m" in output
    assert output.count("\x1b[32m") == 5


def test_inspect_suggests_ocr_for_scan(tmp_path):
    (path := tmp_path / "scan.pdf").write_bytes(
        rasterise_pdf(make_paper_pdf(generate_references(2)), dpi=40)
    )
    result = run_inspect(path)
    assert result.returncode == 1
    assert "no-text" in result.stdout and "--ocr" in result.stdout


@pytest.mark.parametrize(
    ("name", "expected_message"), [("gone.pdf", "no such file"), ("data.bin", "unsupported")]
)
def test_inspect_rejects_missing_or_unsupported_file(tmp_path, name, expected_message):
    (tmp_path / "data.bin").write_bytes(b"\0")
    result = run_inspect(tmp_path / name)
    assert (result.returncode, result.stdout) == (2, "")
    assert f"{name}: {expected_message}" in result.stderr


def test_format_paper_escapes_control_characters():
    control_text = "a\x1b[2J\x9b\x07\r\n\u202eb"
    reference = Reference(
        control_text * 2, (Span(0, 4, "title"),), Work(title=control_text), 0.1, marker=control_text
    )
    parsed_paper = Paper(
        control_text,
        "ok",
        control_text,
        (control_text,),
        work=Work(title=control_text),
        references=(reference,),
    )
    lines = list(format_paper(parsed_paper, colour=False))
    assert lines
    assert all(line.isprintable() for line in lines)
