"""Time and memory of the scheduled job on generated repositories.

python benchmarks/scale.py [COUNT...] [--pdf]
"""

import argparse
import tempfile
from pathlib import Path

import generate
from measure import measure_command


def measure_repository(directory, count, pdf):
    """Print the cost of a cold, an unchanged and an incremental run on `count` papers."""
    papers = generate.write_repository(directory / "papers", count, pdf=pdf)

    def measure_run(name):
        usage = measure_command(
            "convert", papers, "-o", directory / "out.ttl", "-q", watch_memory=True
        )
        milliseconds_per_paper = 1000 * usage.seconds / count
        memory = f"{usage.main_megabytes:9} {usage.worker_megabytes:9}"
        print(
            f"{count:7,} {name:15} {usage.seconds:8.1f} {milliseconds_per_paper:9.1f} {memory}",
            flush=True,
        )

    measure_run("cold")
    measure_run("unchanged")
    (papers / "new.txt").write_text(generate.render_text(count), encoding="utf-8")
    measure_run("one new paper")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", type=int, nargs="*", default=[1_000, 10_000])
    parser.add_argument("--pdf", action="store_true", help="PDFs instead of plain text")
    options = parser.parse_args()
    print(" papers run              seconds  ms/paper   main MB worker MB")
    for count in options.counts:
        with tempfile.TemporaryDirectory() as name:
            measure_repository(Path(name), count, options.pdf)
