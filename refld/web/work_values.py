"""The values of a work: as the graph has them, and as the next run publishes them."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from refld.entities.curated_values import merge_reviewed_values
from refld.entities.work_clusters import PINPOINT_CITED_TYPES
from refld.rdf.publications import LITERAL_PREDICATES, WORK_CLASSES
from refld.rdf.terms import BIBO, DC, FABIO, FOAF, PREFIXES, RDF, REFLD, SWRC, RdfVocabulary
from refld.records.dataset import PrintedAffiliation
from refld.records.works import Affiliation, AgentName, Work
from refld.review import DecisionSet, ReferenceParser
from refld.review.keys import remap_spans
from refld.web.graph_store import RdfResource
from refld.web.snapshot import GraphSnapshot


def read_work(snapshot: GraphSnapshot, uri: str) -> Work:
    """Return the published values of the work `uri`."""
    resource = snapshot.graph[uri]
    values: dict[str, Any] = {}
    for field_name, predicate in LITERAL_PREDICATES:
        prefix, _, name = predicate.partition(":")
        values[field_name] = resource.get_value(getattr(RdfVocabulary(prefix), name))
    get_value, names = resource.get_value, snapshot.index.names
    organisation_uri = (
        get_value(SWRC.school) or get_value(SWRC.institution) or get_value(SWRC.organization)
    )
    values["first_page"], _, values["last_page"] = get_value(SWRC.pages).partition("-")
    author_uris, editor_uris = (
        snapshot.get_sequence_members(get_value(predicate))
        for predicate in (BIBO.authorList, BIBO.editorList)
    )
    values |= {
        "type": _read_type(resource),
        "title": get_value(DC.title),
        "year": int(get_value(SWRC.year) or 0),
        "container": get_value(SWRC.journal) or get_value(SWRC.booktitle),
        "url": get_value(FABIO.hasURL),
        "et_al": bool(get_value(REFLD.hasMoreAuthors)),
        "publisher": names.get(get_value(SWRC.publisher)),
        "organization": names.get(organisation_uri),
        "authors": _read_names(snapshot, author_uris, snapshot.list_affiliations(uri)),
        "editors": _read_names(snapshot, editor_uris),
        "translators": _read_names(snapshot, resource.get_values(BIBO.translator)),
    }
    return Work(**{name: value for name, value in values.items() if value})


def build_pending_work(
    snapshot: GraphSnapshot, decisions: DecisionSet, parser: ReferenceParser, uri: str
) -> Work:
    """Return the values of the work `uri` with the relabel and edit `decisions` applied."""
    work, variants = read_work(snapshot, uri), snapshot.get_variants(uri)
    reviewed_works = {}
    for variant in variants if uri not in snapshot.index.paper_uris else ():
        if decision := decisions.get_relabel_decision(variant.text):
            index = decisions.get_relabel_index(variant.text) or 0
            reviewed_works[index] = parser.build_work(
                variant.text, remap_spans(decision, variant.text)
            )
    if reviewed_works and len(variants) == 1:
        (reviewed,) = reviewed_works.values()
        if reviewed.type in PINPOINT_CITED_TYPES:
            reviewed = replace(reviewed, first_page=None, last_page=None)
        work = reviewed
    else:
        work = merge_reviewed_values(work, reviewed_works)
    return decisions.edit_work(snapshot.get_aliases(uri), work)


def _read_type(resource: RdfResource) -> str | None:
    """Return the most specific work type whose classes `resource` has."""
    class_uris = set(resource.get_values(RDF.type))
    matches = {
        work_type: len(names)
        for work_type, classes in WORK_CLASSES.items()
        if (names := [name.strip().partition(":") for name in classes.split(",")])
        and all(PREFIXES[prefix] + name in class_uris for prefix, _, name in names)
    }
    return max(matches, key=matches.__getitem__, default=None)


def _read_names(
    snapshot: GraphSnapshot,
    uris: list[str],
    printed_affiliations: Sequence[PrintedAffiliation] = (),
) -> tuple[AgentName, ...]:
    names = []
    for agent in map(snapshot.graph.__getitem__, uris):
        full_name = agent.get_value(FOAF.name)
        if FOAF.Organization.value in agent.get_values(RDF.type):
            names.append(AgentName(name=full_name))
            continue
        given, family = agent.get_value(FOAF.givenName), agent.get_value(FOAF.familyName)
        suffix = full_name.removeprefix(f"{given} {family}".strip()).strip()
        affiliations = tuple(
            Affiliation(each.text) for each in printed_affiliations if agent.uri in each.author_uris
        )
        names.append(
            AgentName(given or None, family or None, suffix or None, affiliations=affiliations)
        )
    return tuple(names)
