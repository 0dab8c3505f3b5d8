"""Detects prose and its sentence boundaries."""

from collections.abc import Iterator
from functools import lru_cache

from refld.text.patterns import compile_lazily

_MIN_LOWERCASE_WORD_COUNT = 4
_LOWERCASE_WORD_PATTERN = compile_lazily(r"\s([^\W\dA-Z]{3,})")
_CJK_SENTENCE_END_PATTERN = compile_lazily("[。！？]")
_SENTENCE_END_PATTERN = compile_lazily(
    r"[.?!…][\"'”’“»«)]{0,2}"
    r"(?:(?<!\d\.)\d[\d,–-]{0,40}+| ?\[\d[\d,; –-]{0,40}\]| ?\(\d[\d,–-]{0,40}\)(?= [A-Z][a-z]))?"
    r" (?=[\"'“‘„«»¿¡]?[^\W\d])"
    r"|[。！？] ?"
)
_ABBREVIATION_PATTERN = compile_lazily(
    r"(?<![\w°/’'])(?:[^\W\d]"
    r"|(?i:al|cf|vgl|bzw|ca|sog|insb|ggf|vs|viz|pp|ff|eds?|hrsg|hg|figs?|eqs?|eqns?|refs?|tab|abb"
    r"|sect?|chap|kap|vol|bd|nr|dr|prof|mrs?|st|inc|ltd|co|var|approx|resp|incl|cit|op|ex|env))\.$"
)
_MAX_ABBREVIATION_LENGTH = 8


@lru_cache(maxsize=256)  # called repeatedly for the lines of a title page
def is_prose(text: str) -> bool:
    """Return whether `text` is sentences, not a list of names, an address or numbers."""
    if not text.isascii() and _CJK_SENTENCE_END_PATTERN.search(text):
        return True
    words = _LOWERCASE_WORD_PATTERN.findall(f" {text}")
    lowercase_count = len(words) - sum(map(str.istitle, words))
    return lowercase_count >= _MIN_LOWERCASE_WORD_COUNT and lowercase_count * 4 > text.count(" ")


def iter_sentence_boundaries(text: str) -> Iterator[int]:
    """Yield the start index of each sentence of `text` except the first.

    A citation after a full stop belongs to the preceding sentence.
    """
    for match in _SENTENCE_END_PATTERN.finditer(text):
        if text[match.end() : match.end() + 1].islower():
            continue
        end_index = match.start() + 1
        if not _ABBREVIATION_PATTERN.search(
            text, max(end_index - _MAX_ABBREVIATION_LENGTH, 0), end_index
        ):
            yield match.end()
