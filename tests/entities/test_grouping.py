"""Tests of clustering references and papers into works."""

import pytest
from msgspec.structs import replace
from support.records import (
    MOSS,
    SILT,
    TIDES,
    RunHistory,
    make_article,
    make_names,
    make_paper,
    make_reference,
)

from refld.entities.work_clusters import WorkCluster
from refld.entities.work_links import merge_linked_clusters
from refld.records.links import LinkCandidate, LinkResult
from refld.records.works import Work

CITING_WORK = make_article("A long title that only this one paper has", ("F. Lund",), 2020)


def test_clustering_shares_uri_and_fields_of_one_work():
    history = RunHistory().update_papers(
        make_paper("a", replace(TIDES, doi="10.5555/t")), make_paper("b", MOSS, TIDES)
    )
    assert (
        history.get_cited_work("a") == history.get_cited_work("b", 1) != history.get_cited_work("b")
    )
    assert history.get_cited_work("b", 1).work.doi == "10.5555/t"


def test_clustering_resolves_reference_to_input_paper():
    paper_work = Work(title=TIDES.title, authors=make_names("Ann Roe", "Bo Fenn"), year=2004)
    history = RunHistory().update_papers(
        make_paper("tides", MOSS, work=paper_work), make_paper("b", TIDES)
    )
    assert history.get_cited_work("b").uri == history.citing_papers["tides"].uri
    assert history.get_cited_work("b").work.authors == paper_work.authors
    assert history.get_cited_work("b").work.container == "Coastal Notes"


def test_clustering_omits_cited_page_of_book():
    book = Work("book", make_names("R. Wit"), title="Ledgers as Graphs", year=2011, first_page="34")
    history = RunHistory().update_papers(make_paper("a", book, TIDES))
    assert [history.get_cited_work("a", index).work.first_page for index in (0, 1)] == [None, "11"]


def test_short_form_cites_antecedent_or_separate_node():
    resolved = make_reference(Work(first_page="9"), "Ibid., 9.", short_form=True, refers_to=0)
    unresolved = replace(resolved, refers_to=None)
    history = RunHistory().update_papers(make_paper("a", MOSS, resolved, unresolved, unresolved))
    first, second, third, fourth = history.citing_papers["a"].cited_uris
    assert first == second
    assert len({first, third, fourth}) == 3
    assert history.get_cited_work("a").work == MOSS
    assert len(set(history.citing_papers["a"].reference_uris)) == 4


def test_deduplication_prefers_structured_format():
    pdf = make_paper("pdf", MOSS, SILT, work=CITING_WORK, same_as=("https://hdl.example/1",))
    history = RunHistory().update_papers(
        pdf, make_paper("xml", MOSS, SILT, TIDES, work=CITING_WORK, format="jats")
    )
    assert history.citing_papers["pdf"].paper.status == "duplicate"
    assert history.citing_papers["pdf"].paper.problem == "the same paper as xml.pdf"
    assert history.citing_papers["pdf"].uri == history.citing_papers["xml"].uri
    assert history.dataset.publications[history.citing_papers["xml"].uri].same_as == pdf.same_as


def test_deduplication_merges_record_files_without_distinct_references():
    record_fields = {"record": "7", "title": "Walls"}
    files = (
        make_paper("a", MOSS, **record_fields),
        make_paper("b", SILT, **record_fields),
        make_paper("cover", **record_fields),
    )
    history = RunHistory().update_papers(
        *files, make_paper("list", TIDES, format="list", **record_fields)
    )
    statuses = [citing_paper.paper.status for citing_paper in history.citing_papers.values()]
    assert statuses == ["ok", "ok", "duplicate", "duplicate"]


