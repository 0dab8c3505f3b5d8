"""Generates the body text and the footnotes of an article's page."""

import re
from dataclasses import replace

from training.header.article_abstracts import add_abstract
from training.header.article_design import ArticleDesign
from training.header.typesetting import Style, make_text


def add_body(
    design: ArticleDesign, title: str, has_columns: bool, has_abstract: bool = False
) -> None:
    """Fill the page with body text and footnotes, after an abstract if `has_abstract`."""
    content, page = design.content, design.page
    left, width, top = page.left, page.width, page.top + content.choose(10, 20, 30)
    notes = design.notes + [
        (make_text(text), label)
        for text, label in (design.sample_notice(title) for _ in range(content.choose(0, 0, 1, 2)))
    ]
    for number in range(1, content.choose(1, 1, 1, 2, 4)):
        note = content.fill_template(
            content.choose(
                "{s}", "See {p}, {t} ({y}). {s}", "{s} {p}, {o}. {s}", "{p}, {t}, {c} {y}."
            )
        )
        notes.append((make_text(str(number), is_superscript=True) + " " + note, "body"))
    page.width = width / 2 - 8 if has_columns else width
    note_line_count = sum(len(text) * 4 // page.width + 1 for text, _ in notes)
    bottom = page.page_height - 60
    note_top = bottom - note_line_count * design.note_style.size * 1.2
    page.top = top
    if has_abstract:
        add_abstract(design)
    if content.is_drawn(0.72):
        heading = content.sample_phrase("introduction") if content.is_drawn(0.7) else None
        _add_heading(
            design,
            heading
            or content.choose(content.fill_template("{t}"), content.sample_title()[:60].strip()),
            1,
            note_top,
        )
    _add_paragraphs(design, note_top - 10)
    page.top = max(page.top, note_top) + 8
    for text, label in notes:
        page.add_paragraph(text, label, design.note_style, content.choose(0, 0, 0, 4))
    if has_columns:
        page.left, page.top = left + width / 2 + 8, top
        page.add_paragraph(
            content.sample_prose(3).partition(" ")[2], "body", design.body_style, 0, bottom
        )
        _add_paragraphs(design, bottom)
    page.left, page.width, page.top = left, width, bottom + 20
    if content.is_drawn(0.5):
        page.add_paragraph(design.sample_serial_line(), "other", design.note_style)


def _add_heading(design: ArticleDesign, text: str, number: int, bottom: float) -> None:
    content = design.content
    heading = content.choose(f"{number} ", f"{number}. ", "", "", "I" * number + ". ") + text
    heading = heading.upper() if content.is_drawn(0.3) else heading
    design.page.add_paragraph(heading, "body", design.heading_style, 10, bottom)
    design.page.top += 5


def _add_paragraphs(design: ArticleDesign, bottom: float) -> None:
    content, page = design.content, design.page
    gap, indent = content.choose((0, 12), (0, 12), (6, 0))
    while page.top < bottom - 15:
        text = content.sample_prose(content.choose(3, 5, 8, 10))
        text = re.sub(r"(?<=[a-z])\. ", lambda _: content.choose(". ", ". ", " [3]. "), text)
        page.add_paragraph(text, "body", replace(design.body_style, indent=indent), gap, bottom)
        if content.is_drawn(0.15):
            _add_heading(design, content.fill_template("{t}"), 2, bottom)
        elif content.is_drawn(0.08):  # a figure's labels, or the items of a list
            for _ in range(content.choose(1, 3, 5)):
                text = content.fill_template(
                    content.choose("{t}", "Figure {n}: {t}", "• {t}", "{n}\t{n}")
                )
                style = Style(content.choose(6, 8, 10), alignment=content.choose("left", "centre"))
                page.add_paragraph(text, "body", style, 6, bottom)
