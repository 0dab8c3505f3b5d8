"""The extraction pipeline for use in the calling process."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from refld.extraction.pipeline import ExtractionPipeline


def get_pipeline(model_path: Path | None) -> ExtractionPipeline:
    """Return the cached pipeline for `model_path`, or for the bundled model if that is None."""
    modified_time = model_path.stat().st_mtime_ns if model_path and model_path.is_file() else 0
    return _load_pipeline(model_path, modified_time)


@lru_cache(maxsize=2)
def _load_pipeline(model_path: Path | None, _modified_time: int) -> ExtractionPipeline:
    from refld.extraction.pipeline import ExtractionPipeline

    return ExtractionPipeline.load_model(model_path)
