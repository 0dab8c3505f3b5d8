"""Tests of how a harvest finds a record's full text."""

import re

import pytest
from support.exports import PDF
from support.oai_server import build_html_response

from refld.extraction.normalisation.names import split_names
from refld.inputs import InputOptions
from refld.inputs.harvest import harvest_repository
from refld.limits import BYTES_PER_MEGABYTE, Limits


@pytest.mark.parametrize(
    ("fields", "path"),
    [
        ({"identifier": "{}/item/1"}, "/item/1"),
        ({"identifier": "", "relation": "{}/1/"}, "/1/"),
    ],
)
def test_harvest_resolves_full_text_from_landing_page(repository, fields, path):
    repository.add_record(1, **{key: value.format(repository.url) for key, value in fields.items()})
    repository.files[path] = build_html_response('<meta name="citation_pdf_url" content="/1.pdf">')
    assert repository.harvest_statuses() == {"1": ".pdf"}


def test_harvest_resolves_handle_on_base_host(repository):
    repository.add_record(1, identifier="http://hdl.handle.net/99999/1")
    repository.files["/handle/99999/1"] = build_html_response(
        '<meta name="citation_pdf_url" content="/1.pdf">'
    )
    assert repository.harvest_statuses() == {"1": ".pdf"}


def test_harvest_follows_galley_but_not_related_work(repository):
    repository.add_record(1, identifier="", relation=f"{repository.url}/j/article/view/1/4")
    repository.files["/j/article/download/1/4"] = 200, {}, PDF
    repository.add_record(2, identifier="", relation=f"{repository.url}/1.pdf")
    assert repository.harvest_statuses() == {"1": ".pdf", "2": "no-fulltext"}


@pytest.mark.parametrize(
    ("response", "status"),
    [
        ((403, {}, ""), "withheld"),
        (build_html_response('<input type="password">'), "withheld"),
        (build_html_response("<p>Back soon"), "failed"),
        ((404, {}, ""), "failed"),
        ((200, {}, PDF + bytes(BYTES_PER_MEGABYTE)), "failed"),
    ],
)
def test_harvest_retries_unavailable_full_text_on_next_run(repository, response, status):
    options = {"harvest_cache": {}, "limits": Limits(file_megabytes=1)}
    repository.add_record(1)
    repository.add_record(2)
    repository.files["/1.pdf"] = response
    assert repository.harvest_statuses(**options) == {"1": status, "2": ".pdf"}
    repository.add_record(1)
    assert repository.harvest_statuses(**options) == {"1": ".pdf", "2": ".pdf"}


def test_harvest_reads_the_open_document_of_an_eprints_record(repository):
    links = "".join(
        f"<identifier>{repository.url}/1/{index}/a.pdf</identifier>" for index in (1, 2)
    )
    repository.add_record(1, identifier="placeholder")
    day, set_spec, record_xml = repository.records[1]
    record_xml = re.sub(r"<[\w:]+>placeholder</[\w:]+>", links, record_xml)
    repository.records[1] = day, set_spec, record_xml
    repository.files["/1/1/a.pdf"] = 401, {}, ""
    repository.files["/1/2/a.pdf"] = repository.files["/1.pdf"]
    assert [
        document.access
        for document in harvest_repository(
            repository.base_url, InputOptions(split_names=split_names)
        )
    ] == ["public"]
    assert "/1/2/a.pdf" in repository.requests
    repository.files["/1/2/a.pdf"] = 401, {}, ""
    assert repository.harvest_statuses() == {"1": "withheld"}
