"""Reads EPrints XML: records, their embedded or external documents, and `referencetext`."""

import posixpath
from collections.abc import Iterator

from refld.errors import UnreadableDocumentError
from refld.inputs.access import CLOSED, PUBLIC, UNKNOWN, decide_access, withhold_document
from refld.inputs.base64_files import claim_embedded_content, decode_embedded_file
from refld.inputs.dublin_core import select_record_uris
from refld.inputs.embargo_dates import is_future
from refld.inputs.eprints_metadata import parse_details, parse_work
from refld.inputs.file_names import normalise_file_name
from refld.inputs.file_tree import FileTree, join_path
from refld.inputs.file_types import detect_paper_suffix
from refld.inputs.manifest import (
    ExportManifest,
    build_embedded_document,
    build_failed_document,
    build_metadata_only_document,
    rename_to_full_text,
)
from refld.inputs.rights import RightsStatus
from refld.records.papers import InputDocument
from refld.text.folding import fold_to_alphanumeric
from refld.text.markup import Element, find_element_texts, find_first_text

_SUPPLEMENTARY_CONTENT_TYPES = (
    "supplemental",
    "presentation",
    "coverimage",
    "metadata",
    "dataset",
    "correspondence",
)


def collect_eprint_documents(
    export: str, eprint: Element, manifest: ExportManifest
) -> Iterator[InputDocument]:
    """Yield the public full text and the reference list of `eprint`, if present.

    `export` is the name of the XML file. External files are registered in `manifest` instead.
    """
    title = find_first_text(eprint, "title")
    key = find_first_text(eprint, "eprintid") or fold_to_alphanumeric(title or "record")[:40]
    file = f"{export}/{key}"
    documents = eprint.findall("documents/document")
    external_files = {
        file_element: name
        for document in documents
        for file_element in document.iterfind("files/file")
        if (name := _find_external_file(export, eprint, document, file_element, manifest.file_tree))
    }
    manifest.supplementary_files.update(external_files.values())
    full_texts = [document for document in documents if _is_full_text(document)]
    public_documents = [
        document for document in full_texts if not _find_access_restriction(document)
    ]
    reason = _find_withholding_reason(eprint, full_texts, public_documents)
    status = decide_access(RightsStatus("closed", reason) if reason else PUBLIC)
    record = InputDocument(
        file,
        work=parse_work(eprint),
        same_as=select_record_uris([eprint.get("id", "")]),
        record_id=file,
        details=parse_details(eprint, public_documents),
    )
    for document in documents:
        claim = CLOSED if reason or _find_access_restriction(document) else PUBLIC
        _claim_document(export, eprint, document, claim, external_files, manifest)
    if reason:
        manifest.claims.add_claim([f"eprint {find_first_text(eprint, 'eprintid')}"], status)
        main_files = [
            main_file
            for document in full_texts
            for main_file in _iter_main_files(document, external_files, None)
        ]
        yield withhold_document(rename_to_full_text(record, main_files), status)
        return
    try:
        files = [
            main_file
            for document in public_documents
            for main_file in _iter_main_files(document, external_files, manifest.file_tree)
        ]
    except UnreadableDocumentError as error:
        yield build_failed_document(file, error)
        return
    yield from manifest.collect_full_texts(record, files)
    reference_text = "\n".join(
        text for element in eprint.iterfind("referencetext") for text in element.itertext()
    )
    if reference_text.strip():
        yield build_embedded_document(
            record, "referencetext", reference_text.strip().encode(), ".refs"
        )
    elif not files:
        yield build_metadata_only_document(record)


