"""Runs the command and measures it."""

import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import psutil


class ResourceUsage(NamedTuple):
    """The wall-clock time and peak memory of a command."""

    seconds: float
    main_megabytes: int
    worker_megabytes: int


def measure_command(*arguments, watch_memory=False):
    """Run refld with `arguments` in a new process and return its resource usage.

    `watch_memory` adds a small overhead. Raises `SystemExit` if the command fails.
    """
    start_time, main_bytes, worker_bytes = time.perf_counter(), 0, 0
    command_line = [sys.executable, "-m", "refld", *map(str, arguments)]
    with psutil.Popen(command_line, stdout=subprocess.DEVNULL) as process:
        while watch_memory and process.poll() is None:
            with suppress(psutil.Error):
                main_bytes = max(main_bytes, process.memory_info().rss)
                worker_bytes = max(
                    [worker_bytes, *(child.memory_info().rss for child in process.children())]
                )
            time.sleep(0.1)
        if process.wait():
            raise SystemExit(f"failed: {' '.join(command_line)}")
    return ResourceUsage(time.perf_counter() - start_time, main_bytes >> 20, worker_bytes >> 20)
