"""The features of a note's words, for training and for tagging.

A word is a run of characters between spaces, so its punctuation is one of its features.
"""

from collections.abc import Sequence

from msgspec import Struct

from refld.extraction.footnotes.keywords import WORD_CLASSES
from refld.text.gazetteers import GazetteerName, load_gazetteer
from refld.text.patterns import compile_lazily

_WORD_PATTERN = compile_lazily(r"(?s)(\W*)(.*?)(\W*)")
_SHAPE_PATTERN = compile_lazily(
    r"(?P<url>(?:https?[:/]|www\.|10\.\d{4}).*)|(?P<year>(?:1[5-9]|20)\d\d[a-h]?)|(?P<digits>\d+)"
    r"|(?P<range>\d+[-–]\d+)|(?P<dated>.*(?:1[5-9]|20)\d\d.*)|(?P<numeric>.*\d.*)"
    r"|(?P<initials>[^\W\da-zß-ÿа-я](?:\.-?[^\W\da-zß-ÿ])*)|(?P<roman>[IVXL]+)"
)
_PUNCTUATION = str.maketrans("“„«‘‚”»’'[]—–!", '""""""""' + '"()--?')
_GAZETTEERS: tuple[GazetteerName, ...] = ("given-names", "family-names", "places")
_NUMBER_SHAPES = frozenset({"url", "year", "digits", "range", "dated", "numeric"})
_MAX_WORD_LENGTH = 60  # characters
_MAX_ENCLOSED_WORD_COUNT = 150  # after which a quotation mark or a bracket counts as unclosed
_DISTANCE_BUCKETS = "01233444555556666666667"
_MAX_DISTANCE = len(_DISTANCE_BUCKETS) - 1
# How many of the features of the word at each offset are used.
WINDOW = {-2: 1, -1: 4, 0: 6, 1: 4, 2: 1}


class Word(Struct, frozen=True, gc=False):
    shape: str
    prefix: str  # punctuation
    suffix: str
    form: str  # its class or shape, with its punctuation
    landmark: str  # "prose", a kind of number or a citation keyword; "" for other words
    outline: str  # its shape and suffix
    last_mark: str  # the last character of its suffix
    is_boundary: bool  # it may end a sentence or a clause
    features: tuple[str, ...]  # the first few also apply to its neighbours: see `WINDOW`


def pad_words(texts: Sequence[str]) -> list[str]:
    """Return `texts` with two words at each end, which `WINDOW` may reach."""
    return ["^", "^", *texts, "$", "$"]


def describe_word(text: str) -> Word:
    """Return the features of the word `text` that do not depend on its context."""
    text = text[:_MAX_WORD_LENGTH]
    match = None if text.isalpha() else _WORD_PATTERN.fullmatch(text)
    prefix, core, suffix = match.groups() if match else ("", text, "")
    if match:
        prefix, suffix = prefix.translate(_PUNCTUATION)[:2], suffix.translate(_PUNCTUATION)[-3:]
    if not (core.isalpha() and core[1:].islower()) and (
        shape_match := _SHAPE_PATTERN.fullmatch(core)
    ):
        shape = shape_match.lastgroup or ""
    else:
        shape = "upper" if core.isupper() else "title" if core[:1].isupper() else "lower"
        shape = (
            (shape + "/" * ("/" in core) + "<" * (suffix[:1] == "." and len(core) < 5))
            if core
            else ""
        )
    lower = shape if shape in _NUMBER_SHAPES else core.lower()
    word_class = WORD_CLASSES.get(lower + suffix[:1]) or WORD_CLASSES.get(lower, "")
    if shape == "initials" and core != "S":
        word_class = ""
    form = f"{prefix}{word_class}:{shape}{suffix}"
    lists = _list_gazetteers(lower.partition("/")[0]) if core[:1].isupper() else ""
    period = "." if suffix[:1] == "." and len(core) < 5 else ""
    features = (
        f"f={form}",
        f"w={lower}{period}",
        f"g={lists}{shape}",
        f"s={suffix}",
        f"c={prefix}{word_class}",
        f"e={lower[-3:]}{shape}",
    )
    is_boundary = ";" in suffix + prefix or ("." in suffix and shape in ("lower", "title"))
    if word_class in ("back", "locator") or (word_class == "prose" and shape.startswith("lower")):
        landmark = word_class
    else:
        landmark = (
            "" if shape not in _NUMBER_SHAPES else shape if shape in ("url", "year") else "number"
        )
    return Word(
        shape, prefix, suffix, form, landmark, shape + suffix, suffix[-1:], is_boundary, features
    )


