"""The layouts are those that sinfo and scontrol 22.05 print."""

import os

import pytest

from gitopsgen.discovery.context import Reply
from gitopsgen.discovery.inventories.slurm import _add, _Listing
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
    "scontrol -o": "PartitionName=all AllocNodes=ALL Nodes=n[1-3] TotalNodes=3\n"
    "PartitionName=empty Nodes=(null) TotalNodes=0\n",
    "scontrol": "".join(
        f"NodeName=n{number} CoresPerSocket=1\n   CPUTot=1\n   Partitions=all \n   Reason=see NodeName=n9\n\n"
        for number in (1, 2, 3)
    ),
}


def listed(text):
    _add(Reply("sinfo", text), listing := _Listing())
    return {(partition, node) for partition, nodes in listing.partitions.items() for node in nodes}


@pytest.mark.parametrize("form", FORMS)
def test_each_usual_form_of_sinfo_gives_the_same_nodes(form):
    assert listed(FORMS[form]) == {("all", "n1"), ("all", "n2"), ("all", "n3")}


@pytest.mark.parametrize(
    "text",
    [
        "kite01, kite02\nkite03, kite04\n",
        "Hostname\nkite01\nkite02\nkite03\nkite04\n",
        'Host name;\n"kite01";"kite02";\n;;\nkite03 ; kite04\n',
        "nodes:\n  - kite[01-02]  # rack 1\n  - kite03,\n  - kite04\n",
        "kite01\n  kite02\n\tkite03\nkite04\n",
        "NODELIST\nkite01, kite02, kite[03, 04]\n",
    ],
)
def test_a_typed_list_gives_all_its_names_and_no_other(text):
    assert listed(text) == {("", f"kite0{number}") for number in range(1, 5)}


@pytest.mark.parametrize("text", ["gpu[01-02] gpu2\n", "gpu01 gpu2\ngpu02 gpu2\n", "gpu[01-02] nodes\n"])
def test_a_partition_may_be_named_much_like_its_nodes(text):
    assert listed(text) == {(text.split()[1], "gpu01"), (text.split()[1], "gpu02")}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("NODELIST            PARTITION\na-very-long-node-namall\n", "sinfo:2: .* overran its column"),
        ("PARTITION AVAIL TIMELIMIT NODES STATE NODELIST\nall up infinite 3 idle n[1-2]", "2 of 3 nodes"),
        ("REASON USER TIMESTAMP NODELIST\nbad root 2026-12-25T21:10:10 n4\n", "only the nodes that are out"),
        ("NODELIST,PARTITION\nn1,all\n", "by spaces or by"),
        ("batch n[1-3]\n", "nodes must come before the partition"),
        ("kite01 kite02\nkite03 kite04\n", 'sinfo:1: cannot tell whether "kite02" is a node'),
        ("n[1-8]\nn9\tn10\n", 'sinfo:2: cannot tell whether "n10"'),
        ("NODELIST\nkite01 kite02 kite03\n", "Part names by commas"),
        ("Hostname,Rack\nkite01,r1\n", 'sinfo:1: "Hostname,Rack" looks like a title'),
        ("Inventory\nHostname\nkite01\n", 'sinfo:1: "Inventory" looks like a title'),
        ("kite01\nkite02,kite03>\n", 'sinfo:2: "kite03>" is not a node name'),
        ("kite01,gpu\nkite02,gpu\n", '"gpu" ends several lines'),
        ("NodeName=n[1-3] CPUs=8\n", "a line of slurm.conf"),
        ("n[1-3] all\nNodeName=n4 CPUTot=1\n", "sinfo:1: this is not scontrol's record"),
        ("n[1-3 all\n", "sinfo:1: the brackets"),
        ("slurm_load_partitions: Unable to contact slurm controller\n", "cannot tell which column"),
    ],
)
def test_output_that_would_lose_or_invent_nodes_is_refused(text, cause):
    with pytest.raises(DiscoveryError, match=cause):
        listed(text)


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


def test_a_second_word_that_nothing_shows_to_be_a_partition_is_reported(fleet):
    declare(fleet, "n1 login\nn2 store\n")
    (finding,) = fleet.report("reconcile")["findings"]
    assert "for partitions, not nodes: login,store" in finding["message"]


def test_sinfo_with_no_scontrol_beside_it_still_answers_and_the_run_says_what_it_hides(fleet, tmp_path, monkeypatch):
    (tmp_path / "sinfo").write_text("#!/bin/sh\necho 'n[1-2] gpu'\n")
    (tmp_path / "sinfo").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    declare(fleet, "", command=None)
    (finding,) = fleet.report("reconcile")["findings"]
    assert "may lack FUTURE nodes" in finding["message"]
    assert set(fleet.paths()) == {"n1", "n2"}
