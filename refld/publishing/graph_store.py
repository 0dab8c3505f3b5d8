"""Replaces a named graph in a triple store, by the SPARQL Graph Store Protocol."""

import os
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import IO

import httpx
from pyoxigraph import RdfFormat, serialize

from refld.errors import RefldError
from refld.publishing.client import StoreClient, StoreError
from refld.publishing.rdf_file import RdfFile

_CHUNK_BYTES = 1 << 20


def replace_graph(client: StoreClient, url: httpx.URL, graph_uri: str, file: RdfFile) -> None:
    """Replace the graph `graph_uri` at the Graph Store service `url` with the triples of `file`.

    Parse `file` first: some stores empty the graph before they read the request body.
    Raises `StoreError` if the request fails.
    """
    _reject_virtuoso_query_endpoint(client, url)
    graph_url = url.copy_set_param("graph", graph_uri)
    if file.format != RdfFormat.JSON_LD:
        _upload_stream(client, graph_url, file.stream, file.format)
        return
    # Virtuoso responds to JSON-LD with status 500; every store reads N-Triples.
    try:
        with TemporaryFile() as stream:
            serialize(file.iter_triples(), stream, RdfFormat.N_TRIPLES)
            _upload_stream(client, graph_url, stream, RdfFormat.N_TRIPLES)
    except OSError as error:
        raise RefldError(f"{file.path}: cannot write a temporary N-Triples copy: {error}") from None


def _reject_virtuoso_query_endpoint(client: StoreClient, url: httpx.URL) -> None:
    """Raise `StoreError` for Virtuoso's SPARQL endpoints, which never respond to a PUT."""
    has_endpoint_path = url.path.rstrip("/").endswith(("/sparql", "/sparql-auth"))
    if has_endpoint_path and client.fetch_headers(url).get("Server", "").startswith("Virtuoso"):
        raise StoreError(
            url, "this is Virtuoso's query endpoint; give the URL of /sparql-graph-crud-auth"
        )


def _upload_stream(
    client: StoreClient, graph_url: httpx.URL, stream: IO[bytes], rdf_format: RdfFormat
) -> None:
    byte_count = stream.seek(0, os.SEEK_END)
    headers = {"Content-Type": rdf_format.media_type, "Content-Length": str(byte_count)}
    client.send_request(
        "PUT", graph_url, "Graph Store service", content=_RepeatableBody(stream), headers=headers
    )


class _RepeatableBody:
    """A request body that restarts on each iteration: Digest authentication sends it twice."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def __iter__(self) -> Iterator[bytes]:
        self._stream.seek(0)
        while chunk := self._stream.read(_CHUNK_BYTES):
            yield chunk
