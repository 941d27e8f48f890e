from collections import Counter
from dataclasses import replace

from gitopsgen.model.lock import Lock, LockedGroup, LockedNode
from gitopsgen.model.topology import Topology
from gitopsgen.settle.shards import assign_shards

NOTHING = Topology.from_lock(Lock())


def racks(count, size, prefix="r"):
    return {f"{prefix}{rack}-n{node}": f"{prefix}{rack}" for rack in range(count) for node in range(size)}


def sharded(homes, approved=NOTHING, **more):
    """Each rack is a group and a domain."""
    nodes = {node: LockedNode(rack, f"nvl-{rack}") for node, rack in homes.items()}
    lock = Lock(dict.fromkeys(homes.values(), LockedGroup(0)), nodes)
    return Topology.from_lock(assign_shards(Topology.from_lock(replace(lock, **more)), approved))


def assignment(topology):
    nodes = {node: topology.shard(node) for node in topology.places}
    return nodes | {group.key: topology.group_shard(group.key) for group in topology.every_group}


def sizes(topology):
    return sorted(Counter(assignment(topology).values()).values(), reverse=True)


def test_a_shard_holds_about_a_thousand_objects_and_whole_racks():
    topology = sharded(racks(330, 18))
    assert sizes(topology) == [1100] * 6
    assert all(len(set(map(topology.shard, group.nodes))) == 1 for group in topology.groups.values())


def test_a_rack_larger_than_a_shard_is_split():
    assert sizes(sharded(racks(1, 2500))) == [1002, 1000, 500]


def test_no_shard_passes_two_thousand_objects_as_racks_of_one_node_fill_up():
    topology = NOTHING
    for size in (1, 2, 3):
        before, topology = assignment(topology), sharded(racks(1000, size), topology)
        assert sizes(topology)[0] <= 2000
        assert assignment(topology).items() >= before.items()


def test_nothing_changes_shard_when_nodes_come_go_and_move():
    homes = racks(120, 18)
    before = sharded(homes)
    homes = {node: rack for node, rack in homes.items() if rack != "r1"} | racks(9, 18, "a") | {"r0-n0": "r119"}
    old, new = assignment(before), assignment(sharded(homes, before))
    assert old["r0-n0"] != old["r119-n0"]
    assert [key for key in old if new.get(key, old[key]) != old[key]] == []


def test_a_late_node_joins_its_rack_in_a_full_shard():
    before = sharded(racks(2, 1000))
    assert sharded(racks(2, 1000) | {"late": "r0"}, before).shard("late") == 0


def test_a_released_node_comes_back_to_its_shard():
    gone = sharded(racks(1, 1000), sharded(racks(1, 1001)), released={"r0-n1000": 1})
    assert sharded(racks(1, 1001), gone).shard("r0-n1000") == 1


def test_an_emptied_shard_stays():
    assert sharded(racks(1, 1000), sharded(racks(2, 1000))).lock.shards == 2
