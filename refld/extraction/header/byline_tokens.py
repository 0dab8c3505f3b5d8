"""Tokenises the lines of names and affiliations, and extracts the byline model's features."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from refld.extraction.header.segments import normalise_width
from refld.extraction.header.vocabulary import classify_word
from refld.records.layout import TextLine
from refld.text.scripts import is_cjk

_TOKEN_PATTERN = re.compile(
    r"(?! )(?:(?:[{\[][^{}\[\]@]{0,200}[}\]] ?|[\w.+-]{0,64}+)@[\w.-]*|(?:https?://|www\.)\S+"
    r"|\d{4}(?:[-−–]\d{4}){2}[-−–]\d{3}[\dX]|\d+"
    r"|[\u3040-\ud7af]+|(?:[^\W\d_]\.-?)+(?![a-z])"
    r"|[^\W\d_¹²³⁰-⁹\u3040-\ud7af]+(?:[-‐‑'’´`¨ˇ˜ˆ¸\u0300-\u036f]+[^\W\d_¹²³⁰-⁹]*)*|\S)"
)
_CONJUNCTIONS = ("and", "AND", "und", "et", "e", "y", "en", "и", "ve", "dan")
_DELIMITER_SHAPES = frozenset({"^", "*", ",", ";", "(", ")", "sep", ":", "and", "&"})
_CHARACTER_WIDTH = 0.47  # in multiples of the font size
_MAX_ROW_SPACING = 2.6


class Cell(Struct, gc=False):
    """A line, or its part between two wide gaps, with the page model's label."""

    line: TextLine
    start: int
    end: int
    left: float
    right: float
    label: str


class Token(Struct, gc=False):
    """A word, a number, an address or a punctuation mark at `start` in the line of `cell`."""

    text: str
    cell: Cell
    start: int
    is_superscript: bool
    label: str = ""
    probability: float = 1.0  # that it is part of a name, if it starts one


def split_cells(labelled_lines: Sequence[tuple[TextLine, str]]) -> list[Cell]:
    """Return the cells of `labelled_lines`. A grid of authors is read column by column."""
    cells: list[Cell] = []
    columns: list[list[Cell]] = []
    for line, label in labelled_lines:
        row = _split_row(line, label)
        if columns and label != "author" and _continues_grid(columns, row):
            for cell in row:
                centre = cell.left + cell.right
                min(columns, key=lambda c: abs(c[0].left + c[0].right - centre)).append(cell)
            continue
        cells += [cell for column in columns for cell in column]
        columns = [[cell] for cell in row] if len(row) > 1 and label == "author" else []
        if not columns:
            cells += row
    return cells + [cell for column in columns for cell in column]


def _split_row(line: TextLine, label: str) -> list[Cell]:
    """Split `line` at its tabs. The cells' positions are estimated from their lengths."""
    texts = line.text.split("\t")
    width = line.right - line.left
    character_width = min(_CHARACTER_WIDTH * line.font_size, width / len(line.text))
    if len(texts) == 1:
        return [Cell(line, 0, len(line.text), line.left, line.right, label)]
    gap = (width - character_width * len(line.text)) / (len(texts) - 1)
    cells, start, left = [], 0, line.left
    for text in texts:
        right = left + character_width * len(text)
        cells.append(Cell(line, start, start + len(text), left, right, label))
        start, left = start + len(text) + 1, right + character_width + gap
    return cells


def _continues_grid(columns: Sequence[Sequence[Cell]], row: Sequence[Cell]) -> bool:
    """Return whether `row` is directly below `columns`, and no cell of it spans two of them."""
    line = row[0].line
    distance = line.top - max(column[-1].line.top for column in columns)
    if not 0 < distance < _MAX_ROW_SPACING * line.font_size:
        return False
    if len(row) > 1:
        return True
    # A shared affiliation is centred below the grid, or starts at its left edge.
    return any(len(column) > 1 for column in columns) and (
        sum(column[0].left < line.right and line.left < column[0].right for column in columns) == 1
    )


def tokenise_cells(cells: Sequence[Cell]) -> list[Token]:
    """Return the tokens of `cells`. No token crosses the boundary of a superscript."""
    tokens = []
    for cell in cells:
        text, position = normalise_width(cell.line.text), cell.start
        for start, end in (*cell.line.superscript_ranges, (cell.end, cell.end)):
            start, end = min(max(start, position), cell.end), min(max(end, position), cell.end)
            if end - start > 30 and "000" not in text[start:end]:
                continue  # The reader took the line's mark for its baseline.
            for first, last, is_superscript in ((position, start, False), (start, end, True)):
                tokens += [
                    Token(match[0], cell, match.start(), is_superscript)
                    for match in _TOKEN_PATTERN.finditer(text, first, last)
                ]
            position = end
    return tokens


