"""Samples references, prose and phrases in many languages for generated documents."""

import re
import tomllib
from collections import defaultdict
from itertools import accumulate
from pathlib import Path
from random import Random

import wordfreq

from refld.extraction.bibliography.numbering import parse_marker
from training.examples import read_corpora
from training.grammar import Grammar, parse_fields
from training.layout.corpora import iter_articles, iter_printed_lists
from training.pools import ValuePools
from training.sources import read_counts

LANGUAGE_WEIGHTS = {
    "en": 52,
    "de": 17,
    "fr": 4,
    "it": 2,
    "es": 2,
    "pt": 2,
    "ru": 3,
    "zh": 4,
    "ja": 4,
}
LANGUAGE_WEIGHTS |= {"ko": 2, "ar": 2, "fa": 1, "he": 1, "tr": 1, "id": 1, "pl": 2}
RIGHT_TO_LEFT_LANGUAGES = ("ar", "fa", "he")
_UNSPACED_LANGUAGES = ("zh", "ja")
_GRAMMAR_COUNTS = {"en": 2500, "de": 3000, "fr": 700, "it": 300, "es": 300, "pt": 300}
_LIST_CORPORA = (
    "anystyle-core",
    "anystyle-gold",
    "anystyle-good",
    "grobid",
    "grobid-kisti",
    "plos",
)
_NAME_STYLES = (  # one name, the separator between names, and what follows the last
    ("{F}, {g}", "; ", "."),
    ("{F}, {i}.", "; ", "."),
    ("{F} {g}", ", ", ","),
    ("{f}, {g}", "/", ""),
    ("{f}, {g}", " / ", ":"),
    ("{f}, {g}", "; ", ""),
    ("{f}, {i}.", "/", ""),
    ("{f}, {g}", ", ", ","),
    ("{g} {f}", ", ", "."),
    ("{f} {i}", ", ", "."),
    ("{i}. {f}", ", ", ","),
    ("{f}, {i}.", ", ", ""),
)
_PERSIAN_DIGITS = str.maketrans("0123456789", "۰۱۲۳۴۵۶۷۸۹")

type SplitReference = tuple[str, str]  # the leading authors, which may be empty, and the rest


