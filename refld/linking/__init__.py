"""Links works, persons and venues to existing URIs in RDF dumps and SPARQL endpoints."""
