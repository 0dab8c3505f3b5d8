"""Trains the models that find and split lists: models/lines.npz and models/lists.npz.

python -m training.layout.train DATA_DIRECTORY
"""

import sys
from collections.abc import Iterable, Iterator
from itertools import batched, chain
from pathlib import Path
from random import Random

import numpy as np

from refld.extraction.bibliography.line_arrays import AnalysedLines
from refld.extraction.bibliography.line_features import extract_line_features
from refld.extraction.bibliography.line_tagger import PADDING, LineLabel
from refld.extraction.bibliography.page_filter import select_page_texts
from refld.extraction.bibliography.text_buffer import Array
from refld.records.layout import TextLine
from training.layout.corpora import iter_articles, iter_theses
from training.layout.documents import generate_document
from training.layout.network import fit_network
from training.layout.text_models import fit_text_models
from training.layout.texts import TextSampler

# The lines of a document, the labels that each may have, and the page count.
type Example = tuple[list[TextLine], list[tuple[LineLabel, ...]], int]

MODEL_DIRECTORY = Path(__file__).resolve().parents[2] / "models"
_DOCUMENT_COUNT = 7600
_EPOCH_COUNT = 10
_NETWORK_COUNT = 2
_PAGE_LINE_COUNT = 55
_OUTSIDE = (LineLabel.OUTSIDE,)
_NOT_ENTRY = (LineLabel.OUTSIDE, LineLabel.BETWEEN_ENTRIES, LineLabel.WITHIN_ENTRY)
# The corpora do not say where entries start, and they differ on whether a heading is in the list.
_LABELS_BY_ZONE = {
    "listBibl": (LineLabel.START, LineLabel.CONTINUATION),
    "ref": (LineLabel.START, LineLabel.CONTINUATION),
    "title": (*_NOT_ENTRY, LineLabel.HEADING),
    "front": _OUTSIDE,
}


def iter_generated_examples(sampler: TextSampler, count: int) -> Iterator[Example]:
    """Yield `count` generated documents."""
    for _ in range(count):
        lines, labels, page_count = generate_document(sampler)
        yield lines, [(label,) for label in labels], page_count


def iter_corpus_examples(data_directory: Path) -> Iterator[Example]:
    """Yield the corpus documents as plain text, with the pages that the page filter selects."""
    articles = (
        [(name, text) for name, lines in zones for text in lines]
        for zones in iter_articles(data_directory)
    )
    for document in chain(articles, iter_theses(data_directory)):
        rows = [(name, text) for name, text in document if name not in ("page", "headnote", "meta")]
        pages = list(batched(rows, _PAGE_LINE_COUNT, strict=False))
        lines, labels, previous_name = [], [], ""
        page_texts = ("\n".join(text.strip() for _, text in page) for page in pages)
        for number in sorted(index + 1 for index in select_page_texts(page_texts)):
            for index, (name, text) in enumerate(pages[number - 1]):
                if stripped := " ".join(text.split()):
                    left, top = 5 * (len(text) - len(text.lstrip())), 12 * index
                    lines.append(TextLine(stripped, number, left, top, 5 * len(text), top + 10, 10))
                    is_heading = name == "listBibl" != previous_name and len(stripped) < 40
                    labels.append(
                        tuple(LineLabel) if is_heading else _LABELS_BY_ZONE.get(name, _NOT_ENTRY)
                    )
                    previous_name = name
        yield lines, labels, len(pages)


def build_arrays(examples: Iterable[Example]) -> tuple[Array, Array]:
    """Return the features and allowed labels of the lines of `examples`, with padding."""
    feature_blocks, label_sets = [], []
    for lines, labels, page_count in examples:
        if lines:
            features = extract_line_features(AnalysedLines(lines), page_count)
            feature_blocks.append(np.pad(features.astype(np.float16), ((PADDING, 0), (0, 0))))
            label_sets += [_OUTSIDE] * PADDING + labels
    masks = {labels: [label in labels for label in LineLabel] for labels in set(label_sets)}
    return np.concatenate(feature_blocks), np.array([masks[labels] for labels in label_sets])


def main(data_directory: Path) -> None:
    """Train on the corpora in `data_directory`."""
    sampler = TextSampler(data_directory, Random(0))
    np.savez(MODEL_DIRECTORY / "lines.npz", **fit_text_models(data_directory, sampler))
    networks = []
    for seed in range(_NETWORK_COUNT):
        generated_examples = iter_generated_examples(sampler, _DOCUMENT_COUNT)
        arrays = build_arrays(chain(generated_examples, iter_corpus_examples(data_directory)))
        networks.append(fit_network(*arrays, _EPOCH_COUNT, seed))
    stacks = {
        name: np.array([weights[name] for weights in networks], np.float16) for name in networks[0]
    }
    np.savez(MODEL_DIRECTORY / "lists.npz", **stacks)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
