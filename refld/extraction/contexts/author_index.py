"""Indexes entries by author name, for resolving author-year and author-page citations."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec import Struct

from refld.records.references import RawReference, Reference
from refld.records.works import AgentName
from refld.text.folding import fold_to_alphanumeric
from refld.text.patterns import YEAR_PATTERN, build_word_set

UNDATED_PATTERN = (
    r"n\. ?d\.?|o\. ?J\.|s\. ?[df]\.|[Ii]n press|[Ff]orthcoming|im Druck|im Erscheinen|i\. ?E\."
    r"|sous presse|à paraître|en prensa|no prelo|submitted|in review|in prep(?:aration|\.)"
)
# Each match of `UNDATED_PATTERN` has one of these parts, which start with a literal for speed.
_UNDATED_PART_PATTERNS = (
    re.compile(r"\.(?<=[nosi]\.) ?[dJfE]"),
    re.compile(r" (?:pre(?:ss|nsa|lo|p)|review|Druck|Erscheinen|paraître)"),
    re.compile("orthcoming"),
    re.compile("submitted"),
)
_LOOKBEHIND_LENGTH = 120
_MAX_NAME_WORD_COUNT = 8
_MAX_INFLECTION_LENGTH = 3  # letters of an inflectional suffix: "Luhmanns", "Kowalskiego"
_MIN_STEM_LENGTH = 4
_PREFIX_LENGTH = 4  # letters by which most words are rejected as the start of a name
_CJK_CHARACTER_RANGES = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD_PATTERN = re.compile(
    rf"[{_CJK_CHARACTER_RANGES}]|[^\W\d_{_CJK_CHARACTER_RANGES}][^\W\d_]*+|[;&]|\d+"
)
_YEAR_AND_SUFFIX_PATTERN = re.compile(rf"(?<![\d/.-])({YEAR_PATTERN})([a-z]\b)?(?!\d(?!\)))")
_ACRONYM_PATTERN = re.compile(r"[(\[]([A-Z][\w&-]{1,11})[)\]]")
# In the form that `_make_name_key` returns.
_ET_AL_WORDS = build_word_set(
    """
    al alii etal colleagus coworkers workers others ua kollegen mitarbeiter andere coll cols
    colaboradores collegus otros outros dr in vd ym mfl deng
    """
)
_CONNECTING_WORDS = build_word_set(
    """
    and und et y e i en og och ve ja u a s his her their co com con the of for ed eds hg hrsg
    jr de da do dos del di du van von der den la le he yu
    """
) | {""}


class ContextToken(Struct, frozen=True, gc=False):
    """A word of the text, with its `start` offset and comparison `key`."""

    start: int
    key: str
    is_capitalised: bool


class AuthorIndexEntry(Struct, frozen=True, gc=False):
    """The fields that distinguish an entry from others in a citation."""

    entry_index: int
    list_start_page: int  # the first page of the entry's reference list
    year: int | None
    year_suffix: str
    other_years: frozenset[int | None]
    author_count: int  # capped at 3
    first_initial: str
    coauthors: tuple[str, ...]
    other_names: frozenset[str]
    title_key: str


def may_have_undated_form(text: str) -> bool:
    """Return whether `UNDATED_PATTERN` may match in `text`, faster than a search for it."""
    return any(pattern.search(text) for pattern in _UNDATED_PART_PATTERNS)


def tokenize_preceding_text(
    text: str, end: int, start: int, max_length: int = _LOOKBEHIND_LENGTH
) -> list[ContextToken]:
    """Return the tokens of `text[start:end]` that are in its last `max_length` characters."""
    return [
        ContextToken(word.start(), _make_name_key(word[0]), not word[0].islower())
        for word in _WORD_PATTERN.finditer(text, max(start, end - max_length), end)
    ]


@lru_cache(maxsize=1 << 13)
def _make_name_key(text: str) -> str:
    """Return a comparison key for `text` that is equal for Müller, Mueller and Muller."""
    return fold_to_alphanumeric(text).replace("ue", "u").replace("oe", "o").replace("ae", "a")


class AuthorIndex:
    """Indexes reference list entries by first author, or by leading text if there is none."""

    def __init__(self, entries: Sequence[RawReference], references: Sequence[Reference]) -> None:
        self._entries_by_name: dict[str, list[AuthorIndexEntry]] = {}
        self._entries_by_name_and_year: dict[tuple[str, int | None], list[AuthorIndexEntry]] = {}
        self._lowercase_keys = {
            _make_name_key(reference.text.split(".")[0])
            for reference in references
            if reference.text[:1].islower()
        }
        start_page_by_list: dict[int, int] = {}
        for index, (entry, reference) in enumerate(zip(entries, references, strict=True)):
            if not entry.is_in_note:
                indexed_entry = _build_index_entry(
                    index,
                    start_page_by_list.setdefault(entry.list_index, entry.page or 0),
                    reference,
                )
                for key in dict.fromkeys(
                    filter(None, map(_make_name_key, _iter_author_aliases(reference)))
                ):
                    self._entries_by_name.setdefault(key, []).append(indexed_entry)
                    for year in {indexed_entry.year, *indexed_entry.other_years}:
                        self._entries_by_name_and_year.setdefault((key, year), []).append(
                            indexed_entry
                        )
        self._name_prefixes = {
            key[:length] for key in self._entries_by_name for length in range(1, _PREFIX_LENGTH + 1)
        }

    def find_by_author_year(
        self, tokens: Sequence[ContextToken], year: int | None, year_suffix: str, page: int | None
    ) -> tuple[int, int] | None:
        """Return (name offset, entry index) for the names at the end of `tokens`, or None.

        The entry must match `year` and `year_suffix`. Among several lists, the first one at or
        after `page` is preferred.
        """
        ranked_matches = []
        for start_index, end_index, key in self._iter_name_matches(tokens):
            for position, indexed_entry in enumerate(
                self._entries_by_name_and_year.get((key, year), ())
            ):
                coauthor_score = _score_coauthor_match(indexed_entry, tokens[end_index:])
                entry_suffix = indexed_entry.year_suffix or chr(ord("a") + position)
                if coauthor_score is None or (
                    year_suffix and indexed_entry.year_suffix and year_suffix != entry_suffix
                ):
                    continue
                has_same_initial = (
                    start_index > 0 and tokens[start_index - 1].key == indexed_entry.first_initial
                )
                suffix_matches = (
                    indexed_entry.year_suffix == year_suffix,
                    entry_suffix == year_suffix,
                )
                is_list_before_page = indexed_entry.list_start_page < (page or 0)
                proximity = (
                    not is_list_before_page,
                    indexed_entry.list_start_page
                    if is_list_before_page
                    else -indexed_entry.list_start_page,
                )
                rank = (
                    coauthor_score + end_index - start_index,
                    indexed_entry.year == year,
                    suffix_matches,
                    has_same_initial,
                )
                ranked_matches.append(((rank, proximity), tokens[start_index].start, indexed_entry))
        best_rank = max((rank for rank, _, _ in ranked_matches), default=None)
        best_matches = [
            (start, indexed_entry)
            for rank, start, indexed_entry in ranked_matches
            if rank == best_rank
        ]
        # A tie between different works is ambiguous, so neither is returned.
        if len({indexed_entry.title_key for _, indexed_entry in best_matches}) != 1:
            return None
        return best_matches[0][0], best_matches[0][1].entry_index

    def find_by_author_title(self, tokens: Sequence[ContextToken]) -> int | None:
        """Return the index of the only entry whose authors and title match `tokens`, or None."""
        for start_index, end_index, key in self._iter_name_matches(tokens):
            if start_index == 0:
                remaining_keys = [word.key for word in tokens[end_index:]]
                matching_indexes = [
                    indexed_entry.entry_index
                    for indexed_entry in self._entries_by_name.get(key, ())
                    if all(
                        word in _CONNECTING_WORDS | _ET_AL_WORDS
                        or word in indexed_entry.title_key
                        or word in indexed_entry.coauthors
                        for word in remaining_keys
                    )
                ]
                if len(matching_indexes) == 1:
                    return matching_indexes[0]
        return None

    def _iter_name_matches(self, tokens: Sequence[ContextToken]) -> Iterator[tuple[int, int, str]]:
        """Yield (start index, end index, key) for each first author's name in `tokens`."""
        for start_index in range(len(tokens)):
            key = ""
            for last_index in range(
                start_index, min(start_index + _MAX_NAME_WORD_COUNT, len(tokens))
            ):
                key += tokens[last_index].key
                if not tokens[last_index].key or not tokens[start_index].key:
                    continue
                is_capitalised = (
                    tokens[start_index].is_capitalised or tokens[last_index].is_capitalised
                )
                if key in self._entries_by_name and (is_capitalised or key in self._lowercase_keys):
                    yield start_index, last_index + 1, key
                elif last_index == start_index and tokens[start_index].is_capitalised:
                    stems = (
                        key[:-suffix_length]
                        for suffix_length in range(1, _MAX_INFLECTION_LENGTH + 1)
                    )
                    for stem in stems:
                        if len(stem) >= _MIN_STEM_LENGTH and stem in self._entries_by_name:
                            yield start_index, last_index + 1, stem
                if key[:_PREFIX_LENGTH] not in self._name_prefixes:
                    break


