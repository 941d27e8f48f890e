"""A fleet's own templates."""

import pytest

from gitopsgen.assets import TEMPLATES
from tests.support.fleet import ARGOCD
from tests.support.racks import model, rack, reconciled, refusal

FEATURE, NODE = "nfd/node-feature.yaml.j2", "nodeLabels/node.yaml.j2"
POLICY, BINDING = "nodeLabels/policy.yaml.j2", "nodeLabels/policy-binding.yaml.j2"
APPLICATION = "argocd/application.yaml.j2"
OUTPUTS = {"nfd": {}, "nodeLabels": {}, "slurm": {}, "graph": {}, "argocd": ARGOCD}


def edited(template, old, new):
    text = (TEMPLATES / template).read_text()
    assert old in text
    return text.replace(old, new, 1)


@pytest.mark.parametrize(
    "saved",
    [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), lambda text: "---\n" + text.rstrip()],
    ids=["clean", "from Windows", "with a separator"],
)
def test_a_fleets_template_replaces_the_built_in_one_and_may_include_others(fleet, saved):
    text = edited(FEATURE, "  labels:\n", '  labels:\n{% include "nfd/team.j2" %}\n')
    fleet.write(f"templates/{FEATURE}", saved(text))
    fleet.write("templates/nfd/team.j2", "    team: fabric\n")
    reconciled(fleet, {"nfd": {}})
    assert [item["metadata"]["labels"]["team"] for item in fleet.objects(kind="NodeFeature")] == ["fabric"] * 3


@pytest.mark.parametrize("template", [FEATURE, "kwok/node.yaml.j2"])
def test_a_copy_of_a_built_in_template_gives_the_same_files(fleet, template):
    """The built-in one is rendered once for a rack, and the copy for each node."""
    reconciled(fleet, {"nfd": {}, "kwok": {}}, model(rack("a", "n[1-3],GPU-4.example.com"), rack("b", "n[5-6]")))
    fleet.write(f"templates/{template}", (TEMPLATES / template).read_text())
    fleet.run("render", "--check")


def test_a_fleets_template_sees_each_nodes_real_name(fleet):
    fleet.write(f"templates/{FEATURE}", edited(FEATURE, "  labels:\n", "  labels:\n    loud: X{{ node | upper }}\n"))
    reconciled(fleet, {"nfd": {}}, model(rack("a", "n[1-2]")))
    assert [item["metadata"]["labels"]["loud"] for item in fleet.objects(kind="NodeFeature")] == ["XN1", "XN2"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{% if %}", "Expected an expression"),
        ("{{ nod }}", "'nod' is undefined"),
        ("{{ nod | quote }}", "'nod' is undefined"),
        ("{{ node | qoute }}", "No filter named 'qoute'"),
        ("{{ 1 // 0 }}", "by zero"),
        ('{% include "gone.j2" %}', "there is no template gone.j2"),
        ("{{ attributes.clear() }}", "unsafe"),
        (f'{{% include "{FEATURE}" %}}', "recursion"),
    ],
)
@pytest.mark.slow
def test_a_broken_template_gives_its_file_and_line(fleet, line, cause):
    fleet.write(f"templates/{FEATURE}", f"apiVersion: v1\nkind: NodeFeature\n{line}\n")
    message = refusal(fleet, {"nfd": {}})
    assert f"templates/{FEATURE}:3: " in message
    assert cause in message


@pytest.mark.parametrize(
    ("template", "old", "new", "cause"),
    [
        (NODE, ",Delete=false", "", "Prune=false,Delete=false"),
        (NODE, '    gitopsgen/partial: "true"\n', "", "gitopsgen/partial"),
        (NODE, "metadata:", "spec: {taints: []}\nmetadata:", "'spec' was unexpected"),
        (NODE, "  annotations:\n", "  annotations:\n    argocd.argoproj.io/hook: Sync\n", "makes it a hook"),
        (APPLICATION, "(not holds_nodes)", "true", "neither prune nor cascade"),
        (APPLICATION, "if cascade", "if holds_nodes", "neither prune nor cascade"),
        (APPLICATION, "if cascade", "if wave", "the policy's Application may not cascade"),
        (APPLICATION, "      - ClientSideApplyMigration=false\n", "", "ClientSideApplyMigration=false"),
        (APPLICATION, "FailOnSharedResource=true", "Replace=true", "'Replace=true' is not one of"),
        (APPLICATION, "{{ path | quote }}", "clusters\n    directory: {recurse: true}", "must be one shard"),
        (POLICY, "[CREATE, DELETE]", "[CREATE]", "must match CREATE and DELETE"),
        (POLICY, "failurePolicy: Fail", "failurePolicy: Ignore", "failurePolicy Fail"),
        (BINDING, "[Deny]", "[Warn]", "validationActions must be"),
        (BINDING, "policyName: {{ name | quote }}", "policyName: other", "a binding that names it"),
        ("slurm/tree.conf.j2", "Nodes=", "Node=", "slurm/topology.conf:"),
        ("graph/graph.json.j2", "]}", "]", "not valid JSON"),
    ],
)
@pytest.mark.slow
def test_a_template_that_drops_a_guard_or_breaks_a_format_is_refused(fleet, template, old, new, cause):
    fleet.write(f"templates/{template}", edited(template, old, new))
    message = refusal(fleet, OUTPUTS)
    assert cause in message
    assert "templates/" in message


@pytest.mark.parametrize("name", ["on", "y", "1e3", "0123", "123", "true", "null"])
def test_a_template_that_drops_a_needed_quote_is_refused(fleet, name):
    fleet.write(f"templates/{NODE}", edited(NODE, "labels[key] | quote", "labels[key]"))
    message = refusal(fleet, {"nodeLabels": {}}, model(rack(name, "n1")))
    assert f"{name} has no quotes" in message or "is not of type 'string'" in message


@pytest.mark.parametrize("text", ["", "---\n# nothing\n\n"])
@pytest.mark.parametrize("template", [FEATURE, POLICY])
def test_a_template_that_renders_no_object_is_refused(fleet, template, text):
    fleet.write(f"templates/{template}", text)
    assert f"templates/{template}:1: it renders no object" in refusal(fleet, OUTPUTS)


@pytest.mark.parametrize(
    ("name", "meant"),
    [("nfd/node-feature.yaml", FEATURE), ("nfd/nodefeature.yml.j2", FEATURE), ("nodelabels/node.yaml.j2", NODE)],
)
def test_a_misnamed_template_is_not_silently_ignored(fleet, name, meant):
    fleet.write(f"templates/{name}", (TEMPLATES / meant).read_text())
    assert f'did you mean "templates/{meant}"' in refusal(fleet, OUTPUTS)


def test_backups_and_other_tools_files_in_templates_are_left_alone(fleet):
    for name in (FEATURE, f"{FEATURE}~", "ansible/hosts.j2"):
        fleet.write(f"templates/{name}", (TEMPLATES / FEATURE).read_text())
    reconciled(fleet, OUTPUTS)
    assert fleet.commits() == 1
