"""Generates notes, with the state of each word, from a grammar, real values and real prose."""

import gzip
import html
import re
import string
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from refld.records.references import TaggedReference
from training.corpora import read_corpus
from training.pools import ValuePools, detect_language

# "us" and "uk" are the legal styles of English.
DIALECT_WEIGHTS = {"en": 26, "us": 14, "uk": 5, "de": 29, "fr": 10, "it": 9, "es": 7}
_SLOT_PATTERN = re.compile(r"\{(\w+)([?^!]*)\}")
_MARKER_PATTERN = re.compile(r"(<[NTRPGX]>|[⟦⟧])")
_SENTENCE_BOUNDARY_PATTERN = re.compile(r"(?<=[a-zà-ÿ]{3}[.?]) (?=[A-ZÀ-Þ])")
# A sentence with one of these may contain a citation, so it cannot be labelled as prose.
_CITATION_CUE_PATTERN = re.compile(
    r"(?<!\b[Ii]n )(?<!\bof )(?<!\bto )(?<!and )(?<!nce )(?<!rom )(?<!the )\b(?:1[5-9]|20)\d\d"
    r"|(?i:ibid|et al|\bcf\b|\bsee\b|\bpp?\.|cit\.|http|www|vgl)|[,.”] ?\d|[<>{}⟦⟧|_~@=]"
)
_POOL_NAMES = {
    "series_title": "series",
    "short_title": "short title",
    **{name: name for name in ("title", "journal", "publisher", "place", "organization")},
    **{name: name for name in ("abbreviation", "word", "noun")},
}
_CORPORA = ("anystyle-core", "anystyle-gold", "anystyle-good", "grobid", "linkedbooks")
_MIN_PROSE_COUNT = 3_000  # with fewer real sentences in a language, more are generated
_INSIDE_STATES = {"N": "name", "T": "title", "R": "source"}
_OUTSIDE_STATES = {"P": "prose", "G": "signal", "X": "parenthetical"}


def read_grammar(path: Path) -> dict[str, list[str]]:
    """Return the alternatives of each symbol, repeated by weight."""
    grammar = {}
    for line in re.sub(r"\n +\|", " |", path.read_text(encoding="utf-8")).splitlines():
        if line and not line.startswith("#"):
            symbol, _, body = line.partition(": ")
            matches = [re.fullmatch(r"(?:(\d+)\*)?(.*)", item) for item in body.split(" | ")]
            grammar[symbol] = [match[2] for match in matches for _ in range(int(match[1] or 1))]
    return grammar


def iter_body_texts(data_directory: Path) -> Iterator[str]:
    """Yield the running text of each document in the layout corpora."""
    for path in sorted(data_directory.glob("layout/grobid-segmentation/*.gz")):
        markup = " ".join(re.findall("<body>(.*?)</body>", _read_text(path), re.DOTALL))
        yield html.unescape(re.sub("<[^>]*>", "", re.sub(r"-\s*<lb/>\s*", "", markup)))
    for path in sorted(data_directory.glob("layout/anystyle-finder/*.gz")):
        label, lines = "", []
        for row in _read_text(path).split("\n"):
            row_label, _, text = row.partition("|")
            label = row_label.strip() or label
            lines += [text] * (label == "text")
        yield " ".join(lines)


def _read_text(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).decode()


def collect_prose(data_directory: Path) -> dict[str, list[str]]:
    """Return real sentences without citations, by language."""
    sentences = defaultdict(list)
    for text in iter_body_texts(data_directory):
        language = detect_language(text[:5_000])
        for sentence in _SENTENCE_BOUNDARY_PATTERN.split(" ".join(text[:150_000].split())):
            is_sentence = (
                30 < len(sentence) < 220
                and sum(map(str.islower, sentence)) * 10 > len(sentence) * 6
            )
            if is_sentence and not _CITATION_CUE_PATTERN.search(sentence):
                sentences[language].append(sentence)
    return sentences


class NoteGenerator:
    def __init__(self, data_directory: Path) -> None:
        corpus = [
            reference
            for name in _CORPORA
            for reference in read_corpus(data_directory / f"references/train/{name}.jsonl")
        ]
        self.pools = ValuePools(data_directory, corpus)
        self.prose = collect_prose(data_directory)
        self.references = defaultdict(list)
        for reference in corpus:
            if marked_text := _mark_reference(reference):
                self.references[detect_language(reference.text)].append(marked_text)

    def generate_notes(self, count: int, seed: int) -> Iterator[tuple[list[str], list[str]]]:
        """Yield the words and states of `count` notes."""
        random = Random(seed)
        grammar = read_grammar(Path(__file__).with_name("grammar.txt"))
        for dialect in random.choices(
            list(DIALECT_WEIGHTS), list(DIALECT_WEIGHTS.values()), k=count
        ):
            text = _Expander(self, grammar, dialect, random).expand_symbol("note")
            text = text.replace("_", " ").replace("~", "")
            if random.random() < 0.08:
                text = text.removesuffix(".")
            if random.random() < 0.1:
                text = re.sub("[“”„]", '"', text)
            yield label_words(text)


