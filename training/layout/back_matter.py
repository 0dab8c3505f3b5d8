"""Generates what follows a reference list and is easily mistaken for a part of it."""

from training.layout.body import BodyWriter
from training.layout.reference_lists import INDENTS


def add_back_matter(writer: BodyWriter) -> None:
    """Add one random section, such as an appendix, a biography or a checklist."""
    random, sampler = writer.random, writer.sampler
    style = {
        "scale": random.choice([writer.list_scale] * 3 + [0.8, 1]),
        "space_before": random.choice([0.4, 1, 1, 2, 3]),
    }
    match random.choices(
        [
            "section",
            "appendix",
            "biography",
            "notice",
            "checklist",
            "float",
            "list",
            "front",
            "notes",
        ],
        [6, 1.5, 5, 5, 2, 2, 2, 2, 0.6],
    )[0]:
        case "section":
            writer.add_heading(sampler.sample_phrase("back_heading"))
            if writer.draw(0.5):
                writer.add_lines("annex", random.randint(3, 25))
            else:
                writer.add_prose(2)
        case "appendix":
            writer.add_heading(
                sampler.sample_phrase("appendix_heading"),
                scale=random.choice([1.1, 1.2, 1.4]),
                is_bold=True,
            )
            writer.add_paragraph(sampler.sample_sentence(), space_before=0.5)
            bullet = random.choice(["• ", "- ", ""])
            for _ in range(random.randint(3, 14)):
                writer.add_paragraph(
                    bullet + sampler.sample_phrase("appendix_item"),
                    first_indent=1.5,
                    other_indent=2.5,
                    space_before=0.6,
                )
        case "biography":
            for _ in range(random.randint(1, 3)):
                text = sampler.sample_phrase("biography")
                writer.add_paragraph(
                    text.replace(", ", "\n") if len(text) < 130 and writer.draw(0.5) else text,
                    **style,
                )
        case "notice":
            writer.add_paragraph(
                sampler.sample_phrase("notice"), is_centred=writer.draw(0.2), **style
            )
        case "checklist":
            writer.add_heading(sampler.sample_phrase("checklist_heading"))
            for number in range(1, random.randint(2, 6)):
                writer.add_paragraph(
                    f"{number}. {sampler.sample_phrase('question')}", other_indent=1.5
                )
                for letter in "abc"[: random.randrange(4)]:
                    writer.add_paragraph(
                        f"({letter}) {sampler.sample_phrase('question')}",
                        first_indent=1.5,
                        other_indent=3,
                    )
        case "float":
            writer.add_float()
        case "list":
            heading = sampler.sample_phrase("other_list_heading")
            writer.add_heading(
                heading,
                starts_page=heading[0] != "A" or writer.draw(0.4),
                scale=random.choice([1.2, 1.4]),
            )
            style["space_before"] = random.choice([0, 0, 0.5, 1.2])
            style["other_indent"] = random.choice([0, 0, *INDENTS])
            for reference in sampler.sample_references(random.randint(3, 12)):
                writer.add_paragraph("".join(reference), **style)
        case "front":
            writer.add_lines(
                "front", random.randint(2, 15), **style | {"starts_page": writer.draw(0.5)}
            )
        case "notes":
            writer.add_endnotes()


def add_series(writer: BodyWriter) -> None:
    """Add a publisher's list of the other titles in a series."""
    random, sampler = writer.random, writer.sampler
    writer.add_heading(sampler.sample_words(3), starts_page=writer.draw(0.7), is_bold=True)
    template = sampler.sample_phrase("series_entry", is_filled=False)
    style = {
        "other_indent": random.choice([0, 0, *INDENTS]),
        "space_before": random.choice([0, 0.6]),
    }
    if writer.draw(0.5):
        writer.add_paragraph(sampler.sample_phrase("subheading"), is_bold=True, space_before=1)
    last_number = random.randint(15, 200)
    for number in range(last_number, last_number - random.randint(4, 15), -1):
        writer.add_paragraph(sampler.fill_template(template.replace("#", str(number))), **style)
