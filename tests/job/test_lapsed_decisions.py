"""Tests of the warning about, and the carrying over of, decisions after a new extraction."""

import json

import pytest
from msgspec.structs import replace
from support.cli import read_json_lines, write_text_papers

from refld import Settings, convert_to_file
from refld.job.input_records import open_results_table
from refld.storage.database import open_database
from refld.workers.protocol import deserialise_paper, serialise_paper

ABSENT_TEXT = "Quiller, A. A withheld thesis on moss. 2004."
COMMENT = " (discussing the harbour)"
URI = "https://example.org/moss"


@pytest.fixture
def convert(tmp_path):
    write_text_papers(tmp_path / "papers", range(1))
    return lambda **options: convert_to_file(
        tmp_path / "papers", tmp_path / "out.jsonl", Settings(jobs=1, **options)
    )


def test_convert_warns_once_of_lapsed_decisions_by_line_number(tmp_path, convert):
    convert()
    (paper,) = read_json_lines(tmp_path / "out.jsonl")
    first, second, third = (reference["text"] for reference in paper["references"][:3])
    lines = [
        {"format": "refld-decisions", "version": 1},
        {"decision": "accept", "uri": URI, "texts": [ABSENT_TEXT, first]},
        {"decision": "reject", "uri": URI, "texts": [ABSENT_TEXT]},
        {"decision": "merge", "texts": [first, second]},
        {"decision": "merge", "texts": [first, ABSENT_TEXT]},
        {"decision": "relabel", "text": third, "spans": []},
        {"decision": "drop", "text": third},
        {"decision": "part", "texts": [first], "from": [ABSENT_TEXT]},
        {"decision": "edit", "texts": [ABSENT_TEXT], "values": {"year": 2005}},
        {"decision": "drop", "text": ABSENT_TEXT},
        {"decision": "split", "parts": ABSENT_TEXT.split(". ", 1)},
        {"decision": "split", "parts": first.split(". ", 1)},
        {"decision": "join", "parts": first.split(". ", 1)},
    ]
    (tmp_path / "out.decisions.jsonl").write_text("\n\n".join(map(json.dumps, lines)))
    assert convert().warnings == []
    # Like an upgrade, `contexts` makes the run extract every paper again.
    (warning,) = convert(contexts=True).warnings
    assert "out.decisions.jsonl" in warning and "line 5, 9, 15, 17, 19, 21;" in warning
    assert "Quiller" not in warning
    assert convert(contexts=True).warnings == []


def test_convert_carries_decisions_over_in_every_later_run(tmp_path, convert):
    def write_decisions(*decisions):
        (tmp_path / "out.decisions.jsonl").write_text("\n".join(map(json.dumps, decisions)))

    def read_references():
        return read_json_lines(tmp_path / "out.jsonl")[0]["references"]

    convert()
    texts = [reference["text"] for reference in read_references()]
    # An older release included a comment in each entry.
    old_texts = [text + COMMENT for text in texts]
    with open_database(tmp_path / ".refld", 0, print) as database:
        ((key, payload),) = open_results_table(database).iter_rows()
        paper = deserialise_paper(payload)
        old_references = (replace(item, text=item.text + COMMENT) for item in paper.references)
        old_paper = replace(paper, references=tuple(old_references))
        open_results_table(database)[key] = serialise_paper(old_paper)
        database.commit_changes()
    accept = {"decision": "accept", "uri": URI, "texts": old_texts[:1]}
    drop = {"decision": "drop", "text": old_texts[1]}
    write_decisions(accept, drop)
    convert()
    assert [item["text"] for item in read_references()] == [old_texts[0], *old_texts[2:]]
    for decisions, contexts in (
        ([accept, drop], True),
        ([drop, accept], True),
        ([drop, accept], False),
    ):
        write_decisions(*decisions)
        assert convert(contexts=contexts).warnings == []
        assert [item["text"] for item in read_references()] == [texts[0], *texts[2:]]
        assert [URI in json.dumps(item) for item in read_references()[:2]] == [True, False]
    write_decisions(accept)
    convert()
    assert [item["text"] for item in read_references()] == texts
