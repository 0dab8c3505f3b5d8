"""Tests of resolving the authors of works into people."""

import random

import pytest
from msgspec.structs import replace
from support.records import RunHistory, make_article, make_paper, serialise_dataset

from refld.entities import persons
from refld.matching import person_candidates, person_resolution
from refld.records.links import LinkCandidate, LinkResult
from refld.records.works import Affiliation
from refld.review import DecisionSet, build_person_name
from refld.review.decision_types import MergeEntitiesDecision, SeparateEntitiesDecision
from refld.util.union_find import group_indices

TITLES = (
    "Tides and small harbours",
    "Moss growth upon limestone walls",
    "Counting herons by hand",
    "Ledgers kept by ferry owners",
)
VENUES = ("Coastal Notes", "Bryology Letters", "Marsh Birds", "Trade History")
ORCIDS = ("0000-0002-1825-0097", "0000-0001-5109-3700")


def make_works(*teams):
    """Return works on unrelated topics. Each of `teams` is a string of comma-separated names."""
    return [
        make_article(TITLES[index], team.split(", "), 2004 + index, container=VENUES[index])
        for index, team in enumerate(teams)
    ]


def update_first_author(work, **values):
    return replace(work, authors=(replace(work.authors[0], **values), *work.authors[1:]))


def resolve_works(works, history=None, **options):
    return (history or RunHistory()).update_papers(make_paper("a", *works), **options)


def list_first_authors(history):
    count = len(history.citing_papers["a"].paper.references)
    return [history.get_cited_work("a", index).author_uris[0] for index in range(count)]


def group_first_authors(works, history=None, **options):
    return group_indices(list_first_authors(resolve_works(works, history, **options)))


def list_duplicates(history):
    return list(history.tables.related.persons.duplicates.iter_pairs())


def make_decision(decision_type, *sides):
    names = [tuple(build_person_name(work.authors[0], work) for work in side) for side in sides]
    return decision_type("person", *names)


class AuthorCatalogue:
    """Links the first author of the first title."""

    name, version, ttl_seconds = "catalogue", "1", None

    def link_works(self, works, texts):
        return [self.link_work(work) for work in works]

    def link_work(self, work):
        if work.title != TITLES[0]:
            return LinkResult(self.name, "no-match")
        authors = ("https://other.example/person", *[None] * (len(work.authors) - 1))
        candidate = LinkCandidate("https://other.example/work", "", 0.99, ("same",), authors)
        return LinkResult(self.name, "linked", (candidate,))


@pytest.mark.parametrize(
    ("teams", "expected"),
    [
        (("Z. Quillfeather, B. Fenn", "Zora Quillfeather, C. Ives"), [[0, 1]]),
        (("Y. Wang, B. Fenn", "Y. Wang, C. Ives"), [[0], [1]]),
        (("Y. Wang, B. Fenn, C. Ives", "Y. Wang, C. Ives, B. Fenn"), [[0, 1]]),
        (("Bob Quillfeather, B. Fenn", "Robert Quillfeather, B. Fenn"), [[0, 1]]),
        (("Jane Roe, B. Fenn", "John Roe, B. Fenn", "J. Roe, B. Fenn"), [[0], [1], [2]]),
        (("Jane Roe, B. Fenn", "John Roe, C. Ives", "J. Roe, C. Ives"), [[0], [1, 2]]),
    ],
)
def test_people_are_merged_by_name_frequency_and_coauthors(teams, expected):
    assert group_first_authors(make_works(*teams)) == expected


def test_people_with_different_orcids_stay_apart():
    works = make_works(*["Zora Quillfeather, B. Fenn"] * 3)
    works[:2] = (update_first_author(works[index], orcid=ORCIDS[index]) for index in (0, 1))
    merge = make_decision(MergeEntitiesDecision, works[:2])
    for decisions in ([], [merge]):
        first, second, _ = list_first_authors(
            resolve_works(works, decisions=DecisionSet(decisions))
        )
        assert first != second


