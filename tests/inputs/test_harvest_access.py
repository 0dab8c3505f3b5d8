"""Tests of embargoes, denials and outages in a harvest."""

import json
import re

import pytest
from support.oai_server import ALL_PUBLIC, add_landing_page, build_html_response

from refld.extraction.normalisation.names import split_names
from refld.inputs import InputOptions
from refld.inputs.harvest import harvest_repository

DENIALS = [
    (401, {}, ""),
    (403, {}, ""),
    (302, {"Location": "/password-login"}, ""),
    (302, {"Location": "/users/sign_in"}, ""),
    build_html_response('<p>Maintenance is planned for Sunday.<input type="PASSWORD">'),
    build_html_response("<h1>Access denied</h1>"),
    (200, {"Content-Type": "text/plain"}, "Please log in"),
]


MAINTENANCE_PAGES = [
    build_html_response("<h1>Down for maintenance</h1>"),
    build_html_response('<h1>Wartungsarbeiten</h1><input type="password">'),
    build_html_response("<p>Kembali sebentar lagi"),
    (200, {"Content-Type": "text/plain"}, "Down for maintenance"),
    (503, {"Retry-After": "0"}, ""),
    (404, {}, ""),
]


@pytest.mark.parametrize("supports_head", [True, False])
@pytest.mark.parametrize("denial", DENIALS)
def test_harvest_withholds_closed_file_until_it_opens(
    repository, harvest_cache, denial, supports_head
):
    repository.supports_head = supports_head
    repository.files["/password-login"] = build_html_response("<p>Choose your institution")
    repository.files["/1.pdf"] = denial
    assert repository.harvest_statuses(harvest_cache=harvest_cache) == ALL_PUBLIC | {
        "1": "withheld"
    }
    assert "Paper 1" not in repr(harvest_cache)
    assert "/1.pdf" not in repr(harvest_cache)
    repository.files["/1.pdf"] = build_html_response("Down for maintenance")
    assert repository.harvest_statuses(harvest_cache=harvest_cache)["1"] == "withheld"
    add_landing_page(repository, 1)
    assert (
        repository.harvest_documents(harvest_cache=harvest_cache)[
            f"{repository.base_url}/oai:x:1"
        ].work.title
        == "Paper 1"
    )


def test_harvest_withholds_file_redirected_to_external_login(
    repository, other_repository, harvest_cache
):
    repository.files["/1.pdf"] = 302, {"Location": f"{other_repository.url}/idp/profile"}, ""
    assert repository.harvest_statuses(harvest_cache=harvest_cache)["1"] == "withheld"
    assert other_repository.requests == other_repository.head_requests == []


@pytest.mark.parametrize("denial", DENIALS[1:5])
def test_harvest_treats_denial_of_all_files_as_outage(repository, harvest_cache, denial):
    files = dict(repository.files)
    add_landing_page(repository, 2, "2020-06-01", rights="Embargoed until 2999")
    repository.files = dict.fromkeys(files, denial) | {
        "/password-login": build_html_response("<p>Welcome")
    }
    for _ in range(2):
        assert repository.harvest_statuses(harvest_cache=harvest_cache) == {
            "0": "failed",
            "1": "failed",
            "2": "withheld",
        }
    repository.files = files
    assert repository.harvest_statuses(harvest_cache=harvest_cache) == ALL_PUBLIC | {
        "2": "withheld"
    }


def test_harvest_withholds_all_files_but_one(repository, harvest_cache):
    repository.files["/0.pdf"] = repository.files["/1.pdf"] = 403, {}, ""
    assert repository.harvest_statuses(harvest_cache=harvest_cache) == {
        "0": "withheld",
        "1": "withheld",
        "2": ".pdf",
    }


def test_harvest_detects_outage_that_begins_during_run(repository, harvest_cache):
    options = InputOptions(split_names=split_names, harvest_cache=harvest_cache)
    documents = harvest_repository(repository.base_url, options)
    assert next(documents).suffix == ".pdf"
    repository.files = dict.fromkeys(repository.files, (403, {}, ""))
    assert [document.status for document in documents] == ["failed", "failed"]


