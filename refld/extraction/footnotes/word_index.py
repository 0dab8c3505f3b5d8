"""Finds the citations that have nearly all the words of a title or a short form."""

from collections.abc import Collection, Iterable
from functools import cached_property

from refld.text.folding import extract_words

_MIN_WORD_OVERLAP_RATIO = 0.8  # the fraction of title words that a matching citation must contain
_MAX_CANDIDATE_COUNT = 100


def extract_significant_words(text: str) -> set[str]:
    """Return the folded words of `text` that have three or more characters, except "and"."""
    return {word for word in extract_words(text) if len(word) > 2} - {"and", "und"}


class CitationWordIndex:
    """An inverted index from words to citations."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = texts

    @cached_property
    def _postings(self) -> dict[str, list[set[str]]]:
        postings: dict[str, list[set[str]]] = {}
        for text in self._texts:
            _index_text(text, postings)
        return postings

    def add_text(self, text: str) -> None:
        """Add the citation `text` to the index."""
        _index_text(text, self._postings)

    def has_match(self, words: set[str], one_of: Collection[str] = ()) -> bool:
        """Return whether a citation has nearly all `words` and, if given, a word of `one_of`."""
        posting_lists = [self._postings[word] for word in sorted(words) if word in self._postings]
        return any(
            len(words & indexed_words) >= _MIN_WORD_OVERLAP_RATIO * len(words)
            and not (one_of and indexed_words.isdisjoint(one_of))
            for posting_list in sorted(posting_lists, key=len)[:2]
            for indexed_words in posting_list[-_MAX_CANDIDATE_COUNT:]
        )


def _index_text(text: str, postings: dict[str, list[set[str]]]) -> None:
    # A hyphen at a line end may or may not be part of its word.
    words = extract_significant_words(
        f"{text} " + text.replace("-\n", "") if "-\n" in text else text
    )
    for word in words:
        postings.setdefault(word, []).append(words)
