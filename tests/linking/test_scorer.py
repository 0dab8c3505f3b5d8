import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from support.linking import MOLLER, ROE, TIDES

from refld.linking.candidate_selection import rank_records, select_link_outcome
from refld.linking.catalogue import CatalogueRecord
from refld.matching.authors import align_authors
from refld.matching.match_record import MatchRecord
from refld.matching.scorer import compare_records, is_other_version
from refld.matching.similarity import (
    align_word_boundaries,
    compute_monge_elkan_similarity,
    compute_phonetic_similarity,
    compute_soundex_code,
    compute_word_similarity,
)
from refld.matching.venue_names import compute_venue_similarity
from refld.records.works import AgentName, Work

MINIMAL_WORK = Work(authors=TIDES.authors, title=TIDES.title)
CONFERENCE_PAPER = replace(
    MINIMAL_WORK, type="conference-paper", container="Workshop on Marsh Birds", year=2004
)


def build_titled_work(title):
    return replace(MINIMAL_WORK, title=title)


def select_outcome(cited, *catalogue_works, is_truncated=False):
    cited_record = MatchRecord(cited)
    records = [
        CatalogueRecord(f"urn:{index}", work, (None,) * len(work.authors))
        for index, work in enumerate(catalogue_works)
    ]
    outcome, candidates = select_link_outcome(
        cited_record, rank_records(cited_record, records), is_truncated
    )
    return outcome, [item.uri for item in candidates]


@pytest.mark.parametrize(
    ("word", "code"), [("robert", "R-1630"), ("mayer", "M-Y600"), ("meier", "M-6000"), ("42", "")]
)
def test_compute_soundex_code_returns_chapman_code(word, code):
    assert compute_soundex_code(word) == code


def test_monge_elkan_similarity_is_asymmetric():
    assert (
        compute_monge_elkan_similarity(["tidal"], ["tidal", "mixing"], compute_word_similarity) == 1
    )
    assert (
        compute_monge_elkan_similarity(["tidal", "mixing"], ["tidal"], compute_word_similarity)
        == 0.5
    )
    assert (
        compute_monge_elkan_similarity(["li", "wang"], ["lu", "wong"], compute_phonetic_similarity)
        == 1
    )


@pytest.mark.parametrize(
    ("first", "second", "is_similar"),
    [
        ("estuaries", "estuary", True),
        ("behaviour", "behavior", True),
        ("efficient", "ecient", True),
        ("supervised", "unsupervised", False),
        ("hypertension", "hypotension", False),
        ("2015", "2016", False),
    ],
)
def test_word_similarity_matches_typos_but_not_antonyms(first, second, is_similar):
    assert bool(compute_word_similarity(first, second)) is is_similar


@pytest.mark.parametrize(
    ("first", "second"),
    [("J. Coast. Res.", "Journal of Coastal Research"), ("WMB", "Workshop on Marsh Birds")],
)
def test_venue_similarity_matches_abbreviations(first, second):
    assert compute_venue_similarity(first, second) == 1


@pytest.mark.parametrize(
    "cited",
    [
        MINIMAL_WORK,
        replace(TIDES, title=None),
        replace(TIDES, title="Tidalmixing in shalow northern estuaries"),
        replace(TIDES, title=f"{TIDES.title}: a field study"),
        replace(TIDES, year=2005),
        replace(TIDES, authors=(ROE,), et_al=True, container="Coast. Not."),
    ],
)
def test_select_link_outcome_links_incomplete_or_misspelled_reference(cited):
    assert select_outcome(cited, TIDES) == ("linked", ["urn:0"])


@pytest.mark.parametrize(
    ("cited", "candidate", "reason"),
    [
        (replace(MINIMAL_WORK, year=2009), TIDES, "cited as 2009, listed as 2004"),
        (replace(CONFERENCE_PAPER, year=2005), CONFERENCE_PAPER, "cited as 2005, listed as 2004"),
        (CONFERENCE_PAPER, TIDES, "cited as a conference paper, listed as a journal article"),
        (replace(MINIMAL_WORK, type="preprint"), TIDES, "cited as a preprint"),
        (replace(TIDES, doi="10.5555/a"), replace(TIDES, doi="10.5555/b"), "cited with DOI"),
        (
            build_titled_work(f"{TIDES.title}, Part 2"),
            build_titled_work(f"{TIDES.title}, part I"),
            "cited as part 2",
        ),
        (
            build_titled_work("The 2015 survey of tidal mixing"),
            build_titled_work("The 2016 survey of tidal mixing"),
            "2015",
        ),
        (build_titled_work(f"Erratum: {TIDES.title}"), MINIMAL_WORK, '"erratum"'),
        (replace(MINIMAL_WORK, edition="2nd"), replace(MINIMAL_WORK, edition="Third"), "edition"),
        (replace(MINIMAL_WORK, authors=(AgentName("A.", "Voss"),)), TIDES, "no author in common"),
        (replace(TIDES, title=None, first_page="12"), TIDES, "neither a title nor a page"),
    ],
)
def test_compare_records_rejects_other_work_with_reason(cited, candidate, reason):
    comparison = compare_records(MatchRecord(cited), MatchRecord(candidate))
    assert not comparison.is_match
    assert any(reason in text for text in comparison.reasons)


