"""The `refld sources` command: lists the query modules, or explains one reference's link."""

from textwrap import indent
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from refld.cli.console import escape_control_characters
from refld.cli.options import ModelOption
from refld.errors import RefldError

if TYPE_CHECKING:
    from refld.linking.linker import LinkExplanation


def sources(
    source: Annotated[
        str | None,
        Argument(metavar="SOURCE", help="Any source that --link takes."),
    ] = None,
    reference: Annotated[
        str | None, Argument(metavar="REFERENCE", help="A reference to look up there.")
    ] = None,
    model: ModelOption = None,
    offline: Annotated[
        bool, Option("--offline", help="Show a module's queries without sending them.")
    ] = False,
) -> None:
    """List the query modules, or show the queries and scored candidates for one reference."""
    if source is None:
        _print_modules()
        return
    if not reference or not reference.strip():
        raise RefldError(f'REFERENCE is required: refld sources {source} "Roe, J. ..."')

    from contextlib import closing

    from refld.extraction.pipeline import ExtractionPipeline
    from refld.linking.linker import build_planned_queries, open_source

    (parsed_reference,) = ExtractionPipeline.load_model(model).parse_references([reference])
    if offline:
        _print_queries(build_planned_queries(source, parsed_reference.work))
        return
    with closing(open_source(source)) as linker:
        explanation = linker.explain_link(parsed_reference.work, parsed_reference.text)
    _print_queries(explanation.queries)
    _print_link_result(explanation)
    if explanation.link.outcome == "unavailable":
        raise Exit(1)


def _print_modules() -> None:
    from refld.linking.query_modules import load_bundled_modules

    for name, module in sorted(load_bundled_modules().items()):
        print(f"{name}: {module.settings.description}")
        print(f"  endpoint:  {module.settings.endpoint or 'none; link to a file or a URL'}")
        print(f"  directory: {module.directory}")


def _print_queries(queries: list[str]) -> None:
    for number, query in enumerate(queries, 1):
        lines = "\n".join(map(escape_control_characters, query.strip().split("\n")))
        print(f"Query {number}:\n{indent(lines, '  ')}\n")


def _print_link_result(explanation: LinkExplanation) -> None:
    link = explanation.link
    for candidate in explanation.candidates:
        print(escape_control_characters(f"{candidate.score:.3f}  {candidate.uri}"))
        for line in (candidate.label, "; ".join(candidate.reasons)):
            print(f"       {escape_control_characters(line)}")
    uris = (
        " ".join(candidate.uri for candidate in link.candidates) if link.outcome == "linked" else ""
    )
    print(
        escape_control_characters(f"{link.source}: {link.outcome} {link.problem or uris}".rstrip())
    )
