"""Reads DSpace's Simple Archive Format: one directory of metadata and bitstreams per item."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from refld.errors import UnreadableDocumentError
from refld.inputs.access import CLOSED, PUBLIC, decide_access, withhold_document
from refld.inputs.dublin_core import DublinCoreFields, parse_dublin_core_record, select_record_uris
from refld.inputs.file_tree import FileTree, join_path
from refld.inputs.file_types import detect_paper_suffix, is_dspace_file
from refld.inputs.manifest import (
    ExportManifest,
    build_failed_document,
    build_metadata_only_document,
    rename_to_full_text,
)
from refld.inputs.rights import RightsStatus, classify_rights
from refld.records.papers import InputDocument
from refld.text.decoding import decode_text
from refld.text.markup import FILE_HEADER_BYTES, get_element_text, get_local_name, parse_xml

_DUBLIN_CORE_FILE_NAME = "dublin_core.xml"
_METADATA_FILE_PATTERN = re.compile(r"(?i)(?:dublin_core|metadata_.+)\.xml(?:\.(?:gz|bz2|xz|zip))?")
_CONTROL_FILE_NAMES = ("contents", "handle", "collections", "relationships")
_HANDLE_URI = re.compile(r"(?:hdl:|hdl\.handle\.net/|/handle/)(\d[\d.]*/\S+)")


def collect_dspace_documents(names: list[str], manifest: ExportManifest) -> Iterator[InputDocument]:
    """Register the papers among `names` in `manifest`; yield the items without one."""
    if manifest.file_tree.is_single_file:
        return
    members: dict[str, list[str]] = {
        item_directory: [] for item_directory in _find_item_directories(names, manifest)
    }
    for name in names:
        directory = posixpath.dirname(name)
        while directory and directory not in members:
            directory = posixpath.dirname(directory)
        if directory in members:
            members[directory].append(name)
    for directory, files in members.items():
        try:
            yield from _collect_item_documents(directory, files, manifest)
        except UnreadableDocumentError as error:
            # Without its metadata, the item's access cannot be determined.
            yield from _fail_item(
                InputDocument(directory or _DUBLIN_CORE_FILE_NAME),
                directory,
                files,
                error,
                manifest,
            )


def _find_item_directories(names: list[str], manifest: ExportManifest) -> list[str]:
    """Return the directories that are items, also those that have lost their metadata."""
    files = [(*posixpath.split(name), name) for name in names if is_dspace_file(name)]
    directories = {
        directory
        for directory, base_name, _ in files
        if base_name.lower().startswith((_DUBLIN_CORE_FILE_NAME, "handle"))
    }
    parents = {posixpath.dirname(directory) for directory in directories}
    for directory, base_name, name in files:
        if directory not in directories and base_name.lower() == "contents":
            try:
                has_bundles = b"bundle:" in manifest.file_tree.read_header(name, FILE_HEADER_BYTES)
            except UnreadableDocumentError:
                has_bundles = True
            if has_bundles or posixpath.dirname(directory) in parents:
                directories.add(directory)
    return [
        item_directory
        for item_directory in dict.fromkeys(file[0] for file in files)
        if item_directory in directories
    ]


def _fail_item(
    record: InputDocument, directory: str, files: list[str], error: object, manifest: ExportManifest
) -> Iterator[InputDocument]:
    """Yield a failure whose `file` covers the item's papers, so that their last results stay."""
    manifest.consumed_files.update(files)
    manifest.claims.add_claim(
        [f"path {manifest.get_location(directory)}"], f"its DSpace item: {error}"
    )
    papers = [name for name in files if detect_paper_suffix(name) and not is_dspace_file(name)]
    for file in [directory] if directory else papers or [_DUBLIN_CORE_FILE_NAME]:
        yield replace(build_failed_document(file, error), same_as=record.same_as)


