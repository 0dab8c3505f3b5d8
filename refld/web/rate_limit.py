"""Limits on the request rate per client and on the number of concurrent jobs."""

import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_network
from math import ceil
from threading import BoundedSemaphore, Lock

from starlette.exceptions import HTTPException
from starlette.requests import Request

_MAX_CLIENT_COUNT = 10_000


class RateLimiter:
    """A token bucket per client, with a capacity and refill rate of `requests_per_minute`."""

    def __init__(self, requests_per_minute: int) -> None:
        self._requests_per_minute = requests_per_minute
        self._refill_times: OrderedDict[str, float] = OrderedDict()
        self._lock = Lock()

    def record_request(self, request: Request) -> None:
        """Count `request`. Raise `HTTPException` 429 if its client exceeds the rate limit."""
        client_key = request.client.host if request.client else ""
        if ":" in client_key:
            # A subscriber controls a whole IPv6 /64 network, so it counts as one client.
            try:
                client_key = str(ip_network((client_key, 64), strict=False))
            except ValueError:
                client_key = ""
        now = time.monotonic()
        with self._lock:
            refill_seconds = (
                max(self._refill_times.get(client_key, now) - now, 0)
                + 60 / self._requests_per_minute
            )
            if refill_seconds > 60:
                detail = (
                    f"More than {self._requests_per_minute} requests a minute; try again shortly."
                )
                raise HTTPException(429, detail, {"Retry-After": str(ceil(refill_seconds - 60))})
            self._refill_times[client_key] = now + refill_seconds
            self._refill_times.move_to_end(client_key)
            if len(self._refill_times) > _MAX_CLIENT_COUNT:
                self._refill_times.popitem(last=False)


class ConcurrencyLimiter:
    """Bounds running and queued jobs, so slow jobs cannot exhaust the server's thread pool."""

    def __init__(self, max_running: int, max_waiting: int = 8) -> None:
        self._running_semaphore = BoundedSemaphore(max_running)
        self._admission_semaphore = BoundedSemaphore(max_running + max_waiting)

    @contextmanager
    def acquire_slot(self) -> Iterator[None]:
        """Block until a slot is free, and hold it.

        Raise `HTTPException` 503 if the queue is full.
        """
        if not self._admission_semaphore.acquire(blocking=False):
            raise HTTPException(503, "The server is busy; try again shortly.", {"Retry-After": "5"})
        try:
            with self._running_semaphore:
                yield
        finally:
            self._admission_semaphore.release()
