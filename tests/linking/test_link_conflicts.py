import json

import pytest
from msgspec.structs import replace
from support.linking import TIDES, link_works

from refld import api
from refld.records.works import AgentName
from refld.settings import Settings

CITED = f"J. Roe, P. Moller. {TIDES.title}."
ITEM = {"title": TIDES.title, "author": [{"family": "Roe"}, {"family": "Moller"}]}
JOURNAL = ITEM | {
    "id": "https://a.example/journal",
    "type": "article-journal",
    "container-title": "Journal of Coasts",
    "issued": "2004",
}
PAPER = JOURNAL | {
    "id": "https://a.example/paper",
    "type": "paper-conference",
    "container-title": "Proceedings of the Conference on Marsh Birds",
}
POSTER = PAPER | {
    "id": "https://a.example/poster",
    "container-title": "Posters of the Conference on Marsh Birds",
}
DOG_FOOD_PREFIXES = """
    @prefix : <http://data.semanticweb.org/conference/> .
    @prefix dc: <http://purl.org/dc/elements/1.1/> .
    @prefix ical: <http://www.w3.org/2002/12/cal/ical#> .
    @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
    @prefix swc: <http://data.semanticweb.org/ns/swc/ontology#> .
    @prefix swrc: <http://swrc.ontoware.org/ontology#> .
"""


@pytest.fixture
def convert(tmp_path, monkeypatch):
    """Return a function that links texts to one source for each CSL item, and returns the works."""
    monkeypatch.setenv("REFLD_CACHE", str(tmp_path))

    def convert_texts(texts, *items):
        paths = [tmp_path / f"{index}.json" for index in range(len(items))]
        for path, item in zip(paths, items, strict=True):
            path.write_text(json.dumps([item]))
        dataset = api.convert_strings(texts, Settings(link=tuple(map(str, paths)))).dataset
        (paper,) = dataset.iter_papers()
        return [dataset.publications[uri] for uri in paper.cited_uris]

    return convert_texts


@pytest.mark.parametrize("items", [(JOURNAL, PAPER), (PAPER, JOURNAL), (POSTER, PAPER)])
def test_contradicting_sources_give_no_link(convert, items):
    (work,) = convert([f"{CITED} 2004."], *items)
    assert [link.outcome for link in work.links] == ["ambiguous", "ambiguous"]
    assert f"contradicts {items[1]['id']} in 1.json" in work.links[0].candidates[0].reasons


@pytest.mark.parametrize(
    ("venue", "expected"),
    [
        ("Journal of Coasts 7(2)", JOURNAL),
        ("In Proc. Conference on Marsh Birds", PAPER),
        ("In Poster Proceedings of the Conference on Marsh Birds", POSTER),
    ],
)
def test_cited_venue_selects_one_of_several_sources(convert, venue, expected):
    (work,) = convert([f"{CITED} {venue}, 2004."], POSTER, JOURNAL, PAPER)
    assert work.linked_uris == [expected["id"]]


def test_agreeing_sources_give_two_links_and_missing_identifiers(convert):
    texts = [f"{CITED} Journal of Coasts, 2004."]
    (work,) = convert(texts, JOURNAL, JOURNAL | {"DOI": "10.5555/a", "PMID": 12})
    assert work.linked_uris == [JOURNAL["id"], "https://doi.org/10.5555/a"]
    assert (work.work.doi, work.work.pmid, work.uri) == ("10.5555/a", "12", convert(texts)[0].uri)
    has_reason = [
        "source of the DOI 10.5555/a" in link.candidates[0].reasons for link in work.links
    ]
    assert has_reason == [False, True]


def test_record_without_year_or_venue_is_not_linked(convert):
    (work,) = convert([f"{CITED} Journal of Coasts, 2004."], ITEM | {"URL": JOURNAL["id"]})
    assert not work.linked_uris
    assert "the record has no year, venue or page" in work.links[0].candidates[0].reasons


def test_record_does_not_merge_two_versions(convert):
    texts = [
        f"{CITED} {venue}, 2004." for venue in ("Journal of Coasts 7(2)", "In Proc. Marsh Birds")
    ]
    first, second = convert(texts, ITEM | {"id": JOURNAL["id"], "issued": "2004"})
    assert first.uri != second.uri
    assert [work.links[0].outcome for work in (first, second)] == ["ambiguous", "ambiguous"]


def test_record_merges_references_without_common_values(convert):
    texts = [f"{CITED} 2004.", "doi:10.5555/a"]
    assert len({work.uri for work in convert(texts)}) == 2
    assert len({work.uri for work in convert(texts, JOURNAL | {"DOI": "10.5555/a"})}) == 1


@pytest.mark.parametrize(
    ("subject", "statements"),
    [
        (":a", 'swc:isPartOf :b . :b rdfs:label "Proceedings of CMB 2004"'),
        (":a", 'swc:isPartOf [ swc:relatedToEvent [ rdfs:label "CMB" ; ical:dtstart "2004-05" ] ]'),
        (":a", 'swc:relatedToEvent [ a swc:ConferenceEvent ; rdfs:label "CMB 2004" ]'),
        ("<http://data.semanticweb.org/conference/cmb/2004/a>", 'rdfs:comment ""'),
    ],
)
def test_record_takes_year_and_venue_from_proceedings_or_event(subject, statements, tmp_path):
    (path := tmp_path / "a.ttl").write_text(
        f'{DOG_FOOD_PREFIXES} {subject} a swrc:InProceedings ; dc:title "{TIDES.title}" ; '
        f'dc:creator "Jane Roe", "Per Moller" ; {statements} .'
    )
    cited = replace(TIDES, type="conference-paper", container="Proc. CMB")
    result, later_result = link_works(path, tmp_path, cited, replace(cited, year=2005))
    assert (result.outcome, later_result.outcome) == ("linked", "no-match")
    assert {"same year", "same venue"} <= set(result.candidates[0].reasons)


def test_dblp_disambiguation_page_is_not_a_person(tmp_path):
    (path := tmp_path / "a.ttl").write_text(
        f"""@prefix : <https://dblp.org/rdf/schema#> .
        <urn:roe> a :AmbiguousCreator .
        <urn:a> :title "{TIDES.title}" ; :doi <https://doi.org/10.48550/ARXIV.2104.01234> ;
            :hasSignature
            [ :signatureDblpName "Jane Roe" ; :signatureOrdinal 1 ; :signatureCreator <urn:roe> ],
            [ :signatureDblpName "Al Poe" ; :signatureOrdinal 2 ; :signatureCreator <urn:poe> ] ."""
    )
    cited = replace(TIDES, authors=(TIDES.authors[0], AgentName("A.", "Poe")), arxiv="2104.01234")
    (result,) = link_works(path, tmp_path, replace(cited, title=None))
    assert (result.outcome, result.candidates[0].authors) == ("linked", (None, "urn:poe"))
