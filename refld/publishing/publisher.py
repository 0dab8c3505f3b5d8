"""Publishes a file as a whole graph, or as the difference from the last publication."""

from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import httpx
from pyoxigraph import NamedNode

from refld.errors import RefldError
from refld.publishing import snapshot
from refld.publishing.client import StoreClient, StoreError, parse_endpoint_url
from refld.publishing.difference import GraphDifference
from refld.publishing.fingerprint import Fingerprint, fetch_fingerprint
from refld.publishing.graph_store import replace_graph
from refld.publishing.rdf_file import open_rdf_file
from refld.publishing.updates import build_update_requests
from refld.storage.permissions import restrict_state

# If more subjects than this changed, and more than half of all, one upload is faster than updates.
_MIN_BULK_SUBJECT_COUNT = 10_000


class Publication(NamedTuple):
    """The result of a run. `changed_subject_count` is None if the whole graph was sent."""

    triple_count: int
    changed_subject_count: int | None = None


@dataclass(frozen=True)
class UpdateOptions:
    """The SPARQL endpoints and the snapshot directory for sending a difference."""

    update_endpoint: str
    state_directory: Path
    query_endpoint: str | None = None
    use_checksum: bool = True


def publish_graph(
    path: Path, store: str, graph_uri: str, environment: Mapping[str, str]
) -> Publication:
    """Replace the graph `graph_uri` at the Graph Store URL `store` with the RDF file `path`.

    Credentials come from `environment`. Raises `RefldError` if the file or the request fails.
    """
    store_url = parse_endpoint_url(store, "STORE")
    with open_rdf_file(path) as file, closing(StoreClient(environment)) as client:
        triple_count = sum(1 for _ in file.iter_triples())
        replace_graph(client, store_url, graph_uri, file)
    return Publication(triple_count)


def publish_difference(
    path: Path,
    store: str,
    graph_uri: str,
    environment: Mapping[str, str],
    options: UpdateOptions,
    report_warning: Callable[[str], None],
) -> Publication:
    """Do what `publish_graph` does, but send only the changed subjects where that is verifiable.

    `report_warning` receives each unexpected reason for sending the whole graph.
    """
    store_url = parse_endpoint_url(store, "STORE")
    snapshot_path = snapshot.get_snapshot_path(options.state_directory, store, graph_uri)
    with open_rdf_file(path) as file, closing(StoreClient(environment)) as client:
        remote_graph = _RemoteGraph(client, graph_uri, options)
        restrict_state(options.state_directory, [path])
        with snapshot.open_snapshot(snapshot_path) as database:
            difference = GraphDifference(database, file.iter_triples())
            previous_fingerprint = snapshot.pop_fingerprint(database)
            if unsupported_count := difference.unsupported_triple_count:
                report_warning(f"{path} has blank nodes or triple terms; sending the whole graph")
                replace_graph(client, store_url, graph_uri, file)
                snapshot.clear_snapshot(database)
                return Publication(difference.triple_count + unsupported_count)
            fingerprint = None
            if previous_fingerprint and not _is_bulk_change(difference):
                try:
                    fingerprint = remote_graph.apply_difference(difference, previous_fingerprint)
                except StoreError as error:
                    report_warning(f"{error}; sending the whole graph")
            changed_subject_count = difference.changed_subject_count if fingerprint else None
            if fingerprint is None:
                replace_graph(client, store_url, graph_uri, file)
                try:
                    fingerprint = remote_graph.verify_content(difference)
                except StoreError as error:
                    report_warning(f"{error}; the next run sends the whole graph again")
                    snapshot.clear_snapshot(database)
            if fingerprint:
                difference.update_snapshot()
                snapshot.write_fingerprint(database, fingerprint)
            return Publication(difference.triple_count, changed_subject_count)


def _is_bulk_change(difference: GraphDifference) -> bool:
    threshold = max(_MIN_BULK_SUBJECT_COUNT, difference.subject_count // 2)
    return difference.changed_subject_count > threshold


def _derive_query_url(update_url: httpx.URL) -> httpx.URL:
    """Return the sibling /query of an /update path (Oxigraph, Fuseki), else `update_url`."""
    parent, _, name = update_url.path.rpartition("/")
    return update_url.copy_with(path=f"{parent}/query") if name == "update" else update_url


class _RemoteGraph:
    """A named graph behind SPARQL endpoints. Methods raise `StoreError` on any mismatch."""

    def __init__(self, client: StoreClient, graph_uri: str, options: UpdateOptions) -> None:
        self._client, self._use_checksum = client, options.use_checksum
        try:
            self._graph = NamedNode(graph_uri)
        except ValueError as error:
            raise RefldError(f"--graph {graph_uri}: not an absolute IRI: {error}") from None
        self._update_url = parse_endpoint_url(options.update_endpoint, "--update-endpoint")
        self._query_url = (
            parse_endpoint_url(options.query_endpoint, "--query-endpoint")
            if options.query_endpoint
            else _derive_query_url(self._update_url)
        )

    def apply_difference(self, difference: GraphDifference, expected: Fingerprint) -> Fingerprint:
        """Send `difference` if the graph has the `expected` fingerprint; return the new one."""
        if self._fetch_fingerprint() != expected:
            raise StoreError(self._query_url, "the graph has changed since the last publication")
        if not difference.changed_subject_count and difference.matches_file(
            expected, use_checksum=self._use_checksum
        ):
            return expected
        for request in build_update_requests(self._graph, difference.iter_changes()):
            self._client.send_request(
                "POST", self._update_url, "update endpoint", data={"update": request}
            )
        fingerprint = self.verify_content(difference)
        # The text checksum misses a change to typed literals or non-ASCII characters alone.
        if self._use_checksum and fingerprint == expected:
            raise StoreError(self._update_url, "the update did not change the graph's checksum")
        return fingerprint

    def _fetch_fingerprint(self) -> Fingerprint:
        return fetch_fingerprint(
            self._client, self._query_url, self._graph, use_checksum=self._use_checksum
        )

    def verify_content(self, difference: GraphDifference) -> Fingerprint:
        """Return the graph's fingerprint if it matches the file of `difference`."""
        fingerprint = self._fetch_fingerprint()
        if not difference.matches_file(fingerprint, use_checksum=self._use_checksum):
            raise StoreError(
                self._query_url,
                f"the graph ({fingerprint.triple_count:,} triples) differs in count or checksum "
                f"from the file ({difference.triple_count:,} triples)",
            )
        return fingerprint