class _Expander:
    """Expands the symbols of one note."""

    def __init__(
        self, generator: NoteGenerator, grammar: dict[str, list[str]], dialect: str, random: Random
    ) -> None:
        self._generator, self._grammar = generator, grammar
        self._dialect, self._random = dialect, random
        self._language = language = "en" if dialect in ("us", "uk") else dialect
        self._functions: dict[str, Callable[[], str]] = {
            "given": lambda: generator.pools.sample_person(language, random)[0],
            "family": lambda: generator.pools.sample_person(language, random)[1],
            "letter": lambda: random.choice(string.ascii_uppercase),
            "year": lambda: str(random.randint(random.choice((1600, 1900, 1970, 1990)), 2026)),
            "n": lambda: str(random.randint(1, random.choice((9, 30, 99)))),
            "day": lambda: str(random.randint(1, 28)),
            "small": lambda: str(random.randint(1, 12)),
            "page": lambda: str(random.randint(1, random.choice((40, 300, 300, 1400)))),
            "roman": lambda: random.choice(["I", "II", "IV", "VI", "XII", "XIV", "XXXI"]),
            "url": lambda: random.choice(["https://a.example/b", "www.a.example/b.pdf"]),
            "title_case": lambda: re.sub(
                r"\b[a-z](?=\w{3})", lambda m: m[0].upper(), self._sample_value("title")
            ),
            "real": lambda: random.choice(
                generator.references[language] or generator.references["en"]
            ),
            "prose": lambda: self._sample_sentence() + ".",
            "clause": self._sample_sentence,
            "clause_title": lambda: " ".join(
                self._sample_sentence().split()[: random.randint(3, 8)]
            ).rstrip(","),
            "lower_word": lambda: self._sample_value("noun").lower(),
            "tail": self._sample_tail,
            "phrase": self._sample_phrase,
        }

    def expand_symbol(self, symbol: str) -> str:
        if symbol in self._functions:
            return self._functions[symbol]()
        if symbol in _POOL_NAMES:
            return self._sample_value(_POOL_NAMES[symbol])
        names = (f"{symbol}@{self._dialect}", f"{symbol}@{self._language}", symbol)
        alternatives = next(self._grammar[name] for name in names if name in self._grammar)
        return _SLOT_PATTERN.sub(self._expand_slot, self._random.choice(alternatives))

    def _expand_slot(self, slot: re.Match[str]) -> str:
        symbol, modifier = slot.groups()
        if self._random.random() > {"?": 0.5, "??": 0.2}.get(modifier, 1):
            return ""
        text = self.expand_symbol(symbol)
        return (
            text.upper()
            if modifier == "^"
            else text[:1].upper() + text[1:]
            if modifier == "!"
            else text
        )

    def _sample_value(self, pool_name: str) -> str:
        is_foreign = pool_name in ("title", "journal", "place") and self._random.random() < 0.2
        language = "de" if pool_name == "noun" else "en" if is_foreign else self._language
        return self._generator.pools.sample_value(pool_name, language, self._random)

    def _sample_sentence(self) -> str:
        sentences = self._generator.prose[self._language]
        if self._random.random() < min(
            len(sentences) / _MIN_PROSE_COUNT, 0.95 if self._language == "en" else 0.6
        ):
            return self._random.choice(sentences).rstrip(".?")
        text = self.expand_symbol("made_sentence")
        return text[0].upper() + text[1:]

    def _sample_tail(self) -> str:
        words = self._sample_sentence().split()[1:]
        return " ".join(words[-self._random.randint(3, 14) :])

    def _sample_phrase(self) -> str:
        title = self._generator.pools.sample_value("title", self._language, self._random)
        words = re.split("[.:,?(]", title)[0].split()[-self._random.randint(2, 6) :]
        return " ".join(words) if self._language == "de" else " ".join(words).lower()


def _mark_reference(reference: TaggedReference) -> str | None:
    """Return the text of a complete `reference` with state markers, or None."""
    labels = [span.label for span in reference.spans]
    text = reference.text.rstrip(" .,;")
    if (
        labels[:1] != ["author"]
        or not {"title", "date"} <= set(labels)
        or re.search("[<>_~]|;(?!.*[A-Z])|; [a-z]", text)
    ):
        return None
    for span in reversed(reference.spans):
        marker = {"author": "<N>", "etal": "<N>", "title": "<T>"}.get(span.label, "<R>")
        text = text[: span.start] + marker + text[span.start :]
    return text if len(text) < 300 and text.startswith("<N>") else None


def label_words(marked_text: str) -> tuple[list[str], list[str]]:
    """Return the words of `marked_text`, and the state of each one's first letter or digit."""
    text, character_states = "", []
    marker, citation_index, is_inside = "P", 0, False
    for part in _MARKER_PATTERN.split(marked_text):
        if part in ("⟦", "⟧"):
            is_inside, citation_index = part == "⟦", citation_index + 1
            marker = "R" if is_inside else "G"
        elif _MARKER_PATTERN.fullmatch(part):
            marker = part[1]
        else:
            part = part.removeprefix(".") if text.endswith((".", "?")) else part
            text += part
            character_states += [(marker, citation_index if is_inside else 0)] * len(part)
    words = list(re.finditer(r"\S+", text))
    word_states = [
        character_states[next((i for i in range(*word.span()) if text[i].isalnum()), word.start())]
        for word in words
    ]
    citation_indexes = [0, *(index for _, index in word_states), 0]
    states = []
    for position, (marker, index) in enumerate(word_states):
        is_first, is_last = (citation_indexes[position + step] != index for step in (0, 2))
        if not index:
            states.append(_OUTSIDE_STATES.get(marker, "prose"))
        elif is_first:
            states.append("only" if is_last else "first name" if marker == "N" else "first")
        else:
            states.append("last" if is_last else _INSIDE_STATES.get(marker, "source"))
    return [word[0] for word in words], states
