"""Runs the scorers, and fails if a score is below its minimum in floors.toml."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

SCORE_PATTERN = re.compile(r"^(\S.*?) +(\d+\.\d\d)(?: +goal .*)?$", re.MULTILINE)


def run_scorer(scorer_directory, command):
    """Run the scorer `command` in `scorer_directory` and return its scores by name."""
    script, *options = map(os.path.expandvars, command.split())
    process = subprocess.run(
        [sys.executable, scorer_directory / script, *options],
        capture_output=True,
        text=True,
        check=False,
    )
    print(process.stderr, end="", file=sys.stderr)
    return {name: float(score) for name, score in SCORE_PATTERN.findall(process.stdout)}


def main(scorer_directory):
    """Compare the scorers in `scorer_directory` with floors.toml; exit with 1 on a regression."""
    thresholds = tomllib.loads(Path(__file__).with_name("floors.toml").read_text(encoding="utf-8"))
    failure_count = 0
    for command, min_scores in thresholds.items():
        scores = run_scorer(scorer_directory, command)
        for name, min_score in min_scores.items():
            score = scores.get(name, 0)
            failure_count += score < min_score
            verdict = ">=" if score >= min_score else "BELOW"
            print(f"{command.split()[0]:15}{name:32}{score:7.2f}  {verdict} {min_score}")
    sys.exit(1 if failure_count else 0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
