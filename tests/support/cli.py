"""Helpers that run the CLI in a subprocess and generate plain-text papers."""

import json
import subprocess
import sys

from support.pdf_builder import generate_references

COMMAND = (sys.executable, "-m", "refld")


def run_refld(*arguments, stdin=None, **options):
    """Run refld with `arguments`, assert that it prints no traceback, and return the process."""
    command = [*COMMAND, *map(str, arguments)]
    process = subprocess.run(
        command, input=stdin, capture_output=True, encoding="utf-8", check=False, **options
    )
    assert "Traceback" not in process.stderr, process.stderr
    return process


def make_text_paper(number, count=5):
    """Return the text of a paper with `count` references, seeded by `number`."""
    reference_list = "\n".join(
        f"[{n}] {text}" for n, text in enumerate(generate_references(count, number), 1)
    )
    body = "Moss grows slowly [1]. It grows on walls too [2]."
    return (
        f"Field Notes, Part {number}\n\nAda Fenwick\n\n{body}\n\nReferences\n\n{reference_list}\n"
    )


def write_text_papers(directory, numbers):
    """Write one paper for each of `numbers` to `directory`, and return `directory`."""
    directory.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        (directory / f"{number:02}.txt").write_text(make_text_paper(number), encoding="utf-8")
    return directory


def read_json_lines(file):
    """Return the decoded records of the JSON Lines `file`."""
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def read_papers_by_file(file):
    """Return the papers of the JSON Lines `file`, keyed by input file name."""
    return {paper["file"]: paper for paper in read_json_lines(file)}
