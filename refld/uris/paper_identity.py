"""Decides whether a changed file is a new version of a known paper, or another paper."""

from enum import IntEnum
from typing import NamedTuple

from jellyfish import damerau_levenshtein_distance

from refld.matching.numerals import find_part_number, parse_numeral
from refld.matching.similarity import FUNCTION_WORDS, align_word_boundaries, compute_word_similarity
from refld.matching.title_alignment import NOTICE_WORDS
from refld.records.works import Work
from refld.text.folding import extract_words, fold_to_alphanumeric
from refld.util.hashing import compute_digest

# Many papers share a shorter title: "Editorial", "Letter to the editor".
MIN_DISTINCTIVE_TITLE_WORDS = 5
MIN_REFERENCE_OVERLAP = 0.5
MIN_REFERENCE_OVERLAP_IF_REWORDED = 0.8
MIN_REFERENCE_COUNT_IF_UNTITLED = 3
MIN_SHARED_TITLE_FRACTION = 0.6
MIN_RESPELLED_WORD_LENGTH = 5
MAX_TITLE_WORD_COUNT = 60
MAX_YEAR_DIFFERENCE = 1
_TITLE_KEY_WORD_COUNT = 3
# arXiv, bioRxiv and medRxiv, SSRN, Research Square, Preprints.org, Zenodo, OSF and its hosts.
_PREPRINT_DOI_PREFIXES = (
    *("10.48550/", "10.1101/", "10.2139/", "10.21203/", "10.20944/", "10.5281/"),
    *("10.31219/", "10.31234/", "10.31235/"),
)


class TitleMatch(IntEnum):
    """How two titles relate, from the weakest evidence of identity to the strongest."""

    DIFFERENT = 0
    UNKNOWN = 1  # at least one version has no title
    REWORDED = 2  # a few words were substituted
    EXTENDED = 3  # words were only added, only removed or respelled
    EQUAL = 4


class VersionEvidence(NamedTuple):
    """What an old and a new version of a paper have in common, apart from their metadata."""

    title_match: TitleMatch
    has_same_file_name: bool
    has_same_record: bool  # the handle is the same, and identifies no other paper
    has_disjoint_authors: bool
    shared_reference_count: int
    reference_overlap: float | None  # fraction of the shorter list; None if it is not measurable
    is_restyled: bool  # most of the shared references are printed differently


def is_same_paper(old: Work, new: Work, evidence: VersionEvidence) -> bool:
    """Return whether `new` may inherit the URI of `old`. Ambiguous evidence gives False.

    A file name, a record, authors and references never outweigh a different title: one team
    reuses all of them for its next paper.
    """
    title_match, overlap = evidence.title_match, evidence.reference_overlap
    is_distinctive = len(extract_words(new.title or "")) >= MIN_DISTINCTIVE_TITLE_WORDS
    if title_match is TitleMatch.DIFFERENT:
        return False
    if evidence.has_same_record and title_match is TitleMatch.EQUAL and is_distinctive:
        return True
    if evidence.has_disjoint_authors or _has_doi_conflict(old, new):
        return False
    has_same_doi = bool(old.doi) and old.doi == new.doi
    if title_match >= TitleMatch.EXTENDED and (evidence.has_same_record or has_same_doi):
        return True
    has_same_location = evidence.has_same_file_name or evidence.has_same_record
    if title_match is TitleMatch.UNKNOWN:
        if evidence.has_same_record and overlap is None:
            return True
        return (
            (has_same_location or has_same_doi)
            and evidence.shared_reference_count >= MIN_REFERENCE_COUNT_IF_UNTITLED
            and (overlap or 0) >= MIN_REFERENCE_OVERLAP_IF_REWORDED
        )
    was_published = bool(new.doi) or evidence.is_restyled
    if title_match is TitleMatch.REWORDED:
        return was_published and (overlap or 0) >= MIN_REFERENCE_OVERLAP_IF_REWORDED
    # An annual report repeats its title and most of its references.
    if old.year and new.year and abs(old.year - new.year) > MAX_YEAR_DIFFERENCE * is_distinctive:
        return was_published and is_distinctive and (overlap or 0) >= MIN_REFERENCE_OVERLAP
    if overlap is None:
        return title_match is TitleMatch.EQUAL and (is_distinctive or has_same_location)
    return overlap >= MIN_REFERENCE_OVERLAP


