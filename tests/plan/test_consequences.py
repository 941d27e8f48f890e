"""Each consequence is told when it holds, and only then."""

import pytest

from tests.support.fleet import ARGOCD
from tests.support.racks import declare, model, rack, reconciled

LEAVES = (rack("leaf-1", "n[1-2]", "nvl-1"), rack("leaf-2", "n[3-4]", "nvl-2"), rack("leaf-3", "n[5-6]", "nvl-3"))
TIERS = {"core": ["east", "west"], "east": ["leaf-1", "leaf-2"], "west": ["leaf-3"]}
RACKS = model(*LEAVES, **TIERS)
MOVED = model(*LEAVES, **TIERS | {"east": ["leaf-1"], "west": ["leaf-2", "leaf-3"]})
DYNAMIC = {"slinky": {"useDynamicNodes": True}}


def told(fleet, outputs, racks=RACKS, *flags, then=None, **spec):
    reconciled(fleet, outputs, RACKS)
    declare(fleet, then or outputs, racks, **spec)
    return "\n".join(fleet.report("plan", "--allow-large-change", *flags)["consequences"])


@pytest.mark.parametrize(
    ("options", "said"), [({}, "values.yaml"), ({"topologyConfigmapName": "t", "namespace": "slurm"}, "ConfigMap")]
)
def test_slinkys_static_file_changes(fleet, options, said):
    text = told(fleet, {"slinky": options}, MOVED)
    assert said in text
    assert "by hand" not in text


def test_a_moved_group_of_dynamic_nodes_needs_a_reconfigure_by_hand(fleet):
    assert told(fleet, DYNAMIC, MOVED).endswith("by hand: until then Slurm keeps the old parent of `leaf-2`.")


@pytest.mark.parametrize(("group", "by_hand"), [("leaf-1", False), ("east", True), ("core", True)])
def test_only_a_renamed_parent_of_dynamic_nodes_needs_one(fleet, group, by_hand):
    text = told(fleet, DYNAMIC, overrides=[{"group": group, "rename": "other", "reason": "as on the door"}])
    assert ("by hand" in text, "Retired" in text) == (by_hand, group == "core")


def test_a_lost_domain_leaves_its_block_name_and_says_so_once(fleet):
    outputs = {"slurm": {"plugin": "topology/block"}}
    text = told(fleet, outputs, model(*LEAVES[1:], **TIERS | {"east": ["leaf-2"]}), "--forget-missing")
    assert "until you use `--drop-retired`: `nvl-1`." in text
    fleet.run("reconcile", "--forget-missing")
    assert "nvl-1" in fleet.rendered("slurm/topology.conf")
    assert fleet.report("plan")["consequences"] == []


@pytest.mark.parametrize(("domain", "replaced"), [(None, 3), ("nvl-3", 0)])
def test_a_node_with_no_domain_replaces_immutable_objects_at_the_same_depth(fleet, domain, replaced):
    text = told(fleet, {"nfd": {}, "kueue": {}, "kai": {}}, model(*LEAVES, rack("leaf-3", "n7", domain), **TIERS))
    assert (text.count("is immutable"), "depth" in text) == (replaced, False)


@pytest.mark.parametrize(("cascade", "effect"), [(True, "are deleted from"), (False, "stay in")])
def test_an_application_that_goes_says_whether_it_cascades(fleet, cascade, effect):
    argocd = {"argocd": ARGOCD | {"cascade": cascade}, "slurm": {}}
    text = told(fleet, argocd | {"nfd": {}}, then=argocd)
    assert "1 Application will be removed (`demo-nfd-000`)" in text
    assert f"{effect} the cluster" in text


def test_many_files_are_summed_up_by_folder(fleet):
    reconciled(fleet, {"slurm": {}}, RACKS)
    declare(fleet, {"slurm": {}, "nfd": {}, "graph": {}}, RACKS)
    count = sum("/nfd/" in path for path in fleet.report("plan")["files"]["added"])
    assert fleet.run("plan").stdout.splitlines()[1:] == [
        "  + clusters/demo/rendered/graph.json",
        f"  + clusters/demo/rendered/manifests/nfd/  {count} files",
    ]


def test_a_change_of_the_lock_alone_is_explained(fleet):
    for version in ("v1.33.2", "v1.34.0"):
        status = {"nodeInfo": {"kubeletVersion": version}}
        fleet.put("nodes.json", {"items": [{"metadata": {"name": "n1"}, "status": status}]})
        fleet.put("tree.conf", "SwitchName=leaf Nodes=n1")
        fleet.declare(
            inventory={"source": "kubernetes", "file": "nodes.json"},
            discovery=[{"source": "slurm", "file": "tree.conf"}],
            outputs={"nfd": {}, "argocd": {"repoURL": "https://git.example.com/fleet.git"}},
            stack={"service": "eks"},
        )
        said = fleet.report("reconcile")["consequences"]
    assert said == ["What the lock records for `stack/kubernetes` gains `v1.34.0` and loses `v1.33.2`."]
