"""Builds the authors of a paper, with their affiliations and ORCIDs."""

from collections.abc import Sequence

from msgspec.structs import replace

from refld.extraction.header.affiliations import assign_affiliations
from refld.extraction.header.byline import BylineItem
from refld.extraction.header.doubts import MIN_PROBABILITY, describe_doubt
from refld.extraction.header.names import parse_names, select_names
from refld.extraction.header.orcids import assign_orcids
from refld.extraction.header.pages import HeaderPage
from refld.extraction.header.vocabulary import classify_word
from refld.extraction.layout.blocks import has_same_font_size
from refld.records.layout import OrcidLink
from refld.records.works import Affiliation, AgentName, NameSplitter

_MIN_UNUSUAL_NAME_PROBABILITY = 0.9
_MIN_OVERFLOWING_NAME_COUNT = 40


def build_authors(
    items: list[BylineItem],
    title_page: HeaderPage,
    orcid_links: Sequence[OrcidLink],
    script: str,
    split_names: NameSplitter,
    self_citation: str | None,
    warnings: list[str],
) -> tuple[AgentName, ...]:
    """Return the authors among `items`, and append to `warnings` what is left out."""
    probabilities = {
        id(line): segment.probability
        for segment in title_page.get_segments("author")
        for line in segment.lines
    }
    candidates = select_names(items, "author", script)
    best_line = max(
        (name.cell.line for name in candidates),
        key=lambda line: probabilities[id(line)],
        default=None,
    )
    names = []
    for name in candidates:
        # A byline has one font, so another font needs more evidence, as do common words.
        line = name.cell.line
        is_other_font = best_line and not (
            has_same_font_size(line, best_line) and line.is_bold == best_line.is_bold
        )
        is_unusual = is_other_font or all(
            classify_word(each.text) == "common" for each in name.tokens
        )
        min_probability = _MIN_UNUSUAL_NAME_PROBABILITY if is_unusual else MIN_PROBABILITY
        if (
            name.tokens[0].probability < MIN_PROBABILITY
            or probabilities[id(line)] < min_probability
        ):
            warnings.append(describe_doubt("name of an author", name.text))
        else:
            names.append(name)
    if len(names) >= _MIN_OVERFLOWING_NAME_COUNT and not title_page.get_segments(
        "abstract", "body", "affiliation"
    ):
        warnings.append("the list of authors fills the page, so it may be incomplete")
    affiliations = assign_affiliations(names, items)
    orcids, unassigned_orcids = assign_orcids(names, title_page.page, orcid_links)
    warnings += [
        f"the ORCID {orcid} has no certain author, so it was left out"
        for orcid in sorted(unassigned_orcids)
    ]
    people = parse_names([name.text for name in names], split_names, self_citation)
    return tuple(
        replace(person, orcid=orcids.get(index), affiliations=tuple(map(Affiliation, texts)))
        for index, (person, texts) in enumerate(zip(people, affiliations, strict=True))
    )
