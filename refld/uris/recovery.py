"""Recovers the URI history from a published output that the state does not describe."""

from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import DecodeError

from refld.errors import RefldError
from refld.rdf.write import RDF_FORMATS
from refld.uris.json_lines_recovery import iter_json_lines_history
from refld.uris.rdf_recovery import iter_rdf_history
from refld.uris.rows import HistoryChunk


def recover_history(
    output: Path, warn: Callable[[str], None] = lambda _: None
) -> Iterator[HistoryChunk]:
    """Yield the history of the URIs in the RDF or JSON Lines file `output`, in bounded chunks.

    A damaged file is read up to the damage and reported to `warn`. Raises `RefldError` if `output`
    cannot be read.
    """
    extension, has_papers = output.suffix.lower(), False
    if extension not in (*RDF_FORMATS, ".jsonl"):
        return
    iter_history = iter_rdf_history if extension in RDF_FORMATS else iter_json_lines_history
    try:
        for chunk in iter_history(output):
            has_papers = has_papers or bool(chunk.papers)
            yield chunk
    except (SyntaxError, DecodeError, UnicodeError) as error:
        if has_papers:
            warn(f"{output} was damaged, so some of its URIs may not have been recovered: {error}")
    except OSError as error:
        cause = error.strerror or error
        raise RefldError(f"{output}: cannot read its URIs back: {cause}") from None
