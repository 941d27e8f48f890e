import pytest

from tests.support.racks import DOMAIN, SUB_DOMAIN, TIER, feature_specs, model, rack, reconciled, refusal


def test_a_feature_has_topographs_attributes_the_node_name_and_the_labels(fleet):
    reconciled(fleet, {"nfd": {}})
    tiers = dict(enumerate(["leaf-1", "spine", "core"]))
    network = {f"fabric-tier-{tier}": name for tier, name in tiers.items()}
    network |= {"accelerator-domain": "nvl-1", "accelerator-sub-domain": "nvl-1.a"}
    attributes = {"system.name": {"elements": {"nodename": "n1"}}, "topograph.network": {"elements": network}}
    labels = {TIER.format(tier): name for tier, name in tiers.items()} | {DOMAIN: "nvl-1", SUB_DOMAIN: "nvl-1.a"}
    assert feature_specs(fleet)["n1"] == {"features": {"attributes": attributes}, "labels": labels}


def test_each_group_and_domain_has_a_rule_that_matches_just_its_nodes(fleet):
    reconciled(fleet, {"nfd": {}})
    attributes = {node: spec["features"]["attributes"] for node, spec in feature_specs(fleet).items()}
    members = {}
    for group in fleet.objects(kind="NodeFeatureGroup"):
        [rule] = group["spec"]["featureGroupRules"]
        [matcher] = rule["matchFeatures"]
        [(level, expression)] = matcher["matchExpressions"].items()
        assert (expression["op"], group["metadata"]["labels"]["topograph.run/group-type"]) == ("In", level)
        members[group["metadata"]["annotations"]["topograph.run/label-value"]] = " ".join(
            node
            for node, sets in attributes.items()
            if sets[matcher["feature"]]["elements"].get(level) in expression["value"]
        )
    whole, first = "n1 n2 n3", "n1 n2"
    assert members == {"core": whole, "spine": whole, "leaf-1": first, "leaf-2": "n3", "nvl-1": first, "nvl-1.a": first}


def test_groups_can_be_left_out_and_the_namespace_chosen(fleet):
    reconciled(fleet, {"nfd": {"groups": False, "namespace": "gpu-operator"}})
    found = [(item["kind"], item["metadata"]["namespace"]) for item in fleet.objects()]
    assert found == [("NodeFeature", "gpu-operator")] * 3


def test_partial_nodes_carry_the_labels_instead_when_declared(fleet):
    reconciled(fleet, {"nfd": {}, "nodeLabels": {}})
    assert [list(spec) for spec in feature_specs(fleet).values()] == [["features"]] * 3


def test_a_node_that_was_never_placed_gets_no_feature(fleet):
    reconciled(fleet, {"nfd": {}}, inventory={"nodes": ["n[1-4]"]})
    assert list(feature_specs(fleet)) == ["n1", "n2", "n3"]


@pytest.mark.parametrize(
    ("key", "cause"),
    [("topology.kubernetes.io/zone", "NFD does not set labels under kubernetes.io"), ("rack", "NFD would rename")],
)
def test_a_label_that_nfd_would_not_set_as_written_is_refused_once(fleet, key, cause):
    message = refusal(fleet, {"nfd": {"fabricLabels": [key]}})
    assert message.count(cause) == 1
    assert "(and 2 more like it)" in message


def test_rules_give_each_node_the_labels_that_its_feature_would(fleet):
    racks = model(rack("a", "N[1-2]", "x", "x1"), rack("a", "n3", "y"), rack("b", "n4"), rack(None, "n5", "z"))
    reconciled(fleet, {"nfd": {}}, racks)
    expected = [(node, spec["labels"]) for node, spec in sorted(feature_specs(fleet).items())]
    reconciled(fleet, {"nfd": {"mode": "rules"}}, racks)
    assert [item["kind"] for item in fleet.objects()] == ["NodeFeatureRule"] * 3
    assert expected == [
        (node, rule["labels"])
        for item in fleet.objects()
        for rule in item["spec"]["rules"]
        for node in rule["matchFeatures"][0]["matchExpressions"]["nodename"]["value"]
    ]


@pytest.mark.parametrize(
    ("outputs", "host", "cause"),
    [
        ({"nfd": {"mode": "rules", "groups": True}}, "n1", 'drop "groups"'),
        ({"nfd": {"mode": "rules"}, "nodeLabels": {}}, "n1", "nothing to do"),
        ({"nfd": {"mode": "rules", "fabricLabels": ["rack"]}}, "n1", "NFD would rename"),
    ],
)
def test_rules_that_would_not_work_are_refused(fleet, outputs, host, cause):
    assert cause in refusal(fleet, outputs, model(rack("leaf", host)))


def test_a_feature_is_neither_the_workers_nor_owned_by_anything_that_could_take_it_along(fleet):
    reconciled(fleet, {"nfd": {}})
    metadata = fleet.objects(kind="NodeFeature")[0]["metadata"]
    assert (metadata["name"], "ownerReferences" in metadata) == ("gitopsgen-n1", False)
