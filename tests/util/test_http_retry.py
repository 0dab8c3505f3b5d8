import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refld.util.http_retry import MAX_RETRY_AFTER_SECONDS, compute_retry_delay


@pytest.mark.parametrize(
    ("header", "expected_delay"),
    [
        (" 7 ", 7),
        ("0", 0),
        ("9" * 400, MAX_RETRY_AFTER_SECONDS),
        ("Sun, 09 Sep 2001 01:47:10 GMT", 30),
        ("Sun Sep  9 01:47:10 2001", 30),
        ("Sat, 08 Sep 2001 00:00:00 GMT", 0),
    ],
)
def test_compute_retry_delay_parses_retry_after(header, expected_delay, monkeypatch):
    monkeypatch.setattr("time.time", lambda: 1_000_000_000)
    assert compute_retry_delay(header, 1) == expected_delay


@pytest.mark.parametrize("header", ["", "soon", "-1", "²", "Sun, 09 Sep 99999 01:47:10 GMT"])
def test_compute_retry_delay_backs_off_without_valid_header(header):
    assert [compute_retry_delay(header, attempt) for attempt in (1, 2, 3)] == [1, 2, 2]


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_compute_retry_delay_is_bounded_for_any_header(header):
    assert 0 <= compute_retry_delay(header, 1) <= MAX_RETRY_AFTER_SECONDS