@pytest.mark.parametrize("orcid", [None, ORCIDS[0]])
def test_authors_of_one_work_stay_apart(orcid):
    works = make_works("Z. Quillfeather, Z. Quillfeather, B. Fenn", "Z. Quillfeather, B. Fenn")
    authors = tuple(replace(name, orcid=orcid) for name in works[0].authors[:2])
    history = resolve_works([replace(works[0], authors=authors + works[0].authors[2:]), works[1]])
    assert len(set(history.get_cited_work("a").author_uris)) == 3
    assert not any(agent.same_as for agent in history.dataset.iter_agents("person/"))


def test_author_and_editor_of_one_work_may_be_one_person():
    (work,) = make_works("Zora Quillfeather")
    cited = resolve_works([replace(work, editors=work.authors)]).get_cited_work("a")
    assert cited.author_uris == cited.editor_uris


def test_affiliation_merges_name_that_is_too_common_alone():
    works = make_works("M. Smith, B. Fenn", "M. Smith, C. Ives")
    assert group_first_authors(works) == [[0], [1]]
    affiliations = (Affiliation("Harbour University"),)
    works = [update_first_author(work, affiliations=affiliations) for work in works]
    assert group_first_authors(works) == [[0, 1]]


def test_person_has_fullest_name_and_all_affiliations():
    affiliations = Affiliation("Harbour University"), Affiliation("Marsh Institute")
    works = make_works("Z. Quillfeather", "Zora Quillfeather")
    works = [update_first_author(works[i], affiliations=affiliations[i : i + 1]) for i in (0, 1)]
    (agent,) = resolve_works(works).dataset.iter_agents("person/")
    assert (agent.name.full_name, agent.name.affiliations) == ("Zora Quillfeather", affiliations)


def test_person_has_spelled_name_although_family_name_is_split_differently():
    works = make_works("B. Quiroga, C. Ives", "B. Quiroga, C. Ives", "Bruno Lasa Quiroga, C. Ives")
    works[:2] = (update_first_author(work, family="Lasa Quiroga") for work in works[:2])
    names = {agent.name.full_name for agent in resolve_works(works).dataset.iter_agents("person/")}
    assert names == {"Bruno Lasa Quiroga", "C. Ives"}


def test_self_citation_merges_name_that_is_too_common_alone():
    citing, cited = make_works("M. Smith, B. Fenn", "M. Smith, C. Ives")
    history = RunHistory().update_papers(make_paper("a", cited, work=citing))
    paper = history.dataset.publications[history.citing_papers["a"].uri]
    assert paper.author_uris[0] == history.get_cited_work("a").author_uris[0]


@pytest.mark.parametrize(("coauthor", "expected"), [("B. Fenn", [[0, 1]]), ("C. Ives", [[0], [1]])])
def test_link_extends_to_other_work_only_if_merge_is_sure(coauthor, expected):
    works = make_works("A. Roe, B. Fenn", f"A. Roe, {coauthor}")
    assert group_first_authors(works) == [[0, 1]]
    history = resolve_works(works, sources=[AuthorCatalogue()])
    uris = list_first_authors(history)
    assert group_indices(uris) == expected
    assert [each.uri for each in history.dataset.iter_agents("person/") if each.same_as] == uris[:1]
    assert len(list_duplicates(history)) == len(expected) - 1


def test_merge_decision_redirects_uri_and_undo_restores_it():
    works = make_works("Y. Wang, B. Fenn", "Yi Wong, C. Ives")
    history = resolve_works(works)
    old_uris = list_first_authors(history)
    decisions = DecisionSet([make_decision(MergeEntitiesDecision, works)])
    (uri,) = set(list_first_authors(resolve_works(works, history, decisions=decisions)))
    (retired,) = history.dataset.iter_retired_uris()
    assert {retired.uri, retired.successor} == set(old_uris)
    assert retired.successor == uri
    assert list_first_authors(resolve_works(works, history)) == old_uris


