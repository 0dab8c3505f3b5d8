"""Reads labelled references: JSON Lines, AnyStyle's XML, GROBID's TEI, decisions and models."""

import json
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from refld.errors import RefldError, UnreadableDocumentError
from refld.extraction.tagging.custom_model import MODEL_FORMAT_NAME as MODEL_FORMAT
from refld.extraction.tagging.custom_model import has_tokens, read_model_examples
from refld.limits import BYTES_PER_MEGABYTE, MAX_REFERENCE_LENGTH
from refld.records.references import TaggedReference
from refld.review import DecisionSet
from refld.text.cleaning import clean_text
from refld.text.decoding import decode_text
from refld.training.label_mapping import RawSpan, normalise_labels
from refld.training.xml_formats import parse_xml_examples

MAX_FILE_MEGABYTES = 200


class _ExampleRecord(msgspec.Struct):
    text: str
    spans: list[tuple[int, int, str]]


def read_examples(paths: Iterable[Path]) -> list[TaggedReference]:
    """Return the cleaned references in `paths`. Raise `RefldError` naming an invalid file."""
    examples = []
    for path in paths:
        try:
            file_examples = [
                example
                for example in _read_example_file(path)
                if example.spans and has_tokens(example)
            ]
        except UnreadableDocumentError as error:
            raise RefldError(f"{path}: {error}") from None
        except OSError as error:
            raise RefldError(f"{path}: cannot be read: {error.strerror}") from None
        if not file_examples:
            raise RefldError(f"{path}: the file contains no labelled references")
        examples += file_examples
    return examples


def _read_example_file(path: Path) -> Iterable[TaggedReference]:
    if path.stat().st_size > MAX_FILE_MEGABYTES * BYTES_PER_MEGABYTE:
        raise UnreadableDocumentError(f"larger than {MAX_FILE_MEGABYTES} MB")
    text = decode_text(path.read_bytes()).lstrip("\ufeff")
    if text.lstrip().startswith("<"):
        xml_examples = parse_xml_examples(path.read_bytes())
        return (
            _build_example(*example, f"reference {number}")
            for number, example in enumerate(xml_examples, 1)
        )
    lines = [
        (number, _parse_json_line(line, number))
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip()
    ]
    format_name = lines[0][1].get("format") if lines else None
    if format_name == "refld-decisions":
        return DecisionSet.load_file(path).list_training_examples()
    return read_model_examples(path) if format_name == MODEL_FORMAT else _iter_json_examples(lines)


def _parse_json_line(line: str, line_number: int) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except ValueError, RecursionError:
        record = None
    if not isinstance(record, dict):
        raise UnreadableDocumentError(
            f"line {line_number}: not a JSON object; use JSON Lines, AnyStyle XML or TEI"
        )
    return record


def _iter_json_examples(lines: list[tuple[int, dict[str, Any]]]) -> Iterator[TaggedReference]:
    for line_number, record in lines:
        try:
            # In the output of `convert`, each line is a paper with a list of references.
            example_records = msgspec.convert(
                record.get("references", [record]), list[_ExampleRecord]
            )
        except msgspec.ValidationError as error:
            raise UnreadableDocumentError(
                f"line {line_number}: {str(error).replace('$[0]', '$')}"
            ) from None
        for reference in example_records:
            yield _build_example(reference.text, reference.spans, f"line {line_number}")


def _build_example(text: str, spans: list[RawSpan], location: str) -> TaggedReference:
    if len(text) > MAX_REFERENCE_LENGTH:
        raise UnreadableDocumentError(
            f"{location}: longer than {MAX_REFERENCE_LENGTH:,} characters"
        )
    spans, previous_end = sorted(spans), 0
    # A text editor that decomposes accents (NFD) invalidates the offsets.
    first_combining_index = len(text)
    if not unicodedata.is_normalized("NFC", text):
        first_combining_index = next(
            (index for index, character in enumerate(text) if unicodedata.combining(character)),
            first_combining_index,
        )
    for start, end, label in spans:
        if not previous_end <= start < end <= len(text):
            reason = (
                "overlaps another" if 0 <= start < previous_end else "is empty or outside the text"
            )
            raise UnreadableDocumentError(
                f"{location}: the span [{start}, {end}, {label!r}] {reason}"
            )
        if any(
            first_combining_index < index and _is_inside_word(text, index) for index in (start, end)
        ):
            raise UnreadableDocumentError(
                f"{location}: the span [{start}, {end}] starts or ends inside a word; "
                "save the text as NFC"
            )
        previous_end = end
    try:
        return normalise_labels(*_clean_text_and_spans(text, spans))
    except UnreadableDocumentError as error:
        raise UnreadableDocumentError(f"{location}: {error}") from None


def _is_inside_word(text: str, index: int) -> bool:
    """Return whether `index` splits a word. Caseless scripts lack spaces, so are exempt."""
    categories = [
        unicodedata.category(character) for character in text[max(index - 1, 0) : index + 1]
    ]
    return len(categories) == 2 and set(categories) <= {"Ll", "Lu", "Mn"}


def _clean_text_and_spans(text: str, spans: list[RawSpan]) -> tuple[str, list[RawSpan]]:
    """Return `text` cleaned as for tagging, and `spans` with adjusted offsets."""
    if clean_text(text) == text:
        return text, [
            (end - len(value), end - len(value) + len(value.rstrip()), label)
            for start, end, label in spans
            if (value := text[start:end].lstrip())
        ]
    cleaned, adjusted_spans, previous_end = "", [], 0
    for start, end, label in [*spans, (len(text), len(text), "")]:
        cleaned = _append_cleaned_text(cleaned, text[previous_end:start])
        if value := clean_text(text[start:end]):
            cleaned = _append_cleaned_text(cleaned, text[start:end])
            span_end = len(cleaned.rstrip())
            adjusted_spans.append((span_end - len(value), span_end, label))
        previous_end = end
    return cleaned.rstrip(), adjusted_spans


def _append_cleaned_text(cleaned: str, fragment: str) -> str:
    """Append `fragment`, cleaned, to `cleaned`; outer whitespace becomes one space."""
    if fragment[:1].isspace() and cleaned[-1:].strip():
        cleaned += " "
    value = clean_text(fragment)
    return cleaned + value + " " * bool(value and fragment[-1].isspace())
