"""Tests of extraction on a Dask cluster."""

import subprocess
import sys
from contextlib import ExitStack

import pytest
from distributed import Client
from support.cli import write_text_papers
from support.sparql_servers import find_free_port

from refld import RefldError, Settings, convert_to_file
from refld.job.progress import ProgressReporter
from refld.workers import dask_cluster as cluster


def start_dask_process(stack, directory, *arguments):
    """Start dask with `arguments` in the new, empty `directory`, to simulate another machine."""
    directory.mkdir()
    command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0"]
    process = subprocess.Popen(command, cwd=directory, stderr=subprocess.DEVNULL)
    stack.callback(process.wait)
    stack.callback(process.kill)
    return process


def test_cluster_output_is_identical_after_worker_loss(tmp_path):
    papers, port = write_text_papers(tmp_path / "papers", range(30)), find_free_port()
    scheduler_url = f"tcp://127.0.0.1:{port}"
    local_output, remote_output = (tmp_path / name / "out.ttl" for name in ("local", "remote"))
    local_output.parent.mkdir()
    remote_output.parent.mkdir()
    convert_to_file([papers], local_output, Settings(jobs=1))
    with ExitStack() as stack:
        start_dask_process(stack, tmp_path / "scheduler", "scheduler", "--port", str(port))
        worker_arguments = "worker", scheduler_url, "--nthreads", "1", "--no-nanny"
        killed_worker, _ = (
            start_dask_process(stack, tmp_path / name, *worker_arguments) for name in "ab"
        )
        with Client(scheduler_url, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)

        class WorkerKillingReporter(ProgressReporter):
            def report_document_done(self):
                killed_worker.kill()

        report = convert_to_file(
            [papers],
            remote_output,
            Settings(scheduler=scheduler_url),
            progress=WorkerKillingReporter(),
        )
        assert killed_worker.wait() != 0
    assert report.statuses == {"ok": 30}
    assert remote_output.read_bytes() == local_output.read_bytes()


def test_cluster_reports_unreachable_scheduler(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_TIMEOUT_SECONDS", 0.2)
    settings = Settings(scheduler=f"tcp://127.0.0.1:{find_free_port()}")
    with pytest.raises(RefldError, match="cannot reach the scheduler"):
        convert_to_file(
            [write_text_papers(tmp_path / "papers", [0])], tmp_path / "out.ttl", settings
        )


def test_run_remote_task_rejects_version_mismatch():
    with pytest.raises(RefldError, match="different version"):
        cluster.run_remote_task("another", None, None)
