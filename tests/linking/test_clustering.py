import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from support.linking import MOLLER, ROE, TIDES, UNLISTED
from support.records import RunHistory, make_paper

from refld.entities.canonical_values import select_canonical_values
from refld.matching import work_resolution
from refld.matching.scorer import compare_records
from refld.matching.work_clustering import cluster_works
from refld.records.works import AgentName, Work

MINIMAL_WORK = Work(authors=TIDES.authors, title=TIDES.title)
VARIANTS = [
    TIDES,
    MINIMAL_WORK,
    replace(TIDES, title="Tidal mixing in shalow northern estuaries", container="Coast. Notes"),
    replace(TIDES, title=None),
]


def group_indices(labels):
    return sorted(
        sorted(index for index, item in enumerate(labels) if item == label) for label in set(labels)
    )


def cluster_indices(*works, **decisions):
    return group_indices(cluster_works(works, [""] * len(works), **decisions))


def test_cluster_works_merges_variants():
    assert cluster_indices(*VARIANTS, UNLISTED) == [[0, 1, 2, 3], [4]]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"doi": "10.5555/a"}, {"doi": "10.5555/b"}),
        ({"title": f"{TIDES.title}, part 1"}, {"title": f"{TIDES.title}, part 2"}),
        ({"edition": "2", "year": 2001}, {"edition": "3", "year": 2002}),
        ({"type": "preprint", "year": 2004}, {"type": "article", "year": 2004}),
        ({"year": 1998}, {"year": 2004}),
    ],
)
def test_cluster_works_does_not_chain_through_incomplete_reference(first, second):
    labels = cluster_works(
        [replace(MINIMAL_WORK, **first), replace(MINIMAL_WORK, **second), MINIMAL_WORK], [""] * 3
    )
    assert labels[0] != labels[1]


EDITIONS = [replace(MINIMAL_WORK, year=year) for year in (1998, 2004)]


def test_cluster_works_merges_ambiguous_references_only_with_each_other():
    variant = replace(MINIMAL_WORK, title=TIDES.title.upper())
    assert cluster_indices(*EDITIONS, MINIMAL_WORK, variant) == [[0], [1], [2, 3]]


def test_cluster_works_merges_ambiguous_reference_with_much_larger_cluster():
    works = [*EDITIONS, MINIMAL_WORK, *[EDITIONS[1]] * 20]
    assert cluster_indices(*works) == [[0], list(range(1, 23))]


def test_cluster_works_compares_linear_number_of_pairs(monkeypatch):
    compared_pairs = []

    def record_comparison(*records):
        compared_pairs.append(records)
        return compare_records(*records)

    monkeypatch.setattr(work_resolution, "compare_records", record_comparison)
    variants = [replace(TIDES, publisher=f"Harbour Press {index}") for index in range(500)]
    assert cluster_indices(*variants * 10) == [list(range(5000))]
    assert 0 < len(compared_pairs) < 2 * len(variants)


@pytest.mark.parametrize(
    "template",
    ["Annual report on the harbours of {}", 'Talk with the keeper of the lighthouse "{}"'],
)
def test_cluster_works_separates_titles_that_differ_in_one_name(template):
    works = [
        replace(MINIMAL_WORK, title=template.format(name), year=2014, container="Port Papers")
        for name in ("Chile", "Norway")
    ]
    texts = [f"J. Roe, P. Moller. {work.title}. Port Papers, 2014." for work in works]
    assert (
        group_indices(cluster_works(works, texts))
        == group_indices(cluster_works(works, ["", ""]))
        == [[0], [1]]
    )


def test_cluster_works_separates_reply_from_article():
    title = f"{TIDES.title}: a reply to Roe and Moller"
    reply = replace(TIDES, authors=(AgentName("A.", "Voss"),), title=title, first_page="487")
    texts = [
        f"{work.authors[0].full_name}. {work.title}. Coastal Notes 7, {work.first_page}"
        for work in (TIDES, reply)
    ]
    assert group_indices(cluster_works([TIDES, reply], texts)) == [[0], [1]]


def test_cluster_works_separates_chapters_with_book_doi():
    chapter = replace(TIDES, type="chapter", doi="10.5555/book")
    assert cluster_indices(chapter, replace(chapter, title=UNLISTED.title, first_page="12")) == [
        [0],
        [1],
    ]