def _collect_item_documents(
    directory: str, files: list[str], manifest: ExportManifest
) -> Iterator[InputDocument]:
    file_tree, file = manifest.file_tree, directory or _DUBLIN_CORE_FILE_NAME
    metadata_files = [
        name for name in files if _METADATA_FILE_PATTERN.fullmatch(posixpath.basename(name))
    ]
    if join_path(directory, _DUBLIN_CORE_FILE_NAME).lower() not in map(str.lower, metadata_files):
        raise UnreadableDocumentError(f"the item has no {_DUBLIN_CORE_FILE_NAME}")
    fields = _read_metadata_fields(sorted(metadata_files), file_tree)
    control_files = {
        base_name: name
        for name in files
        if (base_name := posixpath.basename(name).lower()) in _CONTROL_FILE_NAMES
        and posixpath.dirname(name) == directory
    }
    bitstreams = _read_bitstream_list(
        directory, _read_optional_text(control_files.get("contents"), file_tree), file_tree
    )
    if bitstreams is None:
        bitstreams = {name: "" for name in files if name not in metadata_files}
    papers = {name: options for name, options in bitstreams.items() if detect_paper_suffix(name)}
    papers = {
        name: options for name, options in papers.items() if "primary:true" in options
    } or papers
    if papers and not fields:
        raise UnreadableDocumentError(f"its {_DUBLIN_CORE_FILE_NAME} has no values")
    record = replace(
        parse_dublin_core_record(file, fields, manifest.options.split_names), record_id=file
    )
    handle = _read_optional_text(control_files.get("handle"), file_tree)
    # Each export renumbers the directories, so only the handle identifies the paper.
    if not record.same_as and handle:
        record = replace(record, same_as=select_record_uris([f"hdl:{handle.strip()}"]))
    declared_status = classify_rights(fields)
    if declared_status.access != "closed" and not all(map(_is_public_bitstream, papers.values())):
        declared_status = CLOSED
    elif declared_status.access == "unknown" and handle is None:
        declared_status = PUBLIC  # not written by the exporter, which omits the access policies
    handle = (handle or "").strip() or _find_handle(fields)
    full_texts = [(name, detect_paper_suffix(name) or "", None) for name in papers]
    owner = f"dspace {handle or manifest.get_location(directory)}"
    try:
        status = _decide_item_access(declared_status, owner, handle, list(papers), manifest)
    except UnreadableDocumentError as error:
        yield from _fail_item(record, directory, files, error, manifest)
        return
    manifest.claims.add_claim([f"path {manifest.get_location(directory)}"], status)
    manifest.claims.add_claim(
        (f"path {manifest.get_location(name)}" for name in papers), status, owner
    )
    if status.access != "public":
        manifest.consumed_files.update(files)
        manifest.closed_files.update(
            dict.fromkeys(bitstreams if status.access == "closed" else (), owner)
        )
        yield withhold_document(rename_to_full_text(record, full_texts), status)
        return
    if missing_names := [
        posixpath.basename(name) for name in papers if file_tree.get_file_size(name) is None
    ]:
        error_message = f"{missing_names[0]} is listed in the contents file but is missing"
        yield from _fail_item(record, directory, files, error_message, manifest)
        return
    manifest.consumed_files.update(metadata_files, control_files.values())
    manifest.supplementary_files.update(files)
    yield from manifest.collect_full_texts(record, full_texts)
    if not papers:
        yield build_metadata_only_document(record)


def _find_handle(fields: DublinCoreFields) -> str | None:
    match = _HANDLE_URI.search(" ".join(fields.get("identifier.uri", ())))
    return match[1] if match else None


def _decide_item_access(
    declared_status: RightsStatus,
    owner: str,
    handle: str | None,
    papers: list[str],
    manifest: ExportManifest,
) -> RightsStatus:
    """Return the item's access. Raise `UnreadableDocumentError` if the probe fails."""
    is_served = None
    if handle and (repository := manifest.context.repository):
        is_served = partial(repository.serves_item, handle, list(map(posixpath.basename, papers)))
    return decide_access(
        declared_status,
        claims=manifest.claims,
        owner=owner,
        assume_public=manifest.options.assume_public,
        is_served=is_served,
    )


def _read_metadata_fields(names: list[str], file_tree: FileTree) -> DublinCoreFields:
    fields: DublinCoreFields = {}
    for name in names:
        try:
            root = parse_xml(file_tree.read_file(name))
            if (
                posixpath.basename(name).lower() == _DUBLIN_CORE_FILE_NAME
                and get_local_name(root) != "dublin_core"
            ):
                raise UnreadableDocumentError("its root element is not dublin_core")
        except UnreadableDocumentError as error:
            raise UnreadableDocumentError(f"{posixpath.basename(name)}: {error}") from None
        file_fields: DublinCoreFields = {}
        for value in root.iter("dcvalue"):
            key = f"{value.get('element')}.{value.get('qualifier') or 'none'}".lower()
            if text := get_element_text(value):
                file_fields.setdefault(key.removesuffix(".none"), []).append(text)
        for key, values in file_fields.items():  # a second schema often repeats the first
            fields[key] = fields.get(key, []) + [
                value for value in values if value not in fields.get(key, ())
            ]
    return fields


def _read_optional_text(name: str | None, file_tree: FileTree) -> str | None:
    return None if name is None else decode_text(file_tree.read_file(name))


def _read_bitstream_list(
    directory: str, contents: str | None, file_tree: FileTree
) -> dict[str, str] | None:
    """Return the options of each deposited file in `contents`, or None if that is None."""
    if contents is None:
        return None
    bitstreams = {}
    for line in filter(str.strip, contents.splitlines()):
        # Manually written `contents` files have spaces instead of the tab.
        name, *option_fields = re.split(
            r"\t| (?=(?:bundle|permissions|description|primary):)", line
        )
        options = "\t".join(option_fields).lower()
        bundle = re.search(r"bundle: ?(\S+)", options)
        if bundle and bundle[1] not in ("original", "content"):
            continue
        # The exporter copies a registered file from its asset store into the item directory.
        if registration := re.fullmatch(r"-r +-s +\d+ +-f +(.+)", name):
            name = posixpath.basename(registration[1])
            if file_tree.get_file_size(join_path(directory, name.strip())) is None:
                continue
        path = join_path(directory, name.strip())
        if ".." in re.split(r"[/\\]", name) or posixpath.isabs(path):
            raise UnreadableDocumentError(
                f"{name} is listed in the contents file but is outside the item directory"
            )
        bitstreams[path] = options
    return bitstreams


def _is_public_bitstream(options: str) -> bool:
    read_groups = re.findall(r"permissions: ?-r ([^\t]*)", options)
    return "embargo:" not in options and (
        not read_groups or any("anonymous" in group for group in read_groups)
    )
