import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refld.text.cleaning import clean_text, clean_texts

REPAIR_CASES = [
    ("Scientiﬁc workﬂows", "Scientific workflows"),
    ("a scientifi c method", "a scientific method"),
    ("K¨onig and Mart´ınez", "König and Martínez"),
    ("Ko¨nig and Jose´ Roe", "König and José Roe"),
    ("Dvoˇr´ak", "Dvořák"),
    ("Cafe\u0301", "Café"),
    ("\x1b[01;31m\x1b[KRoe\x1b[m\x1b[K, \x1b[1mTides\x1b[0m", "Roe, Tides"),
    ("MÃ¼ller", "Müller"),
    ("A\x00B\u200b\tC  D\r\n\r\nE ", "AB C D E"),
    ("edu-\ncation", "education"),
    ("edu\x02cation", "education"),
    ("edu\xad\ncation", "education"),
    ("edu- cation", "education"),
    ("a well-\nknown tide", "a well-known tide"),
    ("Roe-\nLindqvist", "Roe-Lindqvist"),
    ("RNA-\nbinding", "RNA-binding"),
    ("SARS-CoV-\n2", "SARS-CoV-2"),
    ("pre-\nand post-war", "pre- and post-war"),
    ("pp. 12–\n19", "pp. 12–19"),
    ("doi:10.5555/j.tide.2012.\n11.004. Epub", "doi:10.5555/j.tide.2012.11.004. Epub"),
    ("https://doi.org/10.\n5555/ab-\n12", "https://doi.org/10.5555/ab-12"),
    ("http://example.org/tide-\ntables/\nindex.html", "http://example.org/tide-tables/index.html"),
    ("https : / / example . org / a (2020)", "https://example.org/a (2020)"),
    ("http://example.org/a.\nAccessed 2020", "http://example.org/a. Accessed 2020"),
    ("doi:10.5555/abc.\nPMID: 1234\n5678", "doi:10.5555/abc. PMID: 12345678"),
    ("DOI: 10.5555/978 - 3 - 16. URL", "DOI: 10.5555/978-3-16. URL"),
    ("the nitrate-\nnitrite cycle of the sea", "the nitrate-nitrite cycle of the sea"),
    ("海岸の\n研究", "海岸の研究"),
]
UNCHANGED = [
    "Roe, J. (2004). Short- and long-term tides. Coastal Notes, 7(2), 467-86.",
    "Küsten- und Meeresforschung - ein Überblick",
    "O´Roe, ``Tides,'' 1999",
    "See http://example.org/ and the notes.",
    "Иванов А. П. Приливы // Вестник. – 2014.",
]
DAMAGED_TEXTS = st.lists(
    st.sampled_from([*"ab-\n ´¨ıﬁ./\x00\x02\xad\ud800", "http://", "10.5555/", "www.", "in"])
    | st.characters()
).map("".join)


@pytest.mark.parametrize(("raw_text", "expected"), REPAIR_CASES)
def test_clean_text_repairs_extraction_errors(raw_text, expected):
    assert clean_text(raw_text) == expected


@pytest.mark.parametrize("text", UNCHANGED)
def test_clean_text_preserves_clean_input(text):
    assert clean_text(text) == text


def test_clean_texts_uses_the_document_vocabulary():
    assert clean_texts(["zorb-\nquill", "a zorb-quill"])[0] == "zorb-quill"
    assert clean_texts(["well-\nknown", "wellknown"])[0] == "wellknown"


@settings(derandomize=True, max_examples=400, deadline=None)
@given(DAMAGED_TEXTS)
def test_clean_text_returns_one_encodable_line(text):
    cleaned = clean_text(text)
    assert cleaned.encode().decode() == cleaned.strip()
    assert not any(unicodedata.category(character) == "Cc" for character in cleaned)
    assert unicodedata.is_normalized("NFC", cleaned)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("abcdeh129 -\n./:"))
def test_clean_text_preserves_letters_and_digits(text):
    assert [*filter(str.isalnum, clean_text(text))] == [*filter(str.isalnum, text)]


@pytest.mark.parametrize(
    ("raw_text", "expected"),
    [
        ("The eff ect of diff erent tides", "The effect of different tides"),
        ("Th e de fi nition aft er 1900", "The definition after 1900"),
        ("Ships off set course", "Ships off set course"),
        ("K. Ander- sson on hydro- graphers", "K. Andersson on hydrographers"),
        ("pre- to post-war", "pre- to post-war"),
        ("Tides- theory and practice", "Tides- theory and practice"),
        ("doi:10.5555/Tide.2019.\n7.", "doi:10.5555/Tide.2019.7."),
    ],
)
def test_clean_text_joins_split_words_only(raw_text, expected):
    assert clean_text(raw_text) == expected


def test_clean_texts_uses_the_vocabulary_of_a_long_list():
    texts = ["zorb-\nquill", "a zorb-quill", *["Roe, J. Tides of small harbours."] * 4_000]
    assert clean_texts(texts)[0] == "zorb-quill"


def test_clean_text_treats_each_character_alike_with_and_without_repairs():
    """A zero-width space makes the text take every repair."""
    for code in [*range(0x500), *range(0x2000, 0x2030)]:
        text = f"a{chr(code)}e"
        assert clean_text(text) == clean_text(f"{text}\u200b")
