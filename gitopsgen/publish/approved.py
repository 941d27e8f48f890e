"""Reading a cluster's approved topology, from the work tree or from a commit."""

from gitopsgen.errors import InputError
from gitopsgen.model.cluster import ClusterPaths
from gitopsgen.model.lock import Lock
from gitopsgen.model.lock_file import MAX_LOCK_BYTES, parse_lock, unusable
from gitopsgen.model.topology import Topology
from gitopsgen.model.tree import Tree
from gitopsgen.publish.git.repository import Revision


def read_lock(tree: Tree, paths: ClusterPaths, where: str = "", head: Tree | None = None) -> str | None:
    """None only for a cluster that never had a lock. A work tree comes with its `head`, and a commit with its name."""
    text = lock_text(tree, paths)
    if text is None and (tree.read_folder(paths.rendered) or (head and head.read(paths.lock) is not None)):
        checkout = f"with `git checkout HEAD -- {paths.lock}`, or " if head else ""
        raise InputError(
            f"{paths.lock}: the lock is missing{f' {where}' if where else ''}, and it cannot be made again: it holds "
            f"the approved names and places. Restore it {checkout}from the last commit that `git log -- {paths.lock}` "
            f"shows to have it. To start afresh instead, also delete {paths.rendered} and commit that."
        )
    return text


def lock_text(tree: Tree, paths: ClusterPaths) -> str | None:
    if isinstance(tree, Revision):
        # A committed lock that is too large must not block the commit that repairs it.
        return tree.read(paths.lock)
    try:
        return tree.read(paths.lock, MAX_LOCK_BYTES)
    except InputError as error:
        raise unusable(paths.lock, *error.problems) from None


def topology_from(lock: str | None, paths: ClusterPaths) -> Topology:
    return Topology.from_lock(Lock() if lock is None else parse_lock(lock, paths.lock))
