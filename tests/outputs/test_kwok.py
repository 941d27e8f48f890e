import pytest

from tests.support.racks import TIER, model, node_labels, rack, reconciled, refusal


def first_node(fleet):
    return fleet.objects("kwok")[0]


@pytest.mark.parametrize(
    ("profile", "gpus", "architecture"),
    [("cpu", None, "amd64"), ("h100", "8", "amd64"), ("b200", "8", "amd64"), ("gb200", "4", "arm64")],
)
def test_a_built_in_profile_gives_its_shape(fleet, profile, gpus, architecture):
    reconciled(fleet, {"kwok": {"profile": profile}})
    node = first_node(fleet)
    assert node["status"]["allocatable"].get("nvidia.com/gpu") == gpus
    assert node["metadata"]["labels"].get("nvidia.com/gpu.count") == gpus
    assert node["metadata"]["labels"]["kubernetes.io/arch"] == architecture


def test_a_profile_can_be_written_out(fleet):
    profile = {"cpu": 0.5, "memory": "1Ti", "gpus": 2, "resources": {"rdma/ib": 8}, "labels": {"a.io/fast": True}}
    reconciled(fleet, {"kwok": {"profile": profile}})
    assert first_node(fleet)["status"]["capacity"] == {
        "cpu": "0.5",
        "memory": "1Ti",
        "ephemeral-storage": "100Gi",
        "pods": "110",
        "nvidia.com/gpu": "2",
        "rdma/ib": "8",
    }
    assert first_node(fleet)["metadata"]["labels"]["a.io/fast"] == "true"


@pytest.mark.parametrize("name", ["mi300", "h100"])
def test_a_fleet_adds_or_replaces_a_profile(fleet, name):
    fleet.write(f"templates/kwok/profiles/{name}.yaml", "cpu: 7\nmemory: 1Gi\n")
    reconciled(fleet, {"kwok": {"profile": name}})
    assert first_node(fleet)["status"]["capacity"]["cpu"] == "7"


def test_a_fault_in_a_fleets_profile_is_located(fleet):
    fleet.write("templates/kwok/profiles/own.yaml", "cpu: 7\nmemory: 1 GB\n")
    assert "templates/kwok/profiles/own.yaml:2:" in refusal(fleet, {"kwok": {"profile": "own"}})


def test_an_unknown_profile_gets_the_nearest_name(fleet):
    assert 'did you mean "gb200"' in refusal(fleet, {"kwok": {"profile": "gb20"}})


def test_a_models_labels_reach_the_twin_but_never_beat_the_topology(fleet):
    labels = {"a.io/zone": "east", TIER.format(0): "stale"}
    reconciled(fleet, {"kwok": {}, "nodeLabels": {}}, model(rack("leaf", "n1", labels=labels)))
    assert node_labels(fleet, "kwok")["n1"].items() >= {"a.io/zone": "east", TIER.format(0): "leaf"}.items()
    assert "a.io/zone" not in node_labels(fleet)["n1"]


def test_hosts_that_kubernetes_cannot_name_still_get_a_twin_each(fleet):
    reconciled(fleet, {"kwok": {}}, model(rack("leaf", f"gpu_1,gpu-1,{'n' * 70}")))
    assert len({labels["kubernetes.io/hostname"] for labels in node_labels(fleet, "kwok").values()}) == 3


def test_every_file_of_the_twin_says_once_that_it_is_not_for_the_real_cluster(fleet):
    reconciled(fleet, {"kwok": {}})
    files = (fleet.root / "clusters/demo/rendered/kwok").iterdir()
    assert [file.read_text().count("Never apply this file to the real cluster") for file in files] == [1, 1]
