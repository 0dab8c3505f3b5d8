"""Carries authors' affiliations and ORCIDs over to another list of the same authors."""

from collections import Counter
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from refld.records.documents import Document
from refld.records.works import AgentName, Work
from refld.text.folding import fold_to_alphanumeric
from refld.text.metadata_fields import parse_name_fields


def copy_author_details(work: Work, sources: Sequence[AgentName]) -> Work:
    """Return `work` with its authors' missing affiliations and ORCIDs taken from `sources`.

    Names match by full name, or by family name and a prefix of the given name. A name that is
    ambiguous in either list matches nothing.
    """
    if not any(source.affiliations or source.orcid for source in sources):
        return work
    sources_by_family: dict[str, list[AgentName]] = {}
    for source in sources:
        sources_by_family.setdefault(fold_to_alphanumeric(source.sort_name), []).append(source)
    matches = [
        _find_source(author, sources_by_family.get(fold_to_alphanumeric(author.sort_name), []))
        for author in work.authors
    ]
    match_counts = Counter(matches)
    authors = (
        replace(
            author,
            orcid=author.orcid or match.orcid,
            affiliations=author.affiliations or match.affiliations,
        )
        if match and match_counts[match] == 1
        else author
        for author, match in zip(work.authors, matches, strict=True)
    )
    return replace(work, authors=tuple(authors))


def parse_byline(document: Document, split_names: Callable[[str], tuple[AgentName, ...]]) -> Work:
    """Return the work of `document` with the authors in its byline, parsed by `split_names`."""
    sources = list(document.work.authors)
    for unparsed_name in document.byline_details:
        names = parse_name_fields([unparsed_name.name or ""], split_names)
        if len(names) == 1:
            sources.append(
                replace(
                    names[0], orcid=unparsed_name.orcid, affiliations=unparsed_name.affiliations
                )
            )
    authors = parse_name_fields(document.byline, split_names)
    return copy_author_details(replace(document.work, authors=authors), sources)


def _find_source(author: AgentName, namesakes: list[AgentName]) -> AgentName | None:
    given = fold_to_alphanumeric(author.given or "")
    pairs = [(source, fold_to_alphanumeric(source.given or "")) for source in namesakes]
    matches = [source for source, other in pairs if other == given] or [
        source for source, other in pairs if other.startswith(given) or given.startswith(other)
    ]
    return matches[0] if len(matches) == 1 else None
