"""Samples the titles, names, affiliations and prose of generated pages."""

import re
import tomllib
from collections import defaultdict
from pathlib import Path
from random import Random

from faker import Faker

from refld.extraction.header.language import LANGUAGES_BY_WORD, detect_language, detect_script
from refld.text.folding import fold_to_alphanumeric
from training.header.corpora import read_affiliations, read_grobid_headers
from training.sources import RECORD_FILES, read_lines, read_records

CJK_LANGUAGES = ("zh", "ja", "ko")
NON_LATIN_LANGUAGES = (*CJK_LANGUAGES, "ru", "uk", "el", "ar")
_CLEAN_NAME_PATTERN = re.compile(r"[^\W\d_]+(?:[-' .]+[^\W\d_]+){0,3}\.?")
_CLEAN_TITLE_PATTERN = re.compile(r"[^\[\]{}<>=]{8,200}")
_MIN_POOL_SIZE = 150


class Content:
    """Pools of real values, and generated ones for the languages that lack them."""

    def __init__(self, data_directory: Path, random: Random) -> None:
        self.random = random
        self.language = "en"
        self._phrases = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text("utf-8"))
        self._fakers = {code: Faker(table["locale"]) for code, table in self._phrases.items()}
        Faker.seed(random.random())
        self._titles: dict[str | None, list[str]] = defaultdict(list)
        self._people: list[tuple[str, str]] = []
        for name in RECORD_FILES:
            for record in read_records(data_directory, name)[:: 4 if name == "dblp" else 1]:
                title = record.get("title", "").rstrip(".")
                if _CLEAN_TITLE_PATTERN.fullmatch(title):
                    language = detect_language(title) if name == "glottolog" else "en"
                    if name != "glottolog" or language != "en" or random.random() < 0.4:
                        self._titles[language] += [title] * (3 if name == "plos" else 1)
                for person in record.get("author", ())[:4] if name != "plos" else ():
                    parts = person.get("given", ""), person.get("family", "")
                    if all(map(_CLEAN_NAME_PATTERN.fullmatch, parts)):
                        self._people.append(parts)
        self._journals = [
            line.partition("\t")[0].partition(" (")[0]
            for line in read_lines(data_directory, "journals.tsv")
        ]
        self._affiliations = read_affiliations(data_directory)
        self._fields: dict[str, list[str]] = defaultdict(list)
        for header in read_grobid_headers(data_directory):
            for tag, text in header:
                if tag and len(text) > 5:
                    self._fields[tag].append(" ".join(text.replace("-\n", "").split()))
        self._sentences = [
            sentence
            for abstract in self._fields["abstract"]
            for sentence in re.split(r"(?<=[a-z]\.) (?=[A-Z])", abstract)
            if 30 < len(sentence) < 400 and not re.search("(?i)abstract|©|key ?words", sentence)
        ]
        self._function_words = defaultdict(list)
        for word, languages in LANGUAGES_BY_WORD.items():
            for language in languages:
                self._function_words[language].append(word)

    def is_drawn(self, probability: float) -> bool:
        """Return true with `probability`."""
        return self.random.random() < probability

    def choose(self, *options):
        """Return one of `options`."""
        return self.random.choice(options)

    def sample_phrase(self, key: str) -> str:
        """Return a phrase of phrases.toml in `language`, with its placeholders filled."""
        phrases = self._phrases[self.language].get(key) or self._phrases["en"][key]
        return self.fill_template(self.random.choice(phrases.split("|")))

    def fill_template(self, template: str) -> str:
        """Return `template` with a value for each placeholder."""
        faker, random = self._fakers[self.language], self.random
        samplers = {
            "w": faker.last_name,
            "t": lambda: _capitalise(self.sample_topic()),
            "c": faker.city,
            "p": self.sample_full_name,
            "n": lambda: str(random.randint(1, random.choice((9, 60, 400)))),
            "y": lambda: str(random.randint(1960, 2026)),
            "d": lambda: self.fill_template(
                self.choose("{n} # {y}", "# {n}, {y}", "# {y}", "{n}.{n}.{y}")
            ).replace("#", faker.month_name()),
            "j": self.sample_journal,
            "o": lambda: self.sample_phrase("organisation"),
            "e": self.sample_email,
            "s": lambda: self.sample_prose(1),
        }
        return re.sub(r"\{(\w)\}", lambda match: samplers[match[1]](), template)

    def sample_field(self, tag: str) -> str:
        """Return the text of an element `tag` of a real header, such as "copyright"."""
        return self.random.choice(self._fields[tag])[:500]

    def sample_journal(self) -> str:
        """Return the name of a journal."""
        return self.random.choice(self._journals)

    def sample_email(self) -> str:
        """Return an e-mail address."""
        given, family = map(fold_to_alphanumeric, self.random.choice(self._people))
        host = self.choose("cs.uni", "gmail", "mail.inst", family)
        return (
            f"{self.choose(f'{given}.{family}', family)}@{host}.{self.choose('edu', 'de', 'org')}"
        )

    def sample_person(self) -> tuple[str, str]:
        """Return a given and a family name."""
        faker = self._fakers[self.language]
        if self.language not in NON_LATIN_LANGUAGES:
            if self.is_drawn(0.7 if self.language == "en" else 0.2):
                given, family = self.random.choice(self._people)
                # The gazetteers come from these records, so unknown names have to be made.
                if self.is_drawn(0.25):
                    family = family[:4] + self.random.choice(self._people)[1][-4:].lower().strip()
                if self.is_drawn(0.2):
                    given = given[:3].strip() + self.random.choice(self._people)[1][-3:].lower()
                return given, family
            if self.language == "en":
                faker = self._fakers[self.choose("es", "pt", "de", "tr", "id", "pl", "nl", "en")]
        given, family = faker.first_name(), faker.last_name()
        if self.language == "ru" and self.is_drawn(0.9):
            given += " " + faker.middle_name()
        elif faker.locales[0] in ("es_ES", "pt_BR", "id_ID") and self.is_drawn(0.6):
            given += self.choose("", "", f" {faker.first_name()}", f" do {faker.last_name()}")
            family = f"{faker.last_name()} {self.choose('', '', '', 'de ', 'dos ')}{family}"
        return given, family

    def sample_full_name(self) -> str:
        """Return a name in the usual order of `language`."""
        given, family = self.sample_person()
        return family + given if self.language in CJK_LANGUAGES else f"{given} {family}"

    def sample_affiliation(self) -> str:
        """Return an affiliation."""
        if self.language == "en" and self.is_drawn(0.65):
            return self.random.choice(self._affiliations)
        if self.language not in NON_LATIN_LANGUAGES and self.is_drawn(
            0.45 if self.language == "en" else 0.1
        ):
            return self.sample_short_affiliation()
        return self.sample_phrase("organisation")

    def sample_short_affiliation(self) -> str:
        """Return the name of a company or a laboratory, without a word such as "University"."""
        acronym = "".join(self.random.choices("ABCDEFGILMNRSTU", k=self.random.randint(3, 5)))
        brand = self.fill_template("{t}").split()[0][:7] + self.choose("ia", "ix", "soft", "a", "")
        name = self.choose(
            acronym, f"{acronym} {acronym[::-1]}", f"{acronym} {{c}}", brand, "{t} {t}"
        )
        suffix = self.choose("", "", "", " AG", " AS", ", Inc.", " Ltd.", " Research", " Group")
        return self.fill_template(name + suffix + self.choose("", "", ", {c}", ", {c}, NY, USA"))

    def sample_title(self) -> str:
        """Return a title in sentence case or as it was recorded."""
        titles = self._titles[self.language]
        if len(titles) >= _MIN_POOL_SIZE and self.language not in NON_LATIN_LANGUAGES:
            title = self.random.choice(titles if self.is_drawn(0.95) else self._titles[None])
            if detect_script(title) == "latin":
                return _capitalise(title)
        return _capitalise(self._sample_words(self.random.randint(3, 12)))

    def sample_topic(self) -> str:
        """Return a noun phrase of up to three words."""
        if self.language in NON_LATIN_LANGUAGES:
            return self._sample_words(self.choose(1, 2))
        words = [
            word
            for word in re.findall(r"[^\W\d_][\w-]{3,}", self.sample_title())
            if word.lower() not in LANGUAGES_BY_WORD
        ] or ["data"]
        start = self.random.randrange(len(words))
        return " ".join(words[start : start + self.choose(1, 2, 2, 3)])

    def sample_prose(self, sentence_count: int) -> str:
        """Return `sentence_count` sentences."""
        if self.language == "en":
            start = self.random.randrange(len(self._sentences) - sentence_count)
            return " ".join(self._sentences[start : start + sentence_count])
        comma, stop = ("，", "。") if self.language in ("zh", "ja") else (", ", ". ")
        return "".join(
            _capitalise(self._sample_words(self.random.randint(4, 12)))
            + comma
            + self._sample_words(self.random.randint(4, 12))
            + stop
            for _ in range(sentence_count)
        ).strip()

    def _sample_words(self, word_count: int) -> str:
        faker = self._fakers[self.language]
        if self.language == "ko":
            return " ".join(self.choose(*faker.catch_phrase().split()) for _ in range(word_count))
        function_words = self._function_words[self.language]
        words = [
            self.random.choice(function_words)
            if function_words and 0 < index < word_count - 1 and self.is_drawn(0.3)
            else word
            for index, word in enumerate(faker.words(word_count))
        ]
        return ("" if self.language in CJK_LANGUAGES else " ").join(words)


def _capitalise(text: str) -> str:
    return text[:1].upper() + text[1:]
