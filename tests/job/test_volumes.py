"""Tests that a volume passes through a job as several papers."""

import shutil

import pytest
from rdflib import DCTERMS, OWL, RDF, Graph, Literal, Namespace, URIRef
from support.cli import read_json_lines
from support.exports import make_dublin_core, write_files
from support.pdf_builder import draw_pdf
from support.volumes import TITLES, VOLUME_TITLE, lay_out_contribution, make_edited_book

from refld import RefldError, Settings, convert, convert_to_file
from refld.job.input_records import open_results_table
from refld.job.volumes import join_contributions
from refld.rdf.terms import PREFIXES
from refld.settings import ProceedingsSettings
from refld.storage.database import open_database
from refld.workers.protocol import deserialise_paper, serialise_paper

SETTINGS = Settings(jobs=1)
SWC, SWRC, DC = (Namespace(PREFIXES[name]) for name in ("swc", "swrc", "dc"))


@pytest.fixture
def directory(tmp_path):
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers" / "book.pdf").write_bytes(make_edited_book())
    return tmp_path / "papers"


def convert_to_records(directory, settings=SETTINGS):
    output = directory.parent / "out.jsonl"
    return convert_to_file([directory], output, settings), read_json_lines(output)


def convert_to_graph(directory, settings=SETTINGS, **options):
    convert_to_file([directory], directory.parent / "out.ttl", settings, **options)
    return Graph().parse(directory.parent / "out.ttl")


def write_item(directory, *fields):
    fields = ("title", "Coastal Essays"), ("identifier", "hdl:1721/7"), *fields
    write_files(directory, {"dublin_core.xml": make_dublin_core(*fields), "contents": "book.pdf"})


def test_convert_writes_contributions_as_parts_of_volume(directory):
    report, records = convert_to_records(directory)
    assert [record["title"] for record in records] == list(TITLES[:3])
    assert [paper.file_pages for paper in report.papers] == [(2, 3), (4, 5), (6, 7)]
    assert (report.statuses, report.references) == ({"ok": 3}, 18)
    graph, volume = convert_to_graph(directory), URIRef(records[0]["part_of"]["uri"])
    venue = graph.value(volume, OWL.sameAs)
    assert set(graph.subjects(SWC.isPartOf, venue)) == {URIRef(r["uri"]) for r in records}
    assert graph.value(volume, DC.title) == Literal(VOLUME_TITLE)
    assert len(set(graph.objects(volume, SWRC.editor))) == 2
    assert graph.value(volume, SWRC.cite) is None
    papers = convert(directory, SETTINGS).dataset.iter_papers()
    assert [paper.volume_uri for paper in papers] == [str(volume)] * 3


def test_convert_writes_volume_to_bibtex_as_book(directory):
    convert_to_file([directory], output := directory.parent / "out.bib", SETTINGS)
    assert "@book{voss" in output.read_text(encoding="utf-8")


def test_convert_applies_repository_record_to_volume(directory):
    write_item(directory, ("date.issued", "2011"))
    _, records = convert_to_records(directory)
    assert [(r["title"], r["year"], r["known_as"], r["container"]) for r in records] == [
        (title, 2011, [], "Coastal Essays") for title in TITLES[:3]
    ]
    assert records[0]["part_of"]["known_as"][0].endswith("1721/7")


def test_convert_keeps_file_whole_if_its_record_is_a_thesis(directory):
    write_item(directory, ("type", "Thesis"))
    _, (record,) = convert_to_records(directory)
    assert (record["title"], len(record["references"])) == ("Coastal Essays", 18)


def test_convert_applies_proceedings_table(directory):
    proceedings = ProceedingsSettings("Proceedings of Coast 2011", 2011, event="Coast 2011")
    graph = convert_to_graph(directory, Settings(jobs=1, proceedings=proceedings))
    (venue,) = graph.subjects(SWC.relatedToEvent)
    (volume,) = graph.subjects(OWL.sameAs, venue)
    papers = list(graph.subjects(SWC.isPartOf, venue))
    assert [graph.value(paper, SWRC.booktitle) for paper in papers] == [
        Literal(proceedings.title)
    ] * 3
    assert list(graph.subjects(RDF.type, SWRC.Proceedings)) == [venue] != [volume]
    assert graph.value(venue, DCTERMS.isPartOf)


