"""Measures each feature group and data type: `python -m training.ablate DATA`.

Small models are trained with one more group each, and scored on the held-out split.
"""

import sys
from pathlib import Path
from random import Random

from refld.extraction.tagging import ReferenceTagger
from refld.extraction.tagging.lexicon import Lexicon
from refld.records.references import TaggedReference
from refld.training.evaluation import evaluate_predictions
from training import build_gazetteers, examples
from training.pools import ValuePools
from training.train import train_model

_EXAMPLE_COUNT_PER_TYPE = 2_500
_EPOCH_COUNT = 4
# The first five are the features of Groza, Grimnes and Handschuh.
_FEATURE_GROUPS = (
    *("word", "affixes", "shape", "gazetteers", "position", "punctuation", "neighbours"),
    "landmarks",
)
_NARROW_CORPORA = ("linkedbooks", "plos", "grobid-names")


def run_ablation(data_directory: Path) -> None:
    """Print a table of F1 scores for small models trained on `data_directory`."""
    sources = examples.read_corpora(data_directory)
    training_corpora = {
        name: [reference for reference in source if not examples.is_held_out(reference)]
        for name, source in sources.items()
    }
    varied_references = [
        reference
        for name, source in sources.items()
        if name not in _NARROW_CORPORA
        for reference in source
    ]
    held_out = list(filter(examples.is_held_out, varied_references))
    corpus = [reference for source in training_corpora.values() for reference in source]
    lexicon = Lexicon.from_gazetteers(build_gazetteers.build_word_lists(data_directory, corpus))
    random = Random(0)
    real_examples = random.sample(
        examples.sample_corpora(training_corpora, random), _EXAMPLE_COUNT_PER_TYPE
    )
    synthetic_examples = examples.generate_references(
        ValuePools(data_directory, corpus), _EXAMPLE_COUNT_PER_TYPE, random
    )

    def report_scores(name: str, mixture: list[TaggedReference], *excluded_groups: str) -> None:
        Random(0).shuffle(mixture)
        tagger = ReferenceTagger(train_model(mixture, lexicon, _EPOCH_COUNT, excluded_groups))
        scores = evaluate_predictions(
            held_out, tagger.tag_references([reference.text for reference in held_out])
        )
        token_f1, field_f1 = scores.token_counts["all"].f1, scores.field_counts["all"].f1
        print(f"| {name} | {token_f1:.1f} | {field_f1:.1f} |", flush=True)

    print(f"{len(held_out):,} references held out\n| Model | Word F1 | Field F1 |")
    for count, group in enumerate(_FEATURE_GROUPS, 1):
        report_scores(f"+ {group}", real_examples + synthetic_examples, *_FEATURE_GROUPS[count:])
    report_scores("the corpora alone", real_examples)
    report_scores("synthetic references alone", synthetic_examples)


if __name__ == "__main__":
    run_ablation(Path(sys.argv[1]))
