"""Publishing a difference to real Oxigraph and Virtuoso servers."""

import os
from decimal import Decimal
from itertools import count
from random import Random

import httpx
import pytest
import rdflib
from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, parse, serialize
from support.cli import run_refld, write_text_papers
from support.sparql_servers import run_oxigraph, run_virtuoso

from refld import RefldError
from refld.publishing import publisher, updates

XSD = "http://www.w3.org/2001/XMLSchema#"
TEXTS = [
    *("", "q\"u'o", "b\\s\\", "\\u0022 \\U00000022 \\\\u0041", "a\nb\r\tc", "é😀\u2028中", "é"),
    *("\x01\x7f", '" } } ; DROP ALL #', "%s ?x $y ^{a}^", "long " * 2000),
]
TYPED_VALUES = {"decimal": "0.950", "gYear": "2001", "anyURI": "urn:é", "nonNegativeInteger": "3"}
OBJECTS = [
    *map(Literal, TEXTS),
    *(Literal(value, datatype=NamedNode(XSD + name)) for name, value in TYPED_VALUES.items()),
    Literal("été", language="fr"),
    NamedNode("https://example.org/é😀%20"),
]
GRAPH_NUMBERS = count()


def create_triple(subject_name, value, predicate_name="p"):
    subject = NamedNode(f"https://example.org/é/{subject_name}")
    value = Literal(value) if isinstance(value, str) else value
    return Triple(subject, NamedNode(f"urn:{predicate_name}"), value)


def normalise_triple(triple):
    value = triple.object
    if isinstance(value, Literal) and value.datatype.value == f"{XSD}decimal":
        value = Decimal(value.value)
    elif isinstance(value, Literal) and value.datatype.value.lower().endswith("integer"):
        value = int(value.value)
    return triple.subject, triple.predicate, value


def parse_binding(binding):
    if binding["type"] == "uri":
        return NamedNode(binding["value"])
    datatype = NamedNode(binding["datatype"]) if "datatype" in binding else None
    return Literal(binding["value"], datatype=datatype, language=binding.get("xml:lang"))


class GraphFixture:
    """A new named graph in a running store, with a file and a state directory."""

    def __init__(self, endpoints, directory):
        self.store_url, self.update_url, self.query_url, self.environment = endpoints
        self.uri = f"https://example.org/graph/{next(GRAPH_NUMBERS)}"
        self.path, self.state_directory = directory / "out.nt", directory / ".refld"
        self.warnings, self.use_checksum = [], True

    def publish_triples(self, triples, update_url=None):
        """Publish `triples`, assert that the store has them, and return the changed count."""
        serialize(triples, self.path, RdfFormat.N_TRIPLES)
        options = publisher.UpdateOptions(
            update_url or self.update_url,
            self.state_directory,
            update_url and self.query_url,
            self.use_checksum,
        )
        self.warnings.clear()
        publication = publisher.publish_difference(
            self.path, self.store_url, self.uri, self.environment, options, self.warnings.append
        )
        assert self.fetch_triples() == set(map(normalise_triple, triples))
        return publication.changed_subject_count

    def fetch_triples(self):
        query = f"SELECT * WHERE {{ GRAPH <{self.uri}> {{ ?s ?p ?o }} }}"
        headers = {"Accept": "application/sparql-results+json"}
        result = httpx.post(self.query_url, data={"query": query}, headers=headers).json()
        return {
            normalise_triple(Triple(*(parse_binding(row[name]) for name in "spo")))
            for row in result["results"]["bindings"]
        }

    def edit_subject(self, subject, triples):
        change = updates.SubjectChange(str(subject), [f"{t.predicate} {t.object}" for t in triples])
        (request,) = updates.build_update_requests(NamedNode(self.uri), [change])
        authentication = httpx.DigestAuth("dba", "dba")
        httpx.post(
            self.update_url, data={"update": request}, auth=authentication
        ).raise_for_status()


