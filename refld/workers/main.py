"""The worker process: runs the tasks from standard input until end of file."""

import faulthandler
import gc
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from msgspec import msgpack

from refld.errors import NotAPaperError, NoTextError, RefldError
from refld.extraction.pipeline import ExtractionPipeline
from refld.records.papers import wrap_references
from refld.workers.protocol import (
    ReadPaperTask,
    TaskResult,
    WorkerConfig,
    WorkerTask,
    receive_message,
    send_message,
    serialise_paper,
)

_GRACE_PERIOD_SECONDS = 30


def process_tasks(input_pipe: IO[bytes], output_pipe: IO[bytes]) -> None:
    """Read a `WorkerConfig` and then tasks from `input_pipe`; write results to `output_pipe`."""
    config = msgpack.decode(receive_message(input_pipe), type=WorkerConfig)
    try:
        pipeline = _load_pipeline(config.model_bytes)
    except Exception as error:
        send_message(output_pipe, TaskResult(error_message=f"the model cannot be loaded: {error}"))
        return
    send_message(output_pipe, TaskResult())
    gc.freeze()
    gc.set_threshold(50_000)
    decode_task = msgpack.Decoder(WorkerTask).decode
    while True:
        task = decode_task(receive_message(input_pipe))
        # Exit on a hang even if the parent process, which enforces the timeout, was killed.
        faulthandler.dump_traceback_later(config.limits.seconds + _GRACE_PERIOD_SECONDS, exit=True)
        result = _run_task(pipeline, config, task)
        faulthandler.cancel_dump_traceback_later()
        send_message(output_pipe, result)


def _load_pipeline(model_bytes: bytes | None) -> ExtractionPipeline:
    if model_bytes is None:
        return ExtractionPipeline.load_model()
    with TemporaryDirectory() as directory:
        model_path = Path(directory) / "model"
        model_path.write_bytes(model_bytes)
        return ExtractionPipeline.load_model(model_path)


def _run_task(pipeline: ExtractionPipeline, config: WorkerConfig, task: WorkerTask) -> TaskResult:
    try:
        if isinstance(task, ReadPaperTask):
            options = {"contexts": config.include_contexts, "ocr": config.use_ocr}
            paper = pipeline.read_paper(task.content, task.suffix, config.limits, **options)
        else:
            paper = wrap_references(pipeline.parse_references(task.texts))
        return TaskResult(serialise_paper(paper))
    except NotAPaperError as error:
        return TaskResult(error_message=str(error), is_not_a_paper=True)
    except RefldError as error:
        return TaskResult(error_message=str(error), has_no_text=isinstance(error, NoTextError))
    except MemoryError:
        return TaskResult(error_message="the worker process ran out of memory")
    except Exception as error:
        return TaskResult(error_message=f"internal error in refld: {error!r:.200}")


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the main process to handle
    # Redirect stdout to stderr, so that a library's output cannot corrupt the messages.
    pipe = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    with suppress(EOFError, BrokenPipeError):
        process_tasks(sys.stdin.buffer, pipe)
    os._exit(0)  # all output is flushed, and interpreter shutdown takes as long as one paper
