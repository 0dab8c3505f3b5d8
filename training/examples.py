"""Builds the training mixture, and the held-out split for choosing hyperparameters."""

from pathlib import Path
from random import Random
from zlib import crc32

from refld.records.references import TaggedReference
from training.corpora import read_corpus
from training.grammar import Grammar
from training.noise import add_noise, localise_characters
from training.pools import ValuePools

# Large, narrow corpora are subsampled; varied ones are repeated with noise.
_SAMPLING_RATES = {"linkedbooks": 0.4, "plos": 0.4, "grobid-names": 0.5}
_AUGMENTED_CORPORA = ("anystyle-core", "anystyle-gold", "anystyle-good", "grobid")
LANGUAGE_WEIGHTS = {
    "en": 47,
    "de": 21,
    "fr": 16,
    "it": 4,
    "es": 3,
    "pt": 2,
    "pl": 2,
    "tr": 2,
    "id": 1.5,
    "ru": 4,
    "uk": 0.7,
    "zh": 3,
    "ja": 3,
    "ko": 1.5,
    "ar": 1.7,
    "fa": 1.2,
    "he": 1,
}
_NOISE_PROBABILITY = 0.15


def read_corpora(data_directory: Path) -> dict[str, list[TaggedReference]]:
    """Return the training corpora in `data_directory` by name."""
    return {
        path.stem: read_corpus(path)
        for path in sorted((data_directory / "references" / "train").glob("*.jsonl"))
    }


def is_held_out(reference: TaggedReference) -> bool:
    """Return whether `reference` is in the held-out sixth, by a hash of its text."""
    return crc32(reference.text.encode()) % 6 == 0


def sample_corpora(
    sources: dict[str, list[TaggedReference]], random: Random
) -> list[TaggedReference]:
    """Return a sample of `sources`, with noisy copies of the varied corpora."""
    sample = []
    for name, references in sources.items():
        sample += random.sample(references, round(len(references) * _SAMPLING_RATES.get(name, 1)))
        if name in _AUGMENTED_CORPORA:
            sample += [add_noise(reference, random) for reference in references]
    return sample


def generate_references(pools: ValuePools, count: int, random: Random) -> list[TaggedReference]:
    """Return `count` synthetic references with values from `pools`."""
    grammar = Grammar(pools, random)
    languages = random.choices(list(LANGUAGE_WEIGHTS), list(LANGUAGE_WEIGHTS.values()), k=count)
    references = [
        localise_characters(grammar.generate_reference(language), language, random)
        for language in languages
    ]
    return add_noise_to_sample(references, random)


def add_noise_to_sample(references: list[TaggedReference], random: Random) -> list[TaggedReference]:
    """Return `references`, with noise added to a random fraction of them."""
    return [
        add_noise(reference, random) if random.random() < _NOISE_PROBABILITY else reference
        for reference in references
    ]
