import time
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from pyoxigraph import Store
from rdflib.plugins.sparql.parser import parseQuery
from support.linking import (
    CATALOGUE_BASE_URI,
    CATALOGUE_DIRECTORY,
    TIDES,
    UNLISTED,
    copy_query_module,
    get_linked_ids,
    link_works,
)
from support.sparql_servers import find_free_port, run_mock_endpoint, run_oxigraph, run_virtuoso

from refld.errors import RefldError
from refld.linking.linker import open_source
from refld.linking.query_builder import (
    build_identifier_query,
    build_records_query,
    iter_search_queries,
)
from refld.linking.query_modules import load_bundled_modules
from refld.records.works import AgentName, Work

MODULES = load_bundled_modules()
DOI_ONLY_WORK = Work(doi="10.5555/tides")
UNTITLED_WORK = replace(TIDES, title=None)


@pytest.fixture(scope="module")
def virtuoso_url(tmp_path_factory):
    """Yield the URL of a Virtuoso with a 21-row limit and one namespace per vocabulary."""
    directory = tmp_path_factory.mktemp("virtuoso")
    for name in MODULES:
        text = (CATALOGUE_DIRECTORY / f"{name}.ttl").read_text(encoding="utf-8")
        (directory / f"{name}.txt").write_text(
            text.replace(CATALOGUE_BASE_URI, f"{CATALOGUE_BASE_URI}{name}/"), encoding="utf-8"
        )
    triple_template = (
        '<urn:crowd:{}> <http://purl.org/dc/elements/1.1/title> "Crowded harbour lights" .\n'
    )
    (directory / "crowd.txt").write_text(
        "".join(map(triple_template.format, range(30))), encoding="utf-8"
    )
    with run_virtuoso(
        directory / "server", *sorted(directory.glob("*.txt")), max_row_count=21
    ) as url:
        yield url


@pytest.fixture
def mock_server():
    with run_mock_endpoint(CATALOGUE_DIRECTORY / "swrc.ttl") as server:
        yield server


@pytest.fixture
def module_factory(mock_server, tmp_path):
    """Return a module factory that disables probing, so that each fault affects a real query."""
    return lambda **settings: copy_query_module(
        "swrc",
        tmp_path / "mine",
        **{"endpoint": mock_server.url, "engine": "none", "seconds_between_requests": 0} | settings,
    )


def list_searchable_works(name):
    templates = MODULES[name].templates
    return [
        DOI_ONLY_WORK,
        *[TIDES] * ("title" in templates),
        *[UNTITLED_WORK] * ("citation" in templates),
    ]


@pytest.mark.parametrize("name", MODULES)
def test_endpoint_source_detects_each_module_on_oxigraph(name, tmp_path):
    with run_oxigraph(tmp_path / "server", CATALOGUE_DIRECTORY / f"{name}.ttl") as url:
        *results, unmatched_result = link_works(
            f"{url}/query", tmp_path, *list_searchable_works(name), UNLISTED
        )
    assert [get_linked_ids(item) for item in results] == [["tides"]] * len(results)
    assert results[0].candidates[0].label.startswith("Jane Roe, Per Möller. Tidal")
    assert unmatched_result.outcome == "no-match"


@pytest.mark.parametrize("name", MODULES)
def test_endpoint_source_links_with_each_module_on_virtuoso(name, virtuoso_url, tmp_path):
    directory = copy_query_module(
        name, tmp_path / name, endpoint=virtuoso_url, seconds_between_requests=0
    )
    results = link_works(directory, tmp_path, *list_searchable_works(name))
    assert [item.problem for item in results] == [None] * len(results)
    assert all(f"{name}/tides" in get_linked_ids(item) for item in results)
    assert results[0].candidates[-1].label.startswith("Jane Roe, Per Möller. Tidal")


def test_endpoint_source_uses_virtuoso_text_index_and_detects_truncation(virtuoso_url, tmp_path):
    directory = copy_query_module(
        "swrc", tmp_path / "m", endpoint=virtuoso_url, seconds_between_requests=0
    )
    source = open_source(str(directory), tmp_path)
    explanation = source.explain_link(Work(title="Crowded harbour lights"), "")
    source.close()
    assert "bif:contains" in explanation.queries[0]
    assert explanation.link.outcome == "unavailable"
    assert "row limit" in explanation.link.problem


@pytest.mark.parametrize("name", MODULES)
def test_query_builder_renders_valid_sparql_for_each_engine(name):
    base = MODULES[name]
    engines = {item.partition(".")[2] for item in base.templates}
    queries = set()
    for variant in map(base.select_engine, engines):
        queries |= {
            build_records_query(variant, [CATALOGUE_BASE_URI]),
            *iter_search_queries(variant, TIDES),
        }
        identifier_types = {"doi", "arxiv", "pmid", "isbn", "orcid", "issn"} & base.templates.keys()
        queries |= {
            build_identifier_query(variant, identifier_type, ["1"])
            for identifier_type in identifier_types
        }
    assert queries
    assert all(parseQuery(query)[1].name == "SelectQuery" for query in queries)


