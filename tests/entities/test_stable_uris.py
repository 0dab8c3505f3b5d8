"""Tests of URI stability across runs and of registry recovery."""

import random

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
    serialise_dataset,
)

from refld.records.links import LinkCandidate, LinkResult
from refld.records.works import Work
from refld.settings import Settings
from refld.uris.recovery import recover_history

# Only a reference with both the title and the DOI shows that these two are one work.
BY_DOI = Work(doi="10.5555/tides", authors=make_names("A. Roe"))
WITH_TITLE_AND_DOI = replace(TIDES, doi="10.5555/tides")


class FakeLinkSource:
    name, version, ttl_seconds = "catalogue", "1", 0

    def __init__(self, records, *, is_unavailable=False):
        self._records, self._is_unavailable = records, is_unavailable

    def link_works(self, works, texts):
        return [self._link_work(work) for work in works]

    def _link_work(self, work):
        if self._is_unavailable:
            return LinkResult(self.name, "unavailable", problem="no answer")
        if work.title not in self._records:
            return LinkResult(self.name, "no-match")
        uri, *authors = (
            f"https://other.example/{record_id}" for record_id in self._records[work.title]
        )
        return LinkResult(
            self.name, "linked", (LinkCandidate(uri, "a record", 0.99, ("same",), tuple(authors)),)
        )


def test_work_uri_is_kept_when_metadata_improves():
    history = RunHistory().update_papers(make_paper("a", TIDES))
    before = history.get_cited_work("a")
    history.update_papers(make_paper("a", TIDES), make_paper("b", WITH_TITLE_AND_DOI))
    assert history.get_cited_work("a").work.doi
    assert (history.get_cited_work("a").uri, history.get_cited_work("a").author_uris) == (
        before.uri,
        before.author_uris,
    )
    assert (
        RunHistory()
        .update_papers(make_paper("a", TIDES), make_paper("b", WITH_TITLE_AND_DOI))
        .get_cited_work("a")
        .uri
        != before.uri
    )


def test_merged_uri_is_deprecated_and_restored_after_split():
    unmerged_papers = make_paper("a", TIDES), make_paper("b", BY_DOI)
    history = RunHistory().update_papers(*unmerged_papers)
    first, second, subjects = (
        history.get_cited_work("a"),
        history.get_cited_work("b"),
        history.subjects,
    )
    history.update_papers(*unmerged_papers, make_paper("c", WITH_TITLE_AND_DOI))
    surviving_uri = history.get_cited_work("a").uri
    (deprecated_uri,) = {first.uri, second.uri} - {surviving_uri}
    assert history.successors[deprecated_uri] == surviving_uri
    assert history.successors[deprecated_uri + "/authors"] == surviving_uri + "/authors"
    assert subjects < history.subjects
    history.update_papers(*unmerged_papers)
    assert (history.get_cited_work("a"), history.get_cited_work("b")) == (first, second)
    assert not history.successors


def test_split_cluster_leaves_uri_with_published_description():
    cited = [make_reference(TIDES, f"Entry {index}") for index in range(3)]
    history = RunHistory().update_papers(make_paper("a", *cited))
    uri = history.get_cited_work("a").uri
    history.update_papers(
        make_paper("a", cited[0], *(replace(reference, work=MOSS) for reference in cited[1:]))
    )
    assert history.dataset.publications[uri].work.title == TIDES.title


def test_work_uri_is_kept_when_cited_paper_is_added():
    history = RunHistory().update_papers(make_paper("a", TIDES))
    uri = history.get_cited_work("a").uri
    history.update_papers(
        make_paper("a", TIDES), make_paper("tides", MOSS, work=WITH_TITLE_AND_DOI)
    )
    assert history.citing_papers["tides"].uri == uri


def test_uris_are_kept_after_model_change():
    original = make_paper("a", make_reference(TIDES), make_reference(MOSS), make_reference(SILT))
    history = RunHistory().update_papers(original)
    before, subjects = history.citing_papers["a"], history.subjects
    relabelled = replace(
        original.references[0], work=make_article("Tides", ("A. Roe",), container="Notes")
    )
    resegmented = replace(original.references[1], text=original.references[1].text + " Appendix A")
    history.update_papers(
        replace(original, work=Work(title="Another title"), references=(relabelled, resegmented))
    )
    after = history.citing_papers["a"]
    assert after.uri == before.uri
    assert (after.cited_uris, after.reference_uris) == (
        before.cited_uris[:2],
        before.reference_uris[:2],
    )
    assert subjects <= history.subjects
    assert history.deprecated[before.cited_uris[2]] == before.uri


