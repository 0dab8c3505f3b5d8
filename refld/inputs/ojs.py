"""Reads the native XML of Open Journal Systems, versions 2 and 3."""

import posixpath
import re
from collections.abc import Iterator
from copy import deepcopy
from functools import partial

from refld.errors import UnreadableDocumentError
from refld.inputs.access import PUBLIC, UNKNOWN, decide_access, withhold_document
from refld.inputs.base64_files import claim_embedded_content, decode_embedded_file
from refld.inputs.claims import Claim
from refld.inputs.embargo_dates import is_future
from refld.inputs.file_tree import join_path
from refld.inputs.file_types import detect_paper_suffix
from refld.inputs.manifest import (
    ExportManifest,
    build_embedded_document,
    build_failed_document,
    build_metadata_only_document,
    rename_to_full_text,
)
from refld.inputs.ojs_metadata import parse_details, parse_work
from refld.inputs.rights import RightsStatus
from refld.records.papers import InputDocument
from refld.text.folding import fold_to_alphanumeric
from refld.text.markup import (
    Element,
    find_element_texts,
    find_first_text,
    get_local_name,
    strip_namespaces,
)

_PUBLISHED_STATUSES = ("3", None)  # older exports have no status
_SUBSCRIPTION_ACCESS_STATUS = "2"
_OPEN_ACCESS_STATUS = _OPEN_ISSUE_STATUS = "1"
_ISSUE_METADATA_TAGS = (
    "volume",
    "number",
    "year",
    "issue_identification",
    "access_date",
    "open_access_date",
    "open_access",
)
# A genre is exported by its name in the journal's language: "Article Text", "Texto do artigo".
_ARTICLE_GENRE_PATTERN = r"(?i)art[iíy][ckg]|стат"
_SUPPLEMENTARY_GENRES = (
    "Research Instrument",
    "Research Materials",
    "Research Results",
    "Transcripts",
    "Data Analysis",
    "Data Set",
    "Source Texts",
)
_GALLEY_TAGS = ("galley", "htmlgalley", "article_galley")


def collect_ojs_documents(
    export: str, article: Element, manifest: ExportManifest
) -> Iterator[InputDocument]:
    """Yield the published galleys and the reference list of `article`, if present.

    `export` is the name of the XML file. External files are registered in `manifest` instead.
    """
    version, issue = _select_current_version(article), _copy_issue_metadata(article)
    work = parse_work(version, issue)
    key = (
        find_first_text(article, "id[@type='internal']")
        or work.doi
        or fold_to_alphanumeric(work.title or "article")[:40]
    )
    file = f"{export}/{key}"
    external_files = {
        element: name
        for element in article.iter("href")
        if (name := manifest.file_tree.resolve_relative_path(export, element.get("src", "")))
    }
    manifest.supplementary_files.update(external_files.values())
    record = InputDocument(file, work=work, record_id=file, details=parse_details(version))
    owner = f"ojs {key} {work.doi or ''}"
    declared_status = _classify_article(article, version, issue)
    try:
        galley_files = [
            (galley, galley_file)
            for galley, file_element in _iter_galleys(article, version)
            for galley_file in _iter_galley_files(
                file_element, external_files, manifest, is_closed=declared_status.access == "closed"
            )
        ]
        status = _decide_article_access(
            declared_status, owner, article, version, galley_files, manifest
        )
    except UnreadableDocumentError as error:
        _claim_files(export, article, str(error), owner, external_files, manifest)
        yield build_failed_document(file, error)
        return
    files = [galley_file for _, galley_file in galley_files]
    _claim_files(export, article, status, owner, external_files, manifest)
    if status.access != "public":
        yield withhold_document(rename_to_full_text(record, files), status)
        return
    yield from manifest.collect_full_texts(record, files)
    if citations := find_element_texts(version, "citations/citation"):
        yield build_embedded_document(record, "citations", "\n".join(citations).encode(), ".items")
    elif reference_text := (version.findtext("citations") or "").strip():
        yield build_embedded_document(record, "citations", reference_text.encode(), ".refs")
    elif not files:
        yield build_metadata_only_document(record)


def _decide_article_access(
    declared_status: RightsStatus,
    owner: str,
    article: Element,
    version: Element,
    galley_files: list[tuple[Element, tuple[str, str, bytes | None]]],
    manifest: ExportManifest,
) -> RightsStatus:
    """Return the article's access. Raise `UnreadableDocumentError` if the probe fails."""
    is_served = None
    if repository := manifest.context.repository:
        suffixes = {galley: suffix for galley, (_, suffix, _) in galley_files}
        galleys = suffixes or dict.fromkeys(version.iter(*_GALLEY_TAGS), "")
        ids = [(_get_id(article), _get_id(galley), suffix) for galley, suffix in galleys.items()]
        if ids and all(article_id and galley_id for article_id, galley_id, _ in ids):
            is_served = partial(all, (repository.serves_galley(*galley) for galley in ids))
    return decide_access(
        declared_status,
        claims=manifest.claims,
        owner=owner,
        assume_public=manifest.options.assume_public,
        is_served=is_served,
    )


def _get_id(element: Element) -> str:
    """Return the ID that OJS has in the URL of an article or galley, or "" if it is missing."""
    return find_first_text(element, "id[@type='internal']") or element.get("public_id") or ""


