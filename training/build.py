"""Rebuilds the chunker's model and the ten gazetteers: `python -m training.build DATA`."""

import sys
from pathlib import Path
from random import Random

from refld.extraction.tagging.lexicon import Lexicon
from refld.extraction.tagging.tagger import DEFAULT_MODEL_FILENAME
from refld.records.references import TaggedReference
from training import build_gazetteers, csl, examples
from training.pools import ValuePools
from training.train import average_models, penalise_field_changes, train_model

PROJECT_DIRECTORY = Path(__file__).resolve().parents[1]
SYNTHETIC_REFERENCE_COUNT = 78_000
CSL_STYLE_COUNT = 300
ENSEMBLE_SIZE = 3  # averaging models of different samples reduces variance


def build_model(data_directory: Path, project_directory: Path) -> None:
    """Train on `data_directory`; write the model and gazetteers under `project_directory`."""
    sources = examples.read_corpora(data_directory)
    corpus = [reference for source in sources.values() for reference in source]
    words = build_gazetteers.build_word_lists(data_directory, corpus)
    pools, rendered = (
        ValuePools(data_directory, corpus),
        list(csl.render_references(data_directory, CSL_STYLE_COUNT, Random(0))),
    )
    models = []
    for seed in range(ENSEMBLE_SIZE):
        references = sample_mixture(sources, pools, rendered, Random(seed))
        print(
            f"training {seed + 1} of {ENSEMBLE_SIZE} on {len(references):,} references", flush=True
        )
        models.append(train_model(references, Lexicon.from_gazetteers(words)))
    (project_directory / "models" / DEFAULT_MODEL_FILENAME).write_bytes(
        penalise_field_changes(average_models(models)).to_bytes()
    )
    build_gazetteers.write_gazetteers(words, project_directory / "gazetteers")


def sample_mixture(
    sources: dict[str, list[TaggedReference]],
    pools: ValuePools,
    rendered: list[TaggedReference],
    random: Random,
) -> list[TaggedReference]:
    """Return a shuffled sample of `sources`, synthetic references and `rendered` references."""
    references = examples.sample_corpora(sources, random)
    references += examples.generate_references(pools, SYNTHETIC_REFERENCE_COUNT, random)
    references += examples.add_noise_to_sample(rendered, random)
    random.shuffle(references)
    return references


if __name__ == "__main__":
    build_model(Path(sys.argv[1]), PROJECT_DIRECTORY)
