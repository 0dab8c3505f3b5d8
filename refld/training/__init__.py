"""Evaluates and fine-tunes the tagger on a user's labelled references."""
