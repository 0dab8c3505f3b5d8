"""Benchmarks of parsing strings and of reading each input format."""

import json
from functools import partial

import formats
import generate
from harness import PAPER_COUNT, REFERENCE_COUNT, STRING_COUNT, Timings, time_call, time_command

import refld

_VOLUME_PAPER_COUNT = 4


def time_parsing(generate_texts, harness, scale):
    """Time parsing and merging the strings of `generate_texts`."""
    texts = generate_texts(scale, STRING_COUNT * scale)
    return Timings(
        harness.time_job("parse", harness.write_lines(texts)),
        time_call(refld.convert_strings, texts),
        harness.time_request("/api/parse", json={"references": texts}),
    )


def time_file(harness, path, *, contexts=False, is_uploadable=True):
    """Time converting the file `path`."""
    upload = {"file": (path.name, path.read_bytes())}
    return Timings(
        harness.time_job("convert", path, *["--contexts"] * contexts),
        time_call(refld.convert, path, refld.Settings(contexts=contexts, jobs=1)),
        harness.time_request("/api/convert", files=upload) if is_uploadable else None,
    )


def time_format(name, harness, scale, *, contexts=False):
    """Time one paper in the format `name`."""
    suffix, render_paper = formats.FORMATS[name]
    path = harness.write_file(f"paper{suffix}", render_paper(scale, REFERENCE_COUNT * scale))
    if contexts:
        harness.warm_up(contexts=True)
    is_uploadable = not contexts and name != "S2ORC"
    return time_file(harness, path, contexts=contexts, is_uploadable=is_uploadable)


def time_volume(harness, scale):
    """Time splitting and reading one PDF of several papers."""
    content = formats.render_volume(_VOLUME_PAPER_COUNT * scale)
    return time_file(harness, harness.write_file("volume.pdf", content))


def time_export(name, harness, scale):
    """Time a repository's export in the format `name`."""
    suffix, render_export = formats.EXPORT_FORMATS[name]
    path = harness.write_file(f"export{suffix}", render_export(PAPER_COUNT * scale))
    return Timings(
        harness.time_job("convert", path, "--assume-public"),
        time_call(refld.convert, path, refld.Settings(assume_public=True, jobs=1)),
    )


def time_classification(harness, scale):
    """Time `refld classify`."""
    titles = (generate.generate_work(number).title for number in range(STRING_COUNT * scale))
    rows = (
        {"text": f"Unlike [3], we use {title.lower()}.", "marker": [7, 10], "section": "Methods"}
        for title in titles
    )
    path = harness.write_lines(map(json.dumps, rows), "sentences.jsonl")
    return Timings(time_command("classify", path))


def time_grobid_document(service, harness, scale):
    """Time GROBID's `service` on a PDF."""
    upload = {"input": ("paper.pdf", generate.render_pdf(scale + 1, REFERENCE_COUNT * scale))}
    return Timings(web=harness.time_request(f"/api/{service}", files=upload))


def time_grobid_citations(harness, scale):
    """Time GROBID's `processCitationList`."""
    form = {"citations": generate.generate_references(scale + 1, STRING_COUNT * scale)}
    return Timings(web=harness.time_request("/api/processCitationList", data=form))


def iter_cases():
    """Yield the title and the function of each benchmark."""
    yield f"parse {STRING_COUNT} strings", partial(time_parsing, generate.generate_references)
    yield (
        f"parse {STRING_COUNT} legal citations",
        partial(time_parsing, generate.generate_legal_citations),
    )
    for name in formats.FORMATS:
        yield f"read {name}, {REFERENCE_COUNT} references", partial(time_format, name)
    yield "read PDF with --contexts", partial(time_format, "PDF", contexts=True)
    yield f"read a volume of {_VOLUME_PAPER_COUNT} papers", time_volume
    for name in formats.EXPORT_FORMATS:
        yield f"read {name} export, {PAPER_COUNT} papers", partial(time_export, name)
    yield f"classify {STRING_COUNT} sentences", time_classification
    for service in ("processHeaderDocument", "processReferences"):
        yield f"GROBID {service}", partial(time_grobid_document, service)
    yield f"GROBID processCitationList, {STRING_COUNT}", time_grobid_citations
