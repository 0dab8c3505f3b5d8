"""Selects the people among the names of a byline, and parses their names."""

import re
from bisect import bisect
from collections.abc import Sequence

from msgspec.structs import replace

from refld.extraction.header.byline import BylineItem, build_name_key
from refld.extraction.header.language import detect_script
from refld.extraction.header.vocabulary import classify_word
from refld.records.works import AgentName, NameSplitter
from refld.text.folding import fold_text, fold_to_alphanumeric
from refld.text.scripts import is_cjk

_COLLABORATION_PATTERN = re.compile(r"(?i)\b(?:collaboration|consortium|group|team|committee)$")
_SAME_ROW_TOLERANCE = 4  # points


def select_names(items: Sequence[BylineItem], label: str, script: str) -> list[BylineItem]:
    """Return the names in the lines with `label`, row by row, each person once.

    A byline that repeats its names in another script keeps those in `script`.
    """
    names = [
        item
        for item in items
        if item.is_name
        and item.cell.label == label
        and not (item.tokens[0].text.islower() and classify_word(item.tokens[0].text) == "function")
        and (len(item.tokens) > 1 or (len(item.text) > 1 and (item.marks or is_cjk(item.text[0]))))
    ]
    native_names = [name for name in names if detect_script(name.text) == script]
    if 2 * len(native_names) >= len(names) - 1:
        names = native_names or names
    # A running header or a footnote repeats names, often with initials, in another font.
    first_names: dict[tuple[str, ...], BylineItem] = {}
    repetitions = set()
    for name in sorted(names, key=lambda name: -len(name.text)):
        first_name = first_names.setdefault(build_name_key(name.text), name)
        line, first_line = name.cell.line, first_name.cell.line
        if line.font_size != first_line.font_size or (
            name.text == first_name.text and abs(line.top - first_line.top) > 5 * line.font_size
        ):
            repetitions.add(id(name))
    tops = sorted({name.cell.line.top for name in names})
    return sorted(
        (name for name in names if id(name) not in repetitions),
        key=lambda name: (
            bisect(tops, name.cell.line.top - _SAME_ROW_TOLERANCE),
            name.cell.left if script not in ("arabic", "hebrew") else -name.cell.left,
        ),
    )


def parse_names(
    texts: Sequence[str], split_names: NameSplitter, self_citation: str | None = None
) -> list[AgentName]:
    """Return one name for each of `texts`. The family name is last, unless all are inverted.

    `self_citation` determines where compound family names start.
    """
    parsed_names = [split_names(text) for text in texts]
    inversion_flags = [
        len(names) == 1
        and not fold_to_alphanumeric(text).endswith(
            fold_to_alphanumeric(f"{names[0].family}{names[0].suffix or ''}")
        )
        for text, names in zip(texts, parsed_names, strict=True)
    ]
    is_family_first = len(texts) > 1 and all(inversion_flags)
    people = []
    for text, names, is_inverted in zip(texts, parsed_names, inversion_flags, strict=True):
        family_name, comma, given_name = text.partition(", ")
        if not comma:
            given_name, _, family_name = text.rpartition(" ")
        has_explicit_order = (
            comma
            or not given_name
            or family_name.isupper()
            or given_name.isupper()
            or detect_script(text) != "latin"
        )
        is_person = len(names) == 1 and names[0].family
        if _COLLABORATION_PATTERN.search(text):
            name = AgentName(name=text)
        elif re.fullmatch(r"[A-Z]{2,} [A-Z][a-z]+(?:-[A-Za-z]+)?", text) and re.search(
            "[AEIOU]", given_name
        ):
            name = AgentName(family_name, given_name.title())  # "XU Zeng-lin"
        elif is_person and (has_explicit_order or is_family_first or not is_inverted):
            name = names[0]
        else:
            name = AgentName(given_name or None, family_name)
        people.append(_restore_compound_family_name(name, self_citation) if self_citation else name)
    return people


def _restore_compound_family_name(name: AgentName, self_citation: str) -> AgentName:
    """Return `name` with the compound family name in `self_citation`, as in "Paz Sol A"."""
    given_names = (name.given or "").split()
    for given_word_count in range(1, len(given_names)):
        family_name = " ".join([*given_names[given_word_count:], name.family or ""])
        initial = re.escape(fold_text(given_names[0])[:1])
        citation_pattern = rf"(?:^|[,;&] |and ){re.escape(fold_text(family_name))},? {initial}"
        if "." not in family_name and re.search(citation_pattern, fold_text(self_citation)):
            return replace(name, given=" ".join(given_names[:given_word_count]), family=family_name)
    return name
