"""Generates documents with reference lists and with what is easily mistaken for them."""

from refld.extraction.bibliography.line_tagger import LineLabel
from refld.records.layout import TextLine
from training.layout.back_matter import add_back_matter, add_series
from training.layout.body import BodyWriter
from training.layout.reference_lists import add_list
from training.layout.texts import TextSampler


def generate_document(sampler: TextSampler) -> tuple[list[TextLine], list[LineLabel], int]:
    """Return the lines, labels and page count of a document with the texts of `sampler`."""
    writer = BodyWriter(sampler)
    random, typesetter = writer.random, writer.typesetter
    if writer.draw(0.15):
        typesetter.page = 1
        writer.add_lines("front", random.randint(5, 40))
    if writer.draw(0.12):
        writer.add_table()
    has_list = writer.draw(0.6 if writer.max_note_count > 2 else 0.95)
    for _ in range(random.choice([1] * 7 + [2, 3])):
        writer.add_prose(random.choice([0, 1, 1, 2, 4]) + writer.max_note_count)
        if writer.draw(0.12 if has_list else 0.4):
            writer.add_endnotes()
        if writer.draw(0.25):
            writer.add_heading(random.choice(["Acknowledgements", "Funding", "Author details"]))
            writer.add_lines(random.choice(["acknowledgement", "front"]), random.randint(1, 8))
        if has_list:
            add_list(writer)
            while writer.draw(0.1):
                add_list(writer, is_continuation=True)
            for _ in range(random.randint(3, 20) * writer.draw(0.01)):  # abstracts, say
                writer.add_paragraph(sampler.sample_phrase("list_heading"), label=LineLabel.HEADING)
                writer.add_paragraph(
                    "".join(sampler.sample_references(1)[0]), label=LineLabel.START
                )
            for _ in range(random.choice([0, 1, 1, 2, 3])):
                add_back_matter(writer)
    if writer.draw(0.08):
        add_series(writer)
    writer.add_column_end()
    page_count = typesetter.page + random.choice([0, 0, 0, 1, 5, 30] if has_list else [0, 5, 20])
    return typesetter.lines, _resolve_interruptions(typesetter.labels), page_count


def _resolve_interruptions(labels: list[LineLabel]) -> list[LineLabel]:
    """Return `labels` with each interruption of a list labelled by what follows it."""
    resolved, following = list(labels), LineLabel.OUTSIDE
    for index in reversed(range(len(labels))):
        if labels[index] is not LineLabel.BETWEEN_ENTRIES:
            following = labels[index]
        elif following is LineLabel.CONTINUATION:
            resolved[index] = LineLabel.WITHIN_ENTRY
        elif following is LineLabel.OUTSIDE:
            resolved[index] = LineLabel.OUTSIDE
    return resolved