def _list_gazetteers(name: str) -> str:
    """Return the initial of each gazetteer that has `name`."""
    return "".join([item[0] for item in _GAZETTEERS if name in load_gazetteer(item)])


def extract_context_features(padded_words: Sequence[Word]) -> list[tuple[str, ...]]:
    """Return the features that depend on several words, for each word of one padded note."""
    words = padded_words[2:-2]
    enclosures = _find_enclosures(words)
    next_landmarks = _find_landmarks(words[::-1], enclosures[::-1], is_reversed=True)[::-1]
    previous_landmarks = _find_landmarks(words, enclosures, is_reversed=False)
    return [
        (
            f"b={before.form} {word.form}",
            f"a={word.form} {after.form}",
            f"t={before.suffix} {word.outline} {after.outline}",
            f"q={enclosure}",
            f"Q={enclosure}{word.prefix} {word.suffix}",
            f"n={following}{next_distance}",
            f"l={preceding}{previous_distance}",
            f"N={following} {before.last_mark} {word.shape}",
            f"L={preceding} {word.last_mark} {following}",
        )
        for before, word, after, enclosure, (following, next_distance), (
            preceding,
            previous_distance,
        ) in zip(
            padded_words[1:],
            words,
            padded_words[3:],
            enclosures,
            next_landmarks,
            previous_landmarks,
            strict=False,
        )
    ]


def _find_enclosures(words: Sequence[Word]) -> list[str]:
    """Describe the quotation or else the brackets around each of `words`, or return "".

    A quotation that is long, has prose or precedes a bracket is rarely a title.
    """
    enclosures = [""] * len(words)
    bracket_starts: list[int] = []
    quote_start = None
    for index, word in enumerate(words):
        if not (word.prefix or word.suffix):
            continue
        # French sets its quotation marks apart from the words.
        closing_marks = word.suffix if word.shape else word.prefix
        is_quote_open = quote_start is not None and index - quote_start < _MAX_ENCLOSED_WORD_COUNT
        if '"' in word.prefix and (word.shape or not is_quote_open):
            quote_start, is_quote_open = index, bool(word.shape)
        if "(" in word.prefix:
            bracket_starts.append(index)
        if '"' in closing_marks and quote_start is not None and is_quote_open:
            following = words[index + 1].prefix[:1] if index + 1 < len(words) else "$"
            description = f'"{_describe_range(words[quote_start : index + 1])}{following}'
            enclosures[quote_start : index + 1] = [description] * (index + 1 - quote_start)
            quote_start = None
        for _ in range(min(closing_marks.count(")"), len(bracket_starts))):
            start = bracket_starts.pop()
            if index - start < _MAX_ENCLOSED_WORD_COUNT:
                description = f"({_describe_range(words[start : index + 1])}"
                enclosures[start : index + 1] = [
                    inner or description for inner in enclosures[start : index + 1]
                ]
    return enclosures


def _describe_range(words: Sequence[Word]) -> str:
    size = "S" if len(words) < 5 else "M" if len(words) < 18 else "L"
    has_prose = any(word.landmark == "prose" for word in words)
    return size + "p" * has_prose + "l" * words[0].shape.startswith("lower")


def _find_landmarks(
    words: Sequence[Word], enclosures: Sequence[str], *, is_reversed: bool
) -> list[tuple[str, str]]:
    """Return for each of `words` the last landmark, with any boundary since, and its distance."""
    results, landmark, description, distance = [], "edge", "edge", 0
    for word, enclosure in zip(words, enclosures, strict=True):
        if word.is_boundary and is_reversed:
            description = landmark + word.last_mark
        results.append((description, _DISTANCE_BUCKETS[distance]))
        if word.landmark and not enclosure.startswith('"'):
            landmark = description = word.landmark
            distance = 0
        elif distance < _MAX_DISTANCE:
            distance += 1
        if word.is_boundary and not is_reversed:
            description = landmark + word.last_mark
    return results
