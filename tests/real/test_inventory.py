"""Inventory `kubernetes` and `verify`, against a real API server."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.api_server import kubeconfig
from tests.support.racks import TIER, declare, model, rack

pytestmark = pytest.mark.real


def connect(fleet, kube, hosts, account="lister", **options):
    """As a service account. `lister` may list Nodes and do nothing else; any other has no rights."""
    rbac = {"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": {"name": "lister"}}
    subject = {"kind": "ServiceAccount", "name": "lister", "namespace": "default"}
    kube.apply(
        [
            {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": account}},
            rbac | {"kind": "ClusterRole", "rules": [{"apiGroups": [""], "resources": ["nodes"], "verbs": ["list"]}]},
            rbac
            | {
                "kind": "ClusterRoleBinding",
                "roleRef": {"kind": "ClusterRole", "name": "lister"},
                "subjects": [subject],
            },
        ]
    )
    token = kube.kubectl("create", "token", account).strip()
    fleet.put("kubeconfig", kubeconfig(kube.server, {"token": token}, **{"certificate-authority": str(kube.ca)}))
    inventory = {"source": "kubernetes", "kubeconfig": "kubeconfig", **options}
    declare(fleet, {"nodeLabels": {}}, model(rack("leaf", hosts)), inventory=inventory)


def test_a_user_who_may_only_list_pages_through_1200_nodes(fleet, empty_kube):
    names = [f"gpu-{number:04}" for number in range(1, 1201)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(empty_kube.add_node, names))
    connect(fleet, empty_kube, "gpu-[0001-1200]")
    fleet.run("reconcile")
    assert list(fleet.paths()) == names


def test_a_user_without_rights_is_told_which_it_needs(fleet, kube):
    connect(fleet, kube, "n1", account="nobody")
    assert "Give this user the verb `list`" in fleet.run("plan", status=1).stderr


def test_verify_finds_a_label_changed_by_hand(fleet, empty_kube):
    for name in ("n1", "n2"):
        empty_kube.add_node(name)
    connect(fleet, empty_kube, "n[1-2]")
    fleet.run("reconcile")
    assert {item["kind"] for item in fleet.report("verify", status=3)["differences"]} == {"missing"}
    empty_kube.apply(fleet.objects(kind="Node"))
    fleet.run("verify")
    empty_kube.kubectl("label", "node", "n2", "--overwrite", f"{TIER.format(0)}=by-hand")
    (found,) = fleet.report("verify", status=3)["differences"]
    assert (found["nodes"], found["git"], found["live"]) == (["n2"], "leaf", "by-hand")


def test_a_deleted_elastic_node_leaves_and_a_lasting_one_is_held(fleet, empty_kube):
    for name, pool in {"n1": "own", "n2": "own", "n3": "own", "n4": "spot"}.items():
        empty_kube.add_node(name, {"pool": pool})
    connect(fleet, empty_kube, "n[1-4]", elastic={"pool": "spot"})
    fleet.run("reconcile")
    empty_kube.kubectl("delete", "node", "n3", "n4")
    nodes = fleet.report("reconcile")["nodes"]
    assert (nodes["held"], nodes["removed"]) == (["n3"], ["n4"])
    assert [item["metadata"]["name"] for item in fleet.objects(kind="Node")] == ["n1", "n2"]


def test_the_advice_on_client_side_apply_saves_a_nodes_labels(fleet, empty_kube):
    written = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n1", "labels": {"site": "own"}}}
    empty_kube.kubectl("apply", "--filename=-", stdin=json.dumps(written))
    connect(fleet, empty_kube, "n1")
    (finding,) = fleet.report("reconcile")["findings"]
    advice = finding["message"].split("`")[-2].replace("NAME", "n1").split()
    empty_kube.kubectl(*advice[1:])
    empty_kube.apply(fleet.objects(kind="Node"))
    assert empty_kube.get("node", "n1")["metadata"]["labels"]["site"] == "own"
