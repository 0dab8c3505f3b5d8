"""A dataset as an rdflib graph."""

import pyoxigraph
from rdflib import Graph, Literal, URIRef

from refld.rdf.terms import PREFIXES, XSD
from refld.rdf.write import iter_triples
from refld.records.dataset import Dataset


def build_graph(dataset: Dataset) -> Graph:
    """Return `dataset` as the graph that parsing any of its RDF outputs would give."""
    graph = Graph(bind_namespaces="none")
    for prefix, namespace in PREFIXES.items():
        graph.bind(prefix, namespace)
    terms = _TermCache()
    # `Graph.addN` would check the type of every term again.
    graph.store.addN(
        (terms[triple.subject], terms[triple.predicate], terms[triple.object], graph)
        for triple in iter_triples(dataset)
    )
    return graph


class _TermCache(dict[object, URIRef | Literal]):
    def __missing__(self, term: pyoxigraph.NamedNode | pyoxigraph.Literal) -> URIRef | Literal:
        if isinstance(term, pyoxigraph.NamedNode):
            self[term] = URIRef(term.value)
        else:
            datatype = None if term.datatype == XSD.string else term.datatype.value
            self[term] = Literal(term.value, datatype=datatype)
        return self[term]
