"""A real Argo CD: its controller and repo server from PATH, with Redis, a control plane, and Git over HTTP.

One API server is both the cluster that runs Argo CD and, once it is registered, the cluster that Argo CD syncs to.
"""

import base64
import ctypes
import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from tests.support.github import Loopback, serve_git
from tests.support.kube import Kube, free_ports, require

_APPLICATIONS = "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications"
_MERGE_PATCH = {"Content-Type": "application/merge-patch+json"}
_CLONE_NEWNET = 0x40000000
_SYNCED_KINDS = (
    "nodefeatures,nodefeaturegroups,nodefeaturerules,hypernodes,resourceflavors,"
    "topologies.kueue.x-k8s.io,topologies.kai.scheduler"
)


class ArgoCD:
    def __init__(self, kube, git):
        self.kube, self._git = kube, git

    def host(self, fleet):
        """Gives the fleet an empty remote `origin`, and returns the URL at which Argo CD reads it."""
        bare = self.kube.folder / "git" / f"{os.urandom(4).hex()}.git"
        fleet.git("init", "--quiet", "--bare", "--initial-branch=main", bare)
        fleet.git("remote", "add", "origin", bare)
        return f"{self._git.url}/{bare.name}"

    def register(self, name, server=None):
        """What `argocd cluster add` leaves behind."""
        token = self.kube.kubectl("create", "token", "argocd-manager", "-n", "kube-system", "--duration=24h").strip()
        tls = {"caData": base64.b64encode(self.kube.ca.read_bytes()).decode()}
        config = json.dumps({"bearerToken": token, "tlsClientConfig": tls})
        fields = {"name": name, "server": server or self.kube.server, "config": config}
        self.kube.apply(_own("Secret", name, {"argocd.argoproj.io/secret-type": "cluster"}, stringData=fields))

    def configure(self, settings):
        """Replaces all of argocd-cm."""
        self.kube.apply(_own("ConfigMap", "argocd-cm", data=settings))

    def applications(self):
        items = self.kube.api.get(_APPLICATIONS).raise_for_status().json()["items"]
        return {item["metadata"]["name"]: item for item in items}

    def application(self, name):
        """Empty if there is none."""
        reply = self.kube.api.get(f"{_APPLICATIONS}/{name}")
        return {} if reply.status_code == 404 else reply.raise_for_status().json()

    def status(self, name):
        return self.application(name).get("status", {})

    def wait(self, condition, what, seconds=120):
        """As `Kube.wait`, but a failure shows what Argo CD has to say."""
        try:
            return self.kube.wait(condition, what, seconds, pause=0.5)
        except AssertionError as error:
            states = (f"{name}: {_summary(item.get('status', {}))}" for name, item in self.applications().items())
            raise AssertionError("\n".join([str(error), *states])) from None

    def wait_until_synced(self, names, revision, seconds=120):
        def is_synced(name):
            application = self.application(name)
            sync = application.get("status", {}).get("sync", {})
            return (sync.get("status"), sync.get("revision")) == ("Synced", revision) and "operation" not in application

        self.wait(lambda: all(map(is_synced, names)), f"every Application to be Synced at {revision[:7]}", seconds)

    def wipe(self):
        """Removes every Application and registered cluster, and all that was synced."""
        kube = self.kube

        def none_left():
            # A sync that is under way may still make more.
            for name in (names := self.applications()):
                path = f"{_APPLICATIONS}/{name}"
                kube.api.patch(path, json={"metadata": {"finalizers": None}}, headers=_MERGE_PATCH)
                kube.api.delete(path)
            return not names

        kube.wait(none_left, "the Applications to go")
        kube.kubectl("delete", "secrets", "-n", "argocd", "--selector=argocd.argoproj.io/secret-type=cluster")
        kube.kubectl("delete", _SYNCED_KINDS, "--all", "--all-namespaces")
        self.configure({})
        kube.wipe()
        kube.wait(lambda: not kube.guards_nodes(), "the last policy to lapse")


@contextmanager
def argocd(poll_seconds=2):
    """Argo CD asks Git for news every `poll_seconds`, in place of two minutes. Its other settings are the defaults."""
    require("argocd", "redis-server", "kube-controller-manager", "ip")
    with _own_network(), Kube(namespaces=["argocd"]) as kube, Loopback(partial(serve_git, kube.folder / "git")) as git:
        argo = ArgoCD(kube, git)
        argo.configure({})
        _install(kube)
        _start(kube, poll_seconds)
        yield argo


