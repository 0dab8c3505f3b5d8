"""Compares a cited title with a candidate's title."""

from collections.abc import Iterator, Sequence
from math import log1p
from typing import NamedTuple

from refld.matching.lexicon import is_known_word
from refld.matching.match_record import MAX_WORD_COUNT, FoldedClause, MatchEvidence, MatchRecord
from refld.matching.numerals import find_part_number, parse_numeral
from refld.matching.similarity import (
    FUNCTION_WORDS,
    align_word_boundaries,
    compute_monge_elkan_similarity,
    compute_ngram_containment,
    compute_word_similarity,
    is_word_abbreviation,
)
from refld.matching.substitutions import Substitution, find_substitution
from refld.matching.title_alignment import NOTICE_WORDS, align_title
from refld.matching.venue_names import VENUE_WORDS

WordSequence = Sequence[str]

_MIN_SIMILARITY = 0.55
_MIN_NGRAM_OVERLAP = 0.4
_MIN_GARBLED_CONTAINMENT = 0.7
_SAME_PAGE_SCALE = 0.75
_MIN_TITLE_COVERAGE = 0.25
_MIN_IMPRINT_WORD_COUNT = 3
_MAX_COUNTED_WORDS = 8
_MAX_UNMATCHED_WORDS = 4
_MIN_PHRASE_WORDS = 3
_MAX_SHORT_TITLE_WORDS = 2
_ORDINAL_SUFFIXES = ("st", "nd", "rd", "th")


class TitleComparison(NamedTuple):
    words: WordSequence  # of the cited work, aligned with the candidate's title
    evidence: list[MatchEvidence]
    is_different: bool = False
    veto: str | None = None  # the reason, if the titles have different numbers


def compare_titles(
    cited: MatchRecord, candidate: MatchRecord, is_same_page: bool = False
) -> TitleComparison:
    """Compare the title of `candidate` with the most similar part of the reference `cited`.

    If `is_same_page`, less similar titles are compared in full.
    """
    if not candidate.title_words:
        return TitleComparison(cited.title_words, [])
    words, clauses = cited.title_words, []
    if not _has_same_letters(words, candidate.title_words):
        clauses = align_title(cited, candidate) if cited.text else cited.title_clauses
        words = [word for clause in clauses for word in clause.words][:MAX_WORD_COUNT]
    if not words:
        return TitleComparison(words, [])
    if _has_same_letters(words, candidate.title_words):
        evidence = [
            MatchEvidence("same_title", "same title"),
            *_count_shared(candidate.title_words),
        ]
        return TitleComparison(words, evidence)
    return _compare_title_words(
        cited, candidate, words, clauses, _SAME_PAGE_SCALE if is_same_page else 1
    )


def is_title_unrelated(cited: MatchRecord, candidate: MatchRecord) -> bool:
    """Return whether `cited` has almost none of the `candidate` title. This is a fast prefilter."""
    letters = cited.concatenated_text
    matched_length = sum([len(word) for word in candidate.title_words if word[:6] in letters])
    return matched_length < _MIN_TITLE_COVERAGE * min(
        len("".join(candidate.title_words)), len("".join(cited.title_words))
    )


def find_subtitle_substitution(cited: MatchRecord, candidate: MatchRecord) -> Substitution | None:
    """Return the substitution if the texts differ only in the last sentence of the title.

    The chunker often leaves the "Zambia" of "Economy Profile. Zambia. Washington" unlabelled.
    """
    if cited.work.container or candidate.work.container or cited.work.url:
        return None
    cited_clauses, candidate_clauses = cited.text_clauses, candidate.text_clauses
    if len(cited_clauses) != len(candidate_clauses):
        return None
    indices = [
        index for index, clause in enumerate(cited_clauses) if clause != candidate_clauses[index]
    ]
    if len(indices) != 1:
        return None
    index = indices[0]
    # With no imprint after it, the sentence is itself the publisher or the location.
    if sum(len(clause.words) for clause in cited_clauses[index + 1 :]) < _MIN_IMPRINT_WORD_COUNT:
        return None
    if tuple(cited_clauses[index].words) != cited.title_suffix and (
        tuple(candidate_clauses[index].words) != candidate.title_suffix
    ):
        return None
    return find_substitution(cited_clauses[index].words, candidate_clauses[index].words)


