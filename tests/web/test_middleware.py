import subprocess
import sys

import httpx
import pytest
from rdflib import Graph
from support.web_server import TIDES, find_reference_uri, run_server

from refld.review import DecisionSet, get_decisions_path

TOKEN = "correct-horse-battery-staple"
REPOSITORY_ORIGIN = "https://repository.example"
PARSE_REQUEST = {"references": [TIDES]}


@pytest.fixture
def drop_form(output_path):
    """Return the form data of a drop decision."""
    return {"reference": find_reference_uri(Graph().parse(output_path), "Peat")}


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:9", 200),
        ("[::1]:8000", 200),
        ("rebound.example:8000", 421),
        ("127.0.0.1.rebound.example", 421),
        ("[", 421),
    ],
)
def test_middleware_accepts_only_allowed_hosts(client, host, status):
    assert client.get("/", headers={"Host": host}).status_code == status


def test_middleware_rejects_cross_origin_decision(output_path, client_factory, drop_form):
    client = client_factory(output_path, allowed_origins=frozenset({"*"}))
    for headers in (
        {"Origin": REPOSITORY_ORIGIN},
        {"Origin": "http://localhost:8001"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"},
        {"X-Forwarded-For": "192.0.2.1"},
    ):
        assert client.post("/review/drop", data=drop_form, headers=headers).status_code == 403
    assert not get_decisions_path(output_path).exists()
    client.post("/review/drop", data=drop_form, headers={"Origin": "http://localhost:8000"})
    assert DecisionSet.load_file(get_decisions_path(output_path))


def test_middleware_limits_allowed_origin_to_parse_api(shared_output_path, client_factory):
    client = client_factory(shared_output_path, allowed_origins=frozenset({REPOSITORY_ORIGIN}))
    allowed_headers = {
        "Origin": REPOSITORY_ORIGIN,
        "Sec-Fetch-Site": "cross-site",
        "Sec-Fetch-Dest": "empty",
    }
    assert client.options("/api/parse", headers=allowed_headers).status_code == 204
    response = client.post("/api/parse", json=PARSE_REQUEST, headers=allowed_headers)
    assert response.headers["access-control-allow-origin"] == REPOSITORY_ORIGIN
    for url in ("/", "/data/dataset?format=jsonld", "/sparql?query=ASK{}", "/review"):
        assert client.get(url, headers=allowed_headers).status_code == 403
    disallowed_headers = allowed_headers | {"Origin": "https://stranger.example"}
    assert (
        client.post("/api/parse", json=PARSE_REQUEST, headers=disallowed_headers).status_code == 403
    )


def test_middleware_allows_cross_origin_navigation_without_query(client):
    navigation_headers = {
        "Sec-Fetch-Site": "cross-site",
        "Sec-Fetch-Dest": "document",
        "Accept": "text/html",
    }
    response = client.get("/", headers=navigation_headers)
    assert response.status_code == 200
    assert "frame-ancestors 'none'" in response.headers["content-security-policy"]
    assert (
        "does not run its query"
        in client.get("/sparql?query=ASK{}", headers=navigation_headers).text
    )


def test_auth_hides_unpublished_data_without_session(output_path, client_factory, drop_form):
    client = client_factory(output_path, token=TOKEN)
    assert "torn.pdf" not in client.get("/").text
    assert client.get("/review").status_code == 403
    assert client.post("/sign-in", data={"token": "wröng"}).status_code == 403
    assert client.post("/review/drop", data=drop_form).status_code == 403

    sign_in_response = client.post("/sign-in", data={"token": TOKEN})
    assert TOKEN not in sign_in_response.text + str(sign_in_response.history[0].headers)
    assert "torn.pdf" in client.get("/").text
    assert client.post("/review/drop", data=drop_form).status_code == 200
    client.post("/sign-out")
    assert client.get("/review").status_code == 403


def test_sign_in_is_rate_limited(shared_output_path, client_factory):
    client = client_factory(shared_output_path, token=TOKEN)
    statuses = {client.post("/sign-in", data={"token": "guess"}).status_code for _ in range(12)}
    assert statuses == {403, 429}


def test_middleware_limits_size_and_rate(shared_output_path, client_factory):
    client = client_factory(
        shared_output_path, max_upload_megabytes=1, parses_per_minute=4, max_reference_count=1
    )
    large_body = b"x" * (2 << 20)
    assert client.post("/api/convert", files={"file": ("a.pdf", large_body)}).status_code == 413
    assert client.post("/api/parse", content=iter([large_body])).status_code == 413
    assert client.post("/api/parse", json={"references": [TIDES] * 2}).status_code == 413
    assert client.post("/api/parse", json=PARSE_REQUEST).status_code == 200
    limited_response = client.post("/api/parse", json=PARSE_REQUEST)
    assert limited_response.status_code == 429
    assert int(limited_response.headers["retry-after"]) > 0


def test_serve_generates_token_for_server_name_and_deletes_store(shared_output_path, tmp_path):
    options = (
        "--server-name",
        "Refld.Example",
        "--allow-origin",
        f"{REPOSITORY_ORIGIN}:443/item/1",
    )
    with (
        run_server(shared_output_path, *options, TMPDIR=str(tmp_path), REFLD_TOKEN="") as (
            url,
            server_log,
        ),
        httpx.Client(base_url=url, headers={"Host": "refld.example"}, trust_env=False) as client,
    ):
        assert client.get("/review").status_code == 403
        token = server_log.split("reviewing is ")[1].split()[0]
        assert client.post("/sign-in", data={"token": token}).status_code == 303
        assert (
            client.options("/api/parse", headers={"Origin": REPOSITORY_ORIGIN}).status_code == 204
        )
        assert list(tmp_path.iterdir())
    assert not list(tmp_path.iterdir())


def test_serve_reports_missing_extra():
    code = "import sys; sys.modules['fastapi'] = None; from refld.cli import main; main()"
    command = [sys.executable, "-c", code, "serve", "out.ttl"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2
    assert "pip install '.[serve]'" in result.stderr
