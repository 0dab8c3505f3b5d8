"""Tests of full and incremental listing of the records of an OAI-PMH server."""

import json

from support.cli import run_refld
from support.exports import PDF, CollectedDocuments


def test_harvest_fetches_all_pages_and_full_texts(repository):
    for number in range(5):
        repository.add_record(number)
    repository.add_record(5, deleted=True)
    repository.add_record(6, rights="info:eu-repo/semantics/embargoedAccess")
    repository.add_record(7, identifier="a shelf mark")
    assert repository.harvest_statuses() == dict.fromkeys("01234", ".pdf") | {
        "5": "withheld",
        "6": "withheld",
        "7": "no-fulltext",
    }
    assert [document for document in repository.requests if ".pdf" in document] == [
        f"/{index}.pdf" for index in range(5)
    ]


def test_harvest_requests_changes_and_yields_all_records(repository):
    harvest_cache = {}
    for number in range(3):
        repository.add_record(number)
    before = repository.harvest_documents(harvest_cache=harvest_cache)
    repository.add_record(1, "2020-06-01", title="Revised")
    repository.add_record(2, "2020-06-02", deleted=True)
    after = repository.harvest_documents(harvest_cache=harvest_cache)
    assert "from=2020-05-31" in repository.requests[0]
    assert sum("ListRecords" in file for file in repository.requests) == 1
    unchanged, changed, deleted = after.values()
    assert (unchanged.version_token, after.contents[unchanged.file]) == (
        before[unchanged.file].version_token,
        PDF + b"2020-01-01",
    )
    assert changed.version_token != before[changed.file].version_token
    assert (changed.work.title, deleted.status) == ("Revised", "withheld")


def test_harvest_detects_unreported_changes(repository):
    repository.policy, harvest_cache = "no", {}
    repository.add_record(1)
    repository.add_record(2)
    repository.harvest_documents(harvest_cache=harvest_cache)
    del repository.records[1]
    assert list(repository.harvest_statuses(harvest_cache=harvest_cache)) == ["2"]
    repository.add_record(3, "1999-01-01")
    assert list(repository.harvest_statuses(harvest_cache=harvest_cache)) == ["2", "3"]


def test_harvest_filters_by_set(repository):
    harvest_cache = {}
    for number, name in enumerate("aaab"):
        repository.add_record(number, set_spec=name)
    assert list(repository.harvest_statuses(oai_set="a", harvest_cache=harvest_cache)) == [
        "0",
        "1",
        "2",
    ]
    repository.add_record(0, set_spec="b")
    assert list(repository.harvest_statuses(oai_set="a", harvest_cache=harvest_cache)) == ["1", "2"]
    pasted_url = CollectedDocuments(
        f"{repository.base_url}?verb=ListRecords&metadataPrefix=oai_dc&set=b"
    )
    assert list(pasted_url) == [f"{repository.base_url}/oai:x:{number}" for number in (0, 3)]


def test_harvest_discards_cache_in_unknown_format(repository):
    harvest_cache = {}
    repository.add_record(1)
    repository.harvest_documents(harvest_cache=harvest_cache)
    assert repository.harvest_statuses(
        harvest_cache=dict.fromkeys(harvest_cache, b'{"version": 0}')
    ) == {"1": ".pdf"}
    assert "from=" not in repository.requests[0]


def test_harvest_does_not_fetch_excluded_record(repository):
    repository.add_record(1)
    assert repository.harvest_statuses(exclude_patterns=("oai:x:1",)) == {}
    assert len(repository.requests) == 1


PAPER = """References

[1] Roe, J. (2004). Neap tides and their causes. Coastal Notes, 7, 5-8.
[2] Moss, A. (1999). Coasts of the northern seas. Leith: Quay Press.
"""


def test_convert_harvests_incrementally(repository, tmp_path):
    def run_convert():
        repository.requests.clear()
        output = tmp_path / "out.jsonl"
        status = run_refld("convert", repository.base_url, "-o", output, "--jobs", "1").returncode
        *_, paper = map(json.loads, output.read_text("utf-8").splitlines())
        return status, paper["status"], len(paper["references"])

    repository.add_record(1, identifier=f"{repository.url}/1.txt")
    repository.files["/1.txt"] = 200, {"Content-Type": "application/octet-stream"}, PAPER
    assert run_convert() == (0, "ok", 2)
    assert run_convert() == (0, "ok", 2)
    assert "/1.txt" not in repository.requests
    assert repository.head_requests == ["/1.txt"]
    repository.queued_responses = [(503, {"Retry-After": "86400"}, "")]
    assert run_convert() == (1, "stale", 2)
    repository.add_record(1, "2020-06-02", deleted=True)
    assert run_convert() == (0, "withheld", 0)
