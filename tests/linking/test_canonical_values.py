from itertools import permutations

import pytest
from msgspec.structs import replace
from support.linking import MOLLER, ROE, TIDES

from refld.entities.canonical_values import complete_values, select_canonical_values
from refld.records.works import AgentName, Work

CORRUPTED_TITLES = [
    "Tidal mixíng in shallow northern estuaries",
    "Tidal mix´ing in shallow northern estuaries",
    "Tidal mix\ufffdng in shallow northern estuaries",
    "Tidal mixing in shallow northern estu aries",
    "Tidal mixing in shallow northern estuariess",
    "Tidal mixing in shallow north",
    "Tidal mixing in shallow northern…",
]
CONFERENCE_PAPER = replace(
    TIDES,
    type="conference-paper",
    container="Workshop on Marsh Birds",
    volume=None,
    first_page=None,
    last_page=None,
)


@pytest.mark.parametrize("clean_count", [1, 2])
@pytest.mark.parametrize("title", CORRUPTED_TITLES)
def test_select_canonical_values_rejects_corrupted_title(title, clean_count):
    assert select_canonical_values([replace(TIDES, title=title), *[TIDES] * clean_count]) == TIDES


@pytest.mark.parametrize(
    "authors",
    [
        (AgentName("J.", "Róe"), MOLLER),
        (AgentName("Jane", "Ro\ufffd"), MOLLER),
        (ROE, AgentName("P.", "Mol ler")),
        (AgentName("Karl", "Roe"), MOLLER),
        (ROE, MOLLER, AgentName("C.", "Notes")),
        (MOLLER, ROE),
    ],
)
def test_select_canonical_values_rejects_corrupted_author_list(authors):
    assert select_canonical_values([TIDES, replace(TIDES, authors=authors), TIDES]) == TIDES


@pytest.mark.parametrize("name", ["Coastal Notess", "Coástal Notes", "Coastal No\ufffdes"])
def test_select_canonical_values_rejects_corrupted_venue(name):
    assert select_canonical_values([TIDES, replace(TIDES, container=name), TIDES]) == TIDES


def test_select_canonical_values_keeps_accents_that_most_references_have():
    accented = replace(TIDES, authors=(ROE, AgentName("P.", "Möller")))
    assert select_canonical_values([accented, TIDES, accented]) == accented


def test_select_canonical_values_returns_an_author_list_of_one_variant():
    author_lists = [(AgentName("Jane", "Roe"), MOLLER), (ROE, AgentName("Per", "Moller"))]
    assert (
        select_canonical_values(
            [replace(TIDES, authors=authors) for authors in author_lists]
        ).authors
        in author_lists
    )


def test_select_canonical_values_does_not_mix_versions():
    assert select_canonical_values([CONFERENCE_PAPER, TIDES, CONFERENCE_PAPER]) == CONFERENCE_PAPER
    reprint = replace(TIDES, year=2005, volume="10", first_page="12", last_page="31")
    for variants in permutations([TIDES, reprint]):
        assert select_canonical_values(variants) in (TIDES, reprint)


def test_complete_values_keeps_the_byline_and_skips_other_versions():
    primary = Work(
        authors=(AgentName("Jane", "Roe"),), title=TIDES.title, container=CONFERENCE_PAPER.container
    )
    assert complete_values(primary, [TIDES, TIDES, CONFERENCE_PAPER]) == replace(
        CONFERENCE_PAPER, authors=primary.authors
    )


def test_select_canonical_values_rejects_a_list_shorter_than_those_with_et_al():
    truncated = replace(TIDES, et_al=True)
    assert (
        select_canonical_values([truncated, replace(TIDES, authors=(ROE,)), truncated]) == truncated
    )
