"""Tests that a withheld item is removed from all outputs and the state, even after errors."""

import json
import os
import shutil
import zlib
from contextlib import suppress
from pathlib import Path

import pytest
from support.cli import make_text_paper, read_json_lines, read_papers_by_file, write_text_papers
from support.exports import make_dublin_core, write_files

from refld import RefldError, Settings, convert_to_file
from refld.job.report import PaperChanges

SETTINGS = Settings(jobs=1)
SECRET_PAPER = make_text_paper(0).replace("[5] ", "[5] Zyxwell, Q., ")
SECRET_WORDS = (b"quillfeather", b"zyxwell", b"1721/0")


def write_item(export, number, rights=None, directory=None):
    name = "Quillfeather" if number == 0 else f"Fenwick{number}"
    fields = [("title", f"Thesis of {name}"), ("identifier", f"hdl:1721/{number}")]
    fields += [("contributor.author", f"{name}, Ada"), *([("rights", rights)] if rights else [])]
    text = SECRET_PAPER if number == 0 else make_text_paper(number)
    files = {
        "dublin_core.xml": make_dublin_core(*fields),
        "contents": "paper.txt",
        "paper.txt": text,
    }
    write_files(export / (directory or name), files)


@pytest.fixture
def export(tmp_path):
    for number in range(5):
        write_item(tmp_path / "export", number)
    return tmp_path / "export"


def find_secrets(*files):
    """Return the secret words in `files` and in the zlib streams that they contain."""
    contents = [file.read_bytes() for file in files]
    for content in list(contents):
        for index in (i for i in range(len(content)) if content[i] == 0x78):
            with suppress(zlib.error):
                contents.append(zlib.decompressobj().decompress(content[index : index + 2000]))
    return {word for word in SECRET_WORDS for content in contents if word in content.lower()}


def get_mode(path):
    return path.stat().st_mode & 0o777


def test_embargo_takes_effect_when_the_drop_guard_trips(export, tmp_path):
    output = tmp_path / "out.jsonl"
    convert_to_file([export], output, SETTINGS)
    write_item(export, 0, "embargoedAccess")
    for number in (1, 2, 3):
        shutil.rmtree(export / f"Fenwick{number}")
    report = convert_to_file([export], output, SETTINGS)
    assert (report.exit_status, report.statuses) == (1, {"stale": 3, "ok": 1, "withheld": 1})
    assert "--confirm-drop" in report.warnings[-1]
    assert not find_secrets(output)
    with pytest.raises(RefldError, match="drop 3 of its 4 papers"):
        convert_to_file([export], output, SETTINGS)


def test_embargo_takes_effect_when_another_path_is_missing(export, tmp_path):
    paths, output = [export, write_text_papers(tmp_path / "papers", [9])], tmp_path / "out.nt"
    convert_to_file(paths, output, SETTINGS)
    shutil.rmtree(paths[1])
    with pytest.raises(RefldError, match="papers"):
        convert_to_file(paths, output, SETTINGS)
    write_item(export, 0, "embargoedAccess")
    report = convert_to_file(paths, output, SETTINGS)
    assert (report.exit_status, report.statuses) == (1, {"stale": 1, "ok": 4, "withheld": 1})
    assert not find_secrets(output)


@pytest.mark.parametrize("is_state_lost", [False, True])
def test_embargo_of_a_whole_renumbered_export_needs_no_confirmation(
    export, tmp_path, is_state_lost
):
    output = tmp_path / "out.nt"
    convert_to_file([export], output, SETTINGS)
    if is_state_lost:
        shutil.rmtree(tmp_path / ".refld")
    for number in range(5):
        write_item(tmp_path / "next", number, "embargoedAccess", f"item_{number}")
    report = convert_to_file([tmp_path / "next"], output, SETTINGS)
    assert (report.exit_status, report.statuses) == (0, {"withheld": 5})
    assert b"Thesis" not in output.read_bytes()


def test_drop_guard_does_not_offset_missing_papers_with_withheld_items(export, tmp_path):
    convert_to_file([export], tmp_path / "out.nt", SETTINGS)
    for number in (1, 2, 3):
        shutil.rmtree(export / f"Fenwick{number}")
        write_item(export, number + 10, "embargoedAccess")
    with pytest.raises(RefldError, match="drop 3 of its 5 papers"):
        convert_to_file([export], tmp_path / "out.nt", SETTINGS)


def test_state_is_purged_for_all_outputs_and_uris_are_restored(export, tmp_path):
    outputs = [tmp_path / name for name in ("out.nt", "out.jsonl", "out.csv")]
    for output in outputs:
        convert_to_file([export], output, SETTINGS)
    expected = outputs[0].read_bytes()
    assert find_secrets(*(tmp_path / ".refld").iterdir()) == set(SECRET_WORDS)
    write_item(export, 0, "embargoedAccess")
    report = convert_to_file([export], outputs[0], SETTINGS)
    assert any("out.jsonl holds an item" in warning for warning in report.warnings)
    assert not find_secrets(*(tmp_path / ".refld").iterdir())
    for output in outputs[1:]:
        assert convert_to_file([export], output, SETTINGS).exit_status == 0
    assert not find_secrets(*outputs, *(tmp_path / ".refld").iterdir())
    assert read_papers_by_file(outputs[1])["withheld/1"]["status"] == "withheld"
    files = [paper["file"] for paper in read_json_lines(outputs[1])]
    assert files == sorted(files)
    write_item(export, 0)
    convert_to_file([export], outputs[0], SETTINGS)
    assert outputs[0].read_bytes() == expected


