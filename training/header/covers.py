"""Generates title pages of theses, reports and books, cover sheets, and tables of contents."""

from dataclasses import replace

from training.header.bylines import Byline
from training.header.content import Content
from training.header.titles import add_title
from training.header.typesetting import LabelledPage, Style, join_texts, make_text

_THESIS_ORDERS = (
    "institution title thesis degree by author advisor date",
    "title by author thesis degree institution date",
    "title by author thesis degree advisor institution date",
    "institution thesis title by author degree advisor date",
    "institution author title thesis degree advisor date",
    "title thesis degree institution by author date",
    "thesis title author institution advisor date",
    "thesis title author date",
    "institution thesis degree by author title advisor date",
    "institution thesis degree degree by author title degree advisor",
    "institution degree thesis degree degree by author date title advisor",
)
_REPORT_ORDERS = (
    "title authors affiliation report date",
    "report title authors date institution",
    "institution report title by authors date",
    "authors title report date",
    "report institution authors title report",
    "report report title authors date",
    "title authors report",
    "title authors",
    "title editors report date",
    "title report date",
)


def generate_title_page(content: Content) -> LabelledPage:
    """Return the title page of a thesis, a report or a book."""
    choose, page = content.choose, LabelledPage(left=85, width=425, top=content.choose(50, 90, 160))
    orders = _THESIS_ORDERS if content.is_drawn(0.6) else _REPORT_ORDERS
    is_flat = content.is_drawn(0.15)
    size, alignment = choose(10, 11, 12, 12, 14), choose(*("centre",) * 6, "left", "left", "right")

    def draw_style(*scales: float) -> Style:
        scale = 1 if is_flat else choose(*scales)
        return Style(size * scale, content.is_drawn(0.3), alignment, choose(1.2, 1.2, 1.5, 2))

    def set_case(text: str) -> str:
        return text.upper() if content.is_drawn(0.25) else text

    text_style, name_style, prefix = (
        replace(draw_style(1), is_bold=False),
        draw_style(1, 1, 1.2, 1.5, 1.8),
        "",
    )
    for part in choose(*orders).split():
        gap = choose(12, 20, 30, 45, 70)
        if part == "title":
            style = replace(draw_style(1.2, 1.5, 1.7, 2, 2.4), is_bold=content.is_drawn(0.7))
            if content.is_drawn(0.08):
                heading = choose("Title:", "Titre :", "Thema:", "Título:", "Тема:")
                page.add_paragraph(heading, "other", text_style, gap)
                gap = 0
            add_title(page, content, style, gap)
        elif part == "by" and content.is_drawn(0.3):
            prefix = content.sample_phrase("by") + " "
        elif part == "by" and content.is_drawn(0.75):
            page.add_paragraph(content.sample_phrase("by"), "other", text_style, gap)
        elif part in ("author", "authors", "editors"):
            byline = Byline(content, 1 if part == "author" else choose(None, None, None, 9, 14))
            names = (
                join_texts(byline.names, "\n") if content.is_drawn(0.5) else byline.format_names()
            )
            if part == "editors":
                prefix = content.sample_phrase("editor") + choose(" ", "\n")
            label = "editor" if part == "editors" else "author"
            style = replace(name_style, alignment="right") if content.is_drawn(0.1) else name_style
            page.add_paragraph(
                make_text(prefix) + names, label, style, choose(6, gap, gap, 2 * gap + 90)
            )
        elif part == "advisor":
            page.top += gap
            for _ in range(choose(1, 1, 2)):
                text = make_text(content.sample_phrase("advisor") + choose(" ", " ", "\t", "\n"))
                for name in Byline(content, choose(1, 1, 1, 2, 3)).names:
                    rank = choose("", "", "Prof. ", "Prof. Dr. ", "Dr. ", "Professor ")
                    suffix = content.fill_template(
                        choose("", "", "", ", Ph.D.", ", {o}", ", Chair")
                    )
                    text += make_text(rank) + name + suffix + "\n"
                page.add_paragraph(text, "advisor", text_style)
        elif part in ("institution", "affiliation"):
            style = draw_style(1, 1, 1.2, 1.6) if part == "institution" else text_style
            units = [content.sample_phrase("organisation"), content.sample_phrase("faculty")]
            text = make_text(set_case("\n".join(units[: choose(1, 2)][:: choose(1, -1)])), "A")
            page.add_paragraph(text, "affiliation", style, gap)
        elif part == "date":
            text = content.fill_template(choose("{d}", "{y}", "{c}, {y}", "{c}\n{d}", "© {p}, {y}"))
            page.add_paragraph(text, "other", text_style, gap)
        elif part != "by":
            text = set_case(content.sample_phrase(part))
            style = (
                draw_style(1, 1.2, 1.6, 2) if len(text) < 25 and part != "degree" else text_style
            )
            if content.is_drawn(0.5):
                words = text.split(" ")
                text = (
                    "".join(word + choose(*"    \n") for word in words) if len(words) > 6 else text
                )
            page.add_paragraph(text, "other", style, gap)
    return page


