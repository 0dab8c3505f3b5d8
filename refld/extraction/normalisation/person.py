"""Splits one person's name into given and family names."""

from collections.abc import Sequence
from functools import lru_cache

from refld.extraction.normalisation.name_words import (
    NAME_FIELD_PARTICLES,
    classify_name_word,
    is_family_name,
    is_given_name,
    score_given_name,
    split_concatenated_words,
)
from refld.records.works import AgentName
from refld.text.patterns import compile_lazily

_UNAMBIGUOUS_SHAPES = frozenset({"W", "I", "II", "WI", "IW", "WW", "IIW", "WII", "WIW"})
_MAX_WORD_COUNT = 12
_PATRONYMIC_SUFFIXES = ("вич", "вна", "чна")
_GENERATIONAL_SUFFIXES = frozenset(
    {"filho", "neto", "sobrinho", "júnior", "junior"}
)  # part of a Brazilian surname
_IBERIAN_NAME_PATTERN = compile_lazily(r"ez\b|[áíóúñ]")


class NameFragment:
    """The words between two separators. `shape` has each word's `classify_name_word` code."""

    __slots__ = ("shape", "suffix", "words")

    def __init__(self, words: Sequence[str], shape: str, suffix: str | None = None) -> None:
        self.words = words
        self.shape = shape
        self.suffix = suffix

    def __getitem__(self, word_slice: slice) -> NameFragment:
        return NameFragment(self.words[word_slice], self.shape[word_slice])


def parse_name_fragment(text: str) -> NameFragment:
    """Parse `text`, a full or partial name, resolving ambiguous upper-case words if possible."""
    words = text.split()
    shape = "".join(map(classify_name_word, words))
    if shape in _UNAMBIGUOUS_SHAPES:
        return NameFragment(words, shape)
    if "G" in shape or "x" in shape:
        words = [
            part
            for word in words
            for part in split_concatenated_words(word)
            if classify_name_word(part) != "x"
        ]
        shape = "".join(map(classify_name_word, words)).replace("G", "W")
    if shape == "Wp" and words[1].istitle():  # "Vu Le"
        shape = "WW"
    if "p" in shape and not shape.strip("pIAS") and shape.count("p") == 1:
        word = words[shape.index("p")]
        if word.istitle() and not word.endswith("."):  # "Das AV", "T. Le"
            shape = shape.replace("p", "W")
    if (
        shape.endswith("WC")
        and len(words[-1]) < 6
        and score_given_name(words[-2]) < 0 <= score_given_name(words[-1])
    ):
        shape = shape[:-1] + "I"  # "da Silva MARCP"
    if "A" in shape and 1 < len(shape) <= _MAX_WORD_COUNT:
        shape = "".join(_resolve_uppercase_word(words, shape, index) for index in range(len(shape)))
    suffix = None
    if "S" in shape:
        index = shape.index("S")
        suffix = words.pop(index)
        shape = shape[:index] + shape[index + 1 :].replace("S", "W")
    return NameFragment(words, shape, suffix)


def _resolve_uppercase_word(words: Sequence[str], shape: str, index: int) -> str:
    """Classify `words[index]` as a name ("LI Y", "RAME Alain") or initials ("Fenwick EAL")."""
    if shape[index] != "A":
        return shape[index]
    word, is_last = words[index], index == len(shape) - 1
    if word in ("II", "IV") and is_last and index > 1:
        return "S"
    if (
        word.lower() in NAME_FIELD_PARTICLES
        and not is_last
        and ("W" not in shape or shape[index + 1] in "AC")
    ):
        return "C" if shape[0] != "I" and not shape[index + 1 :].strip("IA") else "p"
    if "W" not in shape:
        is_name = not is_last or "I" in shape or (len(word) > 2 and is_given_name(word))
        follows_given = is_given_name(words[0]) and (
            len(word) > 3 or (len(word) > 2 and is_family_name(word))
        )
        return "C" if is_name or follows_given else "I"
    if "I" in shape[index + 1 :] and "W" not in shape[:index]:
        return "C" if len(word) > 2 else "I"
    if index == 0:
        return "C" if len(word) > 2 or score_given_name(words[-1]) > 0 else "I"
    if words[index - 1].isupper() and words[index - 1].lower() in NAME_FIELD_PARTICLES:
        return "C"
    is_name = len(word) > 2 and is_given_name(words[0]) and (len(word) > 3 or is_family_name(word))
    return "C" if is_name and (score_given_name(words[0]) > 0 or len(word) > 3) else "I"


def build_inverted_name(family: NameFragment, given: NameFragment) -> AgentName:
    """Return the name written as "`family`, `given`"."""
    end = len(given.shape.rstrip("p")) or len(given.shape)  # "Campos, Haroldo de"
    family_name = _format_fragment(family)
    if end < len(given.shape):
        family_name = f"{_format_fragment(given[end:])} {family_name}"
    given_names = _format_fragment(given if end == len(given.shape) else given[:end], as_given=True)
    return AgentName(given_names or None, family_name, family.suffix or given.suffix)


