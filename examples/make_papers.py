"""Typesets the example papers. Every person, work and journal in them is invented.

PYTHONPATH=tests python examples/make_papers.py
"""

from pathlib import Path

from support.pdf_builder import Text, entries, heading, prose, typeset

OUTPUT_DIRECTORY = Path(__file__).parent / "papers"


def build_front_matter(title, byline):
    """Return the text blocks of `title` and `byline`."""
    return [Text(title, size=17, bold=True, wide=True), Text(byline, size=12, wide=True, before=6)]


def render_numbered_paper():
    """Return a two-column PDF with numbered references."""
    references = [
        "M. Okonkwo and L. Brandt. Linking the tide tables of small harbours. Journal of Coastal "
        "Informatics, 12(3):201-219, 2014. doi:10.5555/jci.2014.0312",
        "P. Varga, S. Lindqvist, and H. Tanaka. A vocabulary for harbour records. In Proceedings "
        "of the 9th International Conference on Maritime Data, pages 44-58. Quayside Press, 2016.",
        "R. de Wit. Ledgers as Graphs. Quayside Press, Rotterdam, 2011.",
        "A. Fenwick. Matching ship names across three centuries. PhD thesis, University of "
        "Northaven, 2018.",
        "J. Marchetti and M. Okonkwo. What the toll keeper left out. In Workshop on Historical "
        "Linked Data, pages 7-12, 2019.",
    ]
    first_paragraph = Text(
        "Tide tables were the first harbour records to be linked [1]. A shared vocabulary came "
        "soon after [2], and ledgers have long been read as graphs [3]. Ship names remain hard "
        "to match [4, 5]."
    )
    body = [heading("1 Introduction"), first_paragraph, *prose(5), heading("References")]
    title = build_front_matter(
        "Publishing Harbour Ledgers as Linked Data", "Ines Corvino and Tom Okoro"
    )
    return typeset([*title, *body, *entries(references, "[{}] ")], columns=2)


def render_author_year_paper():
    """Return a PDF with author-year references."""
    references = [
        "Bellamy, K., & Oyelaran, F. (2020). Salt, silt and shipping lanes. Estuary Research, "
        "41(2), 88-104.",
        "Corvino, I., & Okoro, T. (2021). Publishing harbour ledgers as linked data. Journal of "
        "Coastal Informatics, 19(1), 1-14.",
        "de Wit, R. (2011). Ledgers as graphs. Rotterdam: Quayside Press.",
        "Okonkwo, M., & Brandt, L. (2014). Linking the tide tables of small harbours. Journal of "
        "Coastal Informatics, 12(3), 201-219.",
        "Varga, P., Lindqvist, S., & Tanaka, H. (2016). A vocabulary for harbour records. In "
        "Proceedings of the 9th International Conference on Maritime Data (pp. 44-58).",
    ]
    first_paragraph = Text(
        "Silt moves shipping lanes within a generation (Bellamy & Oyelaran, 2020). Okonkwo and "
        "Brandt (2014) showed how tide tables record this, and others have published the ledgers "
        "(Corvino & Okoro, 2021; de Wit, 2011) in a common form (Varga et al., 2016)."
    )
    body = [heading("Introduction"), first_paragraph, *prose(6, seed=1), heading("References")]
    title = build_front_matter(
        "Two Centuries of Silt in the Northaven Estuary", "Karen Bellamy and Yusuf Demir"
    )
    return typeset([*title, *body, *entries(references)], head="Silt in the Northaven Estuary")


def render_footnoted_paper():
    """Return a PDF that cites in footnotes."""
    notes = (
        "^{1} Ruth de Wit, Ledgers as Graphs (Rotterdam: Quayside Press, 2011), 34.",
        "^{2} Ibid., 51.",
        '^{3} See Mary Okonkwo and Lukas Brandt, "Linking the Tide Tables of Small Harbours," '
        "Journal of Coastal Informatics 12, no. 3 (2014): 201-219.",
        "^{4} Edith Stanhope, The Toll Keepers of Northaven (Leeds: Millrace Press, 1987), 12.",
        "^{5} de Wit, Ledgers as Graphs, 77.",
    )
    first_paragraph = Text(
        "A ledger is a list of meetings between ships and clerks.^{1} It says little about those "
        "who paid nothing.^{2} The tide tables fill some of the gaps,^{3} and the keepers' own "
        "diaries fill others.^{4} Neither was written to be counted.^{5}",
        notes=notes,
    )
    title = build_front_matter("The Toll Keeper as an Author", "Helen Norcross")
    return typeset([*title, Text("", before=10), first_paragraph, *prose(4, seed=2)])


if __name__ == "__main__":
    (OUTPUT_DIRECTORY / "harbour-ledgers.pdf").write_bytes(render_numbered_paper())
    (OUTPUT_DIRECTORY / "estuary-silt.pdf").write_bytes(render_author_year_paper())
    (OUTPUT_DIRECTORY / "toll-keeper.pdf").write_bytes(render_footnoted_paper())
