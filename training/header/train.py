"""Trains the page model and the byline model: `python -m training.header.train DATA`."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import pycrfsuite

from refld.extraction.header.byline_tokens import extract_token_features
from refld.extraction.header.models import BYLINE_MODEL_NAME, PAGE_MODEL_NAME, tokenise_byline
from refld.extraction.header.page_features import extract_page_features
from refld.extraction.header.segments import Segment, split_segments
from training.header.articles import generate_article_page, generate_inner_page
from training.header.content import Content
from training.header.corpora import read_grobid_headers
from training.header.covers import generate_contents_page, generate_cover_sheet, generate_title_page
from training.header.noise import simulate_inline_fonts, simulate_plain_text, simulate_scan
from training.header.real_pages import lay_out_header, read_real_pages
from training.header.typesetting import TOKEN_LABELS, LabelledPage

_GENERATED_PAGE_COUNT = 9000
_LANGUAGES = (
    *("en",) * 36,
    *("de", "de", "ru", "zh", "ja") * 3,
    *("fr", "es", "pt", "it", "ko", "ar") * 2,
    *("nl", "pl", "tr", "id", "uk", "el"),
)
_GENERATORS = (
    *(generate_article_page,) * 28,
    *(generate_inner_page,) * 2,
    *(generate_title_page,) * 7,
    *(generate_cover_sheet,) * 3,
    generate_contents_page,
)
_MIN_FEATURE_FREQUENCY = 3
_PAGE_DROPOUT_RATE = 0.15  # Real pages differ from generated ones, so no feature may be essential.
_BYLINE_DROPOUT_RATE = 0.08


def generate_pages(data_directory: Path, random: Random) -> Iterator[LabelledPage]:
    """Yield the real pages, the laid-out GROBID headers and the generated pages."""
    content = Content(data_directory, random)
    yield from list(read_real_pages(data_directory)) * 2
    for fields in read_grobid_headers(data_directory) * 2:
        yield lay_out_header(fields, content)
    for _ in range(_GENERATED_PAGE_COUNT):
        content.language = random.choice(_LANGUAGES)
        page = random.choice(_GENERATORS)(content)
        if content.is_drawn(0.3):
            simulate_inline_fonts(page, random)
        if content.is_drawn(0.14):
            random.choice((simulate_scan, simulate_plain_text))(page, random)
        yield page


def refine_labels(segments: Sequence[Segment]) -> None:
    """Tell the `segments` before the first title from those after it, which a chain cannot."""
    has_title = False
    for segment in segments:
        if segment.label == "title":
            segment.label, has_title = "translation" if has_title else "title", True
        elif segment.label == "other" and not has_title:
            segment.label = "masthead"
        elif segment.label == "author" and not has_title:
            segment.label = "leading-author"


def drop_features(
    features: Sequence[Sequence[str]], rate: float, random: Random
) -> list[list[str]]:
    """Return `features` without a random share `rate` of them."""
    return [[feature for feature in row if random.random() > rate] for row in features]


def train_models(data_directory: Path, output_directory: Path) -> None:
    """Train both models on `data_directory`, and write them to `output_directory`."""
    random = Random(1)
    page_trainer, byline_trainer = (pycrfsuite.Trainer(verbose=False) for _ in range(2))
    for labelled_page in generate_pages(data_directory, random):
        page, rows = labelled_page.build_page(), {id(row.line): row for row in labelled_page.lines}
        segments = split_segments(page.lines, page.width)
        if not segments:
            continue
        for segment in segments:
            segment.label = rows[id(segment.lines[0])].label
        tokens = tokenise_byline(segments)
        refine_labels(segments)
        features = extract_page_features(segments, page, labelled_page.embedded_title)
        page_trainer.append(
            drop_features(features, _PAGE_DROPOUT_RATE, random),
            [segment.label for segment in segments],
        )
        character_labels = [rows[id(token.cell.line)].token_labels for token in tokens]
        if tokens and all(character_labels):
            byline_trainer.append(
                drop_features(extract_token_features(tokens), _BYLINE_DROPOUT_RATE, random),
                [
                    TOKEN_LABELS[labels[token.start]]
                    for token, labels in zip(tokens, character_labels, strict=True)
                ],
            )
    for trainer, name in ((page_trainer, PAGE_MODEL_NAME), (byline_trainer, BYLINE_MODEL_NAME)):
        trainer.set_params(
            {
                "c1": 0.1,
                "c2": 2.0,
                "max_iterations": 100,
                "feature.minfreq": _MIN_FEATURE_FREQUENCY,
                "feature.possible_transitions": True,
            }
        )
        trainer.train(str(output_directory / name))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    train_models(parser.parse_args().data_directory, Path(__file__).parents[2] / "models")
