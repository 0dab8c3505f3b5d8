"""The metadata of a citing or cited work, and the names of its contributors."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

WorkType = Literal[
    "article",
    "conference-paper",
    "workshop-paper",
    "chapter",
    "book",
    "thesis",
    "report",
    "webpage",
    "preprint",
    "software",
    "dataset",
    "legal-case",
    "legislation",
    "patent",
    "standard",
]
LEGAL_TYPES = ("legal-case", "legislation")
# The types of a part of a journal, a book or proceedings.
CONTRIBUTION_TYPES = ("article", "conference-paper", "workshop-paper", "chapter")


class Institution(Struct, frozen=True, gc=False, omit_defaults=True):
    """An organisation in an affiliation. A linked one has its registry's `name` and `uri`."""

    name: str
    uri: str | None = None
    printed_name: str | None = None  # if `name` is the registry's


class Affiliation(Struct, frozen=True, gc=False, omit_defaults=True):
    """An author's affiliation, as one paper prints it. It contains no e-mail address."""

    text: str
    institution: str | None = None  # without department and address
    same_as: tuple[str, ...] = ()  # the institution's URIs, such as its ROR id
    institutions: tuple[Institution, ...] = ()  # all of them; assembly fills this in


class AgentName(Struct, frozen=True, gc=False, omit_defaults=True):
    """A person, whose `family` includes particles, or an organisation, which has only `name`."""

    given: str | None = None
    family: str | None = None
    suffix: str | None = None
    name: str | None = None
    orcid: str | None = None
    affiliations: tuple[Affiliation, ...] = ()  # only for the authors of a citing paper

    @property
    def full_name(self) -> str:
        """The name in reading order: "J. van der Roe Jr."."""
        if self.given and self.family and not (self.name or self.suffix):
            return f"{self.given} {self.family}"
        return self.name or " ".join(filter(None, (self.given, self.family, self.suffix)))

    @property
    def sort_name(self) -> str:
        """The family name, or the whole name where there is none."""
        return self.family or self.full_name


type NameSplitter = Callable[[str], tuple[AgentName, ...]]


class Work(Struct, frozen=True, gc=False, omit_defaults=True):
    """Normalised metadata. None and () mean that the value is unknown."""

    type: WorkType | None = None
    authors: tuple[AgentName, ...] = ()
    et_al: bool = False
    editors: tuple[AgentName, ...] = ()
    translators: tuple[AgentName, ...] = ()
    title: str | None = None
    container: str | None = None
    series: str | None = None
    year: int | None = None
    year_suffix: str | None = None  # the "a" of 2004a
    volume: str | None = None
    issue: str | None = None
    first_page: str | None = None
    last_page: str | None = None
    edition: str | None = None
    genre: str | None = None  # "PhD thesis", "Technical Report 42"
    publisher: str | None = None
    organization: str | None = None
    location: str | None = None
    doi: str | None = None
    arxiv: str | None = None
    pmid: str | None = None
    isbn: str | None = None
    issn: str | None = None
    url: str | None = None
    month: int | None = None
    day: int | None = None
    article_number: str | None = None  # "e1004", in place of pages
    number: str | None = None  # of a case, an act, a patent or a standard
    court: str | None = None
    ecli: str | None = None

    @property
    def iso_date(self) -> str | None:
        """The date in ISO 8601, as precise as it is known: "2004", "2004-05" or "2004-05-17"."""
        if not self.year:
            return None
        parts = [self.month, self.day] if self.month else []
        return "-".join([f"{self.year:04}", *(f"{part:02}" for part in parts if part)])

    @property
    def contributors(self) -> tuple[AgentName, ...]:
        """The authors, editors and translators, in that order."""
        return self.authors + self.editors + self.translators

    def fill_missing_fields(self, fallback: Work) -> Work:
        """Return a copy with each empty field taken from `fallback`."""
        return Work(
            *(
                getattr(self, field_name) or getattr(fallback, field_name)
                for field_name in self.__struct_fields__
            )
        )

    def merge_with_fallback(self, fallback: Work) -> Work:
        """Return `fill_missing_fields(fallback)`, with `et_al` from the source of `authors`."""
        return replace(
            self.fill_missing_fields(fallback), et_al=(self if self.authors else fallback).et_al
        )
