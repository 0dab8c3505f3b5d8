"""Tests the array operations that replace loops over lines, tokens and label sequences."""

from itertools import product
from random import Random

import numpy as np
import pytest

from refld.extraction.bibliography.headings import (
    KeywordType,
    classify_list_heading,
    find_list_headings,
)
from refld.extraction.bibliography.keywords import classify_keywords
from refld.extraction.bibliography.line_arrays import AnalysedLines
from refld.extraction.bibliography.line_classifier import (
    compute_line_log_odds,
    extract_token_features,
    score_line_pairs,
)
from refld.extraction.bibliography.line_tagger import find_best_path
from refld.extraction.bibliography.text_buffer import YEAR_PATTERN, TextBuffer
from refld.extraction.bibliography.tokens import TokenisedLines
from refld.records.layout import TextLine


def generate_texts(alphabet, count=400):
    random = Random(0)
    return ["".join(random.choices(alphabet, k=random.randrange(25))) for _ in range(count)]


def test_find_years_equals_year_pattern():
    buffer = TextBuffer(generate_texts(["1", "2", "0", "9", "19", "20", "14", "21", " ", "a", "é"]))
    expected = [match.start() for match in YEAR_PATTERN.finditer(buffer.text)]
    assert len(expected) > 20
    assert buffer.find_years().tolist() == expected


def test_find_substrings_compares_whole_code_points():
    buffer = TextBuffer(["ab\u0161b", "", "参考ab"])  # U+0161 has the low byte of "a"
    offsets = buffer.find_substrings("ab", "参考")
    assert offsets.tolist() == [1, 7, 9]
    assert buffer.mark_texts(offsets).tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("token", "expected"),
    [
        ("Müller,", b"Aa,"),
        ("(1999).", b"(Y)."),
        ("12–3456", b"9-9"),
        ("PLOSONE", b"AAA"),
        ("“Silt", b'"Aa'),
        ("12(3):45-67;", b"9(9)~-9;"),
        ("https://example.org/a.", b"url."),
        ("www.example.org", b"url"),
        ("§", b""),
    ],
)
def test_tokenised_lines_encodes_shape(token, expected):
    assert TokenisedLines([token]).shapes.tolist() == [int.from_bytes(expected)]


def test_tokenised_lines_encodes_word_without_case_or_outer_punctuation():
    words = TokenisedLines(["Études (études), ÉTUDES. etudes a-b a1"]).words.tolist()
    assert words[0] == words[1] == words[2] != words[3] != 0
    assert words[4:] == [0, 0]


def test_tokenised_lines_is_independent_of_other_lines():
    alphabet = [*"aAé文 \t\n.(§\0\ud800𝐀", "1999", "://", "www."]
    texts = generate_texts(alphabet, 150)
    tokens = TokenisedLines(texts)
    assert np.diff(tokens.line_bounds).tolist() == [len(text.split()) for text in texts]
    expected = np.hstack([extract_token_features(TokenisedLines([text])) for text in texts])
    assert (extract_token_features(tokens) == expected).all()


def test_compute_line_log_odds_separates_references_from_prose():
    texts = ["Roe, A. (1999). Silt. J. Geol. 12, 3–9.", "We show that this is not the case.", ""]
    reference, prose, empty = compute_line_log_odds(TokenisedLines(texts))[0]
    assert reference > 3 > empty == 0 > prose


def test_score_line_pairs_separates_starts_from_continuations():
    start, continuation = score_line_pairs(
        [("Press, 2000.", "Roe, A. (1999). Silt in"), ("Roe, A. (1999). Silt in", "rivers. 3–9.")]
    )
    assert start > 0 > continuation


def test_analysed_lines_scores_are_equal_across_batches():
    texts = ["References", "Roe, A. (1999). Silt in", "rivers. J. Geol. 12, 3–9."] * 1100
    analysed = AnalysedLines([TextLine(text, 1, 0, 0, 99, 10, 10) for text in texts])
    for log_odds in (analysed.start_log_odds[3:], analysed.reference_log_odds):
        assert len(np.unique(log_odds)) == 3
        assert (log_odds[3:] == log_odds[:-3]).all()


def test_find_list_headings_equals_classify_list_heading():
    headings = [
        *("References", "R E F E R E N C E S", "7. Références", "Bibliograﬁa", "Works Cited"),
        *("Källförteckning", "KAYNAKÇA", "Piśmiennictwo", "Lähteet", "Tài liệu tham khảo"),
        *("Źródła", "Fonti", "Obras citadas", "Notes & References", "References for Chapter 2"),
        *("Список литературы", "参考文献", "참고문헌", "المراجع", "bibliography"),
    ]
    texts = [*headings, "", "Preferences", "Results", "see the references", "References " * 9]
    Random(0).shuffle(texts)
    result = find_list_headings(TextBuffer(texts))
    assert result == {i: classify_list_heading(t) for i, t in enumerate(texts) if t in headings}


def test_classify_keywords_returns_type_of_each_line():
    expected = {
        "References": KeywordType.COMPLETE_LIST,
        "NOTES": KeywordType.NOTES,
        "Appendix A: Proofs": KeywordType.BACK_MATTER,
        "NeurIPS Paper Checklist": KeywordType.BACK_MATTER,
        "VI. Acknowledgements": KeywordType.CLOSING_SECTION,
        "Received 3 May 2001": KeywordType.NOTICE,
        "Figure 3. Silt": KeywordType.CAPTION,
        "Figure 3 shows silt": KeywordType.NONE,
        "notes": KeywordType.NONE,
    }
    assert classify_keywords(list(expected)).tolist() == list(expected.values())


@pytest.mark.parametrize("step_count", range(1, 9))
def test_find_best_path_equals_exhaustive_search(step_count):
    matrices = np.random.default_rng(step_count).normal(size=(3, 3, step_count))
    matrices[1, 2] = -np.inf
    paths = [(0, *states, 0) for states in product(range(3), repeat=step_count - 1)]
    expected = max(paths, key=lambda path: matrices[path[:-1], path[1:], range(step_count)].sum())
    assert tuple(find_best_path(matrices)) == expected
