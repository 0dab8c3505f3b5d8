"""Generates labelled references from the rules in `grammar/`.

name = one | 3* another     a rule and its weighted choices; "name.de" is its German form
<name>  <name?30>           a rule's expansion: always, or 30 times in 100
<NAME>                      the same expansion throughout one reference
<+name>  <en:+name>         a value from the records, in this language or in English
<CAPITALS:name>             the expansion in capitals; likewise <Title:name> and <Sentence:name>
⟨one|another⟩               an inline choice
{label:...}                 a field
_  ~  ‹ ›                   a space, nothing, angle brackets
"""

import re
from collections.abc import Callable, Mapping
from itertools import accumulate
from pathlib import Path
from random import Random

from refld.records.references import Span, TaggedReference
from training.people import NameStyle
from training.pools import ValuePools
from training.values import VALUE_GENERATORS

Rule = tuple[list[str], list[float]]
_RULE_DIRECTORY = Path(__file__).with_suffix("")
_WEIGHT = re.compile(r"([\d.]+)\* (.*)")
_INNERMOST_CHOICE = re.compile("⟨([^⟨⟩]*)⟩")
_CALL = re.compile(r"<(?:(\w+):)?([^<>?]+)(?:\?(\d+))?>")
_OUTSIDE_CALLS = re.compile(r"<[^<>]*>|_{3,}|[_~]")
_FIELD = re.compile(r"\{(\w+):([^{}]*)\}")
_DOUBLED_PERIOD = re.compile(r"([.?!]\}?)\.(?!\.)")
_BRACKETS = str.maketrans("‹›", "<>")
_PLACEHOLDERS = {"_": " ", "~": ""}
# A rule that a language lacks is taken from the language with the most similar citation styles.
_FALLBACK_LANGUAGES = {"uk": "ru", "fa": "ar", "he": "ar", "ja": "zh", "ko": "zh"}


class Grammar:
    """A generator of references from the grammar rules and the values in `pools`."""

    def __init__(self, pools: ValuePools, random: Random) -> None:
        self._pools, self._random = pools, random
        self._rules = read_rules()
        self._fixed_choices: dict[str, str] = {}
        self._language = "en"
        self._name_generators: Mapping[str, Callable[[], str]] = {}

    def generate_reference(self, language: str) -> TaggedReference:
        """Return a random labelled reference in `language`."""
        return parse_fields(self.expand_template("<reference>", language))

    def expand_template(self, template: str, language: str) -> str:
        """Return one expansion of `template` in `language`, with a new random style."""
        self._fixed_choices, self._language = {}, language
        name_style = NameStyle(
            self._random,
            _FALLBACK_LANGUAGES.get(language, language),
            self._expand_rules("<and>"),
            self._sample_person,
        )
        self._name_generators = {
            "people": name_style.format_names,
            "family": lambda: self._sample_person()[1],
        }
        return self._expand_rules(template)

    def _sample_person(self) -> tuple[str, str]:
        if self._find_localised_rule("given name", self._language):
            return self._expand_rules("<given name>"), self._expand_rules("<family name>")
        return self._pools.sample_person(self._language, self._random)

    def _find_localised_rule(self, name: str, language: str) -> Rule | None:
        return self._rules.get(f"{name}.{language}") or self._rules.get(
            f"{name}.{_FALLBACK_LANGUAGES.get(language)}"
        )

    def _expand_rules(self, template: str) -> str:
        while "⟨" in template:
            template = _INNERMOST_CHOICE.sub(
                lambda c: self._random.choice(c[1].split("|")), template
            )
        return _CALL.sub(self._expand_call, template)

    def _expand_call(self, call: re.Match[str]) -> str:
        language, name, percentage = call[1] or self._language, call[2], call[3]
        if percentage and self._random.random() * 100 >= int(percentage):
            return ""
        if language == "CAPITALS":
            return self._expand_rules(f"<{name}>").upper()
        if language == "Title":
            return self._expand_rules(f"<{name}>").title()
        if language == "Sentence":
            text = self._expand_rules(f"<{name}>")
            return text[:1].upper() + text[1:]
        if name.startswith("+"):
            return self._pools.sample_value(name[1:], language, self._random)
        if name in VALUE_GENERATORS:
            return VALUE_GENERATORS[name](self._random)
        rule = self._find_localised_rule(name, language)
        if rule is None and name in self._name_generators:
            return self._name_generators[name]()
        choices, weights = rule or self._rules[name]
        chosen = self._random.choices(choices, cum_weights=weights)[0]
        return self._expand_rules(
            self._fixed_choices.setdefault(name, chosen) if name.isupper() else chosen
        )


def read_rules() -> dict[str, Rule]:
    """Return each rule's choices and their cumulative weights."""
    rules = {}
    for path in sorted(_RULE_DIRECTORY.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").replace("\n  |", " |").splitlines():
            if line and not line.startswith("#"):
                name, _, body = line.partition(" = ")
                weighted = [_parse_weighted_choice(choice) for choice in _split_choices(body)]
                rules[name] = [c for _, c in weighted], list(accumulate(w for w, _ in weighted))
    return rules


def _split_choices(body: str) -> list[str]:
    choices = [""]
    for piece in body.split(" | "):
        if choices[-1].count("⟨") > choices[-1].count("⟩"):
            choices[-1] += f" | {piece}"
        else:
            choices.append(piece)
    return choices[1:]


def _parse_weighted_choice(choice: str) -> tuple[float, str]:
    choice = _OUTSIDE_CALLS.sub(lambda match: _PLACEHOLDERS.get(match[0], match[0]), choice)
    match = _WEIGHT.fullmatch(choice)
    return (float(match[1]), match[2]) if match else (1.0, choice)


def parse_fields(markup: str) -> TaggedReference:
    """Parse `markup` such as "{author:A. Roe}, {title:Tides}" into a labelled reference."""
    markup = _DOUBLED_PERIOD.sub(r"\1", " ".join(markup.split())).translate(_BRACKETS)
    pieces = _FIELD.split(markup)
    text, spans = pieces[0], []
    for label, value, separator in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        spans.append(Span(len(text), len(text) + len(value), label))
        text += value + separator
    return TaggedReference(text, tuple(spans))
