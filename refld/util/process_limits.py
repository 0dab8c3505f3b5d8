"""Enforcement of time and memory limits on a subprocess."""

import time
from contextlib import suppress
from typing import Literal

import psutil

type LimitType = Literal["time", "memory"]


def find_exceeded_limit(
    pid: int, deadline: float, max_bytes: int, *, include_children: bool = False
) -> LimitType | None:
    """Return the limit that process `pid` has exceeded, or None.

    `deadline` is a `time.monotonic()` value. `max_bytes` limits the resident memory of the process,
    plus that of its descendants if `include_children`; listing them is slow.
    """
    if time.monotonic() > deadline:
        return "time"
    with suppress(psutil.Error):
        processes = _list_processes(pid, include_children=include_children)
        if sum(process.memory_info().rss for process in processes) > max_bytes:
            return "memory"
    return None


def kill_process_tree(pid: int) -> None:
    """Kill process `pid` and its descendants, skipping any that have already exited."""
    with suppress(psutil.Error):
        for process in _list_processes(pid, include_children=True):
            with suppress(psutil.Error):
                process.kill()


def _list_processes(pid: int, *, include_children: bool) -> list[psutil.Process]:
    process = psutil.Process(pid)
    return [process, *process.children(recursive=True)] if include_children else [process]
