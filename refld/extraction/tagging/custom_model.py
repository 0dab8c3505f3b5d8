"""The custom model file: corrections to the base model's weights, and their training examples.

The corrections are valid for one base model. With any other they are retrained from the examples,
so the file stays usable in later releases.
"""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from refld.errors import RefldError
from refld.extraction.tagging.model import CrfModel, SparseWeights, pack_arrays, unpack_arrays
from refld.extraction.tagging.tokens import split_tokens_and_gaps
from refld.records.references import TaggedReference

MODEL_FORMAT_NAME = "refld-model"
MODEL_FORMAT_VERSION = 1


class _ModelFileHeader(msgspec.Struct):
    format: str
    version: int


class _CustomModelFile(_ModelFileHeader):
    examples: list[TaggedReference]
    fits: str  # the digest of the base model; the field name is part of format 1
    corrections: bytes


def train_custom_model(base_model: CrfModel, examples: Sequence[TaggedReference]) -> bytes:
    """Return a model file that fine-tunes `base_model` on `examples`, in whatever order."""
    examples = sorted(examples, key=msgspec.json.encode)
    corrections = pack_arrays(_train_corrections(base_model, examples))
    return (
        msgspec.json.encode(
            _CustomModelFile(
                MODEL_FORMAT_NAME, MODEL_FORMAT_VERSION, examples, base_model.digest, corrections
            )
        )
        + b"\n"
    )


def load_custom_model(base_model: CrfModel, path: Path) -> CrfModel:
    """Return `base_model` with the corrections in `path`. Raise `RefldError` if invalid."""
    model_file = _read_model_file(path)
    if model_file.fits != base_model.digest:
        return base_model.with_layers(_train_corrections(base_model, model_file.examples))
    try:
        return base_model.with_layers(
            SparseWeights(*unpack_arrays(model_file.corrections, verify_digest=True)[1])
        )
    except ValueError, KeyError, TypeError:
        raise RefldError(
            f"{path}: the weights are corrupt; retrain with `refld train {path} -o MODEL`"
        ) from None


def read_model_examples(path: Path) -> list[TaggedReference]:
    """Return the training examples in the model at `path`. Raise `RefldError` if invalid."""
    return _read_model_file(path).examples


def has_tokens(example: TaggedReference) -> bool:
    """Return whether `example.text` contains at least one token."""
    return len(split_tokens_and_gaps(example.text)) > 1


def _train_corrections(base_model: CrfModel, examples: Sequence[TaggedReference]) -> SparseWeights:
    from refld.extraction.tagging.fine_tuning import compute_weight_corrections

    return compute_weight_corrections(base_model, examples)


def _read_model_file(path: Path) -> _CustomModelFile:
    try:
        content = path.read_bytes()
        header = msgspec.json.decode(content, type=_ModelFileHeader)
    except OSError as error:
        raise RefldError(f"{path}: the model cannot be read: {error.strerror}") from None
    except ValueError, RecursionError:
        header = _ModelFileHeader("", 0)
    if header.format != MODEL_FORMAT_NAME:
        raise RefldError(f"{path}: not a model file from `refld train`, or truncated")
    if header.version != MODEL_FORMAT_VERSION:
        raise RefldError(
            f"{path}: model format version {header.version} needs a later refld; "
            f"this release reads version {MODEL_FORMAT_VERSION}"
        )
    try:
        model_file = msgspec.json.decode(content, type=_CustomModelFile)
    except ValueError as error:
        raise RefldError(f"{path}: the model is corrupt: {error}") from None
    if not (model_file.examples and all(map(has_tokens, model_file.examples))):
        raise RefldError(f"{path}: the model is corrupt: `examples` is empty or has a blank text")
    return model_file
