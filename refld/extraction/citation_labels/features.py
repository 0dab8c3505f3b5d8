"""The features of a citing sentence for the function model and for the polarity model."""

import tomllib
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain, pairwise

from refld.extraction.citation_labels.discourse import DiscourseSegment, select_deciding_segments
from refld.extraction.citation_labels.tokens import OTHER_CITATION, TARGET

_STEM_LENGTH = 6
_NEAR_DISTANCE = 6
_NEGATION_SCOPE = 4
_MAX_PAIR_DISTANCE = 12


@cache
def _load_cue_classes() -> dict[str, tuple[str, ...]]:
    resource = files("refld.gazetteers") / "citation-cues.toml"
    classes_by_cue: dict[str, tuple[str, ...]] = {}
    for cue_class, cues in tomllib.loads(resource.read_text(encoding="utf-8")).items():
        for cue in cues.split():
            classes_by_cue[cue] = (*classes_by_cue.get(cue, ()), cue_class)
    return classes_by_cue


@lru_cache(maxsize=1 << 16)
def _get_word_classes(word: str) -> tuple[str, ...]:
    classes_by_cue = _load_cue_classes()
    cues = word, *[f"{word[:length]}*" for length in range(3, len(word) + 1)]
    return tuple(dict.fromkeys(chain.from_iterable(filter(None, map(classes_by_cue.get, cues)))))


def find_cues(words: Sequence[str]) -> list[tuple[int, str]]:
    """Return the index and the class of each cue in `words`. Negated ones start with "not-"."""
    classes_by_cue = _load_cue_classes()
    cues, negation_end = [], 0
    for index, (word, next_word) in enumerate(pairwise([*words, ""])):
        for name in classes_by_cue.get(f"{word}_{next_word}") or _get_word_classes(word):
            is_negated = index < negation_end and name != "negation"
            cues.append((index, f"not-{name}" if is_negated else name))
            if name == "negation" and next_word != "only":
                negation_end = index + _NEGATION_SCOPE + 1
    return cues


def extract_function_features(words: Sequence[str], cues: Sequence[tuple[int, str]]) -> set[str]:
    """Return the features for the function of the target in `words`, whose cues are `cues`."""
    stems = [word[:_STEM_LENGTH] for word in words]
    target_index = words.index(TARGET) if TARGET in words else len(words)
    near_stems = stems[max(target_index - _NEAR_DISTANCE, 0) : target_index]
    return {
        *words,
        *[f"stem:{stem}" for stem in stems],
        *map(" ".join, pairwise(["^", *stems])),
        *[f"before:{stem}" for stem in near_stems],
        *[f"cue:{name}" for _, name in cues],
        *(f"cue-count:{name}" for name in _list_repeated_names(cues)),
        *_list_cue_pairs(cues),
    }


def extract_polarity_features(
    words: Sequence[str], cues: Sequence[tuple[int, str]], *, use_discourse: bool = True
) -> set[str]:
    """Return the features for the polarity of the target in `words`, whose cues are `cues`.

    Without `use_discourse`, the whole sentence decides; this is for the ablation.
    """
    stems = [word[:_STEM_LENGTH] for word in words]
    target_index = words.index(TARGET) if TARGET in words else len(words)
    segments = (
        select_deciding_segments(words) if use_discourse else [DiscourseSegment(0, len(words))]
    )
    indexes = {index for segment in segments for index in range(segment.start, segment.end)}
    features = {f"any:{stem}" for stem in stems}
    for segment in segments:
        segment_stems = stems[segment.start : segment.end]
        features.update(segment_stems, map(" ".join, pairwise(segment_stems)))
    relation = str((segments[0].relation, segments[0].is_nucleus, target_index in indexes))
    features.add(f"relation:{relation}")
    for index, name in cues:
        side = "before" if index < target_index else "after"
        between = words[min(index, target_index) : max(index, target_index)]
        features.add(f"any-cue:{name}")
        if len(between) <= _NEAR_DISTANCE:
            features.add(f"near-{side}:{name}")
        if index in indexes:
            features.update((f"cue:{name}", f"{side}:{name}", f"{relation}:{name}"))
            if OTHER_CITATION not in between:
                features.add(f"direct-{side}:{name}")
    features.update(_list_cue_pairs(sorted([*cues, (target_index, TARGET)])))
    return features


def _list_cue_pairs(cues: Sequence[tuple[int, str]]) -> list[str]:
    return [
        f"pair:{first_name} {second_name}"
        for position, (first_index, first_name) in enumerate(cues)
        for second_index, second_name in cues[position + 1 : position + 5]
        if second_index - first_index <= _MAX_PAIR_DISTANCE
    ]


def _list_repeated_names(cues: Sequence[tuple[int, str]]) -> list[str]:
    return [
        first for first, second in pairwise(sorted(name for _, name in cues)) if first == second
    ]
