"""`render` and `validate`."""

import pytest

from tests.support.small_cluster import CONF, LOCK, WITH_APPLICATIONS, declare, declared, reconciled


def test_render_shows_an_edits_whole_effect_with_no_source_and_commits_nothing(fleet):
    reconciled(fleet)
    (fleet.root / "clusters/demo/model.yaml").unlink()
    declare(fleet, overrides=[{"nodes": "gpu-01", "group": "leaf-2", "reason": "recabled"}])
    before = fleet.state()
    assert "Run `gitopsgen render`" in fleet.run("render", "--check", status=3).stderr
    assert fleet.state() == before
    assert fleet.run("render").stdout.startswith("demo: 1 node moved\n")
    assert "Nodes=gpu-[01,09-16]" in fleet.rendered("slurm/topology.conf")
    assert fleet.state()[0] == before[0]
    fleet.run("render", "--check")


@pytest.mark.parametrize("path", [CONF, "clusters/demo/rendered/stray.txt"])
def test_check_names_a_file_written_by_hand_and_render_undoes_it(fleet, path):
    reconciled(fleet)
    fleet.write(path, "by hand\n")
    assert path in fleet.run("render", "--check", status=3).stdout
    fleet.run("render")
    assert fleet.git("status", "--porcelain") == ""


@pytest.mark.parametrize("arguments", ["render", "render --check", "validate"])
def test_a_new_cluster_is_pending_discovery(fleet, arguments):
    declared(fleet)
    assert "not been discovered yet" in fleet.run(*arguments.split()).stdout
    assert fleet.state()[1] == {}


def test_render_is_guarded_too(fleet):
    reconciled(fleet)
    declare(fleet, inventory={"nodes": ["gpu-[01-08]"]})
    before = fleet.state()
    fleet.run("render", status=4)
    fleet.run("render", "--check", status=3)
    assert fleet.state() == before
    fleet.run("render", "--allow-large-change")
    assert len(fleet.paths()) == 8


def test_validate_passes_what_reconcile_wrote(fleet):
    reconciled(fleet, outputs=WITH_APPLICATIONS)
    assert fleet.run("validate").stdout == "demo: valid\n"


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (CONF, "SwitchName=spine Switches=nowhere\n"),
        (CONF, b"\xff\xfe"),
        ("clusters/demo/rendered/manifests/nfd/000/nodes-leaf-1.yaml", "kind: [\n"),
        ("clusters/demo/rendered/manifests/nfd/000/nodes-leaf-1.yaml", b"\xff\xfe"),
        (LOCK, "<<<<<<< HEAD\n"),
    ],
)
def test_validate_names_a_damaged_file(fleet, path, content):
    reconciled(fleet, outputs=WITH_APPLICATIONS)
    fleet.write(path, content)
    assert fleet.run("validate", status=1).stderr.startswith(f"{path}:")


def test_validate_tries_the_overrides(fleet):
    reconciled(fleet)
    declare(fleet, overrides=[{"nodes": "gpu-01", "group": "leaf-9", "reason": "a typo"}])
    assert "leaf-9" in fleet.run("validate", status=1).stderr
