import pytest

from tests.support.api_server import ApiServer, kubeconfig, node, saved
from tests.support.racks import DOMAIN, TIER, declare, model, rack, reconciled

RACKS = model(rack("a", "n[1-2]", "d1"), rack("b", "n[3-4]", "d2"), top=["a", "b"])
LEAF, SPINE = TIER.format(0), TIER.format(1)
SPEC = "topology.slinky.slurm.net/spec"
TREE = """\
SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-4] Switches=a,b
SwitchName=a Level=0 LinkSpeed=1 Nodes=n[1-2]
SwitchName=b Level=0 LinkSpeed=1 Nodes=n[3-4]
"""
D1, D2 = (
    f"BlockName=d{i} BlockIndex={i - 1} Nodes={nodes} BlockSize=2\n" for i, nodes in ((1, "n[1-2]"), (2, "n[3-4]"))
)
BOTH = "AggregatedBlock=d[1-2] BlockIndex=2 Nodes=n[1-4] BlockSize=4\n"
BLOCKS = {"plugin": "topology/block", "blockSizes": [2]}
# Each question has its answer in a file of the same name.
SCONTROL = {"scontrol": ["sh", "-c", 'cat "$*"', "scontrol"]}


def labelled():
    places = {"n1": ("a", "d1"), "n2": ("a", "d1"), "n3": ("b", "d2"), "n4": ("b", "d2")}
    return {name: {LEAF: leaf, SPINE: "top", DOMAIN: domain, "other": "x"} for name, (leaf, domain) in places.items()}


def against(fleet, nodes, status):
    fleet.put("live.json", saved([node(*item) for item in nodes.items()] if isinstance(nodes, dict) else nodes))
    return fleet.report("verify", "--nodes", fleet.root / "clusters/demo/live.json", status=status)


def slurm_has(fleet, topology, nodes=("n1", "n2", "n3", "n4")):
    fleet.put("show topology", topology)
    fleet.put("show nodes", "".join(f"NodeName={name} Arch=x86_64\n   State=IDLE\n" for name in nodes))


def differences(report):
    return [(item["kind"], item["subject"], *item["nodes"]) for item in report["differences"]]


@pytest.mark.parametrize("outputs", [{"nodeLabels": {}}, {"nfd": {}}, {"nfd": {"mode": "rules"}}])
def test_missing_different_and_stale_labels_are_found(fleet, outputs):
    reconciled(fleet, outputs, RACKS)
    nodes = labelled() | {"control": {"other": "y"}}
    assert against(fleet, nodes, 0)["checked"][0].startswith("4 Nodes against the saved")
    del nodes["n1"][DOMAIN], nodes["n4"]
    nodes["n2"][LEAF] = nodes["n3"][TIER.format(2)] = nodes["control"][LEAF] = "old"
    assert set(differences(against(fleet, nodes, 3))) == {
        ("no-node", None, "n4"),
        ("missing", DOMAIN, "n1"),
        ("different", LEAF, "n2"),
        ("stale", TIER.format(2), "n3"),
        ("stale", LEAF, "control"),
    }


def test_a_node_that_git_has_as_absent_differs_only_once_it_is_back(fleet):
    nodes = labelled()
    declare(fleet, {"nodeLabels": {}}, RACKS, inventory={"source": "kubernetes", "file": "nodes.json"})
    for names in (["n1", "n2", "n3", "n4"], ["n1", "n2", "n3"]):
        fleet.put("nodes.json", saved([node(name, nodes[name]) for name in names]))
        fleet.run("reconcile")
    assert "n4: there is no Node, and the lock holds the place" in fleet.report("verify")["notChecked"]
    assert differences(against(fleet, nodes, 3)) == [("returned", None, "n4")]


