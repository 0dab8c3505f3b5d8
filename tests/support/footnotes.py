"""Builds pages with footnotes, and reads the citations that were found in them."""

from support.pdf_builder import Paragraph, generate_prose

WORKS = [
    "Edith Marlowe, Salt and Silver: Trade in the Fens (London: Avonside Press, 1994), 45.",
    "Ruth Okafor, “Who Paid for the Sluice?,” Rural Pasts 12, no. 2 (2001): 140–63.",
    "Thomas Pellow, Drains and Dykes (Ely: Fenland Books, 1961), 3.",
    "Simon Dacre, The Printed Strike (Oxford: Ridgeway, 1988), 12.",
    "Helen Voyle, Ink and Iron (Leeds: Aireside, 2008), 7.",
    "Ann Corrie, Quarry Voices (Bangor: Menai Press, 1999), 8.",
]
NUMBERED_WORKS = [(str(number), work) for number, work in enumerate(WORKS, 1)]
SENTENCE = "The river was dredged in most years, and the cost was shared among the parishes."


def get_note_citations(paper):
    return [
        (reference.marker, reference.text) for reference in paper.references if reference.in_note
    ]


def build_footnoted_paragraphs(notes, marker_template="^{{{}}} ", paragraph_count=3):
    """Return paragraphs with a callout for each (marker, text) in `notes`."""
    blocks = []
    for seed, (marker, note) in enumerate(notes):
        callout = Paragraph(
            f"{SENTENCE}^{{{marker}}}", notes=(marker_template.format(marker) + note,)
        )
        blocks += [callout, *generate_prose(paragraph_count, seed)]
    return blocks


def build_body_lines(top=100, line_count=20, size=10, left=60):
    return [(left, top + 1.3 * size * index, SENTENCE, size) for index in range(line_count)]