def generate_cover_sheet(content: Content) -> LabelledPage:
    """Return the sheet that a repository or an archive puts before a paper."""
    choose, page = content.choose, LabelledPage(top=content.choose(40, 80, 200))
    style = Style(choose(9, 10, 11))
    is_flat = content.is_drawn(0.3)
    for _ in range(0 if is_flat else choose(0, 1, 2, 3)):
        text = choose(
            "{o}", "{j}", "www.{w}.info", "{w} Research Online", "{t}", "Volume {n}\tArticle {n}"
        )
        heading_style = Style(choose(10, 12, 16, 20), content.is_drawn(0.5))
        page.add_paragraph(content.fill_template(text), "other", heading_style, 10)
    title = content.sample_title()
    if content.is_drawn(0.9):
        title_style = style if is_flat else Style(choose(12, 14, 18), content.is_drawn(0.6))
        title, byline = (
            add_title(page, content, title_style, 40),
            Byline(content, choose(1, 1, 2, 3, 4)),
        )
        names = byline.format_names()
        if is_flat:
            names = make_text(choose("Author(s): ", "Authors: ", "by ", "")) + names
        elif content.is_drawn(0.6):
            people = [content.sample_person() for _ in byline.names]
            names = join_texts(
                (make_text(f"{family}, {given}", "N") for given, family in people), "; "
            )
        page.add_paragraph(names, "author", style if is_flat else Style(12), 0 if is_flat else 6)
    for _ in range(choose(3, 5, 7)):
        if content.is_drawn(0.25):
            heading = choose("Recommended Citation", "To cite this version:", "Suggested Citation:")
            citation = choose("{p}, {p} ({y})", "{w}, {w} ; {w}, {w} ; {w}, {w} ; {o} (Ed.)")
            citation = content.fill_template(citation + ". # {j}, {n}({n}), {n}-{n}.")
            page.add_paragraph(heading, "other", replace(style, is_bold=content.is_drawn(0.7)), 20)
            page.add_paragraph(citation.replace("#", title), "other", style)
        terms_style = replace(style, is_bold=content.is_drawn(0.15))
        page.add_paragraph(
            content.sample_phrase("terms"), "other", terms_style, choose(0, 4, 12, 30)
        )
    if content.is_drawn(0.5):
        page.top, page.width = max(page.top, choose(480, 560, 650)), choose(230, 475)
        heading = choose(
            "Terms of use:", "Nutzungsbedingungen:", "General rights", "Take down policy"
        )
        page.add_paragraph(heading, "other", Style(8, True))
        for _ in range(choose(1, 2, 3)):
            page.add_paragraph(content.sample_prose(choose(1, 3, 5)), "other", Style(8))
    return page


def generate_contents_page(content: Content) -> LabelledPage:
    """Return a table of contents, or the list of an editorial board."""
    choose, page = content.choose, LabelledPage()
    style = Style(
        choose(7, 10, 12, 14), alignment=choose("left", "left", "centre"), leading=choose(1.2, 1.7)
    )
    heading_style = Style(style.size * choose(1, 1.4, 2), True, choose("left", "centre"))
    page.add_paragraph(content.sample_phrase("contents"), "other", heading_style, 20)
    entry = choose(
        "{n} {t} . . . . . . . . {n}",
        "{n}.{n} {t}\t{n}",
        "{t} {t}\t{n}\n{p}",
        "{p}, {o}",
        "{p}, Professor, {o}",
    )
    for _ in range(choose(6, 12, 20, 35)):
        if content.is_drawn(0.08):
            page.add_paragraph(content.fill_template("{t}").upper(), "other", heading_style, 10)
        page.add_paragraph(content.fill_template(entry), "other", style, style.size / 4)
    return page
