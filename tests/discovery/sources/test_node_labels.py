"""Source `nodeLabels`. Paging, throttling and credentials are in test_contract.py."""

from typing import get_args

import pytest

from gitopsgen.model.spec.sources.label_presets import PRESETS
from gitopsgen.model.spec.sources.node_labels import Preset
from tests.support.api_server import ApiServer, kubeconfig, node, saved
from tests.support.fabric import partition

CLIQUE = "nvidia.com/gpu.clique"
LAYER = "topology.k8s.aws/network-node-layer-{}".format
TIER = "fabric.topograph.run/tier-{}".format
OKE = [f"oci.oraclecloud.com/rdma.{name}_id" for name in ("local_block", "network_block", "hpc_island")]
NEBIUS = [f"topology.nebius.com/{name}" for name in ("tier-0", "tier-1", "tier-2", "gpu-cluster-id")]
COREWEAVE_IB = [f"ib.coreweave.cloud/{name}" for name in ("leafgroup", "superpod", "fabric")]
COREWEAVE_BACKEND = [key.replace("ib.", "backend.") for key in COREWEAVE_IB]
PLATFORMS = [
    ("eks", [LAYER(3), LAYER(2), LAYER(1)], "topology.k8s.aws/ultraserver-id"),
    ("gke", ["cloud.google.com/gce-topology-subblock", "cloud.google.com/gce-topology-block"], None),
    ("oke", OKE, "oci.oraclecloud.com/host.gpu_memory_fabric_id"),
    ("coreweave", COREWEAVE_IB, "ds.coreweave.com/nvlink.domain"),
    ("coreweave", COREWEAVE_BACKEND, "ds.coreweave.com/nvlink.domain"),
    ("nebius", NEBIUS, "topology.nebius.com/nvl-instance-group-id"),
    ("nebius", NEBIUS[1:], None),
    ("crusoe", ["crusoe.ai/pod.id", "crusoe.ai/ib.partition.id"], CLIQUE),
    ("aks", ["ib/torset", "ib/pkey"], CLIQUE),
    ("topograph", [TIER(0), TIER(1)], "accelerator.topograph.run/domain"),
    ("gpu-clique", [], CLIQUE),
]


def label(fleet, keys, **rows):
    """A row has one word for each key, and `-` where the label is absent."""
    pairs = {name: zip(keys, row.split(), strict=True) for name, row in rows.items()}
    fleet.put("nodes.json", saved([node(name, {k: v for k, v in row if v != "-"}) for name, row in pairs.items()]))


def declare(fleet, outputs=None, **options):
    source = {"source": "nodeLabels", "file": "nodes.json", **options}
    fleet.declare(discovery=[source], outputs=outputs or {"slurm": {}})


def test_every_preset_is_offered_and_tested():
    assert {*get_args(Preset)} == PRESETS.keys() == {name for name, *_ in PLATFORMS}


@pytest.mark.parametrize("named", [True, False], ids=["named", "recognised"])
@pytest.mark.parametrize(("preset", "tiers", "domain"), PLATFORMS)
def test_a_preset_reads_its_platforms_labels_closest_first(fleet, preset, tiers, domain, named):
    path = tuple("abcd"[: len(tiers)])
    label(fleet, [*tiers, domain or "other"], n1=" ".join([*path, "nvl"]))
    declare(fleet, {"graph": {}}, preset=preset if named else None)
    fleet.run("reconcile")
    place = fleet.topology().places["n1"]
    assert (place.path, place.domain) == (path, domain and "nvl")


def test_coreweaves_infiniband_nodes_keep_their_names_beside_roce_nodes(fleet):
    keys = [*COREWEAVE_IB, *COREWEAVE_BACKEND]
    label(fleet, keys, ib1="a b c x y z", ib2="a b c x y z", roce1="- - - d e f", roce2="- - - d - f")
    declare(fleet)
    [finding] = fleet.report("reconcile")["findings"]
    assert fleet.paths() == {"ib1": ("a", "b", "c"), "ib2": ("a", "b", "c"), "roce1": ("d", "e", "f")}
    assert finding["nodes"] == ["roce2"]
    assert "no backend.coreweave.cloud/superpod" in finding["message"]
    label(fleet, keys, ib1="a b c x y z", ib2="- - - x y z", roce1="- - - d e f", roce2="- - - d - f")
    report = fleet.report("reconcile")
    assert (report["changed"], report["nodes"]["held"]) == (False, ["ib2"])


