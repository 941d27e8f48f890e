"""`upgrade`, and the lines in `plan` and `list` that say when one is waiting."""

import json
from importlib import metadata

import pytest

from tests.support.defaults import fleet_file
from tests.support.editions import (  # noqa: F401
    NEW,
    OLD,
    OUTPUTS,
    STACK_LOCK,
    as_released,
    chart,
    install,
    redeclare,
    value,
    with_stack,
)
from tests.support.fleet import ARGOCD
from tests.support.github import TOKEN
from tests.support.github_reviews import ReviewingGitHub
from tests.support.node_lists import node, node_list
from tests.support.own_recipes import overlay
from tests.support.remotes import BRANCH, Clone, before_pushes, tip
from tests.support.small_cluster import LOCK, THREE_RACKS, TWO_RACKS, cable, commit_all, declare, declared, reconciled

pytestmark = pytest.mark.slow

DRIVER = "gpu-operator.values.driver.version"
UPGRADE_BRANCH = "gitopsgen.upgrade/demo"
NEWEST = NEW | chart("gpu-operator", "v3.0.0", values={"driver": {"version": "590.3.3"}})
MESSAGE = """\
demo: upgrade the stack: GPU driver 570.1.1 -> 580.2.2, 1 component added, 1 component removed, 2 components changed

- exporter 1.0.0 leaves the stack
+ gateway 1.0.0 joins the stack, in gateway
~ gpu-operator: version v1.0.0 -> v2.0.0; values change
~ quota: manifests change
+ gpu-operator  cdi.enabled: true
~ gpu-operator  driver.version: "570.1.1" -> "580.2.2"
- gpu-operator  gone: 1
"""


@pytest.fixture
def kept(fleet, install):  # noqa: F811
    with_stack(fleet)
    install(NEW)
    return fleet


def test_one_commit_lists_old_and_new_and_nothing_is_discovered(kept):
    (kept.root / "clusters/demo/model.yaml").unlink()
    commit_all(kept)
    commits = kept.commits()
    assert kept.report("upgrade")["commit"] == kept.git("rev-parse", "HEAD")
    assert kept.git("log", "-1", "--format=%B").startswith(MESSAGE)
    assert LOCK not in kept.git("show", "--name-only", "--format=")
    assert kept.git("status", "--porcelain") == ""
    kept.run("render", "--check")
    assert kept.run("upgrade").stdout == "demo: its stack is up to date\n"
    assert kept.commits() == commits + 1


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ({}, {"version": "580.2.2"}, "(default of chart v1.0.0) -> 580.2.2"),
        ({}, {}, "(default of chart v1.0.0) -> (default of chart v2.0.0)"),
        ({"version": "570.1.1"}, {"version": "570.1.1", "enabled": False}, "570.1.1 -> (the node's own)"),
        ({"version": "570.1.1", "enabled": False}, {"version": "570.1.1"}, "(the node's own) -> 570.1.1"),
        ({"version": "570.1.1"}, {"version": "570.1.1", "kernelModuleType": "open"}, "settings change"),
        ({"version": "570.1.1"}, {"version": "570.1.1", "enabled": True}, None),
        ({"enabled": False}, {"enabled": False, "version": "580.2.2"}, None),
    ],
)
def test_the_first_line_names_the_driver_only_if_the_nodes_get_another(fleet, install, old, new, named):  # noqa: F811
    install(OLD | chart("gpu-operator", "v1.0.0", values={"driver": old}))
    with_stack(fleet)
    install(OLD | chart("gpu-operator", "v2.0.0", values={"driver": new}))
    waiting, (first, *rest) = fleet.run("list").stdout, fleet.run("upgrade", "--dry-run").stdout.splitlines()
    driver = [f"GPU driver {named}"] if named else []
    assert first == f"demo: upgrade the stack: {', '.join([*driver, '1 component changed'])}"
    assert f"waiting: {', '.join(['1 component changed', *driver])}. " in waiting
    assert ("GPU operator" in rest[-1]) == bool(named)


def test_a_dry_run_writes_nothing_and_diff_later_tells_the_same(kept):
    before = kept.state()
    planned = kept.report("upgrade", "--dry-run")
    assert kept.state() == before
    assert next(item["values"] for item in planned["components"] if item["name"] == "gpu-operator") == [
        {"path": "cdi.enabled", "after": True},
        {"path": "driver.version", "before": "570.1.1", "after": "580.2.2"},
        {"path": "gone", "before": 1},
    ]
    kept.run("upgrade")
    shown = kept.report("diff", "HEAD~1")
    assert (shown["summary"], shown["components"]) == (planned["summary"], planned["components"])


