"""Which clusters a branch touches."""

import os
from typing import NamedTuple

from gitopsgen.commands.init.pin import PIN
from gitopsgen.declaration import cluster_names
from gitopsgen.errors import InputError
from gitopsgen.model.cluster import CLUSTERS
from gitopsgen.publish.checkout import RECIPES, TEMPLATES, Checkout
from gitopsgen.publish.git.repository import Repository, Revision

_SHARED = {PIN, TEMPLATES, RECIPES}
# gitopsgen's own repository has no pin: its clusters are rendered by the checkout.
_PROGRAM = {"gitopsgen", "schemas", "pyproject.toml"}
_DEEPEN = "In a shallow clone, fetch the history: `git fetch --unshallow`, or `fetch-depth: 0` in a workflow."


class Touched(NamedTuple):
    present: list[str]
    deleted: list[str]


def touched_clusters(checkout: Checkout, since: str) -> Touched:
    """From the merge base to the work tree, so what others did on `since` meanwhile does not count."""
    repository = checkout.git()
    base = _merge_base(repository, since)
    # With renames, a moved file would show under its new cluster alone.
    listing = repository.run("diff", "--name-only", "--no-renames", "-z", base, "--")
    listing += repository.run("ls-files", "--others", "--exclude-standard", "-z")
    changed = [os.fsdecode(path).split("/") for path in listing.split(b"\0") if path]

    names = cluster_names(checkout.work)
    deleted = [name for name in cluster_names(Revision(repository, base)) if name not in names]
    shared = _SHARED | _PROGRAM if "reconcile" in checkout.work.entries("gitopsgen") else _SHARED
    if any(parts[0] in shared for parts in changed):
        return Touched(names, deleted)
    folders = {tuple(parts[:2]) for parts in changed}
    return Touched([name for name in names if (CLUSTERS, name) in folders], deleted)


def _merge_base(repository: Repository, since: str) -> str:
    commit, head = repository.resolve(since), repository.resolve("HEAD")
    if commit is None:
        raise InputError(f'--changed-since: there is no revision "{since}". {_DEEPEN}')
    if head is None or (base := repository.ask("merge-base", commit, head)) is None:
        raise InputError(f'--changed-since: "{since}" and HEAD have no commit in common. {_DEEPEN}')
    return base