def _score_coauthor_match(
    indexed_entry: AuthorIndexEntry, tokens: Sequence[ContextToken]
) -> int | None:
    """Score the `tokens` between first author and year against `indexed_entry`.

    Return None if they are incompatible.
    """
    matched_names: set[str] = set()
    has_et_al = False
    unknown_name_count = 0
    for index, token in enumerate(tokens):
        coauthor = next((name for name in indexed_entry.coauthors if token.key in name), None)
        if token.key in _ET_AL_WORDS or (
            token.key == "a" and index and tokens[index - 1].key == "u"
        ):
            has_et_al = True
        elif token.key in _CONNECTING_WORDS or (len(token.key) == 1 and token.key.isalpha()):
            continue
        elif coauthor:
            matched_names.add(coauthor)
        elif token.key in indexed_entry.other_names:
            matched_names.add(token.key)
        elif token.is_capitalised and not token.key.isdigit():
            unknown_name_count += 1
        else:
            return None
    if unknown_name_count > 1 + len(matched_names):
        return None
    author_count = 3 if has_et_al else min(1 + len(matched_names) + unknown_name_count, 3)
    return (
        4 * len(matched_names)
        - 3 * unknown_name_count
        + 3 * (author_count == indexed_entry.author_count)
        + has_et_al
    )


