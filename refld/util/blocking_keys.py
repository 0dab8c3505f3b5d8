"""Blocking keys as integers that are the same in every process and on every machine."""

from enum import IntEnum

from xxhash import xxh3_64_intdigest

_TYPE_BIT_COUNT = 2
_TYPE_MASK = (1 << _TYPE_BIT_COUNT) - 1
_HASH_MASK = (1 << 63) - 1 - _TYPE_MASK


class KeyType(IntEnum):
    """What sharing a key means for two mentions. It is stored in the key's lowest bits."""

    CANDIDATE = 0  # they are compared
    WEAK = 1  # they are compared, unless very many mentions have the key
    CONNECTION = 2  # they are resolved in one batch, for a reason that the resolver knows


def hash_key(text: str, key_type: KeyType = KeyType.CANDIDATE) -> int:
    """Return the key for `text`, which fits a SQLite integer."""
    return xxh3_64_intdigest(text.encode("utf-8", "surrogatepass")) & _HASH_MASK | key_type


def hash_bytes(value: bytes) -> int:
    """Return an id for `value`, which fits a SQLite integer."""
    return xxh3_64_intdigest(value) >> 1


def get_key_type(key: int) -> int:
    """Return the `KeyType` value in the lowest bits of `key`."""
    return key & _TYPE_MASK
