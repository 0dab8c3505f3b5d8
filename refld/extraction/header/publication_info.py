"""Extracts a paper's venue and year from its self-citation, running header and date lines."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from refld.extraction.header.language import LANGUAGES_BY_WORD
from refld.extraction.layout.blocks import TextBlock, group_into_blocks, join_line_texts
from refld.records.layout import TextLine
from refld.records.references import TagFunction
from refld.records.works import Work, WorkType
from refld.text.folding import extract_words, fold_to_alphanumeric
from refld.text.identifiers import find_arxiv_id
from refld.text.metadata_fields import expand_last_page
from refld.text.patterns import MODERN_YEAR_PATTERN, MONTH_PATTERN, compile_lazily
from refld.text.prose import is_prose

_MAX_LINE_SPACING = 1.8
_MAX_KEYWORD_DISTANCE = 45
_MAX_HEADER_LINE_COUNT = 6
_MAX_WRAPPED_LINE_LENGTH = 300
_TITLE_PREFIX_LENGTH = 40  # alphanumeric characters
_MAX_CITATION_LINE_COUNT = 14
_YEAR_GROUP_PATTERN = rf"(?P<year>{MODERN_YEAR_PATTERN})"
_STANDALONE_YEAR_PATTERN = compile_lazily(
    rf"(?=[12])(?:(?<![\w./-])(?<!ISSN )|(?<=\d\d[./-]\d\d[./-])|(?<= \d/)|(?<= \d\d/))"
    rf"{_YEAR_GROUP_PATTERN}(?![\d/]|-\d{{3}}|\.\d)"
)
_CITE_AS_PATTERN = compile_lazily(
    r"(?i)^.{0,80}?(?:citation|cite th\w+(?: \w+){0,2}|to cite|cite as|reference format|zitierung"
    r"|zitierweise|zitiervorschlag|citer \w+ \w+|c[oó]mo citar(?: \w+){0,2})\b[^:]{0,30}: ?"
)
_NOTE_START_PATTERN = compile_lazily(r"(?:\d{1,3}[.)]?|\[\d+\]|[*∗†‡§]+)\s?[^\W\d]")
_COPYRIGHT_PATTERN = compile_lazily(r"(?i)(?=[©ⓒc(])(?:©|ⓒ|\bcopyright\b|\(c\) ?(?=\d{4}))")
_PUBLISHED_PATTERN = compile_lazily(
    r"(?i)\b(?:published|publication date|date of publication|online|veröffentlicht|erschienen"
    r"|publicado|publié|soutenue|dated)\b"
)
_SERIAL_PATTERN = compile_lazily(
    r"(?i)\b(?:(?:vol|volume|jg|heft|nr|no|nummer|ausgabe|report|paper)\b\.? ?\d|proceedings)"
)
_STANDALONE_DATE_PATTERN = compile_lazily(
    rf"(?:(?!Rec|Acc|Rev|Sub)[^\W\d]+,? )?(?:\d\d?\.? |\d\d\.\d\d\.)?"
    rf"(?:{MONTH_PATTERN},? )?(?:\d\d?(?:\w\w)?, )?{_YEAR_GROUP_PATTERN}"
)

_PAGES_PATTERN = (
    r"(?:(?:pp?|S|pages)\.? ?)?(?P<first>[A-Za-z]?\d{1,7})(?: ?[-–—e] ?(?P<last>[A-Za-z]?\d{1,6}))?"
)
_VOLUME_PATTERN = r"(?:(?i:vol(?:ume)?|jg|bd|band)\.? ?)?(?P<volume>\d{1,4})"
_ISSUE_PATTERN = (
    r"(?: ?\((?P<issue>\d{1,3})\)|[,.]? ?(?i:no|nr|issue|number|heft)\.? ?(?P<number>\d{1,3}))?"
)
_DATE_PATTERN = rf"\(?(?:{MONTH_PATTERN},? )?{_YEAR_GROUP_PATTERN}\)?"
_JOURNAL_NUMBERING_PATTERNS = (
    rf"{_DATE_PATTERN}[,;]? ?{_VOLUME_PATTERN}{_ISSUE_PATTERN} ?[:,] ?{_PAGES_PATTERN}",
    rf"{_VOLUME_PATTERN}{_ISSUE_PATTERN},? {_DATE_PATTERN}[,:]? "
    rf"(?:(?P<part>\d{{1,2}}): )?{_PAGES_PATTERN}",
    rf"{_VOLUME_PATTERN}{_ISSUE_PATTERN}[,:] ?{_PAGES_PATTERN},? {_DATE_PATTERN}",
    rf"(?=(?i:vol|jg|bd|band)){_VOLUME_PATTERN}{_ISSUE_PATTERN}[,;]? "
    rf"{_DATE_PATTERN}(?P<first>)(?P<last>)",
)
_JOURNAL_PATTERN = (
    r"(?:^|\| |(?<=et al\.) |^\d+ |^Source: |^Cite this: )(?P<name>[^\W\d][^\d|:;()]{2,90}?)[,.]? "
)
_THESIS_PATTERN = compile_lazily(
    r"(?i)^(?:an? )?(?:(?:ph\.? ?d\.?|doctoral|master(?:['’]?s)?|bachelor(?:['’]?s)?"
    r"|inaugural)[ -])?"
    r"(?:thesis|dissertation|thèse|tesis|tese|(?:master|bachelor|diplom|doktor)arbeit)"
    r"(?:$| (?:submitted|presented|in|zur|de|doctoral)\b)"
)
_WORK_TYPE_BY_LABEL: dict[str, WorkType] = {
    "journal": "article",
    "conference": "conference-paper",
    "workshop": "workshop-paper",
    "booktitle": "chapter",
}


class PublicationInfoExtractor:
    """Extracts publication metadata from the `lines` of a title page.

    Body text, notes and `title_lines` are excluded. `title` identifies the self-citation.
    Nothing above `body_text_top` is body text.
    """

    def __init__(
        self, lines: Sequence[TextLine], title: str, title_lines: TextBlock, body_text_top: float
    ) -> None:
        blocks = group_into_blocks(
            (line for line in lines if line not in title_lines), _MAX_LINE_SPACING
        )
        self._title_key = fold_to_alphanumeric(title)
        citations = {block: text for block in blocks if (text := self._find_self_citation(block))}
        self.self_citation = next(iter(citations.values()), None)
        self._body_text_top = body_text_top
        self.blocks = [
            block for block in blocks if block in citations or not self._is_body_text(block)
        ]
        self._header_blocks = [
            block
            for block in self.blocks
            if len(block) <= _MAX_HEADER_LINE_COUNT and block not in citations
        ]

    def extract_metadata(self, tag_references: TagFunction) -> Work:
        """Return the year and, if explicit, the venue, volume and pages.

        `tag_references` tags the self-citation.
        """
        work = self._parse_running_header()
        if self.self_citation and not work.container:
            work = self._parse_self_citation(tag_references)
        if not work.container and any(
            _THESIS_PATTERN.search(block[0].text) for block in self._header_blocks
        ):
            work = replace(work, type="thesis")
        return work.fill_missing_fields(Work(year=next(self._iter_candidate_years(), None)))

    def _is_body_text(self, block: TextBlock) -> bool:
        """Return whether `block` is body text or a footnote, which describe other works."""
        if block[0].top < self._body_text_top:
            return False
        if len(block) == 1 and "\t" in block[0].text[:5] and not block[0].superscript_ranges:
            return False  # a page number, not a note marker
        texts = [line.text for line in block]
        return (
            any(map(_NOTE_START_PATTERN.match, texts))
            or max(map(len, texts)) > _MAX_WRAPPED_LINE_LENGTH  # a word processor's paragraph
            or 1 < len(texts) < 2 * sum(map(is_prose, texts))
        ) and not any(map(_COPYRIGHT_PATTERN.search, texts))

    def _find_self_citation(self, block: TextBlock) -> str | None:
        """Return the reference in `block` that contains the paper's own title, or None."""
        if len(block) > _MAX_CITATION_LINE_COUNT:
            return None
        raw_text = "".join(line.text for line in block)
        if (
            not _has_year_digits(raw_text)
            or fold_to_alphanumeric(raw_text).find(self._title_key[:_TITLE_PREFIX_LENGTH]) < 4
        ):
            return None
        text = join_line_texts(
            [*map(_strip_page_number, block, block[1:], strict=False), block[-1]]
        )
        keyword_match = _CITE_AS_PATTERN.match(text)
        # Reject "This is a comment on ..." in a paper that has the quoted title.
        is_citation = keyword_match or (
            len(self._title_key) > 20 and not _NOTE_START_PATTERN.match(text)
        )
        return (
            text[keyword_match.end() if keyword_match else 0 :]
            if is_citation and _STANDALONE_YEAR_PATTERN.search(text)
            else None
        )

    def _parse_self_citation(self, tag_references: TagFunction) -> Work:
        (tagged_reference,) = tag_references([self.self_citation or ""])
        fields: dict[str, str] = {}
        for span in tagged_reference.spans:
            fields.setdefault(span.label, tagged_reference.text[span.start : span.end])
        # A wrong title boundary makes the following fields unreliable.
        if not fold_to_alphanumeric(fields.get("title", "")).startswith(self._title_key):
            return Work()
        container_label = next(
            (
                container_label
                for container_label in _WORK_TYPE_BY_LABEL
                if container_label in fields
            ),
            None,
        )
        year_match = _STANDALONE_YEAR_PATTERN.search(fields.get("date", ""))
        if container_label is None:
            return Work(year=int(year_match[0]) if year_match else None)
        pages_match = re.fullmatch(_PAGES_PATTERN, fields.get("pages", ""))
        first_page, last_page = _parse_page_range(pages_match) if pages_match else (None, None)
        return Work(
            type=_WORK_TYPE_BY_LABEL[container_label],
            container=fields[container_label],
            year=int(year_match[0]) if year_match else None,
            volume=fields.get("volume"),
            issue=fields.get("issue"),
            first_page=first_page,
            last_page=last_page,
        )

    def _parse_running_header(self) -> Work:
        """Parse a running header such as "Coastal Notes 7 (2004) 467-486"."""
        for block in self._header_blocks:
            if "Proceedings" in block[0].text and (
                work := _parse_proceedings_footer(join_line_texts(block))
            ):
                return work
            for line in block:
                if len(line.text) < 200 and _find_years(line.text):
                    cells = (
                        [*line.text.split("\t"), line.text] if "\t" in line.text else [line.text]
                    )
                    for cell in cells:
                        if work := _parse_journal_header(" ".join(cell.split())):
                            return work
        return Work()

    def _iter_candidate_years(self) -> Iterator[int]:
        """Yield the candidate publication years, the most reliable first."""
        cited_years = {
            year
            for year in _find_years(self.self_citation or "")
            if str(year) not in self._title_key
        }
        if len(cited_years) == 1:
            yield from cited_years
        dated_texts = (
            line.text for block in self.blocks for line in block if _find_years(line.text)
        )
        cells = [cell.strip("() ") for text in dated_texts for cell in text.split("\t")]
        serial_cells = [
            cell for cell in cells if _SERIAL_PATTERN.search(cell) and len(_find_years(cell)) == 1
        ]
        yield from (year for cell in serial_cells if len(cell) < 70 for year in _find_years(cell))
        for keyword_pattern in (_PUBLISHED_PATTERN, _COPYRIGHT_PATTERN):
            for cell in cells:
                if keyword_match := keyword_pattern.search(cell):
                    yield from _find_years(
                        cell[keyword_match.end() : keyword_match.end() + _MAX_KEYWORD_DISTANCE]
                    )
        for cell in cells:
            if _STANDALONE_DATE_PATTERN.fullmatch(cell) or cell in serial_cells:
                yield from _find_years(cell)


