"""Measures the CPU time of a feature through the command, the library and the web."""

import resource
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import generate
import psutil
from fastapi.testclient import TestClient
from measure import measure_command

import refld
from refld.web.app import create_app
from refld.web.options import ServerOptions

REFERENCE_COUNT, STRING_COUNT, PAPER_COUNT = 45, 100, 20


class Timings(NamedTuple):
    """CPU seconds by interface; None for an interface that lacks the feature."""

    command: float | None = None
    library: float | None = None
    web: float | None = None


def get_cpu_seconds():
    """Return the CPU time of this process and of its running and terminated descendants."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    seconds = sum(usage.ru_utime + usage.ru_stime for usage in usages)
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            seconds += sum(child.cpu_times()[:4])
    return seconds


def time_call(function, *arguments, **options):
    """Return the CPU seconds that `function` takes with `arguments` and `options`."""
    start_seconds = get_cpu_seconds()
    function(*arguments, **options)
    return get_cpu_seconds() - start_seconds


def time_command(*arguments):
    """Return the CPU seconds of a new refld process with `arguments`, including its workers."""
    return time_call(measure_command, *arguments)


class Harness:
    """The temporary `directory`, the generated inputs and the web client that cases share.

    `previous_command` is the path of the `refld` executable of release 0.1.0, or None.
    """

    def __init__(self, directory, previous_command=None):
        self.directory, self.previous_command = directory, previous_command
        refld.parse_to_file(self.write_lines(generate.generate_references(0)), directory / "a.ttl")
        options = ServerOptions(parses_per_minute=10_000)
        app = create_app(directory / "a.ttl", refld.Settings(), options)
        self.client = TestClient(app, base_url="http://localhost")
        self.get_repository = cache(
            lambda scale: generate.write_repository(self.create_path("papers"), PAPER_COUNT * scale)
        )

    def create_path(self, name):
        """Return a path that ends in `name`, in a new directory."""
        return Path(tempfile.mkdtemp(dir=self.directory)) / name

    def write_file(self, name, content):
        """Write the text or bytes `content` to a new file `name`, and return its path."""
        path = self.create_path(name)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def write_lines(self, lines, name="strings.txt"):
        """Write `lines` to a new file `name`, and return its path."""
        return self.write_file(name, "\n".join(lines))

    def warm_up(self, *, contexts=False):
        """Start the workers of the library and the web, which exit when they are idle."""
        content = generate.render_pdf(0, 5)
        refld.convert(self.write_file("a.pdf", content), refld.Settings(contexts=contexts, jobs=1))
        self.time_request("/api/convert", files={"file": ("a.pdf", content)})

    def time_job(self, *arguments, output=None):
        """Return the CPU seconds of `convert` or `parse`; `output` defaults to new Turtle."""
        output = output or self.create_path("out.ttl")
        return time_command(*arguments, "-o", output, "--jobs", 1, "-q")

    def time_request(self, path, **request):
        """Return the CPU seconds of a POST of `request` to `path`."""
        return time_call(lambda: self.client.post(path, **request).raise_for_status())
