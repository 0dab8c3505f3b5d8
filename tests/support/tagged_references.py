"""References for tests, written as "{author:A. Roe}, {title:Tides}"."""

from refld.records.references import TaggedReference
from training.grammar import parse_fields

FAMILY_NAMES = ("Aldane", "Brisk", "Corvin", "Dunmore", "Elstob", "Fenwick", "Garrod", "Hallam")
TOPICS = ("tides", "ferries", "salt marshes", "harbour dues", "sea walls", "pilots", "eels")
CITIES = ("Oslo", "Kiel", "Leiden", "Bergen", "Cork")


def parse_tagged_reference(template: str) -> TaggedReference:
    """Parse `template`, in which each field is written as "{label:text}"."""
    return parse_fields(template)


def get_labelled_spans(reference: TaggedReference) -> list[tuple[str, str]]:
    """Return (label, text) for each span of `reference`."""
    return [(span.label, reference.text[span.start : span.end]) for span in reference.spans]


def make_custom_style_references(count: int, start: int = 0) -> list[TaggedReference]:
    """Return `count` references in an invented style: call number first, author last."""
    return [
        parse_tagged_reference(
            f"{{identifier:MS {100 + 7 * n}}} | {{date:{1900 + n}}} | "
            f"{{title:On the {TOPICS[n % 7]} of {CITIES[n % 5]}}} | "
            f"{{author:{FAMILY_NAMES[n % 8]}, {'ABCDEFGHJKL'[n % 11]}.}}"
        )
        for n in range(start, start + count)
    ]