@lru_cache(maxsize=1 << 14)
def _describe_token(text: str, is_superscript: bool) -> tuple[str, str, tuple[str, ...]]:
    """Return the class, the shape and the lexical features of the token `text`."""
    word_class = classify_word(text)
    if word_class == "symbol":
        word_class = shape = text if text in ",;.:()&-/[]" else "sep" if text in "·•|、" else "*"
    elif word_class in ("number", "year"):
        word_class = shape = f"0{min(len(text), 6)}"
    elif is_cjk(text[0]):
        shape = f"cjk{min(len(text), 6)}"
    elif word_class in ("initial", "email", "url"):
        shape = word_class
    elif text in _CONJUNCTIONS:
        word_class = shape = "and"
    elif len(text) == 1:
        word_class = shape = "letter"
    else:
        shape = "XX" if text.isupper() else "Xx" if text[0].isupper() else "x"
        shape += "-" * text.endswith("-")
    if is_superscript:
        word_class, shape = f"^{shape}", "^"
    lexical_features = [f"class={word_class} {shape}"]
    if text[0].isalpha() and shape not in ("email", "url", "^"):
        lexical_features.append(f"w={text[0] if is_cjk(text[0]) else text.lower()}")
        lexical_features.append(f"suffix={text[-1] if is_cjk(text[0]) else text[-3:].lower()}")
    return word_class, shape, tuple(lexical_features)


def extract_token_features(tokens: Sequence[Token]) -> list[list[str]]:
    """Return the features of each of `tokens`."""
    descriptions = [_describe_token(token.text, token.is_superscript) for token in tokens]
    # The tokens are padded, and a line break is a token to its neighbours.
    classes, shapes, positions = ["|", "|"], ["|", "|"], []
    phrases: list[list[str]] = [[]]
    phrase_indexes = []
    for index, (token, (word_class, shape, _)) in enumerate(zip(tokens, descriptions, strict=True)):
        is_cell_start = index > 0 and token.cell is not tokens[index - 1].cell
        if is_cell_start:
            classes.append("|")
            shapes.append("|")
        is_delimiter = shape in _DELIMITER_SHAPES
        if is_cell_start or is_delimiter:
            phrases.append([])
        if not is_delimiter:
            phrases[-1].append(word_class)
        phrase_indexes.append((len(phrases) - 1, len(phrases[-1])))
        positions.append(len(classes))
        classes.append(word_class)
        shapes.append(shape)
    classes += ("|", "|")
    shapes += ("|", "|")
    phrase_kinds = [*map(_classify_phrase, phrases), "none"]
    features, last_organisation_index, has_marks = [], -1, False
    next_keys: tuple[str, ...] = ("1", "a")
    for index, token in enumerate(tokens):
        position, (phrase_index, word_index) = positions[index], phrase_indexes[index]
        word_class, shape, label = classes[position], shapes[position], token.cell.label
        before, after, kind = shapes[position - 1], shapes[position + 1], phrase_kinds[phrase_index]
        row = [
            *descriptions[index][2],
            f"line={label} {word_class}",
            f"-1={classes[position - 1]} {word_class}",
            f"+1={shape} {classes[position + 1]}",
            f"-2={shapes[position - 2]} {before} {shape}",
            f"+2={shape} {after} {shapes[position + 2]}",
            f"around={label} {before} {shape} {after}",
            f"phrase={label} {kind} {min(word_index, 4)}",
            f"span={label} {word_index} {min(len(phrases[phrase_index]), 6)}",
            f"phrases={phrase_kinds[phrase_index - 1]} {kind} {min(word_index, 2)}",
        ]
        if word_index <= 1:
            row.append(f"next={kind} {phrase_kinds[phrase_index + 1]} {word_index}")
        if before == "|" and index:
            contrast = _describe_line_break(tokens[index - 1].cell, token.cell)
            row += (
                f"break={contrast} {shapes[position - 2]}",
                f"break-kinds={contrast} {phrase_kinds[phrase_index - 1]} {kind}",
                f"break-classes={label} {classes[position - 2]} {word_class} {has_marks}",
                f"break-span={label} {min(len(phrases[phrase_index - 1]), 3)}"
                f" {min(len(phrases[phrase_index]), 3)} {contrast}",
            )
        if word_class == "org":
            last_organisation_index = index
        elif last_organisation_index >= 0 and tokens[last_organisation_index].cell is token.cell:
            row.append(f"after-org={label}")
        if label == "affiliation" and token.text in next_keys:
            row.append(f"next-key={has_marks} {after}")
            next_keys = (
                str(int(token.text) + 1) if token.text.isdigit() else chr(ord(token.text[0]) + 1),
            )
        has_marks = has_marks or shape == "^"
        features.append(row)
    return features


def _classify_phrase(classes: Sequence[str]) -> str:
    """Return the most informative of the `classes` of the words between two delimiters."""
    for word_class in ("org", "email", "contact", "rank", "region", "common", "lower", "initial"):
        if word_class in classes:
            return word_class
    for word_class in ("given", "name", "place", "family"):
        if word_class in classes:
            return word_class if len(classes) > 1 else f"one-{word_class}"
    return "other" if classes else "none"


def _describe_line_break(upper: Cell, lower: Cell) -> str:
    font_size = upper.line.font_size
    distance = (lower.line.top - upper.line.top) / font_size
    if not 0.5 < distance < 3.5:
        return "apart"
    if abs(lower.line.font_size - font_size) > 0.3 or upper.label != lower.label:
        return f"{upper.label}>{lower.label}"
    is_long = upper.end - upper.start > 45 and upper.right - upper.left > lower.right - lower.left
    return f"{'long' if is_long else 'short'}{distance > 1.7}"
