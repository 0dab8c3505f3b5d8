"""Query modules: directories of SPARQL templates with a settings file."""

import re
import tomllib
from collections.abc import Mapping
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from refld.errors import RefldError, UnreadableDocumentError
from refld.records.works import WorkType
from refld.text.decoding import decode_text

SETTINGS_FILE_NAME = "module.toml"
IdentifierType = Literal["doi", "arxiv", "pmid", "isbn", "orcid", "issn"]
WORK_IDENTIFIER_TYPES: tuple[IdentifierType, ...] = ("doi", "arxiv", "pmid", "isbn")
ENTITY_IDENTIFIER_TYPES: tuple[IdentifierType, ...] = ("orcid", "issn")

_PLACEHOLDER_PATTERN = re.compile(r"\{\{(\w+)\}\}")
_COMMENT_LINE_PATTERN = re.compile(r"^[ \t]*#.*\n?", re.MULTILINE)
# The placeholders that each template may contain.
_PLACEHOLDERS_BY_TEMPLATE: dict[str, set[str]] = {
    "records": {"works"},
    "title": {"search", "word1", "word2", "word3", "word4", "limit"},
    "citation": {"family", "year", "volume", "page", "pages", "limit"},
    **{str(name): {"ids"} for name in WORK_IDENTIFIER_TYPES + ENTITY_IDENTIFIER_TYPES},
}


class TextSearchSyntax(Struct, frozen=True, forbid_unknown_fields=True):
    """The syntax of a full-text search: `word` formats each word and `join` separates them."""

    word: str = "{}"
    join: str = " "


class QueryModuleSettings(Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """The contents of `module.toml`."""

    description: str = ""
    endpoint: str | None = None
    dump: str | None = None
    engine: str | None = None  # selects the template variants; detected if None
    recognised_by: str | None = None  # a graph pattern that only data in this vocabulary matches
    seconds_between_requests: Annotated[float, Meta(ge=0, le=3600)] = 1.0
    timeout_seconds: Annotated[float, Meta(gt=0, le=3600)] = 60.0
    cache_days: Annotated[float, Meta(ge=0)] = 30.0
    batch: Annotated[int, Meta(ge=1, le=1000)] = 50
    contact: Annotated[str, Meta(pattern=r"^[ -~]*\Z")] = ""
    search: dict[str, TextSearchSyntax] = {}  # by engine, or "default"
    identifiers: dict[IdentifierType, list[str]] = {}
    types: dict[str, WorkType] = {}


class QueryModule(Struct, frozen=True):
    """The settings and SPARQL templates for one vocabulary."""

    name: str
    directory: Path
    settings: QueryModuleSettings
    templates: Mapping[str, str]  # by file name, without ".rq"

    @property
    def fingerprint(self) -> str:
        """A hash of the templates and settings that determine the records."""
        content = self.templates, list(self.settings.types.items()), self.settings.recognised_by
        return sha256(msgspec.json.encode(content)).hexdigest()

    @property
    def engines(self) -> list[str]:
        """The engines to probe on an unknown endpoint: those whose title query has no SERVICE."""
        local_names = (
            name for name, text in self.templates.items() if not has_service_clause(text)
        )
        return [name.removeprefix("title.") for name in local_names if name.startswith("title.")]

    def select_engine(self, engine: str | None) -> QueryModule:
        """Return a copy in which each `NAME.ENGINE.rq` for `engine` replaces `NAME.rq`."""
        parts = ((name.partition("."), text) for name, text in self.templates.items())
        variants = {name: text for (name, _, suffix), text in parts if suffix == engine}
        settings = replace(self.settings, engine=engine)
        return replace(self, settings=settings, templates={**self.templates, **variants})

    def render_template(self, template: str, **terms: str) -> str:
        """Return `template` with the pre-escaped `terms` substituted, and "" for missing ones."""
        return _PLACEHOLDER_PATTERN.sub(
            lambda match: terms.get(match[1], ""), self.templates[template]
        )


def has_service_clause(query: str) -> bool:
    """Return whether `query` has a SERVICE clause, which opens a network connection."""
    return bool(re.search(r"(?i)(?<![\w?$:/#])SERVICE\b", query))


def load_bundled_modules() -> dict[str, QueryModule]:
    """Return the bundled modules by name. `swrc` is last, as Dublin Core matches most data."""
    settings_paths = Path(str(files("refld.queries"))).glob(f"*/{SETTINGS_FILE_NAME}")
    sorted_paths = sorted(
        settings_paths, key=lambda file: (file.parent.name == "swrc", file.parent.name)
    )
    return {file.parent.name: load_module(file) for file in sorted_paths}


def load_module(path: Path) -> QueryModule:
    """Load the module at `path`, a directory or a settings file.

    Raise `RefldError` if it is unreadable or invalid.
    """
    file = path / SETTINGS_FILE_NAME if path.is_dir() else path
    try:
        settings = msgspec.convert(tomllib.loads(_read_text_file(file)), QueryModuleSettings)
        templates = {
            template_path.stem: _load_template(template_path)
            for template_path in sorted(file.parent.glob("*.rq"))
        }
    except OSError as error:
        raise RefldError(f"{error.filename}: {error.strerror}") from error
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise RefldError(f"{file}: {error}") from error
    if "records" not in templates:
        raise RefldError(f"{file.parent}: the required template records.rq is missing")
    return QueryModule(file.resolve().parent.name, file.parent, settings, templates)


def _read_text_file(file: Path) -> str:
    try:
        return decode_text(file.read_bytes())
    except UnreadableDocumentError as error:
        raise RefldError(f"{file}: {error}") from error


def _load_template(file: Path) -> str:
    text = _COMMENT_LINE_PATTERN.sub("", _read_text_file(file))
    allowed = _PLACEHOLDERS_BY_TEMPLATE.get(file.name.partition(".")[0])
    if allowed is None:
        raise RefldError(
            f"{file}: unknown template name: expected one of {', '.join(_PLACEHOLDERS_BY_TEMPLATE)}"
        )
    if unknown := sorted(set(_PLACEHOLDER_PATTERN.findall(text)) - allowed):
        allowed_names = ", ".join(sorted(allowed))
        raise RefldError(
            f"{file}: {{{{{unknown[0]}}}}} is not a valid placeholder ({allowed_names})"
        )
    return text
