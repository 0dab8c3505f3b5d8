"""Retrieves candidates from an endpoint: by identifier, then by search until a link is found."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from refld import __version__
from refld.linking.candidate_selection import rank_records, select_link_outcome
from refld.linking.catalogue import (
    IDENTIFIER_NORMALISERS,
    CandidateSearchResult,
    SourceUnavailableError,
    build_catalogue_records,
    normalise_public_uri,
)
from refld.linking.endpoint import QueryRejectedError, SparqlEndpoint, TruncatedResponseError
from refld.linking.query_builder import (
    MAX_SEARCH_RESULTS,
    build_identifier_query,
    build_records_query,
    build_title_query,
    iter_search_queries,
    select_search_words,
)
from refld.linking.query_cache import QueryCache, ResultRows
from refld.linking.query_modules import (
    WORK_IDENTIFIER_TYPES,
    IdentifierType,
    QueryModule,
    QueryModuleSettings,
)
from refld.matching.match_record import MatchRecord
from refld.matching.titles import compare_titles
from refld.records.works import Work

_SAMPLE_QUERY_PREFIX = "SELECT ?title WHERE"


@dataclass
class _SearchState:
    """The state of the candidate search for one work."""

    cited: MatchRecord
    remaining_queries: Iterator[str]
    result: CandidateSearchResult = field(default_factory=CandidateSearchResult)
    pending_uris: set[str] = field(default_factory=set)  # candidates not yet fetched


class EndpointSource:
    """An endpoint, queried with the first of `modules` that matches its vocabulary."""

    def __init__(
        self,
        url: str,
        modules: Sequence[QueryModule],
        settings: QueryModuleSettings,
        cache_directory: Path,
    ) -> None:
        self._modules = modules
        self._module: QueryModule | None = None
        self._batch_size = settings.batch
        self._cache = QueryCache(url, cache_directory, settings.cache_days)
        self._endpoint = SparqlEndpoint(url, settings, self._cache)
        self.version = _compute_version(url, modules)
        self.ttl_seconds: float | None = self._cache.ttl_seconds

    def close(self) -> None:
        """Close the query cache."""
        self._cache.close()

    def find_candidates(self, cited_records: Sequence[MatchRecord]) -> list[CandidateSearchResult]:
        """Return the candidates, or an error message, for each of `cited_records`."""
        try:
            module = self._get_module()
        except SourceUnavailableError as error:
            return [CandidateSearchResult(error_message=str(error)) for _ in cited_records]
        states = [
            _SearchState(cited, iter_search_queries(module, cited.work)) for cited in cited_records
        ]
        for identifier_type in WORK_IDENTIFIER_TYPES:
            self._search_by_identifier(module, identifier_type, states)
        # In a fixed order, searches that always fail would open the circuit breaker before the
        # remaining ones in every run.
        active_states = random.sample(states, len(states))
        while active_states:
            self._fetch_records(module, active_states)
            active_states = [
                state
                for state in active_states
                if not _is_search_complete(state) and self._run_next_search(state)
            ]
        return [state.result for state in states]

    def resolve_identifiers(
        self, identifier_type: IdentifierType, values: Iterable[str]
    ) -> dict[str, list[str] | SourceUnavailableError]:
        """Map each of `values` to the URIs that have that identifier, or to the lookup's error."""
        try:
            module = self._get_module()
        except SourceUnavailableError as error:
            return dict.fromkeys(values, error)
        if identifier_type not in module.templates:
            return {value: [] for value in values}
        results = self._query_in_batches(
            lambda batch: build_identifier_query(module, identifier_type, batch),
            lambda row: IDENTIFIER_NORMALISERS[identifier_type](row.get("id", "")),
            values,
        )
        return {
            value: rows if isinstance(rows, SourceUnavailableError) else _extract_uris(rows, "uri")
            for value, rows in results.items()
        }

    def _search_by_identifier(
        self, module: QueryModule, identifier_type: IdentifierType, states: list[_SearchState]
    ) -> None:
        lookups = [(state, getattr(state.cited.work, identifier_type)) for state in states]
        lookups = [
            (state, value)
            for state, value in lookups
            if value and identifier_type in module.templates
        ]
        results = self.resolve_identifiers(identifier_type, {value for _, value in lookups})
        for state, value in lookups:
            state.result.queries.append(build_identifier_query(module, identifier_type, [value]))
            if isinstance(uris := results[value], SourceUnavailableError):
                state.result.error_message = str(uris)
            else:
                state.pending_uris.update(uris)

    def _run_next_search(self, state: _SearchState) -> bool:
        """Execute the next query of `state`. Return False if none remains or it failed."""
        if (query := next(state.remaining_queries, None)) is None:
            return False
        state.result.queries.append(query)
        try:
            rows = self._execute_cached_query(query)
        except SourceUnavailableError as error:
            state.result.error_message = str(error)
            return False
        state.result.is_truncated |= len(rows) >= MAX_SEARCH_RESULTS
        plausible_rows = [row for row in rows if _is_plausible_title(state.cited, row.get("title"))]
        state.pending_uris = set(_extract_uris(plausible_rows, "work")) - {
            record.uri for record in state.result.records
        }
        return True

    def _fetch_records(self, module: QueryModule, states: list[_SearchState]) -> None:
        results = self._query_in_batches(
            lambda batch: build_records_query(module, batch),
            lambda row: row.get("work"),
            {uri for state in states for uri in state.pending_uris},
        )
        for state in states:
            if uris := sorted(state.pending_uris):
                state.result.queries.append(build_records_query(module, uris))
            for uri in uris:
                if isinstance(rows := results[uri], SourceUnavailableError):
                    state.result.error_message = str(rows)
                else:
                    state.result.records += build_catalogue_records(
                        uri, rows, module.settings.types
                    )
            state.pending_uris = set()

    def _query_in_batches(
        self,
        build_query: Callable[[Sequence[str]], str],
        get_row_key: Callable[[dict[str, str]], str | None],
        keys: Iterable[str],
    ) -> dict[str, ResultRows | SourceUnavailableError]:
        """Map each of `keys` to its rows. Rows are cached per key, as batches vary between runs."""
        cache_key_prefix = build_query([])
        cached = {key: self._cache.get_rows(cache_key_prefix + key) for key in sorted(keys)}
        results: dict[str, ResultRows | SourceUnavailableError] = {
            key: rows for key, rows in cached.items() if rows is not None
        }
        missing = [key for key in cached if key not in results]
        batches = [
            missing[start : start + self._batch_size]
            for start in range(0, len(missing), self._batch_size)
        ]
        while batches:
            batch = batches.pop()
            try:
                rows = self._endpoint.execute_query(build_query(batch))
            except SourceUnavailableError as error:
                if isinstance(error, TruncatedResponseError) and len(batch) > 1:
                    batches += batch[::2], batch[1::2]
                else:
                    results |= dict.fromkeys(batch, error)
                continue
            rows_by_key: dict[str, ResultRows] = {key: [] for key in batch}
            for row in rows:
                rows_by_key.get(get_row_key(row) or "", []).append(row)
            self._cache.store_results(
                {cache_key_prefix + key: rows for key, rows in rows_by_key.items()}
            )
            results |= rows_by_key
        return results

    def _execute_cached_query(self, query: str, *, may_be_rejected: bool = False) -> ResultRows:
        if (rows := self._cache.get_rows(query)) is None:
            rows = self._endpoint.execute_query(query, may_be_rejected=may_be_rejected)
            # An empty sample is not cached: the endpoint may still be loading its data.
            if rows or not query.startswith(_SAMPLE_QUERY_PREFIX):
                self._cache.store_results({query: rows})
        return rows

    def _get_module(self) -> QueryModule:
        self._module = self._module or self._detect_module()
        return self._module

    def _detect_module(self) -> QueryModule:
        """Return the module for the endpoint's vocabulary, with a supported text search engine."""
        single_module = self._modules[0] if len(self._modules) == 1 else None
        if single_module and (
            single_module.settings.engine or not single_module.settings.recognised_by
        ):
            return single_module.select_engine(single_module.settings.engine)
        for module in self._modules:
            if sample := self._execute_cached_query(
                f"{_SAMPLE_QUERY_PREFIX} {{ {module.settings.recognised_by} }} LIMIT 10"
            ):
                titles = (row.get("title", "") for row in sample)
                words = select_search_words(max(titles, key=len))
                return self._detect_search_engine(module, words[0]) if words else module
        names = ", ".join(module.name for module in self._modules)
        raise SourceUnavailableError(
            f"the endpoint has no publications in a known vocabulary ({names})"
        )

    def _detect_search_engine(self, module: QueryModule, words: list[str]) -> QueryModule:
        """Probe each engine with `words`: a missing text index returns no rows, not an error."""
        for engine in module.engines:
            variant = module.select_engine(engine)
            try:
                if self._execute_cached_query(
                    build_title_query(variant, words) or "", may_be_rejected=True
                ):
                    return variant
            except TruncatedResponseError:
                return variant
            except QueryRejectedError:
                continue
        return module