def test_uris_are_restored_when_corrected_item_becomes_public(export, tmp_path):
    def get_subjects():
        convert_to_file([export], tmp_path / "out.nt", SETTINGS)
        return {line.split()[0] for line in (tmp_path / "out.nt").read_text().splitlines()}

    expected = get_subjects()
    write_item(export, 0, "embargoedAccess")
    assert get_subjects() < expected
    write_item(export, 0)
    write_files(export / "Quillfeather", {"paper.txt": SECRET_PAPER + "\n"})
    assert get_subjects() == expected


def test_report_does_not_name_a_withheld_item_of_the_metadata_table(export, tmp_path):
    write_item(export, 0, "embargoedAccess")
    write_files(tmp_path, {"papers.csv": "file,title\nQuillfeather/paper.txt,Moss\n"})
    settings = Settings(jobs=1, metadata=tmp_path / "papers.csv", report=tmp_path / "report.json")
    assert convert_to_file([export], tmp_path / "out.nt", settings).statuses["withheld"] == 1
    assert not find_secrets(settings.report)


def make_access_unknown(export):
    for number, directory in enumerate(sorted(export.iterdir())):
        write_files(directory, {"handle": f"1721/{(number + 1) % 5}\n"})


@pytest.mark.parametrize("is_state_lost", [False, True])
def test_unknown_access_does_not_withdraw_published_items(export, tmp_path, is_state_lost):
    output, state = tmp_path / "out.nt", tmp_path / ".refld"
    convert_to_file([export], output, SETTINGS)
    if is_state_lost:
        shutil.rmtree(state)
    expected = {file: file.read_bytes() for file in (output, *state.glob("*"))}
    make_access_unknown(export)
    with pytest.raises(RefldError, match=r"--repository.*--assume-public.*--confirm-drop"):
        convert_to_file([export], output, SETTINGS)
    assert {file: file.read_bytes() for file in expected} == expected
    report = convert_to_file([export], output, SETTINGS, confirm_drop=True)
    assert report.statuses == {"withheld": 5}
    assert not find_secrets(output, *state.iterdir())


def test_embargo_takes_effect_beside_unknown_access(export, tmp_path):
    output = tmp_path / "out.nt"
    convert_to_file([export], output, SETTINGS)
    make_access_unknown(export)
    write_item(export, 0, "embargoedAccess")
    report = convert_to_file([export], output, SETTINGS)
    assert (report.exit_status, report.references) == (1, 20)
    assert not find_secrets(output)
    with pytest.raises(RefldError, match="--assume-public"):
        convert_to_file([export], output, SETTINGS)


@pytest.mark.skipif(os.name != "posix", reason="requires POSIX file modes")
@pytest.mark.parametrize(("has_other_files", "expected_mode"), [(False, 0o700), (True, 0o755)])
def test_state_permissions_are_restricted(export, tmp_path, has_other_files, expected_mode):
    state = tmp_path / "state"
    settings = Settings(jobs=1, state=state)
    convert_to_file([export], tmp_path / "out.nt", settings)
    state_files = list(state.iterdir())
    assert (get_mode(state), set(map(get_mode, state_files))) == (0o700, {0o600})
    if has_other_files:
        write_files(state, {"notes.txt": "notes"})
    state.chmod(0o755)
    for file in state.iterdir():
        file.chmod(0o644)
    convert_to_file([export], tmp_path / "out.nt", settings)
    assert (get_mode(state), set(map(get_mode, state_files))) == (expected_mode, {0o600})
    assert not has_other_files or get_mode(state / "notes.txt") == 0o644


@pytest.mark.parametrize("last_output", ["out.nt", "out.jsonl", "new.csv"])
def test_state_is_purged_of_names_links_and_other_datasets(
    export, tmp_path, monkeypatch, last_output
):
    monkeypatch.setenv("REFLD_CACHE", str(tmp_path / "cache"))
    secret_reference = "Zyxwell, Q. (2004). Zyxwell tides of the shelf. Zyxwell Letters, 7, 46-48."
    secret_book = "Roe, J. (1999). Dunes in motion. Leeds: Zyxwell Press."
    text = f"{make_text_paper(0)}[6] {secret_reference}\n[7] {secret_book}\n"
    catalogue = """<https://catalogue.example/zyxwell> a <http://purl.org/ontology/bibo/Article> ;
        <http://purl.org/dc/terms/title> "Zyxwell tides of the shelf" ;
        <http://purl.org/dc/terms/creator> "Zyxwell, Q." ; <http://purl.org/dc/terms/issued> "2004".
    """
    write_files(tmp_path, {"catalogue.ttl": catalogue, "export/Quillfeather/paper.txt": text})
    settings = Settings(jobs=1, contexts=True, link=(str(tmp_path / "catalogue.ttl"),))
    other_paths = [export, write_text_papers(tmp_path / "papers", [9])]
    for name, paths in (("out.nt", [export]), ("out.jsonl", [export]), ("all.nt", other_paths)):
        assert convert_to_file(paths, tmp_path / name, settings).linked == 1
    expected = (tmp_path / "all.nt").read_bytes()
    write_item(export, 0, "embargoedAccess")
    convert_to_file([export], tmp_path / last_output, settings)
    assert not find_secrets(*(tmp_path / ".refld").iterdir())
    for name, paths in (("out.nt", [export]), ("all.nt", other_paths)):
        assert convert_to_file(paths, tmp_path / name, settings).statuses["withheld"] == 1
        assert not find_secrets(tmp_path / name)
    write_item(export, 0)
    write_files(export / "Quillfeather", {"paper.txt": text})
    convert_to_file(other_paths, tmp_path / "all.nt", settings)
    assert (tmp_path / "all.nt").read_bytes() == expected


