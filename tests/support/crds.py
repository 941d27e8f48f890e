"""Checks objects against the upstream CRDs as a strict API server does: an unknown field is refused.

A CRD's CEL rules (`x-kubernetes-validations`) are not evaluated.
"""

import re
from functools import cache

import jsonschema_rs
import yaml

from tests.support.shared import shared

_STRINGS = {"type": "object", "additionalProperties": {"type": "string"}}
# A CRD leaves `metadata` to the API server. These are the fields that a manifest may set.
_METADATA = {
    "type": "object",
    "required": ["name"],
    "additionalProperties": False,
    "properties": {
        "name": {"type": "string", "minLength": 1},
        "namespace": {"type": "string"},
        "labels": _STRINGS,
        "annotations": _STRINGS,
        "finalizers": {"type": "array", "items": {"type": "string"}},
    },
}


def is_custom(api_version):
    """False for the groups that Kubernetes itself serves, which have no CRD."""
    group = api_version.rpartition("/")[0]
    return "." in group and not group.endswith(".k8s.io")


def crd_problems(document, api_version=None, kind=None):
    """Why the CRD refuses the object; empty if it accepts it. The CRD is the object's own unless one is named."""
    validator = _validator(api_version or document["apiVersion"], kind or document["kind"])
    return [f"{'.'.join(map(str, error.instance_path))}: {error.message}" for error in validator.iter_errors(document)]


@cache
def _validator(api_version, kind):
    group, _, version = api_version.partition("/")
    schemas = [
        served["schema"]["openAPIV3Schema"]
        for crd in _crds_naming(kind)
        if (crd["spec"]["group"], crd["spec"]["names"]["kind"]) == (group, kind)
        for served in crd["spec"]["versions"]
        if served["name"] == version and served["served"]
    ]
    assert schemas, f"no CRD serves {api_version} {kind}"
    schema = _strict(schemas[0])
    schema["properties"] |= {"apiVersion": {"enum": [api_version]}, "kind": {"enum": [kind]}, "metadata": _METADATA}
    schema["required"] = sorted({*schema.get("required", ()), "apiVersion", "kind", "metadata"})
    return jsonschema_rs.Draft4Validator(schema, validate_formats=False)


def _crds_naming(kind):
    # Some of the files take a second to parse, so only the likely ones are.
    for file in sorted(shared("crds").glob("*.yaml")):
        text = file.read_text()
        if re.search(rf"^ +kind: {kind}$", text, re.MULTILINE):
            yield from filter(None, yaml.load_all(text, yaml.CSafeLoader))


def _strict(schema):
    """Kubernetes' dialect of OpenAPI as JSON Schema."""
    schema = dict(schema)
    if "properties" in schema:
        schema["properties"] = {key: _strict(inner) for key, inner in schema["properties"].items()}
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = _strict(schema[key])
    if schema.get("type") == "object" and not schema.get("x-kubernetes-preserve-unknown-fields"):
        schema.setdefault("additionalProperties", False)
    if schema.get("x-kubernetes-int-or-string"):
        schema["type"] = ["integer", "string"]
    elif schema.get("nullable") and "type" in schema:
        schema["type"] = [schema["type"], "null"]
    if schema.get("x-kubernetes-list-type") == "set":
        schema["uniqueItems"] = True
    return schema
