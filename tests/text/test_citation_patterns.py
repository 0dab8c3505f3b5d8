import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refld.text import citation_patterns


@pytest.mark.parametrize(
    "pattern",
    [
        citation_patterns.SAME_WORK_PATTERN,
        citation_patterns.EARLIER_WORK_PATTERN,
        citation_patterns.EARLIER_NOTE_PATTERN,
    ],
    ids=["same_work", "earlier_work", "earlier_note"],
)
@settings(max_examples=150, derandomize=True, deadline=None)
@given(data=st.data())
def test_may_have_back_reference_accepts_every_match(pattern, data):
    text = data.draw(st.from_regex(re.compile(pattern), fullmatch=True))
    assert citation_patterns.may_have_back_reference(text)


@pytest.mark.parametrize("text", ["İbid., s. 4", "Roe, note 4 above", "ROE, OP. CIT."])
def test_may_have_back_reference_ignores_letter_case(text):
    assert citation_patterns.may_have_back_reference(text)


def test_may_have_back_reference_rejects_plain_reference():
    assert not citation_patterns.may_have_back_reference("Roe, J. (2004). Tides. Oslo: Fenn.")
