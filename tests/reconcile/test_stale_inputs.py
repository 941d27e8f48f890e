"""A clone that is behind must not undo a change with the input files that it still has."""

import json

import pytest

from tests.support.remotes import Clone, before_pushes, tip
from tests.support.small_cluster import commit_all

pytestmark = pytest.mark.slow

BEFORE = {f"gpu-{n}": "leaf-a" if n <= 4 else "leaf-b" for n in range(1, 9)}
AFTER = BEFORE | {"gpu-1": "leaf-b"}


def lldp(neighbours):
    ports = [
        {"name": f"p{at}", "chassis": {"id": {"value": name}, "name": name}, "port": {"id": {"value": "p"}}}
        for at, name in enumerate(neighbours)
    ]
    return json.dumps({"lldp": [{"interface": ports}]})


def by_host(leaves):
    return {f"scans/{host}.json": lldp([leaf]) for host, leaf in leaves.items()}


def by_switch(leaves):
    members = {leaf: [host for host in leaves if leaves[host] == leaf] for leaf in set(leaves.values())}
    return {f"scans/{leaf}.json": lldp(hosts) for leaf, hosts in members.items()}


def labelled(leaves):
    return {"scans/all.txt": "".join(f"{host}: {lldp([leaf])}\n" for host, leaf in leaves.items())}


def write(clone, files):
    for path, text in files.items():
        clone.write(path, text)


@pytest.fixture
def start(fleet, tmp_path):
    """Pushes a reconciled cluster, and gives a second clone."""

    def push(files, **options):
        fleet.git("init", "--quiet", "--bare", "--initial-branch=main", str(tmp_path / "bare"))
        fleet.declare(discovery=[{"source": "lldp", **options}])
        (fleet.root / "clusters/demo/linked").symlink_to("../../scans")
        write(fleet, files)
        (fleet.root / "current").mkdir()
        for host in BEFORE:
            (fleet.root / f"current/{host}.json").symlink_to(f"../scans/{host}.json")
        commit_all(fleet)
        fleet.run("reconcile")
        fleet.git("remote", "add", "origin", str(tmp_path / "bare"))
        fleet.git("push", "--quiet", "origin", "main")
        return Clone(tmp_path / "bare", tmp_path / "person")

    return push


def publish(person, files, *flags):
    write(person, files)
    commit_all(person)
    assert person.report("reconcile", *flags)["commit"]
    person.git("push", "--quiet")


@pytest.mark.parametrize(
    ("scan", "options"),
    [
        (by_host, {"file": "../../scans/*.json"}),
        (by_host, {"file": "../../sca*/**/gpu-[0-9].json"}),
        (by_host, {"file": "linked/*.json"}),
        (by_switch, {"switchFile": "../../scans/*.json", "hosts": "gpu-*"}),
        (labelled, {"command": ["cat", "../../scans/all.txt"]}),
        (labelled, {"command": ["grep", "-rh", "lldp", "../../scans"]}),
        (by_host, {"file": "../../current/*.json"}),
    ],
    ids=["pattern", "deep pattern", "link", "switchFile", "command", "folder", "links to files"],
)
def test_a_move_is_not_pushed_back(fleet, start, scan, options):
    person = start(scan(BEFORE), **options)
    publish(person, scan(AFTER))
    assert fleet.report("reconcile", "--push")["commit"] is None
    assert tip(fleet) == person.git("rev-parse", "HEAD")
    assert fleet.paths()["gpu-1"] == fleet.paths()["gpu-8"]


def test_a_deleted_file_does_not_bring_its_host_back(fleet, start):
    person = start(by_host(BEFORE), file="../../scans/*.json")
    (person.root / "scans/gpu-1.json").unlink()
    publish(person, {}, "--forget", "gpu-1")
    assert fleet.report("reconcile", "--push")["commit"] is None
    assert "gpu-1" not in fleet.paths()


def test_a_move_that_arrives_during_the_run_is_kept(fleet, start, monkeypatch):
    person = start(by_host(BEFORE), file="../../scans/*.json")
    write(fleet, by_host({"gpu-9": "leaf-a"}))
    before_pushes(monkeypatch, lambda: publish(person, by_host(AFTER)))
    fleet.run("reconcile", "--push")
    paths = fleet.paths()
    assert (paths["gpu-1"], paths["gpu-9"]) == (paths["gpu-8"], paths["gpu-2"])


def test_only_a_file_that_is_read_stops_the_run_when_both_sides_changed_it(fleet, start):
    person = start(by_host(BEFORE) | {"scans/old/gpu-1.json": "{}"}, file="../../scans/*.json")
    publish(person, by_host(AFTER) | {"scans/old/gpu-1.json": "theirs"})
    fleet.write("scans/old/gpu-1.json", "ours")
    assert fleet.report("reconcile", "--push")["commit"] is None
    write(fleet, by_host({"gpu-1": "leaf-c"}))
    assert "scans/gpu-1.json was changed both here" in fleet.run("reconcile", "--push", status=1).stderr
