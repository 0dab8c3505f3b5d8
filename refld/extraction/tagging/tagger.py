"""The reference tagger (the manual's "chunker"): converts strings to labelled spans."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from itertools import compress
from pathlib import Path
from typing import Self, cast

import numpy as np

from refld.errors import RefldError
from refld.extraction.tagging.batch_tokens import TokenisedTexts, tokenise_texts
from refld.extraction.tagging.decode import DecodedPaths, decode_paths
from refld.extraction.tagging.features import EncodedBatch, FeatureEncoder
from refld.extraction.tagging.list_decoding import decode_reference_list
from refld.extraction.tagging.model import CrfModel
from refld.extraction.tagging.spans import append_field_spans
from refld.extraction.tagging.states import FIELD_ID_BY_STATE, FIELD_NAME_BY_STATE
from refld.records.references import FieldLabel, Span, TaggedReference
from refld.text.scripts import fold_cjk_numerals, has_non_european_script

DEFAULT_MODEL_FILENAME = "references.model"
_MAX_BATCH_CHARACTER_COUNT = 70_000  # larger arrays are no faster
_HEAP_BLOCK_BYTES = 16 << 20  # more than the arrays of a batch need
_MAX_LIST_TOKEN_COUNT = 3_000  # each part of a longer list has its own style
_LABEL_BY_STATE = [
    None if field in ("in", "lead", "other") else cast(FieldLabel, field)
    for field in FIELD_NAME_BY_STATE
]


class ReferenceTagger:
    """A thread-safe tagger for one loaded model."""

    def __init__(self, model: CrfModel) -> None:
        self.model = model
        self._encoder = FeatureEncoder(model.lexicon)
        self._lock = threading.Lock()  # guards the encoder's token cache
        # After glibc frees a block, it keeps twice that size of free memory. Otherwise it returns
        # the memory of each batch to the system, and the next batch has thousands of page faults.
        np.empty(_HEAP_BLOCK_BYTES, np.uint8)

    @classmethod
    def load_model(cls, path: Path | None = None) -> Self:
        """Load the custom model at `path`, or the default. Raise `RefldError` if invalid."""
        try:
            base_model = CrfModel.from_bytes(
                (files("refld.models") / DEFAULT_MODEL_FILENAME).read_bytes()
            )
        except (OSError, ValueError) as error:
            raise RefldError(f"{DEFAULT_MODEL_FILENAME}: {error}; reinstall refld") from None
        if path is None:
            return cls(base_model)
        from refld.extraction.tagging.custom_model import load_custom_model

        return cls(load_custom_model(base_model, path))

    def tag_references(
        self, texts: Sequence[str], *, one_list: bool = False
    ) -> list[TaggedReference]:
        """Return the tagged reference for each of the cleaned `texts`.

        If `one_list` is true, the references are assumed to share a citation style.
        """
        tagged_references = [TaggedReference(text, (), 0.0) for text in texts]
        folded_texts = [
            fold_cjk_numerals(text) if has_non_european_script(text) else text for text in texts
        ]
        for batch_indexes, tokens in (_iter_list_parts if one_list else _iter_batches)(
            folded_texts
        ):
            if not (indexes := list(compress(batch_indexes, tokens.token_counts.tolist()))):
                continue
            with self._lock:
                encoded = self._encoder.encode_references(tokens)
            scores = self.model.compute_state_scores(encoded.features)
            if one_list:
                paths = decode_reference_list(encoded, scores, self.model.transitions)
            else:
                paths = decode_paths(scores, self.model.transitions, encoded.batch.lengths)
            batch_results = _build_tagged_references(
                [texts[index] for index in indexes],
                [folded_texts[index] for index in indexes],
                encoded,
                paths,
            )
            for index, reference in zip(indexes, batch_results, strict=True):
                tagged_references[index] = reference
        return tagged_references


def _iter_batches(texts: Sequence[str]) -> Iterator[tuple[Sequence[int], TokenisedTexts]]:
    """Yield the indexes and tokens of `texts` of similar length, which decode in fewer steps."""
    lengths = list(map(len, texts))
    order = sorted(range(len(texts)), key=lengths.__getitem__)
    for indexes in _split_indexes(order, lengths, _MAX_BATCH_CHARACTER_COUNT):
        yield indexes, tokenise_texts([texts[index] for index in indexes])


def _iter_list_parts(texts: Sequence[str]) -> Iterator[tuple[Sequence[int], TokenisedTexts]]:
    """Yield the indexes and tokens of each part of the list `texts`."""
    tokens = tokenise_texts(texts)
    token_counts = tokens.token_counts.tolist()
    for indexes in _split_indexes(range(len(texts)), token_counts, _MAX_LIST_TOKEN_COUNT):
        is_whole = len(indexes) == len(texts)
        yield indexes, tokens if is_whole else tokenise_texts([texts[index] for index in indexes])


def _split_indexes(indexes: Iterable[int], sizes: list[int], limit: int) -> Iterator[list[int]]:
    """Yield `indexes` in runs, each of which ends when the sum of its `sizes` reaches `limit`."""
    run, total = [], 0
    for index in indexes:
        run.append(index)
        if (total := total + sizes[index]) >= limit:
            yield run
            run, total = [], 0
    if run:
        yield run


def _build_tagged_references(
    texts: list[str], folded_texts: list[str], encoded: EncodedBatch, paths: DecodedPaths
) -> list[TaggedReference]:
    fields = FIELD_ID_BY_STATE[paths.states]
    first_indexes = encoded.batch.first_indexes
    is_field_start = np.ones(len(fields) + 1, np.bool_)
    is_field_start[1:-1] = fields[1:] != fields[:-1]
    is_field_start[first_indexes] = True
    bounds = is_field_start.nonzero()[0]
    starts, last_indexes = bounds[:-1], bounds[1:] - 1
    # A field's confidence is the minimum marginal of its tokens and of the next token.
    boundary_marginals = np.append(paths.marginals, 1.0)
    boundary_marginals[first_indexes] = 1.0
    confidences = np.minimum(
        np.minimum.reduceat(paths.marginals, starts), boundary_marginals[bounds[1:]]
    )
    spans: list[list[Span]] = [[] for _ in texts]
    for reference_index, start, end, field, confidence in zip(
        (first_indexes.searchsorted(starts, side="right") - 1).tolist(),
        encoded.start_offsets[starts].tolist(),
        encoded.end_offsets[last_indexes].tolist(),
        fields[starts].tolist(),
        confidences.round(3).tolist(),
        strict=True,
    ):
        if label := _LABEL_BY_STATE[field]:
            append_field_spans(
                spans[reference_index], folded_texts[reference_index], start, end, label, confidence
            )
    return list(
        map(
            TaggedReference,
            texts,
            map(tuple, spans),
            paths.probabilities.round(3).tolist(),
            strict=True,
        )
    )
