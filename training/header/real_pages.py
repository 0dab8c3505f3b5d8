"""Labels real first pages by aligning their metadata, and lays out GROBID's headers."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from refld.extraction.header.segments import split_segments
from refld.extraction.header.vocabulary import match_cue
from refld.limits import Limits
from refld.readers.pdf import read_pdf
from refld.records.layout import Page, TextLine
from refld.text.folding import extract_words, fold_to_alphanumeric
from training.header.article_bodies import add_body
from training.header.article_design import ArticleDesign
from training.header.content import Content
from training.header.typesetting import LabelledLine, LabelledPage, Text
from training.sources import Record

_LABELS_BY_TAG = {
    "titlePart": "title",
    "docAuthor": "author",
    "affiliation": "affiliation",
    "address": "affiliation",
    "abstract": "abstract",
    "keyword": "keywords",
    "keywords": "keywords",
    "email": "contact",
    "phone": "contact",
}
_LABEL_PRIORITY = ("title", "author", "affiliation", "abstract", "keywords", "contact", "other")
_CONTACT_PATTERN = re.compile(r"(?i)@|http|www\.|correspond|^\W*(?:e-?mail|tel|phone|fax)")
_MARK_PATTERN = re.compile(r"(?:^|(?<= ))(?:\d\d?|[a-f*†‡§])(?:,\d\d?|,?[*†])*(?= |$|,)")


def read_real_pages(data_directory: Path) -> Iterator[LabelledPage]:
    """Yield the pages of headers/train.jsonl whose title and authors can be aligned."""
    for row in (data_directory / "headers/train.jsonl").read_text("utf-8").splitlines():
        record = json.loads(row)
        document = read_pdf((data_directory / record["file"]).read_bytes(), Limits())
        page = document.pages[0]
        lines = list(_align_record(record, page))
        if {"title", "author"} <= {line.label for line in lines}:
            title = document.embedded_metadata.title
            yield LabelledPage(page.width, page.height, lines=lines, embedded_title=title)


def _align_record(record: Record, page: Page) -> Iterator[LabelledLine]:
    """Label `page`. Where `record` has no value, the order of the parts decides."""
    title_key = fold_to_alphanumeric(record["title"])
    abstract_key = fold_to_alphanumeric(record["abstract"] or "")
    families = {extract_words(author["name"])[-1] for author in record["authors"] or ()}
    remaining_title, label, previous_line = title_key, "other", None
    has_abstract = has_body = False
    for segment in split_segments(page.lines, page.width):
        line, text = segment.lines[0], segment.text
        key = fold_to_alphanumeric(text)
        is_adjacent = previous_line is not None and (
            abs(previous_line.font_size - line.font_size) < 0.3
            and 0 < line.top - previous_line.top < 1.9 * line.font_size
        )
        follows_heading = (
            previous_line is not None
            and bool(match_cue(previous_line.text))
            and len(previous_line.text) < 14
        )
        if (
            remaining_title
            and line.font_size > 11
            and key
            and remaining_title.startswith(key[:-1] or key)
        ):
            label = (
                "title" if remaining_title == title_key else "title+" if is_adjacent else "subtitle"
            )
            remaining_title = remaining_title[len(key) :]
        elif label.startswith(("title", "subtitle")) and is_adjacent and line.font_size > 13:
            label, remaining_title = "title+", ""  # The record's title may differ from the page's.
        elif remaining_title:
            label = "other"
        elif segment.cue in ("abstract", "keywords") and not has_body:
            label = segment.cue
        elif len(key) > 25 and (key[10:35] in abstract_key or key[-25:] in abstract_key):
            label = "abstract"
        elif (
            label in ("abstract", "keywords")
            and (follows_heading or is_adjacent)
            and not segment.cue
        ):
            pass
        elif has_body or has_abstract or segment.cue == "introduction":
            label = "other" if segment.cue == "notice" else "body"
        elif _CONTACT_PATTERN.search(text) and not re.search("Univ|Inst|Dep", text):
            label = "contact"
        elif segment.cue or "Editor" in text or (label == "other" and is_adjacent):
            label = "other"
        elif len(segment.lines) > 2 or (re.match(r"1\.?\s+[A-Z]", text) and line.is_bold):
            label = "body"
        else:
            words = set(re.findall("[a-z]+", " ".join(extract_words(text))))
            label = "author" if words & families else "affiliation"
        has_abstract, has_body = has_abstract or label == "abstract", has_body or label == "body"
        previous_line = segment.lines[-1]
        for line in segment.lines:
            yield LabelledLine(line, label, _label_characters(line, label, record))


def _label_characters(line: TextLine, label: str, record: Record) -> str | None:
    """Return the token labels of a `line` of a publisher's page; None if they are unknown."""
    if not record["complete_affiliations"] or label not in ("author", "affiliation"):
        return None
    labels = ["O" if label == "author" else "a"] * len(line.text)
    if label == "author":
        for match in re.finditer(r"(?!and\b)\b[^\W\d](?:(?! and\b)[^\d,*†])*", line.text):
            labels[match.start() : match.end()] = "N" + "n" * (len(match[0]) - 1)
    for start, end in line.superscript_ranges:
        labels[start:end] = ("M" if label == "author" else "K") * (end - start)
        if label == "affiliation" and end < len(labels):
            labels[end + (line.text[end] == " ")] = "A"
    return "".join(labels)


