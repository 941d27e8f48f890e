from tests.support.fleet import ARGOCD
from tests.support.racks import TIER, TWO_RACKS, by_name, node_labels, reconciled

OUTPUTS = {"nodeLabels": {}, "argocd": ARGOCD}
GUARDS = {
    "argocd.argoproj.io/sync-options": "ServerSideApply=true,Prune=false,Delete=false",
    "argocd.argoproj.io/compare-options": "IgnoreExtraneous",
    "gitopsgen/partial": "true",
}
WITHOUT_N2 = {"nodes": ["n1", "n3"]}


def test_a_node_has_only_a_name_labels_and_the_guards(fleet):
    reconciled(fleet, OUTPUTS)
    labels = {TIER.format(tier): name for tier, name in enumerate(["leaf-2", "spine", "core"])}
    metadata = {"name": "n3", "annotations": GUARDS, "labels": labels}
    assert by_name(fleet.objects(kind="Node"))["n3"] == {"apiVersion": "v1", "kind": "Node", "metadata": metadata}


def test_a_node_that_leaves_keeps_a_guarded_manifest_without_labels_until_it_is_forgotten(fleet):
    reconciled(fleet, OUTPUTS)
    reconciled(fleet, OUTPUTS, inventory=WITHOUT_N2)
    assert by_name(fleet.objects(kind="Node"))["n2"]["metadata"] == {"name": "n2", "annotations": GUARDS}
    fleet.run("reconcile")
    assert fleet.commits() == 2

    fleet.run("reconcile", "--forget", "n2")
    assert list(node_labels(fleet)) == ["n1", "n3"]
    assert not list(fleet.root.rglob("released.yaml"))
    fleet.run("reconcile")
    assert fleet.commits() == 3


def test_an_excluded_node_loses_its_labels_and_gets_them_back(fleet):
    reconciled(fleet, OUTPUTS)
    before = fleet.objects()
    reconciled(fleet, OUTPUTS, TWO_RACKS, overrides=[{"nodes": "n2", "exclude": True, "reason": "repair"}])
    assert node_labels(fleet)["n2"] == {}
    reconciled(fleet, OUTPUTS)
    assert fleet.objects() == before


def users_expression(fleet):
    [policy] = fleet.objects("manifests/nodeLabels/policy", "ValidatingAdmissionPolicy")
    return {variable["name"]: variable["expression"] for variable in policy["spec"]["variables"]}["byArgoCD"]


def test_the_policy_follows_argo_cds_namespace(fleet):
    reconciled(fleet, {"nodeLabels": {}, "argocd": ARGOCD | {"namespace": "cd"}})
    assert '"system:serviceaccount:cd:argocd-application-controller"' in users_expression(fleet)


def test_a_users_name_stays_text_in_the_policy(fleet):
    reconciled(fleet, {"nodeLabels": {"argocdUsers": ['cd "prod"', "it's"]}})
    assert users_expression(fleet) == r"""request.userInfo.username in ["cd \"prod\"", "it's"]"""