def parse_arxiv_watermark(text: str) -> Work:
    """Return the identifier and year of the arXiv watermark in `text`, or an empty `Work`.

    The date on the page itself is often only the date of a recompilation.
    """
    match = re.search(
        rf"arXiv:\S{{9,30}}v\d+ +(?:\[\S+\] +)?\d\d? \w{{3}} {_YEAR_GROUP_PATTERN}", text
    )
    return Work(arxiv=find_arxiv_id(match[0]), year=int(match["year"])) if match else Work()


def _strip_page_number(line: TextLine, next_line: TextLine) -> TextLine:
    """Return `line` without a trailing page number that would fall between two words."""
    stripped_text = line.text.removesuffix(str(line.page))
    is_between_words = (
        stripped_text[-1:].isspace()
        and stripped_text[-2:-1].isalpha()
        and next_line.text[0].isalpha()
    )
    return replace(line, text=stripped_text.rstrip()) if is_between_words else line


def _has_year_digits(text: str) -> bool:
    """Return whether `text` has the first digits of a modern year, which few lines have."""
    return "19" in text or "20" in text


def _find_years(text: str) -> list[int]:
    if not _has_year_digits(text):
        return []
    return [int(year_match[0]) for year_match in _STANDALONE_YEAR_PATTERN.finditer(text)]


