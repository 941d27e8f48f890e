"""Clones of a fleet, and a cluster whose scan is no part of the repository."""

from tests.support.fleet import Fleet
from tests.support.small_cluster import TWO_RACKS, cable, commit_all, declare

BRANCH = "gitopsgen/demo"


class Clone(Fleet):
    def __init__(self, url, root, *options):
        self.root = root.parent
        self.git("clone", "--quiet", *options, str(url), str(root))
        self.root = root

    def publish(self, branch="main"):
        commit_all(self)
        self.git("push", "--quiet", "origin", f"HEAD:refs/heads/{branch}")

    def switch_to(self, branch):
        self.git("fetch", "--quiet", "origin")
        self.git("checkout", "--quiet", "-B", branch, f"origin/{branch}")


def seed(fleet, url, clusters=("demo",)):
    """Two racks a cluster, reconciled and pushed to `url`."""
    fleet.write(".gitignore", "model.yaml\n")
    for cluster in clusters:
        declare(fleet, cluster)
        cable(fleet, TWO_RACKS, cluster)
    commit_all(fleet)
    fleet.run("reconcile")
    fleet.git("remote", "add", "origin", str(url))
    fleet.git("push", "--quiet", "origin", "main")


def tip(fleet, branch="main"):
    """On the remote. Empty if there is no such branch."""
    return fleet.git("ls-remote", "origin", f"refs/heads/{branch}").partition("\t")[0]


def before_pushes(monkeypatch, action, times=1):
    """Runs `action` between a run's last look at the remote and its push."""
    from gitopsgen.publish.git.upstream import Upstream

    push, left = Upstream._push, [times]

    def late(self, *arguments):
        if left[0]:
            left[0] -= 1
            action()
        return push(self, *arguments)

    monkeypatch.setattr(Upstream, "_push", late)
