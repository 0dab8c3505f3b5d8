"""Search by word prefixes."""

import re
import unicodedata
from collections.abc import Callable, Iterable

from refld.text.folding import extract_words, fold_text
from refld.text.identifiers import find_arxiv_id, find_doi, find_pmid

# These words are part of how a work is cited, and not of its metadata.
_CITATION_WORDS_PATTERN = re.compile(r"\bet\.? al\b|\b(?:and|doi|pmid|isbn|arxiv)\b", re.IGNORECASE)
_YEAR_LETTER_PATTERN = re.compile(r"(?<=\b\d{4})[a-z]\b")
# The spellings that replace these letters where only ASCII is available.
_DIGRAPHS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
_SEPARATORS_TO_SPACES = bytes(code if bytes([code]).isalnum() else 32 for code in range(256))


class SearchIndex:
    """The words of `get_text(uri)` for each of `uris`."""

    def __init__(self, uris: list[str], get_text: Callable[[str], str]) -> None:
        self._uris = uris
        self._texts = [_build_search_text(get_text(uri)) for uri in uris]

    def search_uris(self, query: str) -> list[str]:
        """Return the URIs for which every word of `query` is a word prefix; all if it is blank."""
        if not query.strip():
            return self._uris
        identifier = find_doi(query) or find_pmid(query) or find_arxiv_id(query)
        if identifier:
            # The words of an identifier must be whole and in order.
            spellings = [[f" {' '.join(extract_words(identifier))} "]]
        else:
            text = _YEAR_LETTER_PATTERN.sub("", _CITATION_WORDS_PATTERN.sub(" ", query))
            spellings = _list_spellings(text) or _list_spellings(query)
        indices: Iterable[int] = range(len(self._uris) if spellings else 0)
        texts = self._texts
        for first, *others in spellings:
            second = others[0] if others else None
            indices = [i for i in indices if first in texts[i] or (second and second in texts[i])]
        return [self._uris[index] for index in indices]


def _expand_digraphs(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower().translate(_DIGRAPHS)


def _list_spellings(query: str) -> list[list[str]]:
    """Return the one or two spellings of each word of `query`, the longest word first."""
    pairs = zip(extract_words(query), extract_words(_expand_digraphs(query)), strict=False)
    spellings = {tuple(dict.fromkeys(f" {word}" for word in pair)) for pair in pairs}
    return sorted(map(list, spellings), key=lambda words: -len(words[0]))


def _build_search_text(text: str) -> str:
    if not text.isascii() and (expanded := _expand_digraphs(text)) != text.lower():
        text = f"{text} {expanded}"
    # This equals joining `extract_words`, and takes a third of the time.
    words = fold_text(text).encode().translate(_SEPARATORS_TO_SPACES).split()
    return f" {b' '.join(words).decode()} "
