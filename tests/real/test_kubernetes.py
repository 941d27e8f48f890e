"""What we render, on a real API server and scheduler. `kubectl apply --server-side` stands in for Argo CD."""

import re

import pytest

from gitopsgen.validation.kinds import KINDS
from tests.support.kube import ARGOCD_USER, Refused
from tests.support.racks import TIER, by_name, model, rack, reconciled
from tests.support.shared import PROJECT

pytestmark = pytest.mark.real

LEAF = TIER.format(0)
NODES = {"nodeLabels": {}}
SCHEDULERS = {"nfd": {}, "kueue": {}, "kai": {}, "volcano": {}}
DEEP = model(rack("a", "n[1-2]"), rack("b", "n3"))
SHALLOW = model(rack("a", "n[1-2]"), rack("b", "n3"), spine=["a", "b"])
SELF_REGISTERED = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "new"}}


@pytest.fixture
def cluster(kube):
    """With no Node or policy, before and after."""

    def empty():
        kube.wipe()
        kube.wait(lambda: not kube.guards_nodes(), "the last policy to lapse")

    empty()
    yield kube
    empty()


def sync(kube, fleet, folder="manifests/nodeLabels/000", **options):
    return kube.apply(fleet.root / "clusters/demo/rendered" / folder, **{"user": ARGOCD_USER} | options)


def register(kube, *nodes):
    for node in nodes:
        kube.add_node(node, {"team": "ml"})


def labels(kube, node):
    return kube.get("node", node)["metadata"]["labels"]


def test_every_snapshot_and_example_passes_strict_server_side_apply(cluster):
    files = [*PROJECT.glob("tests/outputs/**/__snapshots__/*/*"), *PROJECT.glob("clusters/*/rendered/**/*.yaml")]
    texts = [text for text in (file.read_text() for file in sorted(files)) if re.search("(?m)^apiVersion:", text)]
    applied = cluster.apply("\n---\n".join(texts), dry_run=True)
    assert len(applied) == sum(len(re.findall("(?m)^apiVersion:", text)) for text in texts)
    assert {(item["apiVersion"], item["kind"]) for item in applied} >= KINDS.keys()


def test_the_server_refuses_an_unknown_field(cluster, fleet):
    reconciled(fleet, SCHEDULERS)
    [flavor] = fleet.objects(kind="ResourceFlavor")
    flavor["spec"]["nodeLabel"] = {}
    with pytest.raises(Refused, match="nodeLabel: field not declared"):
        cluster.apply(flavor, dry_run=True)


@pytest.mark.parametrize("writer", [NODES | {"nfd": {}}, {"nfd": {"mode": "rules"}}], ids=["nodes", "rules"])
def test_names_that_yaml_could_misread_arrive_as_text(cluster, fleet, writer):
    groups = {"n1": "on", "n2": "y", "n3": "1e3", "n4": "0123"}
    reconciled(fleet, writer | {"volcano": {}, "kwok": {}}, model(*(rack(name, node) for node, name in groups.items())))
    applied = sync(cluster, fleet, ".", dry_run=True)
    for item in applied:
        if item["kind"] == "Node":
            assert item["metadata"]["labels"][LEAF] == groups[item["metadata"]["name"]]
        elif item["kind"] == "NodeFeatureRule":
            [rule] = item["spec"]["rules"]
            assert rule["labels"][LEAF] == groups[rule["matchFeatures"][0]["matchExpressions"]["nodename"]["value"][0]]
    hyper_nodes = by_name(item for item in applied if item["kind"] == "HyperNode")
    for name in groups.values():
        assert hyper_nodes[name]["spec"]["members"][0]["selector"] == {"labelMatch": {"matchLabels": {LEAF: name}}}


def test_labels_land_on_a_node_and_leave_the_rest_of_it_alone(cluster, fleet):
    taints = [{"key": "nvidia.com/gpu", "value": "present", "effect": "NoSchedule"}]
    spec = {"taints": taints, "unschedulable": True, "providerID": "metal://n3", "podCIDR": "10.1.0.0/24"}
    before = cluster.add_node("n3", {"team": "ml"}, spec=spec, status={"capacity": {"nvidia.com/gpu": "8"}})
    register(cluster, "n1", "n2")
    reconciled(fleet, NODES, DEEP)
    sync(cluster, fleet)
    after = cluster.get("node", "n3")
    assert after["metadata"]["labels"] == {"team": "ml", LEAF: "b", TIER.format(1): "spine", TIER.format(2): "core"}
    assert (after["spec"], after["status"]) == (before["spec"], before["status"])
    assert after["spec"]["taints"] == taints


def test_a_dropped_label_goes_and_a_released_node_keeps_none_of_ours(cluster, fleet):
    register(cluster, "n1", "n2", "n3")
    reconciled(fleet, NODES, DEEP)
    sync(cluster, fleet)
    assert TIER.format(2) in labels(cluster, "n1").keys() & labels(cluster, "n2").keys()
    reconciled(fleet, NODES, SHALLOW, "--allow-large-change", inventory={"nodes": ["n[1,3]"]})
    sync(cluster, fleet)
    assert labels(cluster, "n1") == {"team": "ml", LEAF: "a", TIER.format(1): "spine"}
    assert labels(cluster, "n2") == {"team": "ml"}


