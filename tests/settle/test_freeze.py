import json
import random

import pytest

from gitopsgen.declaration import parse_cluster
from gitopsgen.model.lock import Lock
from gitopsgen.model.lock_file import dump_lock, parse_lock
from gitopsgen.model.observation import Observation, SeenDomain, SeenPath
from gitopsgen.model.topology import Topology
from gitopsgen.settle import Forget, settle
from tests.settle.site import findings, places, reconcile, show
from tests.support.fabric import fat_tree

SITE = {"a[1-4]": "l1/p1/core", "b[1-4]": "l2/p1/core", "c[1-4]": "l3/p2/core"}
RECABLED = {"a[1-3]": "l1/p1/core", "a4,b[1-4]": "l2/p1/core", "c[1-5]": "l3/p2/core"}
EVERYTHING = [{"reason": "ticket 7"}]


def test_a_reverted_commit_stays_reverted_until_the_freeze_is_lifted(fleet):
    reconcile(fleet, SITE)
    reconcile(fleet, RECABLED)
    fleet.git("revert", "--no-edit", "HEAD")
    state = fleet.state()
    report = reconcile(fleet, RECABLED, freeze=EVERYTHING)
    assert (fleet.state(), report["nodes"]["frozen"], report["nodes"]["held"]) == (state, ["a4", "c5"], [])
    for command in (["plan"], ["plan", "--format", "markdown"], ["reconcile"], ["health"]):
        text = fleet.run(*command).stdout
        assert '"ticket 7"' in text
        assert "a4 would move from l1 to l2; c5 would be added to l3" in text
    fleet.run("render", "--check")
    assert reconcile(fleet, RECABLED)["nodes"]["moved"] == ["a4"]


def test_health_goes_on_under_a_freeze(fleet):
    fleet.put("dump.txt", fat_tree(units=2).dump())
    fleet.declare()
    fleet.run("reconcile")
    links = fleet.report("health")["links"]
    fleet.put("dump.txt", fat_tree(units=3).dump())
    fleet.declare(freeze=EVERYTHING)
    report = fleet.report("reconcile")
    assert (report["changed"], report["health"]["judged"]) == (False, True)
    assert report["health"]["links"] > links


def test_other_nodes_go_on_changing(fleet):
    reconcile(fleet, SITE)
    report = reconcile(fleet, RECABLED, freeze={"nodes": "a*", "reason": "x"})
    assert (report["nodes"]["frozen"], report["nodes"]["moved"], report["nodes"]["added"]) == (["a4"], [], ["c5"])


def test_neighbours_cannot_take_a_frozen_nodes_group_to_another_parent(fleet):
    reconcile(fleet, SITE)
    moved = {"a[1-4]": "l1/p2/core", "b[1-5]": "l2/p1/core", "c[1-4]": "l3/p2/core"}
    report = reconcile(fleet, moved, freeze=[{"nodes": "a1", "reason": "x"}])
    assert [nodes for nodes, _ in findings(report, "frozen")] == [["a1"], ["a2", "a3", "a4"]]
    assert (report["nodes"]["moved"], report["nodes"]["added"]) == ([], ["b5"])


def test_a_frozen_node_is_not_forgotten_but_an_override_still_applies(fleet):
    reconcile(fleet, SITE)
    overrides = [{"nodes": "b1", "group": "l1", "reason": "x"}]
    less = {"a[1-3]": "l1/p1/core", "b[1-4]": "l2/p1/core", "c[1-4]": "l3/p2/core"}
    report = reconcile(fleet, less, flags=["--forget", "a4"], freeze=EVERYTHING, overrides=overrides)
    assert "a4 would be removed" in findings(report, "frozen")[0][1]
    assert places(fleet)["a[1-4],b1"] == "l1/p1/core"


def test_a_freeze_that_keeps_nothing_back_or_names_no_node_says_so(fleet):
    assert "no topology is approved yet" in findings(reconcile(fleet, SITE, freeze=EVERYTHING), "freeze")[0][1]
    report = reconcile(fleet, SITE, freeze=[{"nodes": "a1,z1,y*", "reason": "x"}])
    assert "nothing is being kept back" in findings(report, "frozen")[0][1]
    (_, pattern), (unknown, _) = findings(report, "freeze")
    assert (pattern.endswith("y* matches no node"), unknown) == (True, ["z1"])


