"""The mapping of a dataset to RDF, following the Semantic Web Dog Food model."""
