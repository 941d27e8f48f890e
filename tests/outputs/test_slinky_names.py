from dataclasses import replace
from importlib import import_module

import pytest

from gitopsgen.discovery import discover
from gitopsgen.model.cluster import Spec
from tests.support.racks import model, rack, reconciled, refusal
from tests.support.slinky import DYNAMIC, RACKS, conf_lines, specs, values

PODS = {"podSelector": {"matchLabels": {"app": "slurmd"}}}
KEY = "podSelector:slurm:app=slurmd"
PINNED = {"gpu": {"replicas": 4, "pinToNode": True}}
LONG_NAMES = model(rack("leaf", "n[1-2].example.com"))


@pytest.fixture
def answers(monkeypatch):
    """What the cluster says about its pods, by question."""
    facts = {}
    monkeypatch.setattr(Spec, "knows_nodes", True)
    pipeline = import_module("gitopsgen.reconcile")
    monkeypatch.setattr(pipeline, "discover", lambda *given: replace(discover(*given), facts=facts))
    return facts


def test_the_file_has_the_pods_names_even_offline_or_while_one_restarts(fleet, answers):
    answers[KEY] = {"n1": "gpu-2", "n2": "gpu-0", "n3": "gpu-1"}
    reconciled(fleet, {"slinky": PODS | {"nodeSets": PINNED}}, RACKS)
    assert conf_lines(fleet)[2:] == ["SwitchName=leaf-1 Nodes=gpu-[0,2]", "SwitchName=leaf-2 Nodes=gpu-1"]
    before = fleet.state()
    del answers[KEY]["n3"]
    fleet.run("reconcile")
    fleet.run("render", "--check")
    assert fleet.state() == before


def test_a_topology_can_choose_its_members_by_their_pods(fleet, answers):
    answers["podSelector:hpc:app=slurmd"] = {"n3": "gpu-0", "n4": "gpu-1"}
    reconciled(fleet, {"slinky": {"namespace": "hpc", "topologies": {"gpu": PODS}}}, RACKS)
    text = values(fleet)["configFiles"]["topology.yaml"]
    assert 'nodes: "gpu-[0-1]"' in text
    assert "leaf-1" not in text


def test_dynamic_nodes_with_a_pod_selector_get_the_whole_file_as_in_topograph(fleet, answers):
    answers[KEY] = {"n1": "gpu-0"}
    reconciled(fleet, {"slinky": PODS | DYNAMIC}, RACKS)
    assert "SwitchName=leaf-1 Nodes=gpu-0" in conf_lines(fleet)
    assert specs(fleet)["n4"] == "default:core:spine:leaf-2"


def test_a_skeleton_asks_for_no_names(fleet):
    reconciled(fleet, {"slinky": PODS | DYNAMIC | {"configUpdateMode": "skeleton-only"}}, RACKS)
    assert (conf_lines(fleet), fleet.topology().lock.facts) == (["SwitchName=core"], {})


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({}, "runs a pod that matches podSelector:slurm:app=slurmd"),
        ({"n1": "gpu-0", "n2": "gpu-0"}, "both n1 and n2 have the Slurm name gpu-0"),
        ({"n1": "a,b"}, "which is no host name"),
    ],
)
def test_an_answer_that_makes_a_wrong_file_is_refused(fleet, answers, answer, message):
    answers[KEY] = answer
    assert message in refusal(fleet, {"slinky": PODS}, RACKS)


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
def test_a_file_of_names_that_move_or_are_unknown_is_refused(fleet, answers, options, message):
    assert message in refusal(fleet, {"slinky": options}, LONG_NAMES)