def test_report_lists_changes_since_each_output_was_written(export, tmp_path):
    def get_uris():
        papers = read_papers_by_file(tmp_path / "out.jsonl")
        return {file.partition("/")[0]: paper.get("uri") for file, paper in papers.items()}

    outputs = [tmp_path / "out.jsonl", tmp_path / "out.nt"]
    for output in outputs:
        changes = convert_to_file([export], output, SETTINGS).changes
        assert changes == PaperChanges(added=sorted(get_uris().values()))
    old_uris = get_uris()
    write_item(export, 0, "embargoedAccess")
    write_files(export / "Fenwick1", {"paper.txt": make_text_paper(1, 6)})
    shutil.rmtree(export / "Fenwick2")
    write_item(export, 7)
    for output in outputs:
        assert convert_to_file([export], output, SETTINGS).changes == PaperChanges(
            added=[get_uris()["Fenwick7"]],
            changed=[old_uris["Fenwick1"]],
            withheld=[old_uris["Quillfeather"]],
            removed=[old_uris["Fenwick2"]],
        )
        assert convert_to_file([export], output, SETTINGS).changes == PaperChanges()


@pytest.mark.parametrize("is_named", [False, True])
def test_embargo_takes_effect_with_last_decisions_when_file_is_missing(export, tmp_path, is_named):
    output, decisions = tmp_path / "out.jsonl", tmp_path / "out.decisions.jsonl"
    convert_to_file([export], output, SETTINGS)
    dropped_text = read_papers_by_file(output)["Fenwick1/paper.txt"]["references"][0]["text"]
    lines = {"format": "refld-decisions", "version": 1}, {"decision": "drop", "text": dropped_text}
    decisions.write_text("".join(json.dumps(line) + "\n" for line in lines))
    settings = Settings(jobs=1, decisions=decisions if is_named else None)
    convert_to_file([export], output, settings)
    decisions.unlink()
    write_item(export, 0, "embargoedAccess")
    assert convert_to_file([export], output, settings).exit_status == 1
    assert not find_secrets(output)
    references = read_papers_by_file(output)["Fenwick1/paper.txt"]["references"]
    assert references
    assert dropped_text not in [reference["text"] for reference in references]
    with pytest.raises(RefldError, match="decisions file"):
        convert_to_file([export], output, settings)


def test_embargo_takes_effect_with_last_links_when_catalogue_is_missing(
    export, tmp_path, monkeypatch
):
    monkeypatch.setenv("REFLD_CACHE", str(tmp_path / "cache"))
    output, catalogue = tmp_path / "out.nt", tmp_path / "catalogue.ttl"
    reference = "Poe, A. (2004). Salt marsh erosion by waves. Coastal Notes, 3, 1-9. doi:10.5555/m"
    paper = export / "Fenwick1" / "paper.txt"
    paper.write_text(make_text_paper(1).replace("[5] ", f"[5] {reference}\n[6] "))
    catalogue.write_text(
        '<https://catalogue.example/m> <http://purl.org/ontology/bibo/doi> "10.5555/m"; '
        '<http://purl.org/dc/terms/title> "Salt marsh erosion by waves" .'
    )
    settings = Settings(jobs=1, link=(str(catalogue),))
    convert_to_file([export], output, settings)
    catalogue.unlink()
    with pytest.raises(RefldError, match="catalogue"):
        convert_to_file([export], output, settings)
    write_item(export, 0, "embargoedAccess")
    assert convert_to_file([export], output, settings).exit_status == 1
    assert not find_secrets(output)
    assert "<https://catalogue.example/m>" in output.read_text()


def test_migration_purges_item_that_another_output_withheld_in_format_1(tmp_path):
    state = shutil.copytree(Path(__file__).parent / "stored" / "1-withheld", tmp_path / ".refld")
    assert find_secrets(*state.iterdir()) == set(SECRET_WORDS)
    convert_to_file([write_text_papers(tmp_path / "papers", [9])], tmp_path / "new.nt", SETTINGS)
    assert not find_secrets(*state.iterdir())
