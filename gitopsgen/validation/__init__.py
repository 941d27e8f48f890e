"""Reads rendered files back, and refuses what Slurm, Kubernetes or Argo CD would refuse or silently ignore."""

import json
from collections.abc import Iterator, Mapping

from gitopsgen.errors import InputError, RenderError
from gitopsgen.model.cluster import Cluster
from gitopsgen.validation.objects import ObjectChecker
from gitopsgen.validation.schemas import schema_problems
from gitopsgen.validation.slurm import slurm_problems

_OBJECT_FOLDERS = ("manifests/", "argocd/", "kwok/")


def validate(cluster: Cluster, files: Mapping[str, str]) -> None:
    """`files` has text by path below the cluster's rendered/."""
    objects = ObjectChecker(cluster.paths.rendered)
    problems: list[str] = []
    for path, text in files.items():
        name = f"{cluster.paths.rendered}/{path}"
        try:
            if path.startswith(_OBJECT_FOLDERS):
                problems += objects.file_problems(path, text)
            elif path.startswith("slurm/"):
                problems += slurm_problems(text, name)
            elif path == "graph.json":
                problems += _graph_problems(text, name)
        except InputError as error:
            problems += error.problems
    if problems := [*problems, *objects.application_problems()]:
        raise RenderError(*problems)


def _graph_problems(text: str, name: str) -> Iterator[str]:
    try:
        yield from (f"{name}:1: {problem}" for problem in schema_problems("graph", json.loads(text)))
    except json.JSONDecodeError as error:
        yield f"{name}:{error.lineno}: not valid JSON: {error.msg}"
