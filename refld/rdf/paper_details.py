"""The triples that only a citing paper has: its abstract, subjects, licence and so on."""

from refld.rdf.turtle import format_iris, format_literal
from refld.records.papers import PaperDetails


def list_detail_statements(details: PaperDetails) -> list[str]:
    """Return the statements for the non-empty values of `details`."""
    license_url = details.license if (details.license or "").startswith("http") else None
    license_iri = format_iris([license_url]) if license_url else ""
    literals = (
        ("swrc:abstract", [details.abstract]),
        ("dc:subject", [*details.keywords, *details.subjects]),
        ("dc:language", [details.language]),
        ("dc:rights", [] if license_iri else [details.license]),
        ("refld:advisorName", [name.full_name for name in details.advisors]),
    )
    statements = [
        f"{predicate} {literal}"
        for predicate, values in literals
        for literal in dict.fromkeys(map(format_literal, filter(None, values)))
    ]
    if license_iri:
        statements.append(f"dcterms:license {license_iri}")
    if details.full_text_url:
        statements.append(f"refld:fullText {format_literal(details.full_text_url)}^^xsd:anyURI")
    return statements
