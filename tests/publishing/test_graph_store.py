"""Publishing a whole graph."""

import base64
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest
from support.cli import run_refld, write_text_papers
from support.sparql_servers import find_free_port, run_oxigraph, run_virtuoso

from refld import RefldError, convert, write
from refld.publishing.publisher import publish_graph

GRAPH_URI = "https://example.org/graph?a=1&b#c"
CREDENTIALS = {"REFLD_STORE_USER": "curator", "REFLD_STORE_PASSWORD": "open-sesame"}


@pytest.fixture
def rdf_path(tmp_path):
    path = tmp_path / "small.nt"
    path.write_text('<urn:s> <urn:p> "o" .\n')
    return path


def write_outputs(directory, *extensions):
    dataset = convert(write_text_papers(directory / "papers", [1])).dataset
    paths = [directory / f"out{extension}" for extension in extensions]
    for path in paths:
        with path.open("wb") as stream:
            write(dataset, stream, path.suffix)
    return paths


def count_triples(query_url, graph_uri=GRAPH_URI):
    query = f"SELECT (COUNT(*) AS ?n) WHERE {{ GRAPH <{graph_uri}> {{ ?s ?p ?o }} }}"
    headers = {"Accept": "application/sparql-results+json"}
    result = httpx.get(query_url, params={"query": query}, headers=headers).json()
    return int(result["results"]["bindings"][0]["n"]["value"])


def test_publish_graph_replaces_graph_unless_file_is_invalid(tmp_path, rdf_path):
    (large_path,) = write_outputs(tmp_path, ".ttl")
    with run_oxigraph(tmp_path / "store") as url:
        publication = publish_graph(large_path, f"{url}/store", GRAPH_URI, {})
        assert publication.triple_count == count_triples(f"{url}/query") > 50
        assert run_refld("publish", rdf_path, f"{url}/store", "--graph", GRAPH_URI).returncode == 0
        for content in (large_path.read_bytes() + b"<urn:s> <urn:", b""):
            large_path.write_bytes(content)
            with pytest.raises(RefldError, match=r"out\.ttl"):
                publish_graph(large_path, f"{url}/store", GRAPH_URI, {})
            assert count_triples(f"{url}/query") == 1


def test_publish_graph_sends_every_format_to_virtuoso(tmp_path, rdf_path):
    credentials = {"REFLD_STORE_USER": "dba", "REFLD_STORE_PASSWORD": "dba"}
    with run_virtuoso(tmp_path / "store") as url:
        store = f"{url}-graph-crud-auth"
        with pytest.raises(RefldError, match="401"):
            publish_graph(rdf_path, store, "urn:graph", {})
        for query_url in (url, f"{url}-auth"):
            with pytest.raises(RefldError, match="sparql-graph-crud-auth"):
                publish_graph(rdf_path, query_url, "urn:graph", credentials)
        for path in write_outputs(tmp_path, ".ttl", ".nt", ".rdf", ".jsonld"):
            publication = publish_graph(path, store, f"urn:graph{path.suffix}", credentials)
            assert publication.triple_count == count_triples(url, f"urn:graph{path.suffix}") > 50


@pytest.fixture
def forbidding_store():
    """Yield the URL of a server whose 403 repeats the credentials, and the headers it received."""
    authorization_headers = []

    class Handler(BaseHTTPRequestHandler):
        def do_PUT(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            authorization_headers.append(self.headers["Authorization"])
            self.send_error(403, f"not for {authorization_headers[-1]} open-sesame")

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/data", authorization_headers
        server.shutdown()


@pytest.mark.parametrize(
    ("environment", "expected_header"),
    [
        (CREDENTIALS, "Basic " + base64.b64encode(b"curator:open-sesame").decode()),
        ({"REFLD_STORE_TOKEN": "open-sesame"}, "Bearer open-sesame"),
    ],
)
def test_publish_sends_credentials_without_printing_them(
    rdf_path, forbidding_store, environment, expected_header
):
    url, authorization_headers = forbidding_store
    process = run_refld(
        "publish", rdf_path, url, "--graph", GRAPH_URI, env=os.environ | environment
    )
    assert (process.returncode, authorization_headers) == (2, [expected_header])
    assert "403" in process.stderr
    assert "sesame" not in process.stderr + process.stdout


@pytest.mark.parametrize(
    "store", ["http://me:open-sesame@127.0.0.1:{}/", "http://127.0.0.1:{}/?key=open-sesame", "x"]
)
def test_publish_graph_rejects_unusable_url(rdf_path, store):
    with pytest.raises(RefldError) as raised:
        publish_graph(rdf_path, store.format(find_free_port()), GRAPH_URI, {})
    assert "sesame" not in str(raised.value)
