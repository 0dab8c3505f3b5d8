"""SPARQL client with rate limiting, retries and detection of incomplete responses."""

import threading
import time
from concurrent.futures import Future
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import unquote, urlsplit
from urllib.request import Request

import msgspec
import SPARQLWrapper as sparql
from msgspec import Struct
from SPARQLWrapper.SPARQLExceptions import SPARQLWrapperException, Unauthorized

from refld import __version__
from refld.limits import BYTES_PER_MEGABYTE
from refld.linking.catalogue import SourceUnavailableError
from refld.linking.query_cache import QueryCache
from refld.linking.query_modules import QueryModuleSettings
from refld.util.http_retry import RETRYABLE_STATUS_CODES, compute_retry_delay

MAX_RESPONSE_BYTES = 64 * BYTES_PER_MEGABYTE
MAX_RETRY_DELAY_SECONDS = 120.0  # a longer Retry-After fails the query instead of blocking
_MAX_ATTEMPTS = 3
_MAX_CONSECUTIVE_FAILURES = 3
_COOLDOWN_SECONDS = 600.0


class QueryRejectedError(SourceUnavailableError):
    """The endpoint is reachable but rejected the query."""


class TruncatedResponseError(SourceUnavailableError):
    """The response exceeded a row or size limit."""


class _SparqlTerm(Struct):
    type: str
    value: str


class _SparqlResults(Struct):
    bindings: list[dict[str, _SparqlTerm]]


class _SparqlResponse(Struct):
    results: _SparqlResults


class _SparqlClient(sparql.SPARQLWrapper):
    def _createRequest(self) -> Request:
        request = super()._createRequest()
        # urllib forwards ordinary headers on a redirect, which would leak the password.
        if credentials := request.headers.pop("Authorization", None):
            request.add_unredirected_header("Authorization", credentials)
        return request


class SparqlEndpoint:
    """A client for one endpoint, with a circuit breaker that opens after repeated failures."""

    def __init__(self, url: str, settings: QueryModuleSettings, cache: QueryCache) -> None:
        self._url = urlsplit(url)
        self._settings = settings
        self._cache = cache
        self._next_request_time = 0.0
        self._failure_count = 0
        self._cooldown_end_time, self._error_message = 0.0, ""

    def execute_query(self, query: str, *, may_be_rejected: bool = False) -> list[dict[str, str]]:
        """Execute the SELECT `query` and return all result rows.

        Raise `SourceUnavailableError` on failure. If `may_be_rejected`, a `QueryRejectedError` does
        not count towards the circuit breaker.
        """
        if time.monotonic() < self._cooldown_end_time:
            raise SourceUnavailableError(self._error_message)
        if (delay_seconds := self._cache.get_retry_time() - time.time()) > 0:
            raise SourceUnavailableError(
                f"the endpoint's Retry-After delay ends in {delay_seconds:.0f} seconds"
            )
        try:
            rows = self._execute_with_retries(query)
        except SourceUnavailableError as error:
            is_expected = isinstance(error, TruncatedResponseError) or (
                may_be_rejected and type(error) is QueryRejectedError
            )
            self._failure_count += not is_expected
            if self._failure_count >= _MAX_CONSECUTIVE_FAILURES:
                self._cooldown_end_time, self._error_message = (
                    time.monotonic() + _COOLDOWN_SECONDS,
                    str(error),
                )
            raise
        self._failure_count = 0
        return rows

    def _execute_with_retries(self, query: str) -> list[dict[str, str]]:
        for attempt in range(1, _MAX_ATTEMPTS + 1):
            time.sleep(max(0.0, self._next_request_time - time.monotonic()))
            delay_seconds = 0.0
            try:
                return self._execute_with_timeout(query)
            except HTTPError as error:
                error_message = f"the endpoint returned HTTP status {error.code}"
                if error.code not in RETRYABLE_STATUS_CODES:
                    raise SourceUnavailableError(error_message) from None
                delay_seconds = compute_retry_delay(error.headers.get("Retry-After", ""), attempt)
                if delay_seconds > MAX_RETRY_DELAY_SECONDS:
                    self._cache.set_retry_time(time.time() + delay_seconds)
                    raise SourceUnavailableError(
                        f"{error_message} with Retry-After {delay_seconds:.0f} seconds"
                    ) from None
            finally:
                interval_seconds = self._settings.seconds_between_requests
                self._next_request_time = time.monotonic() + max(
                    interval_seconds, min(delay_seconds, MAX_RETRY_DELAY_SECONDS)
                )
        raise SourceUnavailableError(f"{error_message} in {_MAX_ATTEMPTS} attempts")

    def _execute_with_timeout(self, query: str) -> list[dict[str, str]]:
        """Execute `query` with a total timeout. SPARQLWrapper's timeout applies only per read."""
        timeout_seconds = self._settings.timeout_seconds
        future: Future[list[dict[str, str]]] = Future()

        def run_request() -> None:
            try:
                future.set_result(self._send_request(query, time.monotonic() + timeout_seconds))
            except Exception as error:
                future.set_exception(error)

        threading.Thread(target=run_request, daemon=True).start()
        try:
            return future.result(timeout_seconds)
        except TimeoutError:
            raise SourceUnavailableError(
                f"the request timed out after {timeout_seconds:g} seconds (timeout-seconds)"
            ) from None
        except HTTPError:
            raise
        except Unauthorized:
            raise SourceUnavailableError("authentication failed (HTTP status 401)") from None
        except SPARQLWrapperException as error:
            raise QueryRejectedError(
                f"the endpoint rejected the query ({type(error).__name__})"
            ) from None
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            cause = getattr(cause, "strerror", None) or type(cause).__name__
            raise SourceUnavailableError(f"the connection failed: {cause}") from None

    def _send_request(self, query: str, deadline: float) -> list[dict[str, str]]:
        url = self._url
        contact = self._settings.contact or "links references to existing URIs"
        client = _SparqlClient(
            url._replace(netloc=url.netloc.rpartition("@")[2]).geturl(),
            returnFormat=sparql.JSON,
            agent=f"refld/{__version__} ({contact}) SPARQLWrapper/{sparql.__version__}",
        )
        if url.username:
            client.setCredentials(unquote(url.username), unquote(url.password or ""))
        client.setMethod(sparql.POST)
        client.setOnlyConneg(True)
        client.setTimeout(int(self._settings.timeout_seconds) + 1)
        client.setQuery(query)
        body = bytearray()
        with client.query().response as response:
            # Virtuoso truncates results with status 200 and reports it only in these headers.
            if "X-SPARQL-MaxRows" in response.headers:
                raise TruncatedResponseError(
                    "the response was truncated at the endpoint's row limit"
                )
            if "X-SQL-State" in response.headers:
                raise SourceUnavailableError(
                    "the response was truncated at the endpoint's time limit"
                )
            while time.monotonic() < deadline and (chunk := response.read1(BYTES_PER_MEGABYTE)):
                body += chunk
                if len(body) > MAX_RESPONSE_BYTES:
                    raise TruncatedResponseError(
                        f"the response exceeds {MAX_RESPONSE_BYTES // BYTES_PER_MEGABYTE} MB"
                    )
        return _parse_rows(body)


def _parse_rows(body: bytearray) -> list[dict[str, str]]:
    try:
        bindings = msgspec.json.decode(body, type=_SparqlResponse).results.bindings
    except ValueError, RecursionError:
        raise SourceUnavailableError(
            "the response is truncated or is not a SPARQL JSON result"
        ) from None
    return [
        {name: "_:" * (term.type == "bnode") + term.value for name, term in binding.items()}
        for binding in bindings
    ]
