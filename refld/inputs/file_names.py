"""Escapes, normalises and deduplicates file names."""

import posixpath
import unicodedata


def escape_undecodable_bytes(name: str | bytes) -> str:
    """Return `name` with each non-UTF-8 byte as a backslash escape.

    In a `str`, such bytes are surrogates, which JSON and SQLite reject.
    """
    encoded_name = name if isinstance(name, bytes) else name.encode(errors="surrogateescape")
    return encoded_name.decode(errors="backslashreplace")


def normalise_file_name(name: str) -> str:
    """Return `name` in a platform-independent form: NFC, with non-UTF-8 bytes escaped."""
    return unicodedata.normalize("NFC", escape_undecodable_bytes(name))


def generate_unique_name(name: str, counts: dict[str, int]) -> str:
    """Return `name`, or a variant like "name (2).pdf" if it is in `counts`; update `counts`."""
    stem, suffix = posixpath.splitext(name)
    unique_name = name
    while unique_name in counts:
        counts[name] += 1
        unique_name = f"{stem} ({counts[name]}){suffix}"
    counts[unique_name] = 1
    return unique_name
