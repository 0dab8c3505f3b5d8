"""Classifies files by name."""

import posixpath
import re
from functools import lru_cache

from refld.readers.formats import FORMATS_BY_SUFFIX, INPUT_FORMATS

PAPER_SUFFIXES = tuple(
    suffix for suffix, input_format in FORMATS_BY_SUFFIX.items() if input_format.role == "full_text"
)
"""The suffixes that a record's full text may have, in order of preference."""

READABLE_SUFFIXES = frozenset(
    suffix for suffix, input_format in FORMATS_BY_SUFFIX.items() if input_format.role != "embedded"
)
"""The suffixes of all files that have a reader."""

JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tbz2", ".txz")
_COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz")
_SIDECAR_SUFFIXES = ("", ".xml", ".html", ".htm", ".tex", ".bbl")
_SUFFIXES_BY_MEDIA_TYPE = {
    media_type: input_format.suffixes[0]
    for input_format in INPUT_FORMATS
    for media_type in input_format.media_types
}
_BOILERPLATE_FILE_PATTERN = re.compile(
    r"(?:\d*readme|(?:deposit[-_])?licen[cs]e(?:[-_]?(?:\d+|text|rdf|url|mit|cc.*))?"
    r")\.\w+|(?:copying|changelog|indexcodes|robots|requirements)\.txt"
)
_DSPACE_FILE = re.compile(r"(?i)handle|contents|(?:dublin_core|metadata_.+)\.xml(?:\.\w+)?")
_EXPORT_NAME = re.compile(r"(?i)export|eprint|(?<![a-z])(?:ojs|native)(?![a-z])")


@lru_cache(maxsize=16)  # each file name is classified several times in sequence
def get_suffix(name: str) -> str:
    """Return the lower-case extension of `name`."""
    return posixpath.splitext(name)[1].lower()


def detect_paper_suffix(name: str, media_type: str | None = None) -> str | None:
    """Return the suffix that selects the reader for `name` or `media_type`, or None."""
    if is_boilerplate_file(name):
        return None
    if get_suffix(name) in PAPER_SUFFIXES:
        return get_suffix(name)
    return _SUFFIXES_BY_MEDIA_TYPE.get((media_type or "").partition(";")[0].strip().lower())


def is_archive(name: str) -> bool:
    """Return whether `name` is an archive or a compressed input, unlike "table.csv.gz"."""
    if get_suffix(name) not in _COMPRESSION_SUFFIXES:
        return get_suffix(name) in _ARCHIVE_SUFFIXES
    inner_suffix = get_suffix(posixpath.splitext(name)[0])
    return (
        inner_suffix in (".tar", ".json", *JSON_LINES_SUFFIXES, *PAPER_SUFFIXES)
        or not inner_suffix[1:].isalpha()
    )


def is_hidden_path(name: str) -> bool:
    """Return whether `name` is an OS or editor file. A directory's `name` ends in "/"."""
    *directories, base_name = name.split("/")
    if base_name.startswith(("._", ".#", "~$")) or (
        base_name.startswith(".") and get_suffix(base_name) not in PAPER_SUFFIXES
    ):
        return True
    return any(directory.startswith((".", "__MACOSX")) for directory in directories)


def is_boilerplate_file(name: str) -> bool:
    """Return whether `name` is a licence, README or similar file."""
    return bool(_BOILERPLATE_FILE_PATTERN.fullmatch(posixpath.basename(name).lower()))


def is_dspace_file(name: str) -> bool:
    """Return whether `name` is that of a file with which DSpace describes an item."""
    return bool(_DSPACE_FILE.fullmatch(posixpath.basename(name)))


def has_export_name(name: str) -> bool:
    """Return whether `name` suggests an export, for a file whose content is inconclusive."""
    return bool(_EXPORT_NAME.search(posixpath.basename(name)))


def is_wrapped_xml(name: str) -> bool:
    """Return whether `name` is a compressed or renamed XML file, such as "all.xml.bak"."""
    return get_suffix(posixpath.splitext(name)[0]) == ".xml"


def is_sidecar_file(name: str) -> bool:
    """Return whether `name` may describe other files or be included by one."""
    return get_suffix(name) in _SIDECAR_SUFFIXES
