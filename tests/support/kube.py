"""A real Kubernetes control plane on loopback: etcd, kube-apiserver and kube-scheduler from PATH, with the CRDs.

    with Kube() as kube:
        kube.apply(text_or_objects)
        kube.get("node", "gpu-001")

There is no controller manager and no kubelet, so nothing is garbage-collected and pods are bound but never run.
"""

import json
import secrets
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import httpx

from tests.support.shared import shared

ARGOCD_MANAGER = "argocd-controller"
ARGOCD_USER = "system:serviceaccount:argocd:argocd-application-controller"
NAMESPACES = ("argocd", "node-feature-discovery", "slurm", "hpc")
_PROGRAMS = ("etcd", "kube-apiserver", "kube-scheduler", "kubectl", "openssl")


class Refused(AssertionError):
    """kubectl failed. The message is what it printed."""


class Kube:
    """`kubeconfig` is an administrator's. `server`, `token` and `ca` are its parts, and `api` is a client with them."""

    def __init__(self, namespaces=NAMESPACES):
        self._namespaces = namespaces

    def __enter__(self):
        require(*_PROGRAMS)
        with ExitStack() as self._stack:
            self.folder = Path(self._stack.enter_context(tempfile.TemporaryDirectory(prefix="kube-")))
            self._processes = {}
            self._start_api_server()
            self.start("kube-scheduler", f"--kubeconfig={self.kubeconfig}", "--leader-elect=false", "--secure-port=0")
            self.kubectl("create", "--filename", shared("crds"))
            for name in self._namespaces:
                self.api.post("/api/v1/namespaces", json={"metadata": {"name": name}}).raise_for_status()
            self.wait(self._crds_are_served, "the CRDs to be served")
            self._stack = self._stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def kubectl(self, *arguments, stdin=None, user=None):
        """Its standard output. Another `user` has every right, so that only admission can stop it."""
        command = ["kubectl", f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.folder / 'cache'}"]
        command += [f"--as={user}", "--as-group=system:masters"] if user else []
        done = subprocess.run([*command, *arguments], input=stdin, capture_output=True, text=True, timeout=300)
        if done.returncode:
            raise Refused(done.stderr)
        return done.stdout

    def apply(self, manifests, *, user=None, manager=ARGOCD_MANAGER, dry_run=False):
        """Strict server-side apply, as Argo CD does it, of YAML text, a file or folder, an object or a list of them.

        Returns the objects as the server has them.
        """
        flags = ["--server-side", "--force-conflicts", f"--field-manager={manager}", "--validate=strict", "-o=json"]
        flags += ["--dry-run=server"] if dry_run else []
        if isinstance(manifests, Path):
            source, text = ["--recursive", f"--filename={manifests}"], None
        elif isinstance(manifests, str):
            source, text = ["--filename=-"], manifests
        else:
            objects = [manifests] if isinstance(manifests, dict) else manifests
            source, text = ["--filename=-"], "\n".join(map(json.dumps, objects))
        applied = json.loads(self.kubectl("apply", *flags, *source, stdin=text, user=user))
        return applied.get("items", [applied])

    def get(self, resource, name=None, namespace="default"):
        """One object, or None if it does not exist. With no name, a list of all."""
        text = self.kubectl(
            "get", resource, *([name, "--ignore-not-found"] if name else []), "-n", namespace, "-o=json"
        )
        return json.loads(text or "null") if name else json.loads(text)["items"]

    def add_node(self, name, labels=None, **fields):
        """Registers a Node, as its kubelet would. `fields` are `spec` and `status`. Quick enough for thousands."""
        node = {"metadata": {"name": name, "labels": labels or {}}, **fields}
        return self.api.post("/api/v1/nodes", json=node, params={"fieldManager": "kubelet"}).raise_for_status().json()

    def wipe(self):
        """Removes every Node and admission policy, and the pods of `default`."""
        admission = "/apis/admissionregistration.k8s.io/v1/validatingadmission"
        for path in (f"{admission}policybindings", f"{admission}policies", "/api/v1/namespaces/default/pods"):
            self.api.delete(path, params={"gracePeriodSeconds": 0}).raise_for_status()
        self.wait(lambda: self.api.delete("/api/v1/nodes").is_success, "the Nodes to go")

    def guards_nodes(self):
        """Whether a policy of ours is in force. The API server takes a moment to notice that one came or went."""
        ghost = {"metadata": {"name": "probe", "annotations": {"gitopsgen/partial": "true"}}}
        return self.api.post("/api/v1/nodes", json=ghost, params={"dryRun": "All"}).is_error

    def wait(self, condition, what, seconds=120, pause=0.1):
        """The condition's first true value."""
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            for program, process in self._processes.items():
                assert process.poll() is None, f"{program} ended:\n{(self.folder / program).read_text()[-3000:]}"
            assert time.monotonic() < deadline, f"gave up waiting for {what}"
            time.sleep(pause)
        return value

    def start(self, program, *arguments, **options):
        """A process that ends with the control plane. Its log is the file `program` in `folder`."""
        with (self.folder / program).open("w") as log:
            process = subprocess.Popen([program, *arguments], cwd=self.folder, stdout=log, stderr=log, **options)
        self._processes[program] = process
        # The data is thrown away, so a graceful stop would only cost seconds.
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)

    def _start_api_server(self):
        folder = self.folder
        client, peer, port = free_ports(3)
        client, peer = f"http://127.0.0.1:{client}", f"http://127.0.0.1:{peer}"
        self.server, self.token = f"https://127.0.0.1:{port}", secrets.token_hex(16)
        self.ca, self.kubeconfig = folder / "certs/apiserver.crt", folder / "kubeconfig"
        (folder / "tokens.csv").write_text(f"{self.token},admin,admin,system:masters\n")
        subprocess.run(["openssl", "genrsa", "-out", folder / "sa.key", "2048"], check=True, capture_output=True)
        self.start(
            "etcd",
            "--data-dir=data",
            f"--listen-client-urls={client}",
            f"--advertise-client-urls={client}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
        )
        self.start(
            "kube-apiserver",
            f"--etcd-servers={client}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={port}",
            "--cert-dir=certs",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--service-cluster-ip-range=10.0.0.0/24",
            f"--service-account-issuer={self.server}",
            "--service-account-key-file=sa.key",
            "--service-account-signing-key-file=sa.key",
            # Both wait for the controller manager: to make a service account, and to lift the not-ready taint.
            "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
        )
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": {"server": self.server, "certificate-authority": str(self.ca)}}],
            "users": [{"name": "admin", "user": {"token": self.token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
            "current-context": "test",
        }
        self.kubeconfig.write_text(json.dumps(config))
        # The key is written after the certificate.
        self.wait(self.ca.with_suffix(".key").exists, "the API server's certificate")
        self.api = httpx.Client(
            base_url=self.server,
            headers={"Authorization": f"Bearer {self.token}"},
            verify=ssl.create_default_context(cafile=self.ca),
            timeout=120,
            trust_env=False,
        )
        self._stack.enter_context(self.api)
        self.wait(self._is_ready, "the API server")

    def _is_ready(self):
        try:
            return self.api.get("/readyz").is_success
        except httpx.TransportError:
            return False

    def _crds_are_served(self):
        crds = self.api.get("/apis/apiextensions.k8s.io/v1/customresourcedefinitions").json()["items"]
        return all(
            any((item["type"], item["status"]) == ("Established", "True") for item in crd["status"]["conditions"] or ())
            for crd in crds
        )


def require(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    assert not missing, f"{', '.join(missing)} must be on PATH; `make test-real` installs them"


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]
