"""Generates reference lists, with their headings, markers and irregularities."""

import re

from refld.extraction.bibliography.line_tagger import LineLabel
from training.layout.body import BodyWriter

_NUMBER_TEMPLATES = (
    ("[{}] ",) * 6
    + ("{}. ",) * 6
    + ("{} ", "{} ", "({}) ", "{}) ", "{}.", "{}", "[{}]\t", "{}.\t", "{}\t", "{}- ")
)
INDENTS = (0.8, 1, 1.5, 1.5, 2, 2.5, 3, 3.6)
_NUMBERED_PARTS = ("vol.", "Part", "Chap.", "no.", "version", "Bd.", "p.")
_YEAR_PATTERN = re.compile(r"\(?\b((?:19|20)\d\d[a-z]?)\b\)?[.,:]?")


def add_list(writer: BodyWriter, *, is_continuation: bool = False) -> None:
    """Add a list; with `is_continuation`, a further section of the previous one."""
    random, sampler = writer.random, writer.sampler
    count = random.choice([1, 2, 3, 4, 5, 7, 9, 12, 15, 20, 25, 30, 45])
    template = random.choices(
        ["", random.choice(_NUMBER_TEMPLATES), "key", random.choice(["• ", "- ", "* "])],
        [54, 40, 4, 2],
    )[0]
    is_numbered = "{" in template
    first_number = random.randint(2, 150) if writer.draw(0.05) else 1
    if is_continuation:
        writer.is_in_list = True
        if writer.draw(0.4):
            writer.add_heading(sampler.sample_phrase("list_heading"), label=LineLabel.HEADING)
        else:
            prefix = random.choice(["", "", "6.2. ", "b) ", "II. "])
            writer.add_paragraph(
                prefix + sampler.sample_phrase("subheading"),
                scale=writer.list_scale * random.choice([1, 1.1]),
                is_bold=writer.draw(0.7),
                space_before=1.5,
            )
    elif count < 5 or writer.draw(0.7 if is_numbered else 0.88):
        heading = (
            sampler.sample_phrase("list_heading")
            if count < 5 or writer.draw(0.97)
            else sampler.sample_words(2)
        )
        prefix = random.choice(["7 ", "5. ", "VI. "]) * writer.draw(0.15)
        writer.add_heading(
            prefix + heading,
            label=LineLabel.HEADING,
            **({"space_before": 0} if writer.draw(0.1) else {}),
        )
        writer.is_in_list = True
        if writer.draw(0.3 if writer.has_body_above_list else 0.02):
            writer.add_paragraph("", starts_column=True)
        if writer.draw(0.04):
            writer.add_paragraph(sampler.sample_phrase("list_preamble"), space_before=0.5)
    elif is_numbered and "[" not in template:
        first_number, writer.max_note_count = 1, 0
        if writer.draw(0.4):  # as in physics journals
            template, count = "{} ", max(count, 12)
    indent = random.choice(INDENTS)
    shape = random.choices(["hanging", "flush", "indented"], [60, 32, 8])[0]
    style = {
        "label": LineLabel.START,
        "scale": writer.list_scale,
        "leading": random.choice([1, 1, 0.6]),
        "first_indent": indent * (shape == "indented"),
        "other_indent": indent * (shape == "hanging"),
        "space_before": random.choice(
            [0, 0, 0.3, 0.6, 1.2] if shape == "flush" else [0, 0, 0, 0.2, 0.5, 1.2]
        ),
    }
    writer.is_in_list = True
    if not template and count > 3 and writer.draw(0.04):
        _add_grouped_entries(writer, count, style)
    else:
        texts = _sample_entries(writer, count, is_numbered)
        if is_numbered and count < 13 and writer.draw(0.06):
            texts = [
                " ".join(
                    template.format(number) * (number > 1) + text
                    for number, text in enumerate(texts, 1)
                )
            ]
            first_number = 1
        _add_entries(writer, texts, template, first_number, style)
    writer.is_in_list = False