def test_deduplication_merges_identical_files():
    first = make_paper("a", MOSS, work=Work())
    history = RunHistory().update_papers(first, replace(first, file="b.pdf"))
    assert [citing_paper.paper.status for citing_paper in history.citing_papers.values()] == [
        "ok",
        "duplicate",
    ]
    assert len(history.dataset.publications) == 2


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (make_paper("a", MOSS, title="Editorial"), make_paper("b", SILT, title="Editorial")),
        (make_paper("a", title="Editorial"), make_paper("b", title="Editorial")),
        (
            make_paper("a", MOSS, SILT, title="Editorial"),
            make_paper("b", MOSS, SILT, TIDES, title="Editorial"),
        ),
        (
            make_paper("a", MOSS, SILT, work=CITING_WORK, same_as=("https://hdl.example/1",)),
            make_paper(
                "b", MOSS, SILT, TIDES, work=CITING_WORK, same_as=("https://hdl.example/2",)
            ),
        ),
        (
            make_paper("a", MOSS, SILT, work=CITING_WORK),
            make_paper("b", MOSS, SILT, work=replace(CITING_WORK, authors=make_names("G. Other"))),
        ),
        (make_paper("a", MOSS, work=CITING_WORK), make_paper("b", SILT, TIDES, work=CITING_WORK)),
        (
            make_paper("a", MOSS, work=replace(CITING_WORK, doi="10.5555/a")),
            make_paper("b", MOSS, work=replace(CITING_WORK, doi="10.5555/b")),
        ),
        (
            make_paper("a", MOSS, work=Work(title="Chapter on moss", doi="10.5555/book")),
            make_paper("b", SILT, work=Work(title="Chapter on silt", doi="10.5555/book")),
        ),
    ],
)
def test_deduplication_keeps_similar_distinct_papers(first, second):
    history = RunHistory().update_papers(first, second)
    assert history.citing_papers["a"].uri != history.citing_papers["b"].uri
    assert [len(history.citing_papers[name].cited_uris) for name in "ab"] == [
        len(first.references),
        len(second.references),
    ]


def test_assemble_dataset_includes_public_metadata_only_record():
    history = RunHistory().update_papers(
        make_paper("record", status="no-fulltext", work=CITING_WORK),
        make_paper("secret", status="withheld", work=TIDES),
        make_paper("broken", status="failed", work=Work()),
    )
    assert [name for name, citing_paper in history.citing_papers.items() if citing_paper.uri] == [
        "record"
    ]
    assert len(history.dataset.publications) == 1


def test_clustering_separates_year_suffixes_of_one_list():
    first, second = (replace(TIDES, year_suffix=letter) for letter in "ab")
    history = RunHistory().update_papers(make_paper("a", first, second), make_paper("b", first))
    assert history.get_cited_work("a", 0).uri != history.get_cited_work("a", 1).uri


def test_clustering_merges_year_suffixes_of_different_lists():
    first, second = (replace(TIDES, year_suffix=letter) for letter in "ab")
    history = RunHistory().update_papers(make_paper("a", first), make_paper("b", second))
    assert history.get_cited_work("a").uri == history.get_cited_work("b").uri


def test_clustering_prefers_byline_to_misprinted_citations():
    misprinted = replace(CITING_WORK, authors=make_names("F. Lundt"))
    history = RunHistory().update_papers(
        make_paper("own", MOSS, work=CITING_WORK),
        make_paper("a", misprinted),
        make_paper("b", misprinted),
    )
    assert history.get_cited_work("a").uri == history.citing_papers["own"].uri
    assert history.get_cited_work("a").work.authors == CITING_WORK.authors


@pytest.mark.parametrize(
    ("volumes", "letters", "expected_count"), [("11", "aa", 1), ("12", "aa", 2), ("11", "ab", 2)]
)
def test_merge_linked_clusters_separates_distinct_works_with_one_link(
    volumes, letters, expected_count
):
    link = LinkResult("catalogue", "linked", (LinkCandidate("urn:book", "Ledgers", 1.0, ()),))
    clusters = [
        WorkCluster(
            (index,), Work("book", title="Ledgers", volume=volume), None, (link,), ((0, letter),)
        )
        for index, (volume, letter) in enumerate(zip(volumes, letters, strict=True))
    ]
    assert len(merge_linked_clusters(clusters, [])) == expected_count


def test_chapters_omit_shared_doi_and_keep_uris():
    dunes, marshes = (
        Work(
            type="chapter",
            title=title,
            authors=make_names("A. Poe"),
            container="Coasts",
            year=2004,
            doi="10.5555/book",
        )
        for title in ("Dunes of the north", "Salt marsh erosion by waves")
    )
    first, second = make_paper("b", dunes), make_paper("a", marshes)
    history = RunHistory().update_papers(first)
    dunes_uri = history.get_cited_work("b").uri
    history.update_papers(first, second)
    marshes_uri = history.get_cited_work("a").uri
    assert history.get_cited_work("b").uri == dunes_uri != marshes_uri
    assert history.get_cited_work("a").work.doi is history.get_cited_work("b").work.doi is None
    assert history.update_papers(second).get_cited_work("a").uri == marshes_uri
    assert history.update_papers(first, second).get_cited_work("b").uri == dunes_uri
