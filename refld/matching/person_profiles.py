"""What one mention says of a person, and the rules by which two people contradict each other."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec import Struct

from refld.matching.person_names import PersonName, compare_person_names, normalise_person_name
from refld.matching.similarity import FUNCTION_WORDS
from refld.records.works import AgentName, Work
from refld.text.folding import extract_words, fold_to_alphanumeric

# In a collaboration of hundreds, sharing one colleague with a namesake proves nothing.
MAX_COAUTHOR_COUNT = 30
MAX_COMPARED_NAME_COUNT = 8  # the fullest spellings of a person
_MAX_TITLE_LENGTH = 400
_STEM_LENGTH = 6

type Spellings = tuple[PersonName, ...]
"""The distinct names of one person, the fullest first."""
type Identifiers = frozenset[tuple[str, str]]
"""The (source, URI) pairs of one person."""


class PersonProfile(Struct, frozen=True, gc=False):
    """A mention of `name`, one of `team`, who are the authors or the editors of `work`."""

    name: PersonName
    work: Work
    team: tuple[AgentName, ...]
    affiliations: tuple[str, ...] = ()  # distinct keys
    # The papers by an author of this name that are, or cite, the work.
    self_citations: tuple[str, ...] = ()
    identifiers: Identifiers = frozenset()


def list_team_names(team: Sequence[AgentName]) -> list[PersonName]:
    """Return the people of `team` who count as co-authors: none if `team` is too large."""
    if len(team) > MAX_COAUTHOR_COUNT:
        return []
    return list(filter(None, map(normalise_person_name, team)))


def list_affiliation_keys(name: AgentName) -> list[str]:
    """Return the URIs and the folded names of the institutions of `name`."""
    keys = (
        key
        for each in name.affiliations
        for key in (*each.same_as, fold_to_alphanumeric(each.institution or each.text))
    )
    return sorted(set(keys) - {""})


@lru_cache(maxsize=1 << 13)
def extract_title_stems(title: str) -> tuple[str, ...]:
    """Return the distinct stems of the content words of `title`."""
    stems = map(_compute_stem, extract_words(title[:_MAX_TITLE_LENGTH]))
    return tuple(filter(None, dict.fromkeys(stems)))


def merge_spellings(groups: Iterable[Spellings]) -> Spellings:
    """Return the spellings of the person who has all of `groups`."""
    return tuple(sorted({name for names in groups for name in names}, key=_rank_name))


def has_identifier_conflict(first: Identifiers, second: Identifiers) -> bool:
    """Return whether one source, such as ORCID, lists `first` and `second` as different people."""
    if not (first and second):
        return False
    sources, other_sources, agreeing_sources = (
        {source for source, _ in pairs} for pairs in (first, second, first & second)
    )
    return bool(sources & other_sources - agreeing_sources)


def are_spellings_compatible(first: Spellings, second: Spellings) -> bool:
    """Return whether no spelling of `first` contradicts one of `second`.

    A spelling that both have contradicts nothing, as when an ORCID has joined two family names.
    """
    other_names = _select_fullest_names(second)
    return all(
        name in second or other in first or compare_person_names(name, other)
        for name in _select_fullest_names(first)
        for other in other_names
    )


def _select_fullest_names(names: Spellings) -> list[PersonName]:
    """Omit a bare initial where there is a fuller spelling."""
    rest = names[1:MAX_COMPARED_NAME_COUNT]
    return [names[0], *[name for name in rest if name.first_name or len(name.given) > 1]]


@lru_cache(maxsize=1 << 14)
def _compute_stem(word: str) -> str:
    """Return the stem of `word`, or "" if it is no content word."""
    is_content = len(word) > 1 and word not in FUNCTION_WORDS and not word.isdigit()
    return word.removesuffix("s")[:_STEM_LENGTH] if is_content else ""


def _rank_name(name: PersonName) -> tuple[int, int, PersonName]:
    return -bool(name.first_name), -len("".join(name.given)), name
