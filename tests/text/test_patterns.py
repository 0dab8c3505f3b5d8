import copy
import re

import pytest

from refld.text.patterns import (
    MONTH_PATTERN,
    YEAR_PATTERN,
    YEAR_RANGE,
    build_year_pattern,
    compile_lazily,
)


def list_matching_numbers(pattern):
    return [number for number in range(12_000) if re.fullmatch(pattern, str(number))]


@pytest.mark.parametrize("min_year", range(1000, 2000, 100))
def test_build_year_pattern_matches_exactly_the_range(min_year):
    pattern = build_year_pattern(min_year=min_year)
    assert list_matching_numbers(pattern) == list(range(min_year, 2100))
    assert re.compile(pattern).groups == 0


@pytest.mark.parametrize("min_year", [900, 1450, 2000])
def test_build_year_pattern_rejects_unsupported_min_year(min_year):
    with pytest.raises(ValueError, match=f"min_year .* not {min_year}"):
        build_year_pattern(min_year=min_year)


def test_year_pattern_agrees_with_year_range():
    assert list_matching_numbers(YEAR_PATTERN) == list(YEAR_RANGE)


@pytest.mark.parametrize("word", ["January", "Sept.", "MÄRZ", "Okt", "février", "juillet", "août"])
def test_month_pattern_matches_names_and_abbreviations(word):
    assert re.fullmatch(MONTH_PATTERN, word)


@pytest.mark.parametrize("word", ["Journal", "Summary", "2004"])
def test_month_pattern_rejects_other_words(word):
    assert not re.fullmatch(MONTH_PATTERN, word)


def test_compile_lazily_matches_like_the_compiled_pattern():
    pattern = compile_lazily(r"(?P<word>a+)", re.IGNORECASE)
    assert pattern.search("bAa", 1)["word"] == "Aa"
    assert pattern.sub("-", "bAab") == "b-b"
    assert copy.copy(pattern).groupindex == {"word": 1}


def test_compile_lazily_compiles_on_first_use():
    pattern = compile_lazily("(")
    assert pattern.pattern == "("
    with pytest.raises(re.PatternError):
        pattern.match("")
