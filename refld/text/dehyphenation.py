"""Joins words split at a line end: "out-comes" loses its hyphen, "first-year" keeps it."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, cached_property

from msgspec import Struct, json

from refld.text.gazetteers import load_gazetteer, read_compressed_gazetteer
from refld.text.patterns import build_word_set, compile_lazily

HYPHENATION_FILE_NAME = "hyphenation.json.gz"
UNSEEN_PART_LOG_ODDS = -3.0  # the log-odds of a part that no known compound has
_MAX_WORD_LENGTH = 40
_MAX_ACRONYM_LENGTH = 6
_CONTEXT_LENGTH = 80
_MAX_SEARCHED_LENGTH = 100_000  # a shorter text is searched faster than its word set is built

# A space after the hyphen is a line end in text that was pasted as one line.
_HYPHEN_BREAK_PATTERN = compile_lazily(r"-(?<=[^\s-]-)(?:\n| (?=[^\W\d_]))")
_SPLIT_LIGATURE_PATTERN = compile_lazily(r"(?:f[fil]|ft(?= e)|Th) (?=[a-z])")
# A fast test that precedes the search for split and detached ligatures.
_LIGATURE_CANDIDATE_PATTERN = compile_lazily(r"f(?:[fil] [a-z]|t e|(?<= f)f[a-z])")
_DETACHED_LIGATURE_PATTERN = compile_lazily(r"(?<=[^\W\d_]) (ff?[il]|ff) ?(?=[a-z])")
_ENGLISH_WORD_PATTERN = compile_lazily(r"\s(?:of|the|and|for|with)\s")
_LETTERS_PATTERN = compile_lazily(r"[^\W\d_]*")
_COMPOUND_PATTERN = compile_lazily(r"[^\W\d_]+(?:-[^\W\d_]+)*")
# Before these words, a hyphen is a suspended hyphen: "short- and long-term".
_CONJUNCTIONS = frozenset(
    {"and", "or", "vs", "versus", "und", "oder", "bzw", "sowie", "u", "et", "ou", "y", "och", "og"}
)
# These are joined only to a suffix: "off er", but not "off shore".
_WORDS_ENDING_IN_LIGATURE = build_word_set(
    "off staff stuff cliff left shift draft craft lift drift gift oft"
)
_SUFFIXES = build_word_set("ed en er ers ered ering ing ense enses ence ences ender enders")


class HyphenationLexicon(Struct, frozen=True):
    """Hyphenation statistics of a corpus, in lower case."""

    words: tuple[str, ...]  # "outcomes", "first-year"; sorted, as a set takes long to build
    heads: dict[str, float]  # the log-odds that a hyphen after this part is real
    tails: dict[str, float]  # the same for a hyphen before this part

    def has_word(self, word: str) -> bool:
        """Return whether `word` is in `words`."""
        index = bisect_left(self.words, word)
        return self.words[index : index + 1] == (word,)


class DocumentVocabulary:
    """The words and compounds that occur unsplit in one paper."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts

    def has_word(self, word: str) -> bool:
        """Return whether `word` is one of the lower-case words and compounds."""
        if len(self._text) <= _MAX_SEARCHED_LENGTH and word not in self._text:
            return False
        return word in self._words

    @cached_property
    def _text(self) -> str:
        return " ".join(self._texts).lower()

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(_COMPOUND_PATTERN.findall(self._text))


@cache
def load_hyphenation_lexicon() -> HyphenationLexicon:
    """Load the packaged lexicon."""
    return json.decode(read_compressed_gazetteer(HYPHENATION_FILE_NAME), type=HyphenationLexicon)


def join_hyphenated_words(text: str, vocabulary: DocumentVocabulary | None = None) -> str:
    """Return `text` with words split at line ends joined.

    The spellings in `vocabulary` take precedence over the lexicon.
    """
    if "-\n" in text or "- " in text:
        text = _HYPHEN_BREAK_PATTERN.sub(lambda match: _select_separator(match, vocabulary), text)
    if _LIGATURE_CANDIDATE_PATTERN.search(text) or "Th " in text:
        text = _DETACHED_LIGATURE_PATTERN.sub(_repair_detached_ligature, text)
        text = _SPLIT_LIGATURE_PATTERN.sub(_repair_split_ligature, text)
    return text


def get_word_before(text: str, end: int) -> str:
    """Return the run of letters in `text` that ends at index `end`."""
    return get_word_after(text[max(end - _MAX_WORD_LENGTH, 0) : end][::-1], 0)[::-1]


def get_word_after(text: str, start: int) -> str:
    """Return the run of letters in `text` that starts at index `start`."""
    letters = _LETTERS_PATTERN.match(text, start)
    return letters[0] if letters else ""