@pytest.mark.parametrize("inventory", [{}, {"inventory": {"source": "kubernetes", "file": "nodes.json"}}])
def test_the_twin_is_not_taken_for_the_real_cluster(fleet, inventory):
    fleet.put("nodes.json", saved([node(*item) for item in labelled().items()]))
    reconciled(fleet, {"nfd": {}, "kwok": {}}, RACKS, **inventory)
    twin = fleet.objects("kwok", "Node")
    assert differences(against(fleet, twin, 3)) == [("simulated", None, "n1", "n2", "n3", "n4")]
    one_overwritten = [twin[0], *(node(*item) for item in labelled().items() if item[0] != "n1")]
    assert differences(against(fleet, one_overwritten, 3)) == [("simulated", None, "n1")]


def test_a_test_cluster_whose_inventory_is_kwoks_nodes_is_compared_and_said_to_be_simulated(fleet):
    nodes = [node(*item) for item in labelled().items()]
    for item in nodes:
        item["metadata"]["annotations"] = {"kwok.x-k8s.io/node": "fake"}
    fleet.put("nodes.json", saved(nodes))
    reconciled(fleet, {"nfd": {}}, RACKS, inventory={"source": "kubernetes", "file": "nodes.json"})
    assert fleet.report("verify")["checked"][0].endswith("where KWOK simulates 4 of them")


def test_dynamic_nodes_are_compared_by_annotation_and_slinky_needs_scontrol(fleet):
    reconciled(fleet, {"slinky": {"useDynamicNodes": True}}, RACKS)
    nodes = fleet.objects(kind="Node")
    assert any('"scontrol"' in text for text in against(fleet, nodes, 0)["notChecked"])
    nodes[0]["metadata"]["annotations"][SPEC] = "default:elsewhere"
    assert differences(against(fleet, nodes, 3)) == [("different", SPEC, "n1")]


def test_a_slinky_with_no_file_in_git_is_not_passed_in_silence(fleet):
    reconciled(fleet, {"slinky": {"useDynamicNodes": True, "configUpdateMode": "none"} | SCONTROL}, RACKS)
    assert "Git has no topology file" in against(fleet, fleet.objects(kind="Node"), 0)["notChecked"][0]


@pytest.mark.parametrize("options", [{}, {"topologyConfigmapName": "topology"}])
def test_slinkys_file_is_compared_through_its_scontrol(fleet, options):
    reconciled(fleet, {"slinky": options | SCONTROL}, RACKS)
    slurm_has(fleet, TREE.replace("Nodes=n[3-4]", "Nodes=n3"))
    assert differences(fleet.report("verify", status=3)) == [("missing", "b", "n4")]


@pytest.mark.parametrize(
    ("options", "shown", "expected"),
    [
        ({}, TREE, []),
        ({}, TREE.replace("n[1-2]", "n[1-3]").replace("n[3-4]", "n4"), [("different", "b", "n3")]),
        ({}, TREE.replace("n[3-4]", "n[3,9]"), [("missing", "b", "n4"), ("stale", "b", "n9")]),
        ({}, TREE.replace("a,b", "a"), [("different", "b")]),
        ({}, TREE + "SwitchName=c Level=0 LinkSpeed=1 Nodes=\n", [("stale", "c")]),
        ({}, "", [("different", "plugin")]),
        ({}, D1 + D2, [("different", "plugin")]),
        (BLOCKS, D1 + D2 + BOTH, [("different", "BlockSizes")]),
        (BLOCKS | {"blockSizes": [2, 4]}, D1 + D2 + BOTH, []),
        (BLOCKS | {"blockSizes": [2, 4]}, D1 + D2, [("different", "BlockSizes")]),
        (BLOCKS, D2 + D1, [("order", "blocks")]),
        (BLOCKS, D1, [("missing", "d2"), ("missing", "d2", "n3", "n4")]),
        (BLOCKS, (D1 + D2).replace("Size=2", "Size=1"), [("different", "BlockSizes")]),
    ],
)
def test_slurms_topology_is_compared(fleet, options, shown, expected):
    reconciled(fleet, {"slurm": options | SCONTROL}, RACKS)
    slurm_has(fleet, shown)
    assert differences(fleet.report("verify", status=3 if expected else 0)) == expected


