"""Tests of worker processes."""

import sys

import pytest
from support.cli import make_text_paper, write_text_papers

import refld
from refld import Limits, RefldError, Settings
from refld.workers import process

# The real worker, with a reader that simulates PDF library faults.
FAULTY_WORKER_SCRIPT = """
import ctypes, runpy, time
import refld.readers
read = refld.readers.read_document
def read_with_faults(content, *arguments, **options):
    print("noise on standard output", flush=True)
    if content.startswith(b"hang"):
        time.sleep(600)
    if content.startswith(b"crash"):
        ctypes.string_at(0)
    if content.startswith(b"grow"):
        allocation = b"x" * (400 << 20)
        time.sleep(600)
    if content.startswith(b"raise"):
        raise KeyError("x")
    return read(content, *arguments, **options)
refld.readers.read_document = read_with_faults
runpy.run_module("refld.workers.main", run_name="__main__")
"""


@pytest.mark.parametrize(
    ("fault", "limits", "expected_message"),
    [
        ("hang", Limits(seconds=4), "limit of 4 s"),
        ("grow", Limits(memory_megabytes=350), "limit of 350 MB of memory"),
        ("crash", Limits(), "crashed"),
        ("raise", Limits(), "internal error in refld: KeyError"),
        ("x" * 1_100_000, Limits(file_megabytes=1), "limit of 1 MB"),
    ],
    ids=lambda value: str(value)[:6],
)
def test_worker_fault_fails_only_one_paper(tmp_path, monkeypatch, fault, limits, expected_message):
    monkeypatch.setattr(process, "_WORKER_COMMAND", (sys.executable, "-c", FAULTY_WORKER_SCRIPT))
    write_text_papers(tmp_path, [0, 2])
    (tmp_path / "01.txt").write_text(fault)
    report = refld.convert(tmp_path, Settings(jobs=1, limits=limits)).report
    assert [paper.status for paper in report.papers] == ["ok", "failed", "ok"]
    assert expected_message in report.papers[1].problem


def test_worker_startup_failure_aborts_run(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "_WORKER_COMMAND", (sys.executable, "-c", "raise SystemExit(3)"))
    with pytest.raises(RefldError, match="cannot start a worker"):
        refld.convert(write_text_papers(tmp_path, [0]))


def test_parse_result_is_independent_of_job_count(monkeypatch):
    monkeypatch.setattr("refld.job.reference_strings._MIN_PARALLEL_TEXT_COUNT", 0)
    monkeypatch.setattr("refld.job.reference_strings._BATCH_SIZE", 2)
    texts = [*make_text_paper(3).splitlines()[-5:], "Roe \ud800 J. Tides. 2004."]
    assert refld.parse(texts, Settings(jobs=2)) == refld.parse(texts, Settings(jobs=1))


def test_worker_is_reused_across_calls(tmp_path, monkeypatch):
    papers, settings = write_text_papers(tmp_path, [0]), Settings(jobs=1)
    first = refld.convert(papers, settings).report
    monkeypatch.setattr(process.subprocess, "Popen", None)
    assert refld.convert(papers, settings).report.papers == first.papers