def _has_doi_conflict(old: Work, new: Work) -> bool:
    if not (old.doi and new.doi) or old.doi == new.doi:
        return False
    return old.doi.startswith(_PREPRINT_DOI_PREFIXES) == new.doi.startswith(_PREPRINT_DOI_PREFIXES)


def compare_titles(old_title: str | None, new_title: str | None) -> TitleMatch:
    """Classify the edit that turns `old_title` into `new_title`."""
    if not (old_title and new_title):
        return TitleMatch.UNKNOWN
    if fold_to_alphanumeric(old_title) == fold_to_alphanumeric(new_title):
        return TitleMatch.EQUAL
    old_words = extract_words(old_title)[:MAX_TITLE_WORD_COUNT]
    new_words = align_word_boundaries(extract_words(new_title)[:MAX_TITLE_WORD_COUNT], old_words)
    old_terms, new_terms = _select_terms(old_words), _select_terms(new_words)
    removed, added = _find_unmatched(old_terms, new_terms), _find_unmatched(new_terms, old_terms)
    if (
        find_part_number(old_words) != find_part_number(new_words)
        or NOTICE_WORDS.intersection(removed + added)
        or (any(map(parse_numeral, removed)) and any(map(parse_numeral, added)))
        or _ends_with_number(old_terms, removed)
        or _ends_with_number(new_terms, added)
    ):
        return TitleMatch.DIFFERENT
    shared_count = len(old_terms) - len(removed)
    is_mostly_shared = shared_count >= MIN_SHARED_TITLE_FRACTION * max(
        len(old_terms), len(new_terms), 1
    )
    if removed and added:
        # "Farming in Austria" and "Farming in Australia".
        has_other_name = (
            _is_capitalised(old_title, removed)
            and _is_capitalised(new_title, added)
            and (_is_sentence_case(old_title) or _is_sentence_case(new_title))
        )
        is_reworded = is_mostly_shared and not has_other_name
        return TitleMatch.REWORDED if is_reworded else TitleMatch.DIFFERENT
    has_subtitle = shared_count >= _TITLE_KEY_WORD_COUNT and all(
        old == new for old, new in zip(old_terms, new_terms, strict=False)
    )
    return TitleMatch.EXTENDED if is_mostly_shared or has_subtitle else TitleMatch.DIFFERENT


def _select_terms(title_words: list[str]) -> list[str]:
    return [word for word in title_words if word not in FUNCTION_WORDS]


def _find_unmatched(terms: list[str], other_terms: list[str]) -> list[str]:
    return [
        term
        for term in terms
        if not any(_is_same_term(term, other_term) for other_term in other_terms)
    ]


def _is_same_term(term: str, other_term: str) -> bool:
    return term.removesuffix("s") == other_term.removesuffix("s") or (
        min(len(term), len(other_term)) >= MIN_RESPELLED_WORD_LENGTH
        and compute_word_similarity(term, other_term) > 0
        and damerau_levenshtein_distance(term, other_term) == 1
    )


def _ends_with_number(terms: list[str], unmatched: list[str]) -> bool:
    """Return whether the last term is a sequel's number, as in "Tidal mixing II"."""
    return bool(unmatched) and terms[-1] in unmatched and bool(parse_numeral(terms[-1]))


def _is_sentence_case(title: str) -> bool:
    """Return whether capitals in `title` mark proper nouns."""
    return any(token.islower() and token not in FUNCTION_WORDS for token in title.split())


def _is_capitalised(title: str, terms: list[str]) -> bool:
    """Return whether one of `terms` is capitalised in `title`, after its first word."""
    capitalised = " ".join(token for token in title.split()[1:] if token[0].isupper())
    return not set(extract_words(capitalised)).isdisjoint(terms)


def compute_author_keys(work: Work) -> list[str]:
    """Return digests of the words of the authors' family names."""
    return sorted(
        {
            compute_digest(word)
            for name in work.authors
            for word in extract_words(name.sort_name)[-1:]
        }
    )


def compute_version_keys(work: Work) -> list[str]:
    """Return exact lookup keys, of which a version with an edited title shares at least one."""
    terms = _select_terms(extract_words(work.title or ""))
    title_ends = terms[:_TITLE_KEY_WORD_COUNT], terms[-_TITLE_KEY_WORD_COUNT:]
    keys = [f"title {' '.join(end)}" for end in title_ends if end]
    keys += [f"author {fold_to_alphanumeric(name.sort_name)}" for name in work.authors[:1]]
    return [compute_digest(key) for key in keys]
