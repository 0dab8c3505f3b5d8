"""Generates titles and subtitles."""

from dataclasses import replace

from refld.extraction.header.language import LANGUAGES_BY_WORD
from training.header.content import Content
from training.header.typesetting import LabelledPage, Style, make_text


def add_title(page: LabelledPage, content: Content, style: Style, gap: float = 0) -> str:
    """Add a title, which may have a subtitle or a note mark, to `page`, and return it."""
    letter_case = content.choose("recorded", "recorded", "recorded", "title", "title", "upper")

    def set_case(text: str) -> str:
        if letter_case == "title":
            return " ".join(
                word if word in LANGUAGES_BY_WORD else word[0].upper() + word[1:]
                for word in text.split()
            )
        return text.upper() if letter_case == "upper" else text

    title = content.sample_title()
    if content.is_drawn(0.09):
        title = content.fill_template(
            content.choose(
                "{t}",
                "{t} {t}",
                title.partition(":")[0].replace("{", ""),
                "The {t}",
                "{p} and the {t}",
                "{t} of {t}",
            )
        )
    title, subtitle = set_case(title), ""
    if content.is_drawn(0.14):
        title, subtitle = title.partition(": ")[::2]
        subtitle = subtitle or content.sample_title()[:110].strip()
        if content.is_drawn(0.15):
            subtitle = f"{content.sample_full_name()} {subtitle.partition(' ')[2]}".strip()
    elif content.is_drawn(0.3):
        title = title.replace(": ", ":\n")
    text = make_text(title)
    if content.is_drawn(0.12):
        text += make_text(content.choose(*"*∗⋆†1"), is_superscript=True)
    left, width = page.left, page.width
    page.width *= content.choose(1, 1, 1, 0.85, 0.7)
    page.left += {"centre": 0.5, "right": 1}.get(style.alignment, 0) * (width - page.width)
    page.add_paragraph(text, "title", style, gap)
    if subtitle:
        is_bold = style.is_bold and content.is_drawn(0.5)
        size = max(
            style.size * content.choose(0.5, 0.62, 0.7, 0.8, 0.9, 1), min(style.size - 1, 11)
        )
        is_bold = is_bold and size < style.size
        subtitle_style = replace(style, size=size, is_bold=is_bold)
        subtitle = subtitle[0].upper() + subtitle[1:]
        page.add_paragraph(subtitle, "subtitle", subtitle_style, content.choose(0, 3, 8))
    page.left, page.width = left, width
    if content.is_drawn(0.3) and not page.embedded_title:
        page.embedded_title = f"{title} {subtitle}"
    return f"{title} {subtitle}".replace("\n", " ").strip()
