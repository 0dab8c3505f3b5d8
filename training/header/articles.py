"""Generates the first pages of articles."""

from dataclasses import replace

from training.header.article_abstracts import add_abstract, add_keywords
from training.header.article_bodies import add_body
from training.header.article_design import ArticleDesign
from training.header.bylines import Byline
from training.header.content import NON_LATIN_LANGUAGES, Content
from training.header.titles import add_title
from training.header.typesetting import LabelledPage, Style, make_text

_SIDEBAR_HEADINGS = (
    *("Edited by:", "Reviewed by:", "*Correspondence:", "Specialty section:", "Citation:"),
    *("SUBJECT AREAS:", "Received", "OPEN ACCESS", "License", "Funding:", "Article history:"),
)


def generate_article_page(content: Content) -> LabelledPage:
    """Return the first page of an article."""
    design = ArticleDesign(content)
    page = design.page
    _add_masthead(design)
    has_sidebar = page.page_width > 500 and content.is_drawn(0.15)
    sidebar_index, sidebar_top = len(page.lines), page.top + content.choose(20, 120, 250)
    if has_sidebar:
        page.left, page.width = 190, page.page_width - 235
    language = content.language
    has_translation = content.is_drawn(0.5 if language in NON_LATIN_LANGUAGES else 0.35)
    has_translation = has_translation and language != "en"
    is_interleaved = has_translation and content.is_drawn(0.5)
    title = _add_title_and_byline(design, has_translation=is_interleaved or content.is_drawn(0.02))
    for _ in range(content.choose(0, 0, 0, 1, 1, 2, 3)):
        style = content.choose(design.affiliation_style, design.note_style)
        page.add_paragraph(*design.sample_notice(title), style, content.choose(0, 6, 10))
    has_columns = not has_sidebar and not design.is_manuscript and content.is_drawn(0.45)
    is_abstract_in_column = has_columns and not has_translation and content.is_drawn(0.4)
    if not is_abstract_in_column:
        add_abstract(design)
    if has_translation:
        content.language = "en"
        if not is_interleaved and content.is_drawn(0.7):
            design.title_style = replace(design.title_style, size=design.title_style.size * 0.9)
            _add_title_and_byline(design, has_translation=False)
        add_abstract(design)
        content.language = language
    add_body(design, title, has_columns, is_abstract_in_column)
    if has_sidebar:
        _add_sidebar(design, title, sidebar_top, content.choose(sidebar_index, sidebar_index, None))
    return page


def generate_inner_page(content: Content) -> LabelledPage:
    """Return a page without a title: the rest of an abstract, or body text."""
    design = ArticleDesign(content)
    page = design.page
    page.add_paragraph(content.sample_phrase("serial"), "other", design.note_style)
    if content.is_drawn(0.3):
        prose = content.sample_prose(content.choose(2, 4)).partition(" ")[2]
        page.add_paragraph(prose, "abstract", design.body_style, 20)
        add_keywords(design, design.body_style)
    elif content.is_drawn(0.4):
        add_abstract(design, has_heading=True)
    else:
        page.add_paragraph(content.sample_prose(5).partition(" ")[2], "body", design.body_style, 20)
    add_body(design, "", content.is_drawn(0.4), False)
    return page


def _add_masthead(design: ArticleDesign) -> None:
    content, page = design.content, design.page
    journal = design.journal
    parts = content.random.sample(
        ("serial", "serial", "serial", "journal", "journal", "section"),
        content.choose(0, 0, 1, 2, 3, 4),
    )
    for part in (*parts, *("genre",) * content.is_drawn(0.4)):
        style = replace(design.note_style, alignment=content.choose("left", "centre", "right"))
        if part == "serial":
            text = design.sample_serial_line()
        elif part == "journal":
            text = content.choose(journal, journal, journal.upper(), journal.split()[-1].lower())
            size = content.choose(8, 9, 10, 14, 18, 24, 30) if len(text) < 50 else 9
            style = replace(style, size=size, is_bold=content.is_drawn(0.5))
        else:
            text = content.sample_phrase("genre") if part == "genre" else content.sample_topic()
            text = text.upper() if part == "section" or content.is_drawn(0.4) else text
            text = " ".join(text) if text.isupper() and content.is_drawn(0.1) else text
            size = content.choose(
                8, 9, 10, 12, 14, 17, design.title_style.size * (part == "genre") or 9
            )
            style = Style(size, content.is_drawn(0.4), design.title_style.alignment, font="Sans")
        gap = content.choose(0, 0, 5, 15) + 10 * (part == "genre")
        if part == "genre" and content.is_drawn(0.15):
            style = design.title_style
        width = page.width
        page.width *= content.choose(1, 0.55) if part == "journal" else 1
        page.add_paragraph(text, "other", style, gap)
        page.width = width
    page.top += content.choose(-6, 4, 12, 20, 30, 50)