@pytest.fixture(scope="module", params=["oxigraph", "virtuoso"])
def endpoints(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp(request.param)
    if request.param == "oxigraph":
        with run_oxigraph(directory) as url:
            yield f"{url}/store", f"{url}/update", f"{url}/query", {}
    else:
        with run_virtuoso(directory) as url:
            credentials = {"REFLD_STORE_USER": "dba", "REFLD_STORE_PASSWORD": "dba"}
            yield f"{url}-graph-crud-auth", f"{url}-auth", url, credentials


@pytest.fixture
def graph(endpoints, tmp_path):
    return GraphFixture(endpoints, tmp_path)


@pytest.mark.parametrize("value", OBJECTS, ids=lambda value: ascii(value.value[:20]))
def test_publish_difference_preserves_object(graph, value):
    triples = [create_triple("a", value)]
    assert graph.publish_triples(triples) is None
    assert graph.publish_triples([*triples, create_triple("b", value)]) == 1, graph.warnings
    assert graph.publish_triples([create_triple("c", "x")]) == 3, graph.warnings


@pytest.mark.parametrize("seed", range(3))
def test_publish_difference_tracks_random_changes(graph, seed, monkeypatch):
    monkeypatch.setattr(updates, "MAX_REQUEST_TRIPLE_COUNT", 4)
    monkeypatch.setattr(updates, "MAX_REQUEST_SUBJECT_COUNT", 3)
    random, triples = Random(seed), [create_triple("constant", "x")]
    graph.publish_triples(triples)
    for _ in range(12):
        previous_triples = set(triples)
        triples = triples[:1] + [triple for triple in triples[1:] if random.random() < 0.8]
        triples += [
            create_triple(random.randrange(12), random.choice(OBJECTS), random.choice("pq"))
            for _ in range(random.randrange(10))
        ]
        expected_count = len({triple.subject for triple in previous_triples ^ set(triples)})
        if random.random() < 0.2:
            graph.edit_subject(triples[0].subject, [create_triple("constant", "y")])
            expected_count = None
        shuffled_triples = random.sample(triples + triples[:2], len(triples + triples[:2]))
        assert graph.publish_triples(shuffled_triples) == expected_count, graph.warnings


def test_publish_difference_splits_large_change(graph):
    triples = [create_triple(index, "x") for index in range(450)]
    graph.publish_triples(triples)
    assert graph.publish_triples([create_triple("a", str(index)) for index in range(2500)]) == 451


@pytest.mark.parametrize("edited_years", [[], ["2002"], ["2001", "2002"]])
def test_publish_difference_restores_edited_graph(graph, edited_years):
    def create_triples(years):
        return [create_triple("a", Literal(y, datatype=NamedNode(f"{XSD}gYear"))) for y in years]

    triples = create_triples(["2001"])
    graph.publish_triples(triples)
    graph.edit_subject(triples[0].subject, create_triples(edited_years))
    assert graph.publish_triples(triples) is None
    assert "has changed" in graph.warnings[0]
    assert graph.publish_triples(triples) == 0


@pytest.mark.parametrize("content", [None, b"", b"not a database" * 100])
def test_publish_difference_recovers_from_lost_snapshot(graph, content):
    graph.publish_triples([create_triple("a", "x")])
    (path,) = graph.state_directory.glob("published-*")
    path.unlink()
    if content is not None:
        path.write_bytes(content)
    assert graph.publish_triples([create_triple("b", "x")]) is None
    assert graph.publish_triples([create_triple("c", "x")]) == 2


def test_publish_difference_falls_back_after_refused_update(graph):
    graph.publish_triples([create_triple("a", "x")])
    assert graph.publish_triples([create_triple("a", "y")], graph.query_url) is None
    assert "the store answered" in graph.warnings[0]


def test_publish_difference_detects_lost_request(graph, monkeypatch):
    graph.publish_triples([create_triple(name, "x") for name in "ab"])
    monkeypatch.setattr(updates, "MAX_REQUEST_SUBJECT_COUNT", 1)
    monkeypatch.setattr(
        publisher, "build_update_requests", lambda *a: list(updates.build_update_requests(*a))[1:]
    )
    assert graph.publish_triples([create_triple(name, "y") for name in "ab"]) is None
    assert "checksum" in graph.warnings[0]


def test_publish_difference_verifies_count_without_checksum(graph):
    graph.use_checksum = False
    assert graph.publish_triples([create_triple("a", "x")]) is None
    triples = [create_triple("a", "y")]
    assert graph.publish_triples(triples) == 1
    assert graph.publish_triples(triples) == 0
    graph.edit_subject(triples[0].subject, [])
    assert graph.publish_triples(triples) is None


@pytest.mark.parametrize("use_checksum", [True, False])
def test_publish_difference_recovers_from_interruption(graph, monkeypatch, use_checksum):
    graph.use_checksum = use_checksum

    def interrupt_requests(*arguments):
        yield next(updates.build_update_requests(*arguments))
        raise KeyboardInterrupt

    triples = [create_triple(name, "x") for name in "ab"]
    graph.publish_triples(triples)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(updates, "MAX_REQUEST_SUBJECT_COUNT", 1)
        patch.setattr(publisher, "build_update_requests", interrupt_requests)
        graph.publish_triples([create_triple(name, "y") for name in "ab"])
    assert graph.publish_triples(triples) is None


def test_publish_difference_sends_blank_nodes_as_whole_graph(graph):
    triples = [create_triple("a", "x")]
    graph.publish_triples(triples)
    serialize([*triples, create_triple("a", BlankNode())], graph.path, RdfFormat.N_TRIPLES)
    options = publisher.UpdateOptions(graph.update_url, graph.state_directory)
    assert publisher.publish_difference(
        graph.path, graph.store_url, graph.uri, graph.environment, options, graph.warnings.append
    ) == (2, None)
    assert graph.publish_triples(triples) is None


def test_publish_difference_rejects_empty_file(graph):
    graph.publish_triples([create_triple("a", "x")])
    with pytest.raises(RefldError, match="no triples"):
        graph.publish_triples([])
    assert len(graph.fetch_triples()) == 1


def test_snapshot_is_private_and_omits_removed_subjects(graph):
    triples = [create_triple("public", "literal-text")]
    graph.publish_triples([*triples, create_triple("withheld", "x")])
    assert graph.publish_triples(triples) == 1
    (path,) = graph.state_directory.glob("published-*")
    content = path.read_bytes()
    assert [text in content for text in (b"public", b"withheld", b"literal-text")] == [1, 0, 0]
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600


def test_publish_command_sends_difference_of_converted_papers(graph, tmp_path):
    arguments = (graph.store_url, "--graph", graph.uri, "--update-endpoint", graph.update_url)
    output_path = tmp_path / "out.ttl"
    for numbers, expected_text in (([1, 2], "whole graph sent"), ([3], "subjects updated")):
        papers_directory = write_text_papers(tmp_path / "papers", numbers)
        assert (
            run_refld("convert", papers_directory, "-o", output_path, "--contexts").returncode == 0
        )
        process = run_refld("publish", output_path, *arguments, env=os.environ | graph.environment)
        assert (process.returncode, "warning" in process.stderr) == (0, False), process.stderr
        assert expected_text in process.stderr
        assert graph.fetch_triples() == set(map(normalise_triple, parse(path=output_path)))


def test_build_update_requests_survives_early_codepoint_decoding():
    """rdflib decodes codepoint escapes before it parses a request, as SPARQL 1.1 specifies."""
    text = '\\u0022 \\U00000022 \\\\u0041 "'
    change = updates.SubjectChange("<urn:s>", [f"<urn:p> {Literal(text)}"])
    (request,) = updates.build_update_requests(NamedNode("urn:g"), [change])
    dataset = rdflib.Dataset()
    dataset.update(request)
    assert [str(value) for value in dataset.graph(rdflib.URIRef("urn:g")).objects()] == [text]