def _build_index_entry(
    entry_index: int, list_start_page: int, reference: Reference
) -> AuthorIndexEntry:
    work = reference.work
    creators = work.authors or work.editors
    dates = [
        (int(year), year_suffix)
        for year, year_suffix in _YEAR_AND_SUFFIX_PATTERN.findall(reference.text)
    ]
    year_suffix = work.year_suffix or next(
        (suffix for year, suffix in dates if year == work.year), ""
    )
    is_undated = bool(re.search(rf"\b(?:{UNDATED_PATTERN})", reference.text[:_LOOKBEHIND_LENGTH]))
    # Name splitting may be wrong, so every word before the title is a possible coauthor.
    before_title = reference.text[: max(reference.text.find(work.title or ""), 0)][
        :_LOOKBEHIND_LENGTH
    ]
    name_keys = [
        _make_name_key(word)
        for word in _WORD_PATTERN.findall(before_title)
        if word.istitle() and len(word) > 2
    ]
    coauthors = [
        _make_name_key(_get_family_name(name)) for name in creators[1:_MAX_NAME_WORD_COUNT]
    ]
    return AuthorIndexEntry(
        entry_index=entry_index,
        list_start_page=list_start_page,
        year=work.year,
        year_suffix=year_suffix,
        other_years=frozenset([*(year for year, _ in dates), *[None] * is_undated]),
        author_count=3 if work.et_al else min(max(len(creators), 1), 3),
        first_initial=_make_name_key(creators[0].given or "")[:1] if creators else "",
        coauthors=tuple(coauthors),
        other_names=frozenset(name_keys[1:]),
        title_key=_make_name_key(work.title or ""),
    )


def _get_family_name(name: AgentName) -> str:
    return name.family or name.name or ""


def _iter_author_aliases(reference: Reference) -> Iterator[str]:
    """Yield the names that may precede the year in a citation of `reference`."""
    work = reference.work
    creators = work.authors or work.editors
    leading_text = re.split(r"[,.:(\d]", reference.text[:_LOOKBEHIND_LENGTH], maxsplit=1)[0]
    yield leading_text
    if len(leading_text.split()) == 2 and creators and creators[0].family:
        yield leading_text.split()[0]  # "Roe Jane", parsed with the given and family names swapped
    if creators:
        family_name = _get_family_name(creators[0])
        yield family_name
        if creators[0].family:
            parts = family_name.split()
            yield from (part for part in parts if part[0].isupper() and len(part) > 2)
            yield family_name + (creators[0].given or "")  # East Asian name order
            return
        leading_text = family_name
    yield from _ACRONYM_PATTERN.findall(reference.text[:_LOOKBEHIND_LENGTH])[:1]
    words = leading_text.split()
    if len(words) > 1:
        yield "".join(word[0] for word in words if word[0].isupper())
        yield from (" ".join(words[:word_count]) for word_count in (1, 2, 3))
