import pytest

from tests.support.racks import model, rack, reconciled, refusal
from tests.support.slinky import DYNAMIC, RACKS, conf_lines, specs, values

PODS = {"podSelector": {"matchLabels": {"app": "slurmd"}}}
PINNED = {"gpu": {"replicas": 4, "pinToNode": True}}
LONG_NAMES = model(rack("leaf", "n[1-2].example.com"))


def running(fleet, names, namespace="slurm", nodes=("n1", "n2", "n3", "n4")):
    """The inventory of a cluster whose slurmd pods have these Slurm names, by node."""
    metadata = {"namespace": namespace, "labels": {"app": "slurmd"}}
    pods = [
        {"kind": "Pod", "metadata": {"name": name, **metadata}, "spec": {"nodeName": node, "hostname": name}}
        for node, name in names.items()
    ]
    fleet.put("nodes.json", {"kind": "List", "items": [{"kind": "Node", "metadata": {"name": n}} for n in nodes]})
    fleet.put("pods.json", {"kind": "List", "items": pods})
    return {"source": "kubernetes", "file": "nodes.json", "podsFile": "pods.json"}


def test_the_file_has_the_pods_names_even_offline_or_while_one_restarts(fleet):
    inventory = running(fleet, {"n1": "gpu-2", "n2": "gpu-0", "n3": "gpu-1"})
    reconciled(fleet, {"slinky": PODS | {"nodeSets": PINNED}}, RACKS, inventory=inventory)
    assert conf_lines(fleet)[2:] == ["SwitchName=leaf-1 Nodes=gpu-[0,2]", "SwitchName=leaf-2 Nodes=gpu-1"]
    before = fleet.state()
    running(fleet, {"n1": "gpu-2", "n2": "gpu-0"})
    fleet.run("reconcile")
    fleet.run("render", "--check")
    assert fleet.state() == before


def test_a_topology_can_choose_its_members_by_their_pods(fleet):
    inventory = running(fleet, {"n3": "gpu-0", "n4": "gpu-1"}, "hpc")
    reconciled(fleet, {"slinky": {"namespace": "hpc", "topologies": {"gpu": PODS}}}, RACKS, inventory=inventory)
    text = values(fleet)["configFiles"]["topology.yaml"]
    assert 'nodes: "gpu-[0-1]"' in text
    assert "leaf-1" not in text


def test_dynamic_nodes_with_a_pod_selector_get_the_whole_file_as_in_topograph(fleet):
    reconciled(fleet, {"slinky": PODS | DYNAMIC}, RACKS, inventory=running(fleet, {"n1": "gpu-0"}))
    assert "SwitchName=leaf-1 Nodes=gpu-0" in conf_lines(fleet)
    assert specs(fleet)["n4"] == "default:core:spine:leaf-2"


def test_a_skeleton_asks_for_no_names(fleet):
    reconciled(fleet, {"slinky": PODS | DYNAMIC | {"configUpdateMode": "skeleton-only"}}, RACKS)
    assert (conf_lines(fleet), fleet.topology().lock.facts) == (["SwitchName=core"], {})


def test_a_selector_that_matches_no_pod_is_refused(fleet):
    inventory = running(fleet, {"n1": "gpu-0"}, "elsewhere")
    assert "podSelector:slurm:app=slurmd" in refusal(fleet, {"slinky": PODS}, RACKS, inventory=inventory)


def test_a_name_follows_its_pod_to_a_replacement_machine(fleet):
    for node in ("n1", "n3"):
        reconciled(fleet, {"slinky": PODS}, RACKS, inventory=running(fleet, {node: "gpu-0"}))
    assert conf_lines(fleet)[2:] == ["SwitchName=leaf-1", "SwitchName=leaf-2 Nodes=gpu-0"]


def test_two_machines_with_one_slurm_name_are_refused(fleet):
    racks = model(rack("leaf", "n1.east"), rack("leaf", "n1.west"))
    assert "both n1.east and n1.west have the Slurm name n1" in refusal(
        fleet, {"slinky": {"nodeSets": {"a": {}}}}, racks
    )


@pytest.mark.parametrize(
    ("node_sets", "nodes"),
    [({}, "n1.example.com"), ({"a": {}}, "n[1-2]"), ({"a": {"replicas": 2, "hostNetwork": True}}, "n1.example.com")],
)
def test_names_that_follow_from_the_node_need_no_selector(fleet, node_sets, nodes):
    reconciled(fleet, {"slinky": {"nodeSets": node_sets}}, LONG_NAMES)
    assert conf_lines(fleet)[-1].removeprefix("SwitchName=leaf Nodes=").split(",")[0] == nodes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"nodeSets": {"gpu": {"replicas": 2}}}, "move between machines"),
        ({"values": {"nodesets": {"gpu": {}}}}, "move between machines"),
        (PODS | {"nodeSets": PINNED, "values": {"nodesets": {"gpu": {"pinToNode": False}}}}, "move between machines"),
        ({"nodeSets": PINNED}, "Add a `podSelector`"),
        ({"nodeSets": {"a": {}, "b": {"replicas": 1, "hostNetwork": True}}}, "Add a `podSelector`"),
    ],
)
def test_a_file_of_names_that_move_or_are_unknown_is_refused(fleet, options, message):
    inventory = running(fleet, {"n1.example.com": "gpu-0"}, nodes=("n1.example.com", "n2.example.com"))
    assert message in refusal(fleet, {"slinky": options}, LONG_NAMES, inventory=inventory)


def test_turning_dynamic_nodes_off_needs_a_persons_word(fleet):
    reconciled(fleet, {"slinky": DYNAMIC}, RACKS)
    assert "add --drop-retired" in refusal(fleet, {"slinky": {}}, RACKS)
    fleet.run("render", "--drop-retired")
    fleet.run("render", "--check")
    assert "SwitchName=leaf-1 Nodes=n[1-2]" in conf_lines(fleet)
