"""Opens the sources that a job links to."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from refld.errors import RefldError
from refld.job.progress import ProgressReporter
from refld.records.links import LinkResult
from refld.records.works import Work

if TYPE_CHECKING:
    from refld.entities.link_table import LinkSource
    from refld.linking.linker import CatalogueLinker
    from refld.linking.organization_index import OrganizationIndex


class ReportingLinkSource:
    """A source that reports its progress: a slow endpoint takes hours."""

    def __init__(self, linker: CatalogueLinker, progress: ProgressReporter) -> None:
        self._linker, self._progress, self._done_count = linker, progress, 0
        self.name, self.version, self.ttl_seconds = linker.name, linker.version, linker.ttl_seconds
        self.warnings = linker.warnings
        self.has_works, self.organizations = linker.has_works, linker.organizations

    def link_works(self, works: Sequence[Work], texts: Sequence[str]) -> list[LinkResult]:
        """Return the link result of each of `works`, whose reference strings are `texts`."""
        if not (start := self._done_count):
            self._progress.report_step(f"linking to {self.name}")
        self._done_count += len(works)
        report = self._progress.report_link_progress
        return self._linker.link_works(
            works, texts, lambda count: report(self.name, start + count, self._done_count)
        )


@dataclass(frozen=True)
class UnavailableLinkSource:
    """Replaces a source file that cannot be opened, so that its earlier links are kept."""

    name: str
    version: str = ""
    ttl_seconds: float | None = None
    warnings: Sequence[str] = ()

    def link_works(self, works: Sequence[Work], texts: Sequence[str]) -> list[LinkResult]:
        return [LinkResult(self.name, "unavailable", problem="it cannot be opened")] * len(works)


def select_work_sources(sources: Sequence[LinkSource]) -> list[LinkSource]:
    """Return `sources` without those that have only organisations."""
    return [each for each in sources if not isinstance(each, ReportingLinkSource) or each.has_works]


def select_registries(sources: Sequence[LinkSource]) -> dict[str, OrganizationIndex]:
    """Return the organisations of each of `sources` that has any, by the source's version."""
    return {
        source.version: source.organizations
        for source in sources
        if isinstance(source, ReportingLinkSource) and source.organizations
    }


@contextmanager
def open_link_sources(
    names: Sequence[str], progress: ProgressReporter, errors: list[RefldError] | None = None
) -> Iterator[list[LinkSource]]:
    """Open each of `names`, and index it if it is a dump. Raises `RefldError` for a bad one.

    If `errors` is given, the error of a file is appended to it instead.
    """
    with ExitStack() as stack:
        sources: list[LinkSource] = []
        for name in dict.fromkeys(names):
            from refld.linking.dump_files import get_dump_name
            from refld.linking.linker import open_source

            try:
                linker = stack.enter_context(closing(open_source(name)))
            except RefldError as error:
                if errors is None or "://" in name:
                    raise
                errors.append(error)
                sources.append(UnavailableLinkSource(get_dump_name(name).removesuffix(".toml")))
            else:
                sources.append(ReportingLinkSource(linker, progress))
        yield sources
