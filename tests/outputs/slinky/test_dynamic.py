from tests.support.racks import TIER, model, node_labels, rack, reconciled
from tests.support.slinky import DYNAMIC, RACKS, TWO_TOPOLOGIES, conf_lines, specs, unit_names, values

LEAVES = (rack("leaf-1", "n[1-2]", "nvl-1"), rack("leaf-2", "n[3-4]", "nvl-2"))
TREE = {"slinky": DYNAMIC}
BLOCKS = {"slinky": DYNAMIC | {"plugin": "topology/block"}}


def test_a_tree_is_its_root_and_each_node_has_its_whole_path(fleet):
    reconciled(fleet, TREE, RACKS)
    assert conf_lines(fleet) == ["SwitchName=core"]
    assert specs(fleet) == {f"n{n}": f"default:core:spine:leaf-{(n + 1) // 2}" for n in range(1, 5)}
    assert node_labels(fleet)["n1"] == {}
    assert fleet.objects(kind="ValidatingAdmissionPolicy")


def test_a_new_spine_and_rack_leave_the_values_alone(fleet):
    reconciled(fleet, TREE, RACKS)
    before = fleet.rendered("slinky/values.yaml")
    tiers = {"core": ["spine", "east"], "spine": ["leaf-1", "leaf-2"], "east": ["leaf-3"]}
    reconciled(fleet, TREE, model(*LEAVES, rack("leaf-3", "n5"), **tiers))
    assert fleet.rendered("slinky/values.yaml") == before
    assert specs(fleet)["n5"] == "default:core:east:leaf-3"


def test_labels_and_the_annotation_share_one_manifest(fleet):
    reconciled(fleet, TREE | {"nodeLabels": {}}, RACKS)
    assert len(fleet.objects(kind="Node")) == 4
    assert (node_labels(fleet)["n3"][TIER.format(0)], specs(fleet)["n3"]) == ("leaf-2", "default:core:spine:leaf-2")


def test_a_node_names_every_topology_that_it_is_in(fleet):
    topologies = TWO_TOPOLOGIES | {"any": {"plugin": "topology/flat"}}
    racks = model(LEAVES[0], rack("leaf-2", "n3"), rack(None, "n4", "nvl-2"))
    reconciled(fleet, {"slinky": DYNAMIC | {"topologies": topologies}}, racks)
    assert specs(fleet)["n1"] == "fabric:core:spine:leaf-1,nvl:nvl-1"
    assert specs(fleet)["n3"] == "fabric:core:spine:leaf-2"
    assert specs(fleet)["n4"] == "fabric:no-topology,nvl:nvl-2"
    assert unit_names(fleet) == {"fabric": ["core", "no-topology"], "nvl": ["nvl-1", "nvl-2"], "any": []}


def test_a_renamed_block_stays_until_it_is_dropped(fleet):
    renamed = {"overrides": [{"domain": "nvl-1", "rename": "east", "reason": "signs"}]}
    reconciled(fleet, BLOCKS, RACKS)
    for _ in range(2):
        reconciled(fleet, BLOCKS, RACKS, **renamed)
        assert conf_lines(fleet) == ["BlockName=east", "BlockName=nvl-2", "BlockName=nvl-1", "BlockSizes=2,4"]
    assert specs(fleet)["n1"] == "default:east"
    fleet.run("render", "--drop-retired")
    assert unit_names(fleet) == {"default": ["east", "nvl-2"]}


def test_a_lost_domain_keeps_its_block_and_its_nodes_lose_the_annotation(fleet):
    reconciled(fleet, BLOCKS, RACKS)
    reconciled(fleet, BLOCKS, model(LEAVES[1]), "--forget-missing")
    assert unit_names(fleet) == {"default": ["nvl-1", "nvl-2"]}
    assert specs(fleet) == {"n1": None, "n2": None, "n3": "default:nvl-2", "n4": "default:nvl-2"}
    fleet.run("render", "--drop-retired")
    assert "nvl-1" not in unit_names(fleet)["default"]


def test_a_renamed_root_stays_until_it_is_dropped(fleet):
    reconciled(fleet, TREE, RACKS)
    reconciled(fleet, TREE, RACKS, overrides=[{"group": "core", "rename": "top", "reason": "signs"}])
    assert conf_lines(fleet) == ["SwitchName=top", "SwitchName=core"]
    assert specs(fleet)["n1"] == "default:top:spine:leaf-1"
    fleet.run("reconcile", "--drop-retired")
    assert conf_lines(fleet) == ["SwitchName=top"]


def test_a_root_that_gets_a_parent_hangs_under_it_in_the_file(fleet):
    reconciled(fleet, {"slinky": DYNAMIC | {"trimTiers": 1}}, RACKS)
    assert conf_lines(fleet) == ["SwitchName=spine"]
    reconciled(fleet, {"slinky": DYNAMIC | {"commonRoot": "site"}}, RACKS)
    assert conf_lines(fleet) == ["SwitchName=site Switches=core", "SwitchName=core Switches=spine", "SwitchName=spine"]
    assert specs(fleet)["n1"] == "default:site:core:spine:leaf-1"
    fleet.run("render", "--drop-retired")
    assert conf_lines(fleet) == ["SwitchName=site"]


def test_a_topology_that_is_no_longer_declared_stays_until_it_is_dropped(fleet):
    reconciled(fleet, BLOCKS, RACKS)
    reconciled(fleet, {"slinky": DYNAMIC | {"topologies": {"fabric": {}}}}, RACKS)
    assert unit_names(fleet) == {"fabric": ["core"], "default": ["nvl-1", "nvl-2"]}
    assert specs(fleet)["n1"] == "fabric:core:spine:leaf-1"
    fleet.run("render", "--drop-retired")
    assert unit_names(fleet) == {"fabric": ["core"]}


def test_mode_none_renders_annotations_and_no_file(fleet):
    options = DYNAMIC | {"configUpdateMode": "none"}
    reconciled(fleet, {"slinky": options}, RACKS)
    assert "configFiles" not in values(fleet)
    reconciled(fleet, {"slinky": options | {"topologyConfigmapName": "theirs"}}, RACKS)
    assert not fleet.objects(kind="ConfigMap")
    assert specs(fleet)["n1"] == "default:core:spine:leaf-1"