def is_single_word(head: str, tail: str) -> bool:
    """Return whether `head` and `tail` are syllables of a known word, like "jour" and "nal"."""
    lexicon = load_hyphenation_lexicon()
    head, tail = head.lower(), tail.lower()
    return (
        min(len(head), len(tail)) > 1
        and lexicon.has_word(head + tail)
        and _compute_compound_log_odds(head, tail, lexicon) < UNSEEN_PART_LOG_ODDS
    )


def _select_separator(match: re.Match[str], vocabulary: DocumentVocabulary | None) -> str:
    """Return the replacement for the hyphen in `match`: "", "-" or "- "."""
    text = match.string
    head, tail = get_word_before(text, match.start()), get_word_after(text, match.end())
    continues_compound = text.startswith("-", match.end() + len(tail))  # "cut-and-paste"
    if match[0] == "- ":
        return "" if _is_split_word(head, tail) else "- "
    if (
        tail in _CONJUNCTIONS
        and not continues_compound
        and not load_hyphenation_lexicon().has_word((head + tail).lower())
    ):
        return "- "
    if len(head) < 2 or len(tail) < 2:
        return (
            ""
            if tail.islower() and load_hyphenation_lexicon().has_word((head + tail).lower())
            else "-"
        )
    context = text[max(match.start() - _CONTEXT_LENGTH, 0) : match.end() + _CONTEXT_LENGTH]
    return "-" if _is_compound(head, tail, vocabulary, context) else ""


def _is_split_word(head: str, tail: str) -> bool:
    """Return whether "`head`- `tail`" is one word, not two with a dash or a suspended hyphen."""
    if not tail.islower() or tail in _CONJUNCTIONS or min(len(head), len(tail)) < 2:
        return False
    if is_single_word(head, tail):
        return True
    if not head[-1].islower() or tail in load_gazetteer("connecting-words"):
        return False
    has_word, word = load_hyphenation_lexicon().has_word, (head + tail).lower()
    if head.istitle() and (
        word in load_gazetteer("family-names") or word in load_gazetteer("given-names")
    ):
        return True
    return not has_word(tail) and head.lower() not in load_hyphenation_lexicon().heads


def _is_compound(head: str, tail: str, vocabulary: DocumentVocabulary | None, context: str) -> bool:
    capitals = head[-1].isupper(), tail[0].isupper()
    if capitals[0] != capitals[1]:  # "DNA-binding", "Moreau-Lindgren"
        return head not in ("Mc", "Mac")
    head, tail = head.lower(), tail.lower()
    is_compound = _is_likely_compound(head, tail, all(capitals), context)
    likely, other = f"{head}-{tail}", head + tail
    if not is_compound:
        likely, other = other, likely
    if vocabulary and vocabulary.has_word(other) and not vocabulary.has_word(likely):
        return not is_compound
    return is_compound


def _is_likely_compound(head: str, tail: str, is_upper_case: bool, context: str) -> bool:
    """Return whether the lexicon favours a hyphen between the lower-case `head` and `tail`."""
    lexicon = load_hyphenation_lexicon()
    # A compound is listed only if it is at least as common as its closed spelling.
    if lexicon.has_word(f"{head}-{tail}"):
        return True
    if lexicon.has_word(head + tail):
        return False
    if is_upper_case and max(len(head), len(tail)) <= _MAX_ACRONYM_LENGTH:
        return True
    if _compute_compound_log_odds(head, tail, lexicon) > 0:
        return True
    # English hyphenates a new compound of two words, where German would close it up.
    are_words = (
        len(head) > 3 and len(tail) > 4 and lexicon.has_word(head) and lexicon.has_word(tail)
    )
    return are_words and bool(_ENGLISH_WORD_PATTERN.search(context))


def _compute_compound_log_odds(head: str, tail: str, lexicon: HyphenationLexicon) -> float:
    return lexicon.heads.get(head, UNSEEN_PART_LOG_ODDS) + lexicon.tails.get(
        tail, UNSEEN_PART_LOG_ODDS
    )


def _repair_split_ligature(match: re.Match[str]) -> str:
    """Remove the space that some typesetters leave after a ligature: "scientifi c", "eff ect"."""
    head = get_word_before(match.string, match.end() - 1).lower()
    tail = get_word_after(match.string, match.end())
    has_word = load_hyphenation_lexicon().has_word
    are_words = head in _WORDS_ENDING_IN_LIGATURE and len(tail) > 1 and tail not in _SUFFIXES
    return match[0].rstrip() if has_word(head + tail) and not are_words else match[0]


def _repair_detached_ligature(match: re.Match[str]) -> str:
    """Remove the spaces on both sides of a ligature: "de fi nition"."""
    head = get_word_before(match.string, match.start())
    word = head + match[1] + get_word_after(match.string, match.end())
    return match[1] if load_hyphenation_lexicon().has_word(word.lower()) else match[0]
