"""Finds the institutions in an affiliation, apart from its departments and its address."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from refld.text.folding import fold_text
from refld.text.gazetteers import GazetteerName, load_gazetteer
from refld.text.patterns import compile_lazily

MODEL_FILE_NAME = "affiliations.crfsuite"
MAX_AFFILIATION_LENGTH = 1_000  # the rest of a longer text is not read
TOKEN_PATTERN = re.compile(r"[^\W_]+|\S")
FIRST_LABEL, INNER_LABEL = "institution-start", "institution"
_SEPARATORS = frozenset(",;()[]，、،")
_GAZETTEER_NAMES: tuple[GazetteerName, ...] = ("places", "regions", "organisations")
_TRAILING_PARENTHESIS_PATTERN = re.compile(r"(?<=\w)\.? ?\([^()]*\)?$")
_MEMBERSHIP_PATTERN = re.compile(r"(?i)(?:\w+ )?(?:member|fellow),? (?:of the )?(?:IEEE|ACM)\W*")
# A street of one word, which follows the name without a comma where a line ended.
_STREET_PATTERN = re.compile(
    r"(?i),? [\w-]+(?:straße|strasse|str\.|allee|weg|platz|gasse|straat|laan)(?: \d+)?$"
)
# Scripts without spaces end an institution's name with a word for "university" or "company".
_UNSPACED_NAME_PATTERN = compile_lazily(r"\w+?(?:大学|大學|科学院|대학교|株式会社|公司)")


def extract_token_features(tokens: Sequence[str]) -> list[list[str]]:
    """Return the features of each of `tokens`, including those of its comma-separated part."""
    words = ["^", *(fold_text(token) or token for token in tokens), "$"]
    parts: list[list[int]] = [[]]
    for index, token in enumerate(tokens, 1):
        parts[-1].append(index)
        if token in _SEPARATORS:
            parts.append([])
    gazetteers = [(name, load_gazetteer(name)) for name in _GAZETTEER_NAMES]
    features = []
    for part_index, part in enumerate(parts := [part for part in parts if part]):
        stems = [words[index][:5] for index in part if words[index].isalpha()]
        part_features = [
            *(f"part:{stem}" for stem in stems[:10]),
            f"first:{stems[:1]}",
            f"last:{stems[-1:]}",
            f"position:{min(part_index, 3)} {min(len(parts) - part_index, 4)}",
            f"size:{min(len(stems), 4)} {any(words[index].isdigit() for index in part)}",
        ]
        for index in part:
            token, word = tokens[index - 1], words[index]
            lower_token = token.lower()
            shape = "9" if token.isdigit() else f"{token.isupper()} {token.istitle()}"
            features.append(
                [
                    *part_features,
                    *(word, f"prefix:{word[:4]}", f"suffix:{word[-3:]}", f"shape:{shape}"),
                    f"length:{shape} {min(len(word), 6)}",
                    f"previous:{words[index - 1][:5]}",
                    f"next:{words[index + 1][:5]}",
                    f"next-two:{words[min(index + 2, len(words) - 1)][:4]}",
                    *[
                        f"{name} {len(stems) > 2}"
                        for name, known in gazetteers
                        if lower_token in known
                    ],
                ]
            )
    return features


@cache
def _read_model() -> bytes:
    return (files("refld.models") / MODEL_FILE_NAME).read_bytes()


def find_institutions(affiliation: str) -> list[str]:
    """Return the names of the institutions in the text `affiliation`, in order."""
    from pycrfsuite import Tagger

    # CRFsuite cannot take a NUL or a lone surrogate.
    text = "".join(filter(str.isprintable, " ".join(affiliation[:MAX_AFFILIATION_LENGTH].split())))
    text = _MEMBERSHIP_PATTERN.sub("", text)
    if not text.isascii() and (names := _UNSPACED_NAME_PATTERN.findall(text)):
        return list(dict.fromkeys(names))
    matches = list(TOKEN_PATTERN.finditer(text))
    tagger = Tagger()  # one cannot be shared by threads
    tagger.open_inmemory(_read_model())
    ranges: list[list[int]] = []
    previous_label = None
    labels = tagger.tag(extract_token_features([match[0] for match in matches]))
    for match, label in zip(matches, labels, strict=True):
        if label == INNER_LABEL and previous_label in (FIRST_LABEL, INNER_LABEL):
            ranges[-1][1] = match.end()
        elif label in (FIRST_LABEL, INNER_LABEL):
            ranges.append(list(match.span()))
        previous_label = label
    names = [_TRAILING_PARENTHESIS_PATTERN.sub("", text[start:end]) for start, end in ranges]
    names = [_STREET_PATTERN.sub("", name.strip(" ,;:-–()[]&")) for name in names]
    names[1:] = map(_remove_previous_country, names[1:])
    names = [name for name in names if sum(map(str.isalpha, name)) > 1]
    return list(
        dict.fromkeys(names[:1] + [name for name in names[1:] if not _is_place(name, text)])
    )


def _remove_previous_country(name: str) -> str:
    """Return `name` without the end of the previous address, as in "Norway and Quay Ltd"."""
    country, _, remainder = name.partition(" and ")
    return remainder if " " in remainder and country.lower() in load_gazetteer("regions") else name


def _is_place(name: str, text: str) -> bool:
    """Return whether `name` is a plain name between two commas of `text`, as a town is."""
    has_type_word = not load_gazetteer("organisations").isdisjoint(name.lower().split())
    is_plain = name.istitle() and name.replace(" ", "").isalpha() and name.count(" ") < 2
    return is_plain and not has_type_word and f", {name}," in text