@pytest.fixture
def guarded(cluster, fleet):
    """n3 is in Git, but has no Node."""
    register(cluster, "n1", "n2")
    reconciled(fleet, NODES | {"kwok": {}}, DEEP)
    sync(cluster, fleet, "manifests/nodeLabels/policy")
    cluster.wait(cluster.guards_nodes, "the policy to take effect")
    return cluster


@pytest.mark.parametrize("user", [ARGOCD_USER, "someone-else"])
def test_the_policy_blocks_a_ghost_and_lets_the_other_nodes_be_labelled(guarded, fleet, user):
    with pytest.raises(Refused, match="only labels a Node that exists"):
        sync(guarded, fleet, user=user)
    assert {name: node["metadata"]["labels"][LEAF] for name, node in by_name(guarded.get("nodes")).items()} == {
        "n1": "a",
        "n2": "a",
    }


@pytest.mark.parametrize("user", [ARGOCD_USER, "system:serviceaccount:kube-system:argocd-manager"])
def test_argo_cd_can_neither_delete_nor_create_a_node(guarded, user):
    with pytest.raises(Refused, match="neither create nor delete"):
        guarded.kubectl("delete", "node", "n1", user=user)
    with pytest.raises(Refused, match="neither create nor delete"):
        guarded.apply(SELF_REGISTERED, user=user)
    assert list(by_name(guarded.get("nodes"))) == ["n1", "n2"]


def test_a_kubelet_registers_and_an_administrator_deletes_under_the_policy(guarded, fleet):
    guarded.apply(SELF_REGISTERED | {"metadata": {"name": "n3"}}, user="system:node:n3", manager="kubelet")
    sync(guarded, fleet)
    assert labels(guarded, "n3")[LEAF] == "b"
    guarded.kubectl("delete", "node", "n1")
    assert list(by_name(guarded.get("nodes"))) == ["n2", "n3"]


def test_the_policy_lets_argo_cd_create_and_delete_simulated_nodes(guarded, fleet):
    sync(guarded, fleet, "kwok/nodes-b.yaml")
    guarded.kubectl("delete", "node", "n3", user=ARGOCD_USER)
    assert guarded.get("node", "n3") is None


def test_immutable_fields_change_under_a_new_name(cluster, fleet):
    reconciled(fleet, SCHEDULERS, DEEP)
    old = {(item["apiVersion"], item["kind"]): item["metadata"]["name"] for item in sync(cluster, fleet, "manifests")}
    reconciled(fleet, SCHEDULERS, SHALLOW, "--allow-large-change")
    sync(cluster, fleet, "manifests")
    for item in (*fleet.objects("manifests/kueue"), *fleet.objects("manifests/kai")):
        item["metadata"]["name"] = old[item["apiVersion"], item["kind"]]
        with pytest.raises(Refused, match="immutable"):
            cluster.apply(item)
    for flavor in ({"nodeLabels": {"pool": "gpu"}}, {"tolerations": [{"operator": "Exists"}]}):
        reconciled(fleet, SCHEDULERS | {"kueue": flavor}, SHALLOW)
        assert sync(cluster, fleet, "manifests/kueue")[0]["spec"].items() >= flavor.items()


def gang_member(number):
    gang = {"gang": "training"}
    together = [{"labelSelector": {"matchLabels": gang}, "topologyKey": LEAF}]
    spec = {
        "containers": [{"name": "main", "image": "none", "resources": {"limits": {"nvidia.com/gpu": "8"}}}],
        "tolerations": [{"key": "kwok.x-k8s.io/node", "operator": "Exists"}],
        "affinity": {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": together}},
    }
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": f"rank-{number}", "labels": gang}, "spec": spec}


def test_the_scheduler_keeps_a_gang_inside_one_leaf_of_the_twin(cluster, fleet):
    leaves = {"a": "n[1,4,7]", "b": "n[2,5,8]", "c": "n[3,6,9]"}
    reconciled(fleet, {"kwok": {}}, model(*(rack(*leaf) for leaf in leaves.items())))
    sync(cluster, fleet, "kwok")
    cluster.apply([gang_member(number) for number in range(4)])

    def decided():
        pods = cluster.get("pods")
        bound = [pod["spec"]["nodeName"] for pod in pods if "nodeName" in pod["spec"]]
        waiting = [item.get("message", "") for pod in pods for item in pod["status"].get("conditions", ())]
        # The fourth pod must be turned away from the six idle nodes of the other leaves.
        return (
            len(bound) >= 3
            and (len(bound) == 4 or any("6 node(s) didn't match pod affinity" in text for text in waiting))
            and bound
        )

    bound = cluster.wait(decided, "the scheduler to decide on every pod")
    assert len(set(bound)) == len(bound) == 3
    assert len({fleet.paths()[node][0] for node in bound}) == 1
