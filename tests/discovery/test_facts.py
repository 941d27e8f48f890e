import os

import pytest

from tests.support.api_server import node, saved
from tests.support.racks import declare, model, rack

RACKS = model(rack("leaf-1", "n[1-2]", "nvl-1"), rack("leaf-2", "n[3-4]", "nvl-2"))
KUBERNETES = {"source": "kubernetes", "file": "nodes.json"}
SLURMD = {"app": "slurmd"}
PODS = "podSelector:slurm:app=slurmd"
STATEFUL = {"nodeset.slinky.slurm.net/scaling-mode": "StatefulSet"}
PINNED = {"nodeSelectorTerms": [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["n1"]}]}]}
BY_PARTITION = {"slurm": {"topologies": {"gpu": {"partition": "gpu"}}}}


def nodes(fleet, **labels):
    """n1 to n4, less those given as None."""
    labels = {f"n{number}": {} for number in range(1, 5)} | labels
    fleet.put("nodes.json", saved([node(name, own) for name, own in labels.items() if own is not None]))


def facts(fleet, *flags):
    fleet.run("reconcile", *flags)
    fleet.run("render", "--check")
    assert "pending" not in fleet.run("render").stdout
    return fleet.topology().lock.facts


def pod(name, on, labels=None, **spec):
    return node(name, SLURMD | (labels or {}), spec={"nodeName": on, **spec})


def with_pods(fleet, *pods, **inventory):
    nodes(fleet)
    fleet.put("pods.json", saved(list(pods)))
    inventory = KUBERNETES | {"podsFile": "pods.json"} | inventory
    declare(fleet, {"slinky": {"podSelector": {"matchLabels": SLURMD}}}, RACKS, inventory=inventory)


def test_a_label_that_goes_for_a_while_is_kept_until_forgotten(fleet):
    declare(fleet, {"nfd": {"acceleratorDomainSourceLabel": "clique"}}, RACKS, inventory=KUBERNETES)
    nodes(fleet)
    assert facts(fleet) == {"label:clique": {}}
    nodes(fleet, n1={"clique": "a"}, n3={"clique": "b"})
    assert facts(fleet) == {"label:clique": {"n1": "a", "n3": "b"}}
    nodes(fleet, n1={"clique": "c"})
    assert facts(fleet) == {"label:clique": {"n1": "c", "n3": "b"}}
    assert facts(fleet, "--forget-missing") == {"label:clique": {"n1": "c"}}


def test_a_relabelled_node_leaves_a_selection_and_an_absent_one_stays(fleet):
    pool = {"pool": "a"}
    declare(fleet, {"slurm": {"topologies": {"a": {"nodeSelector": pool}}}}, RACKS, inventory=KUBERNETES)
    nodes(fleet, n1=pool, n2=pool, n3=pool)
    assert facts(fleet) == {"nodeSelector:pool=a": ("n1", "n2", "n3")}
    nodes(fleet, n1=pool, n3=None)
    assert facts(fleet) == {"nodeSelector:pool=a": ("n1", "n3"), "absent": ("n3",)}


def test_the_slurm_inventory_answers_for_partitions_with_one_run(fleet):
    command = ["sh", "-c", "echo >> runs; echo 'n[1-3] gpu'; echo 'n4 cpu'"]
    declare(fleet, BY_PARTITION, RACKS, inventory={"source": "slurm", "command": command})
    assert facts(fleet) == {"partition:gpu": ("n1", "n2", "n3")}
    assert (fleet.root / "clusters/demo/runs").read_text() == "\n"


def test_sinfo_on_path_answers_and_a_node_that_it_omits_keeps_its_partition(fleet, tmp_path, monkeypatch):
    def shows(text):
        (tmp_path / "sinfo").write_text(f"#!/bin/sh\nprintf '{text}'\n")
        (tmp_path / "sinfo").chmod(0o755)

    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    declare(fleet, BY_PARTITION, RACKS)
    shows("N[1-3].site.example gpu\\nlogin gpu\\nn4 cpu")
    assert facts(fleet) == {"partition:gpu": ("n1", "n2", "n3")}
    shows("n1 gpu\\nn[3-4] cpu")
    assert facts(fleet) == {"partition:gpu": ("n1", "n2")}
    shows("n[1-4] gpus")
    assert 'no partition "gpu"; did you mean "gpus"?' in fleet.run("reconcile", status=1).stderr