def test_a_preset_that_finds_only_domains_names_the_tier_label_that_it_misses(fleet):
    label(fleet, [CLIQUE], n1="x.1")
    declare(fleet, {"nfd": {}}, preset="crusoe")
    assert "finds no Node with a value for crusoe.ai/pod.id" in fleet.run("reconcile").stdout


def test_labels_of_two_platforms_need_a_preset(fleet):
    label(fleet, ["ib/torset", "crusoe.ai/pod.id"], n1="a b")
    declare(fleet)
    assert 'crusoe and aks. Choose one with "preset"' in fleet.run("plan", status=1).stderr


def test_our_own_labels_are_not_recognised_as_topographs(fleet):
    label(fleet, [TIER(0), "ib/torset", "ib/pkey"], n1="stale a b")
    declare(fleet, {"nfd": {}})
    fleet.run("reconcile")
    assert fleet.paths() == {"n1": ("a", "b")}


def test_numbers_that_repeat_under_other_parents_are_other_groups(fleet):
    label(fleet, ["leaf", "pod", "nvl", "rack"], n1="1 p d r", n2="1 q d s")
    declare(fleet, tiers=["leaf", "pod"], domain="nvl", subDomain="rack")
    fleet.run("reconcile")
    assert fleet.paths() == {"n1": ("p-1", "p"), "n2": ("q-1", "q")}
    assert [place.sub_domain for place in fleet.topology().places.values()] == ["r", "s"]


def test_eks_paths_of_mixed_depth_line_up_at_the_root(fleet):
    label(fleet, [LAYER(n) for n in (1, 2, 3, 4)], n1="top mid a deep", n2="top mid b -", n3="top mid a -")
    declare(fleet, preset="eks")
    fleet.run("reconcile")
    assert {name: path[1:] for name, path in fleet.paths().items()} == {
        "n1": ("a", "mid", "top"),
        "n2": ("b", "mid", "top"),
        "n3": ("a", "mid", "top"),
    }


def test_okes_stand_ins_for_an_id_neither_make_nor_split_a_group(fleet):
    none = "no-imds-data"
    keys = [*OKE, "oci.oraclecloud.com/host.gpu_memory_fabric_id"]
    label(fleet, keys, n1=f"a net isle {none}", n2=f"a net net {none}", n3=f"{none} net isle -", n4=f"{none} " * 4)
    declare(fleet, preset="oke")
    assert fleet.report("reconcile")["nodes"]["unplaced"] == ["n4"]
    assert fleet.paths() == {"n1": ("a", "net", "isle"), "n2": ("a", "net", "isle"), "n3": ("net-t0", "net", "isle")}
    assert not any(place.domain for place in fleet.topology().places.values())


@pytest.mark.parametrize("row", ["- b c", "a - c", "a b -"])
@pytest.mark.parametrize("options", [{"preset": "topograph"}, {"tiers": [TIER(0), TIER(1), TIER(2)]}])
def test_a_node_that_loses_one_tier_label_keeps_its_place(fleet, options, row):
    keys = [TIER(0), TIER(1), TIER(2)]
    label(fleet, keys, n1="a b c", n2="a b c", n3="a b c")
    declare(fleet, **options)
    fleet.run("reconcile")
    label(fleet, keys, n1="a b c", n2="a b c", n3=row)
    report = fleet.report("reconcile")
    assert (report["nodes"]["held"], fleet.commits()) == (["n3"], 1)
    assert keys[row.split().index("-")] in report["findings"][0]["message"]


def test_a_missing_tier_is_skipped_on_request(fleet):
    label(fleet, ["leaf", "pod"], n1="a p", n2="- p")
    declare(fleet, tiers=["leaf", "pod"], missingTier="skip")
    fleet.run("reconcile")
    assert fleet.paths() == {"n1": ("a", "p"), "n2": ("p-t0", "p")}


@pytest.mark.parametrize("tiers", [["leaf", "misspelt"], ["misspelt"]])
def test_a_key_that_no_node_has_is_named(fleet, tiers):
    label(fleet, ["leaf"], n1="a")
    declare(fleet, tiers=tiers)
    assert "misspelt" in fleet.run("plan", status=1).stderr