@contextmanager
def _own_network():
    """The controller serves its metrics on every address, so this thread and all that it starts get loopback alone."""
    libc = ctypes.CDLL(None, use_errno=True)
    with Path("/proc/thread-self/ns/net").open() as usual:
        assert libc.unshare(_CLONE_NEWNET) == 0, f"a network namespace needs root: {os.strerror(ctypes.get_errno())}"
        try:
            subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
            yield
        finally:
            assert libc.setns(usual.fileno(), _CLONE_NEWNET) == 0


def _install(kube):
    everything = {
        "sourceRepos": ["*"],
        "destinations": [{"server": "*", "namespace": "*"}],
        "clusterResourceWhitelist": [{"group": "*", "kind": "*"}],
    }
    kube.apply(_own("Secret", "argocd-secret", stringData={"server.secretkey": "unused"}))
    kube.apply(_own("AppProject", "default", apiVersion="argoproj.io/v1alpha1", spec=everything))
    kube.kubectl("create", "serviceaccount", "argocd-manager", "-n", "kube-system")
    rights = ("--clusterrole=cluster-admin", "--serviceaccount=kube-system:argocd-manager")
    kube.kubectl("create", "clusterrolebinding", "argocd-manager", *rights)


def _start(kube, poll_seconds):
    redis, repo_server, repo_metrics, metrics = free_ports(4)
    scratch = kube.folder / "argocd"
    scratch.mkdir()
    folders = ("HOME", "TMPDIR", "ARGOCD_SSH_DATA_PATH", "ARGOCD_TLS_DATA_PATH", "ARGOCD_GPG_DATA_PATH")
    environment = dict.fromkeys((*folders, "ARGOCD_PLUGINSOCKFILEPATH"), str(scratch)) | {
        "PATH": os.environ["PATH"],
        "ARGOCD_ASK_PASS_SOCK": str(scratch / "ask-pass"),
        "ARGOCD_GPG_ENABLED": "false",
        # With these two, kubernetes.default.svc means our API server.
        "ARGOCD_FAKE_IN_CLUSTER": "true",
        "KUBECONFIG": str(kube.kubeconfig),
    }
    # One program is every component, and its name chooses which.
    component = partial(kube.start, executable=shutil.which("argocd"), env=environment)
    # Argo CD prunes in the foreground, which only the garbage collector can finish.
    kube.start(
        "kube-controller-manager",
        f"--kubeconfig={kube.kubeconfig}",
        "--controllers=garbagecollector",
        "--leader-elect=false",
        "--secure-port=0",
    )
    kube.start("redis-server", "--bind", "127.0.0.1", "--port", str(redis), "--save", "")
    component(
        "argocd-repo-server",
        "--address=127.0.0.1",
        f"--port={repo_server}",
        f"--metrics-port={repo_metrics}",
        f"--redis=127.0.0.1:{redis}",
        "--disable-tls",
        "--revision-cache-expiration=1s",
    )
    kube.wait(lambda: _listens(redis) and _listens(repo_server), "Redis and the repo server")
    component(
        "argocd-application-controller",
        f"--kubeconfig={kube.kubeconfig}",
        "--namespace=argocd",
        f"--redis=127.0.0.1:{redis}",
        f"--repo-server=127.0.0.1:{repo_server}",
        "--repo-server-plaintext",
        f"--metrics-port={metrics}",
        f"--app-resync={poll_seconds}",
        "--app-resync-jitter=0",
    )
    kube.wait(lambda: _listens(metrics), "the application controller")


def _own(kind, name, labels=None, **fields):
    """An object of Argo CD's own, which it sees only with this label."""
    labels = {"app.kubernetes.io/part-of": "argocd"} | (labels or {})
    metadata = {"name": name, "namespace": "argocd", "labels": labels}
    return {"apiVersion": "v1", "kind": kind, "metadata": metadata} | fields


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _summary(status):
    sync, operation = status.get("sync", {}), status.get("operationState", {})
    words = [sync.get("status"), sync.get("revision", "")[:7], operation.get("phase"), operation.get("message")]
    return ", ".join(filter(None, [*words, *(item["message"] for item in status.get("conditions", ()))]))
