"""Spreads objects over Applications. Nothing changes shard, or one Application would prune what another applied."""

from collections import Counter, defaultdict
from dataclasses import replace

from gitopsgen.model.lock import Lock, LockedNode
from gitopsgen.model.topology import Topology

NODES_PER_SHARD = 1000
# A late node may follow its rack into a full shard, up to here. With the groups that stays under 2,000 objects.
MAX_NODES_PER_SHARD = 1250
GROUPS_PER_SHARD = 600


def assign_shards(topology: Topology, approved: Topology) -> Lock:
    before, lock = approved.lock, topology.lock
    had = before.released | {node: locked.shard for node, locked in before.nodes.items() if locked.shard is not None}
    shards = {node: had[node] for node in (*lock.nodes, *lock.released) if node in had}
    load = Counter(shards.values())
    racks = defaultdict(list)
    for node, place in topology.places.items():
        racks[place.home].append(node)
    for members in racks.values():
        new = [node for node in members if node not in shards]
        home = next((shards[node] for node in members if node in shards), None)
        for start in range(0, len(new), NODES_PER_SHARD):
            batch = new[start : start + NODES_PER_SHARD]
            if home is None or load[home] + len(batch) > MAX_NODES_PER_SHARD:
                home = _with_room(load, len(batch), NODES_PER_SHARD)
            shards |= dict.fromkeys(batch, home)
            load[home] += len(batch)

    old = {group.key: approved.group_shard(group.key) for group in approved.every_group}
    group_shards = {group.key: old[group.key] for group in topology.every_group if group.key in old}
    group_load = Counter(group_shards.values())
    for group in topology.every_group:
        if group.key not in group_shards:
            # Beside its nodes, so that the groups of a large cluster do not all swell the first shards.
            beside = shards[group.nodes[0]]
            shard = beside if group_load[beside] < GROUPS_PER_SHARD else _with_room(group_load, 1, GROUPS_PER_SHARD)
            group_shards[group.key] = shard
            group_load[shard] += 1

    return replace(
        lock,
        nodes={node: _in_shard(locked, shards.get(node)) for node, locked in lock.nodes.items()},
        # A shard that has emptied stays, so that its Application is there to prune the last objects.
        shards=max([before.shards - 1, *load, *group_load]) + 1,
        group_shards={key: shard for key, shard in group_shards.items() if shard},
    )


def _in_shard(node: LockedNode, shard: int | None) -> LockedNode:
    return node if node.shard == shard else replace(node, shard=shard)


def _with_room(load: Counter[int], wanted: int, limit: int) -> int:
    return next(shard for shard in range(len(load) + 1) if load[shard] + wanted <= limit)
