from refld.util.atomic_write import write_file_atomically


def test_write_file_atomically_replaces_a_large_file(tmp_path):
    file = tmp_path / "out.nt"
    with file.open("wb") as stream:
        stream.truncate(1 << 27)
    with write_file_atomically(file) as stream:
        stream.write(b"new")
    assert file.read_bytes() == b"new"
    assert list(tmp_path.iterdir()) == [file]