@pytest.mark.parametrize("path", ["/item/1", "/1.pdf"])
@pytest.mark.parametrize("response", MAINTENANCE_PAGES)
def test_harvest_does_not_cache_maintenance_page(repository, harvest_cache, path, response):
    add_landing_page(repository, 1, "2020-06-01")
    original, repository.files[path] = repository.files[path], response
    assert repository.harvest_statuses(harvest_cache=harvest_cache) == ALL_PUBLIC | {"1": "failed"}
    repository.files[path] = original
    assert repository.harvest_statuses(harvest_cache=harvest_cache) == ALL_PUBLIC


def test_harvest_withholds_closed_file_that_landing_page_omits(repository, harvest_cache):
    add_landing_page(repository, 1, "2020-06-01")
    repository.files["/1.pdf"] = 403, {}, ""
    repository.files["/item/1"] = build_html_response(
        '<meta name="citation_title" content="Paper 1">'
    )
    assert [repository.harvest_statuses(harvest_cache=harvest_cache)["1"] for _ in range(2)] == [
        "withheld"
    ] * 2


def test_harvest_follows_removal_and_return_of_file(repository, harvest_cache):
    repository.files["/1.pdf"] = 404, {}, ""
    repository.files["/item/1"] = build_html_response(
        '<meta name="citation_title" content="Paper 1">'
    )
    assert repository.harvest_statuses(harvest_cache=harvest_cache)["1"] == "no-fulltext"
    add_landing_page(repository, 1)
    assert repository.harvest_statuses(harvest_cache=harvest_cache) == ALL_PUBLIC


@pytest.mark.parametrize("max_count", [0, 20])
@pytest.mark.parametrize("field", ["rights", "description"])
def test_harvest_restores_record_after_embargo(repository, monkeypatch, field, max_count):
    monkeypatch.setattr("refld.inputs.oai_client.MAX_GET_RECORD_COUNT", max_count)
    harvest_cache = {}
    repository.add_record(1, creator="Roe, Jo", **{field: "Embargoed until 1 May 2999"})
    assert repository.harvest_statuses(harvest_cache=harvest_cache) == {"1": "withheld"}
    assert not re.search("Paper|Roe|pdf", repr(harvest_cache))
    repository.add_record(1, **{field: "Embargoed until 1 May 2001"})
    assert repository.harvest_statuses(harvest_cache=harvest_cache) == {"1": ".pdf"}


def test_harvest_applies_embargo_from_incomplete_list(repository, harvest_cache):
    for number in range(3):
        add_landing_page(repository, number, "2020-06-01", rights="open" if number else "closed")
    repository.queued_responses = [None, (503, {"Retry-After": "86400"}, "")]
    assert repository.harvest_documents(harvest_cache=harvest_cache).statuses == {
        f"{repository.base_url}/oai:x:0": "withheld",
        repository.base_url: "failed",
    }
    assert "Paper 0" not in repr(harvest_cache)


def test_harvest_purges_version_1_entries(repository):
    records = {}
    for number, rights in enumerate(["Thesis embargoed", "open", "open"]):
        repository.add_record(number, rights=rights)
        fields = {"title": [f"Paper {number}"], "rights": [rights]}
        header = {"identifier": f"oai:x:{number}", "datestamp": "2020-01-01", "deleted": False}
        records[f"oai:x:{number}"] = header | {"fields": fields}
    index = json.dumps({"version": 1, "since": "2020-05-31", "records": records}).encode()
    text_key = f"oai-pmh text 1 {repository.base_url}/oai:x:"
    harvest_cache = {
        f"oai-pmh records {repository.base_url} ": index,
        f"oai-pmh records {repository.base_url} theses": index,
        f"{text_key}1": f"2020-01-01 \n.pdf\n{repository.url}/1.pdf".encode(),
        f"{text_key}2": b"2020-01-01 \n\nits record links to no full text",
    }
    repository.files["/1.pdf"] = 403, {}, ""
    assert repository.harvest_statuses(harvest_cache=harvest_cache) == {
        "0": "withheld",
        "1": "withheld",
        "2": ".pdf",
    }
    assert set(re.findall(r"Paper \d", repr(harvest_cache))) == {"Paper 2"}
