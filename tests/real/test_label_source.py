"""Source `nodeLabels`, against a real API server."""

import pytest

from tests.real.test_inventory import connect

pytestmark = pytest.mark.real

CLIQUE = "nvidia.com/gpu.clique"


@pytest.mark.parametrize("own_list", [True, False], ids=["its own list", "the inventory's list"])
def test_live_labels_are_read_held_while_absent_and_followed_when_they_change(fleet, empty_kube, own_list):
    for n in range(1, 5):
        empty_kube.add_node(f"n{n}", {"ib/torset": f"tor-{(n + 1) // 2}", "ib/pkey": "8001", CLIQUE: "x.1"})
    connect(fleet, empty_kube, "n[1-4]")
    access = {"kubeconfig": "kubeconfig"}
    fleet.declare(
        inventory={"nodes": "n[1-4]"} if own_list else {"source": "kubernetes", **access},
        discovery=[{"source": "nodeLabels", "preset": "aks", **(access if own_list else {})}],
        outputs={"nodeLabels": {}},
    )
    fleet.run("reconcile")
    assert fleet.paths() == {f"n{n}": (f"tor-{(n + 1) // 2}", "8001") for n in range(1, 5)}

    empty_kube.apply(fleet.objects(kind="Node"))
    empty_kube.kubectl("label", "nodes", "--all", f"{CLIQUE}-")
    fleet.run("reconcile")
    assert (fleet.commits(), {place.domain for place in fleet.topology().places.values()}) == (1, {"x.1"})

    empty_kube.kubectl("label", "node", "n2", "--overwrite", "ib/torset=tor-2")
    fleet.run("reconcile")
    assert fleet.paths()["n2"] == ("tor-2", "8001")
