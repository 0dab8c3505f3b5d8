"""Decides whether a sentence may be classified by the models, which know only English."""

import re
from functools import lru_cache

from refld.extraction.citation_labels.model import load_models

# Names, acronyms and the symbols of formulas are no evidence of a language.
_LOWERCASE_WORD_PATTERN = re.compile(r"(?<!\S)(?!et al|al\b)[a-zß-\u024f]{2,}(?=[ ,.;:]|$)")
_NON_LATIN_WORD_PATTERN = re.compile(r"[^\W\d\x00-\u024f]{2,}")
_ENGLISH_WORD_PATTERN = re.compile(
    r"\b(?:the|and|that|with|from|this|which|were|been|have|using|about|such"
    r"|of|these|used|our|as well)\b"
)
_MAX_WORDS_PER_ENGLISH_WORD = 12
_MIN_UNKNOWN_WORD_COUNT = 2


@lru_cache(maxsize=1)  # the citations of a sentence are consecutive
def is_english(text: str) -> bool:
    """Return whether `text` has English function words, or mostly words of the training data.

    A fragment with too few words to tell may be English.
    """
    words = set(_LOWERCASE_WORD_PATTERN.findall(text))
    letter_count = sum(map(len, words))
    if not text.isascii() and sum(map(len, _NON_LATIN_WORD_PATTERN.findall(text))) > letter_count:
        return False
    # A foreign sentence may quote an English title, but not many function words.
    if len(_ENGLISH_WORD_PATTERN.findall(text)) * _MAX_WORDS_PER_ENGLISH_WORD > len(words):
        return True
    unknown_words = words.difference(load_models()["function"].weights)
    # A word with a diacritic counts twice.
    is_mostly_unknown = (
        sum(len(word) * (2 - word.isascii()) for word in unknown_words) * 2 > letter_count
    )
    return not (is_mostly_unknown and len(unknown_words) >= _MIN_UNKNOWN_WORD_COUNT)
