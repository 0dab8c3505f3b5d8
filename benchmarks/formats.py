"""Renders generated papers in each input format, as a volume and as exports."""

import json
import shutil
import subprocess
from base64 import b64encode

import generate


def _generate_parts(paper_number, reference_count):
    title, byline = generate.generate_front_matter(paper_number)
    return (
        title,
        byline,
        list(enumerate(generate.generate_references(paper_number, reference_count), 1)),
    )


def render_jats(paper_number, reference_count):
    """Return the paper `paper_number` with `reference_count` references as JATS."""
    title, _, references = _generate_parts(paper_number, reference_count)
    body = "".join(
        f'<p>It is known <xref ref-type="bibr" rid="r{n}">[{n}]</xref>.</p>' for n, _ in references
    )
    reference_list = "".join(
        f'<ref id="r{n}"><mixed-citation>{text}</mixed-citation></ref>' for n, text in references
    )
    title_group = f"<title-group><article-title>{title}</article-title></title-group>"
    front = f"<front><article-meta>{title_group}</article-meta></front>"
    back = f"<back><ref-list>{reference_list}</ref-list></back>"
    return f"<article>{front}<body>{body}</body>{back}</article>"


def render_tei(paper_number, reference_count):
    """Return the paper `paper_number` with `reference_count` references as TEI."""
    title, _, references = _generate_parts(paper_number, reference_count)
    body = "".join(
        f'<p>It is known <ref type="bibr" target="#b{n}">[{n}]</ref>.</p>' for n, _ in references
    )
    reference_list = "".join(f'<bibl xml:id="b{n}">{text}</bibl>' for n, text in references)
    head = (
        f"<teiHeader><fileDesc><titleStmt><title>{title}</title></titleStmt></fileDesc></teiHeader>"
    )
    text = f"<text><body>{body}</body><back><listBibl>{reference_list}</listBibl></back></text>"
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0">{head}{text}</TEI>'


def render_s2orc(paper_number, reference_count):
    """Return the paper `paper_number` with `reference_count` references as S2ORC JSON."""
    title, _, references = _generate_parts(paper_number, reference_count)
    body = [
        {"text": "It is known [x].", "cite_spans": [{"start": 12, "end": 15, "ref_id": f"B{n}"}]}
        for n, _ in references
    ]
    entries = {f"B{n}": {"raw_text": text} for n, text in references}
    return json.dumps(
        {"paper_id": str(paper_number), "title": title, "body_text": body, "bib_entries": entries}
    )


def render_html(paper_number, reference_count):
    """Return the paper `paper_number` with `reference_count` references as HTML."""
    title, byline, references = _generate_parts(paper_number, reference_count)
    body = "".join(f"<p>It is known [{n}].</p>" for n, _ in references)
    reference_list = "".join(f"<li>{text}</li>" for _, text in references)
    head = f'<head><meta name="citation_title" content="{title}"></head>'
    back = f"<h2>References</h2><ol>{reference_list}</ol>"
    return f"<html>{head}<body><h1>{title}</h1><p>{byline}</p>{body}{back}</body></html>"


def render_latex(paper_number, reference_count):
    """Return the paper `paper_number` with `reference_count` references as LaTeX."""
    title, byline, references = _generate_parts(paper_number, reference_count)
    body = "\n\n".join(rf"It is known \cite{{r{n}}}." for n, _ in references)
    reference_list = "\n".join(rf"\bibitem{{r{n}}} {text}" for n, text in references)
    preamble = rf"\documentclass{{article}}\title{{{title}}}\author{{{byline}}}\begin{{document}}"
    back = (
        rf"\begin{{thebibliography}}{{99}} {reference_list} \end{{thebibliography}}\end{{document}}"
    )
    return f"{preamble}\n{body}\n{back}"


