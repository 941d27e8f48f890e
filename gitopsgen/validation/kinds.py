"""The kinds of object that we render, each with its schema and the rules that a schema cannot say."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from gitopsgen.formats import names
from gitopsgen.model.spec.options import is_quantity
from gitopsgen.validation.schedulers import topology_problems
from gitopsgen.validation.taints import taint_problems, toleration_problems

_MAX_ANNOTATION_BYTES = 256 * 1024
NFD_NODE_NAME = "nfd.node.kubernetes.io/node-name"
_HOOKS = ("argocd.argoproj.io/hook", "helm.sh/hook")


class Kind(NamedTuple):
    schema: str
    rules: Callable[[Any], Iterable[str]] = lambda _: ()


def metadata_problems(metadata: Mapping[str, Any]) -> Iterator[str]:
    if not names.is_dns_subdomain(metadata["name"]):
        yield 'a Kubernetes name has only lower-case letters, digits, "." and "-"'
    yield from common_metadata_problems(metadata)


def common_metadata_problems(metadata: Mapping[str, Any]) -> Iterator[str]:
    """The namespace, labels and annotations."""
    if "namespace" in metadata and not names.is_dns_label(metadata["namespace"]):
        yield f'"{metadata["namespace"]}" is not a valid namespace'
    yield from label_problems(metadata.get("labels", {}))
    annotations = metadata.get("annotations", {})
    yield from (f'"{key}" is not a valid annotation key' for key in annotations if _label_problem(key, ""))
    if sum(len((key + value).encode()) for key, value in annotations.items()) > _MAX_ANNOTATION_BYTES:
        yield f"its annotations are larger than {_MAX_ANNOTATION_BYTES:,} bytes"


def label_problems(labels: Mapping[str, str]) -> Iterable[str]:
    return filter(None, map(_label_problem, labels, labels.values()))


@lru_cache(maxsize=4096)
def _label_problem(key: str, value: str) -> str | None:
    if not names.is_label_key(key):
        return f'"{key}" is not a valid label key'
    if not names.is_label_value(value):
        return f'label {key}: "{value}" is not a valid value: up to 63 letters, digits, ".", "_" and "-"'
    return None


def nfd_label_problems(labels: Mapping[str, str]) -> Iterator[str]:
    """NFD only logs a label that it will not set, and Argo CD stays green."""
    yield from label_problems(labels)
    for key in labels:
        prefix = "." + key.rpartition("/")[0]
        if prefix == ".":
            yield f"NFD would rename the label {key} to feature.node.kubernetes.io/{key}; give the key a prefix"
        elif prefix.endswith(".kubernetes.io") and not prefix.endswith(
            (".feature.node.kubernetes.io", ".profile.node.kubernetes.io")
        ):
            yield f"NFD does not set labels under kubernetes.io, such as {key}; use another key, or nodeLabels"


def _node_feature(feature: Any) -> Iterator[str]:
    node = feature["metadata"]["labels"][NFD_NODE_NAME]
    if feature["metadata"]["name"] == node:
        yield "this is the name of nfd-worker's own object"
    if not node or feature["spec"]["features"]["attributes"]["system.name"]["elements"].get("nodename") != node:
        yield f"the label {NFD_NODE_NAME} and the attribute system.name/nodename must both name the Node"
    yield from nfd_label_problems(feature["spec"].get("labels", {}))


def _node_feature_rule(document: Any) -> Iterator[str]:
    for rule in document["spec"]["rules"]:
        yield from nfd_label_problems(rule["labels"])
        for matcher in rule["matchFeatures"]:
            nodes = matcher["matchExpressions"].get("nodename", {})
            for node in nodes["value"] if nodes.get("op") == "In" else ():
                if not names.is_dns_subdomain(node):
                    yield f'no Node can be named "{node}": a name has only lower-case letters, digits, "." and "-"'


def _resource_flavor(flavor: Any) -> Iterator[str]:
    spec = flavor["spec"]
    yield from label_problems(spec["nodeLabels"])
    yield from taint_problems(spec.get("nodeTaints", ()))
    for toleration in spec.get("tolerations", ()):
        # A Pod takes an empty value for none, and Kueue's CRD does not.
        if toleration.get("operator") == "Exists" and toleration.get("value") == "":
            yield "a toleration with the operator Exists takes no value, not even an empty one"
        yield from toleration_problems(toleration)


def _hyper_node(hyper_node: Any) -> Iterator[str]:
    for member in hyper_node["spec"]["members"]:
        yield from label_problems(member["selector"].get("labelMatch", {}).get("matchLabels", {}))


def _partial_node(node: Any) -> Iterator[str]:
    for key in _HOOKS:
        if key in node["metadata"]["annotations"]:
            yield f"the annotation {key} makes it a hook, which Argo CD deletes and creates again"


def _policy(policy: Any) -> Iterator[str]:
    spec = policy["spec"]
    rules = [rule for rule in spec["matchConstraints"]["resourceRules"] if "nodes" in rule["resources"]]
    guarded = {operation for rule in rules for operation in rule["operations"]}
    if spec["failurePolicy"] != "Fail" or not guarded >= {"CREATE", "DELETE"}:
        yield "to guard real Nodes it needs failurePolicy Fail, and must match CREATE and DELETE of nodes"


def _binding(binding: Any) -> Iterator[str]:
    actions = binding["spec"]["validationActions"]
    if "Deny" not in actions or "Warn" in actions or len(set(actions)) != len(actions):
        yield "to guard real Nodes, validationActions must be [Deny] or [Deny, Audit]"


def _kwok_node(node: Any) -> Iterator[str]:
    for section in ("capacity", "allocatable"):
        for resource, amount in node["status"].get(section, {}).items():
            if problem := _resource_problem(resource, amount):
                yield f"status.{section}: {problem}"
    yield from taint_problems(node["spec"].get("taints", ()))


@lru_cache(maxsize=256)
def _resource_problem(resource: str, amount: str) -> str | None:
    if not names.is_label_key(resource) or not is_quantity(amount):
        return f'{resource}: "{amount}" is not a resource with a quantity'
    is_counted = resource == "pods" or ("/" in resource and "kubernetes.io/" not in resource)
    if is_counted and ("." in amount or "-" in amount or amount[-1] in "num"):
        return f'{resource} must be a whole number, not "{amount}"'
    return None


def _application(application: Any) -> Iterator[str]:
    spec = application["spec"]
    path = spec.get("source", {}).get("path", "")
    if "/manifests/nodeLabels/" in path and not path.endswith("/policy"):
        if application["metadata"].get("finalizers") or spec["syncPolicy"].get("automated", {}).get("prune"):
            yield "an Application of Nodes may neither prune nor cascade: that would delete real Nodes"
        if "ClientSideApplyMigration=false" not in spec["syncPolicy"]["syncOptions"]:
            yield "without ClientSideApplyMigration=false, the first sync can wipe a Node's own labels and taints"
    elif path.endswith("/manifests/nodeLabels/policy") and application["metadata"].get("finalizers"):
        yield "the policy's Application may not cascade: the policy guards Nodes that outlive it"


kwok_node = Kind("kwok-node", _kwok_node)

KUEUE_TOPOLOGY = ("kueue.x-k8s.io/v1beta2", "Topology")
RESOURCE_FLAVOR = ("kueue.x-k8s.io/v1beta2", "ResourceFlavor")
HYPER_NODE = ("topology.volcano.sh/v1alpha1", "HyperNode")

KINDS = {
    ("v1", "ConfigMap"): Kind("config-map"),
    ("v1", "Node"): Kind("partial-node", _partial_node),
    ("nfd.k8s-sigs.io/v1alpha1", "NodeFeature"): Kind("node-feature", _node_feature),
    ("nfd.k8s-sigs.io/v1alpha1", "NodeFeatureGroup"): Kind("node-feature-group"),
    ("nfd.k8s-sigs.io/v1alpha1", "NodeFeatureRule"): Kind("node-feature-rule", _node_feature_rule),
    KUEUE_TOPOLOGY: Kind("kueue-topology", topology_problems),
    RESOURCE_FLAVOR: Kind("resource-flavor", _resource_flavor),
    ("kai.scheduler/v1alpha1", "Topology"): Kind("kai-topology", topology_problems),
    HYPER_NODE: Kind("hyper-node", _hyper_node),
    ("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy"): Kind("admission-policy", _policy),
    ("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding"): Kind("admission-policy-binding", _binding),
    ("argoproj.io/v1alpha1", "Application"): Kind("application", _application),
}
