"""Generates the body of a document: headings, prose, notes, floats and running headers."""

from refld.extraction.bibliography.line_tagger import LineLabel
from training.layout.texts import LANGUAGE_WEIGHTS, RIGHT_TO_LEFT_LANGUAGES, TextSampler
from training.layout.typesetter import Paragraph, Typesetter


class BodyWriter:
    """Typesets the texts of `sampler` in a random language and style."""

    def __init__(self, sampler: TextSampler) -> None:
        self.sampler, self.random = sampler, sampler.random
        random = self.random
        sampler.language = random.choices(list(LANGUAGE_WEIGHTS), list(LANGUAGE_WEIGHTS.values()))[
            0
        ]
        self.typesetter = Typesetter(
            random, is_right_to_left=sampler.language in RIGHT_TO_LEFT_LANGUAGES
        )
        self.typesetter.on_column_end = self.add_column_end
        self.typesetter.on_column_start = self._add_column_start
        self._heading_style = {
            "scale": random.choice([1, 1, 1.1, 1.2, 1.4, 0.9]),
            "is_bold": random.random() < 0.75,
            "is_centred": random.random() < 0.25,
            "space_before": random.choice([0.5, 1, 1.5, 2.5]),
        }
        self._has_capital_headings = random.random() < 0.3
        self._body_style = random.choice([{"first_indent": 1.5}, {"space_before": 0.7}, {}])
        self._note_template = random.choice(["{} ", "{} ", "{}", "{}. ", "{}) ", "{}\t"])
        self._note_style = {
            "scale": random.choice([0.75, 0.8, 0.85, 0.9, 1]),
            "leading": 0.6,
            "space_before": random.choice([0, 0, 0.4]),
        } | random.choice([{}, {"first_indent": 1.5}, {"other_indent": 1.2}])
        self._has_raised_note_markers = random.random() < 0.55
        self._note_number = random.choice([0, 0, random.randrange(120)])
        self.max_note_count = random.choice([0, 0, 0, 0, 2, 5, 12])
        self._has_running_header = random.random() < 0.4  # one that the detector misses
        self.has_body_above_list = random.random() < 0.2
        self.list_scale = random.choice([1, 1, 1, 0.9, 0.9, 0.8, 0.75])
        self.is_in_list = False

    def draw(self, probability: float) -> bool:
        """Return True with `probability`."""
        return self.random.random() < probability

    def add_paragraph(self, text: str, **style) -> None:
        """Add `text` with the `Paragraph` fields `style`, by default as no part of an entry."""
        label = LineLabel.BETWEEN_ENTRIES if self.is_in_list else LineLabel.OUTSIDE
        self.typesetter.add_paragraph(Paragraph(text, **{"label": label} | style))

    def add_heading(self, text: str, **style) -> None:
        """Add `text` in the document's heading style."""
        text = text.upper() if self._has_capital_headings else text
        self.add_paragraph(text, **self._heading_style | {"starts_page": self.draw(0.2)} | style)

    def add_lines(self, zone_name: str, count: int, **style) -> None:
        """Add `count` consecutive corpus lines of the zone `zone_name`."""
        self.add_paragraph(
            "\n".join(self.sampler.sample_zone_lines(zone_name, count)),
            **{"space_before": 0.7} | style,
        )

    def add_prose(self, paragraph_count: int, **style) -> None:
        """Add `paragraph_count` paragraphs of body text."""
        sampler = self.sampler
        for _ in range(paragraph_count):
            if sampler.language == "en" and self.draw(0.85):
                text = " ".join(sampler.sample_zone_lines("body", self.random.randint(2, 8)))
            else:
                text = " ".join(sampler.sample_sentence() for _ in range(self.random.randint(1, 5)))
            self.add_paragraph(text, **self._body_style | style)

    def _add_notes(self, count: int, **style) -> None:
        for index in range(count):
            self._note_number += 1
            marker = self._note_template.format(self._note_number)
            self.add_paragraph(
                marker + self.sampler.sample_note(),
                superscript_length=len(marker.strip()) * self._has_raised_note_markers,
                **self._note_style | style | ({} if index else {"space_before": 1.5}),
            )

    def add_column_end(self) -> None:
        """Add the footnotes and the running footer of a column."""
        if self.max_note_count and (not self.is_in_list or self.draw(0.1)):
            if self.draw(0.15):  # the rest of a note from the previous page
                self.add_paragraph(
                    self.sampler.sample_note()[20:], **self._note_style | {"space_before": 2}
                )
            self._add_notes(self.random.randint(1, 2 if self.is_in_list else self.max_note_count))
        if self._has_running_header and self.draw(0.4):
            self._add_running_header(space_before=self.random.choice([0.5, 2, 2, 4]))

    def _add_column_start(self) -> None:
        if self._has_running_header and (not self.typesetter.column or self.draw(0.3)):
            self._add_running_header(space_after=self.random.choice([0.8, 1.5, 2, 3]))
        if self.is_in_list and self.has_body_above_list and self.typesetter.column:
            self.has_body_above_list = False
            self.add_prose(self.random.randint(1, 6), scale=self.list_scale * 1.2)
            self.add_paragraph("", space_after=self.random.choice([2, 4]))
        elif self.is_in_list and self.draw(0.06):
            self.add_float()

    def _add_running_header(self, **style) -> None:
        random, sampler = self.random, self.sampler
        texts = [
            random.choice(sampler.zone_lines["headnote"])
            if self.draw(0.5)
            else sampler.sample_phrase("running_header")
            for _ in range(random.choice([1, 1, 1, 2, 3]))
        ]
        style |= {"scale": random.choice([0.6, 0.75, 0.8, 0.9, 1]), "is_centred": self.draw(0.4)}
        self.add_paragraph("\n".join(texts), is_bold=self.draw(0.15), **style)

    def add_endnotes(self) -> None:
        """Add a section of notes, which replaces the footnotes."""
        self.add_heading(self.sampler.sample_phrase("notes_heading"))
        self._note_number, self.max_note_count = 0, 0
        template = self._note_template
        if self.draw(0.25):
            self._note_template, self._has_raised_note_markers = "[{}] ", False
        self._add_notes(self.random.randint(2, 25), leading=1)
        self._note_template = template

    def add_float(self) -> None:
        """Add captions, some with a table."""
        for _ in range(self.random.choice([1, 1, 3])):
            self.add_paragraph(
                self.sampler.sample_phrase("caption"),
                scale=self.random.choice([0.8, 0.9, 1]),
                space_before=3,
            )
            if self.draw(0.4):
                self.add_table()

    def add_table(self) -> None:
        """Add a table with its heading."""
        sampler = self.sampler
        self.add_paragraph(
            sampler.sample_phrase("table_heading"), is_bold=self.draw(0.5), space_before=1
        )
        rows = [sampler.sample_phrase("table_row") for _ in range(self.random.randint(3, 16))]
        rows = [row for row in rows if row.count("\t") == rows[0].count("\t")] * 2
        self.add_paragraph("\n".join(rows), scale=self.random.choice([0.8, 0.9, 1]))
