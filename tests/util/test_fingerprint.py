"""Tests that each stage's cache key covers the code that it runs, and no unrelated code."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.cli import write_text_papers

import refld
from refld.util.fingerprint import STAGE_PACKAGES

PACKAGE_DIRECTORY = Path(refld.__file__).parent
DATA_PACKAGES = {"gazetteers", "models"}
ENTRY_PATTERNS = {
    "extraction": ["workers/main.py", "readers/**/*.py"],  # readers are imported by name
    "assembly": ["entities/*.py", "linking/linker.py"],
    "export": ["export/*.py"],
}


def iter_imported_files(file):
    """Yield the files of refld that `file` imports anywhere in its code."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names = [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        for name in (name for name in names if name.startswith("refld.")):
            path = PACKAGE_DIRECTORY.joinpath(*name.split(".")[1:])
            yield from filter(Path.is_file, (path.with_suffix(".py"), path / "__init__.py"))


@pytest.mark.parametrize("stage", STAGE_PACKAGES)
def test_stage_packages_equal_import_closure(stage):
    files = {file for pattern in ENTRY_PATTERNS[stage] for file in PACKAGE_DIRECTORY.glob(pattern)}
    pending_files = list(files)
    while pending_files:
        new_files = set(iter_imported_files(pending_files.pop())) - files
        files |= new_files
        pending_files += new_files
    modules = {file.relative_to(PACKAGE_DIRECTORY).with_suffix("") for file in files}
    packages = set(STAGE_PACKAGES[stage]) - DATA_PACKAGES
    assert {module for module in modules if not any(map(module.is_relative_to, packages))} == set()
    unused_packages = {
        package
        for package in packages
        if not any(module.is_relative_to(package) for module in modules)
    }
    assert unused_packages <= {"limits"}


def test_convert_reads_papers_again_only_after_change_to_extraction(tmp_path):
    package = shutil.copytree(PACKAGE_DIRECTORY, tmp_path / "code" / "refld")
    write_text_papers(tmp_path / "papers", range(2))
    script = (
        "import refld; "
        "print(refld.convert_to_file(['papers'], 'out.nt', refld.Settings(jobs=1)).read)"
    )

    def count_extracted_papers(*changed_packages):
        for name in changed_packages:
            (package / name / "change.txt").write_text("changed")
        environment = os.environ | {"PYTHONPATH": str(package.parent)}
        command = [sys.executable, "-c", script]
        return int(subprocess.check_output(command, cwd=tmp_path, env=environment))

    assert count_extracted_papers() == 2
    assert count_extracted_papers("web", "cli", "rdf", "entities", "linking") == 0
    assert count_extracted_papers("extraction") == 2
