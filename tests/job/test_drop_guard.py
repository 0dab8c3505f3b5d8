"""Tests that a run reports or rejects the loss of papers, references and decisions."""

import json
import shutil

import pytest
from support.cli import make_text_paper, read_papers_by_file, run_refld, write_text_papers
from support.exports import make_dublin_core, write_files

from refld import RefldError, Settings, convert_to_file

SETTINGS = Settings(jobs=1)


@pytest.fixture
def papers(tmp_path):
    return write_text_papers(tmp_path / "papers", range(4))


@pytest.fixture
def output(papers, tmp_path):
    convert_to_file([papers], tmp_path / "out.nt", SETTINGS)
    return tmp_path / "out.nt"


def convert_quietly(*arguments):
    return run_refld("convert", *arguments, "--jobs", 1, "--quiet")


def test_drop_guard_protects_a_small_dataset(papers, output):
    expected = output.read_bytes()
    for name in ("00.txt", "01.txt", "02.txt"):
        (papers / name).unlink()
    with pytest.raises(RefldError, match=r"drop 3 of its 4 papers.*--confirm-drop"):
        convert_to_file([papers], output, SETTINGS)
    assert output.read_bytes() == expected
    assert convert_to_file([papers], output, SETTINGS, confirm_drop=True).statuses == {"ok": 1}


@pytest.mark.parametrize(("paper_count", "remaining_count"), [(1, 0), (4, 0), (4, 8)])
def test_drop_guard_counts_references(tmp_path, paper_count, remaining_count):
    papers, output = tmp_path / "papers", tmp_path / "out.ttl"
    write_files(papers, {f"{n}.txt": make_text_paper(n, 20) for n in range(paper_count)})
    convert_to_file([papers], output, SETTINGS)
    for number in range(paper_count):
        text = make_text_paper(number, remaining_count)
        text = text if remaining_count else text.partition("References")[0]
        write_files(papers, {f"{number}.txt": text})
    with pytest.raises(RefldError, match=f"of its ({20 * paper_count} references|4 papers)"):
        convert_to_file([papers], output, SETTINGS)


def test_quiet_reports_one_deleted_paper_once(papers, output):
    (papers / "01.txt").unlink()
    process = convert_quietly(papers, "-o", output)
    assert process.returncode == 0
    assert "01.txt: dropped" in process.stderr
    assert convert_quietly(papers, "-o", output).stderr == ""


def test_quiet_reports_a_gap_in_a_reference_list(tmp_path):
    lines = make_text_paper(1, 12).splitlines()
    write_files(
        tmp_path, {"a.txt": "\n".join(line for line in lines if not line.startswith("[6]"))}
    )
    process = convert_quietly(tmp_path / "a.txt", "-o", tmp_path / "out.nt")
    assert "warning: a.txt:" in process.stderr


def write_eprints_export(directory):
    record = (
        "<eprint><eprintid>{0}</eprintid><title>Record {0}</title><documents><document><files>"
        "<file><filename>paper.txt</filename></file></files></document></documents></eprint>"
    )
    records = "".join(map(record.format, (1, 2, 3)))
    write_files(directory, {"export.xml": f"<eprints>{records}</eprints>"})
    write_files(directory, {f"{n}/1/paper.txt": make_text_paper(n) for n in (1, 2, 3)})


def write_dspace_export(directory):
    for number in (1, 2, 3):
        metadata = make_dublin_core(
            ("title", f"Record {number}"), ("identifier", f"hdl:1721/{number}")
        )
        files = {"dublin_core.xml": metadata, "contents": "paper.txt"}
        write_files(directory / str(number), files | {"paper.txt": make_text_paper(number)})


@pytest.mark.parametrize("write_export", [write_eprints_export, write_dspace_export])
def test_missing_document_store_keeps_results_until_confirmed(tmp_path, write_export):
    export, output = tmp_path / "export", tmp_path / "out.nt"
    write_export(export)
    convert_to_file([export], output, SETTINGS)
    expected = output.read_bytes()
    for file in list(export.rglob("paper.txt")):
        file.unlink()
    for _ in range(2):
        report = convert_to_file([export], output, SETTINGS)
        assert (report.exit_status, report.statuses["stale"]) == (1, 3)
        assert output.read_bytes() == expected
    assert convert_to_file([export], output, SETTINGS, confirm_drop=True).references == 0
    assert convert_to_file([export], output, SETTINGS).references == 0


def test_missing_named_decisions_file_is_an_error(papers, output, tmp_path):
    process = convert_quietly(papers, "-o", output, "--decisions", tmp_path / "absent.jsonl")
    assert process.returncode == 2
    assert "absent.jsonl" in process.stderr


def test_deleted_default_decisions_file_is_an_error(papers, tmp_path):
    output, decisions = tmp_path / "out.jsonl", tmp_path / "out.decisions.jsonl"
    convert_to_file([papers], output, SETTINGS)
    text = read_papers_by_file(output)["00.txt"]["references"][0]["text"]
    decisions.write_text(json.dumps({"decision": "drop", "text": text}))
    assert convert_to_file([papers], output, SETTINGS).references == 19
    shutil.move(decisions, tmp_path / "moved")
    with pytest.raises(RefldError, match=r"out\.decisions\.jsonl.*no longer exists"):
        convert_to_file([papers], output, SETTINGS)
    decisions.touch()
    assert convert_to_file([papers], output, SETTINGS).references == 20
