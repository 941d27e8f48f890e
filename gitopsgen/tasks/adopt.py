"""`adopt`: seeds the lock from a site's Slurm topology, so that its names stay."""

from dataclasses import replace
from pathlib import Path

from gitopsgen.discovery import discover_from
from gitopsgen.errors import InputError
from gitopsgen.model.cluster import Cluster
from gitopsgen.model.sources import SlurmSource
from gitopsgen.publish.checkout import Checkout, generated_files
from gitopsgen.reconcile import Outcome, for_each_cluster, propose, topology_from
from gitopsgen.settle import Forget


def adopt(checkout: Checkout, name: str, file: Path, *, replace_lock: bool) -> list[Outcome]:
    def adopt_one(cluster: Cluster) -> Outcome:
        paths = cluster.paths
        if not replace_lock and checkout.read_lock(paths) is not None:
            raise InputError(
                f"{paths.lock}: the cluster already has a lock, and its names may be in use. "
                "To put the file's names and places in their stead, add --replace."
            )
        observed = discover_from(cluster, SlurmSource(source="slurm", file=(str(file),)), Path())
        on_disk = generated_files(checkout.work, paths)
        old = topology_from(on_disk.get(paths.lock), paths)
        proposal = propose(cluster, checkout, old, observed, Forget(missing=True, names=True), on_disk)
        checkout.write(paths, proposal.files)
        note = f"`gitopsgen plan --cluster {name}` now lists where the fabric disagrees with {file}"
        return Outcome(name, replace(proposal.plan, large=None), notes=(note,))

    with checkout.work.exclusively():
        return for_each_cluster(checkout, [name], adopt_one)
