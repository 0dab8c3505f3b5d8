"""Tests that journals, editions, events and series are each one node, with a stable URI."""

import random
from datetime import date
from importlib.resources import files

import pytest
from pyshacl import validate
from rdflib import DCTERMS, OWL, RDF, RDFS, XSD, Graph, Literal, Namespace
from support.records import RunHistory, build_graph, make_article, make_paper, serialise_dataset

from refld import Settings, convert_to_file
from refld.rdf.terms import PREFIXES
from refld.review import DecisionSet
from refld.review.decision_types import EntityName, MergeEntitiesDecision, SeparateEntitiesDecision
from refld.settings import ProceedingsSettings
from refld.uris.rdf_recovery import iter_rdf_history

BIBO, DC, FOAF, SWC, SWRC = (
    Namespace(PREFIXES[name]) for name in ("bibo", "dc", "foaf", "swc", "swrc")
)
UNLISTED_SERIES = "International Conference on Tidal Marsh Ecology"


def make_work(container, year=2013, work_type="conference-paper", **values):
    rng = random.Random(f"{container} {year} {work_type}")
    title, author = ("".join(rng.choices("abcdefghiklmnoprstu", k=k)) for k in (24, 8))
    values |= {"type": work_type, "container": container}
    return make_article(title, (f"A. {author.title()}",), year, **values)


def make_journal_work(container, **values):
    return make_work(container, work_type="article", **values)


def convert_works(*works, history=None, decisions=()):
    papers = [make_paper(work.title, work) for work in works]
    history = (history or RunHistory()).update_papers(*papers, decisions=DecisionSet(decisions))
    return build_graph(history.dataset)


def get_venue(graph, work):
    return graph.value(graph.value(None, DC.title, Literal(work.title)), SWC.isPartOf)


def get_series(graph, work):
    return graph.value(get_venue(graph, work), DCTERMS.isPartOf)


def assert_conforms(graph):
    shapes = Graph().parse(data=(files("refld.ontologies") / "shapes.ttl").read_text("utf-8"))
    conforms, _, text = validate(graph, shacl_graph=shapes)
    assert conforms, text


def test_edition_is_one_node_with_event_and_series():
    works = [
        make_work("ISWC'13"),
        make_work("The Semantic Web \u2013 ISWC 2013", 2014, "chapter"),
        make_work("12th Int. Semantic Web Conf."),
        make_work("Twelfth International Semantic Web Conference", None),
        make_work("ISWC", work_type="article"),
    ]
    earlier = make_work("Proc. of ISWC", 2012)
    graph = convert_works(*works, earlier)
    (venue,) = {get_venue(graph, work) for work in works}
    assert venue != get_venue(graph, earlier)
    assert graph.value(graph.value(venue, SWC.relatedToEvent), RDFS.label) == Literal("ISWC 2013")
    (series,) = graph.subjects(RDF.type, BIBO.Series)
    assert series == get_series(graph, earlier) == graph.value(venue, DCTERMS.isPartOf)
    assert graph.value(series, DC.title) == Literal("International Semantic Web Conference")
    assert_conforms(graph)


@pytest.mark.parametrize(
    "titles",
    [
        (UNLISTED_SERIES, "Proc. ICTME", "3rd Int. Conf. Tidal Marsh Ecol."),
        (f"{UNLISTED_SERIES} (MarshEco)", "MarshEco", f"Proceedings of the {UNLISTED_SERIES}"),
        ("European Semantic Web Conference", "Extended Semantic Web Conference (ESWC)", "ESWC"),
        ("Proceedings ofEMNLP", "EMNLP-CoNLL", "Empirical Methods in Natural Language Processing"),
    ],
)
def test_series_joins_names_and_acronyms(titles):
    works = [make_work(title, 2000 + index) for index, title in enumerate(titles)]
    graph = convert_works(*works)
    (series,) = {get_series(graph, work) for work in works}
    assert series


