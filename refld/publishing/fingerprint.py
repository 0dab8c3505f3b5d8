"""Computes a graph's triple count and checksums, in the store and from the file alike."""

from hashlib import md5
from typing import NamedTuple

import httpx
from pyoxigraph import Literal, NamedNode

from refld.publishing.client import StoreClient, StoreError

_XSD_STRING = NamedNode("http://www.w3.org/2001/XMLSchema#string")
_NON_PRINTABLE_BYTES = bytes((*range(0x20), *range(0x7F, 0x100)))
# SPARQL cannot parse hexadecimal, so a triple's checksum is the first 8 decimal digits of its MD5.
# The sum of 10**10 of them fits a 64-bit integer.
_CHECKSUM_QUERY_TEMPLATE = """
PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
SELECT (COUNT(*) AS ?triple_count) (SUM(?ascii * ?is_text) AS ?text_checksum)
       (SUM(?full) AS ?total_checksum)
WHERE {
  GRAPH %s { ?s ?p ?o }
  BIND(CONCAT(STR(?s), " ", STR(?p), " ", STR(?o)) AS ?text)
  BIND(MD5(?text) AS ?digest)
  BIND(MD5(REPLACE(?text, "[^ -~]+", "")) AS ?ascii_digest)
  BIND(xsd:integer(CONCAT("1", SUBSTR(REPLACE(?digest, "[a-f]+", ""), 1, 8))) AS ?full)
  BIND(xsd:integer(CONCAT("1", SUBSTR(REPLACE(?ascii_digest, "[a-f]+", ""), 1, 8))) AS ?ascii)
  BIND(IF(isIRI(?o), 1, IF(LANG(?o) != "", 1, IF(DATATYPE(?o) = xsd:string, 1, 0))) AS ?is_text)
}"""
_COUNT_QUERY_TEMPLATE = "SELECT (COUNT(*) AS ?triple_count) WHERE { GRAPH %s { ?s ?p ?o } }"


class Fingerprint(NamedTuple):
    """A summary of a graph in a store.

    `text_checksum` covers the printable ASCII characters of the triples whose object is an IRI or
    a string, and can be computed from the file. `total_checksum` covers all characters and all
    triples, and is comparable only with the same store's earlier value: stores normalise typed
    literals ("0.950" to "0.95"), and Virtuoso's MD5 of non-ASCII text is not the standard one.
    """

    triple_count: int
    text_checksum: int
    total_checksum: int


def compute_text_checksum(
    subject: NamedNode, predicate: NamedNode, value: NamedNode | Literal
) -> int:
    """Return what the triple with the object `value` adds to `Fingerprint.text_checksum`."""
    if isinstance(value, Literal) and not value.language and value.datatype != _XSD_STRING:
        return 0
    text = f"{subject.value} {predicate.value} {value.value}"
    digest = md5(
        text.encode().translate(None, _NON_PRINTABLE_BYTES), usedforsecurity=False
    ).hexdigest()
    return int(b"1" + digest.encode().translate(None, b"abcdef")[:8])


def fetch_fingerprint(
    client: StoreClient, query_url: httpx.URL, graph: NamedNode, *, use_checksum: bool
) -> Fingerprint:
    """Query `query_url` for the fingerprint of `graph`; raise `StoreError` if that fails.

    Both checksums are 0 unless `use_checksum` is true.
    """
    template = _CHECKSUM_QUERY_TEMPLATE if use_checksum else _COUNT_QUERY_TEMPLATE
    response = client.send_request(
        "POST",
        query_url,
        "query endpoint as --query-endpoint",
        data={"query": template % graph},
        headers={"Accept": "application/sparql-results+json"},
    )
    # Virtuoso reports a timeout with status 200, this header and a partial result.
    if "X-SQL-State" in response.headers:
        raise StoreError(
            query_url, "the query exceeded the store's timeout; raise it or use --no-checksum"
        )
    try:
        (row,) = response.json()["results"]["bindings"]
        # Some stores leave the sums of an empty graph unbound.
        return Fingerprint(
            *(int(row[key]["value"]) if key in row else 0 for key in Fingerprint._fields)
        )
    except ValueError, LookupError, TypeError:
        raise StoreError(query_url, "the response is not the result of the query") from None
