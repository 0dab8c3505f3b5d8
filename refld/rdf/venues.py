"""The triples for journals, proceedings and books, and for conferences and their series."""

from refld.rdf.publications import list_same_as_statements
from refld.rdf.turtle import format_description, format_literal, format_nodes
from refld.records.dataset import ConferenceEvent, ConferenceSeries, Venue

_VENUE_CLASSES = {
    "journal": "bibo:Journal",
    "proceedings": "swrc:Proceedings",
    "book": "swrc:Collection",
}


def describe_venue(venue: Venue) -> str:
    """Return the triples of `venue`."""
    statements = [
        f"a {_VENUE_CLASSES[venue.venue_type]}",
        *_list_literal_statements(
            ("dc:title", venue.title),
            ("rdfs:label", venue.title),
            ("swrc:booktitle", venue.title if venue.venue_type == "proceedings" else None),
            ("swrc:year", venue.year),
            ("bibo:issn", venue.issn),
            ("swrc:isbn", venue.isbn),
            ("bibo:doi", venue.doi),
        ),
    ]
    for predicate, uris in (
        ("swrc:editor", venue.editor_uris),
        ("swrc:publisher", [venue.publisher_uri]),
        ("swc:relatedToEvent", [venue.event_uri]),
        ("dcterms:isPartOf", [venue.series_uri]),
    ):
        if nodes := format_nodes(uris):
            statements.append(f"{predicate} {nodes}")
    statements += list_same_as_statements(venue.uri, venue.same_as)
    return format_description(venue.uri, statements)


def describe_event(event: ConferenceEvent) -> str:
    """Return the triples of `event`."""
    statements = [
        "a swc:WorkshopEvent" if event.is_workshop else "a swc:ConferenceEvent",
        *_list_literal_statements(
            ("rdfs:label", event.title), ("swrc:year", event.year), ("swrc:location", event.place)
        ),
    ]
    for predicate, date in (("swrc:startDate", event.start_date), ("swrc:endDate", event.end_date)):
        if date:
            statements.append(f'{predicate} "{date.isoformat()}"^^xsd:date')
    statements += list_same_as_statements(event.uri, event.same_as)
    return format_description(event.uri, statements)


def describe_series(series: ConferenceSeries) -> str:
    """Return the triples of `series`."""
    statements = _list_literal_statements(
        ("dc:title", series.title),
        ("rdfs:label", series.title),
        ("bibo:shortTitle", series.acronym),
    )
    return format_description(series.uri, ["a bibo:Series", *statements])


def _list_literal_statements(*values: tuple[str, str | int | None]) -> list[str]:
    return [f"{predicate} {format_literal(str(value))}" for predicate, value in values if value]