def _add_title_and_byline(design: ArticleDesign, *, has_translation: bool) -> str:
    content, page, language = design.content, design.page, design.content.language
    byline, gap = Byline(content), content.random.uniform(3, 28)
    is_byline_first = content.is_drawn(0.08 if language == "en" else 0.25)
    if is_byline_first and content.is_drawn(0.7):
        page.add_paragraph(byline.format_names(), "author", design.name_style)
        design.notes += byline.format_author_notes() if content.is_drawn(0.5) else []
    elif is_byline_first:
        design.notes += Byline(content, content.choose(1, 1, 2, 3)).add_to_page(
            page, design.name_style, design.affiliation_style
        )
    title = add_title(page, content, design.title_style, gap if is_byline_first else 8)
    if has_translation:
        content.language = "en" if language != "en" else content.choose("de", "es", "pt", "fr")
        size = design.title_style.size * content.choose(1, 1, 0.85, 0.75, 0.55)
        is_bold = design.title_style.is_bold and content.is_drawn(0.5)
        style = replace(design.title_style, size=max(size, 9), is_bold=is_bold)
        add_title(page, content, style, content.choose(0, 0, 5, 10, 16))
        content.language = language
    if content.is_drawn(0.04):
        text = content.choose(
            content.sample_phrase("genre"),
            content.fill_template("{w} Demo"),
            "Extended Abstract",
            "Anonymous submission",
        )
        page.add_paragraph(text, "other", design.affiliation_style, 6)
    page.top += gap
    if not is_byline_first and content.is_drawn(0.97):
        design.notes += byline.add_to_page(page, design.name_style, design.affiliation_style)
        if content.is_drawn(0.15 if language == "ru" else 0.01):
            text = make_text(content.sample_phrase("advisor") + " ") + Byline(content, 1).names[0]
            page.add_paragraph(text, "advisor", design.affiliation_style)
    return title


def _add_sidebar(design: ArticleDesign, title: str, top: float, line_index: int | None) -> None:
    content, page = design.content, design.page
    start, style = (
        len(page.lines),
        Style(content.choose(7, 8), alignment=content.choose("left", "right")),
    )
    page.left, page.width, page.top = 35, 140, top
    for heading in content.random.sample(_SIDEBAR_HEADINGS, content.choose(2, 4, 6)):
        label = "contact" if "Corr" in heading else "other"
        page.add_paragraph(heading, label, replace(style, is_bold=True), 8)
        if "by" in heading or "Corr" in heading:
            for _ in range(content.choose(1, 2)):
                template = "{p}\n{e}" if "Corr" in heading else "{p},\n{o}"
                page.add_paragraph(content.fill_template(template), label, style)
        elif "SUBJECT" in heading:
            page.add_paragraph(content.fill_template("{t}\n{t}\n{t}").upper(), label, style)
        else:
            page.add_paragraph(*design.sample_notice(title), style)
    if content.is_drawn(0.3):
        citation = "Citation: " + "; ".join(content.fill_template("{w}, A.") for _ in range(6))
        page.add_paragraph(f"{citation} {title}. {design.sample_serial_line()}", "other", style, 8)
    if content.is_drawn(0.15):
        design.heading_style = replace(style, is_bold=True)
        add_keywords(design, style)
    if content.is_drawn(0.2):
        page.top += 8
        for text, label in Byline(content).format_marked_affiliations():
            page.add_paragraph(text, label, style)
    if line_index is not None:
        page.lines[line_index:] = page.lines[start:] + page.lines[line_index:start]
