"""Ranks the formats of one paper, to select among duplicates."""

from operator import attrgetter

from refld.readers.formats import INPUT_FORMATS

FORMAT_PRIORITY = tuple(
    dict.fromkeys(
        input_format.name for input_format in sorted(INPUT_FORMATS, key=attrgetter("priority"))
    )
)
"""The values of `Document.format`, from the most reliable to the least."""
