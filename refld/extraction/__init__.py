"""Extraction of a paper's metadata and references from one document."""
