"""Renders a work as authors cite it and as catalogues list it, with their omissions and errors."""

import re
from collections.abc import Sequence
from random import Random

from msgspec.structs import replace

from refld.matching.similarity import FUNCTION_WORDS
from refld.records.references import TaggedReference
from refld.records.works import AgentName, Work
from training.noise import add_noise

_ACRONYM_PATTERN = re.compile(r"\b[A-Z]{3,}\b")
_IN_PRESS_VALUES = dict.fromkeys(("volume", "issue", "first_page", "last_page"))
_NAME_FORMATS = ("{i}. {f}", "{f}, {i}.", "{f} {i}", "{g} {f}", "{i} {f}")
_STYLES = (
    "{names}. {title}. {venue}, {volume}:{pages}, {year}.",
    "{names} ({year}). {title}. {venue}, {volume}({issue}), {pages}.",
    '{names}, "{title}," {venue}, vol. {volume}, no. {issue}, pp. {pages}, {year}.',
    "{names}: {title}. {venue} {volume}({issue}), {pages} ({year})",
    "{names}. {title}. {venue}. {year};{volume}({issue}):{pages}.",
    "{names}. {year}. {title}. {venue} {volume}, {pages}.",
    "{names}. {title}. {venue}. {year}.",
)
_UNTITLED_STYLES = (
    "{names}, {venue} {volume}, {page} ({year}).",
    "{names} ({year}) {venue} {volume}:{pages}",
)
# The punctuation and the cue that belong to a missing value.
_MISSING_VALUE_PATTERN = re.compile(r"\(\0\)|[,;:]? ?(?:vol\. |no\. |pp\. )?\0")
_DOUBLED_PUNCTUATION_PATTERN = re.compile(r"(?<=[.,]) ?[.,]")


