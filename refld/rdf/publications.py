"""The triples for a citing or cited work, its contributor lists and its links."""

from collections.abc import Iterator, Sequence

from refld.rdf.affiliations import iter_affiliation_descriptions, list_affiliation_statements
from refld.rdf.turtle import format_description, format_iris, format_literal, format_nodes
from refld.records.dataset import Publication, build_link_evidence
from refld.records.works import Work

# Where SWRC has no class, FaBiO's or BIBO's accompanies `swrc:Misc`.
WORK_CLASSES = {
    None: "swrc:Publication",
    "article": "swrc:Article",
    "conference-paper": "swrc:InProceedings",
    "workshop-paper": "swrc:InProceedings , fabio:WorkshopPaper",
    "chapter": "swrc:InCollection",
    "book": "swrc:Book",
    "thesis": "swrc:Thesis",
    "report": "swrc:TechnicalReport",
    "webpage": "swrc:Misc , fabio:WebPage",
    "preprint": "swrc:Misc , fabio:Preprint",
    "software": "swrc:Misc , fabio:ComputerProgram",
    "dataset": "swrc:Misc , fabio:Dataset",
    "legal-case": "swrc:Misc , bibo:LegalDecision",
    "legislation": "swrc:Misc , bibo:Legislation",
    "patent": "swrc:Misc , bibo:Patent",
    "standard": "swrc:Misc , bibo:Standard",
}
_ORGANIZATION_PREDICATES = {"thesis": "swrc:school", "report": "swrc:institution"}
LITERAL_PREDICATES = (
    ("series", "swrc:series"),
    ("volume", "swrc:volume"),
    ("issue", "swrc:number"),
    ("edition", "swrc:edition"),
    ("genre", "dc:type"),
    ("location", "swrc:address"),
    ("doi", "bibo:doi"),
    ("arxiv", "fabio:hasArXivId"),
    ("pmid", "bibo:pmid"),
    ("isbn", "swrc:isbn"),
    ("article_number", "fabio:hasElectronicArticleIdentifier"),
    ("number", "bibo:number"),
    ("court", "refld:courtName"),
    ("ecli", "refld:ecli"),
)


def describe_publication(publication: Publication, first_statements: Sequence[str] = ()) -> str:
    """Return the triples of `publication` and of the nodes whose URIs continue its own."""
    uri, work = publication.uri, publication.work
    statements, parts = [*first_statements, *_list_work_statements(work)], []
    if authors := format_nodes(publication.author_uris):
        statements += f"dc:creator {authors}", f"foaf:maker {authors}", f"swrc:author {authors}"
    if publication.editor_uris:
        statements.append(f"swrc:editor {format_nodes(publication.editor_uris)}")
    if publication.translator_uris:
        statements.append(f"bibo:translator {format_nodes(publication.translator_uris)}")
    if publication.publisher_uri:
        statements.append(f"swrc:publisher <{publication.publisher_uri}>")
    if publication.organization_uri:
        predicate = _ORGANIZATION_PREDICATES.get(work.type or "", "swrc:organization")
        statements.append(f"{predicate} <{publication.organization_uri}>")
    if publication.venue_uri:
        statements.append(f"swc:isPartOf <{publication.venue_uri}>")
    for predicate, suffix, people in (
        ("bibo:authorList", "/authors", publication.author_uris),
        ("bibo:editorList", "/editors", publication.editor_uris),
    ):
        if people:
            statements.append(f"{predicate} <{uri}{suffix}>")
            members = [f"rdf:_{position} <{person}>" for position, person in enumerate(people, 1)]
            parts.append(format_description(uri + suffix, ["a rdf:Seq", *members]))
    if publication.affiliations:
        statements += list_affiliation_statements(publication)
        parts += iter_affiliation_descriptions(publication)
    if publication.same_as or publication.links:
        statements += list_same_as_statements(uri, [*publication.same_as, *publication.linked_uris])
        statements += (
            f"refld:link <{uri}{suffix}>" for suffix in build_link_evidence(publication.links)
        )
        parts += _iter_link_descriptions(publication)
    return format_description(uri, statements) + "".join(parts)


def list_same_as_statements(uri: str, external_uris: Sequence[str]) -> list[str]:
    """Return the statement that `uri` is the same as `external_uris`, if any of them is valid."""
    targets = format_iris(external_uris, uri) if external_uris else ""
    return [f"owl:sameAs {targets}"] if targets else []


def _list_work_statements(work: Work) -> list[str]:
    statements = [f"a {WORK_CLASSES[work.type]}"]
    if work.title:
        title = format_literal(work.title)
        statements += f"dc:title {title}", f"rdfs:label {title}"
    if work.year:
        statements.append(f'swrc:year "{work.year}"')
        if work.month:
            statements.append(f'dc:date "{work.iso_date}"')
    if work.container:
        predicate = "swrc:journal" if work.type in ("article", "preprint") else "swrc:booktitle"
        statements.append(f"{predicate} {format_literal(work.container)}")
    if work.first_page:
        pages = f"{work.first_page}-{work.last_page}" if work.last_page else work.first_page
        statements.append(f"swrc:pages {format_literal(pages)}")
    for field_name, predicate in LITERAL_PREDICATES:
        if value := getattr(work, field_name):
            statements.append(f"{predicate} {format_literal(value)}")
    if work.url:
        statements.append(f"fabio:hasURL {format_literal(work.url)}^^xsd:anyURI")
    if work.et_al:
        statements.append("refld:hasMoreAuthors true")
    return statements


def _iter_link_descriptions(publication: Publication) -> Iterator[str]:
    for suffix, (link, candidate) in build_link_evidence(publication.links).items():
        statements = [
            "a refld:Link",
            f"rdfs:label {format_literal(candidate.label)}",
            f"refld:source {format_literal(link.source)}",
            f"refld:outcome {format_literal(link.outcome)}",
        ]
        if target := format_iris([candidate.uri]):
            statements.append(f"refld:target {target}")
        statements.append(f"refld:score {candidate.score:.3f}")
        statements += (
            f"refld:reason {format_literal(text)}" for text in dict.fromkeys(candidate.reasons)
        )
        yield format_description(publication.uri + suffix, statements)