class TextSampler:
    """Samples texts from the corpora in `data_directory`, in the current `language`."""

    def __init__(self, data_directory: Path, random: Random) -> None:
        self.random, self.language = random, "en"
        self._phrases = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text("utf-8"))
        self._names = [
            [name.title() for name in list(read_counts(data_directory, f"{part}-names"))[:20000]]
            for part in ("given", "family")
        ]
        self._words = {
            language: wordfreq.top_n_list(language, 6000) for language in LANGUAGE_WEIGHTS
        }
        self._zipf_weights = list(accumulate(1 / rank for rank in range(3, 6003)))
        self.zone_lines: dict[str, list[str]] = defaultdict(list)
        for article in iter_articles(data_directory):
            for name, lines in article:
                self.zone_lines[name] += lines
        corpora = read_corpora(data_directory)
        grammar = Grammar(
            ValuePools(data_directory, [r for c in corpora.values() for r in c]), random
        )
        self._references: dict[str, list[list[SplitReference]]] = defaultdict(list)
        self._notes: dict[str, list[str]] = {}
        for name in _LIST_CORPORA:
            self._references["en"].append(_split_authors(corpora[name]))
        self._references["it"].append([r for r in _split_authors(corpora["linkedbooks"]) if r[0]])
        printed = [
            ("", re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", "\n".join(lines)).replace("\n", " "))
            for entries in iter_printed_lists(data_directory)
            for lines in entries
        ]
        self._references["en"] += [printed] * 3
        for language, count in _GRAMMAR_COUNTS.items():
            for rule in ("<author-date>", "<author-date>", "<numbered>", "<footnote>"):
                markups = [grammar.expand_template(rule, language) for _ in range(count)]
                self._references[language].append(_split_authors(map(parse_fields, markups)))
            self._notes[language] = [
                grammar.generate_reference(language).text
                if index % 4 == 0
                else parse_fields(
                    grammar.expand_template(
                        random.choice(["<lead?50><footnote>", "<lead?50><short>"]), language
                    )
                ).text
                for index in range(count)
            ]

    def sample_phrase(self, name: str, *, is_filled: bool = True) -> str:
        """Return a phrase of the table or common entry `name`, filled in if `is_filled`."""
        table = self._phrases.get(name) or {"en": self._phrases["common"][name]}
        template = self.random.choice(table.get(self.language, table["en"]).split("|"))
        return self.fill_template(template) if is_filled else template

    def fill_template(self, template: str) -> str:
        """Return `template` with a random value for each placeholder."""
        random = self.random
        generators = {
            "n": self._sample_name,
            "a": self._sample_authors,
            "w": lambda: self.sample_words(random.randint(2, 9 if "{a}" in template else 4)),
            "j": lambda: self.sample_words(random.randint(1, 3)).title(),
            "s": self.sample_sentence,
            "y": lambda: str(random.randint(1950, 2026)),
            "p": lambda: str(random.randint(1350, 1403)),
            "d": lambda: str(random.randint(1, random.choice([9, 30, 400]))),
        }
        text = re.sub(r"\{(\w)\}", lambda match: generators[match[1]](), template)
        return text.translate(_PERSIAN_DIGITS) if self.language == "fa" else text

    def sample_words(self, count: int) -> str:
        """Return `count` words like those of a title, which has few function words."""
        words = self._words[self.language]
        sample = [
            self.random.choice(words[: 3 if self.random.random() < 0.2 else None])
            for _ in range(count)
        ]
        return ("" if self.language in _UNSPACED_LANGUAGES else " ").join(sample).capitalize()

    def sample_sentence(self) -> str:
        """Return words at their natural frequencies, sometimes with an in-text citation."""
        random, is_unspaced = self.random, self.language in _UNSPACED_LANGUAGES
        vocabulary = self._words[self.language]
        words = random.choices(
            vocabulary, cum_weights=self._zipf_weights[: len(vocabulary)], k=random.randint(6, 28)
        )
        if self.language == "de":
            words = [word.title() if len(word) > 7 else word for word in words]
        words[random.randrange(5)] += "，" if is_unspaced else ","
        if random.random() < 0.3:
            citation = random.choice(
                ["({n} {y})", "[{d}]", "{y}", "({n} {y}: {d}; {n} {y})", "{n} ({y})"]
            )
            words.insert(random.randrange(1, len(words)), self.fill_template(citation))
        text = "".join(words) + "。" if is_unspaced else " ".join(words) + "."
        return text[0].upper() + text[1:]

    def sample_zone_lines(self, name: str, count: int) -> list[str]:
        """Return `count` consecutive lines of the corpus zones `name`."""
        start = self.random.randrange(len(self.zone_lines[name]) - count)
        return self.zone_lines[name][start : start + count]

    def sample_note(self) -> str:
        """Return the text of a footnote or endnote."""
        notes = self._notes.get(self.language)
        parts = [
            self.sample_sentence()
            if self.random.random() < 0.3
            else self.random.choice(notes)
            if notes
            else "".join(self.sample_references(1)[0])
            for _ in range(self.random.choice([1, 1, 1, 2, 3]))
        ]
        return _strip_marker(" ".join(parts))

    def sample_references(self, count: int) -> list[SplitReference]:
        """Return `count` references for one list, of which some may be in English."""
        random = self.random
        english_share = random.choice([0, 0, 0.3, 0.7]) if self.language != "en" else 1
        styles = self._phrases["style"].get(self.language, "").split("|")
        pools = [random.choice(self._references.get(key) or [[]]) for key in (self.language, "en")]
        name_style = random.choice(_NAME_STYLES) if random.random() < 0.3 else None
        start, references = random.randrange(10**6), []
        for index in range(start, start + count):
            if pool := pools[random.random() < english_share]:
                authors, rest = pool[index % len(pool)]
                if authors and name_style:
                    team_size = random.choice([1, 1, 1, 2, 2, 3, 4, 6])
                    authors, rest = (
                        self.format_names(team_size, name_style),
                        " " + rest.lstrip(".,: "),
                    )
                references.append((authors, rest))
            else:
                references.append(("", self.fill_template(random.choice(styles))))
        return references

    def format_names(self, count: int, style: tuple[str, str, str] | None = None) -> str:
        """Return `count` Latin-script names in `style`, or in a random style."""
        template, separator, terminator = style or self.random.choice(_NAME_STYLES)
        people = [[self.random.choice(names) for names in self._names] for _ in range(count)]
        names = (template.format(g=g, f=f, F=f.upper(), i=g[0]) for g, f in people)
        return (separator.join(names) + terminator).replace("..", ".")

    def _sample_name(self) -> str:
        if self._words[self.language][0] < "\u0400":
            parts = self._names[self.random.random() < 0.6 :]
            return " ".join(self.random.choice(names) for names in parts)
        name = self.random.choice(self._words[self.language][300:]).title()
        return name + self.random.choice(self._words[self.language][300:])[0] * (name > "\u3000")

    def _sample_authors(self) -> str:
        random, count = self.random, self.random.choice([1, 1, 2, 3, 4])
        if self._words[self.language][0] < "\u0400":
            return self.format_names(count)
        template = {"ru": "{n} А.В.", "ar": "{n}، {n}", "fa": "{n}، {n}", "he": "{n}, א'"}
        separator = (
            random.choice(["，", ", ", "・"]) if self.language in _UNSPACED_LANGUAGES else ", "
        )
        return separator.join(
            self.fill_template(template.get(self.language, "{n}")) for _ in range(count)
        )


def _strip_marker(text: str) -> str:
    marker = parse_marker(text)
    return text[marker.length :] or text if marker else text


def _split_authors(references) -> list[SplitReference]:
    split_references = []
    for reference in references:
        spans = [span for span in reference.spans if span.label != "marker"]
        if len(spans) > 2 and spans[0].label == "author":
            text = reference.text
            split_references.append((text[spans[0].start : spans[0].end], text[spans[0].end :]))
        elif len(spans) > 2 and spans[0].label in ("editor", "title", "organization"):
            split_references.append(("", reference.text[spans[0].start :]))
    return split_references
