from anyascii import anyascii
from hypothesis import example, given, settings
from hypothesis import strategies as st

from refld.text.folding import fold_text, fold_to_alphanumeric


@settings(max_examples=100, derandomize=True)
@given(st.text())
@example("Łukasz Žák, 東京 \ud800 Ǆ")
def test_fold_text_equals_lower_case_transliteration(text):
    expected = anyascii(text).lower()
    assert fold_text(text) == expected
    assert fold_to_alphanumeric(text) == "".join(filter(str.isalnum, expected))
