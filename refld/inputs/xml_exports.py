"""Detects XML exports by their root element, and streams their records."""

import re
from collections.abc import Iterator
from typing import IO

from lxml import etree

from refld.errors import UnreadableDocumentError
from refld.inputs import file_types, oai
from refld.inputs.claims import Scope
from refld.inputs.eprints import collect_eprint_documents
from refld.inputs.file_names import normalise_file_name
from refld.inputs.manifest import ExportManifest, build_failed_document
from refld.inputs.ojs import collect_ojs_documents
from refld.records.papers import InputDocument
from refld.text.markup import (
    FILE_HEADER_BYTES,
    Element,
    build_malformed_xml_error,
    read_root_tag,
    strip_namespaces,
)

_OJS_2_ROOT_TAGS = ("issues", "issue", "articles")
_OJS_2_SIGNATURES = (b"PKP//OJS", b"<galley", b"<firstname", b"<section", b"<date_published")
_ERROR_ROOTS = ("", "html", "br", "b", "h1", "p", "pre", "error")  # "" is no XML at all
_EXPORT_MARKUP = re.compile(
    rb"<eprints[\s>]|<eprintid>|<galley|xmlns=.http://pkp\.sfu\.ca|PKP//OJS"
)


def collect_xml_export_documents(
    names: list[str], manifest: ExportManifest
) -> Iterator[InputDocument]:
    """Yield the documents of the exports among `names`. Other XML is left to the readers."""
    responses = oai.SavedResponseCollector(manifest.options.split_names)
    for name in names:
        try:
            header = manifest.file_tree.read_header(name, FILE_HEADER_BYTES)
        except UnreadableDocumentError:
            header = b""  # the error is reported when the file is read as a paper
        if (export_type := _detect_export_type(header)) is None:
            is_placeholder = read_root_tag(header).rpartition("}")[2].lower() in _ERROR_ROOTS
            if _EXPORT_MARKUP.search(header) or (
                is_placeholder and file_types.has_export_name(name)
            ):
                add_unreadable_export(name, manifest, is_export=True)
                manifest.consumed_files.add(name)
                yield build_failed_document(
                    name, "the export does not start with its XML root element"
                )
            elif is_placeholder:
                add_unreadable_export(name, manifest, is_export=False)
            continue
        if export_type == "eprint":
            manifest.claims.eprints_directories.update(manifest.get_export_directories(name))
        manifest.consumed_files.add(name)
        try:
            if export_type == "oai":
                responses.add_response(name, manifest.file_tree.read_file(name))
                continue
            collect_record_documents = (
                collect_eprint_documents if export_type == "eprint" else collect_ojs_documents
            )
            with manifest.file_tree.open_file(name) as stream:
                for record in _iter_records(stream, export_type):
                    yield from collect_record_documents(name, record, manifest)
        except UnreadableDocumentError as error:
            if export_type != "oai":
                add_unreadable_export(name, manifest, is_export=True)
            yield build_failed_document(name, error)
    yield from responses.iter_documents()


def add_unreadable_export(name: str, manifest: ExportManifest, *, is_export: bool) -> None:
    """Make the files fail that `name` may describe. Unless `is_export`, it may be a paper."""
    error = f"access is undetermined because the export {name} cannot be read"
    scope: Scope = "numbered"
    if is_export:
        manifest.claims.unreadable_export_error = error
    for directory in manifest.get_export_directories(name):
        if is_export:
            # The subdirectories beside a path of the run are not part of its export.
            is_inside = any(
                f"{directory}/".startswith(f"{normalise_file_name(path.resolve().as_posix())}/")
                for path in manifest.context.paths
            )
            scope = "all" if is_inside else "adjacent"
        manifest.claims.add_unreadable_export(directory, scope, error)


def _detect_export_type(header: bytes) -> str | None:
    """Return the record tag of the export that starts with `header`, "oai" or None."""
    root = read_root_tag(header)
    tag = root.rpartition("}")[2]
    if tag == "OAI-PMH":
        return "oai"
    if tag in ("eprints", "eprint"):
        return "eprint"
    signatures = [
        signature for signature in _OJS_2_SIGNATURES if signature in header.replace(b"\0", b"")
    ]
    is_ojs_2 = (tag in _OJS_2_ROOT_TAGS and signatures) or (
        tag == "article" and {*signatures} - {b"<section"}
    )
    return "article" if is_ojs_2 or root.startswith("{http://pkp.sfu.ca") else None


def _iter_records(stream: IO[bytes], tag: str) -> Iterator[Element]:
    """Yield each `tag` element and then clear it: an export can be gigabytes long."""
    parser = etree.XMLPullParser(
        tag=f"{{*}}{tag}", resolve_entities="internal", huge_tree=True, remove_comments=True
    )
    try:
        chunk = stream.read(FILE_HEADER_BYTES).lstrip()
        while chunk:
            parser.feed(chunk)
            for _, record in parser.read_events():
                yield strip_namespaces(record)
                record.clear()
            chunk = stream.read(FILE_HEADER_BYTES)
        parser.close()
    except etree.XMLSyntaxError as error:
        raise build_malformed_xml_error(error) from None