def test_merge_decision_distinguishes_coauthors_with_one_initial():
    works = make_works("Yan Wang, Yi Wang", "Y. Wong, C. Ives")
    names = tuple(build_person_name(w.authors[i], w) for w, i in zip(works, (1, 0), strict=True))
    history = resolve_works(works, decisions=DecisionSet([MergeEntitiesDecision("person", names)]))
    yan, yi = history.get_cited_work("a").author_uris
    assert yan != yi == history.get_cited_work("a", 1).author_uris[0]


def test_part_decision_detaches_work_from_person():
    works = make_works(*["Zora Quillfeather, B. Fenn"] * 3)
    history = resolve_works(works)
    decisions = DecisionSet([make_decision(SeparateEntitiesDecision, works[1:2], works[:1])])
    assert group_first_authors(works, history, decisions=decisions) == [[0, 2], [1]]


def test_duplicates_have_reasons_until_curator_parts_them():
    works = make_works("P. Meyer, B. Fenn", "P. Meyer, C. Ives")
    history = resolve_works(works)
    (pair,) = list_duplicates(history)
    uris = [history.dataset.base_uri + path for path in (pair.first, pair.second)]
    assert uris == sorted(list_first_authors(history))
    assert 0.3 <= pair.probability < 0.65
    assert {reason: weight for weight, reason in pair.reasons}["no co-author in common"] < 0
    decisions = DecisionSet([make_decision(SeparateEntitiesDecision, works[:1], works[1:])])
    assert list_duplicates(resolve_works(works, history, decisions=decisions)) == []


def generate_paper(rng, index):
    names = ["Y. Wang", "Yi Wang", "Yan Wang", "J. Li", "M. Smith", "Mike Smith", "Michael Smith"]
    names += ["A. Roe", "Ann Roe", "Alma Roe", "B. Fenn", "C. Ives", "D. Okoro", "E. Marsh"]
    works = [
        make_article(
            f"{rng.choice(TITLES)} in survey {index}{number}",
            rng.sample(names, rng.randint(1, 3)),
            rng.randrange(1990, 2020),
            container=rng.choice(VENUES),
        )
        for number in range(3)
    ]
    if rng.random() < 0.3:
        works[0] = update_first_author(works[0], orcid=rng.choice(ORCIDS))
    return make_paper(f"p{index}", *works[1:], work=works[0])


@pytest.mark.parametrize("seed", range(6))
def test_people_update_equals_rebuild_in_any_order(seed, monkeypatch):
    monkeypatch.setattr(persons, "MAX_NAME_BLOCK_SIZE", 6 if seed % 2 else 500)
    monkeypatch.setattr(person_candidates, "NAME_NEIGHBOUR_COUNT", 4)
    rng, history, papers = random.Random(seed), RunHistory(), []
    for index in range(10):
        papers.append(generate_paper(rng, index))
        if index % 4 == 3:
            papers.pop(rng.randrange(len(papers)))
        rebuilt = history.copy_history().update_papers(*rng.sample(papers, len(papers)))
        history.update_papers(*papers)
        assert serialise_dataset(history.dataset) == serialise_dataset(rebuilt.dataset)
        assert list_duplicates(history) == list_duplicates(rebuilt)
    assert list_duplicates(history)


def test_people_comparison_count_is_linear_in_mentions_of_one_name(monkeypatch):
    compute_features, pair_counts = person_resolution.compute_features, []

    def count_pairs(table, first, second):
        pair_counts.append(len(first))
        return compute_features(table, first, second)

    monkeypatch.setattr(person_resolution, "compute_features", count_pairs)
    works = [
        make_article(f"Survey {index}", ["Y. Wang"], 1600 + index, doi=f"10.5555/{index}")
        for index in range(300)
    ]
    resolve_works(works)
    assert 300 < sum(pair_counts) < 300 * 50
