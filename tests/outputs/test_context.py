"""The label options."""

import json
from dataclasses import replace

import pytest

from gitopsgen.declaration import parse_cluster
from gitopsgen.model.fact_queries import FactQuery
from gitopsgen.model.topology import Topology
from gitopsgen.outputs.context import RenderContext
from gitopsgen.outputs.templates import Templates
from tests.support.racks import DOMAIN, SUB_DOMAIN, TIER, feature_specs, node_labels, reconciled, refusal

CLIQUE = "nvidia.com/gpu.clique"
TIERS = {TIER.format(tier): name for tier, name in enumerate(["leaf-1", "spine", "core"])}
DOMAINS = {DOMAIN: "nvl-1", SUB_DOMAIN: "nvl-1.a"}


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ({"fabricLabels": ["a.io/rack", "a.io/row"]}, {"a.io/rack": "leaf-1", "a.io/row": "spine"} | DOMAINS),
        ({"acceleratorLabel": "a.io/nvl"}, TIERS | {"a.io/nvl": "nvl-1", SUB_DOMAIN: "nvl-1.a"}),
        ({"acceleratorDomainSourceLabel": CLIQUE}, TIERS),
        ({"trimTiers": 1}, {TIER.format(0): "leaf-1", TIER.format(1): "spine"} | DOMAINS),
        ({"trimTiers": 9}, {TIER.format(0): "leaf-1"} | DOMAINS),
        ({"trimTiers": 2, "fabricLabels": ["a.io/rack", "a.io/row"]}, {"a.io/rack": "leaf-1"} | DOMAINS),
    ],
)
def test_an_option_written_on_one_output_holds_for_the_others(fleet, options, labels):
    reconciled(fleet, {"nfd": {}, "kwok": options})
    assert feature_specs(fleet)["n1"]["labels"] == labels
    assert node_labels(fleet, "kwok")["n1"].items() >= labels.items()
    reconciled(fleet, {"nodeLabels": options})
    assert node_labels(fleet)["n1"] == labels


def test_trimmed_tiers_get_no_nfd_group_and_no_network_layer(fleet):
    reconciled(fleet, {"nfd": {"trimTiers": 1}, "graph": {}})
    levels = {item["metadata"]["labels"]["topograph.run/group-type"] for item in fleet.objects(kind="NodeFeatureGroup")}
    assert {level for level in levels if "tier" in level} == {"fabric-tier-0", "fabric-tier-1"}
    assert json.loads(fleet.rendered("graph.json"))["instances"][0]["network_layers"] == ["leaf-1", "spine"]


def test_the_twin_and_the_nfd_groups_show_the_source_label(fleet):
    reconciled(fleet, {"nfd": {"acceleratorDomainSourceLabel": CLIQUE}, "kwok": {}})
    assert node_labels(fleet, "kwok")["n1"][CLIQUE] == "nvl-1"
    notes = [item["metadata"]["annotations"] for item in fleet.objects(kind="NodeFeatureGroup")]
    assert {"topograph.run/label-key": CLIQUE, "topograph.run/label-value": "nvl-1"} in notes


def test_a_node_known_to_lack_the_source_label_gets_our_domain_labels(fleet):
    reconciled(fleet, {"nfd": {"acceleratorDomainSourceLabel": CLIQUE}})
    cluster = parse_cluster((fleet.root / "clusters/demo/cluster.yaml").read_text(), "demo")
    lock = replace(fleet.topology().lock, facts={FactQuery("label", CLIQUE).key: {"n1": "uuid.7"}})
    context = RenderContext(cluster, Topology.from_lock(lock), Templates({}))
    assert (context.labels("n1"), context.labels("n2")) == (TIERS, TIERS | DOMAINS)
    assert context.level_labels["n1"][-1].value == "uuid.7"


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        ({"nfd": {"trimTiers": 1}, "kwok": {"trimTiers": 2}}, "trimTiers differs between outputs"),
        ({"nfd": {"acceleratorLabel": "a.io/x", "acceleratorDomainSourceLabel": CLIQUE}}, "keep one"),
        ({"nfd": {"fabricLabels": ["a.io/x", "a.io/x"]}}, "two meanings"),
        ({"nfd": {"fabricLabels": [DOMAIN]}}, "two meanings"),
        ({"nodeLabels": {"fabricLabels": ["kubernetes.io/hostname"]}}, "two meanings"),
        ({"nfd": {"acceleratorLabel": "a b"}}, "not a Kubernetes label key"),
        ({"nfd": {"trimTiers": -1}}, "trimTiers"),
        ({}, "name at least one output"),
    ],
)
def test_options_that_cannot_hold_are_refused_in_the_declaration(fleet, outputs, cause):
    message = refusal(fleet, outputs)
    assert "clusters/demo/cluster.yaml:" in message
    assert cause in message
