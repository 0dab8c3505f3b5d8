"""Digests of text, records and files."""

from hashlib import blake2b, file_digest
from pathlib import Path

from msgspec import msgpack
from xxhash import xxh3_128_hexdigest


def compute_digest(text: str) -> str:
    """Return twelve hexadecimal digits that depend on `text` alone. URIs are made of them."""
    return blake2b(text.encode(), digest_size=6).hexdigest()


def compute_record_digest(*values: object) -> str:
    """Return a cache key for `values`, which MessagePack must be able to encode."""
    return xxh3_128_hexdigest(msgpack.encode(values))


def compute_file_checksum(file: Path) -> str | None:
    """Return the SHA-256 of `file`, or None if it cannot be read."""
    try:
        with file.open("rb") as stream:
            return file_digest(stream, "sha256").hexdigest()
    except OSError:
        return None
