import pytest

from gitopsgen.settle import shards
from tests.support.fleet import ARGOCD
from tests.support.racks import by_name, model, rack, reconciled, refusal

RACKS = [rack("leaf-1", "n[1-2]"), rack("leaf-2", "n[3-4]")]


def applications(fleet):
    return by_name(fleet.objects("argocd"))


def test_each_folder_of_manifests_has_one_application_and_the_twin_none(fleet):
    reconciled(fleet, {"nfd": {}, "nodeLabels": {}, "kwok": {}, "slurm": {}, "argocd": ARGOCD})
    assert {name: item["spec"]["source"]["path"] for name, item in applications(fleet).items()} == {
        "demo-nfd-000": "clusters/demo/rendered/manifests/nfd/000",
        "demo-nodelabels-000": "clusters/demo/rendered/manifests/nodeLabels/000",
        "demo-nodelabels-policy": "clusters/demo/rendered/manifests/nodeLabels/policy",
    }


@pytest.mark.parametrize(("options", "cascading"), [({}, []), ({"cascade": True}, ["demo-nfd-000"])])
def test_cascading_is_opt_in_and_never_reaches_nodes_or_their_policy(fleet, options, cascading):
    reconciled(fleet, {"nfd": {}, "nodeLabels": {}, "argocd": ARGOCD | options})
    found = applications(fleet)
    assert [name for name, item in found.items() if "finalizers" in item["metadata"]] == cascading
    policy = found["demo-nodelabels-000"]["spec"]["syncPolicy"]
    assert policy["automated"]["prune"] is False
    assert {"Prune=false", "Delete=false", "ClientSideApplyMigration=false"} <= set(policy["syncOptions"])


def test_the_options_reach_the_application(fleet):
    server = {"server": "https://cluster.example.com"}
    options = {"targetRevision": "1.10", "project": "on", "namespace": "cd", "destination": server, "automated": False}
    reconciled(fleet, {"nfd": {"mode": "rules"}, "argocd": ARGOCD | options})
    [application] = fleet.objects("argocd")
    spec = application["spec"]
    assert (spec["source"]["targetRevision"], spec["project"], spec["destination"]) == ("1.10", "on", server)
    assert application["metadata"]["namespace"] == "cd"
    assert list(spec["syncPolicy"]) == ["syncOptions"]


@pytest.mark.parametrize(
    ("outputs", "namespace"),
    [
        ({"nfd": {"namespace": "gpu-operator"}}, "gpu-operator"),
        ({"nfd": {"mode": "rules"}}, None),
        ({"slinky": {"topologyConfigmapName": "topology"}}, "slurm"),
    ],
)
def test_an_application_creates_the_namespace_that_its_objects_need(fleet, outputs, namespace):
    reconciled(fleet, outputs | {"argocd": ARGOCD})
    [spec] = (application["spec"] for application in fleet.objects("argocd"))
    assert spec["destination"].get("namespace") == namespace
    assert ("CreateNamespace=true" in spec["syncPolicy"]["syncOptions"]) == bool(namespace)


def test_every_shard_of_nodes_syncs_a_policy_of_its_own_first(fleet, monkeypatch):
    monkeypatch.setattr(shards, "NODES_PER_SHARD", 2)
    reconciled(fleet, {"nodeLabels": {}, "argocd": ARGOCD}, model(*RACKS))
    for shard in ("000", "001"):
        waves = {
            (item["kind"], item["metadata"]["name"]): item["metadata"]["annotations"]["argocd.argoproj.io/sync-wave"]
            for item in fleet.objects(f"manifests/nodeLabels/{shard}")
            if item["kind"] != "Node"
        }
        kinds = ("ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding")
        assert waves == {(kind, f"gitopsgen-demo-nodes-{shard}"): "-1" for kind in kinds}


def test_a_url_with_a_password_is_refused_and_not_shown(fleet):
    message = refusal(fleet, {"nfd": {}, "argocd": {"repoURL": "https://bot:hunter2@git.example.com/fleet.git"}})
    assert "without credentials" in message
    assert "hunter2" not in message


def test_a_new_rack_only_adds_manifest_files(fleet):
    outputs = {"nfd": {}, "nodeLabels": {}, "argocd": ARGOCD}
    reconciled(fleet, outputs, model(*RACKS))
    reconciled(fleet, outputs, model(rack("leaf-0", "a[1-2]"), *RACKS))
    changes = fleet.git("diff", "--name-status", "--relative=clusters/demo/rendered", "HEAD^", "HEAD")
    assert changes.splitlines() == [
        "M\tREADME.md",
        "A\tmanifests/nfd/000/group-leaf-0.yaml",
        "A\tmanifests/nfd/000/nodes-leaf-0.yaml",
        "A\tmanifests/nodeLabels/000/nodes-leaf-0.yaml",
    ]


def test_an_emptied_shard_keeps_its_folder_and_may_prune_its_last_objects(fleet, monkeypatch):
    monkeypatch.setattr(shards, "NODES_PER_SHARD", 2)
    outputs = {"nfd": {}, "argocd": ARGOCD}
    reconciled(fleet, outputs, model(*RACKS))
    assert len(fleet.objects("manifests/nfd/001", "NodeFeature")) == 2

    reconciled(fleet, outputs, model(*RACKS), inventory={"nodes": ["n[1-2]"]})
    assert fleet.objects("manifests/nfd/001") == []
    assert fleet.git("ls-files", "clusters/demo/rendered/manifests/nfd/001").endswith("/empty.yaml")
    automated = {name: item["spec"]["syncPolicy"]["automated"] for name, item in applications(fleet).items()}
    assert automated["demo-nfd-001"] == {"selfHeal": True, "prune": True, "allowEmpty": True}
    assert "allowEmpty" not in automated["demo-nfd-000"]
    fleet.run("validate")
