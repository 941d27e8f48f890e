import pytest

from gitopsgen.formats import slurm_topology
from tests.support.fabric import partition
from tests.support.racks import reconciled, slurm_paths
from tests.support.shared import shared
from tests.support.slurm_files import blocks, sizes, topologies


def sample(path):
    return shared(f"samples/{path}").read_text()


def contents(topology):
    return [(unit.name, sorted(unit.nodes)) for unit in topology.units]


def test_nvl72_has_four_blocks(fleet):
    reconciled(fleet, blocks(), sample("models/nvl72.yaml"))
    assert (sizes(fleet), len(topologies(fleet)["default"].units)) == ((18, 36, 72), 4)


def test_each_irregular_domain_has_its_own_run_of_sixteen(fleet):
    reconciled(fleet, blocks(), sample("models/dual-xclr-irregular.yaml"))
    units, places = topologies(fleet)["default"].units, fleet.topology().places
    assert (sizes(fleet), len(units), sum(not unit.nodes for unit in units)) == ((9, 144), 32, 3)
    first, second = ({places[n].domain for unit in run for n in unit.nodes} for run in (units[:16], units[16:]))
    assert len(first) == len(second) == 1
    assert first != second


def test_the_large_model_has_topographs_blocks_in_its_order(fleet):
    rule = {"nodeNameRegexp": "^srv([0-9]{2})", "format": "rack${1}"}
    reconciled(fleet, blocks(blockSizes=[8, 16, 32], blockName=rule), sample("models/large.yaml"))
    theirs = slurm_topology.parse_conf(sample("slurm/large-block.conf"), "theirs")
    assert (contents(topologies(fleet)["default"]), sizes(fleet)) == (contents(theirs), theirs.block_sizes)


def test_the_large_model_has_topographs_tree_under_its_own_names(fleet):
    reconciled(fleet, {"slurm": {}}, sample("models/large.yaml"))
    text = sample("slurm/large-tree.conf")
    names = dict(line[2:].split("=") for line in text.splitlines() if line.startswith("# "))
    theirs = slurm_topology.parse_conf(text, "theirs").units
    assert {unit.name: {*unit.nodes, *unit.children} for unit in topologies(fleet)["default"].units} == {
        names[unit.name]: {*unit.nodes, *map(names.get, unit.children)} for unit in theirs
    }


@pytest.mark.parametrize("name", ["small-tree", "medium", "nvl72"])
def test_the_tree_of_a_model_has_the_groups_of_the_lock(fleet, name):
    reconciled(fleet, {"slurm": {}}, sample(f"models/{name}.yaml"))
    assert partition(slurm_paths(fleet)) == partition(fleet.paths()) != []


def test_adopted_uuid_blocks_stay_whole_and_in_order(fleet):
    fleet.declare(outputs=blocks())
    fleet.run("adopt", "demo", shared("samples/slurm/uuid-blocks.conf"))
    theirs = slurm_topology.parse_conf(sample("slurm/uuid-blocks.conf"), "theirs")
    assert (contents(topologies(fleet)["default"]), sizes(fleet)) == (contents(theirs), (1,))
