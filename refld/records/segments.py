"""A document as segments that can be rendered separately. Each covers a range of URI paths."""

from collections.abc import Callable
from typing import NamedTuple

MAX_SEGMENT_DIGIT_COUNT = 4


class Segment(NamedTuple):
    """A byte range of an output that describes the URIs under `path_prefix`."""

    path_prefix: str | None  # None if any change to the dataset may affect it
    render: Callable[[], bytes]


class SegmentedDocument(NamedTuple):
    """An output as the concatenation of `header`, `segments` and `footer`."""

    header: bytes
    segments: list[Segment]
    footer: bytes


def truncate_path(path: str, digit_count: int) -> str:
    """Return the type of the URI path `path` and its first `digit_count` digits."""
    return path[: path.find("/") + 1 + digit_count]


def list_path_prefixes(type_prefix: str, digit_count: int) -> list[str]:
    """Return `type_prefix`, such as "person/", with each sequence of `digit_count` digits."""
    if not digit_count:
        return [type_prefix]
    return [f"{type_prefix}{number:0{digit_count}x}" for number in range(16**digit_count)]
