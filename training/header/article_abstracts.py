"""Generates the abstract and the keywords of an article."""

from dataclasses import replace

from training.header.article_design import ArticleDesign
from training.header.typesetting import Style


def add_abstract(design: ArticleDesign, *, has_heading: bool = False) -> None:
    """Add an abstract, which may be omitted or lack a heading unless `has_heading` is true."""
    content, page = design.content, design.page
    if not has_heading and content.is_drawn(0.22 if content.language == "en" else 0.35):
        if content.is_drawn(0.2):  # an epigraph
            page.add_paragraph(f"“{content.sample_prose(1)}”", "body", design.note_style, 14)
            attribution = content.choose("— ", "–", "") + content.sample_full_name()
            page.add_paragraph(attribution, "body", replace(design.note_style, alignment="right"))
        if content.is_drawn(0.15):
            add_keywords(design, design.note_style)
        return
    has_heading = has_heading or content.is_drawn(0.8)
    scale = content.choose(0.85, 0.9, 0.9, 1, 1, 1.1) if has_heading else content.choose(0.8, 0.9)
    style = replace(
        design.body_style,
        size=design.body_style.size * (1 if design.is_manuscript else scale),
        is_bold=content.is_drawn(0.08),
        font=content.choose("Roman", "Roman", "Italic", "Sans"),
    )
    left, width, inset = page.left, page.width, content.choose(0, 0, 0.08) * page.width
    if has_heading and width > 400 and content.is_drawn(0.12):
        top, page.width = page.top, 0.28 * width
        page.add_paragraph(
            content.choose("a r t i c l e i n f o", "ARTICLE INFO"), "other", style, 16
        )
        for _ in range(content.choose(0, 2, 3)):
            page.add_paragraph(content.fill_template("Received {d}"), "other", design.note_style)
        page.add_paragraph("Keywords:", "keywords", design.note_style, 8)
        for _ in range(content.choose(3, 4, 6)):
            page.add_paragraph(content.fill_template("{t}"), "keywords", design.note_style)
        page.top, page.left, page.width = top, left + 0.33 * width, 0.67 * width
    else:
        page.left, page.width = left + inset, width - 2 * inset
    is_structured = content.language == "en" and content.is_drawn(0.2)
    paragraphs = [
        (content.sample_phrase("structure") + content.choose(": ", ": ", ". ", "\n"))
        * is_structured
        + content.sample_prose(
            content.choose(1, 2, 3) if is_structured else content.choose(2, 4, 6, 8)
        )
        for _ in range(4 if is_structured else content.choose(1, 1, 1, 1, 2, 3))
    ]
    if has_heading:
        _add_labelled_paragraph(
            design, "abstract", paragraphs.pop(0), style, content.choose(8, 16, 26)
        )
    else:
        page.top += content.choose(8, 16, 26)
    gap, indent = content.choose((0, 0), (0, 10), (4, 0), (8, 0))
    for paragraph in paragraphs:
        page.add_paragraph(paragraph, "abstract", replace(style, indent=indent), gap)
    if content.is_drawn(0.08):
        page.add_paragraph(
            content.fill_template("© {y} {w} B.V. All rights reserved."), "other", style
        )
    if page.width > 0.7 * width and content.is_drawn(0.55):
        add_keywords(design, replace(style, size=style.size * content.choose(1, 1, 1, 0.9)))
    if content.is_drawn(0.15):
        page.add_paragraph(
            content.sample_phrase("classification"), "other", style, content.choose(0, 8)
        )
    elif content.is_drawn(0.2):
        notice_style = content.choose(style, design.note_style)
        page.add_paragraph(
            *design.sample_notice(content.sample_title()), notice_style, content.choose(0, 4, 8)
        )
    page.left, page.width = left, width


def add_keywords(design: ArticleDesign, style: Style) -> None:
    """Add a list of keywords in `style`, with its heading."""
    content = design.content
    keywords = [content.sample_topic() for _ in range(content.choose(3, 4, 5, 6, 8, 10))]
    text = content.choose(", ", ", ", "; ", "; ", " · ", ". ").join(keywords)
    text = content.choose(text, text.lower(), text.title()) + content.choose("", ".")
    _add_labelled_paragraph(design, "keywords", text, style, content.choose(0, 6, 12))


def _add_labelled_paragraph(
    design: ArticleDesign, label: str, text: str, style: Style, gap: float
) -> None:
    """Add `text` with the heading for `label` above it or before it."""
    content, heading = design.content, design.content.sample_phrase(label)
    heading = heading.upper() if content.is_drawn(0.3) else heading
    if content.is_drawn(0.55 if label == "abstract" else 0.2):
        heading = " ".join(heading) if content.is_drawn(0.06) else heading
        design.page.add_paragraph(heading, label, design.heading_style, gap)
        design.page.add_paragraph(text, label, style, content.choose(0, 3, 8))
    else:
        separator = content.choose(": ", ": ", ". ", " ", "—", " – ")
        design.page.add_paragraph(heading + separator + text, label, style, gap)
