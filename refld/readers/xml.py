"""Detects the format of an XML paper by its root element."""

from refld.errors import NotAPaperError, UnreadableDocumentError
from refld.readers.html import read_html
from refld.readers.jats import read_jats
from refld.readers.tei import read_tei
from refld.records.documents import Document
from refld.text.markup import parse_xml, read_root_tag

_PAPER_ROOT_TAGS = ("article", "pmc-articleset", "book", "book-part-wrapper", "TEI", "TEI.2")


def read_xml(content: bytes) -> Document:
    """Return the JATS, TEI or XHTML paper in `content`.

    Raise `NotAPaperError` for other XML, and `UnreadableDocumentError` for malformed XML or
    multiple articles.
    """
    root_tag = read_root_tag(content).rpartition("}")[2]
    if root_tag == "html":
        return read_html(content)
    # Other XML is skipped even if malformed, but a file without a root may be a corrupt paper.
    if root_tag in _PAPER_ROOT_TAGS or not root_tag:
        root = parse_xml(content)
        if str(root.tag).startswith("TEI"):
            return read_tei(root)
        articles = root.findall("article") if root.tag == "pmc-articleset" else [root]
        if len(articles) > 1:
            raise UnreadableDocumentError(
                f"the file is a set of {len(articles)} articles; save one article per file"
            )
        for article in articles:
            if any(child.tag in ("front", "book-meta", "back") for child in article):
                return read_jats(article)
    raise NotAPaperError("XML that is neither JATS nor TEI")
