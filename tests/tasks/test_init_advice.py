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
