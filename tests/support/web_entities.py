"""A collection with namesakes, affiliations, conference series and a volume."""

from html import escape

from rdflib import DC, FOAF, Literal, URIRef
from support.volumes import make_edited_book
from support.web_server import CATALOGUE, REEFS, TIDES, find_work_uri

IS_PART_OF = URIRef("http://data.semanticweb.org/ns/swc/ontology#isPartOf")
ABSTRACT = "We follow silt through three creeks over ten years."
HARBOUR = "Department of Tides, Harbour University, Leith, UK"
ORCIDS = {"Ada": "0000-0002-1825-0097", "Ruth": "0000-0001-5109-3700"}
REFERENCES = [
    TIDES,
    REEFS,
    "Lindqvist, B. (2012). Sonar beneath the ice. In Proceedings of the Tenth Conference on Marine "
    "Surveying, pp. 40-47.",
    "Lindqvist, B. (2015). Gulls as surveyors. In Proceedings of the Workshop on Seabird Tracking, "
    "pp. 3-9.",
    "Rowe, J. (2006). Currents off the headland. Shoreline Studies, 9(1), 11-30.",
    "Roux, J. (2008). Eddies behind breakwaters. Jetty Review, 2(1), 1-12.",
    "Wang, Y., & Adler, P. (2001). Lichens of the quay. Journal of Coastal Research, 4(1), 1-9.",
    "Wang, Y., & Baptiste, L. (2003). Barnacles on pilings. J. Coast. Res., 6(3), 50-61.",
    "Meyer, P., & Fenn, B. (2005). Otters of the weir. Mammal Notes, 3(1), 1-8.",
    "Meyer, P., & Ives, C. (2006). Herons at dusk. Bird Study, 3(2), 9-20.",
    "Poe, A. (1999). Dunes in motion. Leeds: Millrace Press.",
    "Orr, C. (2003). Pebbles of the east coast. Leeds: The Millrace Press.",
    "Nash, D. (2004). Cliffs and their birds. York: Lantern House.",
    "Moe, B. (2002). Shingle and sand. Leeds: Weir Books.",
]
ARTICLES = {
    "Silt in Tidal Creeks": ("Ada", "Fenwick", HARBOUR, REFERENCES),
    "Moss on Sea Walls": (
        "Ada",
        "Fenwick",
        "University of Miami, Coral Gables, USA",
        [REEFS, "Fenwick, A. (2020). Silt in Tidal Creeks. Estuary Letters, 1(1), 1-9."],
    ),
    "Kelp after Storms": ("Ruth", "Calloway", "Miami University, Oxford, USA", [REEFS]),
    "Crabs at Low Water": ("Tom", "Okoro", "Harbour Univ., Leith, UK", [TIDES]),
}


def write_entity_collection(directory, *, has_volume=True):
    """Write `ARTICLES`, a volume and a catalogue to `directory`, and return the output path."""
    (directory / "papers").mkdir()
    for title, (given, family, affiliation, references) in ARTICLES.items():
        items = "".join(
            f'<ref id="r{index}"><mixed-citation>{escape(text)}</mixed-citation></ref>'
            for index, text in enumerate(references)
        )
        (directory / f"papers/{title}.xml").write_text(
            "<article><front><journal-meta><journal-title>Estuary Letters</journal-title>"
            f"</journal-meta><article-meta><title-group><article-title>{title}</article-title>"
            '</title-group><contrib-group><contrib contrib-type="author">'
            f'<contrib-id contrib-id-type="orcid">{ORCIDS.get(given, "")}</contrib-id>'
            f"<name><surname>{family}"
            f"</surname><given-names>{given}</given-names></name><aff>{affiliation}</aff></contrib>"
            "</contrib-group><pub-date><year>2020</year></pub-date>"
            f"<abstract><p>{ABSTRACT}</p></abstract><kwd-group><kwd>sediment</kwd><kwd>tidal flats"
            "</kwd></kwd-group></article-meta></front><body><sec><title>Methods</title><p>The "
            "samples were analysed using the method described previously "
            '[<xref ref-type="bibr" rid="r0">1</xref>].</p></sec></body>'
            f"<back><ref-list>{items}</ref-list></back></article>"
        )
    if has_volume:
        (directory / "papers/volume.pdf").write_bytes(make_edited_book())
    (directory / "catalogue.ttl").write_text(CATALOGUE)
    return directory / "out.ttl"


def find_author(graph, substring, family_prefix=""):
    """Return the author with `family_prefix` of the work whose reference has `substring`."""
    authors = graph.objects(URIRef(find_work_uri(graph, substring)), DC.creator)
    (author,) = (a for a in authors if graph.value(a, FOAF.familyName).startswith(family_prefix))
    return author


def find_related_node(graph, substring, predicate=IS_PART_OF):
    """Return the object of `predicate` for the work whose reference has `substring`."""
    (node,) = graph.objects(URIRef(find_work_uri(graph, substring)), predicate)
    return node


def find_named_node(graph, name):
    """Return the only person or organisation called `name`."""
    (node,) = graph.subjects(FOAF.name, Literal(name))
    return node
