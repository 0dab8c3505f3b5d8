"""Tells pasted footnotes from a list of references. A note may cite several works, or none."""

from collections.abc import Sequence

from refld.text.patterns import compile_lazily

# A note's number, then a signal or a back reference, which no entry of a list starts with.
_NOTE_START_PATTERN = compile_lazily(
    r"\[?\d{1,4}[.)\]]?\s+"
    r"(?:(?:See|But see|Siehe|Voir) [A-Za-z][a-z]|(?:[Ii]bid(?:em)?|Ebd|Ebenda|Cfr?|Vgl)\b|Id\.)"
)
_SAMPLE_SIZE = 200
_MIN_NOTE_RATIO = 0.1


def are_notes(texts: Sequence[str]) -> bool:
    """Return whether the pasted entries `texts` are numbered footnotes or endnotes."""
    sample = texts[:_SAMPLE_SIZE]
    match_count = sum(bool(_NOTE_START_PATTERN.match(text)) for text in sample)
    return len(sample) > 1 and match_count >= _MIN_NOTE_RATIO * len(sample)
