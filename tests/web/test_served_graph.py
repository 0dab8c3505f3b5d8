"""The state and the RDF file give the same pages."""

import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import httpx
import pytest
from support.web_entities import write_entity_collection
from support.web_server import BASE_URI, DUNES, TIDES, convert_collection, get_uri_path, run_server

from refld.web import state_copy
from refld.web.graph_columns import read_store_columns
from refld.web.graph_store import GraphStore
from refld.web.served_graph import ServedGraph
from refld.web.state_columns import read_state_columns
from refld.web.state_resources import StateResources

HTML = {"Accept": "text/html"}


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    """Return an output that has retired URIs, and its graph."""
    output_path = write_entity_collection(tmp_path_factory.mktemp("entities"))
    convert_collection(output_path)
    (output_path.parent / "out.decisions.jsonl").write_text(
        '{"decision": "same", "entity": "venue", "names": '
        '[{"name": "Jetty Review"}, {"name": "Shoreline Studies"}]}\n'
    )
    return output_path, convert_collection(output_path)


def normalise_columns(columns):
    works = {
        uri: (set(work.author_uris), set(work.other_agent_uris), work.venue_uri, work.identifiers)
        for uri, work in columns.works.items()
    }
    values = {name: getattr(columns, name) for name in columns.__struct_fields__}
    return values | {
        "works": works,
        "references": set(columns.references),
        "links": set(columns.links),
    }


def assert_state_equals_store(path):
    graph = ServedGraph(path, None)
    columns = read_state_columns(graph.state)
    assert columns.references
    assert normalise_columns(columns) == normalise_columns(read_store_columns(graph.store))
    resources = StateResources(graph.state)
    for uri in {quad.subject.value for quad in graph.store._store}:
        quads = resources.get_group(uri)[uri].quads
        assert sorted(map(describe_quad, quads)) == sorted(
            map(describe_quad, graph.store[uri].quads)
        )


def describe_quad(quad):
    """The store writes 0.970 as 0.97, and a non-negative integer as an integer."""
    value = quad.object.value
    return quad.predicate.value, f"{float(value):g}" if value.replace(
        ".", "", 1
    ).isdigit() else value


def test_state_has_the_values_of_the_file(collection):
    assert_state_equals_store(collection[0])


@pytest.mark.parametrize("name", ["out.nt", "out.rdf", "out.jsonld"])
def test_state_has_the_values_of_parsed_strings(tmp_path, name):
    (tmp_path / "strings.txt").write_text(f"{TIDES}\n{DUNES}\n{TIDES}\n")
    command = [sys.executable, "-m", "refld", "parse", "strings.txt", "-o", name]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert_state_equals_store(tmp_path / name)


def test_pages_are_the_same_while_loading_and_without_state(
    collection, client_factory, tmp_path, monkeypatch
):
    output_path, graph = collection
    paths = ["/", "/papers", "/search?kind=people", *map(get_uri_path, set(graph.subjects()))]
    paths = [path for path in paths if path.count("/") < 4]

    def fetch_pages(path):
        client = client_factory(path, token="a token that is not sent")
        return [client.get(path, headers=HTML).raise_for_status().text for path in paths]

    expected_pages = fetch_pages(Path(shutil.copy(output_path, tmp_path)))
    monkeypatch.setattr(GraphStore, "is_loaded", False)
    assert fetch_pages(output_path) == expected_pages


def test_sparql_reports_that_the_store_is_loading(collection, client_factory, monkeypatch):
    monkeypatch.setattr(GraphStore, "wait_until_loaded", lambda *_: False)
    response = client_factory(collection[0]).get("/sparql?query=ASK{}")
    assert (response.status_code, response.headers["Retry-After"]) == (503, "30")
    assert "still being loaded" in response.json()["detail"]


def test_state_is_ignored_if_the_file_differs(output_path):
    assert ServedGraph(output_path, None).state
    output_path.write_text(output_path.read_text().replace("Silt in", "Clay in"))
    assert ServedGraph(output_path, None).state is None


def test_state_is_ignored_if_another_output_is_newer(output_path):
    (output_path.parent / "papers/moss.pdf").unlink()
    convert_collection(output_path.with_suffix(".nt"), confirm_drop=True)
    assert ServedGraph(output_path, None).state is None


def test_state_is_ignored_while_a_run_writes_it(output_path, monkeypatch):
    monkeypatch.setattr(state_copy, "_RUN_TIMEOUT_SECONDS", 0.1)
    with closing(sqlite3.connect(output_path.parent / ".refld/state.sqlite")) as connection:
        connection.execute("DELETE FROM extraction")
        assert ServedGraph(output_path, None).base_uri == BASE_URI
        assert ServedGraph(output_path, None).state is None


def test_server_deletes_its_private_copies_after_a_run(output_path, tmp_path_factory):
    directory = tmp_path_factory.mktemp("copies")
    with run_server(output_path, TMPDIR=str(directory)) as (url, _):
        httpx.get(f"{url}/review?of=duplicates").raise_for_status()
        copies = list(directory.iterdir())
        assert [copy.stat().st_mode & 0o077 for copy in copies] == [0, 0]
        (output_path.parent / "papers/moss.pdf").unlink()
        convert_collection(output_path, confirm_drop=True)
        deadline = time.monotonic() + 30
        while any(map(Path.exists, copies)):
            assert time.monotonic() < deadline
            time.sleep(0.05)
    assert not list(directory.iterdir())
