"""The settings of a run, from a TOML file, command-line options or code."""

import os
import re
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import force_setattr

from refld.errors import RefldError, UnreadableDocumentError
from refld.limits import Limits
from refld.text.decoding import decode_text

DEFAULT_BASE_URI = "https://example.org/"
_ABSOLUTE_IRI_PATTERN = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:[^\s<>\"{}|\\^`]+")
_REPOSITORY_URL_PATTERN = re.compile(
    r"(?i)https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?(?:/[^\s?#]*)?"
)
_PATH_KEYS = ("model", "metadata", "state", "report", "decisions")
_LIST_KEYS = ("link", "exclude", "allow-host")  # each also takes a single value


def _ensure_list(value: Any) -> Any:
    return [value] if isinstance(value, str | os.PathLike) else value


def _validate_iris(**values: str | None) -> None:
    for key, value in values.items():
        if value is not None and not _is_iri(value):
            raise ValueError(f"{key.replace('_', '-')} must be an absolute URI, not {value!r}")


def _is_iri(value: str) -> bool:
    if value == DEFAULT_BASE_URI:
        return True
    from pyoxigraph import NamedNode

    try:
        return bool(_ABSOLUTE_IRI_PATTERN.fullmatch(NamedNode(value).value))
    except ValueError:
        return False


