"""The messages exchanged with a worker process, and their framing."""

import zlib
from typing import IO

from msgspec import Struct, msgpack

from refld.limits import Limits
from refld.records.papers import Paper


class WorkerConfig(Struct, frozen=True):
    """A worker's configuration. It has no paths, because the worker may be on another host."""

    limits: Limits
    include_contexts: bool = False
    use_ocr: bool = False
    model_bytes: bytes | None = None


class ReadPaperTask(Struct, frozen=True, tag=True):
    """A request to extract the document `content`, whose reader `suffix` selects."""

    content: bytes
    suffix: str


class ParseStringsTask(Struct, frozen=True, tag=True):
    """A request to parse the reference strings `texts`."""

    texts: list[str]


class TaskResult(Struct, frozen=True, array_like=True):
    """A serialised `Paper`, or an error message."""

    serialised_paper: bytes | None = None
    error_message: str | None = None
    has_no_text: bool = False
    is_not_a_paper: bool = False


WorkerTask = ReadPaperTask | ParseStringsTask


def serialise_paper(paper: Paper) -> bytes:
    """Return `paper` as compressed MessagePack."""
    return zlib.compress(msgpack.encode(paper), 1)


def deserialise_paper(payload: bytes) -> Paper:
    """Return the paper that `serialise_paper` encoded as `payload`."""
    return msgpack.decode(zlib.decompress(payload), type=Paper)


def send_message(pipe: IO[bytes], message: object) -> None:
    """Write `message` to `pipe` as MessagePack, after an 8-byte length."""
    payload = msgpack.encode(message)
    pipe.write(len(payload).to_bytes(8, "big"))
    pipe.write(payload)
    pipe.flush()


def receive_message(pipe: IO[bytes]) -> bytes:
    """Return the next undecoded message from `pipe`. Raise `EOFError` if it is closed."""
    header = pipe.read(8)
    size = int.from_bytes(header, "big")
    payload = pipe.read(size)
    if len(header) < 8 or len(payload) < size:
        raise EOFError
    return payload
