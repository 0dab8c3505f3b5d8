"""Renders a module's templates for a cited work. Every value is an escaped RDF term."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from rdflib import XSD, Literal, URIRef

from refld.linking.catalogue import normalise_public_uri
from refld.linking.query_modules import IdentifierType, QueryModule, TextSearchSyntax
from refld.matching.similarity import FUNCTION_WORDS
from refld.records.works import Work

MAX_SEARCH_RESULTS = 100  # candidates for one search
_MAX_SEARCH_WORDS = 4
_WORD_PATTERN = re.compile(r"[^\W_]+")
# Text indexes omit these words, and some reject a search for them.
_STOP_WORDS = FUNCTION_WORDS | {"are", "but", "not", "that", "their", "these", "this", "was"}


def build_records_query(module: QueryModule, uris: Iterable[str]) -> str:
    """Return the query of `module` for all properties of the works `uris`."""
    terms = " ".join(URIRef(uri).n3() for uri in uris)
    return module.render_template("records", works=f"VALUES ?work {{ {terms} }}")


def build_identifier_query(
    module: QueryModule, identifier_type: IdentifierType, values: Iterable[str]
) -> str:
    """Return the query for resources with one of the identifiers `values`, in every format."""
    forms = module.settings.identifiers.get(identifier_type, ["{value}"])
    terms = dict.fromkeys(term for value in values for term in _iter_identifier_terms(value, forms))
    return module.render_template(identifier_type, ids=f"VALUES ?id {{ {' '.join(terms)} }}")


def iter_search_queries(module: QueryModule, work: Work) -> Iterator[str]:
    """Yield the title and citation queries for `work`, the most likely to match first."""
    title_queries = [
        build_title_query(module, words) for words in select_search_words(work.title or "")
    ]
    yield from filter(
        None, [*title_queries[:1], _build_citation_query(module, work), *title_queries[1:]]
    )


def select_search_words(title: str) -> list[list[str]]:
    """Return one word list, or two for a long `title` so that a typo affects only one search."""
    unique_words = dict.fromkeys(
        _WORD_PATTERN.findall(unicodedata.normalize("NFC", title[:1000]).lower())
    )
    words = [word for word in unique_words if word not in _STOP_WORDS and len(word) > 2] or list(
        unique_words
    )
    # Sources differ in how they write and index accents.
    ascii_words = [word for word in words if word.isascii()]
    words = ascii_words if len(ascii_words) > 1 else words
    middle = len(words) // 2
    parts = [words[:middle], words[middle:]] if middle > 2 else [words]
    return [sorted(part, key=len, reverse=True)[:_MAX_SEARCH_WORDS] for part in parts if part]


def build_title_query(module: QueryModule, words: Sequence[str]) -> str | None:
    """Return the query for titles with all `words`, or None if `module` has no such template."""
    if "title" not in module.templates:
        return None
    syntax = module.settings.search.get(module.settings.engine or "default", TextSearchSyntax())
    search = syntax.join.join(syntax.word.replace("{}", word) for word in words)
    word_terms = {
        f"word{index + 1}": _format_string_literal(words[index % len(words)])
        for index in range(_MAX_SEARCH_WORDS)
    }
    return module.render_template(
        "title", search=_format_string_literal(search), limit=str(MAX_SEARCH_RESULTS), **word_terms
    )


def _build_citation_query(module: QueryModule, work: Work) -> str | None:
    family = work.authors[0].family if work.authors else None
    values = {"family": family, "year": work.year, "volume": work.volume, "page": work.first_page}
    values["pages"] = "-".join(filter(None, (work.first_page, work.last_page)))
    template = module.templates.get("citation")
    if not template or any(f"{{{{{key}}}}}" in template for key in values if not values[key]):
        return None
    terms = {key: _format_string_literal(str(value)) for key, value in values.items()}
    return module.render_template("citation", limit=str(MAX_SEARCH_RESULTS), **terms)


def _iter_identifier_terms(value: str, forms: Sequence[str]) -> Iterator[str]:
    spellings = {"value": value, "lower": value.lower(), "upper": value.upper()}
    for form in forms:
        text = re.sub(r"\{(value|lower|upper)\}", lambda match: spellings[match[1]], form)
        if not form.startswith("<"):
            # Virtuoso distinguishes a plain literal from an xsd:string literal.
            yield from (
                _format_string_literal(text),
                f"{_format_string_literal(text)}^^{XSD.string.n3()}",
            )
        elif uri := normalise_public_uri(text[1:-1]):
            yield URIRef(uri).n3()


def _format_string_literal(value: str) -> str:
    # Some engines resolve \u escapes before parsing, so backslashes are removed.
    return Literal(
        "".join(
            character if character.isprintable() and character != "\\" else " "
            for character in value
        )
    ).n3()
