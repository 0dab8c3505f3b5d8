"""The RDF vocabularies that refld writes, as terms for reading its graphs."""

from functools import lru_cache
from urllib.parse import quote

from pyoxigraph import NamedNode

PREFIXES = {
    "bibo": "http://purl.org/ontology/bibo/",
    "biro": "http://purl.org/spar/biro/",
    "c4o": "http://purl.org/spar/c4o/",
    "cito": "http://purl.org/spar/cito/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcterms": "http://purl.org/dc/terms/",
    "fabio": "http://purl.org/spar/fabio/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "frbr": "http://purl.org/vocab/frbr/core#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "refld": "https://refld.example/vocab#",
    "swc": "http://data.semanticweb.org/ns/swc/ontology#",
    "swrc": "http://swrc.ontoware.org/ontology#",
    "void": "http://rdfs.org/ns/void#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}


class RdfVocabulary:
    """A namespace whose attributes are cached terms: `RdfVocabulary("dc").title`."""

    def __init__(self, prefix: str) -> None:
        self.namespace = PREFIXES[prefix]

    def __getattr__(self, name: str) -> NamedNode:
        term = vars(self)[name] = NamedNode(self.namespace + name)
        return term


BIBO, BIRO, C4O, CITO = map(RdfVocabulary, ("bibo", "biro", "c4o", "cito"))
DC, DCTERMS, FABIO, FOAF, FRBR = map(RdfVocabulary, ("dc", "dcterms", "fabio", "foaf", "frbr"))
OWL, RDF, RDFS, REFLD = map(RdfVocabulary, ("owl", "rdf", "rdfs", "refld"))
SWC, SWRC, VOID, XSD = map(RdfVocabulary, ("swc", "swrc", "void", "xsd"))


@lru_cache(maxsize=4096)
def create_membership_property(position: int) -> NamedNode:
    """Return the `rdf:Seq` membership property for the 1-based `position`."""
    return NamedNode(f"{RDF.namespace}_{position}")


def parse_external_uri(uri: str) -> NamedNode | None:
    """Return `uri` with invalid characters percent-encoded, or None if it is not an IRI."""
    for candidate in (uri, quote(uri.strip(), safe="%/:?#@!$&'()*+,;=", errors="replace")):
        try:
            return NamedNode(candidate)
        except ValueError:
            continue
    return None
