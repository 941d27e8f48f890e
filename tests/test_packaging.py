"""Installed outside the checkout, gitopsgen has its templates, schemas and examples with it."""

import shutil
import subprocess
import sys

import pytest

from tests.support.shared import PROJECT
from tests.support.small_cluster import commit_all

pytestmark = pytest.mark.packaging


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def built_wheel(source, folder):
    """By way of the sdist, so that a file missing from either shows."""
    run(sys.executable, "-m", "build", "--outdir", folder, cwd=source.root)
    return next(folder.glob("*.whl"))


def git_url(source, _folder):
    return f"git+{source.root.as_uri()}"


@pytest.fixture
def source(fleet):
    """The checkout as it stands, committed in a repository of its own."""
    for path in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=PROJECT).split("\0"):
        if (PROJECT / path).is_file():
            fleet.write(path, (PROJECT / path).read_bytes())
    commit_all(fleet)
    return fleet


@pytest.mark.parametrize("package", [built_wheel, git_url])
def test_the_demo_runs_from_a_fresh_install(source, tmp_path, package):
    programs = tmp_path / "venv/bin"
    run(sys.executable, "-m", "venv", programs.parent, cwd=tmp_path)
    run(programs / "pip", "install", "--no-compile", package(source, tmp_path / "dist"), cwd=tmp_path)
    shutil.rmtree(source.root)

    assert "gb200-racks: 18 nodes added" in run(programs / "gitopsgen", "demo", "demo", cwd=tmp_path)
    run(programs / "gitopsgen", "init", "third", "--source", "model", cwd=tmp_path / "demo")
    assert "third: 8 nodes added" in run(programs / "gitopsgen", "reconcile", cwd=tmp_path / "demo")
