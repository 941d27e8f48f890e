"""Kueue's and KAI's objects, and the levels that all schedulers share."""

import pytest

from tests.support.fleet import ARGOCD
from tests.support.racks import DOMAIN, SUB_DOMAIN, TIER, declare, model, node_labels, rack, reconciled, refusal

HOST = "kubernetes.io/hostname"
LEAF, SPINE, CORE = map(TIER.format, range(3))
CLOUD = ["cloud.example.com/block", "cloud.example.com/rack"]
BOTH = {"nodeLabels": {}, "kueue": {}, "kai": {}}


def levels(fleet):
    kai, kueue = ([level["nodeLabel"] for level in item["spec"]["levels"]] for item in fleet.objects(kind="Topology"))
    assert kai == kueue
    return kueue


def names(fleet):
    """KAI's Topology, the flavor, and Kueue's Topology."""
    return [item["metadata"]["name"] for output in ("kai", "kueue") for item in fleet.objects(f"manifests/{output}")]


@pytest.mark.parametrize(
    ("racks", "expected"),
    [
        ([rack("a", "n1"), rack("b", "n2")], [CORE, SPINE, LEAF]),
        ([rack("a", "n1", "x"), rack("a", "n2", "y")], [CORE, SPINE, LEAF, DOMAIN]),
        ([rack("a", "n1", "x"), rack("b", "n2", "y")], [CORE, SPINE, LEAF, DOMAIN]),
        ([rack("a", "n1", "x"), rack("b", "n2", "x")], [CORE, SPINE, DOMAIN, LEAF]),
        ([rack("a", "n1", "x", "x1"), rack("b", "n2", "x", "x2")], [CORE, SPINE, DOMAIN, LEAF, SUB_DOMAIN]),
        ([rack("a", "n1", "x"), rack("b", "n2")], [CORE, SPINE, LEAF]),
        ([rack("a", "n1", "x"), rack("b", "n2", "x"), rack("b", "n3", "y")], [CORE, SPINE, LEAF]),
        ([rack(None, "n1", "x", "x1"), rack(None, "n2", "y", "y1")], [DOMAIN, SUB_DOMAIN]),
    ],
    ids=["none", "inside", "equal", "spanning", "around", "partial", "crossing", "no-fabric"],
)
def test_domains_are_a_level_where_every_node_has_one_and_they_nest(fleet, racks, expected):
    reconciled(fleet, BOTH, model(*racks))
    assert levels(fleet) == [*expected, HOST]
    assert all(labels.keys() >= {*expected} for labels in node_labels(fleet).values())


def test_a_node_on_a_shorter_path_still_has_every_level(fleet):
    reconciled(fleet, BOTH, model(rack("a", "n1"), rack("b", "n2"), core=["spine", "b"], spine=["a"]))
    assert [set(labels) for labels in node_labels(fleet).values()] == [set(levels(fleet)[:-1])] * 2


@pytest.mark.parametrize("host", ["core", "CORE", "nvl"])
def test_no_level_has_a_value_that_is_a_nodes_name(fleet, host):
    reconciled(fleet, BOTH, model(rack("a", host, "nvl"), rack("b", "n2", "other")))
    labels = node_labels(fleet)
    assert not labels.keys() & {value for values in labels.values() for value in values.values()}


def test_levels_follow_the_label_options(fleet):
    options = {"fabricLabels": CLOUD[::-1], "acceleratorDomainSourceLabel": "nvidia.com/gpu.clique"}
    reconciled(fleet, BOTH | {"nodeLabels": options}, model(rack("a", "n1", "x")))
    assert levels(fleet) == [*CLOUD, "nvidia.com/gpu.clique", HOST]


