"""Generates citing sentences with a known polarity from a small grammar. They are model-labelled.

Each citation of a sentence gives one example, so that the same words occur with different labels.
"""

import random
import re

# A name in braces is replaced by one of its alternatives. "{+}", "{-}" and "{0}" are citations.
_ALTERNATIVES = {
    "thing": "method|model|approach|algorithm|system|parser|technique|framework|tagger|metric|"
    "classifier|estimator|tool|procedure|formulation|heuristic|measure|assay|scheme",
    "kind": "statistical|supervised|generative|rule-based|linear|existing|previous|earlier|"
    "traditional|discriminative|graph-based|iterative|standard|kernel|Bayesian",
    "data": "long texts|noisy data|large corpora|rare words|small samples|other domains|"
    "other languages|unseen data|long-distance dependencies|complex structures|this task",
    "task": "parsing|translation|alignment|classification|retrieval|segmentation|summarization|"
    "tagging|clustering|prediction|sequence labelling|many tasks|a variety of problems",
    "it": "it|this {thing}|their {thing}|the {thing}",
    "they": "they|these {thing}s|such {thing}s|most of them|all of these {thing}s",
    "the": "the {thing} of|the {thing} proposed by|the {kind} {thing}|the {thing} described in",
    "those": "{kind} {thing}s|most {thing}s|previous work|earlier studies|several {thing}s",
    "ours": "our {thing}|our results|the proposed {thing}|the new {thing}|this {thing}",
    "good": "fast|accurate|simple and effective|robust|very successful|efficient|attractive|"
    "powerful|widely used|popular|easy to implement|elegant|reliable|well established",
    "bad": "too slow|computationally expensive|impractical|unreliable|inadequate|not suitable|"
    "hard to scale|prone to overfitting|limited to {data}|not applicable to {data}|"
    "difficult to apply|not accurate enough|too restrictive|insufficient|flawed|"
    "very time-consuming|unable to handle {data}|not robust|sensitive to noise|less effective",
    "fails": "fails on {data}|cannot handle {data}|does not scale to {data}|ignores {data}|"
    "suffers from data sparseness|performs poorly on {data}|does not take {data} into account|"
    "does not address {data}|only works for {data}|requires a large amount of manual work|"
    "has several drawbacks|is {bad}|is {bad}|lacks a way to model {data}|was not evaluated|"
    "did not consider {data}|breaks down on {data}|gives no improvement|only considers {data}|"
    "makes unrealistic assumptions|does not correlate well with human judgements",
    "works": "works well on {data}|achieves state-of-the-art results|is {good}|is {good}|"
    "has been successfully applied to {task}|has proved effective for {task}|"
    "significantly improves {task}|gives the best results on {data}|achieves high accuracy|"
    "has been shown to be very useful for {task}|has become the standard for {task}|"
    "yields substantial gains|has shown promising results|performs very well|"
    "correlates well with human judgements|has attracted much attention",
    "does": "uses a {kind} {thing}|is based on a {kind} {thing}|is trained on {data}|"
    "treats {task} as a search problem|was developed for {task}|has three parameters|"
    "does not use {data}|computes a score for each item|is described below|"
    "assigns a label to each word|combines two {thing}s|requires two passes",
    "beats": "outperforms|significantly outperforms|performs better than|improves over|"
    "is more accurate than|is much faster than|achieves higher scores than|is superior to|"
    "is more general than|has an advantage over|surpasses|compares favourably with|"
    "is simpler and more efficient than|reduces the error of",
    "solves": "solves|overcomes|addresses successfully|remedies|handles well|avoids elegantly",
    "although": "Although|While|Though|Even though",
    "but": "but|however ,|yet|but unfortunately",
    "use": "We use|We apply|We follow|We train|The weights are tuned with|We compare with|"
    "We evaluate with|Our work is similar to|We extend|For details see|We implemented",
}
_SENTENCES = (
    "{although} {the} {-} is {good}, {it} {fails}.",
    "{although} {the} {-} is {good}, {it} {fails}, which {the} {+} {solves}.",
    "{although} {the} {-} {does}, {it} {fails}, which {+} {solves}.",
    "{although} {those} {-} are {good}, {they} are {bad}.",
    "{although} {the} {+} is {bad}, {it} {works}.",
    "{although} {the} {0} {does}, {the} {-} {fails}.",
    "{although} {the} {0} {does}, we use a {kind} {thing}.",
    "{the} {-} {works}, {but} {it} {fails}.",
    "{the} {-} {does}, {but} {it} {fails}.",
    "{the} {+} {does}, {but} {it} {works}.",
    "{the} {-} {fails}, whereas {the} {+} {works}.",
    "{the} {+} {works}, {but} {the} {-} {fails}.",
    "However, {the} {-} {fails}.",
    "Unfortunately, {those} {-} are {bad}.",
    "{the} {-} {fails}, because {it} {does}.",
    "{the} {+} {works}, because {it} {does}.",
    "Because {the} {-} {fails}, {use} {the} {0}.",
    "In order to overcome the limitations of {the} {-}, {use} {the} {0}.",
    "A major drawback of {the} {-} is that {it} {fails}.",
    "The problem with {those} {-} is that {they} are {bad}.",
    "Unlike {the} {-}, {ours} {works}.",
    "Unlike {the} {0}, {ours} {does}.",
    "{ours} {beats} {the} {-}.",
    "Experiments show that {ours} {beats} {those} {-}.",
    "{the} {+} {beats} {the} {-}.",
    "{the} {+} {beats} {those} on {data}.",
    "{the} {+} {works}.",
    "{use} {the} {+}, which {works}.",
    "{use} {the} {0}, which {does}.",
    "One of the most successful {thing}s for {task} is {the} {+}.",
    "{the} {0} {does}, and {the} {+} {works}.",
    "{the} {0} {does}.",
    "{use} {the} {0} for {task}.",
    "If {data} are present, {use} {the} {0}.",
    "Since {task} is {bad}, {use} {the} {0}.",
    "To improve {task}, {use} {the} {0}.",
)
_POLARITIES = {"+": "positive", "-": "negative", "0": "neutral"}


def generate_examples(sentence_count: int, seed: int = 0) -> list[dict[str, object]]:
    """Return a `text`, `marker` and `polarity` for each citation in `sentence_count` sentences."""
    generator = random.Random(seed)

    def expand_template(template: str) -> str:
        return re.sub(
            r"\{([a-z]+)\}",
            lambda match: expand_template(generator.choice(_ALTERNATIVES[match[1]].split("|"))),
            template,
        )

    examples = []
    for _ in range(sentence_count):
        template = expand_template(generator.choice(_SENTENCES))
        text = re.sub(r"\{[-+0]\}", "[1]", template)  # of equal length, so offsets are kept
        examples += (
            {"text": text, "marker": match.span(), "polarity": _POLARITIES[match[1]]}
            for match in re.finditer(r"\{([-+0])\}", template)
        )
    return examples
