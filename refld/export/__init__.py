"""The registry of output formats. Each writer is imported when it is first needed."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from refld.errors import RefldError

if TYPE_CHECKING:  # `refld --help` imports this module
    from refld.records.dataset import Dataset


class OutputFormat(NamedTuple):
    """An output format, for files with the given `extension`."""

    extension: str
    name: str
    media_type: str
    # A function of a `Dataset` and a stream, which may return warnings; None for an RDF syntax.
    writer: str | None = None

    @property
    def is_rdf(self) -> bool:
        """Whether it is an RDF syntax."""
        return self.writer is None


# The extension selects these. In content negotiation, a tie goes to the earlier RDF syntax.
OUTPUT_FORMATS = (
    OutputFormat(".ttl", "Turtle", "text/turtle"),
    OutputFormat(".jsonld", "JSON-LD", "application/ld+json"),
    OutputFormat(".nt", "N-Triples", "application/n-triples"),
    OutputFormat(".rdf", "RDF/XML", "application/rdf+xml"),
    OutputFormat(".jsonl", "JSON Lines", "application/jsonl", "jsonl:write_jsonl"),
    OutputFormat(".json", "CSL-JSON", "application/vnd.citationstyles.csl+json", "csl:write_csl"),
    OutputFormat(".bib", "BibTeX", "application/x-bibtex", "bibtex:write_bibtex"),
    OutputFormat(".ris", "RIS", "application/x-research-info-systems", "ris:write_ris"),
    OutputFormat(".xml", "TEI", "application/tei+xml", "tei:write_tei"),
    OutputFormat(".csv", "CSV", "text/csv", "csv_table:write_csv"),
)
_XML_TYPE, _ZIP_TYPE = "application/xml", "application/zip"
# These share their extensions, so the `format` setting selects them by name.
DEPOSIT_FORMATS = (
    OutputFormat(".xml", "crossref", _XML_TYPE, "crossref_references:write_reference_deposit"),
    OutputFormat(".xml", "crossref-proceedings", _XML_TYPE, "crossref_proceedings:write_deposit"),
    OutputFormat(".zip", "datacite", _ZIP_TYPE, "datacite:write_datacite_archive"),
    OutputFormat(".xml", "datacite", _XML_TYPE, "datacite:write_datacite_document"),
    OutputFormat(".zip", "opencitations", _ZIP_TYPE, "opencitations:write_opencitations"),
    OutputFormat(".zip", "jats", _ZIP_TYPE, "jats:write_jats_archive"),
    OutputFormat(".xml", "jats", _XML_TYPE, "jats:write_jats_document"),
)


def get_output_format(file_name: str, format_name: str | None = None) -> OutputFormat:
    """Return the format for the file name or extension `file_name`.

    `format_name` is the name or extension of a format, in any letter case. Raise `RefldError` if it
    is unknown, or if `file_name` has no extension of that format.
    """
    formats = _list_named_formats(format_name) if format_name else OUTPUT_FORMATS
    for output_format in formats:
        if file_name.lower().endswith(output_format.extension):
            return output_format
    extensions = ", ".join(output_format.extension for output_format in formats)
    cause = f"wrong extension for format {format_name}" if format_name else "unknown output format"
    raise RefldError(f"{file_name}: {cause}; use one of {extensions}")


def _list_named_formats(format_name: str) -> tuple[OutputFormat, ...]:
    formats = tuple(
        output_format
        for output_format in (*DEPOSIT_FORMATS, *OUTPUT_FORMATS)
        if format_name.lower() == output_format.name.lower()
        or (output_format in OUTPUT_FORMATS and format_name.lower() == output_format.extension[1:])
    )
    if not formats:
        names = dict.fromkeys(output_format.name for output_format in DEPOSIT_FORMATS)
        raise RefldError(
            f"format {format_name} is unknown; use one of {', '.join(names)}, or an extension"
        )
    return formats


def write(dataset: Dataset, out: BinaryIO, extension: str, format: str | None = None) -> list[str]:
    """Write `dataset` to the binary stream `out`, in the format of `extension`, such as ".ttl".

    `format` names a deposit format. Return a warning for whatever that format could not include.
    """
    output_format = get_output_format(extension, format)
    if output_format.is_rdf:
        from refld.rdf.write import write_rdf

        write_rdf(dataset, out, output_format.extension)
        return []
    return resolve_name(f"{__name__}.{output_format.writer}")(dataset, out) or []
