"""Pairwise comparison of works, names and venues."""