@pytest.mark.parametrize(
    "title",
    [
        "European Semantic Web Conference",
        "International Semantic Web Workshop",
        "ISWC 2013 Workshops",
        "ISWC Workshop on Semantic Web Services",
        "Workshop on Semantic Web Services, ISWC 2013",
        "Workshop on Marsh Data, co-located with the 12th International Semantic Web Conference",
        "MarshData@ISWC",
        "Proc. ISWC-MARSH",
        "International Symposium on Wearable Computers (ISWC)",
    ],
)
def test_series_excludes_other_meeting(title):
    host, other = make_work("12th International Semantic Web Conference"), make_work(title)
    graph = convert_works(host, other)
    assert get_series(graph, other) not in (None, get_series(graph, host))


@pytest.mark.parametrize("work_type", ["article", "conference-paper"])
@pytest.mark.parametrize(
    "title", ["Lecture Notes in Computer Science", "CEUR Workshop Proceedings"]
)
def test_book_series_is_no_series_or_journal(title, work_type):
    graph = convert_works(work := make_work(title, 2013, work_type, volume="812"))
    assert get_venue(graph, work)
    assert not {BIBO.Series, BIBO.Journal} & set(graph.objects(None, RDF.type))


def test_book_series_does_not_join_conferences():
    works = [
        make_work(f"{name} 2013, Lecture Notes in Computer Science") for name in ("TME", "WLD")
    ]
    graph = convert_works(*works)
    assert len({get_series(graph, work) for work in works}) == 2


def test_book_number_joins_motto_to_edition():
    values = {"series": "LNCS", "volume": "7295"}
    works = make_work("ESWC 2013", **values), make_work("Big Data", 2013, "chapter", **values)
    graph = convert_works(*works)
    assert get_venue(graph, works[0]) == get_venue(graph, works[1])


def test_mistyped_journal_joins_journal():
    works = make_work("Proc. Marsh Endow."), make_journal_work("Proc. Marsh Endow.")
    graph = convert_works(*works)
    (journal,) = graph.subjects(RDF.type, BIBO.Journal)
    assert {get_venue(graph, work) for work in works} == {journal}


def test_law_report_has_no_venue():
    works = make_work("F.3d", work_type="legal-case"), make_journal_work("WLR", court="HL")
    works += (make_article("Roe v. Quay Harbour Board", (), container="F. Supp. 2d"),)
    assert not list(convert_works(*works).subject_objects(SWC.isPartOf))


def test_journal_is_one_node_with_listed_issn():
    titles = "Nucleic Acids Research", "Nucl. Acids Res."
    works = [*map(make_journal_work, titles), make_journal_work("NAR Online", issn="1362-4962")]
    graph = convert_works(*works)
    (journal,) = {get_venue(graph, work) for work in works}
    assert graph.value(journal, BIBO.issn) == Literal("1362-4962")
    assert list(convert_works(works[0]).objects(None, BIBO.issn)) == [Literal("0305-1048")]


@pytest.mark.parametrize(
    ("titles", "node_count"),
    [
        (("Journal of Tidal Marsh Research", "J. Tidal Marsh Res.", "JTMR"), 1),
        (("Marsh Review A", "Marsh Review B"), 2),
        (("Marsh Theory", "Journal of Marsh Theory"), 2),
        (("Marsh Physics", "Marsh Physiology", "Marsh Phys."), 3),
    ],
)
def test_unlisted_journals_are_counted(titles, node_count):
    graph = convert_works(*map(make_journal_work, titles))
    assert len(set(graph.subjects(RDF.type, BIBO.Journal))) == node_count


def test_ambiguous_abbreviation_is_likely_duplicate():
    history, titles = RunHistory(), ("Marsh Physics", "Marsh Physiology", "Marsh Phys.")
    convert_works(*map(make_journal_work, titles), history=history)
    duplicates = list(history.tables.related.venues.iter_duplicates())
    assert len(duplicates) == 2
    assert all(each.reasons and each.first != each.second for each in duplicates)