def _claim_files(
    export: str,
    article: Element,
    claim: Claim,
    owner: str,
    external_files: dict[Element, str],
    manifest: ExportManifest,
) -> None:
    """Record `claim` under every key that can identify a file of `article`."""
    claims = manifest.claims
    access = None if isinstance(claim, str) else claim.access
    for link in article.iter("href"):
        source = link.get("src", "")
        locations = [join_path(path, source) for path in manifest.get_export_directories(export)]
        claims.add_claim((f"path {path}" for path in locations if source), claim, owner)
        if link in external_files:
            claims.export_directories.add(posixpath.dirname(locations[0]))
        elif access != "public":
            claims.add_claim([f"name {posixpath.basename(locations[0])}"], UNKNOWN)
    if access != "public":
        manifest.consumed_files.update(external_files.values())
    if access == "closed":
        claims.add_claim([f"article {_get_id(article)}"], claim, owner)
        manifest.closed_files.update(dict.fromkeys(external_files.values(), owner))
        for embedded in article.iter("embed"):
            claim_embedded_content(embedded.text, owner, manifest)
    elif access == "public":
        claims.add_claim([], claim, owner)


def _select_current_version(article: Element) -> Element:
    """Return the latest published `publication` (OJS 3.2 or later), or else a fallback."""
    versions = article.findall("publication")
    published = [version for version in versions if version.get("status") in _PUBLISHED_STATUSES]
    return (published or versions or [article])[-1]


def _copy_issue_metadata(article: Element) -> Element:
    """Return a copy of the metadata of the issue that contains `article`."""
    issue = article.makeelement("issue")
    for parent in article.iterancestors("{*}issue"):
        issue.attrib.update(parent.items())
        for child in parent:
            if get_local_name(child) in _ISSUE_METADATA_TAGS:
                issue.append(strip_namespaces(deepcopy(child)))
    return issue


def _classify_article(article: Element, version: Element, issue: Element) -> RightsStatus:
    """Return the access that the export declares for the article."""
    is_published = (
        version.get("status") in _PUBLISHED_STATUSES
        and article.get("status") in _PUBLISHED_STATUSES
        and (article.get("stage") in ("production", None) or version.get("status"))
        and issue.get("published") not in ("false", "0")
        and not is_future(
            version.get("date_published") or find_first_text(version, "date_published") or ""
        )
    )
    if not is_published:
        return RightsStatus("closed", "not published")
    if (
        version.get("access_status") == _OPEN_ACCESS_STATUS
        or version.find("open_access") is not None
    ):
        return PUBLIC
    if open_access_date := find_first_text(issue, "access_date", "open_access_date"):
        return RightsStatus("closed", "under embargo") if is_future(open_access_date) else PUBLIC
    if issue.get("access_status") == _SUBSCRIPTION_ACCESS_STATUS:
        return RightsStatus("closed", "for subscribers only")
    is_open = (
        issue.get("access_status") == _OPEN_ISSUE_STATUS or issue.find("open_access") is not None
    )
    # A subscription covers galleys alone: the metadata is on the article's public page.
    has_galley = next(version.iter(*_GALLEY_TAGS), None) is not None
    return UNKNOWN if has_galley and not is_open else PUBLIC


def _iter_galleys(article: Element, version: Element) -> Iterator[tuple[Element, Element]]:
    """Yield each galley and its file element, omitting supplements and review files."""
    files = {element.get("id"): element for element in article.iterfind("submission_file")}
    genres = {
        file_id: files[file_id].get("genre", "")
        for reference in version.iter("submission_file_ref")
        if (file_id := reference.get("id")) in files
    }
    has_article_text = any(re.search(_ARTICLE_GENRE_PATTERN, genre) for genre in genres.values())
    for file_id, genre in genres.items():
        is_other = has_article_text and genre and not re.search(_ARTICLE_GENRE_PATTERN, genre)
        if is_other or genre in _SUPPLEMENTARY_GENRES:
            del files[file_id]
    for galley in version.iter(*_GALLEY_TAGS):
        yield from ((galley, file) for file in galley.iterfind("file"))
        for reference in galley.iterfind("submission_file_ref"):
            file = files.get(reference.get("id"))
            if file is None:
                continue
            revisions = [element for element in file if element.tag in ("file", "revision")]
            expected_ids = file.get("file_id"), reference.get("revision")
            matching_revisions = [
                revision
                for revision in revisions
                if (revision.get("id") or revision.get("number")) in expected_ids
            ]
            yield from ((galley, element) for element in (matching_revisions or revisions)[-1:])


def _iter_galley_files(
    file_element: Element,
    external_files: dict[Element, str],
    manifest: ExportManifest,
    *,
    is_closed: bool,
) -> Iterator[tuple[str, str, bytes | None]]:
    for element in file_element.iter("embed", "href"):
        name = element.get("filename") or file_element.get("filename") or element.get("src")
        name = posixpath.basename(name or f"galley.{file_element.get('extension')}")
        suffix = detect_paper_suffix(name, element.get("mime_type") or file_element.get("filetype"))
        if suffix and element in external_files:
            yield external_files[element], suffix, None
        elif suffix and element.text and element.text.strip():
            yield (
                name,
                suffix,
                b"" if is_closed else decode_embedded_file(element.text, manifest.file_tree.limits),
            )
