"""Finds the clusters that were renamed between two states of a fleet."""

from gitopsgen.declaration import cluster_names
from gitopsgen.errors import InputError
from gitopsgen.model.cluster import ClusterPaths
from gitopsgen.model.tree import Tree
from gitopsgen.publish.approved import lock_text, topology_from


def former_names(before: Tree, after: Tree) -> dict[str, str]:
    """A cluster that came is one that went, if most nodes of each have the same place in the other."""
    old_names, new_names = set(cluster_names(before)), set(cluster_names(after))
    if old_names <= new_names or new_names <= old_names:
        return {}
    old = {name: _places(before, name) for name in old_names - new_names}
    new = {name: _places(after, name) for name in new_names - old_names}
    pairs = sorted(
        (-shared / max(len(old[gone]), len(new[came])), came, gone)
        for came in new
        for gone in old
        if (shared := len(old[gone] & new[came]))
    )
    former: dict[str, str] = {}
    for likeness, came, gone in pairs:
        if -likeness > 0.5 and came not in former and gone not in former.values():
            former[came] = gone
    return former


def _places(tree: Tree, name: str) -> set[object]:
    paths = ClusterPaths(name)
    try:
        return set(topology_from(lock_text(tree, paths), paths).places.items())
    except InputError:
        return set()