def _is_abbreviation(first: str, second: str) -> bool:
    """Return whether one word abbreviates the other and is no real word: "mgt" for "management"."""
    short, full = sorted((first, second), key=len)
    return len(short) > 2 and is_word_abbreviation(short, full) and not is_known_word(short)


def _find_absent_words(unmatched: WordSequence, letters: str) -> list[str]:
    """Return the content words of `unmatched` that are not elsewhere in the other record."""
    return [
        word
        for word in unmatched
        if word not in FUNCTION_WORDS and len(word) > 1 and (len(word) < 4 or word not in letters)
    ]


def _has_same_letters(first: WordSequence, second: WordSequence) -> bool:
    return "".join(first) == "".join(second)


def _count_shared(words: WordSequence) -> list[MatchEvidence]:
    """Short titles are not unique, so the evidence grows with the content words."""
    word_count = min(len(set(words) - FUNCTION_WORDS - VENUE_WORDS), _MAX_COUNTED_WORDS)
    evidence = [MatchEvidence("shared_title_words", "", log1p(word_count))]
    if word_count <= _MAX_SHORT_TITLE_WORDS:
        evidence.append(MatchEvidence("short_title", "a short title", 1 / max(word_count, 1)))
    return evidence


def _compare_title_words(
    cited: MatchRecord,
    candidate: MatchRecord,
    title: WordSequence,
    clauses: list[FoldedClause],
    threshold_scale: float,
) -> TitleComparison:
    listed = candidate.title_words
    # Pairwise word comparison is costly, and most titles at this point are dissimilar.
    shorter, longer = sorted(("".join(title), "".join(listed)), key=len)
    containment = compute_ngram_containment(shorter, longer)
    overlap = containment * (len(shorter) / len(longer)) ** 0.5
    if containment < 0.9 and overlap < _MIN_NGRAM_OVERLAP * threshold_scale:
        return TitleComparison(title, [], is_different=True)
    words = align_word_boundaries(title, listed)
    extra, missing = _find_unmatched_words(words, listed), _find_unmatched_words(listed, words)
    veto = _find_number_conflict(extra, missing, words, listed)
    evidence = list(_iter_title_markers(extra, missing))
    if not (veto or evidence) and extra and missing and _is_misprint(extra, missing):
        evidence.append(
            MatchEvidence("missing_title_letters", "same title but for a misprint", 1 - containment)
        )
        return TitleComparison(title, evidence + _count_shared(listed))
    evidence += _count_shared([word for word in listed if word not in missing])
    # Two references may share only a mislabelled list of authors, which precedes both titles.
    is_fragment = bool(candidate.text) and len(cited.title_words) - len(title) >= _MIN_PHRASE_WORDS
    is_main_title = not is_fragment and _is_clause_prefix(words, candidate.title_clauses)
    if is_main_title or _is_clause_prefix(listed, clauses):
        evidence.append(MatchEvidence("title_without_subtitle", "same title but for a subtitle"))
        return TitleComparison(title, evidence, veto=veto)
    similarity = (
        compute_monge_elkan_similarity(words, listed, compute_word_similarity)
        * compute_monge_elkan_similarity(listed, words, compute_word_similarity)
    ) ** 0.5
    if similarity < _MIN_SIMILARITY * threshold_scale and overlap < _MIN_GARBLED_CONTAINMENT:
        return TitleComparison(title, [], is_different=True)
    if candidate.text:
        # Both records were parsed, and the distinguishing word may be in a separate clause.
        parsed_words = align_word_boundaries(cited.title_words, listed)
        extra += _find_unmatched_words([word for word in parsed_words if word not in title], listed)
    evidence += [
        MatchEvidence("title_distance", f"titles {similarity:.0%} alike", 1 - similarity),
        MatchEvidence("missing_title_letters", "", 1 - containment),
        *_compare_unmatched_words(
            _find_absent_words(
                extra,
                candidate.concatenated_text
                + candidate.concatenated_names
                + cited.concatenated_names,
            ),
            _find_absent_words(missing, cited.concatenated_text),
        ),
    ]
    return TitleComparison(title, evidence, veto=veto)


