import json
import os
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest
from pyshacl import validate
from rdflib import Graph
from support.cli import COMMAND, read_json_lines, read_papers_by_file, run_refld, write_text_papers

EXAMPLES_DIRECTORY = Path(__file__).parents[2] / "examples"
TIDES_REFERENCE = (
    "Roe, J., & Fenn, B. (2004). Tides of small harbours. Coastal Notes, 7(2), 467-86."
)


def test_convert_writes_valid_graph_for_examples(tmp_path):
    output_path = tmp_path / "out.ttl"
    options = "--contexts", "--link", EXAMPLES_DIRECTORY / "catalogue.ttl"
    environment = os.environ | {"REFLD_CACHE": str(tmp_path / "cache")}
    result = run_refld(
        "convert", EXAMPLES_DIRECTORY / "papers", "-o", output_path, *options, env=environment
    )
    assert (result.returncode, result.stdout) == (0, "")
    assert "3 papers: 3 read\n15 references, 10 works, 1 linked" in result.stderr
    assert "warning" not in result.stderr
    assert result.stderr.endswith("\npapers: 3 added\n")
    graph = Graph().parse(output_path)
    shapes = Graph().parse(data=(files("refld.ontologies") / "shapes.ttl").read_bytes())
    conforms, _, text = validate(graph, shacl_graph=shapes)
    assert conforms, text
    _, title, citations = next(
        iter(graph.query((EXAMPLES_DIRECTORY / "most-cited.rq").read_text()))
    )
    assert (title.lower(), citations.value) == ("ledgers as graphs", 3)


def test_convert_continues_after_unreadable_file(tmp_path):
    papers = write_text_papers(tmp_path / "papers", [1])
    (papers / "broken.pdf").write_bytes(b"%PDF-1.4 and no more")
    (papers / "notes.bib").write_text("@book{a}")
    result = run_refld(
        "convert", papers, "-o", tmp_path / "o.jsonl", "--report", tmp_path / "r.json", "-q"
    )
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert line.startswith("failed: broken.pdf: ")
    assert [paper["status"] for paper in read_json_lines(tmp_path / "o.jsonl")] == ["ok", "failed"]
    report = json.loads((tmp_path / "r.json").read_bytes())
    assert (report["exit_status"], report["references"], report["passed_over"]) == (
        1,
        5,
        ["notes.bib"],
    )


@pytest.mark.skipif(sys.platform != "linux", reason="Linux names")
def test_convert_escapes_undecodable_file_name(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9\x1b[31m.pdf")).touch()
    result = run_refld("convert", tmp_path, "-o", tmp_path / "out.jsonl")
    assert "\x1b" not in result.stderr
    assert [paper["status"] for paper in read_papers_by_file(tmp_path / "out.jsonl").values()] == [
        "failed"
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("convert absent -o out.ttl", "absent: no such file"),
        ("convert papers -o out.owl", "out.owl: unknown output format"),
        ("convert papers -o absent/out.ttl", "out.ttl: cannot be written"),
        ("convert empty -o out.ttl", "empty: no papers found"),
        ("convert papers -o out.ttl --base here", "base must be an absolute URI"),
        ("convert papers -o out.ttl --link absent.nt", "absent.nt"),
        ("convert papers -o out.ttl --model out.ttl", "out.ttl"),
        ("convert papers -o out.ttl --limit hours=2", "hours"),
        ("convert papers -o out.ttl --settings absent.toml", "absent.toml"),
        ("parse absent.txt -o out.ttl", "absent.txt"),
        ("parse out.ttl -o out.ttl", "both an input and an output"),
        ("convert papers -o out.ttl --link out.ttl", "both an input and an output"),
        (
            "convert papers -o o.nt --report out.ttl --metadata out.ttl",
            "both an input and an output",
        ),
    ],
)
def test_main_prints_one_line_for_fatal_error(tmp_path, arguments, message):
    write_text_papers(tmp_path / "papers", [1])
    (tmp_path / "empty").mkdir()
    (tmp_path / "out.ttl").write_text("# as it was")
    result = run_refld(*arguments.split(), cwd=tmp_path)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 2
    assert message in line
    assert (tmp_path / "out.ttl").read_text() == "# as it was"


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_main_prints_one_line_for_full_disk():
    with Path("/dev/full").open("wb") as full_device:
        streams = {"stdout": full_device, "stderr": subprocess.PIPE}
        result = subprocess.run(
            [*COMMAND, "parse", "-"], input=TIDES_REFERENCE, text=True, **streams
        )
    assert (result.returncode, result.stderr) == (
        2,
        "refld: standard output: No space left on device\n",
    )


def test_parse_reads_standard_input_and_skips_blank_lines():
    result = run_refld("parse", "-", stdin=f"{TIDES_REFERENCE}\n\n  \n{TIDES_REFERENCE.upper()}\n")
    first, second = map(json.loads, result.stdout.splitlines())
    assert (first["title"], first["year"], first["last_page"]) == (
        "Tides of small harbours",
        2004,
        "486",
    )
    assert [
        TIDES_REFERENCE[start:end] for start, end, label in first["spans"] if label == "journal"
    ] == ["Coastal Notes"]
    assert first["uri"] == second["uri"]


def test_parse_keeps_index_of_unreadable_record(tmp_path):
    records = [
        json.dumps({"text": TIDES_REFERENCE.replace(" of ", "\nof ")}),
        "{",
        "[]",
        json.dumps({"text": "x " * 10_001}),
    ]
    (tmp_path / "in.jsonl").write_text("\r\n".join(records), encoding="utf-16")
    result = run_refld("parse", tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl")
    assert result.returncode == 1
    assert "in.jsonl, line 2: not JSON" in result.stderr
    assert "in.jsonl, line 4: longer than the limit" in result.stderr
    parsed = read_json_lines(tmp_path / "out.jsonl")
    assert parsed[0]["text"] == TIDES_REFERENCE
    assert [bool(record["uri"]) for record in parsed] == [True, False, False, False]


def test_convert_shows_progress_bar_on_terminal(tmp_path):
    pty = pytest.importorskip("pty")
    master_fd, slave_fd = pty.openpty()
    command = [*COMMAND, "convert", EXAMPLES_DIRECTORY / "papers", "-o", tmp_path / "out.ttl"]
    terminal_output = b""
    with subprocess.Popen(command, stderr=slave_fd, env=os.environ | {"TERM": "xterm"}):
        while b"references" not in terminal_output and b"Traceback" not in terminal_output:
            terminal_output += os.read(master_fd, 4096)
    os.close(master_fd)
    os.close(slave_fd)
    assert b"3/3" in terminal_output


def test_convert_rejects_link_pattern_that_the_shell_expanded(tmp_path):
    dumps = [tmp_path / "a.ttl.gz", tmp_path / "b.ttl.gz"]
    for dump in dumps:
        dump.touch()
    output_path = tmp_path / "out.ttl"
    result = run_refld(
        "convert", EXAMPLES_DIRECTORY / "papers", "--link", *dumps, "-o", output_path
    )
    assert result.returncode == 2 and "quote a pattern of dumps" in result.stderr
    assert not output_path.exists()
