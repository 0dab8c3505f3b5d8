"""Parses a .bbl: BibTeX's formatted entries or biblatex's fields."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from refld.readers.latex.renderer import LatexRenderer
from refld.readers.latex.tokens import LatexNode, LatexTokenStream, get_source_text, parse_latex
from refld.readers.passage_builder import PassageBuilder
from refld.readers.structured_references import (
    append_link_identifiers,
    build_entry_from_markup,
    build_entry_from_work,
)
from refld.records.references import RawReference
from refld.records.works import AgentName, Work
from refld.text.identifiers import find_arxiv_id, find_doi, find_isbn, find_issn, find_url
from refld.text.metadata_fields import (
    build_person_name,
    extract_year,
    infer_work_type,
    parse_page_range,
)

# The styles of ACM, the APS and Elsevier leave BibTeX's field names in the text.
_LABELS_BY_FIELD = {
    **{name: name for name in ("author", "editor", "title", "journal", "booktitle", "series")},
    **{name: name for name in ("volume", "pages", "publisher", "organization", "edition")},
    **dict.fromkeys(("school", "institution"), "organization"),
    "year": "date",
    "number": "issue",
    "address": "location",
    "thesistype": "tech",
    "type": "tech",
}
_AUTHOR_YEAR_PATTERN = r"([^()]+?) ?\((\d{4}[a-z]?)\).*"
_VERBATIM_FIELD_PATTERN = r"\\verb\{(\w+)\}((?:\s*\\verb .*)+)"


def iter_bibitem_entries(
    source: str, renderer: LatexRenderer
) -> Iterator[tuple[RawReference, str | None]]:
    """Yield each `thebibliography` item in `source`, with its label ("Roe, 2004") or None."""

    def handle_field(command: str, stream: LatexTokenStream, builder: PassageBuilder) -> None:
        name = "title" if command == "showarticletitle" else get_source_text(stream.read_argument())
        start = builder.position
        renderer.render_nodes(stream.read_argument(), builder)
        if name in _LABELS_BY_FIELD and (command != "bibfield" or name in ("author", "editor")):
            builder.add_anchor(start, [_LABELS_BY_FIELD[name]])

    def handle_journal_link(
        command: str, stream: LatexTokenStream, builder: PassageBuilder
    ) -> None:
        renderer.render_nodes(stream.read_optional_argument() or [], builder)
        renderer.links.append(get_source_text(stream.read_argument()))

    renderer.command_handlers["mn@doi"] = handle_journal_link
    renderer.command_handlers.update(
        dict.fromkeys(("bibinfo", "bibfield", "showarticletitle"), handle_field)
    )
    # Each item is parsed separately, so that an unbalanced brace does not affect the next.
    preamble, *items = re.split(r"\\bibitem(?![a-zA-Z])", source)
    renderer.render_text(parse_latex(preamble))
    for number, item in enumerate(items, 1):
        stream = LatexTokenStream(parse_latex(item))
        option, key = stream.read_optional_argument(), get_source_text(stream.read_argument())
        label = (
            ""
            if not option or "\\citeauthoryear" in get_source_text(option)
            else renderer.render_text(option)
        )
        renderer.links.clear()
        entry = _build_entry(
            renderer.render_nodes(stream.nodes[::-1], PassageBuilder()), renderer.links
        )
        author_year = re.fullmatch(_AUTHOR_YEAR_PATTERN, label)
        marker = None if author_year else label if label and " " not in label else str(number)
        if entry.text:
            yield (
                replace(entry, key=key, marker=marker),
                author_year and f"{author_year[1]}, {author_year[2]}",
            )


def _build_entry(builder: PassageBuilder, links: list[str]) -> RawReference:
    passage = builder.join_paragraphs()
    text = append_link_identifiers(passage.text, links)
    # An entry may cite another entry, and that anchor is not a field.
    anchors = tuple(
        anchor
        for anchor in passage.anchors
        if anchor.keys and anchor.keys[0] in _LABELS_BY_FIELD.values()
    )
    labels = {anchor.keys[0] for anchor in anchors}
    if not labels & {"title", "journal", "booktitle"}:
        return RawReference(text)
    doi = find_doi(text)
    work = Work(doi=doi, arxiv=find_arxiv_id(text), url=None if doi else find_url(text))
    entry = build_entry_from_markup(replace(passage, text=text, anchors=anchors), work)
    if labels & {"title", "journal"}:
        return entry
    # ACM's style calls the title of a book or a web page its "booktitle".
    spans = (
        replace(span, label="title") if span.label == "booktitle" else span for span in entry.spans
    )
    return replace(entry, spans=tuple(spans))


def iter_biblatex_entries(source: str, renderer: LatexRenderer) -> Iterator[RawReference]:
    """Yield each biblatex entry in `source` once, even if it is in several lists."""
    seen: set[str] = set()
    for block in re.split(r"\\entry(?=\{)", source)[1:]:
        block = block.partition("\\endentry")[0]
        fields = {
            name: re.sub(r"\s*\\verb ", "", lines).strip()
            for name, lines in re.findall(_VERBATIM_FIELD_PATTERN, block)
        }
        stream = LatexTokenStream(parse_latex(re.sub(_VERBATIM_FIELD_PATTERN, "", block)))
        key, entry_type = (
            get_source_text(stream.read_argument()),
            get_source_text(stream.read_argument()),
        )
        if key not in seen and entry_type != "set":
            seen.add(key)
            yield replace(
                build_entry_from_work(_parse_biblatex_work(entry_type, stream, fields, renderer)),
                key=key,
                marker=str(len(seen)),
            )


def _parse_biblatex_work(
    entry_type: str, stream: LatexTokenStream, fields: dict[str, str], renderer: LatexRenderer
) -> Work:
    names_by_role: dict[str, tuple[AgentName, ...]] = {}
    while stream.nodes:
        command = stream.nodes.pop()
        if command == "\\true":
            fields[get_source_text(stream.read_argument())] = "true"
        elif command in ("\\field", "\\list", "\\name"):
            name = get_source_text(stream.read_argument())
            for _ in range(("\\field", "\\list", "\\name").index(command)):  # a count, and options
                stream.read_argument()
            value = stream.read_argument()
            if command == "\\name":
                names_by_role[name] = tuple(
                    agent
                    for group in _filter_groups(value)
                    for agent in _parse_name(group, renderer)
                )
            else:
                parts = _filter_groups(value) if command == "\\list" else [value]
                fields[name] = ", ".join(map(renderer.render_text, parts))
    first_page, last_page = parse_page_range(fields.get("pages"))
    return Work(
        type=infer_work_type([entry_type]),
        authors=names_by_role.get("author", ()),
        et_al="moreauthor" in fields,
        editors=names_by_role.get("editor", ()),
        translators=names_by_role.get("translator", ()),
        title=": ".join(filter(None, (fields.get("title"), fields.get("subtitle")))) or None,
        container=fields.get("journaltitle") or fields.get("booktitle"),
        series=fields.get("series"),
        year=extract_year(fields.get("year")),
        volume=fields.get("volume"),
        issue=fields.get("number"),
        first_page=first_page,
        last_page=last_page,
        edition=fields.get("edition"),
        publisher=fields.get("publisher"),
        organization=fields.get("institution") or fields.get("organization"),
        location=fields.get("location"),
        doi=find_doi(fields.get("doi", "")),
        arxiv=find_arxiv_id(f"{fields.get('eprinttype')}:{fields.get('eprint')}"),
        isbn=find_isbn(fields.get("isbn", "")),
        issn=find_issn(f"ISSN {fields.get('issn')}"),
        url=find_url(fields.get("url", "")),
    )


def _filter_groups(nodes: list[LatexNode]) -> list[list[LatexNode]]:
    return [node for node in nodes if isinstance(node, list)]


def _parse_name(name: list[LatexNode], renderer: LatexRenderer) -> tuple[AgentName, ...]:
    """Parse `name`: "{hash}{family={Roe}, given={Jo}}", or positional parts before 2016."""
    _, *groups = _filter_groups(name) or [[]]
    if len(groups) == 1:
        parts, key = {}, ""
        for node in groups[0]:
            if isinstance(node, list):
                parts[key.strip(", \n=")], key = renderer.render_text(node), ""
            else:
                key += node
    else:
        part_names = ("family", "given", "prefix", "suffix")
        parts = dict(zip(part_names, map(renderer.render_text, groups[::2]), strict=False))
    family = " ".join(filter(None, (parts.get("prefix"), parts.get("family"))))
    if family and not parts.get("given"):
        return (AgentName(name=family),)
    return build_person_name(parts.get("given"), family, parts.get("suffix"))
