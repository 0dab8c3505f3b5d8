"""Helpers that convert a small collection and run `refld serve` on it."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

from rdflib import Graph, Namespace, URIRef
from support.pdf_builder import Paragraph, generate_prose, make_entries, make_heading, typeset_pdf

from refld import Settings, convert_to_file

BASE_URI = "https://papers.example/data/"
SWRC = Namespace("http://swrc.ontoware.org/ontology#")
CITES = URIRef("http://purl.org/spar/biro/references")
TIDES = (
    "Roe, J., & Okoro, T. (2004). Tides of the northern shelf. Journal of Coastal Research, "
    "7(2), 467-486."
)
DUNES = "Poe, A. (1999). Dunes in motion and the grasses that hold them. Leeds: Millrace Press."
REEFS = (
    "Lindqvist, B., & Marchetti, C. (2011). Mapping cold reefs by sonar. In Proceedings of the "
    "Ninth Conference on Marine Surveying, pp. 12-19."
)
HTML_REFERENCE = (
    "Quiller, D. (2015). On <script>alert(1)</script> in harbour logs. Journal of Port History, "
    "3(1), 5-9."
)
PEAT = "Yardley, M. (1987). Peat cores of the upland moors. Soil Review, 21(4), 301-322."
TIDES_EXTERNAL_URI = "https://catalogue.example/tides"
CATALOGUE = f"""
@prefix dc: <http://purl.org/dc/elements/1.1/> .
@prefix foaf: <http://xmlns.com/foaf/0.1/> .
@prefix swrc: <{SWRC}> .
<{TIDES_EXTERNAL_URI}> a swrc:Article ; dc:title "Tides of the Northern Shelf" ; swrc:year "2004" ;
    swrc:journal "Journal of Coastal Research" ; swrc:volume "7" ; swrc:pages "467-486" ;
    dc:creator <https://catalogue.example/roe>, <https://catalogue.example/okoro> .
<https://catalogue.example/roe> foaf:name "Jane Roe" .
<https://catalogue.example/okoro> foaf:name "Tom Okoro" .
"""


def make_citing_pdf(title, byline, references):
    """Return a PDF with `title`, `byline`, in-text citations and `references`."""
    front_matter = [
        Paragraph(title, size=17, bold=True, wide=True),
        Paragraph(byline, size=12, wide=True),
    ]
    citing_paragraph = Paragraph(
        "The shelf has been measured before [1], and so have its shores [2, 3]."
    )
    body = [
        make_heading("1 Introduction"),
        citing_paragraph,
        *generate_prose(3),
        make_heading("References"),
    ]
    return typeset_pdf([*front_matter, *body, *make_entries(references, "[{}] ")])


def write_collection(directory):
    """Write two papers, a corrupt PDF and a catalogue to `directory`; return the output path."""
    papers = directory / "papers"
    papers.mkdir()
    (papers / "silt.pdf").write_bytes(
        make_citing_pdf(
            "Silt in Tidal Creeks",
            "Ada Fenwick and Tom Okoro",
            [TIDES, DUNES, REEFS, HTML_REFERENCE],
        )
    )
    (papers / "moss.pdf").write_bytes(
        make_citing_pdf(
            "Moss on Sea Walls", "Ruth Calloway", [TIDES.replace("&", "and"), PEAT, REEFS]
        )
    )
    (papers / "torn.pdf").write_bytes(b"%PDF-1.4 and no more")
    (directory / "catalogue.ttl").write_text(CATALOGUE)
    return directory / "out.ttl"


def convert_collection(output, **options):
    """Convert the collection next to `output`, and return the written graph."""
    link = (str(output.parent / "catalogue.ttl"),)
    settings = Settings(base=BASE_URI, link=link, contexts=True, jobs=1)
    convert_to_file([str(output.parent / "papers")], output, settings, **options)
    return Graph().parse(output)


@contextmanager
def run_server(output, *options, **environment):
    """Serve `output` on a free loopback port, and yield (base URL, startup stderr)."""
    command = [sys.executable, "-m", "refld", "serve", str(output), "--port", "0", *options]
    env = os.environ | environment
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env) as process:
        try:
            stderr_text = ""
            for line in process.stderr:
                stderr_text += line
                if match := re.match(r"Serving at (\S+)/", line):
                    break
            assert match, stderr_text
            yield match[1], stderr_text
        finally:
            process.terminate()


def find_reference_uri(graph, substring):
    """Return the smallest URI of a reference in `graph` whose text contains `substring`."""
    reference_texts = graph.subject_objects(URIRef("http://purl.org/spar/c4o/hasContent"))
    return min(
        str(uri)
        for uri, text in reference_texts
        if substring in text and (uri, CITES, None) in graph
    )


def find_work_uri(graph, substring):
    """Return the URI of the work cited by the reference that contains `substring`."""
    return str(graph.value(URIRef(find_reference_uri(graph, substring)), CITES))


def get_uri_path(uri):
    """Return the path component of `uri`."""
    return urlsplit(str(uri)).path