def test_no_changed_value_is_left_out(kept, install):  # noqa: F811
    install(OLD | chart("exporter", "1.0.0", values={f"key{number}": number for number in range(100)}))
    assert kept.run("upgrade").stdout.count("exporter  key") == 100
    assert kept.git("log", "-1", "--format=%B").count("exporter  key") == 100


def test_a_ring_moves_and_the_other_clusters_stay(fleet, install):  # noqa: F811
    for name in ("a", "b", "stable"):
        with_stack(fleet, name)
    for name in ("a", "b"):
        file = fleet.root / f"clusters/{name}/cluster.yaml"
        file.write_text(file.read_text().replace(f'"name": "{name}"', f'"name": "{name}", "labels": {{"ring": "x"}}'))
    commit_all(fleet)
    install(NEW)
    commits = fleet.commits()
    fleet.run("upgrade", "--selector", "ring=x")
    assert [value(fleet, DRIVER, cluster=name) for name in ("a", "b", "stable")] == ["580.2.2", "580.2.2", "570.1.1"]
    assert fleet.commits() == commits + 2
    assert [item["name"] for item in _listed(fleet, "--changed-since", "HEAD~1")] == ["b"]


def test_a_cluster_of_the_first_release_is_upgraded_and_a_revert_takes_it_back(fleet, install):  # noqa: F811
    as_released(fleet, install)
    before = fleet.state()[1]
    install(NEW)
    assert "(a lower version)" in fleet.run("upgrade").stdout
    install(NEWEST)
    assert value(fleet, DRIVER) == "580.2.2"
    fleet.git("revert", "--no-edit", "HEAD")
    fleet.run("reconcile")
    assert fleet.state()[1] == before


@pytest.mark.parametrize("stack", [{"accelerator": "a100"}, {"components": {"gateway": {"values": {"a": 1}}}}])
def test_it_works_for_a_declaration_that_only_the_newer_recipes_accept(kept, stack):
    redeclare(kept, **stack)
    commit_all(kept)
    assert "570.1.1 -> 580.2.2" in kept.run("upgrade").stdout
    kept.run("render", "--check")


def test_it_mends_a_lost_stack_lock(kept):
    kept.git("rm", "--quiet", STACK_LOCK)
    commit_all(kept)
    assert "570.1.1 -> 580.2.2" in kept.run("upgrade").stdout
    kept.run("render", "--check")


def test_clusters_with_nothing_to_upgrade_say_why(fleet, install):  # noqa: F811
    reconciled(fleet, "bare")
    reconciled(fleet, "late", outputs=OUTPUTS)
    declared(fleet, "late", outputs=OUTPUTS, stack={})
    declared(fleet, "new", outputs=OUTPUTS, stack={})
    before = fleet.state()
    assert [line.partition(";")[0] for line in fleet.run("upgrade").stdout.splitlines()] == [
        "bare: it declares no stack",
        "late: its stack has not been rendered yet",
        "new: it has not been discovered yet",
    ]
    assert fleet.state() == before


def test_no_change_of_topology_rides_on_it(kept):
    declare(kept, outputs=OUTPUTS, stack={}, overrides=[{"nodes": "gpu-01", "group": "leaf-2", "reason": "moved"}])
    assert "Run `gitopsgen render`" in kept.run("upgrade", status=1).stderr
    kept.run("render")
    assert "not committed" in kept.run("upgrade", status=1).stderr
    commit_all(kept)
    assert kept.report("upgrade")["changes"] == []


def test_constraints_are_checked_against_the_lock_and_listed(fleet, install):  # noqa: F811
    def requiring(rule):
        install(OLD | overlay("version", {}, constraints={"kubernetes": rule}))

    requiring(">= 1.20")
    fleet.put("nodes.json", node_list(node("gpu-1")))
    source = {"file": "nodes.json"}
    inventory, discovery = source | {"source": "kubernetes"}, [source | {"source": "nodeLabels"}]
    fleet.declare(inventory=inventory, discovery=discovery, outputs={"argocd": ARGOCD}, stack={})
    fleet.run("reconcile")
    before = fleet.state()
    requiring(">= 1.99")
    assert "the stack needs kubernetes >= 1.99, but the lock has" in fleet.run("upgrade", status=1).stderr
    assert fleet.state() == before
    requiring(">= 1.21")
    assert "- constraint  kubernetes >= 1.20\n  + constraint  kubernetes >= 1.21" in fleet.run("upgrade").stdout