def _is_misprint(extra: WordSequence, missing: WordSequence) -> bool:
    return bool(compute_word_similarity("".join(extra), "".join(missing))) or (
        len(extra) == len(missing) == 1 and _is_abbreviation(extra[0], missing[0])
    )


def _is_title_word(word: str) -> bool:
    """Return False for a garbled word, and for one of a venue that is labelled as title."""
    return (
        len(word) > 3 and is_known_word(word) and not (word in VENUE_WORDS or parse_numeral(word))
    )


def _compare_unmatched_words(extra: list[str], missing: list[str]) -> Iterator[MatchEvidence]:
    if extra and missing and _is_misprint(extra, missing):
        return
    if extra and missing:
        yield MatchEvidence("reworded_title", "")
    if extra:
        reason = f'only the cited title has "{" ".join(extra)}"'
        word_count = sum(map(_is_title_word, extra))
        yield MatchEvidence("unlisted_title_words", reason, min(word_count, _MAX_UNMATCHED_WORDS))
        if word_count >= _MIN_PHRASE_WORDS:
            yield MatchEvidence("unlisted_phrase", reason)
    if missing:
        reason = f'only the listed title has "{" ".join(missing)}"'
        yield MatchEvidence("uncited_title_words", reason, min(len(missing), _MAX_UNMATCHED_WORDS))
        if len(missing) >= _MIN_PHRASE_WORDS:
            yield MatchEvidence("uncited_phrase", reason)


def _find_unmatched_words(words: WordSequence, reference_words: WordSequence) -> list[str]:
    other_words = set(reference_words)
    return [
        word
        for word in words
        if word not in other_words
        and not any(compute_word_similarity(word, second) for second in other_words)
    ]


def _is_clause_prefix(words: WordSequence, clauses: list[FoldedClause]) -> bool:
    """Return whether `words` equal a proper prefix of `clauses`."""
    letters, prefix = "".join(words), ""
    return any((prefix := prefix + "".join(clause.words)) == letters for clause in clauses[:-1])


def _extract_unshared_numbers(words: WordSequence, other_words: WordSequence) -> set[str]:
    return set(filter(None, map(parse_numeral, words))).difference(map(parse_numeral, other_words))


def _find_number_conflict(
    extra: WordSequence, missing: WordSequence, cited: WordSequence, candidate: WordSequence
) -> str | None:
    """Return the reason if the titles have different parts, years or other numbers."""
    parts = find_part_number(cited), find_part_number(candidate)
    if all(parts) and parts[0] != parts[1]:
        return f"cited as part {parts[0]}, listed as part {parts[1]}"
    first, second = (
        _extract_unshared_numbers(extra, missing),
        _extract_unshared_numbers(missing, extra),
    )
    if first and second:
        return f"{min(first)} in the cited title, {min(second)} in the listed one"
    return None


def _iter_title_markers(extra: WordSequence, missing: WordSequence) -> Iterator[MatchEvidence]:
    """Yield the evidence for a number or a word such as "Erratum" that only one title has."""
    # The "24th" of "24th Conference on" is often labelled as part of the title.
    extra = [word for word in extra if not (word[0].isdigit() and word.endswith(_ORDINAL_SUFFIXES))]
    numbers = _extract_unshared_numbers(extra, missing) | _extract_unshared_numbers(missing, extra)
    if number := min((number for number in numbers if len(number) < 4), default=None):
        yield MatchEvidence("unpaired_number", f"only one title has the number {number}")
    if notices := NOTICE_WORDS.intersection([*extra, *missing]):
        yield MatchEvidence("notice", f'only one title has "{min(notices)}"')
