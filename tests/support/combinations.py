"""The stack of every combination of the criteria that docs/recipes.md lists, each also left out."""

import json
import re
from functools import cache
from itertools import product

from gitopsgen.declaration import parse_cluster
from gitopsgen.model.lock import Lock
from gitopsgen.model.spec.stack import Criteria
from gitopsgen.model.topology import Topology
from gitopsgen.outputs import render
from gitopsgen.stack import resolve_stack
from tests.support.fleet import ARGOCD
from tests.support.shared import PROJECT

FEWEST_OUTPUTS = {"argocd": ARGOCD}
MOST_OUTPUTS = FEWEST_OUTPUTS | {key: {} for key in ("nfd", "slinky", "kueue", "kai", "volcano")}


def listed(criterion):
    row = re.search(rf"^\| `{criterion}` \|([^|]*)\|", (PROJECT / "docs/recipes.md").read_text(), re.MULTILINE)
    return re.findall("`([^`]+)`", row[1])


def combinations():
    choices = [[None, *listed(criterion)] for criterion in Criteria.model_fields]
    return [dict(zip(Criteria.model_fields, values, strict=True)) for values in product(*choices)]


@cache
def rendered_stacks():
    """`(cluster, stack, files)` for each distinct stack. Many combinations differ only in their constraints."""
    found = {}
    for criteria, outputs in product(combinations(), (FEWEST_OUTPUTS, MOST_OUTPUTS)):
        stack = {key: value for key, value in criteria.items() if value}
        spec = {"discovery": [{"source": "model", "file": "model.yaml"}], "outputs": outputs, "stack": stack}
        declaration = {"apiVersion": "gitopsgen/v1", "kind": "Cluster", "metadata": {"name": "demo"}, "spec": spec}
        cluster = parse_cluster(json.dumps(declaration), "demo")
        resolved = resolve_stack(cluster, {})
        found.setdefault(repr((outputs, resolved.components)), (cluster, resolved))
    return [
        (cluster, stack, render(cluster, Topology.from_lock(Lock()), {}, stack).files)
        for cluster, stack in found.values()
    ]
