"""Builds SPARQL Update requests of bounded size."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pyoxigraph import NamedNode

MAX_REQUEST_SUBJECT_COUNT = 200
MAX_REQUEST_TRIPLE_COUNT = 1_000  # Virtuoso limits the size of the SQL that it compiles
MAX_REQUEST_CHARACTER_COUNT = 200_000
_ESCAPED_BACKSLASH = re.compile(r"\\\\([uU])?")


class SubjectChange(NamedTuple):
    """A subject and its new predicate-object pairs (none if removed), in N-Triples syntax."""

    subject: str
    properties: Iterable[str]


def build_update_requests(graph: NamedNode, changes: Iterable[SubjectChange]) -> Iterator[str]:
    """Yield the requests that replace all triples in `graph` of each subject in `changes`.

    A request exceeds the `MAX_REQUEST_*` limits by at most one triple's characters. Triples are
    deleted by subject, because a store may not match a typed literal that it has normalised.
    """
    subjects: list[str] = []
    triples: list[str] = []
    character_count = 0
    for subject, properties in changes:
        # The first element, None, stands for the deletion that precedes the insertions.
        for predicate_object in (None, *properties):
            if (
                character_count >= MAX_REQUEST_CHARACTER_COUNT
                or len(triples) >= MAX_REQUEST_TRIPLE_COUNT
                or (predicate_object is None and len(subjects) >= MAX_REQUEST_SUBJECT_COUNT)
            ):
                yield _format_request(graph, subjects, triples)
                subjects, triples, character_count = [], [], 0
            if predicate_object is None:
                subjects.append(subject)
                character_count += len(subject)
            else:
                triples.append(f"{subject} {_escape_codepoint_prefixes(predicate_object)} .\n")
                character_count += len(triples[-1])
    if subjects or triples:
        yield _format_request(graph, subjects, triples)


def _format_request(graph: NamedNode, subjects: list[str], triples: list[str]) -> str:
    operations = []
    if subjects:
        pattern = f"GRAPH {graph} {{ ?s ?p ?o }}"
        operations.append(
            f"DELETE {{ {pattern} }} WHERE {{ VALUES ?s {{ {' '.join(subjects)} }} {pattern} }}"
        )
    if triples:
        operations.append(f"INSERT DATA {{ GRAPH {graph} {{\n{''.join(triples)}}} }}")
    return " ;\n".join(operations)


def _escape_codepoint_prefixes(text: str) -> str:
    r"""Escape each "u" or "U" that follows an escaped backslash in the N-Triples `text`.

    SPARQL 1.1 lets a store decode codepoint escapes before it parses the request, which would turn
    the text `\\u0022` into `\"`. The result is the same string whether or not a store does so.
    """
    return _ESCAPED_BACKSLASH.sub(
        lambda match: rf"\\\U{ord(match[1]):08X}" if match[1] else match[0], text
    )
