"""`refld publish`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from refld.cli import options
from refld.cli.console import print_message
from refld.errors import RefldError


def publish(
    file: Annotated[Path, Argument(metavar="OUT", help="An RDF output of `refld convert`.")],
    store: Annotated[
        str, Argument(metavar="STORE", help="The URL of the store's Graph Store Protocol service.")
    ],
    graph: Annotated[str, Option(metavar="URI", help="The named graph to replace.")],
    update_endpoint: Annotated[
        str | None,
        Option(metavar="URL", help="Send only the difference, to this SPARQL Update endpoint."),
    ] = None,
    query_endpoint: Annotated[
        str | None,
        Option(
            metavar="URL",
            help="The endpoint that verifies the graph.  [default: from --update-endpoint]",
        ),
    ] = None,
    checksum: Annotated[
        bool, Option(help="Verify the graph by checksum, not only by its triple count.")
    ] = True,
    state: options.StateDirectoryOption = None,
    quiet: options.QuietOption = False,
) -> None:
    """Replace a named graph in a triple store.

    Credentials come from REFLD_STORE_USER and REFLD_STORE_PASSWORD, or from REFLD_STORE_TOKEN.
    """
    from refld.publishing.publisher import UpdateOptions, publish_difference, publish_graph
    from refld.storage.database import get_state_directory

    if update_endpoint:
        update_options = UpdateOptions(
            update_endpoint, get_state_directory(file, state), query_endpoint, checksum
        )
        publication = publish_difference(
            file, store, graph, os.environ, update_options, _print_warning
        )
    elif query_endpoint or state:
        raise RefldError("--query-endpoint and --state require --update-endpoint")
    else:
        publication = publish_graph(file, store, graph, os.environ)
    if quiet:
        return
    message = f"{graph} now has the {publication.triple_count:,} triples of {file}"
    if publication.changed_subject_count is not None:
        message += f" (subjects updated: {publication.changed_subject_count:,})"
    elif update_endpoint:
        message += " (whole graph sent)"
    print_message(message)


def _print_warning(message: str) -> None:
    print_message(f"warning: {message}")
