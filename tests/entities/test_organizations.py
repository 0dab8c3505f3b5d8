"""Tests of institutions, organisation nodes and their links to ROR."""

import gzip
import json
import random
from pathlib import Path

import pytest
from rdflib import FOAF, OWL, RDF, Graph, Namespace
from support.cli import read_json_lines, run_refld
from support.records import RunHistory, build_graph, make_paper, serialise_dataset

from refld.linking.affiliations import AffiliationResolver
from refld.matching.institutions import find_institutions
from refld.matching.organization_names import resolve_organizations
from refld.rdf.terms import PREFIXES
from refld.records.works import Affiliation, AgentName, Work
from refld.review import DecisionSet, EntityName
from refld.review.decision_types import MergeEntitiesDecision

REFLD, SWRC = Namespace(PREFIXES["refld"]), Namespace(PREFIXES["swrc"])
INSTITUTION_QUERY = (Path(__file__).parents[2] / "examples" / "by-institution.rq").read_text()
AFFILIATIONS = (
    "Department of Tides, University of Northaven, Leith, UK",
    "School of Biology, Univ. of Northaven, 12 Quay Street, Leith, UK",
    "Northaven University, Boston, USA",
    "Institute of Botany, Southmere University, Lund, Sweden",
    "The University of Northaven",
)
JATS_TEMPLATE = """<article><front><article-meta><title-group><article-title>{title}</article-title>
</title-group><contrib-group><contrib contrib-type="author"><name><surname>{title}son</surname>
<given-names>Ann</given-names></name><aff>{affiliation}</aff></contrib></contrib-group>
</article-meta></front></article>"""


def make_affiliated_paper(name, affiliation):
    author = AgentName("Ann", f"{name.title()}quist", affiliations=(Affiliation(affiliation),))
    paper = make_paper(name, work=Work(authors=(author,), title=f"Paper {name}"))
    return AffiliationResolver().resolve_paper(paper)


def count_papers_by_institution(graph):
    rows = graph.query(INSTITUTION_QUERY)
    names = [str(row.institution) for row in rows]
    return {name: names.count(name) for name in names}


def make_ror_record(suffix, name, city, country):
    return {
        "id": f"https://ror.org/0{suffix}",
        "types": ["education"],
        "names": [{"value": name, "types": ["ror_display"]}],
        "locations": [{"geonames_details": {"name": city, "country_name": country}}],
    }


@pytest.mark.parametrize(
    ("text", "expected_names"),
    [
        (AFFILIATIONS[0], ["University of Northaven"]),
        ("Member, IEEE, Southmere University (SU), Lund, Sweden", ["Southmere University"]),
        ("University of Northaven, Coral Gables, USA", ["University of Northaven"]),
        ("北港大学 海洋学院, 青岛 266100", ["北港大学"]),
        ("University of Northaven Karl-Moser-Allee 51, Kiel", ["University of Northaven"]),
        (
            "Northaven University of Technology, Austria and Quay AG Österreich, Austria",
            ["Northaven University of Technology", "Quay AG Österreich"],
        ),
        ("12 Quay Street, 4021 Leith, UK\0", []),
    ],
)
def test_institution_excludes_department_and_address(text, expected_names):
    assert find_institutions(text) == expected_names


def test_organizations_with_different_uris_stay_apart():
    names = ["Harbour University"] * 3 + ["Austrian Tide Institute", "Australian Tide Institute"]
    labels = resolve_organizations(names, ["ror:1", "ror:2", None, None, None]).labels
    assert len(set(labels)) == 5


def test_institution_is_one_node_with_members():
    papers = [make_affiliated_paper(*pair) for pair in zip("abcde", AFFILIATIONS, strict=True)]
    graph = build_graph(RunHistory().update_papers(*papers).dataset)
    assert sorted(count_papers_by_institution(graph).values()) == [1, 1, 3]
    memberships = set(graph.subject_objects(FOAF.member))
    assert len(memberships) == 5
    assert memberships == {pair[::-1] for pair in graph.subject_objects(SWRC.affiliation)}


def test_merge_decision_redirects_organization():
    papers = [make_affiliated_paper(name, AFFILIATIONS[i]) for name, i in (("a", 0), ("b", 2))]
    history = RunHistory().update_papers(*papers)
    uris = {agent.uri for agent in history.dataset.iter_agents("organization/")}
    names = EntityName("University of Northaven"), EntityName("Northaven University")
    decision = MergeEntitiesDecision(entity="organization", names=names)
    history.update_papers(*papers, decisions=DecisionSet([decision]))
    (agent,) = history.dataset.iter_agents("organization/")
    assert len(agent.partner_uris) == 2
    assert history.successors == dict.fromkeys(uris - {agent.uri}, agent.uri)


@pytest.mark.parametrize("seed", range(5))
def test_organization_update_equals_rebuild(seed):
    generator, history = random.Random(seed), RunHistory()
    for _ in range(6):
        names = generator.sample("abcdefg", generator.randint(1, 6))
        papers = [make_affiliated_paper(name, generator.choice(AFFILIATIONS)) for name in names]
        rebuilt = history.copy_history().update_papers(*reversed(papers))
        content = serialise_dataset(history.update_papers(*papers).dataset)
        assert b"/member>" in content and content == serialise_dataset(rebuilt.dataset)


def test_ror_link_keeps_uris_and_separates_namesakes(tmp_path, monkeypatch):
    monkeypatch.setenv("REFLD_CACHE", str(tmp_path / "cache"))
    (papers := tmp_path / "papers").mkdir()
    texts = *AFFILIATIONS[:2], "Department of Art, University of Northaven, Hobart, Australia"
    for title, text in zip(("Moss", "Silt", "Dunes"), texts, strict=True):
        (papers / f"{title}.xml").write_text(JATS_TEMPLATE.format(title=title, affiliation=text))
    records = [
        make_ror_record("uk", "University of Northaven", "Leith", "United Kingdom"),
        make_ror_record("au", "University of Northaven", "Hobart", "Australia"),
        {"id": "https://ror.org/0bad", "names": 3},
    ]
    (dump := tmp_path / "ror.json.gz").write_bytes(gzip.compress(json.dumps(records).encode()))
    output = tmp_path / "out.ttl"
    run_refld("convert", papers, "-o", output)
    (old_uri,) = Graph().parse(output).subjects(RDF.type, FOAF.Organization)
    assert "1 malformed" in run_refld("convert", papers, "-o", output, "--link", dump).stderr
    graph = Graph().parse(output)
    assert str(graph.value(old_uri, OWL.sameAs)) == "https://ror.org/0uk"
    assert len(set(graph.subjects(RDF.type, FOAF.Organization))) == 2
    content = output.read_bytes()
    run_refld("convert", papers, "-o", output, "--link", dump, "--state", tmp_path / "new-state")
    assert output.read_bytes() == content
    run_refld("convert", papers, "-o", tmp_path / "out.jsonl", "--link", dump)
    (affiliation,) = read_json_lines(tmp_path / "out.jsonl")[0]["authors"][0]["affiliations"]
    assert affiliation["same_as"] == ["https://ror.org/0au"]
