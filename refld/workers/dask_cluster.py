"""Runs tasks on a Dask cluster, each in a subprocess with the same limits as a local worker."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

from refld.errors import RefldError
from refld.util.fingerprint import compute_stage_fingerprint
from refld.workers.pool import WorkerPool
from refld.workers.protocol import TaskResult, WorkerConfig, WorkerTask

_CONNECT_TIMEOUT_SECONDS = 30

_get_worker_pool = cache(WorkerPool)


def run_remote_task(fingerprint: str, config: WorkerConfig, task: WorkerTask) -> TaskResult:
    """Run `task` on a Dask worker and return its result.

    `task` and `config` include the content and the model, so no shared disk is needed. Raise
    `RefldError` if the worker's extraction code does not match `fingerprint`.
    """
    if fingerprint != compute_stage_fingerprint("extraction"):
        raise RefldError("a cluster worker has a different version of refld")
    return _get_worker_pool(config).run_task(task)


@contextmanager
def connect_to_cluster(
    address: str, config: WorkerConfig
) -> Iterator[tuple[Callable[[WorkerTask], Future[TaskResult]], int]]:
    """Yield a function that submits a task to the scheduler at `address`, and the worker count.

    Raise `RefldError` if Dask is not installed, or the cluster is unreachable or has no workers.
    """
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise RefldError("--scheduler needs Dask: pip install 'refld[cluster]'") from None
    try:
        client = Client(address, timeout=_CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RefldError(f"{address}: cannot reach the scheduler: {error}") from None

    def run_task(task: WorkerTask) -> TaskResult:
        future = client.submit(
            run_remote_task, compute_stage_fingerprint("extraction"), config, task, pure=False
        )
        try:
            while True:
                try:
                    result: TaskResult = future.result(
                        timeout=config.limits.seconds + _CONNECT_TIMEOUT_SECONDS
                    )
                except TimeoutError:
                    client.wait_for_workers(1, timeout=_CONNECT_TIMEOUT_SECONDS)
                else:
                    return result
        except KilledWorker:
            return TaskResult(error_message="every cluster worker that ran this task crashed")
        except RefldError:
            raise
        except Exception as error:
            raise RefldError(f"{address}: the cluster failed: {error!r}") from None

    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_TIMEOUT_SECONDS)
        except TimeoutError:
            raise RefldError(f"{address}: the cluster has no workers") from None
        worker_count = max(2, sum(client.nthreads().values()))
        thread_pool = ThreadPoolExecutor(2 * worker_count)
        try:
            yield (lambda task: thread_pool.submit(run_task, task)), worker_count
        finally:
            thread_pool.shutdown(wait=False, cancel_futures=True)