def parse_full_name(fragment: NameFragment, family_first_score: int = 0) -> AgentName:
    """Return the name in `fragment`, which has no comma.

    A positive `family_first_score` means that its list puts family names first.
    """
    shape = fragment.shape
    if len(shape) == 1:
        return build_inverted_name(fragment, _EMPTY_FRAGMENT)
    if end := _find_family_name_end(fragment, family_first_score):
        family, given = fragment[:end], fragment[end:]
    else:
        start = _find_family_name_start(fragment)
        family, given = fragment[start:], fragment[:start]
    family.suffix = fragment.suffix
    return build_inverted_name(family, given)


_EMPTY_FRAGMENT = NameFragment((), "")


def _find_family_name_end(fragment: NameFragment, family_first_score: int) -> int:
    """Return the word count of the family name if it starts `fragment`, else 0."""
    shape, words = fragment.shape, fragment.words
    if words[-1].endswith(_PATRONYMIC_SUFFIXES) and shape == "WWW":
        return 1
    if "W" in shape and "C" in shape:  # "DELAUNOIS Hélène"
        return shape.rindex("C") + 1 if shape.index("C") < shape.index("W") else 0
    if shape[0] != "I" and shape.rstrip("p").endswith("I"):
        end = len(shape.rstrip("pI"))
        has_given = (
            shape[:3] == "WWI"
            and words[2].endswith(".")
            and score_family_first_order(*words[:2]) > 0
        )
        return 1 if has_given else end  # "Roe Kenneth J."
    if shape[0] == "p" and words[0].islower() and shape.endswith("WW"):  # "van Roe Anna"
        return len(shape) - 1 if score_given_name(words[-1]) > 0 else 0
    return 1 if shape in ("WW", "CC") and family_first_score > 0 else 0


def score_family_first_order(first: str, last: str) -> int:
    """Return a positive score if `first` is the family name, a negative one if `last` is."""
    evidence = score_given_name(last) - score_given_name(first)
    return (
        evidence if evidence < 0 or (score_given_name(last) > 0 and not is_given_name(first)) else 0
    )


def _find_family_name_start(fragment: NameFragment) -> int:
    shape, words = fragment.shape, fragment.words
    if shape[0] == "p" and (words[0].islower() or not is_given_name(words[0])):
        return 0
    last = len(shape) - 1
    if last == 1:
        return 1
    if "W" in shape and "C" in shape:  # "Hélène de LA TOUR"
        return len(shape[: shape.index("C")].rstrip("p"))
    start = particle if (particle := shape.find("p", 1)) > 0 else last
    if start > 1 and shape[start - 1] in "WC" and _is_first_family_name(fragment, start - 1):
        start -= 1
    return start


def _is_first_family_name(fragment: NameFragment, index: int) -> bool:
    """Return whether the word at `index` is the first of two surnames, not a middle name."""
    word, next_word = fragment.words[index].lower(), fragment.words[index + 1].lower()
    if next_word in _GENERATIONAL_SUFFIXES or next_word in ("y", "i"):
        return True
    if fragment.shape[index + 1] == "p":  # "Ludo Meer van Roe"
        return score_given_name(word) <= 0
    if fragment.shape[index - 1] == "I":
        return not is_given_name(word)
    return score_given_name(word) <= 0 and bool(
        _IBERIAN_NAME_PATTERN.search(word) or next_word.endswith("ez")
    )


def _format_fragment(fragment: NameFragment, *, as_given: bool = False) -> str:
    """Return `fragment` with names in title case and initials with full stops."""
    if fragment.shape == "W":
        return fragment.words[0].rstrip(".")
    pairs = zip(fragment.words, fragment.shape, strict=True)
    return " ".join([format_name_word(word, word_class, as_given) for word, word_class in pairs])


@lru_cache(maxsize=1 << 12)
def format_name_word(word: str, word_class: str, as_given: bool) -> str:
    """Normalise the case of `word`, or format it as initials by `word_class` if `as_given`."""
    if as_given and (
        word_class == "I" or (word_class == "A" and not (len(word) > 2 and is_given_name(word)))
    ):
        if not word.isupper():  # "Yu.", "J.-p."
            return word
        parts = word.replace(".", "").split("-")
        return "-".join(" ".join(f"{letter}." for letter in part) for part in parts)
    if word_class != "p" and (not as_given or len(word) > 4):
        word = word.rstrip(".")
    if word[2:].isupper() or word.isupper():
        word = word.title()
        return "Mc" + word[2:].title() if word.startswith("Mc") else word
    return word
