"""Constraints, against live Nodes and against the lock."""

import json
import re

import pytest

from tests.support.fleet import ARGOCD
from tests.support.node_lists import node, node_list
from tests.support.shared import shared

INVENTORY = {"source": "kubernetes", "file": "nodes.json"}


def declare(fleet, inventory=INVENTORY, **stack):
    discovery = [{"source": "nodeLabels", "file": "nodes.json"}]
    fleet.declare(inventory=inventory, discovery=discovery, outputs={"argocd": ARGOCD}, stack=stack)


def require(fleet, **rules):
    lines = "".join(f'  {fact}: "{rule}"\n' for fact, rule in rules.items())
    fleet.write("recipes/overlays/site.yaml", f"description: Ours\ncriteria: {{}}\nconstraints:\n{lines}")


def run_on(fleet, *nodes, status=0):
    fleet.put("nodes.json", node_list(*nodes))
    return fleet.run("reconcile", status=status)


@pytest.fixture
def fleet(fleet):
    declare(fleet)
    return fleet


def test_a_real_cluster_on_1_27_fails_with_both_versions(fleet):
    fleet.put("nodes.json", shared("samples/aws/nodes-16.json").read_text())
    fleet.put("aws.json", shared("samples/aws/topology-16.json").read_text())
    fleet.declare(
        inventory=INVENTORY,
        discovery=[{"source": "aws", "file": "aws.json"}],
        outputs={"argocd": ARGOCD},
        stack={"service": "eks", "accelerator": "h100", "intent": "training"},
    )
    first = fleet.run("reconcile", status=1).stderr.splitlines()[0]
    assert re.search(r"yaml:\d+: the stack needs kubernetes >= 1\.32\S*, but the cluster has v1\.27\.15-eks", first)
    assert fleet.state() == ("", {})


def test_the_message_names_the_rule_and_only_the_nodes_that_break_it(fleet):
    require(fleet, kubernetes=">= 1.34.4")
    twin = node("twin", "v1.20.0", annotations={"kwok.x-k8s.io/node": "fake"})
    said = run_on(fleet, node("a1"), node("a2"), node("b", "v1.34.4"), twin, status=1).stderr
    assert "site.yaml:4: the stack needs kubernetes >= 1.34.4, but the cluster has v1.34.1 on a[1-2]. " in said
    assert "twin" not in said


def test_a_gpu_selector_narrows_the_system_but_not_kubernetes(fleet):
    require(fleet, os="ubuntu", kernel=">= 6.8", kubernetes=">= 1.34")
    gpu, other = node("a", labels={"pool": "gpu"}), {"os": "Amazon Linux 2", "kernel": "5.10.2"}
    assert "amazonlinux on b" in run_on(fleet, gpu, node("b", **other), status=1).stderr
    declare(fleet, gpu={"nodeSelector": {"pool": "gpu"}})
    assert "unchecked" not in run_on(fleet, gpu, node("b", **other)).output
    assert "v1.33.0 on b" in run_on(fleet, gpu, node("b", "v1.33.0", **other), status=1).stderr


def test_patch_upgrades_and_absences_change_no_byte(fleet):
    require(fleet, kubernetes=">= 1.33.1", os="ubuntu", osVersion="24.04", kernel=">= 6.8")
    old = node("c", "v1.33.2")
    run_on(fleet, node("a"), node("b"), old)
    before = fleet.state()
    patched = {"kubelet": "v1.34.7", "os": "Ubuntu 24.04.3 LTS", "kernel": "6.8.0-1030-aws"}
    run_on(fleet, node("a", **patched), node("b"), old)
    run_on(fleet, node("a", **patched), node("b", **patched), old)
    assert "unchecked" in run_on(fleet, node("a"), node("b"), node("c", "", "", "")).stdout
    fleet.run("render", "--check")
    assert fleet.state() == before
    facts = fleet.topology().lock.facts
    run_on(fleet, node("a"), node("b"))
    assert fleet.topology().lock.facts == facts | {"absent": ("c",)}


def test_the_lock_follows_a_minor_upgrade_and_an_older_patch(fleet):
    require(fleet, kubernetes=">= 1.34")
    for version in ("v1.34.1", "v1.35.3", "v1.35.2"):
        run_on(fleet, node("a", version))
        assert fleet.topology().lock.facts == {"stack/kubernetes": (version,)}


@pytest.mark.parametrize("verb", ["validate", "render"])
def test_a_new_rule_fails_offline(fleet, verb):
    require(fleet, kubernetes=">= 1.34")
    run_on(fleet, node("a"))
    (fleet.root / "clusters/demo/nodes.json").unlink()
    require(fleet, kubernetes=">= 1.35")
    assert "needs kubernetes >= 1.35, but the lock has v1.34.1" in fleet.run(verb, status=1).stderr


def test_a_stale_patch_is_unchecked_until_the_next_run(fleet):
    require(fleet, kubernetes=">= 1.34")
    run_on(fleet, node("a"))
    run_on(fleet, node("a", "v1.34.6"))
    require(fleet, kubernetes=">= 1.34.4")
    assert "unchecked: kubernetes >= 1.34.4" in fleet.run("validate").output
    fleet.run("reconcile")
    assert "unchecked" not in fleet.run("render", "--check").output


@pytest.mark.parametrize("inventory", [INVENTORY, {"source": "list", "nodes": ["a", "b"]}])
def test_an_unknown_fact_is_unchecked_live_and_offline(fleet, inventory):
    declare(fleet, inventory)
    require(fleet, osVersion=">= 24.04")
    fleet.put("nodes.json", node_list(node("a"), node("b", os="Container-Optimized OS from Google")))
    for verb in ("plan", "reconcile", "reconcile", "render", "validate"):
        assert "unchecked: osVersion >= 24.04" in fleet.run(verb).output
    assert fleet.commits() == 1


def test_only_the_tightest_bounds_are_reported_as_unchecked_and_query_lists_each_rule_once(fleet):
    declare(fleet, {"source": "list", "nodes": ["a"]})
    rules = [">= 1.90.4", "> 1.90", ">= 1.80", ">= 1.80", "< 1.99.2", "<= 1.99", "!= 1.95"]
    for number, rule in enumerate(rules):
        overlay = f'description: Ours\ncriteria: {{}}\nconstraints: {{kubernetes: "{rule}"}}\n'
        fleet.write(f"recipes/overlays/site-{number}.yaml", overlay)
    said = " ".join(run_on(fleet, node("a")).stdout.split())
    assert "unchecked: kubernetes < 1.99.2, kubernetes != 1.95, kubernetes > 1.90 (" in said
    listed = json.loads(fleet.run("query", "demo", "stack.constraints", "--format=json").stdout)["value"]
    assert sorted(item["rule"] for item in listed if item["rule"] in rules) == sorted(set(rules))