def _claim_document(
    export: str,
    eprint: Element,
    document: Element,
    claim: RightsStatus,
    external_files: dict[Element, str],
    manifest: ExportManifest,
) -> None:
    """Record `claim` under every key that can identify a file of `document`."""
    claims, record_id = manifest.claims, find_first_text(eprint, "eprintid")
    position = (find_first_text(document, "pos") or "1").lstrip("0")
    owner = f"eprints {eprint.get('id') or record_id} {position}"
    for file in document.iterfind("files/file"):
        name, size = (
            normalise_file_name(find_first_text(file, "filename") or ""),
            find_first_text(file, "filesize"),
        )
        claims.add_claim([f"document {record_id}/{position}/{name}"], claim, owner)
        claims.add_claim([f"document {record_id}/{name}"], claim)
        if external_file := external_files.get(file):
            claims.add_claim([f"path {manifest.get_location(external_file)}"], claim, owner)
            if external_file == join_path(posixpath.dirname(export), name):
                claims.export_directories.add(
                    posixpath.dirname(manifest.get_location(external_file))
                )
        if claim.access == "public":
            continue
        if md5 := find_first_text(file, "hash"):
            claims.add_content(int(size) if size and size.isdecimal() else None, md5, claim, owner)
        claim_embedded_content(file.findtext("data"), owner, manifest)
        if external_file:
            manifest.consumed_files.add(external_file)
            manifest.closed_files[external_file] = owner
        elif size:
            claims.add_claim([f"name {name} {size}"], claim, owner)
        else:
            directories = manifest.get_export_directories(export)
            claims.add_claim(
                (f"path {join_path(directory, name)}" for directory in directories), claim, owner
            )
            claims.add_claim([f"name {name}"], UNKNOWN)


def _is_full_text(document: Element) -> bool:
    """Return whether `document` is not a thumbnail, an index or a supplement."""
    relations = find_element_texts(document, "relation/item/type")
    is_derived = any(relation.endswith("isVolatileVersionOf") for relation in relations)
    return (
        not is_derived and find_first_text(document, "content") not in _SUPPLEMENTARY_CONTENT_TYPES
    )


def _find_access_restriction(document: Element) -> str | None:
    if is_future(find_first_text(document, "date_embargo") or ""):
        return "under embargo"
    return (
        None
        if find_first_text(document, "security") in ("public", None)
        else "not open to the public"
    )


def _find_withholding_reason(
    eprint: Element, documents: list[Element], public_documents: list[Element]
) -> str | None:
    status = find_first_text(eprint, "eprint_status")
    if status not in ("archive", None):
        return "withdrawn" if status == "deletion" else "not yet made public"
    if find_first_text(eprint, "metadata_visibility") not in ("show", None):
        return "hidden from the public"
    if public_documents:
        return None
    if documents:
        return _find_access_restriction(documents[0])
    return (
        "not open to the public"
        if find_first_text(eprint, "full_text_status") == "restricted"
        else None
    )


def _find_external_file(
    export: str, eprint: Element, document: Element, file: Element, file_tree: FileTree
) -> str | None:
    """Return the path of `file` in EPrints' store layout, its URL layout or a flat one."""
    record_id, position = (
        find_first_text(eprint, "eprintid"),
        find_first_text(document, "pos") or "1",
    )
    name, size = find_first_text(file, "filename"), find_first_text(file, "filesize")
    for directory in (
        f"{find_first_text(eprint, 'dir')}/{position:0>2}",
        f"{record_id}/{position}",
        f"{record_id}",
        ".",
    ):
        path = file_tree.resolve_relative_path(export, f"{directory}/{name}")
        # Many records have a "paper.pdf".
        if path and (directory != "." or size in (None, str(file_tree.get_file_size(path)))):
            return path
    return None


def _iter_main_files(
    document: Element, external_files: dict[Element, str], file_tree: FileTree | None
) -> Iterator[tuple[str, str, bytes | None]]:
    """Yield `(name, suffix, embedded content)`; the content is empty if `file_tree` is None."""
    for file in document.iterfind("files/file"):
        name = find_first_text(file, "filename") or ""
        suffix = detect_paper_suffix(name, find_first_text(file, "mime_type"))
        if suffix is None or find_first_text(document, "main") not in (name, None):
            continue
        if (data := file.findtext("data")) and data.strip():
            yield (
                posixpath.basename(name),
                suffix,
                decode_embedded_file(data, file_tree.limits) if file_tree else b"",
            )
        elif file in external_files:
            yield external_files[file], suffix, None
