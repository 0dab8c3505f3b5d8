"""Locates the title in a raw reference, so that a wrong field boundary does not lose a link."""

from collections.abc import Sequence
from itertools import takewhile

from refld.matching.match_record import FoldedClause, MatchRecord
from refld.matching.numerals import find_part_number, parse_numeral
from refld.matching.similarity import FUNCTION_WORDS, compute_ngram_containment
from refld.matching.venue_names import VENUE_WORDS
from refld.text.folding import fold_to_alphanumeric
from refld.text.patterns import build_word_set

# A title with one of these words is a notice about the work whose title it repeats.
NOTICE_WORDS = build_word_set(
    """
    addendum comment commentary comments correction corrections corrigendum editorial errata
    erratum reply rejoinder retraction revisited supplement supplementary
    """
)


def align_title(cited: MatchRecord, candidate: MatchRecord) -> list[FoldedClause]:
    """Return the clauses of `cited` that align with the title of `candidate`, or []."""
    start, end = _find_title_range(cited.text_clauses, candidate.title_words)
    aligned_clauses = _extend_title_range(cited, candidate, start, end) if end else []
    if aligned_clauses and _is_container_title(aligned_clauses, cited):
        aligned_clauses = []
    for clauses in (aligned_clauses, cited.title_clauses):
        if clauses and not _is_venue_or_author_text(clauses, candidate):
            return clauses
    return []


def _find_title_range(clauses: list[FoldedClause], title: Sequence[str]) -> tuple[int, int]:
    """Return the range of `clauses` that maximises `title` words and minimises other words."""
    title_words, letters = set(title), "".join(title)
    best_range, best_gain = (0, 0), len(letters) // 2
    start = gain = 0
    for end, clause in enumerate(clauses, 1):
        if gain <= 0:
            start, gain = end - 1, 0
        for word in clause.words:
            if word in FUNCTION_WORDS:
                continue
            if word in title_words or (
                len(word) > 4 and (word[:-1] in letters or word[-8:] in letters)
            ):
                gain += 2 * len(word)
            else:
                gain -= len(word)
        if gain > best_gain:
            best_range, best_gain = (start, end), gain
    return best_range


def _extend_title_range(
    cited: MatchRecord, candidate: MatchRecord, start: int, end: int
) -> list[FoldedClause]:
    """Extend `start:end` over the rest of the parsed title, excluding author and venue text."""
    clauses = cited.text_clauses
    parsed_clauses = [clause.words for clause in cited.title_clauses]
    # A parsed title that has authors before it and a venue after may be "Title. Subtitle".
    has_title_boundaries = bool(cited.names and cited.work.container)

    def is_title_clause(words: list[str], is_same_sentence: bool) -> bool:
        if words not in parsed_clauses or _has_venue_or_author_word(words, candidate):
            return False
        return is_same_sentence or has_title_boundaries or _is_part_designator(words)

    while start and is_title_clause(
        clauses[start - 1].words, not clauses[start - 1].is_sentence_end
    ):
        if _is_name_clause(clauses[start - 1]):
            break
        start -= 1
    while end < len(clauses) and is_title_clause(
        clauses[end].words, not clauses[end - 1].is_sentence_end
    ):
        end += 1
    *leading_clauses, last_clause = clauses[start:end]
    # The full stop before "Proceedings of" is often lost.
    words = list(
        takewhile(
            lambda word: word not in VENUE_WORDS or word in candidate.title_words, last_clause.words
        )
    )
    is_truncated = 0 < len(words) < len(last_clause.words)
    if is_truncated and words[-1] not in candidate.title_words and parse_numeral(words[-1]):
        words.pop()  # the "24th" of "24th Conference on"
    return [*leading_clauses, FoldedClause(words, True)] if words else leading_clauses


def _is_part_designator(words: list[str]) -> bool:
    is_bare_number = len(words) == 1 and len(parse_numeral(words[0]) or "") in (1, 2)
    return is_bare_number or bool(find_part_number(words)) or words[0] in NOTICE_WORDS


def _is_name_clause(clause: FoldedClause) -> bool:
    """Return whether `clause` is initials and one word at the end of a sentence."""
    return clause.is_sentence_end and len(clause.words) == 2 and len(clause.words[0]) <= 2


def _is_container_title(clauses: list[FoldedClause], cited: MatchRecord) -> bool:
    """Return whether `clauses` are the title of the book or proceedings that contain `cited`."""
    work = cited.work
    if not work.container or not (work.title or work.first_page):
        return False
    letters = _concatenate_words(clauses)
    return compute_ngram_containment(
        letters, fold_to_alphanumeric(work.container)
    ) > compute_ngram_containment(letters, "".join(cited.title_words))


def _concatenate_words(clauses: list[FoldedClause]) -> str:
    return "".join(word for clause in clauses for word in clause.words)


def _has_venue_or_author_word(words: list[str], candidate: MatchRecord) -> bool:
    return not VENUE_WORDS.isdisjoint(words) or any(
        word in candidate.family_name_keys for word in words
    )


def _is_venue_or_author_text(clauses: list[FoldedClause], candidate: MatchRecord) -> bool:
    """Detect a venue or authors labelled as the title, as happens in styles without titles."""
    letters = _concatenate_words(clauses)
    containment = compute_ngram_containment(letters, candidate.concatenated_names)
    return containment > 0.55 and containment > compute_ngram_containment(
        letters, "".join(candidate.title_words)
    )
