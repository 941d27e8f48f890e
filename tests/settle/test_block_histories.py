from hypothesis import given, settings
from hypothesis import strategies as st

from gitopsgen.model.lock import Lock, LockedNode
from gitopsgen.model.lock_file import dump_lock, parse_lock
from gitopsgen.model.spec.outputs.slurm import SlurmOutput
from gitopsgen.model.topology import Topology
from gitopsgen.outputs.slurm_files import _blocks
from gitopsgen.settle.blocks import settle_blocks

# The names are chosen to collide: with each other, with a split domain's parts, and with padding.
RACKS = [
    *((domain, None) for domain in ("a", "a-2", "b", "padding-2")),
    *(("d", sub_domain) for sub_domain in ("a", "x", "y")),
    *(("e", sub_domain) for sub_domain in ("v", "v-2", "w")),
]
STEPS = st.tuples(st.dictionaries(st.sampled_from(RACKS), st.integers(1, 9), min_size=1), st.booleans())


def topology_of(counts):
    nodes = {
        f"r{RACKS.index(rack)}n{number}": LockedNode(None, *rack, shard=0)
        for rack, count in counts.items()
        for number in range(count)
    }
    return Topology.from_lock(Lock(nodes=nodes))


@settings(max_examples=150)
@given(st.sampled_from([[], [2], [2, 4], [2, 16], [3, 6, 12]]), st.lists(STEPS, min_size=2, max_size=5))
def test_no_history_moves_or_renames_a_block_or_loses_a_node(sizes, history):
    options = SlurmOutput.model_validate({"plugin": "topology/block", "blockSizes": sizes})

    def settle(topology, approved, old, drop):
        return settle_blocks(
            options.wanted[0], topology, approved, old, None, "", drop_retired=drop, may_be_empty=False
        )

    old, approved = None, Topology.from_lock(Lock())
    for counts, drop in history:
        topology = topology_of(counts)
        layout = settle(topology, approved, old, drop)
        assert settle(topology, topology, layout, False) == layout
        stored = Lock(slurm={"slurm/default": layout})
        assert parse_lock(dump_lock(stored), "lock") == stored

        units = _blocks(layout, topology.places, options, topology)
        assert sorted(node for unit in units for node in unit.nodes) == sorted(topology.places)
        assert len({unit.name for unit in units}) == len(units)
        assert all(len({topology.places[node] for node in unit.nodes}) <= 1 for unit in units)
        if len(layout.block_sizes) == 1:
            assert sum(bool(unit.nodes) for unit in units) == len(counts)
        assert old is None or layout.block_sizes == old.block_sizes
        for index, slot in enumerate(old.slots if old else ()):
            if slot.name and (not drop or (slot.domain, slot.sub_domain) in counts):
                now = layout.slots[index]
                assert (now.name, now.domain, now.sub_domain) == (slot.name, slot.domain, slot.sub_domain)
        old, approved = layout, topology