class WorkRenderer:
    """`title_words` and `works` supply the wrong values of a misquotation."""

    def __init__(self, works: Sequence[Work], random: Random) -> None:
        self._works, self._random = works, random
        self.title_words = [
            word
            for work in works
            if work.type == "conference-paper"
            for word in (work.title or "").lower().split()
            if word.isalpha() and word not in FUNCTION_WORDS
        ]

    def render_reference(self, work: Work, *, may_omit_title: bool = True) -> str:
        """Return a reference to `work` in a random style, from a careful or a careless author."""
        random = self._random
        error_scale = random.choice((0.5, 0.5, 0.5, 3))
        work = self._misquote_values(work, error_scale)
        is_untitled = may_omit_title and random.random() < (
            0.15 if work.type == "article" else 0.02
        )
        style = random.choice(_UNTITLED_STYLES if is_untitled else _STYLES)
        pages = "-".join(filter(None, (work.first_page, work.last_page)))
        values = {
            "title": work.title,
            "names": self._format_names(work.authors, error_scale),
            "venue": self._omit_value(self._format_venue(work), 0.06 * error_scale),
            "year": self._omit_value(work.year, 0.12 * error_scale),
            "pages": self._omit_value(pages, 0.2 * error_scale),
            "page": work.first_page,
            "volume": work.volume,
            "issue": work.issue,
        }
        text = style.format_map({key: value or "\0" for key, value in values.items()})
        text = _DOUBLED_PUNCTUATION_PATTERN.sub("", _MISSING_VALUE_PATTERN.sub("", text))
        while random.random() < 0.12 * error_scale:
            text = add_noise(TaggedReference(text, ()), random).text
        return text.lower() if random.random() < 0.05 * error_scale else text

    def build_record(self, work: Work) -> Work:
        """Return `work` as a catalogue lists it, without the values that the catalogue lacks."""
        random = self._random
        if random.random() < 0.35:
            work = replace(work, **_IN_PRESS_VALUES)
        if work.type == "conference-paper" and random.random() < 0.4:
            work = replace(work, container=_find_acronym(work.container or "") or work.container)
        return replace(
            work,
            type=self._omit_value(work.type, 0.1),
            container=self._omit_value(work.container, 0.08),
            authors=self._omit_value(work.authors, 0.06) or (),
        )

    def reword_title(self, title: str, edit_count: int) -> str:
        """Return `title` after `edit_count` replacements, deletions, insertions or swaps."""
        random, words = self._random, title.split()
        for _ in range(edit_count):
            index = random.randrange(len(words))
            operation = random.choices(("replace", "delete", "insert", "swap"), (4, 3, 2, 1))[0]
            if operation == "replace":
                words[index] = random.choice(self.title_words)
            elif operation == "insert":
                words.insert(index, random.choice(self.title_words))
            elif len(words) > 2:
                word = words.pop(index)
                if operation == "swap":
                    words.insert(random.randrange(len(words)), word)
        return " ".join(words)

    def _omit_value[Value](self, value: Value, probability: float) -> Value | None:
        return None if self._random.random() < probability else value

    def _misquote_values(self, work: Work, error_scale: float) -> Work:
        random, title, year = self._random, work.title or "", work.year or 0
        other, words = random.choice(self._works), title.split()
        changes = (
            (0.06, {"title": self.reword_title(title, random.choice((1, 1, 1, 2)))}),
            (0.06, {"title": title.partition(":")[0]}),
            (0.01, {"title": " ".join(words[: max(len(words) - random.randint(1, 4), 3)])}),
            (0.005, {"title": " ".join(words[min(random.randint(1, 2), len(words) - 1) :])}),
            (0.002, {"title": f"{title} {random.randint(1, 99)}"}),
            (0.04 if work.type == "article" else 0.004, {"year": year + random.choice((-1, 1))}),
            (0.04 * (work.type == "article"), {"year": year - 1, **_IN_PRESS_VALUES}),
            (0.002, {"year": year + random.choice((-10, -3, -2, 2, 3))}),
            (0.015, {"first_page": work.first_page and str(random.randint(2, 999))}),
            (0.015, {"first_page": work.first_page and "1", "last_page": None}),
            (0.01, {"volume": work.volume and str(random.randint(1, 99))}),
            # A translated or former name, or a series in place of the volume's title.
            (0.025, {"container": other.container if other.type == work.type else work.container}),
            (0.002, {"authors": other.authors}),
            (0.015, {"authors": (*work.authors, *other.authors[:1])}),
            (0.02, {"authors": tuple(random.sample(work.authors, len(work.authors)))}),
        )
        for probability, values in changes:
            if random.random() < probability * error_scale:
                work = replace(work, **values)
        return work

    def _format_names(self, names: Sequence[AgentName], error_scale: float) -> str:
        random = self._random
        name_format = random.choice(_NAME_FORMATS)
        texts = [
            name_format.format(g=name.given, i=name.given[0], f=name.family)
            if name.given
            else name.full_name
            for name in names
        ]
        if len(texts) > (limit := random.choice((2, 3, 6, 6, 20, 20))):
            return ", ".join(texts[: random.choice((1, limit))]) + " et al"
        if random.random() < 0.1 * error_scale:
            texts = (
                random.sample(texts, random.randint(0, len(texts)))
                if random.random() < 0.3
                else texts[: random.randint(1, 3)]
            )
        return ", ".join(texts)

    def _format_venue(self, work: Work) -> str | None:
        random, name = self._random, work.container
        if not name:
            return ", ".join(filter(None, (work.genre, work.publisher, work.location)))
        words = name.split()
        abbreviated = [
            word if len(word) < 7 else f"{word[: random.randint(3, 5)]}." for word in words
        ]
        names = [name, " ".join(abbreviated), " ".join(words[: random.randint(3, 9)])]
        if work.type != "conference-paper":
            return random.choice(
                ("In ", "In: ") if work.type == "chapter" else ("",)
            ) + random.choice(names)
        acronym = _find_acronym(name) or name
        names += [name.partition(",")[0], acronym, acronym, f"Proc. {acronym}"]
        return random.choice(("In ", "In: ", "")) + random.choice(names)


def _find_acronym(name: str) -> str | None:
    acronyms = _ACRONYM_PATTERN.findall(name)
    return next((word for word in acronyms if word not in ("ACM", "IEEE", "USA")), None)
