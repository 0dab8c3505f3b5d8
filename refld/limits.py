"""Documented input limits. Each exceeds the values that occur in real collections."""

from typing import Annotated

from msgspec import Meta, Struct

BYTES_PER_MEGABYTE = 1 << 20
MAX_REFERENCE_LENGTH = 20_000  # characters, excluding the middle of a long author list
MAX_AUTHOR_LIST_CHARACTERS = 1_000_000  # the longest published lists have about 15,000 names
TOO_LONG_PROBLEM = f"longer than the limit of {MAX_REFERENCE_LENGTH:,} characters for a reference"

PositiveInt = Annotated[int, Meta(ge=1)]


class Limits(Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """The resource limits for one paper or archive. Input that exceeds a limit is rejected."""

    file_megabytes: PositiveInt = 500
    pages: PositiveInt = 5_000
    seconds: Annotated[float, Meta(gt=0, le=1_000_000)] = 300
    memory_megabytes: PositiveInt = 2_000
    archive_members: PositiveInt = 1_000_000
    archive_expansion: PositiveInt = 200  # the ratio of uncompressed to compressed size
    archive_depth: PositiveInt = 3
