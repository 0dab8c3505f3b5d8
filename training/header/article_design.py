"""The page size, the styles and the notices that the parts of a generated article share."""

from dataclasses import replace

from training.header.bylines import Paragraphs
from training.header.content import Content
from training.header.typesetting import LabelledPage, Style


class ArticleDesign:
    """The randomly drawn design of one article, and the page that is being filled."""

    def __init__(self, content: Content) -> None:
        self.content = content
        choose, uniform = content.choose, content.random.uniform
        width, height = choose((595, 842), (612, 792), (612, 792), (440, 666), (482, 720))
        margin = width * uniform(0.07, 0.2)
        self.page = LabelledPage(width, height, margin, width - 2 * margin, uniform(25, 90))
        self.is_manuscript = content.is_drawn(0.1)
        size = choose(11, 12) if self.is_manuscript else choose(9, 9.5, 10, 10, 10, 10.5, 11, 12)
        leading = choose(1.2, 1.7, 2.2) if self.is_manuscript else uniform(1.12, 1.35)
        if content.language in ("zh", "ja", "ko", "ar"):
            leading = uniform(1.25, 1.8)
        self.body_style = Style(size, False, choose("justify", "justify", "left"), leading)
        alignment = choose(*("left", "centre") * 10, "right")

        def draw_style(scales: tuple[float, ...], bold_probability: float) -> Style:
            return Style(
                size * (1 if self.is_manuscript else choose(*scales)),
                content.is_drawn(bold_probability),
                alignment,
                leading if self.is_manuscript else uniform(1.1, 1.4),
                choose("Roman", "Roman", "Roman", "Italic", "Sans"),
            )

        self.title_style = draw_style((1, 1.1, 1.2, 1.3, 1.4, 1.44, 1.6, 1.7, 1.8, 2, 2.4, 3), 0.65)
        self.name_style = draw_style((0.85, 0.9, 1, 1, 1, 1.1, 1.2, 1.2, 1.3), 0.3)
        if self.name_style.size > self.title_style.size:
            self.name_style = replace(self.name_style, size=self.title_style.size)
        self.affiliation_style = draw_style((0.7, 0.8, 0.8, 0.9, 0.9, 1), 0.02)
        if content.is_drawn(0.27):
            is_bold = self.name_style.is_bold and content.is_drawn(0.4)
            self.affiliation_style = replace(self.name_style, is_bold=is_bold)
        self.note_style = Style(size * choose(0.7, 0.8, 0.9), leading=1.18)
        self.heading_style = replace(
            draw_style((0.9, 1, 1, 1.2), 0.8), alignment=choose("left", alignment)
        )
        self.notes: Paragraphs = []
        self.journal = content.sample_journal()

    def sample_notice(self, title: str) -> tuple[str, str]:
        """Return a paragraph that is neither body text nor a field, and its label."""
        content = self.content
        notice_type = content.choose("notice", "notice", "contact", "contact", "citation", "real")
        if notice_type == "contact":
            return content.choose("", "* ", "*", "† ") + content.sample_phrase("contact"), "contact"
        if notice_type == "citation":
            prefix = content.choose("Citation: ", "How to cite this article: ", "To cite: ", "", "")
            citation = content.fill_template("{w} A, {w} B ({y}). # {j} {n}({n}): {n}-{n}.")
            return prefix + citation.replace("#", f"{title}."), "other"
        if notice_type == "real":
            return content.sample_field(
                content.choose("copyright", "submission", "funding")
            ), "other"
        return content.sample_phrase("notice"), "other"

    def sample_serial_line(self) -> str:
        """Return a line with a serial's name and numbering."""
        if self.content.is_drawn(0.35):
            return self.journal + self.content.fill_template(" {y}, {n}:{n}")
        return self.content.sample_phrase("serial")
