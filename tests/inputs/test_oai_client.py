"""Tests of a harvest's requests: retries, errors, allowed hosts and credentials."""

import pytest
from support.exports import CollectedDocuments, make_oai_response
from support.oai_server import build_html_response


@pytest.mark.parametrize(
    ("header", "expected_delays"),
    [("7", [7]), ("Tue, 01 Jan 2019 00:00:00 GMT", [0]), ("soon", [1])],
)
def test_http_client_honours_retry_after(repository, monkeypatch, header, expected_delays):
    delays = []
    monkeypatch.setattr("time.sleep", delays.append)
    repository.add_record(1)
    repository.queued_responses = [(503, {"Retry-After": header}, "")]
    assert (repository.harvest_statuses(), delays) == ({"1": ".pdf"}, expected_delays)


def test_harvest_backs_off_once_for_unavailable_host(repository, harvest_cache, monkeypatch):
    delays = []
    monkeypatch.setattr("time.sleep", delays.append)
    repository.files = dict.fromkeys(repository.files, (503, {}, ""))
    assert repository.harvest_statuses(harvest_cache=harvest_cache) == dict.fromkeys(
        "012", "failed"
    )
    assert sum(delays) == 7


LOOPING_RESPONSE = make_oai_response(
    "<ListRecords><resumptionToken>t</resumptionToken></ListRecords>"
)


@pytest.mark.parametrize(
    ("responses", "expected_message"),
    [
        ([(503, {"Retry-After": "86400"}, "")], "Retry-After is too long: 86400 s"),
        ([(429, {"Retry-After": "0"}, "")] * 5, "still busy"),
        ([None, (500, {}, "")], "status 500"),
        (
            [None, (200, {}, make_oai_response('<error code="badResumptionToken"/>'))],
            "badResumption",
        ),
        ([(200, {}, make_oai_response("<Identify/>"))], "no ListRecords element"),
        ([build_html_response("<html>Welcome</html>")], "not an OAI-PMH response"),
        ([(200, {}, LOOPING_RESPONSE)] * 2, "form a loop"),
        ([(302, {"Location": "/oai/request"}, "")] * 10, "redirects"),
    ],
)
def test_harvest_reports_failure_as_one_document(repository, responses, expected_message):
    for number in range(3):
        repository.add_record(number)
    repository.queued_responses, harvest_cache = list(responses), {}
    documents = repository.harvest_documents(harvest_cache=harvest_cache)
    assert (documents.statuses, harvest_cache) == ({repository.base_url: "failed"}, {})
    assert expected_message in documents[repository.base_url].error_message


@pytest.mark.parametrize("redirects", [False, True])
def test_harvest_requests_only_allowed_hosts(repository, other_repository, redirects):
    target, harvest_cache = f"{other_repository.url}/1.pdf", {}
    other_repository.add_record(1)
    repository.add_record(1, **({} if redirects else {"identifier": target}))
    repository.files["/1.pdf"] = 302, {"Location": target}, ""
    (document,) = repository.harvest_documents(harvest_cache=harvest_cache).values()
    assert (document.status, other_repository.requests) == ("no-fulltext", [])
    assert other_repository.host in document.error_message
    assert repository.harvest_statuses(
        harvest_cache=harvest_cache, allowed_hosts=(other_repository.host,)
    ) == {"1": ".pdf"}


def test_harvest_sends_credentials_only_to_base_host(repository, other_repository):
    other_repository.add_record(1)
    repository.add_record(1, identifier=f"{other_repository.url}/1.pdf")
    harvest_cache = {}
    url = repository.base_url.replace("//", "//jo:hush@")
    documents = CollectedDocuments(
        url, allowed_hosts=(other_repository.host,), harvest_cache=harvest_cache
    )
    assert all(repository.authorization_headers)
    assert other_repository.authorization_headers == [None]
    assert "hush" not in repr((documents, harvest_cache))
