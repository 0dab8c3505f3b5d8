"""Trains the CRF that finds institutions, on GROBID's affiliation corpus.

python -m training.matching.institutions DATA
"""

import gzip
import json
import random
import sys
from pathlib import Path

import pycrfsuite
from lxml import etree

from refld.matching import institutions
from training.matching.fitting import MODEL_DIRECTORY

HELD_OUT_FRACTION = 0.15
PARAMETERS = {"c1": 0.2, "c2": 0.3, "max_iterations": 100, "feature.minfreq": 2}


def iter_spans(element, label="other"):
    """Yield the text and the label of each span of the `affiliation` or inner `element`."""
    tag = etree.QName(element).localname
    if tag == "orgName":
        label = "institution" if element.get("type") == "institution" else "department"
    elif tag in ("address", "marker"):
        label = tag
    if label == "institution":
        yield " ".join("".join(element.itertext()).split()), label
        return
    yield element.text or "", label
    for child in element.iterchildren("{*}*"):
        yield from iter_spans(child, label)
        yield child.tail or "", label


def read_affiliations(data_directory):
    """Return the labelled spans of each affiliation of the corpus, without its markers."""
    affiliations = []
    with gzip.open(data_directory / "headers" / "grobid-affiliation.jsonl.gz") as lines:
        for line in lines:
            root = etree.fromstring(json.loads(line)["tei"].encode(), etree.XMLParser(recover=True))
            for element in root.iter("{*}affiliation"):
                spans = [span for span in iter_spans(element) if span[0].strip()]
                affiliations.append(tuple(span for span in spans if span[1] != "marker"))
    return [spans for spans in dict.fromkeys(affiliations) if spans]


def build_sequence(spans):
    """Return the features and the labels of the tokens of `spans`."""
    tokens, labels = [], []
    for text, label in spans:
        for index, token in enumerate(institutions.TOKEN_PATTERN.findall(text)):
            tokens.append(token)
            labels.append(
                institutions.FIRST_LABEL if label == "institution" and not index else label
            )
    return institutions.extract_token_features(tokens), labels


def generate_affiliations(affiliations, count):
    """Return `count` affiliations that combine the spans of `affiliations` in other orders."""
    generator = random.Random(0)
    pools = {
        label: [
            span
            for spans in affiliations
            for span in spans
            if span[1] == label and len(span[0].strip()) > 2
        ]
        for label in ("department", "institution", "address")
    }
    generated_affiliations = []
    for _ in range(count):
        labels = ["institution", *["department"] * generator.choice((0, 0, 1, 1, 2))]
        generator.shuffle(labels)
        labels += ["address"] * generator.choice((0, 1, 2))
        separator = generator.choices((",", "", ";"), (8, 2, 1))[0], "other"
        spans = [span for label in labels for span in (generator.choice(pools[label]), separator)]
        generated_affiliations.append(spans[:-1])
    return generated_affiliations


def train_model(affiliations):
    """Train on `affiliations` and on as many generated ones, and write the model."""
    trainer = pycrfsuite.Trainer(params=PARAMETERS, verbose=False)
    for spans in affiliations + generate_affiliations(affiliations, len(affiliations)):
        trainer.append(*build_sequence(spans))
    trainer.train(str(MODEL_DIRECTORY / institutions.MODEL_FILE_NAME))


def main():
    affiliations = read_affiliations(Path(sys.argv[1]))
    held_out_count = int(len(affiliations) * HELD_OUT_FRACTION)
    train_model(affiliations[held_out_count:])
    correct_count = total_count = 0
    for spans in affiliations[:held_out_count]:
        expected = {text.rstrip(".") for text, label in spans if label == "institution"}
        names = institutions.find_institutions(" ".join(text for text, _ in spans))
        correct_count += 2 * len(expected.intersection(name.rstrip(".") for name in names))
        total_count += len(expected) + len(names)
    print(f"F1 of whole names on {held_out_count} affiliations: {correct_count / total_count:.3f}")
    train_model(affiliations)


if __name__ == "__main__":
    main()
