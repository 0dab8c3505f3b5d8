"""Finds the paper's own DOI.

Papers with the same DOI are merged, so an ambiguous DOI is omitted.
"""

import re
from collections import Counter
from collections.abc import Iterator

from refld.extraction.header.publication_info import PublicationInfoExtractor
from refld.extraction.layout.blocks import TextBlock, join_line_texts
from refld.text.identifiers import DOI_PATTERN, find_doi

_OTHER_WORK_CONTEXT_PATTERN = re.compile(
    r"(?i)\b(?:doi of|original (?:\w+ )?(?:can|is|was|doi)|errat(?:um|a)|corrigendum|correction to"
    r"|retract\w+|comment(?:ary)? on|reply to|refers to|related|companion|see also|supplement\w*"
    r"|supporting|data ?sets?|data (?:avail|doi|are|is)\w*|archived?|deposited|code|software doi"
    r"|(?:book|volume|issue|journal|series|proceedings) doi|review of|reviewed|cf|vgl|siehe)\b"
)
_NON_ARTICLE_DOI_PATTERN = re.compile(
    r"/97[89][\d-]{10,14}$|/b\d+$|\(issn\)|issn[.\d-]+x?$|/[^\d]*$"  # book or journal DOIs
    # template placeholders and truncated DOIs
    r"|x{3}|n{4}|0{6}(?![\d.-]*[1-9])|x0xx|\.doi$|[-._/]$"
    # Example DOIs in publishers' templates, which authors often do not replace.
    r"|^10\.1145/(?:1122445\.1122456|1234567|1235$)|^10\.4230/\w+\.cvit\.|^10\.1000/"
)
_MAX_PRECEDING_WORD_COUNT = 22


def find_document_doi(extractor: PublicationInfoExtractor) -> str | None:
    """Return the most frequent DOI in `extractor.blocks`; None if there is none or a tie."""
    dois = [doi for block in extractor.blocks for doi in _iter_document_dois(block)]
    if extractor.self_citation and (cited_doi := find_doi(extractor.self_citation)):
        # A wrapped self-citation may have a page number inserted in its DOI.
        dois += [cited_doi] * (not dois or any(cited_doi.startswith(doi) for doi in dois))
    # A DOI that wraps over two lines may have been truncated.
    complete_dois = [
        max((longer_doi for longer_doi in dois if longer_doi.startswith(doi)), key=len)
        for doi in dois
    ]
    top_counts = Counter(
        doi for doi in complete_dois if not _NON_ARTICLE_DOI_PATTERN.search(doi)
    ).most_common(2)
    if not top_counts or (len(top_counts) == 2 and top_counts[0][1] == top_counts[1][1]):
        return None
    return top_counts[0][0]


def _iter_document_dois(block: TextBlock) -> Iterator[str]:
    """Yield the DOIs in `block`, except those in prose or attributed to another work."""
    for index, line in enumerate(block):
        match = DOI_PATTERN.search(line.text)
        if not match:
            continue
        preceding_text = line.text[: match.start()].rpartition("\t")[2]
        context = (
            " ".join(previous_line.text for previous_line in block[max(index - 2, 0) : index])
            + " "
            + preceding_text
        )
        is_in_other_url = re.search(r"(?:https?:|www\.)(?!\S*doi\.)\S*$", preceding_text[-200:])
        if (
            is_in_other_url
            or _OTHER_WORK_CONTEXT_PATTERN.search(context)
            or len(preceding_text.split()) > _MAX_PRECEDING_WORD_COUNT
        ):
            continue
        is_wrapped = match.end() == len(line.text) and not line.text[-1].isalnum()
        if doi := find_doi(join_line_texts(block[index : index + 1 + is_wrapped])):
            yield doi
