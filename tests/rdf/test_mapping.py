"""Tests of the mapping from datasets to RDF."""

from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from pyshacl import validate
from rdflib import DCTERMS, RDF, BNode, Graph, Literal, Namespace, URIRef
from support.records import (
    MOSS,
    SILT,
    TIDES,
    RunHistory,
    build_graph,
    make_names,
    make_paper,
    make_reference,
    serialise_dataset,
)

import refld
from refld.rdf.terms import PREFIXES, parse_external_uri
from refld.records.links import LinkCandidate, LinkResult
from refld.records.papers import PaperDetails
from refld.records.references import CitationLabels, Mention
from refld.records.works import Affiliation, AgentName, Institution, Work
from refld.settings import DatasetDescription, ProceedingsSettings, Settings

BIBO, C4O, DC, FOAF, OWL, REFLD, SWC, SWRC = (
    Namespace(PREFIXES[name])
    for name in ("bibo", "c4o", "dc", "foaf", "owl", "refld", "swc", "swrc")
)
SYNTAXES = {".ttl": "turtle", ".nt": "nt", ".rdf": "xml", ".jsonld": "json-ld"}
SICI = "https://doi.org/10.5555/(SICI)1:2<3::AID-X>4.0.CO;2 #"

AFFILIATION = Affiliation("Quay, Leith", institutions=(Institution("Quay"),))
AUTHOR = AgentName("Ann", "Lund", affiliations=(AFFILIATION,))
DETAILS = PaperDetails(
    abstract='Walls are "damp".',
    keywords=("moss", "walls"),
    subjects=("Botany", "moss"),
    language="en",
    license="https://creativecommons.org/licenses/by/4.0/",
    advisors=make_names("Ida Voss"),
    full_text_url="https://o.example/a.pdf",
)


def load_ontology(name):
    return Graph().parse(data=(files("refld.ontologies") / name).read_bytes(), format="turtle")


class FakeLinkSource:
    name, version, ttl_seconds = "catalogue", "1", 0

    def link_works(self, works, texts):
        outcomes = {TIDES.title: "linked", MOSS.title: "ambiguous"}
        record = LinkCandidate(SICI, "A record", 0.97, ("same title", "same year"))
        return [
            LinkResult(self.name, outcomes.get(work.title, "no-match"), (record,)) for work in works
        ]


@pytest.fixture(scope="module")
def full_history():
    """Return a `RunHistory` whose dataset uses every term of the refld vocabulary."""
    volume = ProceedingsSettings(
        "Proceedings of Moss 2020", 2020, "https://o.example/p", "Moss 2020"
    )
    run_settings = Settings(
        dataset=DatasetDescription("Moss", "https://o.example/cc"), proceedings=volume
    )
    citing_work = Work(
        "conference-paper", (AUTHOR,), title="Walls", container=volume.title, year=2020
    )
    labels = CitationLabels("method", 0.97, "negative", 0.6, sure_labels=("method",))
    mention = Mention("[1]", 'It is "wet"\x0b [1].', "Methods", 2, labels)
    chapter = Work(
        "chapter",
        (AgentName(name="WHO"),),
        True,
        make_names("E. Ott"),
        make_names("T. Rand"),
        "Damp <walls> & \\ more",
        "A Book",
        publisher="Quay",
    )
    thesis = Work(
        "thesis",
        make_names("G. Hale"),
        title="Ferns",
        organization="Northaven University",
        url="http://x.example/a b",
    )
    ibid = make_reference(
        Work(), "Ibid.", short_form=True, refers_to=0, in_note=True, marker="3", page=2
    )
    first = make_paper(
        "a",
        make_reference(TIDES, mentions=(mention, mention)),
        MOSS,
        chapter,
        thesis,
        ibid,
        Work("legal-case", title="Roe v. Fenn", year=2001, month=5, court="HR", ecli="ECLI:NL:X"),
        work=citing_work,
        details=DETAILS,
    )
    by_doi = make_paper("b", Work(doi="10.5555/silt"), SILT)
    history = RunHistory(run_settings).update_papers(
        replace(first, references=(*first.references, make_reference(Work(), "x"))), by_doi
    )
    merging_paper = make_paper("c", replace(SILT, doi="10.5555/silt"))
    return history.update_papers(first, by_doi, merging_paper, sources=[FakeLinkSource()])


def test_graph_conforms_to_shapes(full_history):
    conforms, _, text = validate(
        build_graph(full_history.dataset), shacl_graph=load_ontology("shapes.ttl")
    )
    assert conforms, text


def test_shapes_reject_missing_citation(full_history):
    graph = build_graph(full_history.dataset)
    graph.remove((URIRef(full_history.citing_papers["a"].uri), SWRC.cite, None))
    assert not validate(graph, shacl_graph=load_ontology("shapes.ttl"))[0]


