"""What `refld classify` does: label each citing sentence of a JSON Lines file."""

from typing import BinaryIO

from msgspec import DecodeError, Struct, json

from refld.errors import RefldError
from refld.extraction.citation_labels import classify_citation
from refld.job.reference_strings import read_input_text
from refld.limits import Limits

_LABEL_KEYS = ("function", "function_confidence", "polarity", "polarity_confidence")


class CitingSentence(Struct, frozen=True):
    """One input record."""

    text: str
    marker: tuple[int, int] | None = None
    section: str | None = None

    def __post_init__(self) -> None:
        if self.marker and not 0 <= self.marker[0] <= self.marker[1] <= len(self.text):
            raise ValueError(f"marker {list(self.marker)} is not a range of text")


def classify_sentences(source: str, stream: BinaryIO, limits: Limits) -> list[str]:
    """Write a record to `stream` for each non-blank line of the file `source`, or of "-".

    Return an error message for each invalid line. Raise `RefldError` if no line is valid.
    """
    name, text = read_input_text(source, limits)
    decoder, error_messages, output_lines = json.Decoder(CitingSentence, strict=False), [], []
    for line_number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = _build_record(decoder.decode(line))
        except (DecodeError, RecursionError) as error:
            error_messages.append(f"{name}, line {line_number}: {error}")
            record = dict.fromkeys(_LABEL_KEYS) | {"problem": str(error)}
        output_lines.append(json.encode(record) + b"\n")
    if len(error_messages) == len(output_lines):
        raise RefldError(next(iter(error_messages), f"{name}: there are no sentences in it"))
    stream.writelines(output_lines)
    return error_messages


def _build_record(sentence: CitingSentence) -> dict[str, object]:
    labels = classify_citation(sentence.text, sentence.marker, sentence.section)
    record: dict[str, object] = {"text": sentence.text, "marker": sentence.marker}
    return record | {key: getattr(labels, key, None) for key in _LABEL_KEYS}