def render_footnotes(paper_number, reference_count):
    """Return the paper `paper_number` as a PDF that cites in `reference_count` footnotes."""
    from support.pdf_builder import Paragraph, generate_prose, typeset_pdf

    title, byline, references = _generate_parts(paper_number, reference_count)
    paragraphs = [Paragraph(title, size=17, bold=True), Paragraph(byline, size=12)]
    for (n, text), prose in zip(references, generate_prose(reference_count), strict=True):
        paragraphs.append(Paragraph(f"{prose.text}^{{{n}}}", notes=(f"^{{{n}}} See {text}",)))
    return typeset_pdf(paragraphs)


def render_volume(paper_count):
    """Return a PDF of `paper_count` papers."""
    from support import pdf_builder as pdf

    pages = []
    for paper_number in range(paper_count):
        title, byline = generate.generate_front_matter(paper_number)
        pages += pdf.lay_out_pages(
            [
                pdf.Paragraph(title, size=17, bold=True),
                pdf.Paragraph(byline, size=11, before=8),
                pdf.Paragraph(f"{generate.generate_organization(paper_number)[0]}, Norway"),
                pdf.make_heading("Abstract"),
                *pdf.generate_prose(1, paper_number),
                pdf.make_heading("1 Introduction"),
                *pdf.generate_prose(30, paper_number),
                pdf.make_heading("References"),
                *pdf.make_entries(generate.generate_references(paper_number), "[{}] "),
            ]
        )
    return pdf.draw_pdf(*pages)


def build_dspace_item(paper_number, *, is_embargoed=False):
    """Return the text of each file of a DSpace item, by relative path."""
    from support.exports import make_dublin_core

    fields = [("title", generate.generate_front_matter(paper_number)[0])]
    fields += [("rights", "info:eu-repo/semantics/embargoedAccess")] * is_embargoed
    return {
        f"{paper_number}/dublin_core.xml": make_dublin_core(*fields),
        f"{paper_number}/contents": "paper.txt\tbundle:ORIGINAL\n",
        f"{paper_number}/handle": f"99999/{paper_number}\n",
        f"{paper_number}/paper.txt": generate.render_text(paper_number),
    }


def render_dspace(paper_count):
    """Return a zip archive of `paper_count` DSpace items."""
    from support.exports import make_zip

    items = map(build_dspace_item, range(paper_count))
    return make_zip({name: text for item in items for name, text in item.items()})


def _iter_embedded_papers(paper_count):
    for paper_number in range(paper_count):
        content = b64encode(generate.render_text(paper_number).encode()).decode()
        yield paper_number + 1, generate.generate_front_matter(paper_number)[0], content


def render_eprints(paper_count):
    """Return EPrints XML with `paper_count` embedded papers."""
    records = "".join(
        f"<eprint><eprintid>{number}</eprintid><title>{title}</title><documents><document>"
        "<security>public</security><files><file><filename>paper.txt</filename>"
        f'<data encoding="base64">{content}</data></file></files></document></documents></eprint>'
        for number, title, content in _iter_embedded_papers(paper_count)
    )
    return f"<eprints>{records}</eprints>"


def _create_pandoc_renderer(output_format):
    def render_paper(paper_number, reference_count):
        command = ["pandoc", "-f", "html", "-t", output_format, "-o", "-"]
        return subprocess.run(
            command,
            input=render_html(paper_number, reference_count).encode(),
            capture_output=True,
            check=True,
        ).stdout

    return render_paper


FORMATS = {
    "text": (".txt", generate.render_text),
    "PDF": (".pdf", generate.render_pdf),
    "PDF footnotes": (".pdf", render_footnotes),
    "JATS": (".xml", render_jats),
    "TEI": (".xml", render_tei),
    "S2ORC": (".json", render_s2orc),
    "HTML": (".html", render_html),
    "LaTeX": (".tex", render_latex),
}
if shutil.which("pandoc"):
    FORMATS |= {
        "DOCX": (".docx", _create_pandoc_renderer("docx")),
        "ODT": (".odt", _create_pandoc_renderer("odt")),
    }
EXPORT_FORMATS = {"DSpace": (".zip", render_dspace), "EPrints": (".xml", render_eprints)}