def test_a_frozen_node_stays_in_its_partitions_topology(fleet):
    outputs = {"slurm": {"topologies": {"main": {"partition": "gpu"}}}}
    spec = {"inventory": {"source": "slurm", "file": "sinfo.txt"}, "outputs": outputs}
    fleet.put("sinfo.txt", "NODELIST PARTITION\na[1-4],b[1-4] gpu\nc[1-4] cpu\n")
    reconcile(fleet, SITE, **spec)
    fleet.put("sinfo.txt", "NODELIST PARTITION\na[1-3],b[1-4] gpu\na4,c[1-4] cpu\n")
    report = reconcile(fleet, SITE, freeze=EVERYTHING, **spec)
    assert (report["changed"], report["nodes"]["frozen"]) == (False, ["a4"])


@pytest.mark.parametrize(
    ("freeze", "cause"),
    [(True, "needs a reason"), ([{"nodes": "a1"}], '"reason"'), ([{"nodes": [], "reason": "x"}], '"nodes" is empty')],
)
def test_an_unclear_freeze_is_refused(fleet, freeze, cause):
    show(fleet, SITE, freeze=freeze)
    assert cause in fleet.run("validate", status=1).stderr


def random_observation(chance):
    depth, parents = chance.choice([2, 2, 2, 3]), {leaf: f"p{chance.randrange(2)}" for leaf in range(4)}
    leaves = {f"n{n}": n // 4 if chance.random() < 0.8 else chance.randrange(4) for n in range(16)}
    leaves = {node: leaf for node, leaf in leaves.items() if chance.random() < 0.85}
    paths = {node: SeenPath(0, (f"l{leaf}", parents[leaf], "core")[:depth]) for node, leaf in leaves.items()}
    domains = {node: SeenDomain(f"d{leaf}") for node, leaf in leaves.items() if chance.random() < 0.5}
    return Observation(paths, domains, listed=tuple(leaves))


@pytest.mark.parametrize("seed", range(60))
def test_frozen_nodes_never_change_whatever_is_seen(seed):
    chance = random.Random(seed)
    nodes = [f"n{n}" for n in chance.sample(range(16), chance.choice([1, 4, 16]))]
    spec = {
        "inventory": {"elastic": chance.choice([False, "n1?"])},
        "discovery": [{"source": "model", "file": "model.yaml"}],
        "domains": {"from": chance.choice(["sources", "tier-0"])},
        "freeze": [{"nodes": nodes, "reason": "x"}],
        "outputs": {"slurm": {}},
    }
    declaration = {"apiVersion": "gitopsgen/v1", "kind": "Cluster", "metadata": {"name": "a"}, "spec": spec}
    cluster = parse_cluster(json.dumps(declaration, indent=1), "a")
    first = approved = settle(cluster, Topology.from_lock(Lock()), random_observation(chance), Forget()).topology
    for _ in range(4):
        settled = settle(cluster, approved, random_observation(chance), Forget(missing=chance.random() < 0.3))
        text = dump_lock(settled.topology.lock)
        approved = Topology.from_lock(parse_lock(text, "lock"))
        assert [approved.discovered.get(node) for node in nodes] == [first.discovered.get(node) for node in nodes]
        assert dump_lock(settle(cluster, approved, None, Forget()).topology.lock) == text


def test_a_listed_node_that_a_freeze_keeps_out_is_not_said_to_lack_a_source(fleet):
    inventory = {"nodes": "a[1-5],b[1-4],c[1-5]"}
    reconcile(fleet, SITE, inventory=inventory)
    show(fleet, RECABLED, inventory=inventory, freeze=EVERYTHING)
    text = fleet.run("plan").stdout
    assert "c5 would be added to l3" in text
    assert [line.split()[1] for line in text.splitlines() if "no source gives a place" in line] == ["a5"]