def test_compare_records_uses_raw_text_for_mislabelled_fields():
    text = "j roe, p moller. tidal mixing in shallow northern estuaries. coastal notes"
    cited = MatchRecord(Work(title="j roe, p moller. tidal mixing"), text)
    assert compare_records(cited, MatchRecord(TIDES)).is_match


def test_compare_records_rejects_containing_book():
    book = Work("book", (ROE,), title="Essays on the salt trade of northern harbours", year=2004)
    chapter = Work("chapter", (ROE,), title="Storage", container=book.title, year=2004)
    text = f"J. Roe. Storage. In: {book.title}, 2004."
    assert not compare_records(MatchRecord(chapter, text), MatchRecord(book)).is_match


def test_select_link_outcome_is_ambiguous_for_tied_versions():
    assert select_outcome(MINIMAL_WORK, TIDES, CONFERENCE_PAPER) == (
        "ambiguous",
        ["urn:0", "urn:1"],
    )
    assert select_outcome(CONFERENCE_PAPER, TIDES, CONFERENCE_PAPER) == ("linked", ["urn:1"])


def test_select_link_outcome_never_overrides_cited_doi():
    cited = replace(TIDES, doi="10.5555/a")
    second = Work(
        authors=(AgentName("A.", "Voss"),), title="Salt storage", year=1990, doi="10.5555/a"
    )
    assert select_outcome(cited, TIDES, second) == ("ambiguous", ["urn:1"])


def test_select_link_outcome_raises_threshold_for_truncated_search():
    assert select_outcome(MINIMAL_WORK, TIDES, is_truncated=True)[0] == "ambiguous"
    assert select_outcome(TIDES, TIDES, is_truncated=True)[0] == "linked"


def test_align_authors_matches_by_name_not_index():
    candidate = [AgentName("Per", "Möller"), AgentName("Karl", "Roe"), AgentName("Jane", "Roe")]
    assert align_authors([ROE, MOLLER, AgentName("X.", "Roe")], candidate) == [2, 0, None]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.text('ab 1.:²Ω"(', max_size=25) | st.text(max_size=10), min_size=8, max_size=8))
def test_compare_records_scores_arbitrary_values(values):
    given_name, family, title, container, volume, page, edition, text = values
    first = Work(
        authors=(AgentName(given_name, family),),
        title=title,
        container=container,
        volume=volume,
        first_page=page,
        edition=edition,
    )
    second = Work(
        authors=(AgentName(name=family),),
        title=text,
        container=given_name,
        first_page=volume,
        last_page=page,
    )
    assert 0 <= compare_records(MatchRecord(first, text), MatchRecord(second)).score <= 1


@settings(derandomize=True)
@given(*[st.lists(st.text("ab", min_size=1, max_size=2), max_size=2)] * 2)
def test_align_word_boundaries_preserves_letters(words, target_words):
    assert "".join(align_word_boundaries(words, target_words)) == "".join(words)


def test_compare_records_rejects_four_title_words_without_an_author():
    text = "k. lund. coastal tide gauge networks"
    cited = MatchRecord(Work(title=text), text)
    candidate = Work(authors=(ROE,), title="Learning to Rank for Coastal Tide Gauge Networks")
    assert not compare_records(cited, MatchRecord(candidate)).is_match


def test_is_other_version_excludes_only_pairs_that_do_not_match():
    rng = random.Random(0)
    changes = [
        *({"year": year} for year in (None, 2005, 2010)),
        *({"doi": doi} for doi in ("10.5555/1", "10.5555/2")),
        *({"type": work_type} for work_type in ("article", "report", "patent")),
        *({"first_page": page, "volume": "7"} for page in ("11", "250")),
        {"container": "Journal of Ledgers"},
        {"title": TIDES.title + ": a survey"},
        {"type": "patent", "number": "US 1234567"},
    ]

    def make_record():
        values = {key: value for each in rng.sample(changes, 2) for key, value in each.items()}
        return MatchRecord(replace(CONFERENCE_PAPER, **values))

    pairs = [(make_record(), make_record()) for _ in range(400)]
    outcomes = {(is_other_version(*pair), compare_records(*pair).is_match) for pair in pairs}
    assert outcomes == {(True, False), (False, False), (False, True)}
