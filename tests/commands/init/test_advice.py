"""What `init` tells its user to do next."""

import json

import pytest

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


def test_the_pin_gets_a_live_sources_extra_or_the_user_is_told(fleet):
    first = fleet.run("init", "east", "--source", "aws", "--gitopsgen-url", "https://git.example.com/g.git@v1")
    pin = (fleet.root / "requirements-gitopsgen.txt").read_text()
    assert pin.endswith("gitopsgen[aws] @ git+https://git.example.com/g.git@v1\n")
    assert "SDK" not in first.stderr + fleet.run("init", "west", "--source", "aws").stderr
    assert "write gitopsgen[gcp]" in fleet.run("init", "north", "--source", "gcp").stderr


def test_every_file_is_read(fleet, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.conf").write_text(f"SwitchName=leaf-{name} Nodes={name}1\n")
    fleet.run("init", "demo", "--source", "slurm", "--file", tmp_path / "a.conf", "--file", tmp_path / "b.conf")
    assert fleet.report("plan")["nodes"]["added"] == ["a1", "b1"]
