"""Tests that an output that is updated in place equals one that is written from the start."""

import random
import shutil
from pathlib import Path

import pytest
from support.cli import make_text_paper, write_text_papers
from support.pdf_builder import generate_references

from refld import Settings, convert_to_file
from refld.entities.tables import DatasetTables
from refld.export import output_file
from refld.job import update
from refld.job.output_state import OutputState

SETTINGS = Settings(jobs=1)
REFERENCE_TEXTS = generate_references(12, 1)


@pytest.fixture(autouse=True)
def copied_lengths(tmp_path, monkeypatch):
    """Make segments small, and return the length of each range that is read from an old file."""
    lengths, read_blocks = [], output_file._read_blocks

    def record_length(stream, length):
        lengths.append(length)
        return read_blocks(stream, length)

    monkeypatch.setattr(output_file, "_MIN_WORKS_PER_SEGMENT", 1)
    monkeypatch.setattr(output_file, "_read_blocks", record_length)
    write_text_papers(tmp_path / "site" / "papers", range(4))
    monkeypatch.chdir(tmp_path / "site")
    return lengths


def convert_papers(name, settings=SETTINGS):
    convert_to_file(["papers"], name, settings, confirm_drop=True)
    return Path(name).read_bytes()


def rebuild_output(name, settings=SETTINGS):
    """Return the output that a copy of the state gives without its derived tables."""
    directory = Path("..", "rebuild")
    shutil.rmtree(directory, ignore_errors=True)
    shutil.copytree(".refld", directory / ".refld")

    def open_cleared_tables(database, dataset_id):
        tables = DatasetTables(database.get_schema(f"dataset{dataset_id}_"))
        tables.request_rebuild()
        return tables

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(update, "open_tables", open_cleared_tables)
        return convert_papers(directory / name, settings)


def mutate_papers(rng):
    """Add, change, replace, copy or remove one paper. The first four keep the dataset large."""
    file, action = Path("papers", f"x{rng.randrange(4)}.txt"), rng.random()
    if file.exists() and action < 0.3:
        file.unlink()
    elif action > 0.9:
        shutil.copy(rng.choice(sorted(Path("papers").iterdir())), f"papers/y{action}.txt")
    else:
        texts = rng.sample(REFERENCE_TEXTS, 4)
        if file.exists() and action < 0.7:
            content = file.read_text(encoding="utf-8").partition("\n[4] ")[0]
            content += f"\n[4] {texts[0]}\n"
        else:
            content = make_text_paper(rng.randrange(10, 99), 0).rstrip() + "\n\n"
            content += "".join(f"[{number}] {text}\n" for number, text in enumerate(texts, 1))
        file.write_text(content, encoding="utf-8")


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", ["out.ttl", "out.nt", "out.rdf", "out.jsonld"])
def test_convert_to_file_equals_full_rebuild(name, seed, copied_lengths):
    rng, settings = random.Random(f"{name} {seed}"), Settings(jobs=1, contexts=bool(seed))
    convert_papers(name, settings)
    for step in range(6):
        mutate_papers(rng)
        if rng.random() < 0.5:
            expected = rebuild_output("out.jsonl", settings)
            assert convert_papers("out.jsonl", settings) == expected, step
            mutate_papers(rng)
        expected = rebuild_output(name, settings)
        assert convert_papers(name, settings) == expected, step
    assert sum(copied_lengths) > len(expected)


@pytest.mark.parametrize("has_new_paper", [False, True])
@pytest.mark.parametrize("event", ["edit", "truncation", "deletion", "copy", "restore", "move"])
def test_convert_to_file_repairs_output_after(event, has_new_paper, monkeypatch):
    output, old_content = Path("out.nt"), convert_papers("out.nt")
    write_text_papers(Path("papers"), [4])
    content = convert_papers(output)
    if has_new_paper:
        write_text_papers(Path("papers"), [5])
    expected = rebuild_output(output)
    if event == "move":
        monkeypatch.chdir(shutil.copytree(".", Path("..", "moved")))
    elif event == "deletion":
        output.unlink()
    else:
        replacements = {
            "edit": content.replace(b"Field Notes", b"Field Votes"),
            "truncation": content[: len(content) // 2],
            "copy": content,
            "restore": old_content,
        }
        assert (replacements[event] == content) == (event == "copy")
        output.unlink()
        output.write_bytes(replacements[event])
    assert convert_papers(output) == expected


@pytest.mark.parametrize(
    "options", [{"base": "https://other.example/data/"}, {"contexts": True}], ids=str
)
def test_convert_to_file_applies_changed_settings(options):
    content, settings = convert_papers("out.nt"), Settings(jobs=1, **options)
    expected = rebuild_output("out.nt", settings)
    assert convert_papers("out.nt", settings) == expected != content
    assert convert_papers("out.nt") == content


@pytest.mark.parametrize(("owner", "method"), [(Path, "replace"), (OutputState, "store_layout")])
@pytest.mark.parametrize("is_reverted", [False, True])
def test_convert_to_file_recovers_from_interruption_after_commit(owner, method, is_reverted):
    def interrupt_run(*arguments):
        raise KeyboardInterrupt

    convert_papers("out.nt")
    write_text_papers(Path("papers"), [4])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, method, interrupt_run)
        with pytest.raises(KeyboardInterrupt):
            convert_papers("out.nt")
    if is_reverted:
        Path("papers/04.txt").unlink()
    expected = rebuild_output("out.nt")
    assert convert_papers("out.nt") == expected
    assert expected.count(b"#Paper>") == (4 if is_reverted else 5)
