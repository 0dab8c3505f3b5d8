"""A range of a file's pages, presented as a document of its own."""

from typing import overload

from msgspec.structs import replace

from refld.records.layout import LazyPages, OrcidLink, Page


class PageRange(LazyPages):
    """The pages of `source` at `indices`, numbered from 1."""

    def __init__(self, source: LazyPages, indices: range) -> None:
        self._source, self._indices = source, indices
        self._pages: dict[int, Page] = {}

    def __len__(self) -> int:
        return len(self._indices)

    @overload
    def __getitem__(self, index: int) -> Page: ...
    @overload
    def __getitem__(self, index: slice) -> list[Page]: ...
    def __getitem__(self, index: int | slice) -> Page | list[Page]:
        if isinstance(index, slice):
            return [self[page_index] for page_index in range(len(self))[index]]
        source_index = self._indices[index]
        if source_index not in self._pages:
            page, number = self._source[source_index], source_index - self._indices.start + 1
            lines = tuple([replace(line, page=number) for line in page.lines])
            self._pages[source_index] = replace(page, number=number, lines=lines)
        return self._pages[source_index]

    def is_page_loaded(self, index: int) -> bool:
        """Return whether this range has loaded page `index`, so that no other range affects it."""
        return self._indices[index] in self._pages

    def get_page_text(self, index: int) -> str:
        """Return the unordered lines of page `index`."""
        return self._source.get_page_text(self._indices[index])

    def read_orcid_links(self, index: int) -> tuple[OrcidLink, ...]:
        """Return the hyperlinks to ORCID records on page `index`."""
        return self._source.read_orcid_links(self._indices[index])
