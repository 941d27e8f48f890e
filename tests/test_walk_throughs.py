"""The README and docs/start/, as far as they need no cluster. tests/real follows the walk-throughs to the end."""

import shutil

import pytest

from tests.support.example_scans import FOLDER, scans
from tests.support.shared import PROJECT
from tests.support.walk import Walk, matches

pytestmark = pytest.mark.slow


def test_the_readme_prints_what_it_shows(tmp_path):
    Walk("README.md", tmp_path).finish()


def test_the_slurm_walk_through_prints_what_it_shows(tmp_path):
    Walk("docs/start/slurm-gb200.md", tmp_path).until("sbatch")


def test_the_kubernetes_walk_through_prints_what_it_shows(tmp_path):
    Walk("docs/start/kubernetes-kueue.md", tmp_path).until("git push")


@pytest.mark.parametrize("page", ["getting-started", "repository", "fleet", "from-topograph"])
def test_the_other_first_pages_print_what_they_show(tmp_path, fleet, page):
    walk = Walk(f"docs/start/{page}.md", tmp_path)
    walk.folder, walk.stand_ins = fleet.root, {"/home/you/infra": str(fleet.root)}
    shutil.copy(PROJECT / "clusters/ib-pod/ibnetdiscover.txt", tmp_path)
    (tmp_path / "values.yaml").write_text("provider: {name: aws}\nengine: {name: k8s}\nreplicaCount: 2\n")
    walk.finish()


def test_the_example_scans_are_what_their_generator_writes():
    assert {name: (FOLDER / name).read_text() for name in scans()} == scans()


@pytest.mark.parametrize(
    ("shown", "printed", "same"),
    [
        ("...\nCommitted as 3f2a9c01de.\n", "a\nb\nCommitted as 0123456789.\n", True),
        ("18 nodes\n", "17 nodes\n", False),
        ("", "a warning\n", False),
        ("a\n...\nz\n", "a\nb\n", False),
    ],
)
def test_output_may_differ_from_a_page_only_in_ids_and_in_what_the_page_leaves_out(shown, printed, same):
    assert matches(shown, printed) is same