def test_paper_uri_is_kept_for_renamed_or_corrected_file():
    history = RunHistory().update_papers(make_paper("a", TIDES, MOSS))
    uri = history.citing_papers["a"].uri
    assert (
        history.update_papers(replace(make_paper("a", TIDES, MOSS), file="b.pdf"))
        .citing_papers["b"]
        .uri
        == uri
    )
    assert (
        history.update_papers(make_paper("b", TIDES, MOSS, SILT, title="Paper a"))
        .citing_papers["b"]
        .uri
        == uri
    )


def test_paper_uri_is_not_reused_by_file_name():
    history = RunHistory().update_papers(make_paper("a", TIDES))
    uri = history.citing_papers["a"].uri
    history.update_papers(replace(make_paper("other", MOSS), file="a.pdf"))
    assert history.citing_papers["a"].uri != uri
    assert uri in history.deprecated


def test_paper_removal_drops_works_cited_only_by_it():
    history = RunHistory().update_papers(make_paper("a", TIDES), make_paper("b", TIDES, MOSS))
    assert (
        history.update_papers(make_paper("a", TIDES)).subjects
        == RunHistory().update_papers(make_paper("a", TIDES)).subjects
    )


def test_uri_paths_are_kept_after_base_change():
    history = (
        RunHistory()
        .update_papers(make_paper("a", TIDES))
        .update_papers(make_paper("a", TIDES), make_paper("b", WITH_TITLE_AND_DOI))
    )
    uri = history.get_cited_work("a").uri
    history.settings = Settings(base="https://data.example/id")
    history.update_papers(make_paper("a", TIDES), make_paper("b", WITH_TITLE_AND_DOI))
    assert history.get_cited_work("a").uri == uri.replace(
        "https://example.org/", "https://data.example/id/"
    )


def test_linking_merges_entities_and_persists_when_source_is_unavailable():
    translated = Work(title="Gezeiten und kleine Häfen", year=TIDES.year)
    records = {
        TIDES.title: ("tides", "roe", "fenn"),
        MOSS.title: ("moss", "roe"),
        translated.title: ("tides",),
    }
    papers = make_paper("a", TIDES, MOSS), make_paper("b", TIDES, translated)
    history = RunHistory().update_papers(*papers)
    subjects = history.subjects
    history.update_papers(*papers, sources=[FakeLinkSource(records)])
    assert subjects < history.subjects
    assert history.get_cited_work("b", 1) == history.get_cited_work("a")
    assert (
        history.get_cited_work("a").author_uris[0] == history.get_cited_work("a", 1).author_uris[0]
    )
    linked = serialise_dataset(history.dataset)
    assert (
        serialise_dataset(
            history.update_papers(
                *papers, sources=[FakeLinkSource({}, is_unavailable=True)]
            ).dataset
        )
        == linked
    )


def test_linking_separates_people_with_different_external_uris():
    second_work = replace(SILT, authors=TIDES.authors)
    records = {TIDES.title: ("tides", "roe", "fenn"), second_work.title: ("silt", "roe-2", "fenn")}
    history = RunHistory().update_papers(
        make_paper("a", TIDES, second_work), sources=[FakeLinkSource(records)]
    )
    assert (
        history.get_cited_work("a").author_uris[0] != history.get_cited_work("a", 1).author_uris[0]
    )
    assert all(len(agent.same_as) == 1 for agent in history.dataset.iter_agents(""))


@pytest.mark.parametrize("extension", [".ttl", ".nt", ".rdf", ".jsonld", ".jsonl"])
def test_recover_history_restores_uris_from_output(tmp_path, extension):
    papers = [make_paper("a", TIDES, MOSS), make_paper("b", BY_DOI)]
    history = RunHistory().update_papers(*papers)
    papers.append(make_paper("c", WITH_TITLE_AND_DOI, replace(MOSS, doi="10.5555/moss")))
    output = tmp_path / f"out{extension}"
    output.write_bytes(serialise_dataset(history.update_papers(*papers).dataset, extension))
    assert (
        serialise_dataset(RunHistory().update_papers(*papers).dataset, extension)
        != output.read_bytes()
    )
    history = RunHistory().import_history(*recover_history(output))
    assert (
        serialise_dataset(history.update_papers(*papers).dataset, extension) == output.read_bytes()
    )


