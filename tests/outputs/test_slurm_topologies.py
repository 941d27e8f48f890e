import pytest
import yaml

from tests.support.racks import declare, model, rack, reconciled, refusal, slurm_paths
from tests.support.slurm_files import blocks, lines

RACKS = model(rack("leaf-1", "n[1-2]", "a"), rack("leaf-2", "n[3-4]", "007"))
BLOCK = {"plugin": "topology/block"}


def named(**topologies):
    return {"slurm": {"topologies": topologies}}


def test_topologies_make_a_yaml_file_with_each_ones_members(fleet):
    fallback = {"plugin": "topology/flat", "clusterDefault": True}
    reconciled(fleet, named(near={"nodes": "n[1-2]"}, nvl=BLOCK, rest=fallback), RACKS)
    switches = [
        {"switch": "core", "children": "spine"},
        {"switch": "spine", "children": "leaf-1"},
        {"switch": "leaf-1", "nodes": "n[1-2]"},
    ]
    found = [{"block": "a", "nodes": "n[1-2]"}, {"block": "007", "nodes": "n[3-4]"}]
    assert yaml.safe_load(fleet.rendered("slurm/topology.yaml")) == [
        {"topology": "near", "cluster_default": False, "tree": {"switches": switches}},
        {"topology": "nvl", "cluster_default": False, "block": {"block_sizes": [2, 4], "blocks": found}},
        {"topology": "rest", "cluster_default": True, "flat": True},
    ]


def test_the_flat_plugin_replaces_the_conf_file_with_a_yaml_file(fleet):
    reconciled(fleet, {"slurm": {}}, RACKS)
    reconciled(fleet, {"slurm": {"plugin": "topology/flat"}}, RACKS)
    assert lines(fleet) == []
    expected = [{"topology": "default", "cluster_default": True, "flat": True}]
    assert yaml.safe_load(fleet.rendered("slurm/topology.yaml")) == expected


def test_a_member_that_the_cluster_lacks_is_reported_and_left_out(fleet):
    result = reconciled(fleet, named(only=BLOCK | {"nodes": "n[1-2,9]"}), RACKS)
    assert lines(fleet, "only") == ["a=n[1-2]"]
    assert any("n9" in line and "not in the cluster" in line for line in result.output.splitlines())


def test_a_new_live_question_is_pending_discovery(fleet):
    reconciled(fleet, {"slurm": {}}, RACKS)
    before = fleet.state()
    declare(fleet, named(gpu={"partition": "gpu"}), RACKS)
    for command in (["render"], ["render", "--check"], ["validate"]):
        assert "cannot be rendered until" in fleet.run(*command).output
    assert fleet.state() == before


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        (named(a={}, b={}), "none has it"),
        (named(a={"clusterDefault": True}, b={"clusterDefault": True}), "a and b have it"),
        (named(a={"nodes": "n1", "partition": "p"}), "give only one of"),
        (named(a={"nodes": "m[1-2]"}), "no node of the cluster is in topology a"),
        (named(a=BLOCK | {"nodes": "m[1-2]"}), "no node of the cluster is in topology a"),
        (named(**{"a:b": {}}), "not a usable name"),
        ({"slurm": BLOCK | {"topologies": {"a": {}}}}, 'its own "plugin"'),
        ({"slurm": {"blockSizes": [2]}}, 'go with "plugin: topology/block"'),
        ({"slurm": {"version": "latest"}}, "a Slurm release, such as"),
        ({"slurm": {"scontrol": "ssh head scontrol"}}, "give a list of arguments"),
        ({"slurm": {"scontrol": [""]}}, "must start with a program"),
        *((blocks(blockSizes=sizes), "block sizes must rise") for sizes in ([2, 6], [4, 2], [0], [1, 65536])),
    ],
)
def test_a_declaration_that_slurm_would_not_follow_is_refused(fleet, outputs, cause):
    message = refusal(fleet, outputs, RACKS)
    assert "cluster.yaml:" in message
    assert cause in message


@pytest.mark.parametrize(
    ("options", "old", "what", "release"),
    [
        (BLOCK, "23.11", "topology/block with BlockSizes", "24.05"),
        ({"topologies": {"a": {}}}, "24.11.5", "a topology.yaml", "25.05"),
        ({"plugin": "topology/flat"}, "22.05", "a topology.yaml", "25.05"),
        (BLOCK | {"blockSizes": [4]}, "24.05", "block a, which has fewer than 4 nodes", "25.05"),
    ],
)
def test_an_old_release_is_refused_what_a_named_one_loads(fleet, options, old, what, release):
    message = refusal(fleet, {"slurm": options | {"version": old}}, RACKS)
    assert f"Slurm {old} cannot load {what}; that needs Slurm {release} or later" in message
    reconciled(fleet, {"slurm": options | {"version": float(release)}}, RACKS)
    assert fleet.commits() == 1


def test_an_old_release_gets_no_padding_at_the_end(fleet):
    reconciled(fleet, blocks(blockSizes=[2, 8], version="24.05"), RACKS)
    assert lines(fleet) == ["a=n[1-2]", "007=n[3-4]"]


def test_a_switch_name_that_would_overflow_in_slurm_is_adapted(fleet):
    reconciled(fleet, {"slurm": {}}, model(rack("s" + "1" * 24, "n1"), rack("s" + "1" * 25, "n2")))
    leaves = {path[0] for path in slurm_paths(fleet).values()}
    assert len(leaves) == 2
    assert all(leaf[-1].isalpha() for leaf in leaves)


def test_an_override_splits_the_tree_and_an_excluded_node_takes_its_switch_along(fleet):
    overrides = [
        {"nodes": "n1", "path": ["own", "own-spine", "own-core"], "reason": "keeps MPI off the spine"},
        {"nodes": "n[3-4]", "exclude": True, "reason": "lent out"},
    ]
    reconciled(fleet, {"slurm": {}}, RACKS, overrides=overrides)
    assert slurm_paths(fleet) == {"n1": ("own", "own-spine", "own-core"), "n2": ("leaf-1", "spine", "core")}
    assert "leaf-2" not in fleet.rendered("slurm/topology.conf")


def test_a_hand_kept_tree_and_a_discovered_one_share_the_file_but_no_root(fleet):
    fleet.put("site.conf", "SwitchName=old Nodes=cpu[1-2]\n")
    fleet.put("model.yaml", RACKS)
    fleet.declare(discovery=[{"source": "model", "file": "model.yaml"}, {"source": "slurm", "file": "site.conf"}])
    assert "scontrol reconfigure" in fleet.run("reconcile").stdout
    paths = slurm_paths(fleet)
    assert (paths["cpu1"][0], paths["n1"][-1]) == ("old", "core")
    assert paths["cpu1"][-1] != "core"