def test_vocabulary_declares_exactly_the_used_terms(full_history):
    graph = build_graph(full_history.dataset)
    used_terms = {*graph.predicates(), *graph.objects(None, RDF.type)}
    declared_terms = set(load_ontology("refld.ttl").subjects())
    assert {term for term in used_terms if term in REFLD} == {
        term for term in declared_terms if term in REFLD
    }


@pytest.mark.parametrize("extension", SYNTAXES)
def test_serialisation_equals_to_graph(full_history, extension):
    graph = Graph().parse(
        data=serialise_dataset(full_history.dataset, extension), format=SYNTAXES[extension]
    )
    assert set(graph) == set(refld.to_graph(full_history.dataset))
    assert not any(isinstance(node, BNode) for node in graph.all_nodes())


def test_serialisation_has_no_duplicate_triples(full_history):
    triples = serialise_dataset(full_history.dataset).splitlines()
    assert len(triples) == len(set(triples))


def test_work_uses_swrc_properties(full_history):
    graph, work = build_graph(full_history.dataset), URIRef(full_history.get_cited_work("a").uri)
    assert (URIRef(full_history.citing_papers["a"].uri), SWRC.cite, work) in graph
    assert graph.value(work, RDF.type) == SWRC.Article
    assert graph.value(work, SWRC.year) == Literal("2004")
    assert graph.value(work, SWRC.journal) == Literal("Coastal Notes")
    authors = graph.value(work, BIBO.authorList)
    names = [graph.value(graph.value(authors, RDF[f"_{n}"]), FOAF.name) for n in (1, 2)]
    assert names == [Literal("A. Roe"), Literal("B. Fenn")]


def test_paper_has_abstract_subjects_and_license(full_history):
    graph, paper = build_graph(full_history.dataset), URIRef(full_history.citing_papers["a"].uri)
    assert graph.value(paper, SWRC.abstract) == Literal(DETAILS.abstract)
    assert set(map(str, graph.objects(paper, DC.subject))) == {"moss", "walls", "Botany"}
    assert graph.value(paper, DCTERMS.license) == URIRef(DETAILS.license)
    assert graph.value(paper, DC.rights) is None


def test_same_as_is_written_only_for_linked_work(full_history):
    graph = build_graph(full_history.dataset)
    linked, ambiguous = (
        URIRef(full_history.get_cited_work("a", position).uri) for position in (0, 1)
    )
    assert str(graph.value(linked, OWL.sameAs)).startswith("https://doi.org/10.5555/(SICI)1:2%3C3")
    assert graph.value(ambiguous, OWL.sameAs) is None
    assert graph.value(graph.value(ambiguous, REFLD.link), REFLD.outcome) == Literal("ambiguous")


def test_proceedings_link_to_event(full_history):
    graph = build_graph(full_history.dataset)
    volume = graph.value(URIRef(full_history.citing_papers["a"].uri), SWC.isPartOf)
    assert graph.value(volume, OWL.sameAs) == URIRef("https://o.example/p")
    assert graph.value(graph.value(volume, SWC.relatedToEvent), RDF.type) == SWC.ConferenceEvent


def test_only_sure_labels_become_cito_properties(full_history):
    graph, paper = build_graph(full_history.dataset), full_history.citing_papers["a"]
    predicates = set(graph.predicates(URIRef(paper.uri), URIRef(paper.cited_uris[0])))
    cito = Namespace(PREFIXES["cito"])
    assert predicates == {SWRC.cite, cito.cites, cito.usesMethodIn}


def test_mentions_are_counted(full_history):
    graph = build_graph(full_history.dataset)
    assert (
        len(
            set(
                graph.subjects(
                    C4O.denotes, URIRef(full_history.citing_papers["a"].reference_uris[0])
                )
            )
        )
        == 2
    )
    assert [count.value for count in graph.objects(None, REFLD.mentionCount)] == [2]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.text(min_size=1), st.sampled_from(sorted(SYNTAXES)))
def test_serialisation_escapes_arbitrary_text(text, extension):
    def count_triples(title):
        work = Work("book", title=title, volume=title, url=title)
        dataset = RunHistory().update_papers(make_paper("a", make_reference(work, title))).dataset
        return len(
            Graph().parse(data=serialise_dataset(dataset, extension), format=SYNTAXES[extension])
        )

    assert count_triples(text) == count_triples("plain")


@pytest.mark.parametrize("uri", ["", "no scheme", "1721/5"])
def test_parse_external_uri_rejects_invalid_uri(uri):
    assert parse_external_uri(uri) is None