def test_merge_redirects_venue_event_and_series():
    history, works = RunHistory(), [make_work(UNLISTED_SERIES), make_work("MarshEco 2013")]
    before = convert_works(*works, history=history)
    after = convert_works(*works, make_work(f"{UNLISTED_SERIES} (MarshEco)"), history=history)
    for node_class in (SWRC.Proceedings, SWC.ConferenceEvent, BIBO.Series):
        (node,) = after.subjects(RDF.type, node_class)
        (retired,) = set(before.subjects(RDF.type, node_class)) - {node}
        assert after.value(retired, DCTERMS.isReplacedBy) == node
    assert_conforms(after)
    assert set(convert_works(*works, history=history)) == set(before)


def test_recovery_keeps_event_and_series_uris(tmp_path):
    history, works = RunHistory(), [make_work("MarshEco 2013")]
    convert_works(*works, history=history)
    works.append(make_work(f"{UNLISTED_SERIES} (MarshEco)"))
    expected = convert_works(*works, history=history)
    (output := tmp_path / "out.nt").write_bytes(serialise_dataset(history.dataset))
    recovered = RunHistory().import_history(*iter_rdf_history(output))
    assert set(convert_works(*works, history=recovered)) == set(expected)
    assert get_series(convert_works(*works), works[0]) != get_series(expected, works[0])


def test_decisions_merge_and_separate_venues():
    history = RunHistory()
    works = [make_work(t) for t in (UNLISTED_SERIES, "Wetland Symposium", "ICTME 2013")]
    names = [EntityName(work.container) for work in works]
    graph = convert_works(*works, history=history)
    assert get_venue(graph, works[0]) == get_venue(graph, works[2]) != get_venue(graph, works[1])
    decisions = [
        MergeEntitiesDecision("venue", tuple(names[:2])),
        SeparateEntitiesDecision("venue", (names[2],), (names[0],)),
    ]
    graph = convert_works(*works, history=history, decisions=decisions)
    assert get_venue(graph, works[0]) == get_venue(graph, works[1])
    assert get_series(graph, works[2]) != get_series(graph, works[0])
    editions = tuple(EntityName(work.container, "2013") for work in works[:2])
    graph = convert_works(*works, decisions=[MergeEntitiesDecision("venue", editions)])
    assert len({get_venue(graph, work) for work in works}) == 1
    assert_conforms(graph)


@pytest.mark.parametrize("seed", range(4))
def test_update_equals_rebuild(seed):
    rng, history = random.Random(seed), RunHistory()
    titles = (
        *(UNLISTED_SERIES, f"{UNLISTED_SERIES} (MarshEco)", "MarshEco", "ICTME", "Proceedings"),
        *("ISWC", "12th Int. Semantic Web Conf.", "Symposium on Wearable Computers (ISWC)"),
    )
    works = [make_work(title, year) for title in titles for year in (2013, 2014, None)]
    works += map(make_journal_work, ("Marsh Physics", "Marsh Physiology", "Marsh Phys.", "ICTME"))
    for _ in range(8):
        sample, rebuilt = rng.sample(works, rng.randint(4, 16)), history.copy_history()
        graph = convert_works(*sample, history=history)
        assert set(graph) == set(convert_works(*reversed(sample), history=rebuilt))
        for predicate in (SWC.isPartOf, SWC.relatedToEvent, DCTERMS.isPartOf):
            assert all(graph.value(node, RDF.type) for node in graph.objects(None, predicate))


