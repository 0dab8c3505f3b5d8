"""The `refld evaluate` and `refld train` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from refld.cli.options import ModelOption
from refld.errors import RefldError

if TYPE_CHECKING:
    from refld.records.references import TaggedReference
    from refld.training.evaluation import EvaluationScores

ExampleFilesArgument = Annotated[
    list[Path],
    Argument(
        metavar="FILE",
        help="Labelled references: JSON Lines, AnyStyle XML, GROBID TEI, decisions or a model.",
    ),
]


def evaluate(
    files: ExampleFilesArgument,
    model: ModelOption = None,
    errors: Annotated[bool, Option("--errors", help="Also print each mistake.")] = False,
) -> None:
    """Print precision, recall and F1 by field for labelled references."""
    from refld.extraction.tagging import ReferenceTagger
    from refld.training.evaluation import evaluate_predictions
    from refld.training.examples import read_examples

    gold_references = read_examples(files)
    predictions = ReferenceTagger.load_model(model).tag_references(
        [reference.text for reference in gold_references]
    )
    scores = evaluate_predictions(gold_references, predictions)
    for expected, predicted, is_exact_match in zip(
        gold_references, predictions, scores.exact_matches, strict=True
    ):
        if errors and not is_exact_match:
            print(f"expected: {_format_tagged_reference(expected)}")
            print(f"  actual: {_format_tagged_reference(predicted)}\n")
    _print_score_table(scores)


def train(
    files: ExampleFilesArgument,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model to write.")],
) -> None:
    """Train the chunker on labelled references, and write a model for --model."""
    from refld.cli.console import print_message
    from refld.extraction.tagging import ReferenceTagger
    from refld.extraction.tagging.custom_model import read_model_examples, train_custom_model
    from refld.training.examples import read_examples
    from refld.util.atomic_write import check_output_path, write_file_atomically

    check_output_path(output)
    examples = read_examples(files)
    if output.exists() and output.stat().st_size:
        try:
            read_model_examples(output)
        except RefldError:
            raise RefldError(f"{output}: not a model file; refusing to overwrite it") from None
    content = train_custom_model(ReferenceTagger.load_model().model, examples)
    with write_file_atomically(output) as output_file:
        output_file.write(content)
    print_message(f"trained on {len(examples):,} references; use the model with --model {output}")


def _format_tagged_reference(reference: TaggedReference) -> str:
    from refld.cli.console import escape_control_characters

    segments, offset = [], 0
    for span in reference.spans:
        value = reference.text[span.start : span.end]
        segments.append(f"{reference.text[offset : span.start]}[{span.label} {value}]")
        offset = span.end
    return escape_control_characters("".join(segments) + reference.text[offset:])


def _print_score_table(scores: EvaluationScores) -> None:
    print(f"{'':20}{'by word':^30}{'by whole field':^30}".rstrip())
    print(f"{'field':13}{'count':>7}" + f"{'precision':>12}{'recall':>9}{'F1':>9}" * 2)
    for label in sorted(scores.field_counts, key=lambda label: (label == "all", label)):
        match_counts = scores.token_counts[label], scores.field_counts[label]
        columns = "".join(
            f"{counts.precision:12.1f}{counts.recall:9.1f}{counts.f1:9.1f}"
            for counts in match_counts
        )
        print(f"{label:13}{scores.field_counts[label].expected_count:7}{columns}")
    exact_count, reference_count = sum(scores.exact_matches), len(scores.exact_matches)
    print(
        f"\n{exact_count:,} of {reference_count:,} references are wholly right "
        f"({exact_count / reference_count:.1%})"
    )
