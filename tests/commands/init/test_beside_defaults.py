"""`init` and `import` write what is particular to the new cluster, and leave the rest to the fleet's defaults."""

import json

from tests.support.defaults import fleet_file, for_canaries, share, three_clusters

ARGOCD = "spec: {outputs: {argocd: {repoURL: https://git.example.com/infra.git, project: gpu}}}"


def init(fleet, *flags):
    return fleet.run("init", "new", *flags).stderr


def spec(fleet, selector=""):
    return json.loads(fleet.run("query", "new", f"spec.{selector}", "--format=json").stdout)["value"]


def written(fleet):
    return (fleet.root / "clusters/new/cluster.yaml").read_text()


def test_a_cluster_may_be_no_more_than_a_name_and_labels(fleet):
    share(fleet, ARGOCD, for_canaries("outputs: {graph: {}}"))
    said = init(fleet, "--source", "model", "--label", "ring=canary")
    assert "\nspec:" not in written(fleet)
    assert list(spec(fleet, "outputs")) == ["slurm", "graph", "argocd"]
    assert "Set repoURL" not in said
    assert "infra.git" in (fleet.root / "bootstrap.yaml").read_text()
    assert fleet.report("reconcile")["placed"]


def test_defaults_that_only_deliver_leave_the_usual_outputs_to_the_cluster(fleet):
    fleet.write("gitopsgen.yaml", fleet_file(ARGOCD, "spec: {outputs: {kwok: false}}"))
    init(fleet, "--source", "model")
    assert list(spec(fleet, "outputs")) == ["nfd", "slurm", "argocd"]
    assert "argocd" not in written(fleet)


def test_what_the_flags_ask_for_wins_and_a_replaced_list_is_named(fleet):
    share(fleet, ARGOCD)
    said = init(fleet, "--source", "infiniband", "--repo-url", "https://git.example.com/other.git")
    argocd = spec(fleet, "outputs.argocd")
    assert (argocd["repoURL"], argocd["project"]) == ("https://git.example.com/other.git", "gpu")
    assert spec(fleet, "discovery[0].source") == "infiniband"
    assert "replaces the whole list of gitopsgen.yaml" in said


def test_a_fleet_that_turns_argocd_off_gets_no_bootstrap(fleet):
    share(fleet, "spec: {outputs: {argocd: false}}")
    assert "Argo CD" not in init(fleet, "--source", "model")
    assert not (fleet.root / "bootstrap.yaml").exists()


def test_an_inherited_source_asks_for_its_sdk_in_the_pin_of_an_old_workflow(fleet):
    three_clusters(fleet)
    fleet.write(".github/workflows/topology-reconcile.yaml", "run: pip install -r requirements-gitopsgen.txt\n")
    share(fleet, for_canaries("discovery: [{source: aws, regions: [us-east-1]}]"))
    assert "gitopsgen[aws]" in init(fleet, "--source", "aws", "--label", "ring=canary")
    assert "discovery" not in written(fleet)


def test_an_inherited_inventory_is_not_covered_by_example_nodes(fleet):
    share(fleet, "spec: {inventory: {source: kubernetes}}")
    init(fleet, "--source", "hostnames")
    assert spec(fleet, "inventory.source") == "kubernetes"


def test_a_proposed_stack_has_only_the_criteria_that_the_defaults_leave_open(fleet, tmp_path):
    labels = {"nvidia.com/gpu.product": "NVIDIA-H100-80GB-HBM3", "eks.amazonaws.com/nodegroup": "gpu"}
    node = {"kind": "Node", "metadata": {"name": "gpu-1", "labels": labels}, "spec": {"providerID": "aws:///a/i-1"}}
    (tmp_path / "nodes.json").write_text(json.dumps({"kind": "NodeList", "items": [node]}))
    share(fleet, "spec: {stack: {service: self-managed}}")
    init(fleet, "--source", "model", "--node-list", tmp_path / "nodes.json")
    assert "accelerator" in written(fleet)
    assert "service" not in written(fleet)


def test_import_leaves_argocd_to_the_defaults(fleet, tmp_path):
    share(fleet, ARGOCD)
    (tmp_path / "new.yaml").write_text("provider: {name: aws}\nengine: {name: k8s}\n")
    fleet.run("import", "topograph", tmp_path / "new.yaml")
    assert spec(fleet, "outputs.argocd.repoURL") == "https://git.example.com/infra.git"


def test_asking_for_an_output_that_the_defaults_have_keeps_their_settings(fleet):
    share(fleet, "spec: {outputs: {slurm: {plugin: topology/block}, kwok: false}}")
    init(fleet, "--source", "model", "--output", "slurm", "--output", "kwok")
    assert spec(fleet, "outputs.slurm.plugin") == "topology/block"
    assert "kwok" in spec(fleet, "outputs")
