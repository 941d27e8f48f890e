"""The terminal report, the commit message and JSON tell of the same change."""

import pytest

from tests.support.racks import TextFile
from tests.support.small_cluster import THREE_RACKS, TWO_RACKS, WITH_APPLICATIONS, cable, declare, declared, reconciled

MIXED = THREE_RACKS | {"leaf-1": "gpu-[03-08]", "leaf-2": "gpu-[01,09-16]"}
EDITS = {
    "added-moved-held": (MIXED, {}),
    "removed": (TWO_RACKS, {"inventory": {"nodes": ["gpu-[01-08,99]"]}}),
    "renamed": (TWO_RACKS, {"overrides": [{"group": "leaf-1", "rename": "rack-a", "reason": "as on the door"}]}),
    "output-dropped": (TWO_RACKS, {"outputs": {"slurm": {}}}),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_change_reads(fleet, snapshot, edit):
    racks, spec = EDITS[edit]
    reconciled(fleet, outputs=WITH_APPLICATIONS)
    cable(fleet, racks)
    declare(fleet, **{"outputs": WITH_APPLICATIONS} | spec)
    report = fleet.run("plan", "--allow-large-change").stdout
    assert fleet.run("reconcile", "--allow-large-change").stdout.startswith(report)
    assert f"{report}--- the commit\n{fleet.git('log', '-1', '--format=%B')}\n" == snapshot(extension_class=TextFile)


def test_json_has_each_nodes_move(fleet):
    reconciled(fleet)
    cable(fleet, MIXED)
    report = fleet.report("plan")
    assert (report["changed"], report["placed"], report["groupsPerTier"]) == (True, 24, [3, 1])
    assert (report["nodes"]["moved"], report["nodes"]["held"]) == (["gpu-01"], ["gpu-02"])
    assert report["groups"]["added"] == [{"kind": "group", "name": "leaf-3", "tier": 0, "parent": "spine"}]
    move = report["changes"][0]
    assert (move["before"]["path"], move["after"]["path"]) == (["leaf-1", "spine"], ["leaf-2", "spine"])


def test_a_long_report_is_cut_and_says_where_the_rest_is(fleet):
    declared(fleet)
    cable(fleet, {f"leaf-{number}": f"gpu-{number}" for number in range(50)})
    assert len(fleet.report("plan")["changes"]) == 50
    assert "... and 11 more; see --format json" in fleet.run("reconcile").stdout
    assert "... and 11 more; see the diff" in fleet.git("log", "-1", "--format=%b")
