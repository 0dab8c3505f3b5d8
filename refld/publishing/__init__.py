"""Publishes an RDF file to a named graph in a triple store."""
