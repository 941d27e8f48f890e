"""Where a run publishes, and discovery against that remote's base branch instead of the checkout."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from gitopsgen.declaration import cluster_names, load_cluster, select_clusters
from gitopsgen.discovery import discover
from gitopsgen.errors import InputError
from gitopsgen.model.cluster import Layout
from gitopsgen.publish.checkout import RECIPES, TEMPLATES, Checkout, generated_files
from gitopsgen.publish.drift import Drift
from gitopsgen.publish.git.repository import Revision
from gitopsgen.publish.git.upstream import Upstream
from gitopsgen.publish.input_files import InputFiles
from gitopsgen.reconcile import Outcome, Proposal, Run, Scan, propose, scan_each, topology_from
from gitopsgen.settle import Forget


@dataclass(frozen=True)
class Remote:
    """Whatever is None follows from the checkout and the environment."""

    name: str = "origin"
    base: str | None = None
    api_url: str | None = None
    token_env: str | None = None


class Base:
    """The base branch as last fetched. It gives the declaration, the templates and the lock."""

    def __init__(self, checkout: Checkout, remote: Remote) -> None:
        self.checkout = checkout
        self.upstream = Upstream(checkout.git(), remote.name, remote.base, remote.token_env)
        self.tip = Revision(checkout.git(), None)
        self._scanned_at: dict[str, Revision] = {}

    def refresh(self) -> None:
        self.tip = self.upstream.fetch_base()

    def select(self, wanted: Sequence[str]) -> list[str]:
        only_here = set(cluster_names(self.checkout.work)) - set(there := cluster_names(self.tip))
        if missing := sorted(only_here.intersection(wanted) if wanted or there else only_here):
            advice = "Commit and push it first, or pull if it was removed."
            raise InputError(*(f"{Layout(name).folder} is not on {self.upstream}. {advice}" for name in missing))
        return select_clusters(self.tip, wanted)

    def for_each_scan(self, names: Sequence[str], run: Run, job: Callable[[Scan], Outcome]) -> list[Outcome]:
        first, *others = scan_each(names, self._scan, run, job)
        skipped = [] if run.clusters else sorted(set(cluster_names(self.checkout.work)) - set(names))
        notes = (f"{Layout(name).folder} is not on {self.upstream}, so it was left out." for name in skipped)
        return [replace(first, notes=(*first.notes, *notes)), *others]

    def up_to_date(self, scan: Scan) -> Scan:
        """What was seen before the cluster last changed on the base branch could undo that change, so it is redone."""
        cluster = scan.cluster
        then = self._scanned_at[cluster.name]
        changed = self.checkout.git().changed(str(then.commit), str(self.tip.commit), ())
        if InputFiles(cluster, self.checkout.root).among(changed):
            return self._scan(cluster.name)
        return scan

    def propose(self, scan: Scan, forget: Forget) -> Proposal:
        old_files = generated_files(self.tip, scan.cluster.paths)
        return propose(scan.cluster, self.tip, scan.approved, scan.observed, forget, old_files)

    def notes(self, scan: Scan, proposal: Proposal) -> Iterator[str]:
        """What a user has changed here and may expect to count."""
        paths, work = scan.cluster.paths, self.checkout.work
        for path in sorted(Drift(self.checkout, self.tip).ours([paths.declaration, paths.lock, TEMPLATES, RECIPES])):
            if path not in proposal.files or work.read(path) != proposal.files[path]:
                yield f"{path} is changed here; the run used {self.upstream}'s. Push it to make it count."

    def _scan(self, name: str) -> Scan:
        tip = self._scanned_at[name] = self.tip
        if not tip.entries(Layout(name).folder):
            raise InputError(f"{Layout(name).folder} was removed from {self.upstream} during this run.")
        cluster = load_cluster(tip, name)
        paths = cluster.paths
        lock_text = tip.read(paths.lock)
        if lock_text is None and tip.read_folder(paths.rendered):
            raise InputError(
                f"{paths.lock}: the lock is missing on {self.upstream}, and it cannot be made again. Restore it from "
                f"the last commit that `git log -- {paths.lock}` shows to have it."
            )
        approved = topology_from(lock_text, paths)
        with Drift(self.checkout, tip).newest_inputs(cluster) as root:
            return Scan(cluster, lock_text, approved, discover(cluster, root, approved))
