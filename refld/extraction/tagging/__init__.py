"""Labels the fields of cleaned reference strings with a conditional random field."""

from refld.extraction.tagging.tagger import ReferenceTagger

__all__ = ["ReferenceTagger"]
