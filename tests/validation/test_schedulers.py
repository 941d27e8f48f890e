import pytest

from tests.support.racks import reconciled


@pytest.mark.parametrize(
    ("files", "old", "new", "cause"),
    [
        ("volcano/000/group-core", '{name: "spine"}', '{name: "leaf-1"}', "may have only one parent"),
        ("volcano/000/group-spine", '{name: "leaf-1"}', '{name: "core"}', "must have a lower tier"),
        ("volcano/000/group-spine", '{name: "leaf-1"}', '{name: "leaf-9"}', "leaf-9 is not defined"),
        ("volcano/000/group-leaf-2", 'tier-0": "leaf-2"', 'tier-0": "leaf-1"', "may have only one parent"),
        ("volcano/000/group-leaf-2", "type: Node", "type: HyperNode", "matches only Nodes by label"),
        ("kueue/000/flavor", 'topologyName: "demo', 'topologyName: "other', "there is no Topology other"),
        ("kueue/000/topology", "tier-1", "tier-2", "only one level"),
        ("kai/000/topology", "fabric.topograph.run/tier-1", "kubernetes.io/hostname", "only be the last level"),
        ("kai/000/topology", "tier-1", "tier 1", "not a valid label key"),
    ],
)
def test_an_edit_that_a_scheduler_would_refuse_is_named(fleet, files, old, new, cause):
    reconciled(fleet, {"nfd": {}, "kueue": {}, "kai": {}, "volcano": {}})
    [file] = fleet.root.glob(f"clusters/demo/rendered/manifests/{files}*.yaml")
    file.write_text(file.read_text().replace(old, new))
    assert cause in fleet.run("validate", status=1).stderr
