"""The triples for a paper's citations, references and in-text citations."""

from collections import Counter
from collections.abc import Iterator

from msgspec import json

from refld.rdf.turtle import format_description, format_literal, format_nodes
from refld.records.dataset import (
    CITATION_SUFFIX,
    SENTENCE_SUFFIX,
    CitingPaper,
    build_mention_suffixes,
)
from refld.records.references import Mention, Reference

CITO_PROPERTIES = {
    "background": "cito:obtainsBackgroundFrom",
    "method": "cito:usesMethodIn",
    "result": "cito:discusses",
    "positive": "cito:agreesWith",
    "negative": "cito:disagreesWith",
}


def list_citation_statements(citing_paper: CitingPaper) -> list[str]:
    """Return the statements that make a publication the citing paper `citing_paper`."""
    statements = ["a refld:Paper"]
    statements += (f"refld:checksum {format_literal(value)}" for value in citing_paper.checksums)
    if cited := format_nodes(citing_paper.cited_uris):
        references = format_nodes(citing_paper.reference_uris)
        statements += f"swrc:cite {cited}", f"cito:cites {cited}", f"frbr:part {references}"
    references_and_works = zip(citing_paper.paper.references, citing_paper.cited_uris, strict=True)
    statements += dict.fromkeys(
        f"{cito_property} <{cited_uri}>"
        for reference, cited_uri in references_and_works
        for mention in (reference.mentions if cited_uri else ())
        for cito_property in _list_cito_properties(mention)
    )
    return statements


def _list_cito_properties(mention: Mention) -> list[str]:
    """Return the CiTO property for each sure label of `mention` that has one."""
    labels = mention.labels.sure_labels if mention.labels else ()
    return [CITO_PROPERTIES[label] for label in labels if label in CITO_PROPERTIES]


def iter_reference_descriptions(citing_paper: CitingPaper) -> Iterator[str]:
    """Yield the description of each reference of `citing_paper` and of its in-text citations."""
    mention_counts: Counter[str] = Counter()
    first_reference_uris: dict[str, str] = {}
    references = citing_paper.paper.references
    rows = zip(references, citing_paper.reference_uris, citing_paper.cited_uris, strict=True)
    for position, (reference, uri, cited_uri) in enumerate(rows, 1):
        if uri and cited_uri:
            yield _describe_reference(uri, reference, position, cited_uri)
            if reference.mentions:
                mention_counts[cited_uri] += len(reference.mentions)
                first_reference_uris.setdefault(cited_uri, uri)
                yield from _iter_mention_descriptions(uri, reference)
    for cited_uri, count in mention_counts.items():
        statements = (
            "a cito:Citation",
            f"cito:hasCitingEntity <{citing_paper.uri}>",
            f"cito:hasCitedEntity <{cited_uri}>",
            f"refld:mentionCount {count}",
        )
        yield format_description(first_reference_uris[cited_uri] + CITATION_SUFFIX, statements)


def _describe_reference(uri: str, reference: Reference, position: int, cited_uri: str) -> str:
    statements = [
        "a biro:BibliographicReference",
        f"c4o:hasContent {format_literal(reference.text)}",
        f"biro:references <{cited_uri}>",
        f"refld:position {position}",
        f"refld:confidence {reference.confidence:.3f}",
        f"refld:spans {format_literal(json.encode(reference.spans).decode())}",
    ]
    if reference.marker:
        statements.append(f"refld:marker {format_literal(reference.marker)}")
    if reference.page:
        statements.append(f"refld:page {reference.page}")
    if reference.in_note:
        statements.append("refld:inNote true")
    if reference.short_form:
        statements.append("refld:shortForm true")
    if count := len(reference.mentions):
        statements.append(f'c4o:hasInTextCitationFrequency "{count}"^^xsd:nonNegativeInteger')
    return format_description(uri, statements)


def _iter_mention_descriptions(reference_uri: str, reference: Reference) -> Iterator[str]:
    suffixes = build_mention_suffixes(reference.mentions)
    for mention, suffix in zip(reference.mentions, suffixes, strict=True):
        uri = reference_uri + suffix
        statements = [
            "a c4o:InTextReferencePointer",
            f"c4o:denotes <{reference_uri}>",
            f"c4o:hasContent {format_literal(mention.marker)}",
            f"c4o:hasContext <{uri}{SENTENCE_SUFFIX}>",
        ]
        statements += (f"refld:citationType {name}" for name in _list_cito_properties(mention))
        if mention.section:
            statements.append(f"refld:section {format_literal(mention.section)}")
        if mention.page:
            statements.append(f"refld:page {mention.page}")
        yield format_description(uri, statements)
        content = f"c4o:hasContent {format_literal(mention.sentence)}"
        yield format_description(uri + SENTENCE_SUFFIX, [content])