@pytest.mark.parametrize("shown", [TREE, TREE.replace("n[3-4]", "n3")])
def test_a_node_that_slurm_does_not_know_is_reported_apart(fleet, shown):
    reconciled(fleet, {"slurm": SCONTROL}, RACKS)
    slurm_has(fleet, shown, ["n1", "n2", "n3"])
    assert fleet.report("verify")["unknownToSlurm"] == ["n4"]
    slurm_has(fleet, shown, ["other"])
    assert "Slurm knows none of Git's nodes" in fleet.run("verify", status=3).stdout


FIVE = ("n1", "n2", "n3", "n4", "n5")


@pytest.mark.parametrize(
    ("outputs", "shown"),
    [
        ({"slurm": SCONTROL}, TREE),
        ({"slurm": BLOCKS | SCONTROL}, D1 + D2),
        ({"slinky": SCONTROL}, TREE),
    ],
)
def test_a_node_that_only_slurm_knows_and_has_nowhere_is_a_difference(fleet, outputs, shown):
    reconciled(fleet, outputs, RACKS)
    slurm_has(fleet, shown, FIVE)
    assert differences(fleet.report("verify", status=3)) == [("unplaced", None, "n5")]
    assert "scontrol reconfigure" not in fleet.run("verify", status=3).stdout


@pytest.mark.parametrize("racks", [RACKS, model(*RACKS["blocks"], rack("b", "n5"), top=["a", "b"])])
def test_an_excluded_node_in_no_switch_is_a_note(fleet, racks):
    reconciled(fleet, {"slurm": SCONTROL}, racks, overrides=[{"nodes": "n5", "exclude": True, "reason": "login"}])
    slurm_has(fleet, TREE, FIVE)
    assert "n5: slurm: in no switch, as Git leaves them out on purpose" in fleet.report("verify")["notes"]


def test_a_node_that_falls_to_a_flat_default_topology_is_a_note(fleet):
    topologies = {"racks": BLOCKS, "rest": {"plugin": "topology/flat", "clusterDefault": True}}
    reconciled(fleet, {"slurm": {"topologies": topologies} | SCONTROL}, RACKS)
    slurm_has(fleet, "", FIVE)
    fleet.put("show topology racks", D1 + D2)
    assert fleet.report("verify")["notes"][0].startswith("n5: slurm: in no block")


@pytest.mark.parametrize(("options", "shown"), [({}, TREE), (BLOCKS, D1 + D2)])
def test_dynamic_nodes_agree_with_a_skeleton_until_one_is_nowhere(fleet, options, shown):
    reconciled(fleet, {"slinky": {"useDynamicNodes": True} | options | SCONTROL}, RACKS)
    slurm_has(fleet, shown)
    fleet.run("verify", "--only", "slurm")
    slurm_has(fleet, shown.replace("n[3-4]", "n3"))
    assert differences(fleet.report("verify", "--only", "slurm", status=3)) == [("unplaced", None, "n4")]


def test_a_slurmctld_that_is_down_is_a_failure_though_scontrol_succeeds(fleet):
    down = "echo 'slurm_load_topo error: Unable to contact slurm controller (connect failure)' >&2"
    reconciled(fleet, {"slurm": {"scontrol": ["sh", "-c", down]}}, RACKS)
    report = fleet.report("verify", status=1)
    assert (report["differences"], report["checked"]) == ([], [])
    assert "Unable to contact slurm controller" in report["errors"][0]


def test_chatter_from_ssh_does_not_make_a_slurm_with_no_topology_look_down(fleet):
    reconciled(fleet, {"slurm": {"scontrol": ["sh", "-c", 'echo Welcome >&2; cat "$*"', "scontrol"]}}, RACKS)
    slurm_has(fleet, "")
    assert differences(fleet.report("verify", status=3)) == [("different", "plugin")]


