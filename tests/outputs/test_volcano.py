import pytest

from tests.support.racks import DOMAIN, TIER, by_name, model, node_labels, rack, reconciled, refusal

OUTPUTS = {"nodeLabels": {}, "volcano": {}}
CLOUD = {"volcano": {"levels": ["cloud.example.com/block", "cloud.example.com/rack"]}}


def tree(fleet):
    """Each HyperNode's tier and members: names of HyperNodes, or the labels that select Nodes."""

    def member(selector):
        return selector["exactMatch"]["name"] if "exactMatch" in selector else selector["labelMatch"]["matchLabels"]

    return {
        name: (item["spec"]["tier"], [member(entry["selector"]) for entry in item["spec"]["members"]])
        for name, item in by_name(fleet.objects(kind="HyperNode")).items()
    }


def test_the_hyper_nodes_are_the_tree_with_domains_where_they_nest(fleet):
    reconciled(fleet, OUTPUTS, model(rack("a", "n1", "x"), rack("a", "n2", "y"), rack("b", "n3", "z")))
    domains = {name: (1, [{DOMAIN: name}]) for name in "xyz"}
    assert tree(fleet) == domains | {
        "a": (2, ["x", "y"]),
        "b": (2, ["z"]),
        "spine": (3, ["a", "b"]),
        "core": (4, ["spine"]),
    }


def test_each_node_is_selected_once_whatever_its_group_is_called(fleet):
    reconciled(fleet, OUTPUTS, model(rack("Leaf_A", "n1"), rack("leaf-a", "n2"), rack("LEAF-A", "n3")))
    selectors = [members[0] for tier, members in tree(fleet).values() if tier == 1]
    for labels in node_labels(fleet).values():
        assert sum(selector.items() <= labels.items() for selector in selectors) == 1


def test_unconnected_fabrics_get_no_common_root(fleet):
    reconciled(fleet, OUTPUTS, model(rack("a", "n1"), rack("b", "n2"), east=["a"], west=["b"]))
    assert [name for name, (tier, _) in tree(fleet).items() if tier == 2] == ["east", "west"]


def test_a_move_changes_the_leaf_that_it_leaves_and_the_one_that_it_joins_and_no_other(fleet):
    reconciled(fleet, OUTPUTS, model(rack("a", "n[1-4]"), rack("b", "n[5-8]"), rack("c", "n9")))
    before = by_name(fleet.objects(kind="HyperNode"))
    reconciled(fleet, OUTPUTS, model(rack("a", "n[1-3]"), rack("b", "n[4-8]"), rack("c", "n9")))
    after = by_name(fleet.objects(kind="HyperNode"))
    assert [name for name in after if after[name] != before[name]] == ["a", "b"]


def test_elastic_nodes_beside_lasting_ones_change_no_hyper_node(fleet):
    rendered = []
    for spot in ("spot-1", "spot-2"):
        reconciled(fleet, CLOUD, model(rack("a", "n[1-2]"), rack("a", spot)), inventory={"elastic": "spot-[1-2]"})
        rendered.append(fleet.objects(kind="HyperNode"))
    assert rendered[0] == rendered[1]


def test_elastic_nodes_turn_over_without_changing_a_hyper_node(fleet):
    expected = {"a": (1, [{"cloud.example.com/rack": "a"}]), "spine": (2, ["a"])}
    for nodes in ("spot-[1-3]", "spot-[7-9]"):
        reconciled(fleet, CLOUD, model(rack("a", nodes)), inventory={"elastic": True})
        assert tree(fleet) == expected


@pytest.mark.parametrize("override", [{"group": "leaf-1", "rename": "first"}, {"nodes": "n1", "group": "leaf-2"}])
def test_an_override_that_the_clouds_labels_do_not_show_is_refused(fleet, override):
    assert "says leaf-1, so Volcano would not find it" in refusal(
        fleet, CLOUD, overrides=[override | {"reason": "test"}]
    )


def test_declared_levels_that_do_not_nest_are_refused(fleet):
    outputs = OUTPUTS | {"volcano": {"levels": [TIER.format(0), DOMAIN]}}
    assert "x lies in both a and b" in refusal(fleet, outputs, model(rack("a", "n1", "x"), rack("b", "n2", "x")))


def test_more_cloud_keys_than_tiers_are_refused(fleet):
    assert "volcano would place no node. n1: no source gives a group at every level" in refusal(
        fleet, CLOUD, model(rack(None, "n1", "x"))
    )


def test_a_hyper_node_lies_in_its_groups_shard(fleet):
    reconciled(fleet, CLOUD, model(rack("a", "a[001-600]"), rack("b", "b[001-600]")))
    assert list(by_name(fleet.objects("manifests/volcano/001"))) == ["b"]


def test_another_tools_key_among_our_tiers_needs_to_be_the_declared_domain_label(fleet):
    clique, racks = "nvidia.com/gpu.clique", model(rack("a", "n1", "x"))
    volcano = {"volcano": {"levels": [TIER.format(0), clique]}}
    assert f"the values of {clique} are unknown" in refusal(fleet, OUTPUTS | volcano, racks)
    reconciled(fleet, volcano | {"nfd": {"acceleratorDomainSourceLabel": clique}}, racks)
    assert tree(fleet) == {"a": (2, ["x"]), "x": (1, [{clique: "x"}])}
