"""Formats lists of personal names in the variants that citation styles use."""

import re
from collections.abc import Callable
from random import Random

# The first name's template, the other names' template, and the possible separators.
_NAME_FORMATS = (
    ("{family}, {dotted}", "{family}, {dotted}", (", ", ", ", "; ")),
    ("{family}, {dotted}", "{dotted} {family}", (", ",)),
    ("{family}, {given}", "{given} {family}", (", ",)),
    ("{family}, {given}", "{family}, {given}", ("; ", ", ")),
    ("{dotted} {family}", "{dotted} {family}", (", ",)),
    ("{given} {family}", "{given} {family}", (", ",)),
    ("{family} {bare}", "{family} {bare}", (", ",)),
    ("{family} {dotted}", "{family} {dotted}", (", ",)),
    ("{family} {given}", "{family} {given}", (", ",)),
    ("{family} ({given})", "{family} ({given})", (", ",)),
    ("{family} ({dotted})", "{family} ({dotted})", (", ",)),
    ("{bare} {family}", "{bare} {family}", (", ",)),
)
_WEIGHTS = {
    "en": (22, 6, 12, 4, 20, 18, 14, 4, 1, 0, 0, 1),
    "de": (22, 4, 10, 30, 5, 18, 2, 2, 1, 0, 0, 0),
    "fr": (12, 3, 6, 8, 18, 22, 1, 14, 12, 2, 2, 0),
    "ru": (3, 0, 0, 0, 1, 0, 0, 12, 0.3, 0, 0, 0),
    "pl": (3, 0, 0, 1, 8, 2, 0, 10, 1, 0, 0, 0),
    "tr": (10, 1, 5, 3, 1, 5, 2, 0, 0, 0, 0, 0),
}
_PARTICLES = ("van", "Van", "von", "de", "De", "van der", "van de", "Le", "da", "Di", "de la")
_SLASHES = ("/", "/", "/", " / ", "/ ", "; ")
_UPPERCASE_PROBABILITIES = {"fr": 0.25, "it": 0.2, "es": 0.25, "pt": 0.6, "tr": 0.25}
_NAME_PART = re.compile(r"(-?)([^\W\d_])[^\W\d_]*")


class NameStyle:
    """A randomly sampled format for personal names."""

    def __init__(
        self,
        random: Random,
        language: str,
        conjunction: str,
        sample_person: Callable[[], tuple[str, str]],
    ) -> None:
        self._random, self._sample_person, self._language = random, sample_person, language
        self._first_template, self._other_template, separators = random.choices(
            _NAME_FORMATS, _WEIGHTS.get(language, _WEIGHTS["en"])
        )[0]
        self._separator = random.choice(separators)
        self._last_separator = random.choice(
            (
                f" {conjunction} ",
                f" {conjunction} ",
                f"{self._separator}{conjunction} ",
                self._separator,
            )
        )
        if language == "de" and random.random() < 0.55:
            self._separator = self._last_separator = random.choice(_SLASHES)
        elif language == "it" and random.random() < 0.3:
            self._separator = self._last_separator = random.choice((" - ", " – ", "-"))
        elif language in ("ru", "pl"):
            self._last_separator = self._separator
        self._is_uppercase = random.random() < _UPPERCASE_PROBABILITIES.get(language, 0.04)
        self._space = random.choice(("", " "))
        self._list_count = 0

    def format_names(self) -> str:
        """Return a random name list. A reference's second list often has given names first."""
        is_given_first = self._list_count > 0 and self._random.random() < 0.5
        self._list_count += 1
        count = self._random.choices((1, 2, 3, 4, 6), (50, 28, 13, 6, 3))[0]
        templates = [self._first_template, *[self._other_template] * (count - 1)]
        if is_given_first:
            templates = [
                "{given} {family}" if "given" in self._first_template else "{dotted} {family}"
            ] * count
        *names, last_name = map(self._format_name, templates)
        return (
            f"{self._separator.join(names)}{self._last_separator}{last_name}"
            if names
            else last_name
        )

    def _format_name(self, template: str) -> str:
        given, family = self._sample_person()
        if self._random.random() < 0.04:
            family += self._random.choice("- ") + self._sample_person()[1]
        elif self._random.random() < 0.03 and self._language != "ru":
            family = f"{self._random.choice(_PARTICLES)} {family}"
        initials = _NAME_PART.findall(given)
        dotted = self._space.join(f"{dash}{letter}." for dash, letter in initials).replace(
            " -", "-"
        )
        if self._language == "fr" and self._random.random() < 0.06:
            dotted = self._random.choice(("Ch.", "Cl.", "Fr.", "Ph.", "Th.", "Chr.", "J.-Cl."))
        bare = (self._space if self._random.random() < 0.2 else "").join(
            letter for _, letter in initials
        )
        family = family.upper() if self._is_uppercase else family
        return template.format(given=given, family=family, dotted=dotted, bare=bare)