def _sample_entries(writer: BodyWriter, count: int, is_numbered: bool) -> list[str]:
    random, sampler = writer.random, writer.sampler
    references = sampler.sample_references(count)
    if writer.draw(0.2 if is_numbered else 0.75):
        references.sort(key=lambda reference: "".join(reference).lower())
    dash = sampler.sample_phrase("same_author") if writer.draw(0.6) else "\0"
    dash_rate, link_rate, short_rate, compound_rate = (
        random.choice([0] * 5 + [rate]) for rate in (0.3, 0.7, 0.35, 0.35)
    )
    link_separator, strips_period = random.choice("  \n"), writer.draw(0.12)
    texts = []
    for authors, rest in references:
        if authors and texts and writer.draw(dash_rate):
            authors = dash
        elif authors and writer.draw(0.004):
            authors = sampler.format_names(random.choice([15, 40, 250]))
        text = (
            sampler.sample_phrase("short_entry")
            if writer.draw(short_rate) and count > 3
            else authors + rest
        )
        text = text.rstrip(".,;: ") if strips_period else re.sub("[,;:]$", ".", text)
        if writer.draw(link_rate):
            text += link_separator + sampler.sample_phrase("link")
        if is_numbered and texts and writer.draw(compound_rate):
            if writer.draw(0.3):
                text = sampler.sample_phrase("remark")
            elif writer.draw(0.5):  # a translation
                text += "\n" + sampler.format_names(2) + sampler.sample_references(1)[0][1]
            else:
                text = (
                    text.rstrip(".")
                    + ";"
                    + link_separator
                    + "".join(sampler.sample_references(1)[0])
                )
        texts.append(text)
    return texts


def _add_entries(
    writer: BodyWriter, texts: list[str], template: str, first_number: int, style: dict
) -> None:
    random, sampler = writer.random, writer.sampler
    subheading_rate = 0.12 * writer.draw(0.08)
    is_raised, is_right_aligned = template.strip() == "{}" and writer.draw(0.5), writer.draw(0.5)
    has_marker_lines = writer.typesetter.is_plain and writer.draw(0.03)
    is_irregular = writer.draw(0.1)  # set by hand in a word processor
    false_marker_rate = 0.3 * writer.draw(0.15)
    for number, text in enumerate(texts, first_number):
        entry_style = dict(style)
        if "{" in template and writer.draw(false_marker_rate):
            false_marker = template.format(max(number + random.randint(-1, 3), 1))
            text += sampler.fill_template(f" {random.choice(_NUMBERED_PARTS)}\n{false_marker}{{w}}")
        if writer.draw(subheading_rate):
            writer.add_paragraph(
                sampler.sample_phrase("subheading"),
                scale=style["scale"] * random.choice([1, 1, 1.1]),
                is_bold=writer.draw(0.6),
                space_before=1,
            )
        marker = template.format(number)
        if template == "key":
            marker = (
                f"[{text[:3]}{random.randint(10, 99)}] "
                if is_right_aligned
                else sampler.fill_template("[{n}, {y}] ")
            )
        elif "{" in template and writer.draw(0.01):
            if writer.draw(0.4) and number > first_number:
                continue
            marker = ""
        if "{" in template and is_right_aligned and number < 10 < len(texts):
            entry_style["first_indent"] += 0.5
        if text[0] == "\0":  # a drawn rule leaves only an indent
            text = text[1:].lstrip(" ." if writer.draw(0.5) else " ")
            entry_style["first_indent"] += 0 if marker else 3
        if is_irregular and writer.draw(0.12):
            entry_style[random.choice(["space_before", "other_indent", "first_indent"])] = (
                random.choice([0, 0, 1.2])
            )
        if number == first_number:
            entry_style["space_before"] = random.choice([0, 0.5, 1, 1.5])
        marker = marker.strip() + "\n" if has_marker_lines and marker else marker
        writer.add_paragraph(
            marker + text.replace("\0", ""),
            superscript_length=len(marker.strip()) * is_raised,
            **entry_style,
        )


def _add_grouped_entries(writer: BodyWriter, count: int, style: dict) -> None:
    indent = writer.random.choice([0, 1.5, 3])
    for index, (_, rest) in enumerate(writer.sampler.sample_references(count)):
        if not index or writer.draw(0.65):
            names = writer.sampler.format_names(writer.random.choice([1, 1, 2, 3]))
            writer.add_paragraph(
                names.rstrip(",:"), **style | {"label": LineLabel.AUTHOR, "first_indent": 0}
            )
        title = _YEAR_PATTERN.sub("", rest).lstrip(".,: ")
        writer.add_paragraph(
            writer.sampler.fill_template("{y} ") + title,
            **style | {"first_indent": indent, "other_indent": indent * 1.7, "space_before": 0},
        )
