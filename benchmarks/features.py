"""Times each feature through the command, the library and the web, on generated input.

Each is timed in CPU seconds, with one worker, at the usual size and at ten times that. The command
is a whole cold process; the library and the web are timed after a first call. The result is a
Markdown table.
"""

import argparse
import os
import re
import tempfile
from itertools import chain
from pathlib import Path

import generate
import job_cases
import linking_cases
import reading_cases
import writing_cases
from harness import Harness, Timings, time_command

_CASE_MODULES = (reading_cases, writing_cases, linking_cases, job_cases)
_TITLE_WIDTH, _CELL_WIDTH = 38, 13


def print_row(title, cells):
    """Print a row of the table."""
    cell_texts = (f"{cell:>{_CELL_WIDTH}}" for cell in cells)
    print(f"| {title:{_TITLE_WIDTH}} | {' | '.join(cell_texts)} |", flush=True)


def print_table(harness, title_pattern):
    """Run and print the benchmarks whose title matches `title_pattern`."""
    print_row("CPU seconds, usual size / ten times", map(str.capitalize, Timings._fields))
    print_row("-" * _TITLE_WIDTH, ["-" * _CELL_WIDTH] * len(Timings._fields))
    strings = harness.write_lines(generate.generate_references(0, 1))
    for title, arguments in (
        ("refld --help", ["--help"]),
        ("one reference", ["parse", strings, "-q"]),
    ):
        print_row(title, [f"{min(time_command(*arguments) for _ in range(3)):.2f}", "", ""])
    for title, time_case in chain.from_iterable(module.iter_cases() for module in _CASE_MODULES):
        if re.search(title_pattern, title):
            harness.warm_up()
            pairs = zip(time_case(harness, 1), time_case(harness, 10), strict=True)
            print_row(title, ["" if a is None else f"{a:.2f} / {b:.2f}" for a, b in pairs])


def main():
    """Parse the arguments and print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regex that selects rows")
    parser.add_argument("--previous", metavar="REFLD", help="refld 0.1.0, to time the migration")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        os.environ["REFLD_CACHE"] = name
        harness = Harness(Path(name), options.previous)
        with harness.client:
            print_table(harness, options.pattern)


if __name__ == "__main__":
    main()
