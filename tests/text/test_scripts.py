import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refld.text.cleaning import clean_text
from refld.text.scripts import fold_digits_and_punctuation, is_cjk


@pytest.mark.parametrize(
    ("raw_text", "expected"),
    [
        ("ＲＯＥ Ｊ．潮汐：概论，２０１７", "ROE J．潮汐：概论，2017"),
        ("DOI：１０．５５５５／ｊ．ｔｉｄｅ－７。", "DOI：10.5555/j.tide-7。"),
        ("\ufee3\ufea0\ufee0\ufe94", "مجلة"),
        ("潮汐，\n概论", "潮汐，概论"),
    ],
)
def test_clean_text_folds_compatibility_forms(raw_text, expected):
    assert clean_text(raw_text) == expected


@settings(derandomize=True, max_examples=100)
@given(st.text())
def test_fold_digits_and_punctuation_keeps_offsets(text):
    assert len(fold_digits_and_punctuation(text)) == len(text)


def test_is_cjk_excludes_mathematical_and_private_use_characters():
    assert all(map(is_cjk, "海々あア한\ufa11𠮷"))
    assert not any(map(is_cjk, "aЯ𝑘\uf02a。"))
