"""Groups the labelled tokens of a byline into names and affiliations, with their marks."""

import re
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct, field

from refld.extraction.header.addresses import remove_addresses
from refld.extraction.header.byline_tokens import Cell, Token
from refld.extraction.header.segments import normalise_width
from refld.extraction.header.vocabulary import classify_word
from refld.text.cleaning import clean_text
from refld.text.folding import extract_words
from refld.text.scripts import is_cjk

_MARK_PATTERN = re.compile(
    r"(?<!\d)\d\d?(?:[-–]\d\d?)?(?!\d)|[IVX]+|[a-z]|([^\w\s,;.()\[\]−–-])\1*"
)
_NAME_SUFFIXES = ("Jr", "JR", "Sr", "II", "III", "IV")
_MARK_FORMS = str.maketrans("∗⁎⋆¹²³⁴⁵⁶⁷⁸⁹⁰", "***1234567890")
_CONTACT_PATTERN = re.compile(
    r"(?i)(?<!\S)\S*@|[{<]|https?:|www\.|\b(?:e-?mails?|tel|phone|fax|orcid)\b"
)
_SHORT_ROW_PATTERN = re.compile(r"(?m)^(?:[^\n]{0,40} )?[A-Z0-9]\w*(?=\n[A-Z0-9])")
_LEADING_PATTERN = re.compile(r"^(?:(?:Address|Affiliations?) ?: ?|From the )")
_TRAILING_PATTERN = re.compile(r"(?:[\s,;:(<*∗†–-]|\band\b|(?<=\w{4})\.){1,20}$")


class BylineItem(Struct, gc=False):
    """A name or an affiliation."""

    is_name: bool
    tokens: list[Token]
    marks: list[str] = field(default_factory=list)
    text: str = ""

    @property
    def cell(self) -> Cell:
        """The cell in which it starts."""
        return self.tokens[0].cell


def build_name_key(name: str) -> tuple[str, ...]:
    """Return the last word of the family name in `name`, and the first initial."""
    family_name, comma, given_name = name.partition(", ")
    words = extract_words(f"{given_name} {family_name}" if comma else name)
    return (words[-1], words[0][0]) if words else (name,)


def group_tokens(tokens: Sequence[Token]) -> list[BylineItem]:
    """Return the names and the affiliations in the labelled `tokens`, in their order."""
    items: list[BylineItem] = []
    leading_marks: list[str] = []
    mark_tokens: list[Token] = []
    previous_label, last_index = "", -1

    def assign_marks() -> None:
        marks = _parse_marks(mark_tokens)
        if mark_tokens[0].label == "mark" and items and items[-1].is_name:
            items[-1].marks += marks
        else:
            leading_marks[:] = marks
        mark_tokens.clear()

    _correct_keys(tokens)
    for index, token in enumerate(tokens):
        if mark_tokens and token.label != mark_tokens[0].label:
            assign_marks()
        label = token.label.rstrip("+")
        if label in ("mark", "key"):
            mark_tokens.append(token)
        elif label != "other":
            is_start = token.label == label or label != previous_label
            if items and not leading_marks and items[-1].is_name == (label == "name"):
                has_next_word = index + 1 < len(tokens) and tokens[index + 1].label == "name+"
                gap = index - last_index - 1
                is_start = _starts_item(token, items[-1], is_start, gap, has_next_word)
            if is_start:
                items.append(BylineItem(label == "name", [], leading_marks[:]))
                leading_marks.clear()
                last_index = index - 1
            items[-1].tokens += tokens[last_index + 1 : index + 1]
            last_index = index
        previous_label = label
    if mark_tokens:
        assign_marks()
    inversion_flags = [_is_inverted(item.tokens) for item in items if item.is_name]
    has_natural_order = 2 * sum(inversion_flags) <= len(inversion_flags)
    for item in items:
        # Among names in their natural order, "Leeds, England" is not an inverted name.
        if item.is_name and (
            _is_organisation(item.tokens)
            or (has_natural_order and _is_inverted(item.tokens) and _is_place(item.tokens))
        ):
            item.is_name = False
        text = _join_tokens(item.tokens, has_superscripts=not item.is_name)
        item.text = clean_text(text).strip(" ,;:") if item.is_name else _clean_affiliation(text)
    return [item for item in items if any(map(str.isalpha, item.text)) and "@" not in item.text]


def _is_inverted(tokens: Sequence[Token]) -> bool:
    return any(token.text == "," for token in tokens)


