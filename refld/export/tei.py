"""TEI P5: a corpus of papers, each with its header and its references."""

from typing import Any, BinaryIO

from lxml import etree

from refld.export.bibliography import iter_cited_works
from refld.export.tei_elements import TEI_NAMESPACE, build_bibl_struct, build_header
from refld.export.xml_elements import Element, add_element, add_values, set_attributes
from refld.records.dataset import CitingPaper, Dataset
from refld.records.papers import PaperDetails


def write_tei(dataset: Dataset, stream: BinaryIO) -> None:
    """Write `dataset` to `stream`: a `teiCorpus` of papers, or one `TEI` for parsed strings."""
    root_tag = "TEI" if dataset.is_from_strings else "teiCorpus"
    source = etree.Element("p")
    source.text = "References parsed by refld."
    corpus_header = build_header(
        dataset.title or "References", source, PaperDetails(), dataset.license
    )
    with etree.xmlfile(stream, encoding="utf-8") as writer:
        writer.write_declaration()
        # Child elements have no namespace, so they inherit this default.
        with writer.element(root_tag, xmlns=TEI_NAMESPACE):
            writer.write("\n", corpus_header, pretty_print=True)
            for citing_paper in dataset.iter_papers():
                if dataset.is_from_strings:
                    _write_text_element(writer, citing_paper, dataset)
                elif citing_paper.uri and citing_paper.paper.status != "duplicate":
                    with writer.element("TEI"):
                        header = _build_paper_header(citing_paper, dataset)
                        writer.write("\n", header, pretty_print=True)
                        _write_text_element(writer, citing_paper, dataset)
                    writer.write("\n")
    stream.write(b"\n")


def _build_paper_header(citing_paper: CitingPaper, dataset: Dataset) -> Element:
    paper = citing_paper.paper
    source = build_bibl_struct(paper.work, citing_paper.uri, paper.same_as, is_analytic=True)
    add_values(source, "note", *(name.full_name for name in paper.details.advisors), type="advisor")
    if paper.details.full_text_url:
        add_element(source, "ptr", type="full_text", target=paper.details.full_text_url)
    return build_header(paper.work.title, source, paper.details, dataset.license)


def _write_text_element(writer: Any, citing_paper: CitingPaper, dataset: Dataset) -> None:
    with writer.element("text"), writer.element("body"):
        if not citing_paper.paper.references:
            writer.write(etree.Element("p"))
            return
        with writer.element("listBibl"):
            writer.write("\n")
            cited_works = iter_cited_works(dataset, citing_paper)
            for position, (reference, cited) in enumerate(cited_works, 1):
                work = cited.work if cited and reference.short_form else reference.work
                bibl_struct = build_bibl_struct(
                    work, cited.uri if cited else None, cited.linked_uris if cited else ()
                )
                set_attributes(bibl_struct, n=reference.marker or str(position))
                add_element(bibl_struct, "note", reference.text, type="raw_reference")
                writer.write(bibl_struct, pretty_print=True)
