"""Opens a source of existing URIs, and links works to it."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from threading import Lock
from typing import NamedTuple, Protocol
from urllib.parse import urlsplit

from msgspec.structs import replace
from platformdirs import user_cache_path

from refld.errors import RefldError
from refld.linking.candidate_selection import build_candidate, rank_records, select_link_outcome
from refld.linking.catalogue import CandidateSearchResult, SourceUnavailableError
from refld.linking.dump_files import get_dump_name, list_dump_files
from refld.linking.index import CatalogueIndex
from refld.linking.query_modules import (
    SETTINGS_FILE_NAME,
    WORK_IDENTIFIER_TYPES,
    IdentifierType,
    QueryModule,
    QueryModuleSettings,
    load_bundled_modules,
    load_module,
)
from refld.matching.match_record import MatchRecord
from refld.records.links import LinkCandidate, LinkResult
from refld.records.works import Work

_WORK_BATCH_SIZE = 50
_LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")


class CandidateFinder(Protocol):
    """The retrieval interface of `CatalogueIndex` and `EndpointSource`."""

    version: str
    ttl_seconds: float | None

    def find_candidates(self, cited_records: Sequence[MatchRecord]) -> list[CandidateSearchResult]:
        """Return the candidates for each of `cited_records`."""

    def resolve_identifiers(
        self, identifier_type: IdentifierType, values: Iterable[str]
    ) -> dict[str, list[str] | SourceUnavailableError]:
        """Map each of `values` to the URIs that have that identifier, or to an error."""

    def close(self) -> None:
        """Release the database connection."""


class LinkExplanation(NamedTuple):
    """The link result for one work, with the queries and all scored candidates."""

    link: LinkResult
    queries: list[str]
    candidates: list[LinkCandidate]


class CatalogueLinker:
    """Links works to one catalogue.

    `name` contains no local path and no password. `version` changes whenever the link results
    may change. `ttl_seconds` is how long a stored result may be reused; None means no expiry.
    """

    def __init__(self, name: str, finder: CandidateFinder, warnings: Sequence[str] = ()) -> None:
        self.name = name
        self.warnings = [f"{name}: {warning}" for warning in warnings]
        self.version = finder.version
        self.ttl_seconds = finder.ttl_seconds
        index = finder if isinstance(finder, CatalogueIndex) else None
        self.has_works = not index or index.has_works
        self.organizations = index.organizations if index else None
        self._finder = finder
        self._lock = Lock()

    def link_works(
        self,
        works: Sequence[Work],
        texts: Sequence[str],
        progress: Callable[[int], object] = lambda linked_count: None,
    ) -> list[LinkResult]:
        """Return one link result for each of `works`.

        `texts` are the raw references, or "" where there is none. `progress` is called with the
        number of works processed so far.
        """
        links: list[LinkResult] = []
        for start in range(0, len(works), _WORK_BATCH_SIZE):
            batch = slice(start, start + _WORK_BATCH_SIZE)
            cited_records = [
                MatchRecord(*pair) for pair in zip(works[batch], texts[batch], strict=True)
            ]
            links += self._link_batch(cited_records)[0]
            progress(len(links))
        return links

    def explain_link(self, work: Work, text: str) -> LinkExplanation:
        """Link `work`, whose raw reference is `text`, and return the result with its evidence."""
        cited = MatchRecord(work, text)
        (link,), (search_result,) = self._link_batch([cited])
        candidates = [
            build_candidate(cited, scored) for scored in rank_records(cited, search_result.records)
        ]
        return LinkExplanation(link, search_result.queries, candidates)

    def close(self) -> None:
        """Close the index or the query cache."""
        self._finder.close()

    def _link_batch(
        self, cited_records: list[MatchRecord]
    ) -> tuple[list[LinkResult], list[CandidateSearchResult]]:
        works = [cited.work for cited in cited_records]
        orcids = {name.orcid for work in works for name in work.authors if name.orcid}
        with self._lock:
            search_results = self._finder.find_candidates(cited_records)
            uris_by_identifier = self._finder.resolve_identifiers("orcid", orcids)
            uris_by_identifier |= self._finder.resolve_identifiers(
                "issn", {work.issn for work in works if work.issn}
            )
        links = [
            self._build_link_result(*pair, uris_by_identifier)
            for pair in zip(cited_records, search_results, strict=True)
        ]
        return links, search_results

    def _build_link_result(
        self,
        cited: MatchRecord,
        search_result: CandidateSearchResult,
        uris_by_identifier: dict[str, list[str] | SourceUnavailableError],
    ) -> LinkResult:
        work = cited.work
        identifiers = [work.issn, *(name.orcid for name in work.authors)]
        lookups = [uris_by_identifier.get(identifier or "", []) for identifier in identifiers]
        failures = (str(lookup) for lookup in lookups if isinstance(lookup, SourceUnavailableError))
        if error_message := search_result.error_message or next(failures, None):
            return LinkResult(self.name, "unavailable", problem=error_message)
        venue, *authors = (
            uris[0] if isinstance(uris, list) and len(uris) == 1 else None for uris in lookups
        )
        outcome, candidates = select_link_outcome(
            cited, rank_records(cited, search_result.records), search_result.is_truncated
        )
        author_uris = tuple(authors) if any(authors) else ()
        return LinkResult(self.name, outcome, candidates, authors=author_uris, venue=venue)


def open_source(name: str, cache_directory: Path | None = None) -> CatalogueLinker:
    """Return a linker for `name`: a dump, an endpoint URL, or a module name or path.

    No network connection is opened. Raise `RefldError` if `name` is not a valid source.
    """
    cache_directory = cache_directory or Path(
        os.environ.get("REFLD_CACHE") or user_cache_path("refld")
    )
    bundled_modules = load_bundled_modules()
    if "://" in name:
        return _open_url_source(name, list(bundled_modules.values()), cache_directory)
    if module := _find_module(name, bundled_modules):
        return _open_module_source(module, cache_directory)
    if not list_dump_files(name):
        raise RefldError(
            f"{name}: not a dump, a URL or a query module ({', '.join(bundled_modules)})"
        )
    index = CatalogueIndex(name, list(bundled_modules.values()), cache_directory)
    return CatalogueLinker(get_dump_name(name), index, index.warnings)


def build_planned_queries(name: str, work: Work) -> list[str]:
    """Return the queries of the module `name` for `work`, without sending them.

    Raise `RefldError` if `name` is not a query module.
    """
    from refld.linking.query_builder import build_identifier_query, iter_search_queries

    module = _find_module(name, load_bundled_modules())
    if module is None:
        raise RefldError("--offline requires a query module as the source, not a file or a URL")
    module = module.select_engine(module.settings.engine)
    identifiers = (
        (identifier_type, getattr(work, identifier_type))
        for identifier_type in WORK_IDENTIFIER_TYPES
        if identifier_type in module.templates
    )
    identifier_queries = [
        build_identifier_query(module, identifier_type, [value])
        for identifier_type, value in identifiers
        if value
    ]
    return [*identifier_queries, *iter_search_queries(module, work)]


def _find_module(name: str, bundled_modules: dict[str, QueryModule]) -> QueryModule | None:
    # Unlike Path.is_file, os.path.isfile returns False for a name that is too long.
    if os.path.isfile(Path(name) / SETTINGS_FILE_NAME) or name.lower().endswith(".toml"):  # noqa: PTH113
        return load_module(Path(name))
    return bundled_modules.get(name.lower())


def _open_module_source(module: QueryModule, cache_directory: Path) -> CatalogueLinker:
    settings = module.settings
    if settings.dump:
        index = CatalogueIndex(str(module.directory / settings.dump), [module], cache_directory)
        return CatalogueLinker(module.name, index, index.warnings)
    if settings.endpoint:
        _redact_url(settings.endpoint)
        return CatalogueLinker(
            module.name,
            _create_endpoint_source(settings.endpoint, [module], settings, cache_directory),
        )
    raise RefldError(
        f"query module {module.name!r} sets neither `endpoint` nor `dump`: "
        "link to your RDF file or your endpoint's URL instead"
    )


def _open_url_source(
    url: str, modules: list[QueryModule], cache_directory: Path
) -> CatalogueLinker:
    name = _redact_url(url)
    for module in modules:
        # A bundled module's rate limit also applies when its endpoint is given by URL.
        endpoint = module.settings.endpoint
        if endpoint and endpoint.partition(":")[2].strip("/") == name.partition(":")[2].strip("/"):
            return CatalogueLinker(
                name, _create_endpoint_source(url, [module], module.settings, cache_directory)
            )
    # A mirror of a known source may run on any engine.
    modules = [
        replace(module, settings=replace(module.settings, engine=None)) for module in modules
    ]
    settings = QueryModuleSettings()
    if urlsplit(url).hostname in _LOOPBACK_HOSTS:
        settings = replace(settings, seconds_between_requests=0)
    return CatalogueLinker(name, _create_endpoint_source(url, modules, settings, cache_directory))


def _create_endpoint_source(
    url: str, modules: list[QueryModule], settings: QueryModuleSettings, cache_directory: Path
) -> CandidateFinder:
    # Imported lazily: importing rdflib and SPARQLWrapper is slower than querying a dump.
    from refld.linking.endpoint_source import EndpointSource

    return EndpointSource(url, modules, settings, cache_directory)


def _redact_url(url: str) -> str:
    """Return `url` without credentials and query string. Raise `RefldError` if it is invalid."""
    try:
        parts = urlsplit(url)
        host = parts.netloc.rpartition("@")[2]
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{parts.scheme}://{host}{parts.path}"
    except ValueError:
        pass
    redacted_url = url.rpartition("@")[2].partition("?")[0]
    raise RefldError(f"{redacted_url}: invalid endpoint URL: expected http(s)://HOST/PATH")