def _extract_uris(rows: ResultRows, variable: str) -> list[str]:
    """Return the values of `variable` in `rows` that are public URIs and need no escaping."""
    values = {row.get(variable, "") for row in rows}
    return sorted(value for value in values if normalise_public_uri(value) == value)


def _is_plausible_title(cited: MatchRecord, title: str | None) -> bool:
    """Return whether `title` may match `cited`. This avoids fetching most candidate records."""
    return not compare_titles(cited, MatchRecord(Work(title=title))).is_different


def _is_search_complete(state: _SearchState) -> bool:
    result = state.result
    ranked = rank_records(state.cited, result.records)
    return (
        bool(result.error_message)
        or select_link_outcome(state.cited, ranked, result.is_truncated)[0] == "linked"
    )


def _compute_version(url: str, modules: Sequence[QueryModule]) -> str:
    """Hash everything that determines the queries and their target, except the credentials."""
    parts = urlsplit(url)
    # The query string may select a graph.
    target = parts.scheme, parts.hostname, parts.port, parts.path, parts.query
    query_inputs = [
        (
            module.fingerprint,
            module.settings.engine,
            module.settings.search,
            module.settings.identifiers,
        )
        for module in modules
    ]
    return sha256(msgspec.json.encode((__version__, target, query_inputs))).hexdigest()
