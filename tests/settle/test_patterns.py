from gitopsgen import reconcile as api
from tests.settle.site import findings, places, reconcile, show

SITE = {"r1n[1-4]": "l1/core", "r2n[1-4]": "l2/core", "login-[1-2]": "l2/core"}
LOGINS = {"nodes": "login-*", "exclude": True, "reason": "runs no jobs"}


def test_an_exclusion_by_pattern_takes_nodes_that_come_later_and_shows_its_reason(fleet):
    reconcile(fleet, SITE, overrides=[LOGINS])
    reconcile(fleet, SITE | {"login-3": "l1/core"}, overrides=[LOGINS])
    assert fleet.topology().excluded == {"login-1", "login-2", "login-3"}
    assert "runs no jobs" in fleet.run("show", "demo", "login-3").stdout
    fleet.run("render", "--check")


def test_a_named_node_is_an_exception_to_a_pattern_and_exclusions_may_overlap(fleet):
    others = [{"nodes": "login-2", "group": "l1", "reason": "runs jobs"}, LOGINS | {"nodes": "log*,r2n4"}]
    reconcile(fleet, SITE, overrides=[LOGINS, *others])
    assert places(fleet) == {"login-2,r1n[1-4]": "l1/core", "r2n[1-3]": "l2/core"}


def test_two_patterns_may_not_pin_one_node_to_two_groups(fleet):
    pins = [{"nodes": "r1*", "group": "l2", "reason": "a"}, {"nodes": "*n1", "group": "l1", "reason": "b"}]
    assert "already says where r1n1 goes" in reconcile(fleet, SITE, overrides=pins, status=1)["errors"][0]


def test_every_pattern_that_matches_nothing_is_reported(fleet):
    report = reconcile(
        fleet,
        SITE,
        flags=["--forget", "old-*"],
        overrides=[LOGINS | {"nodes": "head-*"}],
        inventory={"elastic": "burst-*"},
        outputs={"slurm": {"topologies": {"main": {"nodes": "r[1-2]n*,cpu-?"}}}},
    )
    for kind, pattern in {"forget": "old-*", "override": "head-*", "elastic": "burst-*", "slurm": "cpu-?"}.items():
        assert sum(f"{pattern} matches no node" in message for _, message in findings(report, kind)) == 1
    assert "r2n[1-4]" in fleet.rendered("slurm/topology.yaml")
    assert "login" not in fleet.rendered("slurm/topology.yaml")


def test_a_slurm_topology_whose_only_pattern_matches_nothing_does_not_get_every_node(fleet):
    report = reconcile(fleet, SITE, outputs={"slurm": {"topologies": {"main": {"nodes": "cpu-*"}}}}, status=1)
    assert "no node of the cluster is in topology main" in report["errors"][0]


def test_a_pattern_forgets_unseen_nodes_by_flag_and_from_python(fleet):
    reconcile(fleet, SITE)
    less = {"r1n[1-4]": "l1/core", "r2n[1-3]": "l2/core"}
    report = reconcile(fleet, less, flags=["--forget", "login-*"])
    assert (report["nodes"]["removed"], report["nodes"]["held"]) == (["login-1", "login-2"], ["r2n4"])
    show(fleet, less)
    api.reconcile(fleet.root, forget="r[1-2]n*")
    assert places(fleet) == less


def test_nodes_that_an_elastic_pattern_matches_are_not_held(fleet):
    reconcile(fleet, SITE | {"burst-[1-2]": "l1/core"}, inventory={"elastic": "burst-*"})
    assert reconcile(fleet, SITE, inventory={"elastic": "burst-*"})["nodes"]["removed"] == ["burst-1", "burst-2"]