def _listed(fleet, *flags):
    return json.loads(fleet.run("list", "--format", "json", *flags).stdout)["clusters"]


def test_plan_and_list_say_that_an_upgrade_is_waiting(kept):
    for command in (["plan", "--exit-code"], ["plan", "--format", "markdown"], ["list"]):
        assert "GPU driver 570.1.1 -> 580.2.2. See `gitopsgen upgrade --cluster demo" in kept.run(*command).stdout
    upgrade = kept.report("plan")["upgrade"]
    assert (upgrade["waiting"], upgrade["components"]) == (True, ["exporter", "gateway", "gpu-operator", "quota"])
    assert _listed(kept)[0]["upgrade"] == upgrade
    kept.run("upgrade")
    assert "upgrade" not in kept.run("plan").stdout + kept.run("list", "--format", "json").stdout


@pytest.mark.parametrize(
    "edit",
    [
        chart("kueue", "9.0.0"),
        overlay("eks", {"service": "eks"}, components={"kueue": None}),
        {"components/exporter.yaml": OLD["components/exporter.yaml"] + "# A comment.\n"},
        chart("exporter", "9.0.0"),
    ],
    ids=["an unused component", "another's overlay", "a comment", "an overridden version"],
)
def test_nothing_waits_where_the_stack_would_stay_the_same(fleet, install, edit):  # noqa: F811
    with_stack(fleet, components={"exporter": {"version": "5.0.0"}})
    install(OLD | edit)
    assert "upgrade" not in fleet.run("plan").stdout + fleet.run("list").stdout
    assert fleet.report("upgrade")["commit"] is None


def test_an_upgrade_that_would_fail_fails_neither_plan_nor_list(kept):
    redeclare(kept, components={"exporter": None})
    for command in ("plan", "list"):
        assert "it would fail: clusters/demo/cluster.yaml" in kept.run(command).stdout
    assert 'unknown component "exporter"' in kept.run("upgrade", status=1).stderr


SAME_VERSIONS = OLD | chart("exporter", "1.0.0", values={"newer": True})


def _upgraded_from_ours(fleet, install, monkeypatch):  # noqa: F811
    with_stack(fleet)
    install(SAME_VERSIONS)
    fleet.run("upgrade")
    return SAME_VERSIONS


def _made_by_a_later_version(fleet, install, monkeypatch):  # noqa: F811
    install(SAME_VERSIONS)
    with monkeypatch.context() as later:
        later.setattr(metadata, "version", lambda _: "99.0")
        with_stack(fleet)
    return SAME_VERSIONS


def _made_with_higher_versions(fleet, install, monkeypatch):  # noqa: F811
    install(NEW)
    with_stack(fleet)
    return NEW


@pytest.mark.parametrize("history", [_upgraded_from_ours, _made_by_a_later_version, _made_with_higher_versions])
def test_an_older_gitopsgen_goes_back_only_when_told_to(fleet, install, monkeypatch, history):  # noqa: F811
    newer = history(fleet, install, monkeypatch)
    install(OLD)
    before = fleet.state()
    fleet.run("reconcile")
    assert "look older" in fleet.run("plan").stdout
    assert _listed(fleet)[0]["upgrade"]["waiting"] is False
    assert "--allow-downgrade" in fleet.run("upgrade", status=4).stderr
    assert fleet.state() == before
    fleet.run("upgrade", "--allow-downgrade")
    assert fleet.git("log", "-1", "--format=%s").startswith("demo: downgrade the stack")
    install(newer)
    assert fleet.report("upgrade")["summary"].startswith("upgrade the stack")


def test_a_lost_stack_lock_hides_no_downgrade(fleet, install, monkeypatch):  # noqa: F811
    _made_with_higher_versions(fleet, install, monkeypatch)
    (fleet.root / STACK_LOCK).unlink()
    install(OLD)
    assert "gpu-operator would go from v2.0.0 to v1.0.0" in fleet.run("upgrade", status=4).stderr


