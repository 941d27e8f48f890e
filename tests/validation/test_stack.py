import pytest

from gitopsgen.assets import TEMPLATES
from tests.support.own_stack import OUTPUTS, ROLE, component, having, plain
from tests.support.racks import reconciled, refusal

NODE = "{apiVersion: v1, kind: Node, metadata: {name: n1}}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (NODE, "may not hold a Node"),
        (f"{{apiVersion: v1, kind: NodeList, items: [{NODE}]}}", "may not hold a List"),
        ("{apiVersion: v1, kind: List}", "may not hold a List"),
        ("{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization}", "may not hold a kustomization"),
        ("{apiVersion: v1, kind: Service, metadata: {}}", "'name' is a required property"),
        ("{apiVersion: v1, kind: Service, metadata: {name: a, labels: {b: c d}}}", '"c d" is not a valid value'),
        (f"{ROLE}---\n{ROLE}", "also defined at"),
        ("just text", "not a Kubernetes object"),
        ("# nothing\n", "recipes/manifests/role.yaml:1: it holds no object"),
        (ROLE + "mode: 0644\n", "recipes/manifests/role.yaml:6: 0644 has no quotes"),
    ],
)
def test_a_plain_manifest_that_is_unsafe_or_no_object_is_refused(fleet, text, cause):
    plain(fleet, text)
    assert cause in refusal(fleet, OUTPUTS, stack=having())


def test_a_file_that_would_start_kustomize_is_refused(fleet):
    plain(fleet, file="kustomization.yaml")
    assert "plain manifests only" in refusal(fleet, OUTPUTS, stack=having())


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("ref: values", "ref: fleet", "is not a rendered file below $fleet/"),
        ("~ file)", '~ file ~ ".bak")', 'values.yaml.bak" is not a rendered file'),
        ("repository | quote", '("oci://" ~ repository) | quote', "without oci://"),
        ("ref: values", "ref: values\n      path: clusters", "'path' was unexpected"),
        ("component.chart.version | quote", "1.5", "is not of type 'string'"),
    ],
)
def test_an_application_that_argo_cd_could_not_build_is_refused(fleet, old, new, cause):
    template = "argocd/component.yaml.j2"
    fleet.write(f"templates/{template}", (TEMPLATES / template).read_text().replace(old, new))
    assert cause in refusal(fleet, OUTPUTS, stack={})


@pytest.mark.parametrize(("name", "text", "cause"), [("agent", "- a\n", "a mapping"), ("old", "{}", "no Application")])
def test_validate_finds_broken_and_stray_values(fleet, name, text, cause):
    component(fleet)
    reconciled(fleet, OUTPUTS, stack=having())
    fleet.put(f"rendered/stack/{name}/values.yaml", text)
    assert cause in fleet.run("validate", status=1).stderr
