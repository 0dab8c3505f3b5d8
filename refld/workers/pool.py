"""A pool of worker processes with time and memory limits. A failure affects only its task."""

import threading
from functools import cache

from refld.errors import RefldError
from refld.workers.process import IdleWorkerCache, WorkerProcess
from refld.workers.protocol import TaskResult, WorkerConfig, WorkerTask

_MONITOR_INTERVAL_SECONDS = 0.1

_get_idle_worker_cache = cache(IdleWorkerCache)


class WorkerPool:
    """Starts one process for each thread that calls `run_task` concurrently."""

    def __init__(self, config: WorkerConfig) -> None:
        self._config = config
        self._idle_workers: list[WorkerProcess] = []
        self._workers: set[WorkerProcess] = set()
        self._closed_event = threading.Event()
        threading.Thread(target=self._monitor_workers, daemon=True).start()

    def run_task(self, task: WorkerTask) -> TaskResult:
        """Run `task` in a worker. A crash or an exceeded limit is returned as an error result."""
        try:
            worker = self._idle_workers.pop()
        except IndexError:
            worker = self._start_worker()
        try:
            result = worker.send_request(task, self._config.limits.seconds)
        except EOFError, OSError:
            return TaskResult(error_message=self._terminate_worker(worker))
        if worker.exceeded_limit:
            self._terminate_worker(worker)
        else:
            self._idle_workers.append(worker)
        return result

    def _start_worker(self) -> WorkerProcess:
        if self._closed_event.is_set():
            raise RefldError("the worker pool is closed")
        if cached_worker := _get_idle_worker_cache().acquire_worker(self._config):
            self._workers.add(cached_worker)
            return cached_worker
        try:
            worker = WorkerProcess()
        except OSError as error:
            raise RefldError(f"cannot start a worker process: {error.strerror}") from None
        self._workers.add(worker)
        try:
            startup_result = worker.send_request(self._config, None)
        except EOFError, OSError:
            raise RefldError(
                f"cannot start a worker process: {self._terminate_worker(worker)}"
            ) from None
        if startup_result.error_message:
            raise RefldError(startup_result.error_message)
        return worker

    def _terminate_worker(self, worker: WorkerProcess) -> str:
        self._workers.discard(worker)
        exit_status = worker.terminate_process()
        if worker.exceeded_limit:
            return f"extraction exceeded the limit of {worker.exceeded_limit}"
        return f"the worker process crashed (exit status {exit_status})"

    def _monitor_workers(self) -> None:
        while not self._closed_event.wait(_MONITOR_INTERVAL_SECONDS):
            for worker in self._workers.copy():
                worker.enforce_limits(self._config.limits)

    def close(self) -> None:
        """Terminate the busy workers, and move the idle ones to the cache."""
        self._closed_event.set()
        while self._idle_workers:
            self._workers.discard(worker := self._idle_workers.pop())
            _get_idle_worker_cache().add_worker(worker, self._config)
        for worker in self._workers.copy():
            self._terminate_worker(worker)
