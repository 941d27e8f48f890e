import pytest

from tests.settle.site import reconcile, show


def racks(last):
    return {"n1": "l1/p", f"n[2-{last}]": "l2/p"}


def listing(last):
    return {"nodes": f"n[1-{last}]"}


def stopped(fleet, status, *arguments):
    before = fleet.state()
    output = fleet.run(*arguments, status=status).output
    assert fleet.state() == before
    return output


def test_most_hosts_unseen_fails_even_when_large_changes_are_allowed(fleet):
    reconcile(fleet, racks(30))
    assert len(reconcile(fleet, racks(15))["nodes"]["held"]) == 15
    show(fleet, racks(14))
    assert "not see 16 of 30 placed nodes (n[15-30])" in stopped(fleet, 1, "reconcile", "--allow-large-change")
    assert "--allow-large-change" in stopped(fleet, 4, "reconcile", "--forget-missing")


def test_nodes_taken_off_the_list_do_not_count_as_unseen(fleet):
    reconcile(fleet, racks(30), inventory=listing(30))
    report = reconcile(fleet, racks(6), inventory=listing(10), flags=["--allow-large-change"])
    assert (len(report["nodes"]["removed"]), len(report["nodes"]["held"])) == (20, 4)


def test_empty_discovery_fails_even_when_told_to_forget(fleet):
    reconcile(fleet, racks(3))
    show(fleet, {})
    assert "names no host" in stopped(fleet, 1, "reconcile", "--forget-missing", "--allow-large-change")


@pytest.mark.parametrize("verb", ["reconcile", "render"])
def test_a_third_of_the_inventory_removed_stops_and_names_the_flag(fleet, verb):
    reconcile(fleet, racks(30), inventory=listing(30))
    show(fleet, racks(30), inventory=listing(20))
    output = stopped(fleet, 4, verb)
    assert "10 of 30 nodes" in output
    assert "--allow-large-change" in output
    fleet.run(verb, "--allow-large-change")
    assert len(fleet.paths()) == 20


@pytest.mark.parametrize(
    ("size", "most", "guards"),
    [(10, 4, {}), (60, 6, {}), (100, 29, {"maxChangedShare": 0.29}), (10, 1, {"maxChangedNodes": 0})],
)
def test_one_move_past_the_limit_is_large(fleet, size, most, guards):
    reconcile(fleet, {"n1": "l1/p", f"n[2-{size // 2}]": "l1/p", f"n[{size // 2 + 1}-{size}]": "l2/p"})
    for moved, status in ((most, 0), (most + 1, 4)):
        pin = {"nodes": f"n[1-{moved}]", "group": "l2", "reason": "a test"}
        fleet.declare(discovery=[{"source": "model", "file": "0.yaml"}], overrides=[pin], guards=guards)
        stopped(fleet, status, "plan")


def test_the_unseen_share_is_configurable(fleet):
    reconcile(fleet, racks(10))
    reconcile(fleet, racks(2), guards={"maxUnseenShare": 0.8})
    reconcile(fleet, racks(9), guards={"maxUnseenShare": 0}, status=1)


@pytest.mark.parametrize("path", ["l1", "l1/p/core"])
def test_a_change_of_depth_stops(fleet, path):
    reconcile(fleet, {"n[1-2]": "l1/p"})
    show(fleet, {"n[1-2]": path})
    assert "the depth changes from 2" in stopped(fleet, 4, "reconcile")
    fleet.run("reconcile", "--allow-large-change")
    assert "/".join(fleet.paths()["n1"]) == path


def test_adding_nodes_is_never_large(fleet):
    reconcile(fleet, racks(3))
    assert len(reconcile(fleet, racks(60))["nodes"]["added"]) == 57


@pytest.mark.parametrize("verb", ["reconcile", "plan", "render"])
def test_a_deleted_lock_is_refused(fleet, verb):
    reconcile(fleet, racks(3))
    fleet.git("rm", "--quiet", "clusters/demo/topology.lock.yaml")
    fleet.git("commit", "--quiet", "--message=Tidy up")
    assert "Restore it" in stopped(fleet, 1, verb)
