"""Benchmarks of a scheduled job's runs, of publishing and of training."""

import json
import subprocess
from functools import cache, partial

import formats
import generate
from harness import PAPER_COUNT, Timings, time_call, time_command

import refld

_EXAMPLE_COUNT, _DECISION_COUNT, _PUBLISHED_PAPER_COUNT = 50, 10, 5


def time_first_run(harness, scale):
    """Time a run without a state."""
    papers, output = harness.get_repository(scale), harness.create_path("out.ttl")
    return Timings(
        harness.time_job("convert", papers),
        time_call(refld.convert_to_file, papers, output, refld.Settings(jobs=1)),
    )


@cache
def prepare_job(harness, paper_count):
    """Convert a DSpace export of `paper_count` papers, and return its directory and the output."""
    export, output = harness.create_path("export"), harness.create_path("out.ttl")
    for number in range(paper_count):
        write_item(export, number)
    run_job(export, output)
    return export, output


def run_job(export, output):
    """Convert `export` to `output` through the library."""
    refld.convert_to_file(export, output, refld.Settings(assume_public=True, jobs=1))


def write_item(export, number, **options):
    """Write the DSpace item `number` to the directory `export`."""
    for name, content in formats.build_dspace_item(number, **options).items():
        (export / name).parent.mkdir(parents=True, exist_ok=True)
        (export / name).write_text(content, encoding="utf-8")


def add_paper(export, _output, _change_index):
    """Add an item to `export`."""
    write_item(export, len(list(export.iterdir())))


def withhold_paper(export, _output, change_index):
    """Embargo an item of `export`, which the next run purges from the state."""
    write_item(export, change_index, is_embargoed=True)


def append_decisions(output, rows):
    """Append `rows` to the decisions file of `output`."""
    path = output.with_suffix(".decisions.jsonl")
    header = [] if path.exists() else [{"format": "refld-decisions", "version": 1}]
    with path.open("a", encoding="utf-8") as file:
        file.writelines(f"{json.dumps(row)}\n" for row in (*header, *rows))


def edit_works(export, output, change_index):
    """Add decisions that each edit a cited work: one for each two papers."""
    numbers = range(change_index, len(list(export.iterdir())), PAPER_COUNT // _DECISION_COUNT)
    edit = {"decision": "edit", "values": {"publisher": "Millrace"}}
    append_decisions(
        output, [edit | {"texts": generate.generate_references(number)[-1:]} for number in numbers]
    )


def merge_people(_export, output, change_index):
    """Add a decision that merges the first authors of two works that the first paper cites."""
    works = (generate.generate_work(1_000_000 + 2 * change_index + offset) for offset in (0, 1))
    names = [{"name": ", ".join(work.authors[0]), "scope": work.title} for work in works]
    append_decisions(output, [{"decision": "same", "entity": "person", "names": names}])


def time_rerun(apply_change, harness, scale):
    """Time the run after `apply_change`, which is called once for each interface."""
    export, output = prepare_job(harness, PAPER_COUNT * scale)
    apply_change(export, output, 0)
    command_seconds = harness.time_job("convert", export, "--assume-public", output=output)
    apply_change(export, output, 1)
    return Timings(command_seconds, time_call(run_job, export, output))


def time_migration(harness, scale):
    """Time the first run on the state and the output of release 0.1.0."""
    if not harness.previous_command:
        return Timings()
    papers, output = harness.get_repository(scale), harness.create_path("out.ttl")
    subprocess.run([harness.previous_command, "convert", papers, "-o", output, "-q"], check=True)
    return Timings(harness.time_job("convert", papers, output=output))


def time_publishing(harness, scale, *, is_update):
    """Time publishing a graph, or one more paper if `is_update`. Oxigraph's time is included."""
    from support.sparql_servers import run_oxigraph

    export, output = prepare_job(harness, _PUBLISHED_PAPER_COUNT * scale)
    with run_oxigraph(harness.create_path("store")) as url:
        arguments = ["publish", output, f"{url}/store", "--graph", "https://example.org/", "-q"]
        if is_update:
            arguments += ["--update-endpoint", f"{url}/update", "--state", output.parent / "sent"]
            time_command(*arguments)
            add_paper(export, output, 0)
            run_job(export, output)
        return Timings(time_command(*arguments))


def time_training(command, harness, scale):
    """Time `command`, which is "train" or "evaluate", on labelled references."""
    examples = harness.create_path("examples.jsonl")
    texts = generate.generate_references(scale, _EXAMPLE_COUNT * scale)
    refld.parse_to_file(harness.write_lines(texts), examples)
    options = ["-o", harness.create_path("custom.model")] if command == "train" else []
    return Timings(time_command(command, examples, *options))


def iter_cases():
    """Yield the title and the function of each benchmark."""
    yield f"convert {PAPER_COUNT} papers", time_first_run
    yield "rerun, unchanged", partial(time_rerun, lambda *_: None)
    yield "rerun with one new paper", partial(time_rerun, add_paper)
    yield f"rerun with {_DECISION_COUNT} edited works", partial(time_rerun, edit_works)
    yield "rerun that merges two people", partial(time_rerun, merge_people)
    yield "rerun that purges one paper", partial(time_rerun, withhold_paper)
    yield "rerun on the state of 0.1.0", time_migration
    yield f"publish {_PUBLISHED_PAPER_COUNT} papers", partial(time_publishing, is_update=False)
    yield "publish one more, as a difference", partial(time_publishing, is_update=True)
    for command in ("train", "evaluate"):
        yield f"{command} on {_EXAMPLE_COUNT} references", partial(time_training, command)