def test_each_named_topology_is_asked_for_and_a_saved_answer_is_the_default_one(fleet):
    topologies = {"fabric": {"clusterDefault": True}, "racks": BLOCKS, "rest": {"plugin": "topology/flat"}}
    reconciled(fleet, {"slurm": {"topologies": topologies} | SCONTROL}, RACKS)
    slurm_has(fleet, TREE)
    fleet.put("show topology fabric", TREE)
    fleet.put("show topology racks", D2 + D1)
    assert differences(fleet.report("verify", status=3)) == [("order", "blocks")]
    report = fleet.report("verify", "--topology", fleet.root / "clusters/demo/show topology")
    assert len(report["checked"]) == 1
    assert any("racks" in text for text in report["notChecked"])


TOPOCONF = """\
%YAML 1.1
---
- topology: rest
  cluster_default: true
  block: {}
  flat: true
  ring: {}
  tree: {}
- topology: racks
  cluster_default: false
  block:
    block_sizes:
    - 2
    blocks:
    - block: d1
      nodes: n[1-2]
    - block: d2
      nodes: n[3-4]
  flat: {}
  ring: {}
  tree: {}
...
"""
SWAPPED = TOPOCONF.replace("default: true", "default: no").replace("default: false", "default: true")


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (TOPOCONF, []),
        (TOPOCONF.replace("    - 2\n", "    - 2\n    - 64\n"), [("different", "BlockSizes")]),
        (TOPOCONF.replace("...", "- {topology: old, flat: true}"), [("stale", "old")]),
        (TOPOCONF.replace("racks", "other"), [("missing", "racks"), ("stale", "other")]),
        (SWAPPED, [("different", "cluster_default")]),
    ],
)
def test_saved_topoconf_is_compared_whole(fleet, shown, expected):
    topologies = {"racks": BLOCKS, "rest": {"plugin": "topology/flat", "clusterDefault": True}}
    reconciled(fleet, {"slurm": {"topologies": topologies}}, RACKS)
    fleet.put("saved", shown)
    report = fleet.report("verify", "--topology", fleet.root / "clusters/demo/saved", status=3 if expected else 0)
    assert (differences(report), len(report["checked"])) == (expected, 2)


def test_an_empty_saved_answer_does_not_pass_for_a_flat_topology(fleet):
    reconciled(fleet, {"slurm": {"plugin": "topology/flat"}}, RACKS)
    fleet.put("saved", "")
    assert (
        "nothing is verified" in fleet.run("verify", "--topology", fleet.root / "clusters/demo/saved", status=1).stderr
    )


def test_a_failure_outranks_and_does_not_hide_a_difference(fleet, monkeypatch):
    reconciled(fleet, {"nodeLabels": {}, "slurm": SCONTROL}, RACKS)
    slurm_has(fleet, TREE.replace("Nodes=n[3-4]", "Nodes=n3"))
    with ApiServer() as server:
        fleet.put("kubeconfig", kubeconfig(server.url))
        monkeypatch.setenv("KUBECONFIG", str(fleet.root / "clusters/demo/kubeconfig"))
        server.faults = {0: (403, {})}
        server.lists["/api/v1/nodes"] = [node(*item) for item in labelled().items()]
        result = fleet.run("verify", status=1)
        fleet.run("verify", "--only", "kubernetes", "--context", "site")
    assert "HTTP 403" in result.stderr
    assert result.stdout.splitlines()[:4] == [
        "demo: 1 difference from Git",
        "  missing      n4: slurm topology: in no switch; Git has b",
        "  checked      slurm topology, 3 switches, against scontrol",
        "  not checked  Nodes: it failed",
    ]
    fleet.run("verify", "--only", "slurm", status=3)


def test_comparing_nothing_is_a_failure(fleet):
    declare(fleet, {"graph": {}}, RACKS)
    assert "not been discovered yet" in fleet.run("verify", status=1).stdout
    fleet.run("reconcile")
    assert "nothing is verified" in fleet.run("verify", status=1).stderr


def test_a_saved_answer_is_for_one_cluster(fleet):
    fleet.declare("one")
    fleet.declare("two")
    assert "--cluster" in fleet.run("verify", "--nodes", "nodes.json", status=1).stderr