@pytest.mark.parametrize("content", [b"", b"\xff\x00 no RDF", b"<urn:a> <urn:b> <urn:c> .", b"[1]"])
@pytest.mark.parametrize("name", ["out.ttl", "out.rdf", "out.jsonld", "out.jsonl"])
def test_recover_history_ignores_unrelated_file(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert not list(recover_history(tmp_path / name))


def make_work_variant(rng, number):
    """Return work `number` with randomly missing or misparsed fields."""
    author_names = [
        f"{initial}. {family}"
        for initial, family in zip("ABC", ("Roe", "Fenn", "Quist"), strict=True)
    ]
    topic = ("tides", "moss", "silt", "ledgers", "herons", "ferries")[number]
    work = make_article(
        f"The {topic} question and {topic} answers", author_names[number % 2 :], 2000 + number
    )
    changes = [
        {"doi": f"10.5555/{number}"},
        {"doi": f"10.5555/{number}", "title": None},
        {"authors": work.authors[:1], "et_al": True},
        {"authors": make_names("Zed Misread", *author_names[1:])},
        {"container": "Coast. Notes", "publisher": "Quay Press"},
        {"type": "chapter", "editors": make_names("E. Ditor")},
    ]
    return replace(work, **{k: v for change in rng.sample(changes, 2) for k, v in change.items()})


@pytest.mark.parametrize("seed", range(25))
def test_uris_are_kept_after_random_additions_and_reparses(seed):
    rng, history, papers, subjects = random.Random(seed), RunHistory(), [], set()
    for step in range(7):
        numbers = rng.sample(range(6), 3)
        papers.append(
            make_paper(f"p{step}", *(make_work_variant(rng, number) for number in numbers))
        )
        if rng.random() < 0.4:
            first = papers[0].references[0]
            reparsed = replace(first, work=make_work_variant(rng, rng.randrange(6)))
            papers[0] = replace(papers[0], references=(reparsed, *papers[0].references[1:]))
        published = serialise_dataset(history.update_papers(*papers).dataset)
        assert not subjects - history.subjects
        subjects = history.subjects
        assert set(history.successors.values()) <= subjects
        assert serialise_dataset(history.update_papers(*papers).dataset) == published


def make_repository_record(number, file, *cited, title=None):
    """Return repository record `number` with `file` attached."""
    paper_record = make_paper(
        file, *cited, title=title or f"Item {number}", same_as=(f"https://hdl.example/{number}",)
    )
    return replace(paper_record, file=f"{number}.pdf")


@pytest.mark.parametrize("wrong_files", [("b", "a"), ("a", "a")])
def test_record_uri_is_kept_when_attachment_is_corrected(wrong_files):
    history = RunHistory().update_papers(
        make_repository_record(1, wrong_files[0]), make_repository_record(2, wrong_files[1])
    )
    uris = [history.citing_papers[number].uri for number in "12"]
    history.update_papers(make_repository_record(1, "a"), make_repository_record(2, "b"))
    assert [history.citing_papers[number].uri for number in "12"] == uris


def test_paper_uri_is_not_reused_for_same_generic_title():
    editorial = Work(title="Editorial", authors=make_names("A. Roe"), year=2020)
    history = RunHistory().update_papers(make_paper("a", TIDES, work=editorial))
    uri = history.citing_papers["a"].uri
    assert (
        history.update_papers(make_paper("b", MOSS, work=editorial)).citing_papers["b"].uri != uri
    )
    assert (
        history.update_papers(make_paper("a", TIDES, work=editorial)).citing_papers["a"].uri == uri
    )


def test_recover_history_reads_sorted_and_truncated_output(tmp_path):
    history = RunHistory().update_papers(make_paper("a", TIDES, title="First title"))
    lines = serialise_dataset(
        history.update_papers(make_paper("a", WITH_TITLE_AND_DOI)).dataset
    ).splitlines(keepends=True)
    (tmp_path / "out.nt").write_bytes(b"".join(sorted(lines, reverse=True)) + b"<cut")
    warnings = []
    history = RunHistory().import_history(*recover_history(tmp_path / "out.nt", warnings.append))
    assert serialise_dataset(
        history.update_papers(make_paper("a", WITH_TITLE_AND_DOI)).dataset
    ) == b"".join(lines)
    assert "damaged" in warnings[0]
