import pytest

from tests.support.own_stack import OUTPUTS, component, having
from tests.support.racks import declare, reconciled
from tests.support.small_cluster import commit_all


def planned(fleet, before, after):
    component(fleet)
    reconciled(fleet, OUTPUTS, stack=before)
    commit_all(fleet)
    declare(fleet, OUTPUTS, stack=after)
    return [line.strip() for line in fleet.run("plan").stdout.splitlines() if not line.strip().startswith("check")]


def test_a_component_comes(fleet):
    assert planned(fleet, {}, having()) == ["demo: 1 component added", "+ agent v1.10 joins the stack, in site"]


@pytest.mark.parametrize(("cascade", "effect"), [(True, "are deleted from"), (False, "stay in")])
def test_a_component_goes(fleet, cascade, effect):
    headline, row, consequence = planned(fleet, having(cascade=cascade), {})
    assert (headline, row) == ("demo: 1 component removed", "- agent v1.10 leaves the stack")
    assert "(`demo.agent`)" in consequence
    assert effect in consequence


@pytest.mark.parametrize(
    ("choice", "lines"),
    [
        ({"version": "v2.0"}, ["~ agent: version v1.10 -> v2.0"]),
        ({"values": {"a": 1}, "cascade": True}, ["~ agent: cascade is now on; values change"]),
        (
            {"namespace": "other"},
            [
                "~ agent: namespace site -> other",
                "A new namespace reinstalls `agent`: Argo CD prunes what is in the old one.",
            ],
        ),
    ],
)
def test_a_component_changes(fleet, choice, lines):
    assert planned(fleet, having(), having(**choice)) == ["demo: 1 component changed", *lines]


def test_the_commit_and_a_diff_of_revisions_tell_a_new_version(fleet):
    planned(fleet, having(), having(version="v2.0"))
    fleet.run("reconcile")
    assert "agent: version v1.10 -> v2.0" in fleet.git("log", "-1", "--format=%b")
    assert "agent: version v1.10 -> v2.0" in fleet.run("diff", "HEAD^", "HEAD", "--format", "markdown").stdout
    [change] = fleet.report("diff", "HEAD^", "HEAD")["components"]
    assert (change["name"], change["before"]["version"], change["after"]["version"]) == ("agent", "v1.10", "v2.0")


def test_a_broken_application_does_not_block_its_repair(fleet):
    planned(fleet, having(), having())
    good = fleet.rendered("argocd/stack-agent.yaml")
    fleet.put("rendered/argocd/stack-agent.yaml", "spec: [")
    commit_all(fleet)
    fleet.run("reconcile")
    assert fleet.rendered("argocd/stack-agent.yaml") == good