@pytest.fixture
def github(kept, tmp_path, monkeypatch):
    with ReviewingGitHub(tmp_path) as server:
        kept.write(".gitignore", "model.yaml\n")
        kept.git("rm", "--quiet", "--cached", "clusters/demo/model.yaml")
        kept.write("gitopsgen.yaml", fleet_file("spec: {pullRequest: {autoMerge: {added: 100}}}"))
        commit_all(kept)
        kept.git("remote", "add", "origin", str(server.bare))
        kept.git("push", "--quiet", "origin", "main")
        monkeypatch.setenv("GITOPSGEN_TOKEN", TOKEN)
        monkeypatch.setenv("GITHUB_API_URL", server.api)
        yield server


@pytest.fixture
def person(github, tmp_path):
    return Clone(github.bare, tmp_path / "person")


def test_a_push_that_loses_a_race_is_planned_again(kept, person, monkeypatch):
    def add_a_rack():
        cable(person, THREE_RACKS)
        person.run("reconcile", "--push")

    before_pushes(monkeypatch, add_a_rack)
    assert kept.report("upgrade", "--push")["commit"] == tip(kept) == kept.git("rev-parse", "HEAD")
    assert (len(kept.paths()), value(kept, DRIVER)) == (24, "580.2.2")
    kept.run("render", "--check")


def test_a_checkout_that_is_behind_does_not_undo_a_pushed_upgrade(kept, person):
    person.run("upgrade", "--push")
    cable(kept, THREE_RACKS)
    assert kept.report("reconcile", "--push")["components"] == []


@pytest.mark.parametrize("delivery", ["--push", "--pull-request"])
def test_a_dry_run_delivers_nothing(kept, github, delivery):
    branches = github.git("for-each-ref")
    assert "570.1.1 -> 580.2.2" in kept.run("upgrade", delivery, "--dry-run").stdout
    assert (github.git("for-each-ref"), github.pulls) == (branches, [])


def test_its_pull_request_and_a_topologys_leave_each_other_alone_and_both_merge(kept, github, person):
    cable(kept, THREE_RACKS)
    kept.run("reconcile", "--pull-request")
    kept.run("upgrade", "--pull-request")
    tips = [tip(kept, branch) for branch in (BRANCH, UPGRADE_BRANCH)]
    kept.run("reconcile", "--pull-request")
    kept.run("upgrade", "--pull-request")
    assert [tip(kept, branch) for branch in (BRANCH, UPGRADE_BRANCH)] == tips
    assert [bool(pull.get("auto_merge")) for pull in github.pulls] == [True, False]
    assert '"570.1.1" -> "580.2.2"' in github.pulls[1]["body"]
    cable(kept, TWO_RACKS)
    kept.run("reconcile", "--pull-request")
    assert github.states() == ["closed", "open"]
    person.git("fetch", "--quiet")
    for commit in tips:
        person.git("merge", "--quiet", "--no-edit", commit)
    person.run("render", "--check")


def test_a_newer_gitopsgen_updates_the_pull_request_and_an_older_one_leaves_it(kept, github, install):  # noqa: F811
    kept.run("upgrade", "--pull-request")
    install(NEWEST)
    kept.run("upgrade", "--pull-request")
    newest = tip(kept, UPGRADE_BRANCH)
    for older in (OLD, NEW):
        install(older)
        assert "left alone" in kept.run("upgrade", "--pull-request").output
    assert (github.states(), tip(kept, UPGRADE_BRANCH)) == (["open"], newest)
    assert "570.1.1 -> 590.3.3" in github.pulls[0]["title"]


def test_a_pull_request_that_a_person_closed_stays_closed(kept, github):
    kept.run("upgrade", "--pull-request")
    github.pulls[0]["state"] = "closed"
    assert "Reopen it" in kept.run("upgrade", "--pull-request").stderr
    assert github.states() == ["closed"]


@pytest.mark.parametrize("cause", ["upgraded", "deleted"])
def test_a_pull_request_that_is_of_no_more_use_is_closed(kept, github, person, cause):
    kept.run("upgrade", "--pull-request")
    if cause == "upgraded":
        person.run("upgrade", "--push")
    else:
        person.git("rm", "-rq", "clusters/demo")
        person.publish()
    kept.run("upgrade", "--pull-request")
    assert github.states() == ["closed"]
