"""Builders of repository exports with public and restricted records."""

from base64 import b64encode

from support.exports import PDF, make_dublin_core

EMBARGOED_PDF = PDF + b" under embargo"


def make_dspace_item(number, *fields, handle_name="handle", content=PDF):
    """Return the files of DSpace item `number`, keyed by relative path."""
    return {
        f"{number}/dublin_core.xml": make_dublin_core(("title", f"Thesis {number}"), *fields),
        f"{number}/contents": "a b.pdf\tbundle:ORIGINAL\n",
        f"{number}/{handle_name}": f"99999/{number}\n",
        f"{number}/a b.pdf": content,
    }


def make_eprints_export(*securities):
    """Return an export whose records 1, 2, … each have the file `a.pdf`."""
    records = "".join(
        f"<eprint><eprintid>{number}</eprintid><title>Record {number}</title><documents><document>"
        f"<pos>1</pos><security>{security}</security><files><file><filename>a.pdf</filename>"
        "</file></files></document></documents></eprint>"
        for number, security in enumerate(securities, 1)
    )
    return f"<eprints>{records}</eprints>"


def make_ojs_export(issue_attributes=None, source=None):
    """Return article 8 with galley 3; in an issue if `issue_attributes` is not None."""
    file = (
        f'<href src="{source}"/>'
        if source
        else f"<embed>{b64encode(EMBARGOED_PDF).decode()}</embed>"
    )
    article = f"""<article xmlns="http://pkp.sfu.ca" status="3"><id type="internal">8</id>
    <submission_file id="2" file_id="2"><file id="2" extension="pdf">{file}</file></submission_file>
    <publication status="3"><title>Tides</title><article_galley><id type="internal">3</id>
    <submission_file_ref id="2"/></article_galley></publication></article>"""
    if issue_attributes is None:
        return article
    return f'<issue xmlns="http://pkp.sfu.ca" {issue_attributes}>{article}</issue>'


def get_outcomes(documents):
    """Map each file of `documents` to "read", "failed", "no-fulltext", "closed" or "unknown"."""
    return {
        document.file: document.access
        if document.status == "withheld"
        else document.status or "read"
        for document in documents
    }
