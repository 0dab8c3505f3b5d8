"""One small collection and its server, which the browser tests share."""

from contextlib import contextmanager
from html import escape

from rdflib import DC, Graph, Literal, URIRef
from support.web_server import (
    CATALOGUE,
    DUNES,
    PEAT,
    REEFS,
    TIDES,
    convert_collection,
    find_reference_uri,
    find_work_uri,
    get_uri_path,
    run_server,
)

from refld.review import get_decisions_path

SALT = "Kouchak, A., & Metall, I. G. (2013). Salt and labour in the delta. Paris: Galimard."
GEESE = (
    "Gupta, R., Kirchgäßner, G., & Moe, B. (2013). Geese of the estuary. Bird Study, 60(1), 1-9. "
    "doi:10.1234/geese.2013 PMID: 23456789"
)
PAPERS = {
    "silt": ("Silt in Tidal Creeks", [TIDES, DUNES, REEFS, SALT, GEESE]),
    "moss": ("Moss on Sea Walls", [TIDES.replace("&", "and"), PEAT, "Ibid., p. 305.", "Ibid."]),
    "kelp": ("Kelp after Storms", [TIDES.replace("467-486", "pp. 467-486"), REEFS]),
}


def write_article(path, title, references, sentences=()):
    """Write a JATS article whose `sentences` cite its first reference at their `{}`."""
    marker = '<xref ref-type="bibr" rid="r0">1</xref>'
    body = "".join(f"<p>{sentence.format(marker)}</p>" for sentence in sentences)
    items = "".join(
        f'<ref id="r{index}"><mixed-citation>{escape(text)}</mixed-citation></ref>'
        for index, text in enumerate(references)
    )
    path.write_text(
        f"<article><front><article-meta><title-group><article-title>{title}</article-title>"
        '</title-group><contrib-group><contrib contrib-type="author"><name><surname>Fenwick'
        "</surname><given-names>Ada</given-names></name></contrib></contrib-group></article-meta>"
        f"</front><body><sec><title>Introduction</title>{body}</sec></body>"
        f"<back><ref-list>{items}</ref-list></back></article>",
        encoding="utf-8",
    )


def write_site_collection(directory):
    """Write `PAPERS` and a catalogue to `directory`, and return the output path."""
    (directory / "papers").mkdir()
    sentences = [f"In 201{digit} the shelf was measured again.{{}}" for digit in range(5)]
    for name, (title, references) in PAPERS.items():
        write_article(directory / f"papers/{name}.xml", title, references, sentences)
    (directory / "catalogue.ttl").write_text(CATALOGUE)
    return directory / "out.ttl"


class Site:
    """The collection at `output_path`, which is served at `url`."""

    def __init__(self, output_path, url):
        self.output_path, self.url = output_path, url
        self.decisions_path = get_decisions_path(output_path)
        self.graph, self._is_modified = Graph().parse(output_path), False

    def convert(self, **options):
        """Apply the decisions, and return the new graph."""
        self.graph, self._is_modified = convert_collection(self.output_path, **options), True
        return self.graph

    def reset_decisions(self):
        self.decisions_path.write_text("")
        if self._is_modified:
            self.convert()
            self._is_modified = False

    def get_work(self, substring):
        """Return the paper whose title is `substring`, or the work of a reference with it."""
        paper = self.graph.value(None, DC.title, Literal(substring))
        return paper or URIRef(find_work_uri(self.graph, substring))

    def open_path(self, page, path):
        """Open `path` once the server has loaded the current output."""
        page.goto(self.url + path)
        while page.get_by_text("A newer version of the graph is loading").count():
            page.reload()

    def open_work(self, page, substring):
        self.open_path(page, get_uri_path(self.get_work(substring)))

    def open_reference(self, page, substring):
        self.open_path(page, get_uri_path(find_reference_uri(self.graph, substring)))


@contextmanager
def run_site(directory, write_collection=write_site_collection):
    """Convert and serve what `write_collection` writes to `directory`."""
    output_path = write_collection(directory)
    convert_collection(output_path)
    with run_server(output_path, "--query-seconds", "4", "--rate", "1000") as (url, _):
        yield Site(output_path, url)