@pytest.mark.parametrize("row", ["x.1 x.1 x.2 -", "x.1 x.1 - -", "- - - -"])
@pytest.mark.parametrize("inventory", [{"nodes": "n[1-4]"}, {"source": "kubernetes", "file": "nodes.json"}])
def test_a_clique_label_that_is_absent_for_a_while_keeps_its_last_value(fleet, inventory, row):
    def reconcile(cliques):
        label(fleet, [CLIQUE], **{f"n{n}": clique for n, clique in enumerate(cliques.split(), 1)})
        fleet.run("reconcile")
        return {name: (place.path, place.domain) for name, place in fleet.topology().places.items()}

    fleet.put("topology.conf", "SwitchName=leaf Nodes=n[1-4]\n")
    cliques = {"source": "nodeLabels", "preset": "gpu-clique", "file": "nodes.json"}
    outputs = {"nfd": {"acceleratorDomainSourceLabel": CLIQUE}, "slurm": {"plugin": "topology/block"}}
    discovery = [{"source": "slurm", "file": "topology.conf"}, cliques]
    fleet.declare(inventory=inventory, discovery=discovery, outputs=outputs)
    wanted = {f"n{n}": (("leaf",), f"x.{(n + 1) // 2}") for n in range(1, 5)}
    assert reconcile("x.1 x.1 x.2 x.2") == reconcile(row) == reconcile("x.1 x.1 x.2 x.2") == wanted
    assert fleet.commits() == 1


@pytest.mark.parametrize("inventory", [{"source": "kubernetes"}, {"nodes": "N[1-2]"}])
def test_nodes_are_listed_once_whatever_the_inventory(fleet, monkeypatch, inventory):
    with ApiServer() as server:
        server.lists["/api/v1/nodes"] = [node(name, {CLIQUE: "x.1"}) for name in ("n1", "n2")]
        fleet.put("kubeconfig", kubeconfig(server.url))
        monkeypatch.setenv("KUBECONFIG", str(fleet.root / "clusters/demo/kubeconfig"))
        fleet.declare(
            inventory=inventory, discovery=[{"source": "nodeLabels", "preset": "gpu-clique"}], outputs={"nfd": {}}
        )
        assert (fleet.report("reconcile")["placed"], len(server.requests)) == (2, 1)


def test_a_selector_leaves_other_nodes_out(fleet):
    label(fleet, ["leaf", "pool"], n1="a gpu", n2="a gpu", n3="a cpu")
    declare(fleet, tiers=["leaf"], nodeSelector={"pool": "gpu"})
    fleet.run("reconcile")
    assert partition(fleet.paths()) == partition({"n1": ("a",), "n2": ("a",)})


@pytest.mark.parametrize(
    ("options", "outputs", "said"),
    [
        ({"preset": "topograph"}, {"nfd": {}}, f'reads the label "{TIER(0)}"'),
        ({"tiers": ["x", TIER(5)]}, {"nodeLabels": {}}, f'reads the label "{TIER(5)}"'),
        ({"preset": "aks"}, {"nfd": {}, "kwok": {"fabricLabels": ["ib/pkey"]}}, 'reads the label "ib/pkey"'),
        ({"preset": "gpu-clique"}, {"nfd": {"acceleratorLabel": CLIQUE}}, f'reads the label "{CLIQUE}"'),
        ({"tiers": ["a", "a"]}, None, 'names "a" twice'),
        ({"subDomain": "a"}, None, 'needs a "domain"'),
        ({"preset": "gpu-clique", "ignore": ["domain"]}, None, "leaves no label"),
    ],
)
def test_validate_refuses_our_own_labels_and_senseless_keys_offline(fleet, options, outputs, said):
    declare(fleet, outputs, **options)
    assert said in fleet.run("validate", status=1).stderr


def test_topographs_labels_may_be_written_again_under_other_keys(fleet):
    label(fleet, [TIER(0)], n1="a")
    declare(fleet, {"nodeLabels": {"fabricLabels": ["example.com/leaf"]}}, preset="topograph", ignore=["domain"])
    fleet.run("reconcile")
    assert fleet.objects(kind="Node")[0]["metadata"]["labels"]["example.com/leaf"] == "a"
