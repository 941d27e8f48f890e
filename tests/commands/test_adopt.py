import pytest

from tests.support.fabric import fat_tree

SITE = "SwitchName=east Nodes=gpu-[{}]\nSwitchName=west Nodes=gpu-[{}]\nSwitchName=hall Switches=east,west\n"


@pytest.fixture
def adopt(fleet, tmp_path):
    """The fabric has gpu-[001-004] in one unit and gpu-[005-008] in the other."""
    fleet.declare()
    fleet.put("dump.txt", fat_tree(units=2, hosts=4, rails=2).dump())

    def run(east, west, *flags, status=0):
        (tmp_path / "topology.conf").write_text(SITE.format(east, west))
        return fleet.run("adopt", "demo", tmp_path / "topology.conf", *flags, status=status)

    return run


def test_the_sites_names_outlast_discovery(fleet, adopt):
    adopt("001-004", "005-008")
    assert fleet.commits() == 0
    fleet.run("reconcile")
    assert set(fleet.paths().values()) == {("east", "hall"), ("west", "hall")}


def test_the_next_plan_lists_where_file_and_fabric_disagree(fleet, adopt):
    adopt("001-003", "004-007,099")
    lines = [line.split() for line in fleet.run("plan").stdout.splitlines()]
    assert ["~", "gpu-004", "west", "->", "east"] in lines
    assert {("+", "gpu-008"), ("held", "gpu-099")} <= {tuple(line[:2]) for line in lines}


def test_nodes_of_the_file_that_the_inventory_lacks_are_reported(fleet, adopt):
    fleet.declare(inventory={"source": "list", "nodes": "gpu-[001-008]"})
    said = adopt("001-004", "005-008,099").output
    assert "gpu-099" in said and "not in the inventory" in said
    assert "gpu-099" not in fleet.paths()


def test_an_existing_lock_gives_way_only_to_replace(fleet, adopt):
    fleet.run("reconcile")
    before = fleet.state()
    assert "--replace" in adopt("001-004", "005-008", status=1).stderr
    adopt("004-001", "005-008", "--replace", status=1)
    assert fleet.state() == before
    adopt("001-004", "005-008", "--replace")
    fleet.run("reconcile")
    assert fleet.paths()["gpu-001"] == ("east", "hall")
    assert "SwitchName=east" in fleet.git("show", "HEAD:clusters/demo/rendered/slurm/topology.conf")


def test_a_file_of_another_cluster_is_refused(fleet, adopt):
    fleet.declare(inventory={"source": "list", "nodes": "gpu-[001-008]"})
    said = adopt("101-104", "105-108", status=1).stderr
    assert "topology.conf: none of its nodes" in said
    assert fleet.state() == ("", {})
