"""Renders generated works and organisations as the dumps that `--link` takes."""

import json

import generate


def _iter_works(count):
    """Yield the numbers and the works that the first generated papers cite."""
    for number in range(1_000_000, 1_000_000 + count):
        yield number, generate.generate_work(number)


def render_turtle(count):
    """Return `count` works in the vocabulary of Dog Food."""
    lines = [
        "@prefix : <https://catalogue.example/> . @prefix dc: <http://purl.org/dc/elements/1.1/> .",
        "@prefix swrc: <http://swrc.ontoware.org/ontology#> .",
        "@prefix foaf: <http://xmlns.com/foaf/0.1/> .",
    ]
    for number, (authors, title, _, year, *_) in _iter_works(count):
        lines.append(f':w{number} a swrc:Article ; dc:title "{title}" ; swrc:year "{year}" .')
        for family, initial in authors:
            lines.append(f":w{number} dc:creator :{family}{initial[0]} .")
            lines.append(f':{family}{initial[0]} foaf:name "{initial} {family}" .')
    return "\n".join(lines)


def _build_csl_item(number, work):
    return {
        "DOI": f"10.5555/{number}",
        "type": "article-journal",
        "title": work.title,
        "container-title": work.journal,
        "author": [{"given": initial, "family": family} for family, initial in work.authors],
        "issued": {"date-parts": [[work.year]]},
        "volume": str(work.volume),
        "page": f"{work.page}-{work.page + 11}",
    }


def render_csl(count):
    """Return `count` works as a CSL-JSON library."""
    return json.dumps([_build_csl_item(*pair) for pair in _iter_works(count)], indent=2)


def render_crossref(count):
    """Return `count` works as a file of Crossref's dump."""
    items = [
        _build_csl_item(number, work)
        | {"type": "journal-article", "title": [work.title], "container-title": [work.journal]}
        for number, work in _iter_works(count)
    ]
    return json.dumps({"items": items})


def _build_openalex_work(number, work):
    authors = (
        {"id": f"https://openalex.org/A{family}", "display_name": f"{initial} {family}"}
        for family, initial in work.authors
    )
    source = {"id": "https://openalex.org/S1", "display_name": work.journal, "type": "journal"}
    return {
        "id": f"https://openalex.org/W{number}",
        "doi": f"https://doi.org/10.5555/{number}",
        "title": work.title,
        "type": "article",
        "publication_year": work.year,
        "authorships": [{"author": author} for author in authors],
        "primary_location": {"source": source},
        "biblio": {"volume": str(work.volume), "first_page": str(work.page)},
    }


def render_openalex(count):
    """Return `count` works as a file of OpenAlex's dump."""
    return "\n".join(json.dumps(_build_openalex_work(*pair)) for pair in _iter_works(count))


def render_ror(count):
    """Return `count` organisations as ROR's dump."""
    records = [
        {
            "id": f"https://ror.org/0{number:08}",
            "names": [{"value": name, "types": ["ror_display"]}],
            "locations": [{"geonames_details": {"name": city, "country_name": "Norway"}}],
        }
        for number, (name, city) in enumerate(map(generate.generate_organization, range(count)))
    ]
    return json.dumps(records)


CATALOGUE_FORMATS = {
    "Turtle": (".ttl", render_turtle),
    "Crossref": (".json", render_crossref),
    "OpenAlex": (".jsonl", render_openalex),
    "CSL-JSON": (".json", render_csl),
    "ROR": (".json", render_ror),
}
