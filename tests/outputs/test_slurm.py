import pytest

from tests.support.racks import model, rack, reconciled, refusal, slurm_paths

TWO_FABRICS = model(rack("leaf-1", "n1"), rack("leaf-2", "n2"), east=["leaf-1"], west=["leaf-2"])


def test_nodes_with_no_fabric_place_sit_under_a_lone_switch(fleet):
    racks = model(rack("leaf", "n1"), rack(None, "n2", "nvl"))
    reconciled(fleet, {"slurm": {"commonRoot": "top"}}, racks, inventory={"nodes": ["n[1-3]"]})
    lone = ("no-topology",)
    assert slurm_paths(fleet) == {"n1": ("leaf", "spine", "core", "top"), "n2": lone, "n3": lone}


@pytest.mark.parametrize(
    ("options", "path"),
    [
        ({}, ("leaf-2", "west")),
        ({"commonRoot": "top"}, ("leaf-2", "west", "top")),
        ({"trimTiers": 1}, ("leaf-2",)),
        ({"trimTiers": 5, "commonRoot": "top"}, ("leaf-2", "top")),
    ],
)
def test_the_top_of_the_tree_is_as_declared(fleet, options, path):
    reconciled(fleet, {"slurm": options}, TWO_FABRICS)
    assert slurm_paths(fleet)["n2"] == path


@pytest.mark.parametrize("name", ["east", "n1"])
def test_a_common_root_may_not_take_a_name_in_use(fleet, name):
    message = refusal(fleet, {"slurm": {"commonRoot": name}}, TWO_FABRICS)
    assert "cluster.yaml:" in message
    assert f"{name} is already" in message
