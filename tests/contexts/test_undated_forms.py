"""Tests the precondition of the search for dates without a year."""

import re

from refld.extraction.contexts.author_index import UNDATED_PATTERN, may_have_undated_form

FORMS = (
    *("n.d.", "n. d", "o.J.", "o. J.", "s.d.", "s. f.", "In press", "in press", "Forthcoming"),
    *("im Druck", "im Erscheinen", "i. E.", "sous presse", "à paraître", "en prensa", "no prelo"),
    *("submitted", "in review", "in preparation", "in prep."),
)


def test_may_have_undated_form_accepts_each_alternative():
    for alternative in re.split(r"\|(?![^(]*\))", UNDATED_PATTERN):
        forms = [form for form in FORMS if re.fullmatch(alternative, form)]
        assert forms, alternative
        assert all(may_have_undated_form(f"(Roe, {form})") for form in forms), alternative


def test_may_have_undated_form_rejects_prose():
    assert not may_have_undated_form("We present the ledgers. Few were kept (Roe 2004).")
