"""Word lists that distinguish a real word from a typo. They are fixed, never learned from input."""

from functools import cache
from itertools import filterfalse

from refld.text.dehyphenation import load_hyphenation_lexicon
from refld.text.folding import fold_text
from refld.text.gazetteers import load_gazetteer


def load_regions() -> frozenset[str]:
    """Return the folded names of countries and regions."""
    return load_gazetteer("regions")


@cache
def _load_unaccented_words() -> frozenset[str]:
    accented_words = filterfalse(str.isascii, load_hyphenation_lexicon().words)
    return frozenset(fold_text("\n".join(accented_words)).split("\n"))


def is_exact_lexicon_word(word: str) -> bool:
    """Return whether the lower-case `word` is in the lexicon exactly as spelled."""
    return load_hyphenation_lexicon().has_word(word) or word in load_regions()


def is_known_word(word: str) -> bool:
    """Return whether the lower-case `word` is in the lexicon, with or without its accents."""
    return is_exact_lexicon_word(word) or word in _load_unaccented_words()
