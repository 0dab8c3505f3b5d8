"""Groups real titles, names, venues and locations by language, for synthetic references."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from random import Random

from refld.records.references import TaggedReference
from training.sources import RECORD_FILES, Record, read_lines, read_records
from training.vocabulary import build_vocabulary_pools

_STOP_WORDS = {
    "en": "the of and for on with to from",
    "de": "der die das und zur zum im von für über eine ein zeitschrift",
    "fr": "le les du et l d au aux une sur dans pour à revue cahiers française",
    "it": "di della delle dei il nel nella degli e sul rivista storia",
    "es": "y el los las del en revista estudios",
    "pt": "do da dos das em os brasileira",
}
_LANGUAGE_BY_STOP_WORD = {
    word: code for code, words in _STOP_WORDS.items() for word in words.split()
}
_EXCLUDED_VALUE = re.compile(r"[{}<>\[\]⟨⟩\\=]|\b(?:[Vv]ol|pp|[Ee]ds?|Hrsg|Bd|No)\b")
_NAME = re.compile(r"[^\W\d_]+(?:[-' ][^\W\d_]+){0,2}")
_GIVEN = re.compile(r"[^\W\d_]{3,}(?:[ -][^\W\d_]+\.?)*")
_POOLED_LABELS = ("journal", "series", "publisher", "organization")
_MIN_POOL_SIZE = 15


def detect_language(text: str) -> str:
    """Return the code of the language with the most stop words in `text`; English by default."""
    votes = [
        _LANGUAGE_BY_STOP_WORD[w]
        for w in re.findall(r"\w+", text.lower())
        if w in _LANGUAGE_BY_STOP_WORD
    ]
    return max(_STOP_WORDS, key=votes.count)


class ValuePools:
    """Values by type and language. English values replace a pool that is too small."""

    def __init__(self, data_directory: Path, corpus: Iterable[TaggedReference]) -> None:
        self.values: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._people: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for name in RECORD_FILES:
            for record in read_records(data_directory, name)[:: 3 if name == "dblp" else 1]:
                self._add_record(record, is_clean=name != "glottolog")
        for reference in corpus:
            self._add_reference(reference)
        for line in read_lines(data_directory, "journals.tsv"):
            name, _, abbreviation = line.partition("\t")
            language = detect_language(name)
            self._add_value(
                "listed journal" if language == "en" else "journal",
                language,
                name.partition(" (")[0],
            )
            self._add_value("abbreviation", "en", abbreviation.partition(" (")[0])
        for city in read_lines(data_directory, "cities.txt"):
            if city.isascii() and city.istitle():
                self._add_value("city", "en", city)
        self.values["journal of", "en"] = [
            name for name in self.values["abbreviation", "en"] if name.startswith("J. ")
        ]
        self.values.update(build_vocabulary_pools())

    def sample_value(self, value_type: str, language: str, random: Random) -> str:
        """Return a random value of `value_type` in `language`."""
        pool = self.values.get((value_type, language), [])
        return random.choice(pool if len(pool) >= _MIN_POOL_SIZE else self.values[value_type, "en"])

    def sample_person(self, language: str, random: Random) -> tuple[str, str]:
        """Return a random given name and family name, usually in `language`."""
        pool = self._people[language if random.random() < 0.8 else "en"]
        return random.choice(pool)[0], random.choice(pool)[1]

    def _add_value(self, value_type: str, language: str, value: str | None) -> None:
        value = (value or "").strip(" .,;:“”\"«»‘’'")
        if value.count("(") != value.count(")") or _EXCLUDED_VALUE.search(value):
            return
        if 1 < len(value) < 180 and (
            value_type in ("title", "conference") or not re.search(r"[\d:]", value)
        ):
            self.values[value_type, language].append(value)

    def _add_title(self, title: str, language: str) -> None:
        if title[:1].islower():
            return
        self._add_value("title", language, title)
        leading_words = re.split(r"[.:,?(]", title.strip('«“" '))[0].split()
        if len(leading_words) <= 5:
            self._add_value("short title", language, " ".join(leading_words))
        if len(leading_words) == 1 and leading_words[0].isalpha():
            self._add_value("word", language, leading_words[0])
        if language == "de":
            self.values["noun", "de"] += re.findall(
                r"\b(?:der|des|die|und|zur) ([A-ZÄÖÜ]\w{4,})", title
            )

    def _add_record(self, record: Record, *, is_clean: bool) -> None:
        language, container = detect_language(record["title"]), record.get("container-title", "")
        self._add_title(record["title"], language)
        for person in record.get("author", [])[:2]:
            given, family = person.get("given", ""), person.get("family", "")
            if _GIVEN.fullmatch(given) and _NAME.fullmatch(family) and not given.isupper():
                self._people[language].append((given, family))
        publisher = record.get("publisher", "")
        if record["type"] == "article-journal":
            self._add_value("journal", language, container)
        elif record["type"] == "paper-conference" and is_clean:
            self._add_conference(container)
        elif record["type"] == "thesis" and "niversi" in publisher:
            self._add_value("organization", language, publisher)
        elif record["type"] in ("book", "chapter"):
            self._add_value("series", language, record.get("collection-title"))
            self._add_value("place", language, record.get("publisher-place"))
            if record.get("publisher-place") and not re.search("niversi|nstitut|Dep|,", publisher):
                self._add_value("publisher", language, publisher)

    def _add_conference(self, container: str) -> None:
        name = re.sub(r"^Proceedings of (?:the )?", "", container.partition(", ")[0])
        self._add_value("conference", "en", name)
        self._add_value("topic", "en", name.partition(" on ")[2])
        if acronym := re.search(r"\b([A-Z][A-Za-z]*[A-Z]) (?:19|20|')\d\d", container):
            self._add_value("conference acronym", "en", acronym[1])

    def _add_reference(self, reference: TaggedReference) -> None:
        fields = {span.label: reference.text[span.start : span.end] for span in reference.spans}
        language = detect_language(fields.get("title", ""))
        self._add_title(fields.get("title", "").strip('«“"‘ '), language)
        for label in _POOLED_LABELS:
            self._add_value(label, language, fields.get(label))
        self._add_value("place", language, fields.get("location"))
        if "title" not in fields:
            self._add_value("short journal", "en", fields.get("journal"))
