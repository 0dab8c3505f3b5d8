"""Benchmarks of each output format.

The command writes a new output from a state that has the papers. The library only writes. The web
also parses, and its input is reference strings.
"""

import io
from functools import cache, partial

import generate
from harness import PAPER_COUNT, STRING_COUNT, Timings, time_call

import refld
from refld.export import DEPOSIT_FORMATS, OUTPUT_FORMATS

_SETTINGS = """
metadata = "papers.csv"
state = "state"
jobs = 1
deposit = { depositor = "Millrace Press", email = "deposits@example.org" }

[proceedings]
title = "Proceedings of the Workshop on Tides"
event = "Workshop on Tides"
publisher = "Millrace Press"
year = 2025
"""


@cache
def prepare_collection(harness, scale):
    """Convert papers with the metadata that deposits need. Return the settings file and dataset."""
    papers, path = harness.get_repository(scale), harness.write_file("refld.toml", _SETTINGS)
    rows = (
        f"{file.name},10.5555/{file.stem},https://repository.example/{file.stem}\n"
        for file in papers.iterdir()
    )
    path.with_name("papers.csv").write_text("file,doi,uri\n" + "".join(rows), encoding="utf-8")
    settings = refld.Settings.load(path)
    refld.convert_to_file(papers, path.with_name("first.ttl"), settings)
    return path, refld.convert(papers, settings).dataset


def time_writing(output_format, harness, scale):
    """Time writing `output_format`."""
    path, dataset = prepare_collection(harness, scale)
    name, extension = output_format.name, output_format.extension
    arguments = "convert", harness.get_repository(scale), "--settings", path, "--format", name
    timings = Timings(
        harness.time_job(*arguments, output=harness.create_path(f"out{extension}")),
        time_call(refld.write, dataset, io.BytesIO(), extension, name),
    )
    if output_format in DEPOSIT_FORMATS:
        return timings
    body = {"references": generate.generate_references(0, STRING_COUNT * scale)}
    return timings._replace(
        web=harness.time_request(f"/api/parse?format={extension[1:]}", json=body)
    )


def time_graph_building(harness, scale):
    """Time building an rdflib graph."""
    return Timings(library=time_call(refld.to_graph, prepare_collection(harness, scale)[1]))


def iter_cases():
    """Yield the title and the function of each benchmark."""
    # The first extension of each deposit format is the one for any number of papers.
    formats_by_name = {}
    for output_format in (*OUTPUT_FORMATS, *DEPOSIT_FORMATS):
        formats_by_name.setdefault(output_format.name, output_format)
    for name, output_format in formats_by_name.items():
        yield f"write {name}, {PAPER_COUNT} papers", partial(time_writing, output_format)
    yield f"write rdflib graph, {PAPER_COUNT} papers", time_graph_building
