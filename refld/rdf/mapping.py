"""The one mapping from a dataset to triples, as Turtle. The triples of a subject are contiguous."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from refld.rdf.citations import iter_reference_descriptions, list_citation_statements
from refld.rdf.paper_details import list_detail_statements
from refld.rdf.publications import describe_publication, list_same_as_statements
from refld.rdf.terms import PREFIXES
from refld.rdf.turtle import format_description, format_iris, format_literal, format_nodes
from refld.rdf.venues import describe_event, describe_series, describe_venue
from refld.rdf.volumes import describe_as_contribution, describe_as_volume
from refld.records.dataset import Agent, Dataset, RetiredUri

_MAIN_VOCABULARIES = ("swrc", "swc", "dc", "foaf", "bibo", "cito", "biro", "c4o", "refld")


def _iter_header(dataset: Dataset, _prefix: str) -> Iterator[str]:
    yield _describe_dataset(dataset)
    for strings in dataset.iter_papers() if dataset.is_from_strings else ():
        yield from iter_reference_descriptions(strings)


def _iter_papers(dataset: Dataset, prefix: str) -> Iterator[str]:
    for paper in dataset.iter_published_papers(prefix):
        publication = dataset.publications[paper.uri or ""]
        statements = list_citation_statements(paper) + list_detail_statements(paper.paper.details)
        if paper.volume_uri:
            publication = describe_as_contribution(publication, paper.volume_uri)
        elif paper.paper.is_volume:
            publication, volume_statements = describe_as_volume(publication)
            statements += volume_statements
        yield describe_publication(publication, statements)
        yield from iter_reference_descriptions(paper)


def _iter_cited_works(dataset: Dataset, prefix: str) -> Iterator[str]:
    return map(describe_publication, dataset.iter_cited_works(prefix))


def _iter_agents(dataset: Dataset, prefix: str) -> Iterator[str]:
    return map(_describe_agent, dataset.iter_agents(prefix))


def _iter_venues(dataset: Dataset, prefix: str) -> Iterator[str]:
    return map(describe_venue, dataset.iter_venues(prefix))


def _iter_events(dataset: Dataset, prefix: str) -> Iterator[str]:
    return map(describe_event, dataset.iter_events(prefix))


def _iter_series(dataset: Dataset, prefix: str) -> Iterator[str]:
    return map(describe_series, dataset.iter_series(prefix))


def _iter_footer(dataset: Dataset, _prefix: str) -> Iterator[str]:
    return map(_describe_retired_uri, dataset.iter_retired_uris())


class GraphSection(NamedTuple):
    """The descriptions of one type of resource, sorted by URI."""

    path_prefix: str | None  # None: it depends on the whole dataset, and cannot be divided
    iter_descriptions: Callable[[Dataset, str], Iterator[str]]  # of the paths with a prefix


GRAPH_SECTIONS = (
    GraphSection(None, _iter_header),
    GraphSection("publication/", _iter_papers),
    GraphSection("publication/", _iter_cited_works),
    GraphSection("person/", _iter_agents),
    GraphSection("organization/", _iter_agents),
    GraphSection("venue/", _iter_venues),
    GraphSection("event/", _iter_events),
    GraphSection("series/", _iter_series),
    GraphSection(None, _iter_footer),
)


def iter_descriptions(dataset: Dataset) -> Iterator[str]:
    """Yield the whole graph of `dataset`, in pieces of Turtle that use `PREFIXES`."""
    return chain.from_iterable(
        section.iter_descriptions(dataset, section.path_prefix or "") for section in GRAPH_SECTIONS
    )


def _describe_dataset(dataset: Dataset) -> str:
    statements = ["a void:Dataset"]
    if dataset.title:
        statements.append(f"dcterms:title {format_literal(dataset.title)}")
    if dataset.license:
        statements.append(f"dcterms:license {format_iris([dataset.license])}")
    statements.append(f"void:uriSpace {format_literal(dataset.base_uri)}")
    statements.append(f"void:entities {len(dataset.publications)}")
    if example_uri := next(iter(dataset.publications), None):
        statements.append(f"void:exampleResource <{example_uri}>")
    statements += (f"void:vocabulary <{PREFIXES[name].rstrip('#')}>" for name in _MAIN_VOCABULARIES)
    return format_description(dataset.base_uri + "dataset", statements)


def _describe_agent(agent: Agent) -> str:
    name = agent.name
    statements = [
        "a foaf:Organization" if name.name else "a foaf:Person",
        f"foaf:name {format_literal(name.full_name)}",
    ]
    if name.given:
        statements.append(f"foaf:givenName {format_literal(name.given)}")
    if name.family:
        statements.append(f"foaf:familyName {format_literal(name.family)}")
    if agent.partner_uris:
        predicate = "foaf:member" if name.name else "swrc:affiliation"
        statements.append(f"{predicate} {format_nodes(agent.partner_uris)}")
    if agent.same_as:
        statements += list_same_as_statements(agent.uri, agent.same_as)
    return format_description(agent.uri, statements)


def _describe_retired_uri(retired_uri: RetiredUri) -> str:
    statements = ["owl:deprecated true"]
    if successor := retired_uri.successor:
        statements += f"owl:sameAs <{successor}>", f"dcterms:isReplacedBy <{successor}>"
    if retired_uri.owner:
        statements.append(f"refld:retiredFrom <{retired_uri.owner}>")
    return format_description(retired_uri.uri, statements)
