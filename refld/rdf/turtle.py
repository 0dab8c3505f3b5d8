"""Turtle text. Outside text enters the graph only through `format_literal` and `format_iris`.

The mapping writes Turtle directly, because an object for each term takes five times as long.
The other syntaxes are converted from it.
"""

import re
from collections.abc import Iterable

from refld.rdf.terms import PREFIXES, parse_external_uri

TURTLE_HEADER = "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in PREFIXES.items())
_INVALID_XML_CHARACTER_PATTERN = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def format_literal(value: str) -> str:
    """Return `value` as a string literal, with spaces for the characters that XML cannot hold."""
    value = value.replace("\\", "\\\\").replace('"', '\\"')
    if not value.isprintable():
        value = _INVALID_XML_CHARACTER_PATTERN.sub(" ", value)
        value = value.replace("\n", "\\n").replace("\t", "\\t")
    return f'"{value}"'


def format_nodes(uris: Iterable[str | None]) -> str:
    """Return the distinct `uris`, which refld has allocated, as an object list. None is skipped."""
    nodes = "> , <".join(filter(None, dict.fromkeys(uris)))
    return nodes and f"<{nodes}>"


def format_iris(uris: Iterable[str], excluded_uri: str | None = None) -> str:
    """Return the external `uris` as a sorted object list, without those that are no IRI."""
    iris = filter(None, map(parse_external_uri, sorted(set(uris))))
    return format_nodes(iri.value for iri in iris if iri.value != excluded_uri)


def format_description(uri: str, statements: Iterable[str]) -> str:
    """Return the triples of the subject `uri`. Each of `statements` is a predicate and objects."""
    return f"<{uri}> {' ;\n\t'.join(statements)} .\n"
