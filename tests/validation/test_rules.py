"""Each rule refuses one edit to files that otherwise pass."""

import pytest

from gitopsgen.declaration import parse_cluster
from gitopsgen.errors import RenderError
from gitopsgen.outputs import render
from gitopsgen.validation import objects, validate
from tests.support.fleet import ARGOCD, Fleet
from tests.support.racks import reconciled

FEATURE, GROUP = "manifests/nfd/000/nodes-leaf-2.yaml", "manifests/nfd/000/group-leaf-2.yaml"
NODE, POLICY = "manifests/nodeLabels/000/nodes-leaf-2.yaml", "manifests/nodeLabels/policy/policy.yaml"
TWIN, APPLICATION, SLURM = "kwok/nodes-leaf-2.yaml", "argocd/nfd-000.yaml", "slurm/topology.conf"
OUTPUTS = {"nfd": {}, "nodeLabels": {}, "slurm": {}, "kwok": {}, "graph": {}, "argocd": ARGOCD}
NOTES = "  annotations:\n"


@pytest.fixture(scope="module")
def good(tmp_path_factory):
    fleet = Fleet(tmp_path_factory.mktemp("rules") / "fleet")
    reconciled(fleet, OUTPUTS)
    cluster = parse_cluster((fleet.root / "clusters/demo/cluster.yaml").read_text(), "demo")
    return cluster, render(cluster, fleet.topology(), {}).files


def problems(cluster, files):
    with pytest.raises(RenderError) as caught:
        validate(cluster, files)
    return "\n".join(caught.value.problems)


EDITS = [
    (NODE, 'name: "n3"', 'name: "N3"', "only lower-case letters"),
    (NODE, 'name: "n3"', 'name: "n1"', "also defined at"),
    (NODE, '"leaf-2"', '"leaf 2"', "is not a valid value"),
    (NODE, '"leaf-2"', f'"{"x" * 64}"', "is not a valid value"),
    (NODE, "run/tier-0", "run/a/tier-0", "not a valid label key"),
    (NODE, NOTES, NOTES + '    "a b": c\n', "not a valid annotation key"),
    (NODE, NOTES, NOTES + f"    big: {'x' * 270_000}\n", "annotations are larger"),
    (NODE, NOTES, NOTES + "    helm.sh/hook: pre-install\n", "makes it a hook"),
    (NODE, NOTES, NOTES + "    a: b\n    a: c\n", "set twice"),
    (NODE, "---\n", "# +argocd:skip-file-rendering\n---\n", "Argo CD skips"),
    (NODE, "---\n", "- a\n---\n", "not a Kubernetes object"),
    (NODE, "kind: Node", "kind: List", "does not belong in manifests/"),
    (NODE, "kind: Node", "kind: [Node", "YAML"),
    (FEATURE, '"node-feature-discovery"', '"a.b"', "not a valid namespace"),
    (FEATURE, '"gitopsgen-n3"', '"n3"', "nfd-worker's own object"),
    (FEATURE, 'nodename: "n3"', 'nodename: "n4"', "must both name the Node"),
    (FEATURE, "spec:\n", 'spec:\n  labels: {a.io/b: "c d"}\n', "is not a valid value"),
    (FEATURE, "spec:\n", "spec:\n  labels: {kubernetes.io/b: c}\n", "NFD does not set"),
    (FEATURE, '"leaf-2"', "x" * 1_000_001, "bytes that Kubernetes stores"),
    (GROUP, "op: In", "op: Equals", "'Equals' is not one of"),
    (POLICY, "[Deny]", "[Deny, Warn]", "validationActions must be"),
    (TWIN, '"2048Gi"', '"2048GB"', "not a resource with a quantity"),
    (TWIN, '"nvidia.com/gpu": "8"', '"nvidia.com/gpu": "0.5"', "whole number"),
    (TWIN, '"pods": "110"', '"pods": "1e-3"', "whole number"),
    (TWIN, "value: fake", "value: not fake", "is not a valid value"),
    (TWIN, "node: fake", "node: real", "'fake' was expected"),
    (APPLICATION, "ServerSideApply=true", "ServerSideAply=true", "is not one of"),
    (APPLICATION, '"demo-nfd-000"', "x" * 64, "is too long"),
    (APPLICATION, "manifests/nfd/000", "kwok", "must be one shard"),
    (APPLICATION, "manifests/nfd/000", "manifests/nodeLabels/.", "neither prune nor cascade"),
    (APPLICATION, "manifests/nfd/000", "manifests/nodeLabels/policy", "syncs the same path"),
    (SLURM, "Nodes=n3", "Nodes=n[2-3]", "n2 is under both leaf-1 and leaf-2"),
    (SLURM, "Switches=spine", "Switches=spine,leaf-1", "leaf-1 is under both"),
    (SLURM, "Switches=spine", "Switches=spine,ghost", "ghost"),
    (SLURM, "Nodes=n3", f"Nodes=n{'1' * 20}", "digits"),
    (SLURM, "SwitchName=core", f"SwitchName={'x' * 65}", "is too long"),
    ("graph.json", '"id"', '"name"', "'id' is a required property"),
]


@pytest.mark.parametrize(("path", "old", "new", "cause"), EDITS, ids=[edit[-1] for edit in EDITS])
def test_an_edit_is_refused_with_its_file_and_cause(good, path, old, new, cause):
    cluster, files = good
    assert old in files[path]
    found = problems(cluster, files | {path: files[path].replace(old, new, 1)})
    assert f"clusters/demo/rendered/{path}:" in found
    assert cause in found


@pytest.mark.parametrize(
    ("path", "moved_to", "cause"),
    [
        (NODE, "manifests/nfd/000/node.yaml", "a Node belongs in"),
        (NODE, "manifests/nodeLabels/policy/node.yaml", "a Node belongs in"),
        (TWIN, "manifests/nodeLabels/000/twin.yaml", "were unexpected"),
        (APPLICATION, "manifests/nfd/000/application.yaml", "does not belong in manifests/"),
        (GROUP, "argocd/group.yaml", "does not belong in argocd/"),
        (GROUP, "manifests/nfd/000/kustomization.yaml", "how Argo CD reads the folder"),
        (GROUP, "manifests/nfd/000/group.json", "how Argo CD reads the folder"),
        (APPLICATION, "elsewhere", "manifests/nfd/000: no Application syncs it"),
    ],
)
def test_a_file_in_the_wrong_place_is_refused(good, path, moved_to, cause):
    cluster, files = good
    assert cause in problems(cluster, {moved_to if name == path else name: text for name, text in files.items()})


def test_an_application_holds_two_thousand_objects_and_no_more(good):
    cluster, files = good
    nodes = [files[NODE].replace('"n3"', f'"extra-{index}"') for index in range(1996)]
    validate(cluster, files | {"manifests/nodeLabels/000/extra.yaml": "".join(nodes[1:])})
    assert "2,001 objects" in problems(cluster, files | {"manifests/nodeLabels/000/extra.yaml": "".join(nodes)})


def test_an_application_may_not_outgrow_what_argo_cd_reads(good):
    cluster, files = good
    assert "in 8,000,000 bytes" in problems(cluster, files | {NODE: files[NODE] + "#" * objects.MAX_BYTES})


def test_validate_refuses_a_hand_edit_and_render_undoes_it(fleet):
    reconciled(fleet, OUTPUTS)
    fleet.put(f"rendered/{NODE}", fleet.rendered(NODE).replace("Prune=false,", ""))
    assert f"rendered/{NODE}:3: " in fleet.run("validate", status=1).stderr
    fleet.run("render")
    fleet.run("validate")
