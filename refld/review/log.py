"""Reads and writes the decisions file: a version header, then one decision per line."""

from collections.abc import Collection
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from refld.errors import RefldError, UnreadableDocumentError
from refld.review.decision_types import Decision
from refld.text.decoding import decode_text
from refld.util.atomic_write import write_file_atomically

DECISIONS_FORMAT_VERSION = 1


class _DecisionsHeader(Struct):
    format: Literal["refld-decisions"] | None = None
    version: int = DECISIONS_FORMAT_VERSION


# The raw line is preserved on rewrite, including any keys that a user added.
_DecisionLine = tuple[str, Decision | None]


def get_decisions_path(output: Path) -> Path:
    """Return the path of the decisions file for `output`, independent of the output format."""
    return output.with_name(Path(output.name.removesuffix(".gz")).stem + ".decisions.jsonl")


def read_decisions(path: Path) -> list[Decision]:
    """Return the decisions in `path`, oldest first, or [] if it is missing.

    Raise `RefldError` if the file is unreadable or a line is invalid.
    """
    return [decision for _, decision in _read_lines(path) if decision is not None]


def find_line_numbers(path: Path, decisions: Collection[Decision]) -> list[int]:
    """Return the numbers of the lines of `path` that have one of `decisions`."""
    return [
        line_number
        for line_number, (_, decision) in _read_numbered_lines(path).items()
        if decision in decisions
    ]


def append_decision(path: Path, decision: Decision, line: str | None = None) -> None:
    """Write `decision` as the last line of `path`, removing any earlier duplicate.

    `line` is its text, if `remove_decision` returned one.
    """
    retained_lines = [old_line for old_line in _read_lines(path) if old_line[1] != decision]
    header = [] if retained_lines else [(_encode_line(_DecisionsHeader("refld-decisions")), None)]
    _write_lines(path, [*header, *retained_lines, (line or _encode_line(decision), decision)])


def remove_decision(path: Path, decision_id: str) -> tuple[str, Decision] | None:
    """Remove the decision `decision_id` from `path`. Return its line and it, or None if absent."""
    lines = _read_lines(path)
    for line, decision in reversed(lines):
        if decision is not None and decision.id == decision_id:
            _write_lines(path, [other for other in lines if other[1] != decision])
            return line, decision
    return None


def _encode_line(value: Decision | _DecisionsHeader) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()


def _read_lines(path: Path) -> list[_DecisionLine]:
    return list(_read_numbered_lines(path).values())


def _read_numbered_lines(path: Path) -> dict[int, _DecisionLine]:
    try:
        content = path.read_bytes()
        text = decode_text(content) if content else ""
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise RefldError(f"{path}: {error.strerror}") from None
    except UnreadableDocumentError as error:
        raise RefldError(f"{path}: {error}") from None
    numbered_lines = enumerate(text.split("\n"), 1)
    return {
        line_number: (line, _decode_line(line, f"{path}, line {line_number}"))
        for line_number, line in numbered_lines
        if line.strip()
    }


def _decode_line(line: str, location: str) -> Decision | None:
    try:
        # Concatenated files have a header after the first line.
        header = msgspec.json.decode(line, type=_DecisionsHeader)
        if header.version > DECISIONS_FORMAT_VERSION:
            raise RefldError(f"{location}: format version {header.version} requires a newer refld")
        decision: Decision | None = (
            None if header.format else msgspec.json.decode(line, type=Decision)
        )
    except (msgspec.DecodeError, RecursionError) as error:
        raise RefldError(f"{location}: not a decision ({error})") from None
    return decision


def _write_lines(path: Path, lines: list[_DecisionLine]) -> None:
    with write_file_atomically(path) as stream:
        stream.write("".join(f"{line}\n" for line, _ in lines).encode())