def _is_place(tokens: Sequence[Token]) -> bool:
    """Return whether the supposed inverted name in `tokens` lacks a given name or a suffix."""
    last_word = tokens[-1].text if tokens[-1].text != "." else tokens[-2].text
    return classify_word(last_word) not in ("given", "name", "initial") and last_word not in (
        _NAME_SUFFIXES
    )


def _is_organisation(tokens: Sequence[Token]) -> bool:
    """Return whether the supposed name in `tokens` has a word such as "Laboratory"."""
    classes = {classify_word(token.text) for token in tokens}
    return "org" in classes and classes.isdisjoint(("given", "initial"))


def _correct_keys(tokens: Sequence[Token]) -> None:
    """Make the numbers before affiliations consecutive, which is beyond a linear chain."""
    author_marks = {token.text for token in tokens if token.label == "mark"}
    keys = {token.text for token in tokens if token.label == "key"}
    next_key = ""
    for token, next_token in pairwise(tokens):
        if token.label == "key" and len(token.text) > 3 and token.text.isalpha():
            token.label = "affiliation"
        elif (
            token.text == next_key
            and next_key in author_marks - keys
            and token.label != "mark"
            and next_token.text[0].isupper()
        ):
            token.label, next_token.label = "key", "affiliation"
        if token.label == "key" and token.text.isdecimal() and len(token.text) < 4:
            next_key = str(int(token.text) + 1)


def _starts_item(
    token: Token, item: BylineItem, is_labelled_start: bool, gap: int, has_next_word: bool
) -> bool:
    """Return whether `token` starts an item, `gap` tokens after `item`, which has the same type."""
    if not (item.is_name or is_labelled_start):
        return False
    last_token = item.tokens[-1]
    line, last_line = token.cell.line, last_token.cell.line
    is_adjacent = (
        abs(line.font_size - last_line.font_size) < 0.1 * line.font_size
        and abs(line.top - last_line.top) < 2.6 * line.font_size
    )
    if not item.is_name:
        # In a list with marks, only a mark starts an affiliation.
        return not (item.marks and gap <= 1 and is_adjacent)
    if gap or not is_adjacent:
        return True
    # Only a space separates the names in "Jane P. Roe John Doe".
    if len(item.tokens) == 3 and classify_word(token.text) in ("given", "name"):
        classes = [classify_word(each.text) for each in item.tokens]
        is_complete = classes[1] == "initial" and classes[2] in ("family", "capital")
        if classes[0] != "initial" and is_complete and has_next_word:
            return True
    is_unfinished = last_token.text.islower() or (
        len(item.tokens) == 1 and not is_cjk(last_token.text[0])
    )
    return is_labelled_start and not is_unfinished


def _parse_marks(tokens: Sequence[Token]) -> list[str]:
    """Return the marks in `tokens`: "1-3,*" gives "1", "2", "3" and "*"."""
    text = re.sub(r"\[.*?(?:\]|$)|\d{4}[-−–\dX]*", ",", _join_tokens(tokens))
    marks: list[str] = []
    for match in _MARK_PATTERN.finditer(text.translate(_MARK_FORMS)):
        first, *last = re.split("[-–]", match[0])
        marks += map(str, range(int(first), int(last[0]) + 1)) if last else [first]
    return marks


def _join_tokens(tokens: Sequence[Token], *, has_superscripts: bool = True) -> str:
    """Return the printed text of `tokens`, with a line feed between cells."""
    parts = []
    previous_token = None
    for token in tokens:
        if token.is_superscript and not has_superscripts and not token.text.isalpha():
            continue
        if previous_token and previous_token.cell is not token.cell:
            parts.append("\n")
        elif previous_token and previous_token.start + len(previous_token.text) < token.start:
            parts.append(" ")
        parts.append(token.text)
        previous_token = token
    return normalise_width("".join(parts))


def _clean_affiliation(text: str) -> str:
    """Return `text` on one line, up to its contact details."""
    if contact := _CONTACT_PATTERN.search(text):
        text = text[: contact.start()]
    text = _LEADING_PATTERN.sub("", text)
    # A short line ends a part of the address.
    text = _SHORT_ROW_PATTERN.sub(r"\g<0>,", text)
    text = _TRAILING_PATTERN.sub("", remove_addresses(clean_text(text)))
    return text.removesuffix(")") if text.count(")") > text.count("(") else text
