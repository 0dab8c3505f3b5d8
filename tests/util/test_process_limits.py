import subprocess
import sys
import time

import psutil
import pytest

from refld.util.process_limits import find_exceeded_limit, kill_process_tree

CHILD_BYTES = 100 << 20
CHILD_CODE = f"import time; data = b'x' * {CHILD_BYTES}; print('ready', flush=True); time.sleep(60)"
PARENT_CODE = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {CHILD_CODE!r}])"


@pytest.fixture
def parent_process():
    """Yield a process whose child has allocated `CHILD_BYTES`."""
    with subprocess.Popen([sys.executable, "-c", PARENT_CODE], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().strip() == b"ready"
        yield process
        if process.poll() is None:
            kill_process_tree(process.pid)


def test_find_exceeded_limit_checks_time_and_memory(parent_process):
    pid, deadline = parent_process.pid, time.monotonic() + 600
    assert find_exceeded_limit(pid, deadline, CHILD_BYTES) is None
    assert find_exceeded_limit(pid, deadline, CHILD_BYTES, include_children=True) == "memory"
    assert find_exceeded_limit(pid, time.monotonic() - 1, CHILD_BYTES) == "time"


def test_kill_process_tree_kills_descendants(parent_process):
    assert psutil.Process(parent_process.pid).children()
    kill_process_tree(parent_process.pid)
    # The pipe reaches EOF only after both processes have exited.
    parent_process.communicate(timeout=30)
    assert parent_process.returncode != 0