def lay_out_header(fields: Sequence[tuple[str, str]], content: Content) -> LabelledPage:
    """Return a page with the lines of a GROBID header, in a random design."""
    design = ArticleDesign(content)
    page, previous_label = design.page, ""
    styles = {
        "title": design.title_style,
        "author": design.name_style,
        "affiliation": design.affiliation_style,
        "contact": design.affiliation_style,
        "abstract": replace(design.body_style, size=design.body_style.size * 0.95),
    }
    styles["keywords"] = styles["abstract"]
    page.page_height = 1200
    rows = _split_rows(fields)
    for index, (text, label) in enumerate(rows):
        style = styles.get(label, design.note_style)
        flags = [" "] * len(text)
        if label in ("author", "affiliation"):
            for match in _MARK_PATTERN.finditer(text if label == "author" else text[:3]):
                flags[match.start() : match.end()] = "^" * len(match[0])
        page.top += content.choose(4, 10, 18) * (label != previous_label)
        width = min(0.45 * style.size * len(text), page.width)
        is_wrapped = index + 1 < len(rows) and rows[index + 1][1] == label and len(text) > 45
        width = page.width if is_wrapped and label == "abstract" else width
        left = page.left + (page.width - width) / 2 * (style.alignment == "centre")
        line_label = "title+" if label == previous_label == "title" else label
        page.add_line(Text(text, "", "".join(flags)), line_label, style, left, width)
        page.top += style.size * style.leading
        previous_label = label
    page.lines = [line._replace(token_labels=None) for line in page.lines]
    page.page_height = max(842, page.top + 60)
    add_body(design, "", has_columns=content.is_drawn(0.5))
    return page


def _split_rows(fields: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """Return the text and the label of each line of `fields`."""
    rows: list[tuple[str, set[str]]] = [("", set())]
    for tag, text in fields:
        label = _LABELS_BY_TAG.get(tag, "other")
        # The corpus has lost the line break at the end of many fields.
        if tag and rows[-1][1] - {"other"} and label not in (*rows[-1][1], "contact"):
            rows.append(("", set()))
        for index, part in enumerate(text.split("\n")):
            if index:
                rows.append(("", set()))
            rows[-1] = (rows[-1][0] + part, rows[-1][1] | ({label} if part.strip() else set()))
    labelled_rows = []
    for text, labels in rows:
        if text := " ".join(text.split()):
            label = min(labels, key=_LABEL_PRIORITY.index)
            if label == "other" and (match := match_cue(text)):
                label = match.lastgroup if match.lastgroup in ("abstract", "keywords") else label
            label = "contact" if label == "other" and "orrespond" in text else label
            labelled_rows.append((text, label))
    return labelled_rows[:70]
