"""Tests of extracting citations from the commentary of a note."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refld.extraction.footnotes.citations import _collect_citations, extract_citations

LINES = Path(__file__).with_name("notes.txt").read_text(encoding="utf-8").splitlines()
ANNOTATED_NOTES = [line for line in LINES if line and not line.startswith("#")]
MAX_BOUNDARY_ERROR_COUNT = 3  # notes in which the model finds other boundaries
FULL_CITATION = "Edith Marlowe, Salt and Silver (London: Avonside Press, 1994), 45."


def strip_annotations(annotated_note):
    return re.sub("[⟦⟧]", "", annotated_note)


def test_extract_citations_matches_annotated_spans(reference_extractor):
    first = "Thomas Pellow, Drains and Dykes (Ely: Fenland Books, 1961)."
    mismatched_notes = []
    for annotated_note in ANNOTATED_NOTES:
        references = reference_extractor(FULL_CITATION, first, strip_annotations(annotated_note))
        texts = [reference.text for reference in references if reference.marker == "3"]
        expected_texts = re.findall("⟦(.*?)⟧", annotated_note)
        if texts != expected_texts:
            mismatched_notes.append(annotated_note)
    assert len(ANNOTATED_NOTES) > 100
    assert len(mismatched_notes) <= MAX_BOUNDARY_ERROR_COUNT, mismatched_notes


def test_select_entries_requires_full_citation_for_short_title(reference_extractor):
    references = reference_extractor(
        FULL_CITATION, "Marlowe, Salt and Silver.", "Norfolk, Suffolk, Essex."
    )
    assert [reference.refers_to for reference in references] == [None, 0]


STATE_BY_CODE = dict(
    zip("psftl1", ("prose", "signal", "first name", "title", "last", "only"), strict=True)
)


@pytest.mark.parametrize(
    ("note", "state_codes", "expected"),
    [
        ("mein Aufsatz:Ebbe und Flut, 2004.", "pppfl", ["Ebbe und Flut, 2004."]),
        ("Roe, Tides 2004, and art. 46.", "ftlsfl", ["Roe, Tides 2004, and art. 46."]),
        ("Roe 2004 is wrong about this (art. 46).", "flppppfl", ["Roe 2004"]),
        ("Roe 2004. As she says, at 228 ff.", "flfttttl", ["Roe 2004."]),
        ("See recital n. 19.", "sftl", []),
        ("See p. 19.", "sfl", []),
        ("Roe at 19.", "ftl", ["Roe at 19."]),
        ("Dues Act, art. 46.", "fttl", ["Dues Act, art. 46."]),
        ("See infra notes 26–28.", "s1pp", []),
        ("See Roe, infra note 26, at 4.", "sfttttl", []),
        ("See infra sections I.A and II.B, pp. 4–9.", "pppppftl", []),
        ("See sources cited supra note 8.", "sssftl", []),
        ("Roe, Tides (2004), discussed infra.", "ftttl", ["Roe, Tides (2004), discussed infra."]),
        ("Roe, Far infra-red Tides, 4.", "ftttl", ["Roe, Far infra-red Tides, 4."]),
        ("(“It rose in 1953.”); Roe, Tides 4.", "ftttttl", ["Roe, Tides 4."]),
        ("Roe, Tides 4 (using 2015 data).", "ftttlp", ["Roe, Tides 4"]),
        (
            "Ebbe, Flut (Roe: Die Gezeiten der Nordsee, S. 4).",
            "ftttttttl",
            ["Roe: Die Gezeiten der Nordsee, S. 4"],
        ),
        (
            "Ebbe 1990, in: A. Roe/B. Poe, Flut, 2004.",
            "ftttlftl",
            ["Ebbe 1990, in: A. Roe/B. Poe, Flut, 2004."],
        ),
        (
            "Roe (2004); online: www.example.org",
            "fls1",
            ["Roe (2004); online: www.example.org"],
        ),
        ("Roe (2004); see: www.example.org", "fls1", ["Roe (2004)", "www.example.org"]),
        (
            "www.example.com; online: www.example.org",
            "1s1",
            ["www.example.com", "www.example.org"],
        ),
    ],
)
def test_collect_citations_corrects_boundaries(note, state_codes, expected):
    result = _collect_citations(note.split(), [STATE_BY_CODE[code] for code in state_codes])
    assert [citation.text for citation in result.citations] == expected


@pytest.mark.parametrize(
    "commentary",
    [". Des Weiteren:", ". Der Begriff (so Ida Holm) ist umstritten. Für alles weitere siehe"],
)
def test_collect_citations_separates_citations_joined_by_prose(commentary):
    first = "Ute Rahn: Die Kähne von Lehde, Berlin: Moorverlag 2012"
    second = "Jens Tiedke: Wasser und Recht. Eine Geschichte, Hamburg: Deichverlag 2006."
    words = f"{first}{commentary} {second}".split()
    result = _collect_citations(words, ["first name", *["title"] * (len(words) - 2), "last"])
    assert [citation.text for citation in result.citations] == [f"{first}.", second]


def test_select_entries_skips_pinpoints_and_cross_references(reference_extractor):
    references = reference_extractor(
        FULL_CITATION, "Vgl. S. 47.", "See art. 46.", "See infra Part II."
    )
    assert [reference.text for reference in references] == [FULL_CITATION]


NOTES = [strip_annotations(note) for note in ANNOTATED_NOTES]
FRAGMENTS = sorted({fragment for note in NOTES for fragment in re.findall(r"\w+|\W", note)})


def test_extract_citations_returns_ordered_substrings():
    citation_counts = []
    fragment = st.sampled_from(FRAGMENTS + [" "] * 200 + [", ", ". "] * 50)

    @settings(derandomize=True, max_examples=300, deadline=None)
    @given(
        st.lists(fragment | st.sampled_from(NOTES), max_size=8)
        | st.lists(fragment, max_size=60)
        | st.text()
    )
    def check_citations(fragments):
        text, offset = " ".join("".join(fragments).split()), 0
        citations = extract_citations([text])[0].citations
        citation_counts.append(len(citations))
        for citation in citations:
            assert citation.text.strip()
            offset = text.index(citation.text, offset) + len(citation.text)

    check_citations()
    assert max(citation_counts) > 1


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.sampled_from(NOTES), max_size=12))
def test_resolve_short_forms_targets_earlier_full_citations(reference_extractor, notes):
    references = reference_extractor(FULL_CITATION, "Ibid., 46.", *notes)
    assert references[1].refers_to == 0
    for index, reference in enumerate(references):
        if reference.refers_to is not None:
            assert reference.short_form
            assert reference.refers_to < index
            assert not references[reference.refers_to].short_form


@pytest.mark.parametrize(
    "annotated_note",
    [
        "I borrow the term from ⟦Marlowe, Salt, 3.⟧",
        "Come ha osservato ⟦Marlowe, Salt and Silver, cit., p. 9⟧, «il sale è politica».",
        "Sie spricht von einer „Salzzeit der Küste“ (⟦Marlowe, Salt, S. 44⟧), was kaum überzeugt.",
    ],
)
def test_extract_citations_recognises_previously_cited_family_name(
    reference_extractor, annotated_note
):
    assert [
        reference.text
        for reference in reference_extractor(FULL_CITATION, strip_annotations(annotated_note))[1:]
    ] == re.findall("⟦(.*?)⟧", annotated_note)


def test_extract_citations_splits_comma_separated_series(reference_extractor):
    series = [f"Ann Corrie, Slate {number} (Bangor: Menai Press, 1980)" for number in "ABCDEF" * 20]
    assert [reference.text for reference in reference_extractor(", ".join(series))] == series


def test_select_entries_skips_recommended_self_citation(reference_extractor):
    assert (
        reference_extractor(f"Fen Institute, Ely. How to cite this article: {FULL_CITATION}") == ()
    )


def test_extract_citations_tags_each_note_independently():
    notes = ["", *NOTES, ""]
    assert extract_citations(notes) == [extract_citations([note])[0] for note in notes]


@pytest.mark.parametrize(
    ("commentary", "citation", "has_author"),
    [
        ("She said: “We dig like", "Pellow, slowly and well.” In: www.tides.example; 2007", False),
        ("She said: “We dig.”", "Pellow, “Drains and Dykes.” Fen Review 4 (1961)", True),
        ("She said: “We dig.", "Pellow, “Drains and Dykes.” Fen Review 4 (1961)", True),
    ],
    ids=["inside-quotation", "after-quotation", "after-unclosed-quotation"],
)
def test_collect_citations_takes_no_author_from_a_quotation(commentary, citation, has_author):
    states = ["prose"] * len(commentary.split()) + ["first name"] + ["title"] * citation.count(" ")
    (result,) = _collect_citations(f"{commentary} {citation}".split(), states).citations
    assert result.has_author == has_author
