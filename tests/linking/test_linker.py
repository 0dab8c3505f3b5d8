from contextlib import closing
from pathlib import Path

from refld.linking.linker import open_source

SWRC_PATH = Path(__file__).parent / "catalogues" / "swrc.ttl"


def get_version_and_ttl(source, cache_directory):
    with closing(open_source(str(source), cache_directory)) as linker:
        return linker.version, linker.ttl_seconds


def test_linker_version_changes_only_with_dump_content(tmp_path):
    dump_path = SWRC_PATH.copy(tmp_path / "dump.ttl")
    version, ttl_seconds = get_version_and_ttl(dump_path, tmp_path)
    assert ttl_seconds is None
    dump_path.touch()
    assert get_version_and_ttl(dump_path, tmp_path)[0] == version
    dump_path.write_bytes(SWRC_PATH.read_bytes().replace(b":tides", b":moved"))
    assert get_version_and_ttl(dump_path, tmp_path)[0] != version


def test_linker_version_depends_on_endpoint_url_but_not_credentials(tmp_path):
    url = "http://127.0.0.1/sparql"  # opening a source sends no request
    version, ttl_seconds = get_version_and_ttl(url, tmp_path)
    assert ttl_seconds == 30 * 86_400
    assert get_version_and_ttl(url.replace("//", "//ann:secret@"), tmp_path)[0] == version
    assert get_version_and_ttl(f"{url}?default-graph-uri=urn:a", tmp_path)[0] != version
