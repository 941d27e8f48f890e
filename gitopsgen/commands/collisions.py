"""Warns of clusters whose Applications would collide in one Argo CD.

These are no errors, since nothing in Git says whether one Argo CD serves both clusters.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from gitopsgen.declaration import cluster_names, load_cluster
from gitopsgen.errors import GitopsgenError, InputError, a_few
from gitopsgen.model.cluster import Cluster
from gitopsgen.model.spec.outputs.argocd import ArgocdOutput
from gitopsgen.model.tree import Tree
from gitopsgen.outputs.argocd import destination
from gitopsgen.publish.work_tree import WorkTree
from gitopsgen.reconcile.finding import other_fleets


def collisions(work: WorkTree, names: Collection[str]) -> list[str]:
    """Between one of `names` and any other cluster of the repository, since CI checks one cluster at a time."""
    clusters = list(_with_applications(work, cluster_names(work)))
    checked = {cluster.name for cluster, _ in clusters}.intersection(names)
    return [*_shared_destinations(clusters, checked), *namesakes(work, checked)]


def namesakes(work: WorkTree, names: Collection[str]) -> Iterator[str]:
    # A fault in another fleet must not fail this one's check.
    with suppress(GitopsgenError):
        for other in other_fleets(work):
            for cluster, _ in _with_applications(other, (name for name in cluster_names(other) if name in names)):
                yield (
                    f"The fleet in {other.root} has a cluster {cluster.name} too, and their Applications have the "
                    "same names. If one Argo CD serves both fleets, give the newer cluster another name."
                )


def uses_argocd(work: WorkTree) -> bool:
    return any(_with_applications(work, cluster_names(work)))


def _shared_destinations(clusters: Iterable[tuple[Cluster, ArgocdOutput]], checked: set[str]) -> Iterator[str]:
    names, places = defaultdict(set), defaultdict(set)
    for cluster, argocd in clusters:
        [target] = (text.rstrip("/") for text in destination(argocd, cluster.name).values())
        names[target].add(cluster.name)
        if argocd.destination:
            places[target].add(cluster.where("outputs", "argocd", "destination"))
    for target, sharing in names.items():
        if len(sharing) > 1 and sharing & checked:
            yield (
                f'{a_few(places[target])}: the clusters {a_few(sharing)} share the Argo CD destination "{target}", '
                "which would get the labels and the stack of each. Unless each has its own Argo CD, remove "
                '"destination" or give each another.'
            )


def _with_applications(tree: Tree, names: Iterable[str]) -> Iterator[tuple[Cluster, ArgocdOutput]]:
    for name in names:
        # A cluster that does not load fails its own check.
        with suppress(InputError):
            cluster = load_cluster(tree, name)
            if argocd := cluster.spec.outputs.argocd:
                yield cluster, argocd
