import pytest

from tests.support.shared import shared

DOMAIN, SUB_DOMAIN = "accelerator.topology.test/domain", "accelerator.topology.test/sub-domain"


def reconcile(fleet, model, status=0, plugin="topology/tree"):
    fleet.declare(
        discovery=[{"source": "model", "file": "model.yaml"}],
        outputs={"nfd": {}, "slurm": {"plugin": plugin}, "kwok": {}},
    )
    fleet.put("model.yaml", model)
    return fleet.run("reconcile", status=status)


def chain(depth):
    switches = {f"s{tier}": {"switches": [f"s{tier - 1}"] if tier else []} for tier in range(depth)}
    return {"switches": switches, "blocks": [{"switch": "s0", "nodes": ["n1"]}]}


@pytest.mark.parametrize(
    ("name", "nodes", "tiers", "domains", "sub_domains"),
    [
        ("small-tree", 6, (2, 1), 2, 0),
        ("medium", 8, (4, 2, 1), 4, 0),
        ("nvl72", 72, (4, 2, 1), 4, 0),
        ("large", 96, (12, 6, 1), 12, 0),
        ("dual-xclr-irregular", 255, (29, 2, 1), 2, 29),
    ],
)
def test_topographs_models_give_their_trees(fleet, name, nodes, tiers, domains, sub_domains):
    reconcile(fleet, shared(f"samples/models/{name}.yaml").read_bytes())
    found = fleet.topology()
    assert (len(found.places), found.tier_sizes) == (nodes, tiers)
    assert (len(found.domains), len(found.sub_domains)) == (domains, sub_domains)


@pytest.mark.parametrize("depth", [1, 5, 15])
def test_a_tree_has_any_depth(fleet, depth):
    reconcile(fleet, chain(depth))
    assert fleet.paths() == {"n1": tuple(f"s{tier}" for tier in range(depth))}


def test_leaves_are_implied_and_unquoted_names_stay_text(fleet):
    reconcile(
        fleet,
        "switches: {on: {switches: [0123, 1e3]}}\nblocks: [{switch: 0123, nodes: [007]}, {switch: 1e3, nodes: [y]}]",
    )
    assert fleet.paths() == {"007": ("0123", "on"), "y": ("1e3", "on")}


def test_uneven_branches_are_padded_to_one_depth_under_their_real_ancestors(fleet):
    switches = {"core": {"switches": ["spine", "edge"]}, "spine": {"switches": ["leaf"]}, "island": None}
    homes = ["leaf", "edge", "spine", "island"]
    reconcile(fleet, {"switches": switches, "blocks": [{"switch": home, "nodes": [f"{home}-n"]} for home in homes]})
    paths = fleet.paths()
    assert {len(path) for path in paths.values()} == {3}
    assert paths["leaf-n"] == ("leaf", "spine", "core")
    assert paths["spine-n"][1:] == ("spine", "core")
    assert paths["edge-n"][2] == "core" and "edge" in paths["edge-n"] and "spine" not in paths["edge-n"]
    assert "island" in paths["island-n"] and "core" not in paths["island-n"]


def test_without_switches_a_domain_places_a_node(fleet):
    reconcile(
        fleet,
        {"blocks": [{"nodes": ["n[1-2]"], "annotations": {DOMAIN: "nvl"}}, {"nodes": ["bare"]}]},
        plugin="topology/block",
    )
    assert fleet.topology().places == {"n1": ((), "nvl", None), "n2": ((), "nvl", None)}
    assert fleet.topology().unplaced == ("bare",)


def test_labels_and_domains_are_inherited_and_the_closest_wins(fleet):
    switches = {
        "spine": {"switches": ["leaf"], "labels": {"region": "r", "zone": "far"}, "annotations": {DOMAIN: "d1"}},
        "leaf": {"labels": {"zone": "near"}, "annotations": {SUB_DOMAIN: "rack1"}},
    }
    own = {"labels": {"zone": "own"}, "annotations": {DOMAIN: "d2", SUB_DOMAIN: "rack2"}}
    blocks = [{"switch": "leaf", "nodes": ["a"]}, {"switch": "leaf", "nodes": ["b"], **own}]
    reconcile(fleet, {"switches": switches, "blocks": blocks})
    assert {
        name: (node.domain, node.sub_domain, node.labels) for name, node in fleet.topology().lock.nodes.items()
    } == {
        "a": ("d1", "rack1", {"region": "r", "zone": "near"}),
        "b": ("d2", "rack2", {"region": "r", "zone": "own"}),
    }


def test_a_reordered_model_changes_no_file(fleet):
    def model(order):
        labels = dict(order([("zone", "z"), ("region", "r")]))
        blocks = [{"switch": leaf, "nodes": [f"{leaf}-{n}" for n in order([1, 2])]} for leaf in order(["a", "b"])]
        return {"switches": {"top": {"switches": list(order(["a", "b"])), "labels": labels}}, "blocks": blocks}

    reconcile(fleet, model(list))
    before = fleet.state()
    reconcile(fleet, model(reversed))
    assert fleet.state() == before


def test_the_first_of_several_files_wins(fleet):
    fleet.put("one.yaml", "switches: {one: }\nblocks: [{switch: one, nodes: [a]}]")
    fleet.put("two.yaml", "switches: {two: }\nblocks: [{switch: two, nodes: [a, b]}]")
    fleet.declare(discovery=[{"source": "model", "file": ["one.yaml", "two.yaml"]}])
    fleet.run("reconcile")
    assert fleet.paths() == {"a": ("one",), "b": ("two",)}


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("", "model.yaml:1: the file is empty"),
        ("blocks: []", "names no host at all"),
        ("blocks:\n- nodes: [a]\n  swich: s", 'model.yaml:3: unknown key "swich" in blocks[0]; did you mean "switch"?'),
        ("switches: {leaf: }\nblocks:\n- nodes: [a]\n  switch: laef", 'model.yaml:4: there is no switch "laef"; did'),
        ("blocks:\n- nodes: []", "model.yaml:2: this block has no nodes"),
        ("blocks:\n- nodes: n[1-3]\n- nodes: n[2-4]", "model.yaml:2 also has n[2-3]"),
        ("blocks:\n- nodes: n[1-9999999]", "model.yaml:2: blocks[0].nodes: with"),
        ("blocks:\n- nodes: [a]\n  labels: {zone: a b}", 'model.yaml:3: blocks[0].labels.zone: "a b" is not a label'),
        ("blocks: []\nswitches:\n a: {switches: [c]}\n b: {switches: [c]}", "model.yaml:3: switch c is under both"),
        ("blocks: []\nswitches:\n a: {switches: [b]}\n b: {switches: [a]}", "model.yaml:3: the switches form a cycle"),
        ("blocks: []\nswitches:\n a: {name: b}", 'model.yaml:3: switch a is also named "b"'),
        (chain(16), "deeper than the limit of 15 tiers"),
    ],
)
def test_a_bad_model_is_refused_with_its_line_and_nothing_is_written(fleet, model, message):
    assert message in reconcile(fleet, model, status=1).stderr
    assert fleet.state() == ("", {})
