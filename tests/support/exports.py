"""Builders of small exports and archives, and a wrapper around `collect_documents`."""

import io
import tarfile
import zipfile

from msgspec.structs import replace

from refld.errors import UnreadableDocumentError
from refld.extraction.normalisation.names import split_names
from refld.inputs import InputOptions, collect_documents

PDF = b"%PDF-1.4 a paper"


class CollectedDocuments(dict):
    """Input documents keyed by file name. Contents are read in iteration order, as in a job."""

    def __init__(self, path, **options):
        self.skipped_files, self.contents = [], {}
        options = InputOptions(split_names=split_names, **options)
        for document in collect_documents(str(path), options, self.skipped_files.append):
            assert document.file not in self
            try:
                self.contents[document.file] = document.read_content and document.read_content()
            except UnreadableDocumentError as error:
                document = replace(document, status="failed", error_message=str(error))
            self[document.file] = document

    @property
    def statuses(self):
        return {file: document.status or document.suffix for file, document in self.items()}


def to_bytes(content):
    """Return `content` as bytes, encoding a string as UTF-8."""
    return content.encode() if isinstance(content, str) else content


def write_files(directory, files):
    """Write `files` (relative path to content) under `directory`, and return `directory`."""
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(to_bytes(content))
    return directory


def make_zip(files):
    """Return a ZIP archive of `files` (member name to content)."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def make_tar(files, compression="gz"):
    """Return a tar archive of `files` (member name to content) with `compression`."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(to_bytes(content))
            archive.addfile(member, io.BytesIO(to_bytes(content)))
    return buffer.getvalue()


def make_dublin_core(*pairs):
    """Return DSpace metadata XML for `pairs` such as ("date.issued", "2011")."""
    values = (
        '<dcvalue element="{}" qualifier="{}">{}</dcvalue>'.format(
            *f"{key}.none".split(".")[:2], value
        )
        for key, value in pairs
    )
    return f"<dublin_core>{''.join(values)}</dublin_core>"


def make_oai_record(number, day="2020-01-01", deleted=False, **fields):
    """Return OAI-PMH record `number` with datestamp `day` and Dublin Core `fields`."""
    header = f"<identifier>oai:x:{number}</identifier><datestamp>{day}</datestamp>"
    if deleted:
        return f'<record><header status="deleted">{header}</header></record>'
    fields = {"title": f"Paper {number}"} | fields
    values = "".join(f"<dc:{key}>{value}</dc:{key}>" for key, value in fields.items())
    dc = f'<dc xmlns:dc="http://purl.org/dc/elements/1.1/">{values}</dc>'
    return f"<record><header>{header}</header><metadata>{dc}</metadata></record>"


def make_oai_response(body, day="2020-06-01"):
    """Return an OAI-PMH response that contains `body` and is dated `day`."""
    return (
        '<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">'
        f"<responseDate>{day}T10:00:00Z</responseDate>{body}</OAI-PMH>"
    )