def test_proceedings_settings_describe_volume_event_and_series(tmp_path):
    (directory := tmp_path / "papers").mkdir()
    for index, topic in enumerate(("Tides of the coast", "Moss on walls", "Silt in rivers")):
        (directory / f"{index}.txt").write_text(
            f"{topic}\n\nReferences\n\n[1] A. Roe. A study of {topic}. In Proc. Coast 2010, 2010.\n"
        )
    proceedings = ProceedingsSettings(
        "Proceedings of COAST 2011",
        editors=("Y. Wang", "Voss, Ada"),
        publisher="Quay Press",
        isbn="978-3-16-148410-0",
        doi="10.5555/coast",
        start_date=date(2011, 5, 2),
        end_date=date(2011, 5, 4),
        place="Bergen, Norway",
        series="Conference on Coastal Studies",
    )
    convert_to_file([directory], tmp_path / "out.ttl", Settings(jobs=1, proceedings=proceedings))
    graph = Graph().parse(tmp_path / "out.ttl")
    (volume,) = graph.subjects(BIBO.doi, Literal("10.5555/coast"))
    assert len(set(graph.subjects(SWC.isPartOf, volume))) == 3
    assert graph.value(volume, SWRC.year) == Literal("2011")
    assert graph.value(volume, SWRC.isbn) == Literal(proceedings.isbn)
    assert graph.value(graph.value(volume, SWRC.publisher), FOAF.name) == Literal("Quay Press")
    editors = set(graph.objects(volume, SWRC.editor))
    assert {str(graph.value(each, FOAF.name)) for each in editors} == {"Y. Wang", "Ada Voss"}
    assert editors == set(graph.objects(None, SWRC.editor))
    event, series = graph.value(volume, SWC.relatedToEvent), graph.value(volume, DCTERMS.isPartOf)
    assert graph.value(event, SWRC.endDate) == Literal("2011-05-04", datatype=XSD.date)
    assert graph.value(event, SWRC.location) == Literal("Bergen, Norway")
    assert graph.value(series, DC.title) == Literal(proceedings.series)
    assert len(set(graph.subjects(DCTERMS.isPartOf, series))) == 2
    assert_conforms(graph)


@pytest.mark.parametrize("parts", ["11", "12"])
def test_proceedings_with_uri_stay_one_node_if_source_has_parts(tmp_path, monkeypatch, parts):
    monkeypatch.setenv("REFLD_CACHE", str(tmp_path / "cache"))
    (directory := tmp_path / "papers").mkdir()
    rows, triples = ["file,title,authors"], []
    titles = "Tidal mixing in shallow northern estuaries", "Growth of moss on the walls of harbours"
    for index, (title, part) in enumerate(zip(titles, parts, strict=True)):
        (directory / f"{index}.txt").write_text(f"{title}\n\nIt cites nothing.\n")
        rows.append(f"{index}.txt,{title},Ada Fenwick")
        triples.append(
            f'<http://a.example/paper{index}> a <{SWRC.InProceedings}>; <{DC.title}> "{title}"; '
            f'<{DC.creator}> <http://a.example/ada>; <{SWRC.year}> "2011"; '
            f"<{SWC.isPartOf}> <http://a.example/part{part}> . "
            f'<http://a.example/part{part}> <{DC.title}> "Proceedings of COAST 2011" . '
            f'<http://a.example/ada> <{FOAF.name}> "Ada Fenwick" .'
        )
    (tmp_path / "papers.csv").write_text("\n".join(rows))
    (tmp_path / "dump.ttl").write_text("\n".join(triples))
    settings = Settings(
        jobs=1,
        link=tmp_path / "dump.ttl",
        metadata=tmp_path / "papers.csv",
        proceedings=ProceedingsSettings("Proceedings of COAST 2011", 2011, "http://b.example/v"),
    )
    assert convert_to_file([directory], tmp_path / "out.ttl", settings).linked == 2
    graph = Graph().parse(tmp_path / "out.ttl")
    (volume,) = graph.subjects(RDF.type, SWRC.Proceedings)
    expected_uris = {"http://b.example/v"} | (
        {"http://a.example/part1"} if parts == "11" else set()
    )
    assert set(map(str, graph.objects(volume, OWL.sameAs))) == expected_uris
