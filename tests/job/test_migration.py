"""Tests the migration of a state that release 0.1.0 made.

The fixture has links, decisions, contexts, merged and withdrawn URIs, two formats of one dataset,
and a dataset of strings.
"""

import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from rdflib import DCTERMS, OWL, Graph
from support.cli import read_papers_by_file

from refld import RefldError, Settings, convert_to_file, parse_to_file
from refld.linking.linker import CatalogueLinker
from refld.records.links import LinkResult

FIXTURE_DIRECTORY = Path(__file__).parent / "stored" / "1-linked"
OPTIONS = {"link": ("catalogue.ttl",), "state": Path("state"), "jobs": 1}
SETTINGS = Settings(**OPTIONS, contexts=True, decisions=Path("decisions.jsonl"))
# Runs the command, and sends itself SIGKILL on the given call of the given function.
KILL_SCRIPT = """
import os, pkgutil, runpy, signal, sys
owner_name, function_name, call_count = sys.argv[1:4]
owner, calls = pkgutil.resolve_name(owner_name), []
function = getattr(owner, function_name)
def call_or_kill(*arguments, **options):
    calls.append(None)
    if len(calls) == int(call_count):
        os.kill(os.getpid(), signal.SIGKILL)
    return function(*arguments, **options)
setattr(owner, function_name, call_or_kill)
del sys.argv[1:4]
runpy.run_module("refld", run_name="__main__")
"""


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURE_DIRECTORY, tmp_path / "site"))
    monkeypatch.setenv("REFLD_CACHE", str(tmp_path / "cache"))


def disable_source(monkeypatch):
    def fail_links(linker, works, *arguments):
        return [LinkResult(linker.name, "unavailable", problem="no answer") for _ in works]

    monkeypatch.setattr(CatalogueLinker, "link_works", fail_links)


def assert_uris_are_kept(name, expected_predicates=(OWL.sameAs, DCTERMS.isReplacedBy)):
    old_graph, graph = Graph().parse(FIXTURE_DIRECTORY / name), Graph().parse(name)
    assert set(old_graph.subjects()) - set(graph.subjects()) == set()
    retired_uris = {*old_graph.subjects(OWL.deprecated), *old_graph.subjects(DCTERMS.isReplacedBy)}
    # People that only the trained matcher merges are the only newly retired nodes.
    merged_uris = {uri for uri in graph.subjects(DCTERMS.isReplacedBy) if "/person/" in uri}
    assert set(graph.subjects(OWL.deprecated)) == retired_uris | merged_uris
    for predicate in expected_predicates:
        expected_pairs = set(old_graph.subject_objects(predicate))
        assert expected_pairs
        pairs = set(graph.subject_objects(predicate))
        assert pairs >= expected_pairs
        assert {uri for uri, _ in pairs - expected_pairs} <= merged_uris


def read_format_1_state():
    with closing(sqlite3.connect("state/state.sqlite")) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (1,)
        return connection.execute("SELECT * FROM shelves").fetchall()


@pytest.mark.parametrize("has_outputs", [True, False])
@pytest.mark.parametrize("is_source_down", [False, True])
def test_migration_keeps_uris_redirects_and_links(monkeypatch, has_outputs, is_source_down):
    if is_source_down:
        disable_source(monkeypatch)
    for name in () if has_outputs else ("out.ttl", "out.jsonl", "strings.ttl"):
        Path(name).unlink()
    for name in ("out.jsonl", "out.ttl"):
        report = convert_to_file(["papers"], name, SETTINGS)
        assert (report.statuses, report.exit_status) == ({"ok": 2}, is_source_down)
        assert len(report.changes.added) == (0 if has_outputs else 2)
    parse_to_file("strings.txt", "strings.ttl", Settings(**OPTIONS))
    assert_uris_are_kept("out.ttl")
    assert_uris_are_kept("strings.ttl", [OWL.sameAs])
    old_uris, uris = (
        [
            record["uri"]
            for paper in read_papers_by_file(directory / "out.jsonl").values()
            for record in (paper, *paper["references"])
        ]
        for directory in (FIXTURE_DIRECTORY, Path())
    )
    assert len(uris) == 8
    assert uris == old_uris


def test_migration_leaves_format_1_if_run_is_refused():
    expected_rows = read_format_1_state()
    for file in Path("papers").iterdir():
        file.write_text(f"Notes on {file.stem}\n\nThis text cites nothing.\n")
    with pytest.raises(RefldError, match="--confirm-drop"):
        convert_to_file(["papers"], "out.ttl", SETTINGS)
    assert read_format_1_state() == expected_rows
    shutil.copytree(FIXTURE_DIRECTORY / "papers", "papers", dirs_exist_ok=True)
    convert_to_file(["papers"], "out.ttl", SETTINGS)
    assert_uris_are_kept("out.ttl")


@pytest.mark.skipif(sys.platform == "win32", reason="requires SIGKILL")
@pytest.mark.parametrize(
    ("owner", "function", "call_count", "is_published"),
    [
        ("refld.job.migration", "_import_register", 2, False),
        ("refld.job.datasets", "attach_dataset", 1, False),
        ("refld.storage.database:StateDatabase", "set_current_version", 1, False),
        ("os", "fsync", 1, True),
        ("refld.job.output_state:OutputState", "store_layout", 1, True),
        ("refld.storage.database:StateDatabase", "erase_if_requested", 1, True),
    ],
)
def test_migration_survives_sigkill(monkeypatch, owner, function, call_count, is_published):
    expected_rows = read_format_1_state()
    Path("out.ttl").unlink()  # so that only the state has the URIs
    options = "--link catalogue.ttl --contexts --decisions decisions.jsonl --state state --jobs 1"
    command = [sys.executable, "-c", KILL_SCRIPT, owner, function, str(call_count)]
    command += ["convert", "papers", "-o", "out.ttl", *options.split()]
    assert subprocess.run(command, check=False).returncode == -signal.SIGKILL
    assert is_published or read_format_1_state() == expected_rows
    disable_source(monkeypatch)
    report = convert_to_file(["papers"], "out.ttl", SETTINGS)
    assert report.read == (2 if function == "_import_register" else 0)
    assert_uris_are_kept("out.ttl")
