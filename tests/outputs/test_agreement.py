"""Every output tells the same story."""

import json
import re

import pytest
import yaml

from tests.support.fleet import ARGOCD
from tests.support.racks import DOMAIN, TIER, feature_specs, model, node_labels, rack, reconciled, slurm_paths
from tests.support.shared import shared

OUTPUTS = {"nfd": {}, "nodeLabels": {}, "slurm": {}, "kwok": {}, "graph": {}, "argocd": ARGOCD}


def paths_in(labels, key=TIER):
    return {
        node: tuple(values[key.format(tier)] for tier in range(9) if key.format(tier) in values)
        for node, values in labels.items()
    }


def agreed_paths(fleet):
    labels = paths_in(node_labels(fleet))
    attributes = {
        node: spec["features"]["attributes"]["topograph.network"]["elements"]
        for node, spec in feature_specs(fleet).items()
    }
    instances = json.loads(fleet.rendered("graph.json"))["instances"]
    assert paths_in(attributes, "fabric-tier-{}") == labels
    assert paths_in(node_labels(fleet, "kwok")) == labels
    assert {node.lower(): path for node, path in slurm_paths(fleet).items() if path != ("no-topology",)} == labels
    assert {instance["id"].lower(): tuple(instance["network_layers"]) for instance in instances} == labels
    return labels


@pytest.mark.parametrize(
    ("dump", "hostlist", "nodes", "groups"),
    [
        ("selene-compute.txt", "luna-[0001-0560]", 458, [25, 4, 1]),
        ("gb200.txt", None, 119, [8, 1]),
    ],
)
def test_a_real_dump_becomes_one_commit_on_which_all_outputs_agree(fleet, dump, hostlist, nodes, groups):
    text = shared(f"samples/infiniband/{dump}").read_text()
    fleet.put("dump.txt", text)
    # gb200.txt also names its UFM server, which is a host but no compute node.
    listed = [hostlist] if hostlist else sorted(set(re.findall(r'"(\S+-dgx-\S+) ', text)))
    fleet.declare(outputs=OUTPUTS, inventory={"source": "list", "nodes": listed})
    fleet.run("reconcile")

    paths = agreed_paths(fleet)
    assert len(paths) == nodes
    assert [len(set(tier)) for tier in zip(*paths.values(), strict=True)] == groups
    assert len(fleet.objects(kind="NodeFeatureGroup")) == sum(groups)
    assert fleet.commits() == 1
    before = fleet.state()
    fleet.run("reconcile")
    assert fleet.state() == before


def test_names_that_look_like_booleans_and_numbers_stay_strings(fleet):
    names = ["on", "y", "1e3", "0123", "null", "12345e7", "0o17", "2026-01-01"]
    racks = model(*(rack(name, f"n{index}") for index, name in enumerate(names)), rack("leaf", "no", "08"))
    reconciled(fleet, OUTPUTS, racks)
    expected = {f"n{index}": name for index, name in enumerate(names)} | {"no": "leaf"}
    assert {node: path[0] for node, path in agreed_paths(fleet).items()} == expected
    assert node_labels(fleet)["no"][DOMAIN] == "08"

    # PyYAML follows YAML 1.1, as Kubernetes does, but takes y and 1e3 for text; so the quotes are checked too.
    for folder in ("manifests", "kwok"):
        texts = [file.read_text() for file in sorted(fleet.root.glob(f"clusters/demo/rendered/{folder}/**/*.yaml"))]
        assert [document for text in texts for document in yaml.safe_load_all(text)] == fleet.objects(folder)
        scalars = [event for text in texts for event in yaml.parse(text) if isinstance(event, yaml.ScalarEvent)]
        assert {(event.value, event.style) for event in scalars if event.value in names} == {(n, '"') for n in names}


def test_upper_case_stays_in_values_and_only_object_names_are_adapted(fleet):
    reconciled(fleet, OUTPUTS, model(rack("Rack_A", "GPU-1"), rack("rack-a", "gpu-2"), rack("kustomization", "gpu-3")))
    assert {node: path[0] for node, path in agreed_paths(fleet).items()} == {
        "gpu-1": "Rack_A",
        "gpu-2": "rack-a",
        "gpu-3": "kustomization",
    }
    assert "GPU-1" in slurm_paths(fleet)