def test_a_new_rack_keeps_the_names_and_a_new_depth_changes_them_all(fleet):
    reconciled(fleet, BOTH, model(rack("a", "n1")))
    before = names(fleet)
    reconciled(fleet, BOTH, model(rack("a", "n1"), rack("b", "n2")))
    assert names(fleet) == before
    shallow = model(rack("a", "n1"), rack("b", "n2"), spine=["a", "b"])
    reconciled(fleet, BOTH, shallow, "--allow-large-change")
    assert not {*names(fleet)} & {*before}
    assert fleet.objects(kind="ResourceFlavor")[0]["spec"]["topologyName"] == names(fleet)[2]


@pytest.mark.parametrize(
    ("options", "renamed"),
    [
        ({"nodeLabels": {"pool": "gpu"}}, True),
        ({"tolerations": [{"operator": "Exists"}]}, True),
        ({"nodeTaints": [{"key": "gpu", "effect": "NoSchedule"}]}, False),
    ],
)
def test_the_flavor_is_renamed_only_by_what_is_immutable(fleet, options, renamed):
    reconciled(fleet, BOTH)
    before = names(fleet)
    reconciled(fleet, BOTH | {"kueue": options})
    assert [old != new for old, new in zip(before, names(fleet), strict=True)] == [False, renamed, False]


@pytest.mark.parametrize("declared", [CLOUD, [*CLOUD, HOST]])
def test_the_clouds_keys_need_no_output_that_writes_labels(fleet, declared):
    reconciled(fleet, {"kueue": {"levels": declared}, "kai": {"levels": declared}})
    assert levels(fleet) == [*CLOUD, HOST]


def test_an_elastic_pool_at_zero_changes_no_object_with_declared_levels(fleet):
    outputs = {"nfd": {}, "kueue": {"levels": [SPINE, LEAF]}, "kai": {}, "volcano": {}, "argocd": ARGOCD}
    reconciled(fleet, outputs, inventory={"elastic": True})
    before = fleet.objects("manifests/kueue")
    reconciled(fleet, outputs, model(), inventory={"elastic": True})
    assert fleet.objects() == before


@pytest.mark.parametrize("output", ["kueue", "kai", "volcano"])
@pytest.mark.parametrize("options", [{}, {"levels": [LEAF]}])
def test_labels_that_nobody_writes_are_refused(fleet, output, options):
    message = refusal(fleet, {output: options, "kwok": {}})
    assert "cluster.yaml:" in message
    assert f"{output} reads {LEAF}, which no output puts on Nodes" in message


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"levels": [TIER.format(7)]}, "which no node of this cluster gets"),
        ({"levels": [LEAF, SPINE]}, f"widest first, so {SPINE} goes before {LEAF}"),
        ({"levels": [HOST, LEAF]}, "can only be the last"),
        ({"levels": [LEAF, LEAF]}, "named twice"),
        ({"levels": [f"example.com/l{n}" for n in range(16)]}, "at most 15 levels"),
        ({"nodeLabels": {}}, "nodeLabels"),
        ({"nodeTaints": [{"key": "a", "value": v, "effect": "NoSchedule"} for v in "xy"]}, "2 taints have the key a"),
        ({"tolerations": [{"value": "x"}]}, "without a key needs the operator Exists"),
        ({"tolerations": [{"operator": "Exists", "value": "x"}]}, "takes no value"),
        ({"tolerations": [{"key": "a", "tolerationSeconds": 5}]}, "needs the effect NoExecute"),
    ],
)
def test_what_kueue_would_refuse_or_misread_is_refused(fleet, options, cause):
    assert cause in refusal(fleet, {"nfd": {}, "kueue": options})


def test_one_taint_key_may_have_two_effects(fleet):
    taints = [{"key": "a", "effect": effect} for effect in ("NoSchedule", "NoExecute")]
    reconciled(fleet, {"nfd": {}, "kueue": {"nodeTaints": taints}})
    assert fleet.objects(kind="ResourceFlavor")[0]["spec"]["nodeTaints"] == taints


def test_a_cluster_that_awaits_discovery_renders_without_an_error(fleet):
    declare(fleet, {"nfd": {}, "kueue": {"levels": [LEAF]}, "kai": {}, "volcano": {}})
    assert "not been discovered yet" in fleet.run("render").output
