"""The access options and resource limits of the server."""

from ipaddress import ip_address

from msgspec import Struct


class ServerOptions(Struct, frozen=True):
    """The settings of one server."""

    token: str | None = None  # if None, every unproxied request is a curator's
    # accepted Host names, besides localhost and IP addresses
    allowed_hosts: frozenset[str] = frozenset()
    allowed_origins: frozenset[str] = frozenset()  # origins that may call the parse API, or "*"
    max_upload_megabytes: int = 50
    max_reference_count: int = 2_000
    parses_per_minute: int = 60  # per client
    query_timeout_seconds: float = 10
    max_query_rows: int = 10_000
    max_query_megabytes: int = 1_000


def is_loopback(host: str) -> bool:
    """Return whether `host` is "localhost" or a loopback IP address."""
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