SPECIAL_CHARACTER_TEXT = st.text("\"'\\{}<>#\n .u02a", min_size=1, max_size=12)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(SPECIAL_CHARACTER_TEXT)
def test_query_builder_escapes_values(text):
    store, swrc = Store(), MODULES["swrc"]
    store.load(path=CATALOGUE_DIRECTORY / "swrc.ttl")
    work = replace(TIDES, title=f"zzz {text}", volume=text, first_page=text)
    for query in [
        *iter_search_queries(swrc, work),
        build_identifier_query(swrc, "doi", [f"10.5555/{text}"]),
    ]:
        assert list(store.query(query)) == []


def test_endpoint_source_batches_identifiers_and_caches_results(
    mock_server, module_factory, tmp_path
):
    directory = module_factory()
    works = [DOI_ONLY_WORK, *(Work(doi=f"10.5555/{index}") for index in range(20))]
    first_results = link_works(directory, tmp_path, *works)
    assert len(mock_server.requests) == 2
    assert mock_server.requests[0][1]["User-Agent"].startswith("refld/")
    mock_server.default_fault = (500, {})
    assert link_works(directory, tmp_path, *works[:5]) == first_results[:5]
    assert len(mock_server.requests) == 2


def test_query_cache_expires_results(mock_server, module_factory, tmp_path):
    directory = module_factory(cache_days=0)
    link_works(directory, tmp_path, DOI_ONLY_WORK)
    link_works(directory, tmp_path, DOI_ONLY_WORK)
    assert len(mock_server.requests) == 4


@pytest.mark.parametrize(
    "fault",
    [
        "slow",
        "cut",
        "page",
        (500, {}),
        (404, {}),
        (200, {"X-SQL-State": "S1TAT"}),
        (429, {"Retry-After": "0"}),
    ],
)
@pytest.mark.parametrize("success_count", [0, 1])
def test_endpoint_source_reports_failure_and_does_not_cache_it(
    fault, success_count, mock_server, module_factory, tmp_path
):
    directory = module_factory(timeout_seconds=0.5 if fault == "slow" else 30)
    mock_server.faults, mock_server.default_fault = [None] * success_count, fault
    (failed_result,) = link_works(directory, tmp_path, TIDES)
    assert failed_result.outcome == "unavailable"
    assert failed_result.problem
    mock_server.default_fault = None
    assert get_linked_ids(*link_works(directory, tmp_path, TIDES)) == ["tides"]


def test_endpoint_source_splits_truncated_batch(mock_server, module_factory, tmp_path):
    mock_server.faults = [(200, {"X-SPARQL-MaxRows": "1"})]
    results = link_works(module_factory(), tmp_path, DOI_ONLY_WORK, Work(doi="10.5555/other"))
    assert [item.outcome for item in results] == ["linked", "no-match"]


def test_endpoint_honours_retry_after_and_rate_limit(mock_server, module_factory, tmp_path):
    mock_server.faults = [(429, {"Retry-After": "1"})]
    assert get_linked_ids(
        *link_works(module_factory(seconds_between_requests=0.2), tmp_path, TIDES)
    ) == ["tides"]
    intervals = [later[0] - earlier[0] for earlier, later in pairwise(mock_server.requests)]
    assert intervals[0] >= 1
    assert intervals[1] >= 0.2


def test_endpoint_persists_long_retry_after(mock_server, module_factory, tmp_path):
    directory = module_factory()
    date = time.strftime("%a, %d %b %Y %H:%M:%S GMT", time.gmtime(time.time() + 3600))
    mock_server.faults = [(429, {"Retry-After": date})]
    for _ in range(2):
        assert link_works(directory, tmp_path, TIDES)[0].outcome == "unavailable"
    assert len(mock_server.requests) == 1


def test_endpoint_opens_circuit_breaker_after_three_failures(mock_server, module_factory, tmp_path):
    mock_server.default_fault = (500, {})
    works = [
        Work(authors=(AgentName("A.", "Voss"),), title=f"Harbour survey {index}00")
        for index in range(120)
    ]
    assert {item.outcome for item in link_works(module_factory(), tmp_path, *works)} == {
        "unavailable"
    }
    assert len(mock_server.requests) == 3


def test_endpoint_sends_password_and_redacts_it(mock_server, tmp_path):
    (result,) = link_works(
        mock_server.url.replace("//", "//ann:hidden@") + "?key=hidden", tmp_path, TIDES
    )
    assert (result.source, get_linked_ids(result)) == (mock_server.url, ["tides"])
    assert mock_server.requests[0][1]["Authorization"].startswith("Basic ")
    with pytest.raises(RefldError, match=r"^127\.0\.0\.1/x: "):
        open_source("ftp://ann:hidden@127.0.0.1/x", tmp_path)


def test_endpoint_reports_connection_failure(tmp_path):
    (result,) = link_works(f"http://127.0.0.1:{find_free_port()}/sparql", tmp_path, TIDES)
    assert result.outcome == "unavailable"
    assert "connection failed" in result.problem
