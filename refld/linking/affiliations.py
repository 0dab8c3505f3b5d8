"""Gives each affiliation of a paper its institutions, linked to a registry if there is one."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from refld.matching.institutions import MAX_AFFILIATION_LENGTH, find_institutions
from refld.matching.organization_records import extract_name_words
from refld.records.papers import Paper
from refld.records.works import Affiliation, Institution

if TYPE_CHECKING:
    from refld.linking.organization_index import OrganizationIndex


class AffiliationResolver:
    """Uses the first of `registries` that knows an institution of an affiliation."""

    def __init__(self, registries: Sequence[OrganizationIndex] = ()) -> None:
        self._registries = registries
        self._resolve_cached = lru_cache(maxsize=4096)(self._resolve_affiliation)

    def resolve_paper(self, paper: Paper) -> Paper:
        """Return `paper`, with the `institutions` of its authors and its contributions' authors."""
        authors = tuple(
            replace(name, affiliations=tuple(map(self._resolve_cached, name.affiliations)))
            for name in paper.work.authors
        )
        contributions = tuple(map(self.resolve_paper, paper.contributions))
        return replace(
            paper, work=replace(paper.work, authors=authors), contributions=contributions
        )

    def _resolve_affiliation(self, affiliation: Affiliation) -> Affiliation:
        marked_name = affiliation.institution
        names = find_institutions(marked_name or affiliation.text) or list(
            filter(None, [marked_name])
        )
        if same_as := affiliation.same_as:
            # Markup may give several ids, without saying which name each belongs to.
            uri = same_as[0] if len(same_as) == 1 and len(names) <= 1 else None
            institutions = [Institution(name, uri) for name in names or [affiliation.text]]
        else:
            institutions = self._link_institutions(affiliation.text, names)
            same_as = tuple(each.uri for each in institutions if each.uri)
        first_name = next((each.name for each in institutions), None)
        return Affiliation(
            affiliation.text, marked_name or first_name, same_as, tuple(institutions)
        )

    def _link_institutions(self, text: str, names: Sequence[str]) -> list[Institution]:
        """Return the records that `text` names, and those of `names` that overlap none of them."""
        text = text[:MAX_AFFILIATION_LENGTH]
        links = next(
            filter(None, (each.link_affiliation(text, names) for each in self._registries)), []
        )
        institutions, unlinked_names = [], list(names)
        for record, words in links:
            covered_names = [name for name in unlinked_names if _is_covered(name, words)]
            unlinked_names = [name for name in unlinked_names if name not in covered_names]
            printed_name = next(iter(covered_names), None)
            institutions.append(Institution(record.names[0], record.uri, printed_name))
        return institutions + list(map(Institution, unlinked_names))


def _is_covered(name: str, matched_words: set[str]) -> bool:
    """Return whether `name` and `matched_words` have most of the shorter one's words in common."""
    words = set(extract_name_words(name))
    return len(words & matched_words) * 2 > min(len(words), len(matched_words))
