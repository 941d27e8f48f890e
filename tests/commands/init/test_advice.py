"""What `init` tells its user to do next."""

import json

import pytest
from click.testing import CliRunner

from gitopsgen.cli import main
from tests.support.defaults import fleet_file
from tests.support.node_lists import node, node_list


@pytest.mark.parametrize("source", ["aws", "oci", "lambda"])
def test_a_cloud_source_asks_for_an_inventory_only_if_it_has_none(fleet, tmp_path, source):
    (saved := tmp_path / "nodes.json").write_text(json.dumps(node_list(node("gpu-1"))))
    fleet.run("init", "bare", "--source", source)
    fleet.run("init", "listed", "--source", source, "--node-list", saved)

    def advice(name):
        lines = (fleet.root / f"clusters/{name}/cluster.yaml").read_text().splitlines()
        return [line for line in lines if "#" in line and "inventory" in line and "kubernetes" in line]

    assert (len(advice("bare")), advice("listed")) == (1, [])


def test_following_the_last_step_leaves_no_warning(fleet):
    assert "commit these files" in fleet.run("init", "demo", "--source", "model").stderr.splitlines()[-1]
    fleet.git("add", ".")
    fleet.git("commit", "-m", "Declare demo")
    assert fleet.report("reconcile")["notes"] == []


def test_only_a_workflow_of_the_first_release_needs_an_extra_in_the_pin(fleet):
    first = fleet.run("init", "east", "--source", "aws", "--gitopsgen-url", "https://git.example.com/g.git@v1")
    pin = (fleet.root / "requirements-gitopsgen.txt").read_text()
    assert pin.endswith("gitopsgen[aws] @ git+https://git.example.com/g.git@v1\n")
    assert "SDK" not in first.stderr + fleet.run("init", "south", "--source", "gcp").stderr
    fleet.write(".github/workflows/topology-reconcile.yaml", "run: pip install -r requirements-gitopsgen.txt\n")
    assert "SDK" not in fleet.run("init", "west", "--source", "aws").stderr
    assert "write gitopsgen[gcp]" in fleet.run("init", "north", "--source", "gcp").stderr


@pytest.mark.parametrize("by_default", [False, True])
def test_a_slurm_site_gets_nothing_for_kubernetes_until_a_cluster_needs_it(fleet, by_default):
    if by_default:
        fleet.write("gitopsgen.yaml", fleet_file("spec: {outputs: {slurm: {}}}"))
    said = fleet.run("init", "hpc", "--source", "model", *([] if by_default else ["--output", "slurm"])).output
    assert "Kubernetes" not in said and "bootstrap" not in said
    fleet.run("reconcile")
    assert sorted(path.name for path in (fleet.root / "clusters/hpc/rendered").iterdir()) == ["README.md", "slurm"]
    assert "-f bootstrap.yaml" in fleet.run("init", "k8s", "--source", "model", "--output", "nfd").stderr
    (fleet.root / "bootstrap.yaml").unlink()
    assert "bootstrap" not in fleet.run("init", "more", "--source", "model", "--output", "nfd").output


def test_a_fleet_far_away_is_named_by_its_absolute_path(fleet, tmp_path, monkeypatch):
    (here := tmp_path.joinpath(*"x" * len(str(tmp_path)))).mkdir(parents=True)
    monkeypatch.chdir(here)
    said = CliRunner().invoke(main, ["init", "hpc", "--source", "model", "--repo", str(fleet.root / "gpu")]).output
    assert f"wrote {fleet.root}/gpu/clusters/hpc/cluster.yaml" in said
    assert "../" not in said


def test_every_file_is_read(fleet, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.conf").write_text(f"SwitchName=leaf-{name} Nodes={name}1\n")
    fleet.run("init", "demo", "--source", "slurm", "--file", tmp_path / "a.conf", "--file", tmp_path / "b.conf")
    assert fleet.report("plan")["nodes"]["added"] == ["a1", "b1"]