@pytest.mark.parametrize(
    ("labels", "spec", "name"),
    [
        ({"slurm.node.name": "given"}, {"hostname": "host"}, "given"),
        ({}, {"hostname": "host"}, "host"),
        ({}, {}, "pod-0"),
        (STATEFUL, {"hostname": "host", "hostNetwork": True}, "n1"),
        (STATEFUL, {"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": PINNED}}}, "pod-0"),
    ],
)
def test_a_pod_gives_its_node_a_slurm_name(fleet, labels, spec, name):
    ended = pod("ended", "n2") | {"status": {"phase": "Failed"}}
    with_pods(fleet, pod("pod-0", "n1", labels, **spec), ended, pod("waiting", None), pod("web", "n3", {"app": "web"}))
    assert facts(fleet) == {PODS: {"n1": name}}


def test_a_name_outlasts_its_pod_until_another_machine_takes_it(fleet):
    with_pods(fleet, pod("a", "n1"), pod("b", "n2"))
    facts(fleet)
    with_pods(fleet, pod("a", "n3"))
    assert facts(fleet) == {PODS: {"n2": "b", "n3": "a"}}


def test_names_that_move_are_refused_unless_declared_pinned(fleet):
    with_pods(fleet, pod("gpu-0", "n1", STATEFUL))
    assert "names move between machines" in fleet.run("reconcile", status=1).stderr
    with_pods(fleet, pod("gpu-0", "n1", STATEFUL), podsArePinned=True)
    assert facts(fleet) == {PODS: {"n1": "gpu-0"}}
    slinky = {"podSelector": {"matchLabels": SLURMD}, "nodeSets": {"gpu": {"pinToNode": True}}}
    declare(fleet, {"slinky": slinky}, RACKS, inventory=KUBERNETES | {"podsFile": "pods.json"})
    assert facts(fleet) == {PODS: {"n1": "gpu-0"}}


@pytest.mark.parametrize(
    ("pods", "inventory", "cause"),
    [
        ([pod("a", "n1"), pod("b", "n1")], {}, "n1 runs both a and b"),
        ([pod("a", "n1"), pod("b", "n2", hostname="a")], {}, "a runs on both n1 and n2"),
        ([], {"podsFile": None}, 'in "podsFile"'),
    ],
)
def test_unclear_pods_are_refused(fleet, pods, inventory, cause):
    with_pods(fleet, *pods, **inventory)
    assert cause in fleet.run("reconcile", status=1).stderr


def expression(operator, *values):
    return {"key": "pool", "operator": operator, "values": list(values)}


@pytest.mark.parametrize(
    ("selector", "key", "chosen"),
    [
        ({"matchExpressions": [expression("In", "b", "a")]}, "pool in (a,b)", ["n1", "n2"]),
        ({"matchExpressions": [expression("NotIn", "a")]}, "pool notin (a)", ["n2", "n3", "n4"]),
        ({"matchExpressions": [expression("DoesNotExist")]}, "!pool", ["n3"]),
        (
            {"matchLabels": SLURMD, "matchExpressions": [expression("NotIn", "a"), expression("Exists")]},
            "app=slurmd,pool,pool notin (a)",
            ["n2"],
        ),
    ],
)
def test_expressions_choose_pods_as_in_kubernetes(fleet, selector, key, chosen):
    web = pod("d", "n4", {"app": "web", "pool": "c"})
    with_pods(fleet, pod("a", "n1", {"pool": "a"}), pod("b", "n2", {"pool": "b"}), pod("c", "n3"), web)
    declare(fleet, {"slinky": {"podSelector": selector}}, RACKS, inventory=KUBERNETES | {"podsFile": "pods.json"})
    assert list(facts(fleet)[f"podSelector:slurm:{key}"]) == chosen


@pytest.mark.parametrize(
    ("expressions", "cause"),
    [([], "would take every pod"), ([expression("In")], 'needs "values"'), ([expression("Exists", "a")], "takes no")],
)
def test_a_selector_that_is_empty_or_that_kubernetes_would_refuse_is_refused(fleet, expressions, cause):
    declare(fleet, {"slinky": {"podSelector": {"matchExpressions": expressions}}}, RACKS, inventory=KUBERNETES)
    assert cause in fleet.run("validate", status=1).stderr
