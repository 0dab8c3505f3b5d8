"""Allocation of URIs, and the history that keeps them stable between runs."""
