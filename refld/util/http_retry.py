"""The HTTP retry policy: which responses are retried, and after what delay."""

import time
from email.utils import mktime_tz, parsedate_tz

RETRYABLE_STATUS_CODES = (429, 502, 503, 504)
MAX_BACKOFF_SECONDS = 2.0
MAX_RETRY_AFTER_SECONDS = 86_400.0  # a wrong header must not block a server indefinitely


def compute_retry_delay(retry_after: str, attempt: int) -> float:
    """Return the delay in seconds after the failed `attempt`, counted from 1.

    `retry_after` is the Retry-After header: a number of seconds or an HTTP date. If it is empty
    or invalid, the delay is an exponential backoff of at most `MAX_BACKOFF_SECONDS`.
    """
    seconds = _parse_retry_after(retry_after.strip())
    if seconds is None:
        return min(2.0 ** (attempt - 1), MAX_BACKOFF_SECONDS)
    return min(max(seconds, 0.0), MAX_RETRY_AFTER_SECONDS)


def _parse_retry_after(header: str) -> float | None:
    if header.isdecimal():
        return float(header)
    try:
        date = parsedate_tz(header)
        return mktime_tz(date) - time.time() if date else None
    except ValueError, OverflowError:
        return None
