"""Benchmarks of indexing each type of dump, and of linking to it."""

from functools import cache, partial

import catalogues
import generate
from harness import PAPER_COUNT, Timings, time_call

import refld
from refld.linking.linker import open_source

_RECORD_COUNT = 2_000
_AFFILIATIONS_PER_PAPER = 3


@cache
def write_dump(name, harness, scale):
    """Write a dump in the format `name`, and return its path."""
    suffix, render_dump = catalogues.CATALOGUE_FORMATS[name]
    return harness.write_file(f"dump{suffix}", render_dump(_RECORD_COUNT * scale))


def time_indexing(name, harness, scale):
    """Time indexing a dump in the format `name`. The command also links one reference."""
    dump, strings = (
        write_dump(name, harness, scale),
        harness.write_lines(generate.generate_references(0, 1)),
    )
    return Timings(
        harness.time_job("parse", strings, "--link", dump),
        time_call(lambda: open_source(str(dump), harness.create_path("cache")).close()),
    )


def time_linked_conversion(harness, papers, dump, metadata=None):
    """Time converting `papers` with links to `dump`, whose index is built first."""
    open_source(str(dump)).close()
    options = ["--metadata", metadata] if metadata else []
    return Timings(
        harness.time_job("convert", papers, "--link", dump, *options),
        time_call(refld.convert, papers, refld.Settings(link=dump, metadata=metadata, jobs=1)),
    )


def time_work_linking(harness, scale):
    """Time converting papers, two thirds of whose references are in the dump."""
    dump = write_dump("Crossref", harness, scale)
    return time_linked_conversion(harness, harness.get_repository(scale), dump)


def time_affiliation_linking(harness, scale):
    """Time converting papers whose authors' affiliations are in ROR's dump."""
    papers, rows = harness.get_repository(scale), ["file,affiliations"]
    for index, file in enumerate(sorted(papers.iterdir())):
        numbers = range(index * _AFFILIATIONS_PER_PAPER, (index + 1) * _AFFILIATIONS_PER_PAPER)
        affiliations = "|".join(
            f"Department of Physics, {name}, {city}, Norway"
            for name, city in map(generate.generate_organization, numbers)
        )
        rows.append(f'{file.name},"{affiliations}"')
    metadata = harness.write_lines(rows, "papers.csv")
    return time_linked_conversion(harness, papers, write_dump("ROR", harness, scale), metadata)


def iter_cases():
    """Yield the title and the function of each benchmark."""
    for name in catalogues.CATALOGUE_FORMATS:
        yield f"index {name}, {_RECORD_COUNT:,} records", partial(time_indexing, name)
    yield f"convert {PAPER_COUNT} papers, linked to works", time_work_linking
    yield f"convert {PAPER_COUNT} papers, linked to ROR", time_affiliation_linking
