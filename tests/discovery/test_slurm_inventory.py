"""The layouts are those that sinfo 22.05 prints."""

import pytest

from gitopsgen.discovery.context import Reply
from gitopsgen.discovery.slurm_inventory import _rows
from gitopsgen.errors import DiscoveryError

DEFAULT = "all*   up infinite 1 drain n3\nall*   up infinite 2  idle n[1-2]\nempty  up infinite 0   n/a \n"
SUMMARY = "all*  up infinite 0/2/1/3 n[1-3]\nempty up infinite 0/0/0/0 \n"
LONG = "".join(f"n{number} 1 all* drained 1 1:1:1 1 0 1 (null) bad cable here\n" for number in (1, 2, 3))
DATE = "Fri Dec 25 21:10:10 2026\n"
FORMS = {
    "default": "PARTITION AVAIL TIMELIMIT NODES STATE NODELIST\n" + DEFAULT,
    "-h": DEFAULT,
    "-s": "PARTITION AVAIL TIMELIMIT NODES(A/I/O/T) NODELIST\n" + SUMMARY,
    "-sh": SUMMARY,
    "-Nh": "n1 1 all* idle\nn2 1 all* idle\nn3 1 all* drain\n",
    "-Nl": DATE + "NODELIST NODES PARTITION STATE CPUS S:C:T MEMORY TMP_DISK WEIGHT AVAIL_FE REASON\n" + LONG,
    "-Nlh": LONG,
    "%N %R": "NODELIST PARTITION\nn[1-3] all\n empty\n",
    "-h %N %R": "n[1-3] all\n empty\n",
    "%P %N": "PARTITION NODELIST\nall* n[1-3]\nempty \n",
    "%P %E %N": "PARTITION REASON NODELIST\nall* bad cable here n3\nall* none n[1-2]\n",
    "bars": "REASON |HOSTNAMES|PARTITION \nbad cable |n1|all*\nnone |n2|all*\n|n3|all*\nnone ||empty\n",
    "state flags": "NODELIST|PARTITION|STATE\nn[1-2]|all|idle#\nn3|all|idle$\n",
    "two outputs": "CLUSTER: a\nNODELIST PARTITION\nn[1-2] all\nCLUSTER: b\nNODELIST PARTITION\nn3 all\n",
    "pasted": "me@head:~$ sinfo -o '%N %R'\n    NODELIST PARTITION\n    n[1-3] all\n     empty\nme@head:~$ ",
}


@pytest.mark.parametrize("form", FORMS)
def test_each_usual_form_of_sinfo_gives_the_same_nodes(form):
    members = {(partition, node) for partition, nodes in _rows(Reply("sinfo", FORMS[form])) for node in nodes}
    assert members == {("all", "n1"), ("all", "n2"), ("all", "n3")}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("NODELIST            PARTITION\na-very-long-node-namall\n", "sinfo:2: .* overran its column"),
        ("PARTITION AVAIL TIMELIMIT NODES STATE NODELIST\nall up infinite 3 idle n[1-2]", "2 of 3 nodes"),
        ("REASON USER TIMESTAMP NODELIST\nbad root 2026-12-25T21:10:10 n4\n", "only the nodes that are out"),
        ("NODELIST,PARTITION\nn1,all\n", "by spaces or by"),
        ("batch n[1-3]\n", "nodes must come before the partition"),
        ("n[1-3 all\n", "sinfo:1: the brackets"),
        ("slurm_load_partitions: Unable to contact slurm controller\n", "cannot tell which column"),
    ],
)
def test_output_that_would_lose_or_invent_nodes_is_refused(text, cause):
    with pytest.raises(DiscoveryError, match=cause):
        list(_rows(Reply("sinfo", text)))


def declare(fleet, sinfo, **options):
    fleet.put("sinfo.txt", sinfo)
    fleet.put("topology.conf", "SwitchName=leaf Nodes=n[1-9]\n")
    inventory = {"source": "slurm", "command": ["cat", "sinfo.txt"], **options}
    fleet.declare(inventory=inventory, discovery=[{"source": "slurm", "file": "topology.conf"}])


def test_only_the_chosen_partitions_nodes_are_placed(fleet):
    declare(fleet, "n[1-2] gpu\nn[2-4] cpu\n", partitions="gpu")
    fleet.run("reconcile")
    assert set(fleet.paths()) == {"n1", "n2"}


@pytest.mark.parametrize(
    ("sinfo", "options", "cause"),
    [("n1 gpu\n", {"partitions": "gpus"}, 'did you mean "gpu"'), ("NODELIST PARTITION\n", {}, "lists no node")],
)
def test_an_inventory_that_selects_nothing_fails(fleet, sinfo, options, cause):
    declare(fleet, sinfo, **options)
    assert cause in fleet.run("reconcile", status=1).stderr