def test_convert_marks_copies_of_volume_and_of_contribution_as_duplicates(directory):
    shutil.copy(directory / "book.pdf", directory / "copy.pdf")
    (directory / "single.pdf").write_bytes(draw_pdf(*lay_out_contribution(1)))
    report, records = convert_to_records(directory)
    assert (report.statuses, report.references) == ({"ok": 3, "duplicate": 4}, 18)
    assert len({record["uri"] for record in records}) == 3


def test_convert_keeps_contributions_of_unreadable_volume_as_stale(directory):
    _, expected = convert_to_records(directory)
    (directory / "book.pdf").write_bytes(b"%PDF-1.4 damaged")
    report, actual = convert_to_records(directory)
    assert (report.statuses, report.references) == ({"stale": 3}, 18)
    assert [record["uri"] for record in actual] == [record["uri"] for record in expected]


def test_convert_withholds_all_contributions_of_withheld_volume(directory):
    write_item(directory)
    convert_to_graph(directory)
    convert_to_records(directory)
    write_item(directory, ("rights", "embargoedAccess"))
    report, records = convert_to_records(directory)
    assert [record["status"] for record in records] == ["withheld"]
    assert (len(report.changes.withheld), report.changes.removed) == (4, [])
    assert not set(convert_to_graph(directory).objects(None, DC.title))
    assert b"Herons" not in (directory.parent / ".refld" / "state.sqlite").read_bytes()


def test_convert_refuses_to_drop_volume(directory):
    (directory / "single.pdf").write_bytes(draw_pdf(*lay_out_contribution(3)))
    convert_to_records(directory)
    (directory / "book.pdf").unlink()
    with pytest.raises(RefldError, match="would drop 4 of its 5 papers"):
        convert_to_records(directory)


@pytest.mark.parametrize("is_state_lost", [False, True])
def test_convert_keeps_uris_when_volume_gains_a_paper(directory, is_state_lost):
    _, expected = convert_to_records(directory)
    if is_state_lost:
        shutil.rmtree(directory.parent / ".refld")
    (directory / "book.pdf").write_bytes(make_edited_book(4))
    _, actual = convert_to_records(directory)
    assert [(r["uri"], r["part_of"]["uri"]) for r in actual[:3]] == [
        (r["uri"], r["part_of"]["uri"]) for r in expected
    ]


def test_convert_loses_no_uri_when_file_is_split_or_joined(directory):
    def convert_with_result(result, name, **options):
        with open_database(directory.parent / ".refld", 0, print) as database:
            open_results_table(database)[key] = serialise_paper(result)
            database.commit_changes()
        # A new name makes the job load the result again, as a new release does.
        next(directory.iterdir()).rename(directory / name)
        return convert_to_graph(directory, **options)

    split_graph = convert_to_graph(directory)
    with open_database(directory.parent / ".refld", 0, print) as database:
        ((key, payload),) = open_results_table(database).iter_rows()
    volume = deserialise_paper(payload)
    joined_graph = convert_with_result(join_contributions(volume), "a.pdf", confirm_drop=True)
    (paper,) = set(joined_graph.subjects(SWRC.cite))
    graph = convert_with_result(volume, "b.pdf")
    assert len(set(graph.subjects(SWC.isPartOf, graph.value(paper, OWL.sameAs)))) == 3
    assert set(graph.objects(None, SWRC.cite)) == set(joined_graph.objects(paper, SWRC.cite))
    old_references = [node for node in set(joined_graph.subjects()) if "/reference/" in node]
    text_property = URIRef(PREFIXES["c4o"] + "hasContent")
    old_texts = {node: joined_graph.value(node, text_property) for node in old_references}
    old_texts = {node: text for node, text in old_texts.items() if text}
    successors = {node: graph.value(node, DCTERMS.isReplacedBy) for node in old_texts}
    assert len(set(successors.values())) == 18
    assert {node: graph.value(new, text_property) for node, new in successors.items()} == old_texts
    shutil.rmtree(directory.parent / ".refld")
    assert set(convert_to_graph(directory)) == set(graph)
    for before, after in ((split_graph, joined_graph), (joined_graph, graph)):
        publications = {node for node in before.subjects() if "/publication/" in node}
        assert publications <= set(after.subjects())
