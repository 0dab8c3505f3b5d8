"""The parent's handle on a worker process, and the cache of idle workers."""

import atexit
import os
import subprocess
import sys
import threading
import time
from collections.abc import Hashable
from contextlib import suppress

from msgspec import msgpack

from refld.limits import BYTES_PER_MEGABYTE, Limits
from refld.workers.protocol import (
    TaskResult,
    WorkerConfig,
    WorkerTask,
    receive_message,
    send_message,
)

_WORKER_COMMAND = (sys.executable, "-P", "-m", "refld.workers.main")
# Each worker has one core, so threads in the numerical libraries would only contend for it.
_SINGLE_THREAD_ENVIRONMENT = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OMP_THREAD_LIMIT"), "1"
)
_IDLE_TIMEOUT_SECONDS = 60


class WorkerProcess:
    """A subprocess that receives requests and returns results through pipes."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            _WORKER_COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _SINGLE_THREAD_ENVIRONMENT,
        )
        self._deadline: float | None = None
        self.exceeded_limit: str | None = None

    @property
    def is_alive(self) -> bool:
        """Whether the process is still running."""
        return self._process.poll() is None

    def send_request(
        self, message: WorkerConfig | WorkerTask, timeout_seconds: float | None
    ) -> TaskResult:
        """Send `message` and return the result. `enforce_limits` applies `timeout_seconds`.

        Raise `EOFError` or `OSError` if the process exits first.
        """
        assert self._process.stdin and self._process.stdout
        self._deadline = None if timeout_seconds is None else time.monotonic() + timeout_seconds
        try:
            send_message(self._process.stdin, message)
            return msgpack.decode(receive_message(self._process.stdout), type=TaskResult)
        except ValueError:  # another thread closed the pipe
            raise EOFError from None
        finally:
            self._deadline = None

    def enforce_limits(self, limits: Limits) -> None:
        """Kill the process and its descendants if the current task has exceeded `limits`."""
        if (deadline := self._deadline) is None:
            return
        # Imported here because psutil is slow to import.
        from refld.util.process_limits import find_exceeded_limit, kill_process_tree

        limit_type = find_exceeded_limit(
            self._process.pid,
            deadline,
            limits.memory_megabytes * BYTES_PER_MEGABYTE,
            # Only a task that runs for over a second has a child process: the OCR program.
            include_children=time.monotonic() > deadline - limits.seconds + 1,
        )
        if limit_type:
            # Set before the kill, because the requesting thread reads it when the pipe closes.
            self.exceeded_limit = (
                f"{limits.seconds:g} s"
                if limit_type == "time"
                else f"{limits.memory_megabytes} MB of memory"
            )
            kill_process_tree(self._process.pid)

    def terminate_process(self) -> int:
        """Kill the process, close its pipes and return its exit status."""
        self._process.kill()
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()
        return self._process.wait()


class IdleWorkerCache:
    """Idle workers, cached for the next run because starting one takes as long as ten papers."""

    def __init__(self) -> None:
        self._idle_workers: dict[WorkerProcess, tuple[Hashable, threading.Timer]] = {}
        self._lock = threading.Lock()
        self._owner_pid = os.getpid()
        atexit.register(self._evict_all_workers)

    def add_worker(self, worker: WorkerProcess, config: WorkerConfig) -> None:
        """Cache `worker`, which was started with `config`, for `_IDLE_TIMEOUT_SECONDS`."""
        timer = threading.Timer(_IDLE_TIMEOUT_SECONDS, self._evict_worker, [worker])
        timer.daemon = True
        with self._lock:
            self._idle_workers[worker] = self._build_cache_key(config), timer
            excess_workers = list(self._idle_workers)[: -(os.cpu_count() or 1)]
        timer.start()
        for excess_worker in excess_workers:
            self._evict_worker(excess_worker)

    def acquire_worker(self, config: WorkerConfig) -> WorkerProcess | None:
        """Remove and return a running worker with `config`, or return None."""
        expected_key = self._build_cache_key(config)
        with self._lock:
            for worker, (cache_key, timer) in self._idle_workers.items():
                if cache_key == expected_key and worker.is_alive:
                    timer.cancel()
                    del self._idle_workers[worker]
                    return worker
        return None

    @staticmethod
    def _build_cache_key(config: WorkerConfig) -> Hashable:
        """Return a key that includes the pid, so that a forked process does not reuse pipes."""
        return config, os.getpid(), _WORKER_COMMAND, os.environ.get("PATH")

    def _evict_worker(self, worker: WorkerProcess) -> None:
        with self._lock:
            entry = self._idle_workers.pop(worker, None)
        if entry:
            entry[1].cancel()
            worker.terminate_process()

    def _evict_all_workers(self) -> None:
        for worker in list(self._idle_workers) if os.getpid() == self._owner_pid else ():
            self._evict_worker(worker)
