"""A `ReferenceParser` that needs no model."""

from refld.extraction.normalisation import build_work
from refld.extraction.short_forms import resolve_short_forms
from refld.records.references import Reference
from refld.records.works import Work


class StubParser:
    """Builds works from given spans, and labels no text itself."""

    build_work = staticmethod(build_work)
    resolve_short_forms = staticmethod(resolve_short_forms)

    def parse_references(self, texts):
        return [Reference(text, (), Work(), 0.5) for text in texts]
