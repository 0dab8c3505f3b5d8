import socket
import time

import psutil
import pytest
from rdflib import Graph

TITLES_QUERY = "SELECT ?title { ?paper a refld:Paper ; dc:title ?title } ORDER BY ?title"
CROSS_JOIN_QUERY = (
    "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?o ?p }"
)


def post_query(client, query, accept="*/*"):
    return client.post("/sparql", data={"query": query}, headers={"Accept": accept})


def test_sparql_accepts_get_form_and_direct_post(client):
    direct_headers = {"Content-Type": "application/sparql-query"}
    for response in (
        client.get("/sparql", params={"query": TITLES_QUERY}),
        post_query(client, TITLES_QUERY),
        client.post("/sparql", content=TITLES_QUERY, headers=direct_headers),
    ):
        titles = [row["title"]["value"] for row in response.json()["results"]["bindings"]]
        assert titles == ["Moss on Sea Walls", "Silt in Tidal Creeks"]
        assert "x-sparql-maxrows" not in response.headers


def test_sparql_returns_each_result_type(client):
    assert post_query(client, "ASK { ?s swrc:cite ?o }").json()["boolean"] is True
    assert (
        len(Graph().parse(data=post_query(client, "CONSTRUCT WHERE { ?s swrc:cite ?o }").text)) == 7
    )
    assert (
        "<literal>Moss on"
        in post_query(client, TITLES_QUERY, "application/sparql-results+xml").text
    )
    assert "<td>Moss on Sea Walls</td>" in post_query(client, TITLES_QUERY, "text/html").text
    formula_query = 'SELECT * { VALUES (?a ?b) { ("=1+1" -2) } }'
    assert post_query(client, formula_query, "text/csv").text.split() == ["a,b", "'=1+1,-2"]
    other_graph_parameters = {"query": TITLES_QUERY, "default-graph-uri": "urn:other"}
    assert client.get("/sparql", params=other_graph_parameters).json()["results"]["bindings"] == []


def test_sparql_rejects_updates(client):
    assert client.post("/sparql", data={"update": "CLEAR ALL"}).status_code == 403
    assert post_query(client, "CLEAR ALL").status_code == 400
    assert post_query(client, "ASK { ?s ?p ?o }").json()["boolean"] is True


def test_sparql_truncates_rows_and_sets_header(shared_output_path, client_factory):
    client = client_factory(shared_output_path, max_query_rows=2)
    response = post_query(client, CROSS_JOIN_QUERY.replace("(COUNT(*) AS ?n)", "*"))
    assert len(response.json()["results"]["bindings"]) == 2
    assert response.headers["x-sparql-maxrows"] == "2"
    assert len(Graph().parse(data=post_query(client, "CONSTRUCT WHERE { ?s ?p ?o }").text)) == 2
    assert "x-sparql-maxrows" not in post_query(client, TITLES_QUERY).headers


def test_sparql_kills_query_at_timeout(shared_output_path, client_factory):
    client = client_factory(shared_output_path, query_timeout_seconds=0.5)
    initial_children, start_time = psutil.Process().children(), time.monotonic()
    response = post_query(client, CROSS_JOIN_QUERY)
    assert response.status_code == 503
    assert "stopped after 0.5 seconds" in response.text
    assert time.monotonic() - start_time < 10
    assert set(psutil.Process().children()) <= set(initial_children)


def test_sparql_kills_query_at_memory_limit(shared_output_path, client_factory):
    sort_query = CROSS_JOIN_QUERY.replace("(COUNT(*) AS ?n)", "*") + " ORDER BY ?a"
    assert (
        "more than 80 MB"
        in post_query(client_factory(shared_output_path, max_query_megabytes=80), sort_query).text
    )


def test_sparql_rejects_deep_nesting(client):
    assert post_query(client, "ASK " + "{" * 100_000 + "}" * 100_000).status_code == 400


@pytest.mark.parametrize(
    "query",
    [
        "ASK { SERVICE <URL> { ?s ?p ?o } }",
        "ASK { ?a ?b ?c.sErViCe SILENT<URL>{} }",
        r"ASK { \u0053ERV\U00000049CE <URL> {} }",
        "PREFIX : <URL> ASK { SERVICE:a {} }",
        "PREFIX : <URL> PREFIX service: <urn:x> ASK { service:a {} }",
        "PREFIX : <URL> ASK { FILTER(1<2)SERVICE:a#>\n{} }",
        "ASK { BIND(<URL> AS ?u) FILTER EXISTS { SERVICE ?u {} } }",
        "LOAD <URL>",
        "ASK FROM <URL> { ?s ?p ?o }",
    ],
)
def test_sparql_opens_no_connection(client, query):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        response = post_query(
            client, query.replace("URL", f"http://127.0.0.1:{listener.getsockname()[1]}/")
        )
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert response.status_code == (200 if "FROM" in query else 400)


def test_sparql_allows_service_as_non_keyword(client):
    query = 'SELECT ?service { BIND("Web Service" AS ?service) FILTER(?service != dc:service) }'
    (row,) = post_query(client, f"{query} # SERVICE").json()["results"]["bindings"]
    assert row["service"]["value"] == "Web Service"
