"""The options that several commands share, and their conversion to `Settings`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from refld.errors import RefldError
from refld.export import DEPOSIT_FORMATS, OUTPUT_FORMATS

if TYPE_CHECKING:
    from refld.settings import Settings

OUTPUT_FORMATS_HELP = ", ".join(
    f"{output_format.extension} ({output_format.name})" for output_format in OUTPUT_FORMATS
)

FormatOption = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help=f"Write a deposit: {', '.join(dict.fromkeys(each.name for each in DEPOSIT_FORMATS))}.",
    ),
]
LinkOption = Annotated[
    list[str] | None,
    Option(
        metavar="SOURCE",
        help="Link to an RDF or JSON dump, a directory or a quoted pattern of dumps, a SPARQL "
        "endpoint or a query module. Repeatable.",
    ),
]
BaseUriOption = Annotated[
    str | None,
    Option(metavar="URI", help="Namespace of the minted URIs.  [default: https://example.org/]"),
]
JobsOption = Annotated[
    int | None, Option(metavar="N", help="Worker processes.  [default: all cores]")
]
ModelOption = Annotated[
    Path | None, Option(metavar="FILE", help="A model that `refld train` made.")
]
SettingsFileOption = Annotated[
    Path | None,
    Option("--settings", metavar="FILE", help="Settings in TOML. Options override them."),
]
StateDirectoryOption = Annotated[
    Path | None,
    Option(metavar="DIRECTORY", help="The state directory.  [default: .refld beside OUT]"),
]
ReportFileOption = Annotated[
    Path | None, Option(metavar="FILE", help="Write a report of the run as JSON.")
]
DecisionsFileOption = Annotated[
    Path | None,
    Option(
        metavar="FILE", help="A curator's decisions.  [default: NAME.decisions.jsonl beside OUT]"
    ),
]
LimitOption = Annotated[
    list[str] | None,
    Option(
        metavar="KEY=VALUE", help="Change a limit, such as seconds=600 or pages=9000. Repeatable."
    ),
]
QuietOption = Annotated[bool, Option("--quiet", "-q", help="Print only failures and warnings.")]


def load_settings(
    settings_path: Path | None, limit_assignments: list[str] | None = None, **options: Any
) -> Settings:
    """Load `settings_path`, overridden by `options` and the KEY=VALUE `limit_assignments`.

    Raise `RefldError` if a setting is invalid.
    """
    from refld.settings import Settings

    overrides = {
        key.replace("_", "-"): value for key, value in options.items() if value not in (None, [])
    }
    for assignment in limit_assignments or ():
        key, separator, value = assignment.partition("=")
        if not separator:
            raise RefldError(f"--limit {assignment}: expected KEY=VALUE, such as seconds=600")
        overrides.setdefault("limits", {})[key.strip()] = value.strip()
    return Settings.load(settings_path, overrides)
