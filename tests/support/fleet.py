"""A fleet repository, driven through the command line as a user would."""

import json
import subprocess

from click.testing import CliRunner

from gitopsgen.cli import main
from gitopsgen.declaration import parse_cluster
from gitopsgen.discovery import discover
from gitopsgen.formats.yaml.strict import load_all
from gitopsgen.model.lock import Lock
from gitopsgen.model.lock_file import parse_lock
from gitopsgen.model.topology import Topology

ARGOCD = {"repoURL": "https://git.example.com/fleet.git"}


class Fleet:
    """Where a method takes a cluster, the default is the one named `demo`."""

    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True)
        self.git("init", "--quiet", "--initial-branch=main", "--template=")

    @classmethod
    def at(cls, root):
        """A fleet in a repository that exists."""
        fleet = cls.__new__(cls)
        fleet.root = root
        return fleet

    def subfolder(self, folder):
        """Another fleet in this repository."""
        inner = Fleet.at(self.root / folder)
        inner.write("gitopsgen.yaml", "apiVersion: gitopsgen/v1\nkind: Fleet\n")
        return inner

    def git(self, *arguments):
        identity = ["-c", "user.name=Operator", "-c", "user.email=operator@example.com"]
        done = subprocess.run(["git", *identity, *arguments], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def put(self, file, content, cluster="demo"):
        """An input file beside the declaration. Anything but text and bytes is written as JSON."""
        text = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
        self.write(f"clusters/{cluster}/{file}", text)

    def declare(self, cluster="demo", **spec):
        """The keys of `spec` as in cluster.yaml. By default it reads dump.txt and renders Slurm's file."""
        spec = {"discovery": [{"source": "infiniband", "file": "dump.txt"}], "outputs": {"slurm": {}}} | spec
        declaration = {"apiVersion": "gitopsgen/v1", "kind": "Cluster", "metadata": {"name": cluster}, "spec": spec}
        self.put("cluster.yaml", json.dumps(declaration, indent=1, default=str), cluster)

    def run(self, *arguments, status=0):
        """Asserts the exit status, unless that is None. The result has `stdout`, `stderr` and `exit_code`."""
        arguments = [*map(str, arguments), "--repo", str(self.root)]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert status in (None, result.exit_code), f"status {result.exit_code}\n{result.output}"
        return result

    def report(self, *arguments, status=0):
        """The first cluster's entry in a command's JSON."""
        return json.loads(self.run(*arguments, "--format", "json", status=status).stdout)["clusters"][0]

    def cabling(self, cluster="demo"):
        """What the first source with cables says."""
        declared = parse_cluster((self.root / "clusters" / cluster / "cluster.yaml").read_text(), cluster)
        return discover(declared, self.root, Topology.from_lock(Lock())).fabrics[0].cabling

    def topology(self, cluster="demo"):
        path = f"clusters/{cluster}/topology.lock.yaml"
        return Topology.from_lock(parse_lock((self.root / path).read_text(), path))

    def paths(self, cluster="demo"):
        return {node: place.path for node, place in self.topology(cluster).places.items()}

    def rendered(self, path, cluster="demo"):
        return (self.root / "clusters" / cluster / "rendered" / path).read_text()

    def objects(self, folder="manifests", kind=None, cluster="demo"):
        files = sorted((self.root / "clusters" / cluster / "rendered" / folder).rglob("*.yaml"))
        found = [document for file in files for _, document in load_all(file.read_text(), file.name)]
        return [document for document in found if kind in (None, document["kind"])]

    def commits(self):
        return int(self.git("rev-list", "--count", "--all"))

    def state(self):
        """The branches and every generated file, to show that a run wrote nothing."""
        files = [*self.root.glob("clusters/*/*.lock.yaml"), *self.root.glob("clusters/*/rendered/**/*")]
        return self.git("for-each-ref"), {file: file.read_bytes() for file in files if file.is_file()}
