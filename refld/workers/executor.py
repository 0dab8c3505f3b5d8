"""Task execution in local subprocesses or on a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

from refld.errors import RefldError
from refld.settings import Settings
from refld.workers.local_pipeline import get_pipeline
from refld.workers.pool import WorkerPool
from refld.workers.protocol import TaskResult, WorkerConfig, WorkerTask


class TaskExecutor(NamedTuple):
    """A function that submits a task, and the number of tasks that run concurrently."""

    submit_task: Callable[[WorkerTask], Future[TaskResult]]
    worker_count: int


def build_worker_config(settings: Settings) -> WorkerConfig:
    """Return the worker configuration. Raise `RefldError` if `settings.model` is unusable."""
    model_bytes = None
    if settings.model:
        get_pipeline(settings.model)
        try:
            model_bytes = settings.model.read_bytes()
        except OSError as error:
            raise RefldError(f"{settings.model}: {error.strerror}") from None
    return WorkerConfig(settings.limits, settings.contexts, settings.ocr, model_bytes)


@contextmanager
def open_executor(config: WorkerConfig, settings: Settings) -> Iterator[TaskExecutor]:
    """Yield an executor with `config`: on `settings.scheduler` if that is set, else local."""
    if settings.scheduler:
        from refld.workers.dask_cluster import connect_to_cluster

        with connect_to_cluster(settings.scheduler, config) as (submit_task, worker_count):
            yield TaskExecutor(submit_task, worker_count)
        return
    worker_pool, thread_pool = WorkerPool(config), ThreadPoolExecutor(settings.worker_count)
    try:
        yield TaskExecutor(
            lambda task: thread_pool.submit(worker_pool.run_task, task), settings.worker_count
        )
    finally:
        thread_pool.shutdown(wait=False, cancel_futures=True)
        worker_pool.close()
