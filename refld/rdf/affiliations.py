"""The triples for the affiliations that a paper prints."""

from collections.abc import Iterator

from refld.rdf.turtle import format_description, format_literal, format_nodes
from refld.records.dataset import Publication, build_affiliation_suffix


def list_affiliation_statements(publication: Publication) -> list[str]:
    """Return the statements that connect `publication` to its affiliation nodes."""
    return [
        f"refld:affiliation <{publication.uri}{build_affiliation_suffix(affiliation.text)}>"
        for affiliation in publication.affiliations
    ]


def iter_affiliation_descriptions(publication: Publication) -> Iterator[str]:
    """Yield the description of each affiliation node of `publication`."""
    for text, author_uris, institution_uris in publication.affiliations:
        statements = [
            "a refld:Affiliation",
            f"rdfs:label {format_literal(text)}",
            f"refld:affiliatedAuthor {format_nodes(author_uris)}",
        ]
        if institution_uris:
            statements.append(f"refld:institution {format_nodes(institution_uris)}")
        yield format_description(publication.uri + build_affiliation_suffix(text), statements)