class _SettingsSection(Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    pass


class DatasetDescription(_SettingsSection, frozen=True):
    """The dataset metadata for the VoID description."""

    title: str | None = None
    license: str | None = None

    def __post_init__(self) -> None:
        _validate_iris(license=self.license)


class ProceedingsSettings(_SettingsSection, frozen=True):
    """The proceedings volume that contains all input papers, and its conference."""

    title: str
    year: int | None = None
    uri: str | None = None
    event: str | None = None
    event_uri: str | None = None
    editors: tuple[str, ...] = ()  # each as "Given Family" or "Family, Given"
    publisher: str | None = None
    isbn: str | None = None
    doi: str | None = None
    start_date: date | None = None
    end_date: date | None = None
    place: str | None = None
    series: str | None = None  # the conference series, not a publisher's book series

    def __post_init__(self) -> None:
        from refld.text.identifiers import find_doi, find_isbn

        _validate_iris(uri=self.uri, event_uri=self.event_uri)
        if not self.title.strip():
            raise ValueError("title must not be blank")
        if self.doi:
            if not (doi := find_doi(self.doi)):
                raise ValueError(f"doi must be a DOI, such as 10.5555/moss, not {self.doi!r}")
            force_setattr(self, "doi", doi)
        if self.isbn:
            isbn = re.sub(r"(?i)^ISBN(?:-1[03])?:?\s*", "", self.isbn.strip())
            if not find_isbn(isbn):
                raise ValueError(f"isbn must be an ISBN with a valid check digit, not {isbn!r}")
            force_setattr(self, "isbn", isbn)
        if self.start_date and self.end_date and self.end_date < self.start_date:
            raise ValueError(f"end-date {self.end_date} is before start-date {self.start_date}")

    @property
    def publication_year(self) -> int | None:
        """`year`, or else that of `start_date`."""
        return self.year or (self.start_date.year if self.start_date else None)


class DepositSettings(_SettingsSection, frozen=True):
    """The sender of a deposit for Crossref or DataCite."""

    depositor: str | None = None
    email: Annotated[str, Meta(pattern=r"^[^@\s]+@[^@\s]+\.[^@\s]+$")] | None = None
    registrant: str | None = None  # None: the depositor
    timestamp: Annotated[int, Meta(ge=1)] | None = None  # None: the time of writing


class Settings(_SettingsSection, frozen=True, kw_only=True):
    """The configuration of a run. Each field is also a command-line option and a TOML key."""

    base: str = DEFAULT_BASE_URI
    link: tuple[str, ...] = ()
    jobs: Annotated[int, Meta(ge=1, le=1024)] | None = None  # None: one per CPU
    contexts: bool = False
    ocr: bool = False
    model: Path | None = None
    exclude: tuple[str, ...] = ()
    metadata: Path | None = None
    state: Path | None = None
    report: Path | None = None
    decisions: Path | None = None
    scheduler: str | None = None
    allow_host: tuple[str, ...] = ()
    oai_set: str | None = None
    assume_public: bool = False
    repository: str | None = None
    wait: Annotated[float, Meta(ge=0)] = 600  # the timeout for the state lock, in seconds
    limits: Limits = Limits()
    dataset: DatasetDescription = DatasetDescription()
    proceedings: ProceedingsSettings | None = None
    format: str | None = None  # None: the output's extension selects it
    deposit: DepositSettings = DepositSettings()

    def __post_init__(self) -> None:
        for key in _LIST_KEYS:
            values = _ensure_list(getattr(self, key.replace("-", "_")))
            force_setattr(self, key.replace("-", "_"), tuple(map(os.fsdecode, values)))
        for key in _PATH_KEYS:
            force_setattr(self, key, getattr(self, key) and Path(getattr(self, key)))
        _validate_iris(base=self.base)
        if self.repository is not None and not _REPOSITORY_URL_PATTERN.fullmatch(self.repository):
            raise ValueError(
                "repository must be an http or https URL without user name, password or query"
            )

    @property
    def namespace(self) -> str:
        """The prefix of every allocated URI: `base`, ending in a separator."""
        return self.base if self.base.endswith(("/", "#", ":")) else self.base + "/"

    @property
    def worker_count(self) -> int:
        """The number of papers read in parallel: `jobs`, or the number of available CPUs."""
        get_affinity = getattr(os, "sched_getaffinity", None)
        return self.jobs or (len(get_affinity(0)) if get_affinity else os.cpu_count() or 1)

    @classmethod
    def load(cls, file: Path | None = None, options: Mapping[str, Any] | None = None) -> Settings:
        """Return the settings in the TOML `file`, overridden by `options` (same keys).

        Raise RefldError if `file` is unreadable or a key or value is invalid.
        """
        table = _read_settings_file(file) if file else {}
        _validate_settings(table, f"{file}")
        for key, value in (options or {}).items():
            if key == "exclude":  # options extend the exclusions of `file`
                value = [*table.get(key, ()), *value]
            table[key] = table.get(key, {}) | value if isinstance(value, dict) else value
        return _validate_settings(table, "options")


def _read_settings_file(file: Path) -> dict[str, Any]:
    import tomllib

    try:
        table = tomllib.loads(decode_text(file.read_bytes()))
    except OSError as error:
        raise RefldError(f"{file}: {error.strerror}") from None
    except (UnreadableDocumentError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise RefldError(f"{file}: {error}") from None
    table |= {key: _ensure_list(table[key]) for key in _LIST_KEYS if key in table}
    # The working directory of a scheduled job is arbitrary, so paths are relative to `file`.
    for key in _PATH_KEYS:
        if isinstance(table.get(key), str):
            table[key] = file.parent / Path(table[key]).expanduser()
    if isinstance(table.get("link"), list):
        table["link"] = [_resolve_source_path(file, source) for source in table["link"]]
    return table


def _resolve_source_path(file: Path, source: object) -> object:
    is_local_file = (
        isinstance(source, str)
        and "://" not in source
        and ("*" in source or (file.parent / source).exists())
    )
    return str((file.parent / str(source)).absolute()) if is_local_file else source


def _validate_settings(table: dict[str, Any], origin: str) -> Settings:
    try:
        return msgspec.convert(table, Settings, strict=False, dec_hook=lambda _, path: Path(path))
    except msgspec.ValidationError as error:
        error_message, _, key_path = str(error).partition(" - at `$.")
        raise RefldError(
            ": ".join(filter(None, (origin, key_path.rstrip("`"), error_message)))
        ) from None