@pytest.mark.parametrize("work", [Work(), Work(authors=(ROE,), year=2004), Work(title="Editorial")])
def test_cluster_works_separates_underspecified_references(work):
    assert cluster_indices(work, work) == [[0], [1]]


def test_cluster_works_applies_constraints_over_scores():
    assert cluster_indices(TIDES, UNLISTED, must_link=[(0, 1)]) == [[0, 1]]
    labels = cluster_works([TIDES, TIDES, MINIMAL_WORK], [""] * 3, cannot_link=[(0, 1)])
    assert labels[0] != labels[1]


def test_cluster_works_pairs_variants_with_frequent_title():
    persons = [
        AgentName("J.", "Roe" + "".join("bcdfgklmnp"[int(digit)] * 2 for digit in str(index)))
        for index in range(2000)
    ]
    full = [
        replace(TIDES, title="Editorial", authors=(item,), doi=f"10.5555/{index}")
        for index, item in enumerate(persons)
    ]
    labels = cluster_works(full + [replace(item, doi=None) for item in full], [""] * 4000)
    assert labels[:2000] == labels[2000:]
    assert len(set(labels)) == 2000


MIXED_WORKS = [
    *VARIANTS,
    TIDES,
    replace(MINIMAL_WORK, year=1998),
    replace(MINIMAL_WORK, year=2005),
    UNLISTED,
]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.permutations(range(len(MIXED_WORKS))))
def test_cluster_works_is_order_independent(order):
    clusters = cluster_indices(*(MIXED_WORKS[index] for index in order))
    assert sorted(sorted(order[index] for index in group) for group in clusters) == cluster_indices(
        *MIXED_WORKS
    )
    assert select_canonical_values(
        [MIXED_WORKS[index] for index in order]
    ) == select_canonical_values(MIXED_WORKS)


def test_cluster_works_is_independent_of_other_components():
    others = [replace(UNLISTED, year=year) for year in (None, 1990, 2010)]
    related = MIXED_WORKS[:-1]
    clusters = cluster_indices(*related, *others)
    assert [group for group in clusters if group[0] < len(related)] == cluster_indices(*related)


def test_select_canonical_values_prefers_majority_in_longest_spelling():
    short = replace(TIDES, authors=(ROE,), et_al=True, container="Coast. Notes")
    upper_case = replace(short, title=TIDES.title.upper(), year=2005, doi="10.5555/a")
    full = replace(TIDES, authors=(AgentName("Jane", "Roe"), MOLLER))
    assert select_canonical_values([short, upper_case, full]) == replace(full, doi="10.5555/a")


def resolve_first_authors(author_lists):
    """Return the URI of the first author of a distinct work by each of `author_lists`."""
    works = [Work(authors=names, doi=f"10.5555/{n}") for n, names in enumerate(author_lists)]
    history = RunHistory().update_papers(make_paper("a", *works))
    return [history.get_cited_work("a", index).author_uris[0] for index in range(len(works))]


def test_cluster_persons_merges_by_rare_name_or_orcid():
    jane = AgentName("Jane", "Roe", orcid="0000-0002-1825-0097")
    author_lists = [
        (ROE, MOLLER),
        (AgentName("Jane", "Roe"), MOLLER),
        (ROE,),
        (jane,),
        (replace(jane, family="Doe"),),
    ]
    assert group_indices(resolve_first_authors(author_lists)) == [[0, 1, 2], [3, 4]]


def test_cluster_persons_does_not_chain_through_initial():
    author_lists = [(AgentName(name, "Roe"), MOLLER) for name in ("Jane", "John", "J.")]
    assert len(set(resolve_first_authors(author_lists))) == 3


def test_cluster_works_separates_titles_that_begin_with_the_same_mislabelled_authors():
    titles = [
        f"j roebuck, p mollerstrand. {title}"
        for title in ("tidal mixing in northern estuaries", "counting herons along busy canals")
    ]
    works = [Work(title=title, container="Marsh Birds", year=2004) for title in titles]
    texts = [f"{title}. Marsh Birds, 2004." for title in titles]
    assert group_indices(cluster_works(works, texts, blocks=[[0, 1]])) == [[0], [1]]
