import itertools
import re

import pytest

from gitopsgen.discovery.cables import group_by_cables
from gitopsgen.discovery.context import Context
from gitopsgen.discovery.sources import infiniband
from gitopsgen.formats import hostlist
from gitopsgen.model.spec.sources.infiniband import InfinibandSource
from tests.support.fabric import partition
from tests.support.shared import shared


def sample(name):
    return shared(f"samples/infiniband/{name}")


def trees(name):
    """Reads a dump once. Gives its hosts, and a function from an inventory to its tree."""
    options = InfinibandSource(source="infiniband", file=[name])
    answer = infiniband.read(options, Context(None, sample(name).parent, ""))

    def tree(nodes):
        wanted = {node: node for node in nodes}
        return partition(group_by_cables(answer.cabling, wanted, options, {}, listed=True).paths)

    return answer.hosts, tree


def test_selene_has_25_units_in_4_pods(site):
    run = site.run(sample("selene-compute.txt"), ["luna-[0001-0560]"])
    assert (len(run.paths), run.counts) == (458, [25, 4, 1])
    assert run.tree[1] == partition({node: [(int(node[5:]) - 1) // 140] for node in run.paths})[0]


@pytest.mark.parametrize(
    ("numbers", "depth"),
    [(range(1, 21), 1), (range(1, 41), 2), (range(1, 141), 2), (range(121, 161), 3), (range(1, 561, 7), 3)],
)
def test_a_part_of_selene_keeps_its_groups_up_to_the_first_that_holds_it_all(numbers, depth):
    hosts, tree = trees("selene-compute.txt")
    part = hosts & {f"luna-{number:04}" for number in numbers}
    whole = tree(host for host in hosts if host.startswith("luna-"))
    assert tree(part) == [{group & part for group in tier if group & part} for tier in whole[:depth]]


def test_selenes_other_hosts_do_not_disturb_its_pods():
    hosts, tree = trees("selene-compute.txt")
    lunas = {host for host in hosts if host.startswith("luna-")}
    assert [{group & lunas for group in tier if group & lunas} for tier in tree(hosts)] == tree(lunas)


def test_selenes_storage_fabric_has_22_leaf_groups(site):
    assert site.run(sample("selene-storage.txt"), ["luna-[0001-0560]"]).counts[0] == 22


@pytest.mark.parametrize("count", [2, 3, 8])
def test_any_racks_of_gb200_are_one_group_each_under_one_root(count):
    hosts, tree = trees("gb200.txt")
    (racks,) = partition({host: [host[:3]] for host in hosts if "-dgx-" in host})
    assert (len(racks), sum(map(len, racks))) == (8, 119)
    for chosen in itertools.combinations(racks, count):
        nodes = frozenset().union(*chosen)
        assert tree(nodes) == [set(chosen), {nodes}]


@pytest.mark.parametrize("nodes", [None, ["stage[1-135]"], ["stage[1-135]", "tank[1-2]"]])
def test_a_spine_with_hosts_on_it_stays_a_spine(site, nodes):
    run = site.run(sample("hosts-on-spine.txt"), nodes)
    stages = {node: path for node, path in run.paths.items() if node.startswith("stage")}
    assert partition(stages) == partition({f"stage{n}": [(n - 1) // 24, "top"] for n in range(1, 136)})
    assert ("tank1" in run.paths) == (nodes is not None and len(nodes) == 2)
    assert len(run.tree[-1]) == 1


def test_x5_has_the_leaves_of_the_sites_slurm_file(site):
    lists = re.findall(r"Nodes=(\S+)", shared("samples/slurm/x5-with-cycles.conf").read_text())
    leaves = {frozenset(node for node in hostlist.expand(text) if not node.startswith("H-")) for text in lists}
    run = site.run(sample("x5.txt"), nameMap=sample("x5.map"))
    assert (len(run.paths), run.counts, run.tree[0]) == (86, [6, 1], leaves)


def test_two_switches_with_no_spine_hold_each_host_once(site):
    run = site.run(sample("two-switch-lab.txt"))
    assert sorted(run.paths) == ["r-dcs96", *hostlist.expand("r-dmz-ufm[128,131,134,137]")]
    assert len(run.tree[-1]) == 1