def _parse_journal_header(text: str) -> Work | None:
    for numbering_pattern in _JOURNAL_NUMBERING_PATTERNS:
        match = re.search(rf"{_JOURNAL_PATTERN}{numbering_pattern}(?![\d/])", text)
        if not match:
            continue
        name = re.sub(rf"^.*\bet al\. |, {MONTH_PATTERN}(?:[-–/]\w+)?$", "", match["name"])
        content_words = [word for word in extract_words(name) if word not in LANGUAGES_BY_WORD]
        if (
            name[0].islower()
            or re.search(r"(?i)receiv|accept|publish|©|\bvol\b", name)
            or not content_words
        ):
            continue
        first_page, last_page = _parse_page_range(match)
        return Work(
            type="article",
            container=name + "." * ("." in name),
            year=int(match["year"]),
            volume=match["volume"],
            issue=match["issue"] or match["number"] or match.groupdict().get("part"),
            first_page=first_page,
            last_page=last_page,
        )
    return None


def _parse_proceedings_footer(text: str) -> Work | None:
    """Parse `text` such as "Proceedings of the Moss Workshop, pages 3-9, Leeds, 2004"."""
    match = re.match(
        rf"(?:In:? )?(?P<name>Proceedings of .{{5,250}}?), (?=pages|pp\.){_PAGES_PATTERN}", text
    )
    if not match:
        return None
    first_page, last_page = _parse_page_range(match)
    return Work(
        type="workshop-paper" if "Workshop" in match["name"] else "conference-paper",
        container=match["name"],
        year=next(iter(_find_years(text[match.end() :]) or _find_years(match["name"])), None),
        first_page=first_page,
        last_page=last_page,
    )


def _parse_page_range(pages_match: re.Match[str]) -> tuple[str | None, str | None]:
    first_page, last_page = pages_match["first"], pages_match["last"]
    return first_page or None, expand_last_page(first_page, last_page) if last_page else None
