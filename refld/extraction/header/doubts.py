"""The threshold below which a labelled value is left out, and the warning for it."""

MIN_PROBABILITY = 0.4


def describe_doubt(field_name: str, text: str) -> str:
    """Return the warning that `text` was left out as the value of `field_name`."""
    return f"the {field_name} may be {text[:80]!r}; it is doubtful, so it was left out"
