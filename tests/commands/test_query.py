"""`query`, and the stack of a cluster that has not been discovered yet."""

import json

import pytest

from tests.support.fleet import ARGOCD
from tests.support.own_recipes import built_in, component, overlay, sets  # noqa: F401
from tests.support.small_cluster import cable, declare, declared, reconciled

pytestmark = pytest.mark.usefixtures("built_in")

VALUES = {"a": {"b": 1, "word": "no"}, "labels": {"x.io/y": "z"}, "list": [{"on": True}], "a.b": 2, "none": None}
APP = "stack.components.app"


@pytest.fixture
def pending(fleet):
    for path, text in (
        component("app", values=VALUES) | overlay("eks", {"service": "eks"}, components=sets(a={"b": 5}))
    ).items():
        fleet.write(f"recipes/{path}", text)
    declared(fleet, outputs={"argocd": ARGOCD, "nfd": {}}, stack={"service": "eks"})
    return fleet


def ask(fleet, *arguments):
    return fleet.run("query", "demo", *arguments).stdout


def test_a_scalar_prints_bare_and_the_rest_as_yaml_before_any_discovery(pending):
    expected = {
        f"{APP}.version": "1.0.0\n",
        f"{APP}.values.a.b": "5\n",
        f'{APP}.values["a.b"]': "2\n",
        f"{APP}.values.labels.x.io/y": "z\n",
        f"{APP}.values.list[0].on": "true\n",
        f".{APP}.values.list.-1.on": "true\n",
        f"{APP}.values.none": "null\n",
        f"{APP}.values.a": "b: 5\nword: 'no'\n",
        f"{APP}.needs": "[]\n",
        "stack.overlays": "- eks\n",
        "spec.guards.maxChangedNodes": "4\n",
        "spec.discovery[0].file[0]": "model.yaml\n",
    }
    assert {selector: ask(pending, selector) for selector in expected} == expected


def test_explain_names_the_line_that_set_each_value(pending):
    assert ask(pending, f"{APP}.values.a", "--explain").splitlines() == [
        f"{APP}.values.a.b: 5  # recipes/overlays/eks.yaml:3",
        f'{APP}.values.a.word: "no"  # recipes/components/app.yaml:4',
    ]
    assert ask(pending, "stack.overlays", "--explain").endswith("# recipes/overlays/eks.yaml\n")
    assert ask(pending, "spec.runner", "--explain").endswith("# default\n")
    assert "# clusters/demo/cluster.yaml:" in ask(pending, "spec.stack.service", "--explain")
    answer = json.loads(ask(pending, f"{APP}.values.list[0].on", "--explain", "--format", "json"))
    assert (answer["value"], answer["origins"][0]["where"]) == (True, "recipes/components/app.yaml:4")


@pytest.mark.parametrize(
    ("selector", "said"),
    [
        (f"{APP}.values.a.wrd", 'has no "wrd"; did you mean "word"?\nKeys there: b, word'),
        (f"{APP}.values.list[1]", "indexes from 0 to 0"),
        (f"{APP}.version.major", "it is a single value"),
        ("spec.outputs.slurm", "Keys there: nfd, argocd"),
        ("", "Keys there: spec, stack, nodes"),
        ("stack[0", 'cannot read the selector from "[0" on'),
        ("nodes.gpu-01", "not been discovered yet"),
    ],
)
def test_a_miss_fails_and_says_what_is_there(pending, selector, said):
    result = pending.run("query", "demo", selector, status=1)
    assert said in result.stderr
    assert result.stdout == ""


def test_a_nodes_place_follows_its_pin_and_its_name_may_hold_dots(fleet):
    declare(fleet, overrides=[{"nodes": "gpu-1.lab", "group": "leaf-2", "reason": "recabled"}])
    cable(fleet, {"leaf-1": "gpu-[1-2].lab", "leaf-2": "gpu-[3-4].lab"})
    fleet.run("reconcile")
    assert ask(fleet, "nodes.gpu-1.lab.path") == "- leaf-2\n- spine\n"
    assert "cluster.yaml:" in ask(fleet, "nodes.gpu-1.lab.path", "--explain")
    assert ask(fleet, "groups.leaf-1.nodes") == "- gpu-2.lab\n"


def test_a_cluster_without_a_stack_says_so(fleet):
    reconciled(fleet)
    assert "declares no stack" in fleet.run("query", "demo", "stack", status=1).stderr


@pytest.mark.parametrize("verb", ["validate", "render"])
def test_the_stack_of_a_pending_cluster_is_checked(pending, verb):
    assert "not been discovered yet" in pending.run(verb).stdout
    declare(pending, outputs={"argocd": ARGOCD}, stack={"service": "ekss"})
    assert 'did you mean "eks"' in pending.run(verb, status=1).stderr


def test_a_constraint_that_cannot_be_read_is_refused_before_discovery(pending):
    for path, text in overlay("ours", {}, constraints={"kubernetes": ">= soon"}).items():
        pending.write(f"recipes/{path}", text)
    assert pending.run("validate", status=1).stderr.count("recipes/overlays/ours.yaml:3: ") == 1
