"""The `refld serve` command."""

import os
import signal
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlsplit

from typer import Argument, Option

from refld.cli.console import print_message
from refld.cli.options import (
    DecisionsFileOption,
    LimitOption,
    LinkOption,
    ModelOption,
    SettingsFileOption,
    StateDirectoryOption,
    load_settings,
)
from refld.errors import RefldError

if TYPE_CHECKING:
    import socket

_REQUIRED_MODULES = ("fastapi", "jinja2", "python_multipart", "uvicorn")
_MIN_TOKEN_LENGTH = 16
_SWITCH_INTERVAL_SECONDS = 0.0002

ServerNamesOption = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="A host name that others reach this server by. Repeatable."),
]
OriginsOption = Annotated[
    list[str] | None,
    Option(metavar="URL", help="An origin that may use the overlay, or '*'. Repeatable."),
]


def serve(
    output: Annotated[
        Path | None,
        Argument(metavar="OUT", help="RDF that refld wrote. Without it, only the APIs are served."),
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 picks a free port.")] = 8000,
    host: Annotated[str, Option(metavar="ADDRESS", help="The bind address.")] = "127.0.0.1",
    server_name: ServerNamesOption = None,
    allow_origin: OriginsOption = None,
    link: LinkOption = None,
    model: ModelOption = None,
    decisions: DecisionsFileOption = None,
    state: StateDirectoryOption = None,
    settings: SettingsFileOption = None,
    limit: LimitOption = None,
    upload_megabytes: Annotated[int, Option(min=1, metavar="N", help="Upload size limit.")] = 50,
    rate: Annotated[int, Option(min=1, metavar="N", help="Parses per minute per client.")] = 60,
    query_seconds: Annotated[float, Option(min=0.1, metavar="N", help="SPARQL timeout.")] = 10,
    query_rows: Annotated[int, Option(min=1, metavar="N", help="SPARQL row limit.")] = 10_000,
) -> None:
    """Browse, review and publish a graph in a web browser, and answer GROBID's clients."""
    if not all(map(find_spec, _REQUIRED_MODULES)):
        raise RefldError(
            "serve needs its extra packages; in refld's clone, run: pip install '.[serve]'"
        )
    import secrets

    import uvicorn

    from refld.web.app import create_app
    from refld.web.options import ServerOptions, is_loopback

    server_names = frozenset(_parse_server_name(name) for name in server_name or ())
    environment_token = _read_environment_token()
    is_exposed = not is_loopback(host) or bool(server_names)
    options = ServerOptions(
        token=environment_token or (secrets.token_urlsafe(24) if is_exposed else None),
        allowed_hosts=server_names | {host.lower()},
        allowed_origins=frozenset(map(_parse_origin, allow_origin or ())),
        max_upload_megabytes=upload_megabytes,
        parses_per_minute=rate,
        query_timeout_seconds=query_seconds,
        max_query_rows=query_rows,
    )
    run_settings = load_settings(
        settings, limit, link=link, model=model, decisions=decisions, state=state
    )
    # Handle SIGTERM with SystemExit, so that the temporary store is deleted.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with _create_listening_socket(host, port) as listener, suppress(KeyboardInterrupt):
        print_message(f"Loading {output or 'the model'}")
        # Requests run beside the thread that builds indexes, and each lookup releases the GIL.
        sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)
        app = create_app(output, run_settings, options)
        if output:
            # The server's copies of the graph must not keep a withheld paper until a request.
            app.state.refld.snapshot_reloader.start_polling()
        if output and options.token and not environment_token:
            print_message(
                f"The token for reviewing is {options.token} (set REFLD_TOKEN to keep one)"
            )
        url_host = f"[{host}]" if ":" in host else host
        print_message(
            f"Serving at http://{url_host}:{listener.getsockname()[1]}/ (Ctrl-C stops it)"
        )
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=3)
        uvicorn.Server(config).run([listener])


def _create_listening_socket(host: str, port: int) -> socket.socket:
    import socket

    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise RefldError(f"cannot listen on {host}, port {port}: {cause}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _read_environment_token() -> str | None:
    token = os.environ.get("REFLD_TOKEN", "").strip()
    if 0 < len(token) < _MIN_TOKEN_LENGTH:
        raise RefldError(f"REFLD_TOKEN must have at least {_MIN_TOKEN_LENGTH} characters")
    return token or None


def _parse_server_name(name: str) -> str:
    with suppress(ValueError):
        if hostname := urlsplit(name if "://" in name else f"//{name}").hostname:
            return hostname.encode("idna").decode()
    raise RefldError(f"--server-name {name}: expected a host name, such as refld.example.org")


def _parse_origin(url: str) -> str:
    """Return the origin of `url` as in an Origin header. Raise `RefldError` if it is invalid."""
    if url == "*":
        return url
    with suppress(ValueError):
        parts = urlsplit(url)
        default_port = {"http": 80, "https": 443}.get(parts.scheme)
        if default_port and parts.hostname:
            hostname = parts.hostname.encode("idna").decode()
            port = "" if parts.port in (None, default_port) else f":{parts.port}"
            return f"{parts.scheme}://{f'[{hostname}]' if ':' in hostname else hostname}{port}"
    raise RefldError(f"--allow-origin {url}: expected an origin, such as https://example.org")
