import pytest

from gitopsgen.formats import hostlist
from tests.support.fabric import partition
from tests.support.shared import shared

TREE = {"n1": ("l1", "top"), "n2": ("l1", "top"), "n3": ("l2", "top"), "n4": ("l2", "top")}
LEAVES = "SwitchName=l1 Nodes=n[1-2]\nSwitchName=l2 Nodes=n[3-4]\n"
CONF = LEAVES + "SwitchName=top Switches=l[1-2]\n"
YAML = """\
- topology: racks
  block: {block_sizes: [2], blocks: [{block: 007, nodes: "n[1-2]"}, {block: spare}]}
- topology: fabric
  cluster_default: true
  tree:
    switches:
      - {switch: top, children: "l[1-2]"}
      - {switch: l1, nodes: "n[1-2]"}
      - {switch: l2, nodes: "n[3-4]"}
- {topology: none, flat: true}
"""
# As Slurm 22.05 prints it.
SCONTROL = """\
SwitchName=l1 Level=0 LinkSpeed=1 Nodes=n[1-2]
SwitchName=l2 Level=0 LinkSpeed=3 Nodes=n[3-4]
SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-4] Switches=l[1-2]
"""
FORMS = {
    "conf": CONF,
    "lower case": CONF.lower(),
    "by hand": '# row 4\n  SwitchName = l1\tNodes="n1,n2" LinkSpeed=9# old\nSwitchName=l2 \\\n Nodes=n3, \\ # rear\n'
    "   n4\n\nSwitchName=top Switches=l1,l2",
    "windows": "\ufeff" + CONF.replace("\n", "\r\n"),
    "yaml": YAML,
    "scontrol": SCONTROL,
    "pasted by root": f"bash-5.1# scontrol show topology\n{SCONTROL}bash-5.1# ",
    "our own output": CONF + "SwitchName=no-topology Nodes=n9\n",
}


def read(fleet, text, status=0, **options):
    fleet.put("site", text)
    fleet.declare(discovery=[{"source": "slurm", "file": "site", **options}], outputs={"graph": {}})
    return fleet.run("reconcile", status=status)


def domains(fleet):
    return {node: place.domain for node, place in fleet.topology().places.items() if place.domain}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_sites_tree_under_its_names(fleet, form):
    read(fleet, FORMS[form])
    assert fleet.paths() == TREE


def test_blocks_become_domains_and_a_topology_can_be_chosen(fleet):
    assert 'did you mean "racks"' in read(fleet, YAML, status=1, topology="rack").stderr
    read(fleet, YAML, topology="racks")
    assert (domains(fleet), fleet.paths()) == ({"n1": "007", "n2": "007"}, {"n1": (), "n2": ()})


def test_scontrols_aggregated_blocks_are_no_domains(fleet):
    blocks = "BlockName=a BlockIndex=0 Nodes=n1 BlockSize=1\nBlockName=b BlockIndex=1 Nodes=(null) BlockSize=1\n"
    read(fleet, blocks + "AggregatedBlock=a,b BlockIndex=2 Nodes=n1 BlockSize=2\n")
    assert domains(fleet) == {"n1": "a"}


def test_spines_over_the_same_leaves_are_one_group(fleet):
    read(fleet, LEAVES + "SwitchName=s1 Switches=l[1-2]\nSwitchName=s2 Switches=l[1-2]\n")
    assert partition(fleet.paths()) == partition(TREE)
    assert {path[0] for path in fleet.paths().values()} == {"l1", "l2"}


def lines(**switches):
    kinds = {name: "Nodes" if listed.startswith("kite") else "Switches" for name, listed in switches.items()}
    return "".join(f"SwitchName={name} {kinds[name]}={listed}\n" for name, listed in switches.items())


def findings(fleet):
    return {finding["kind"]: finding["message"] for finding in fleet.report("plan")["findings"]}


TWO = {"ib1": "kite[01-04]", "ib2": "kite[05-08]"}
FOUR = TWO | {"ib3": "kite[09-12]", "ib4": "kite[13-16]"}
PODS = {"pod1": "ib[1-2]", "pod2": "ib[3-4]"}


@pytest.mark.parametrize(
    ("switches", "first", "last"),
    [
        (TWO | {"all": "kite[01-08]"}, "ib1 all", "ib2 all"),
        (TWO | {"all": "kite[01-08]", "eth": "kite[01-08]"}, "ib1 all", "ib2 all"),
        (TWO | {"all": "kite[01-08]", "top": "ib[1-2]"}, "ib1 top", "ib2 top"),
        ({"ib1": "kite[01-07]", "ib2": "kite08", "all": "kite[01-08]"}, "ib1 all", "ib2 all"),
        (FOUR | {"east": "kite[01-08]", "west": "kite[09-16]", "top": "ib[1-4]"}, "ib1 top", "ib4 top"),
        (FOUR | PODS | {"all": "kite[01-16]"}, "ib1 pod1 all", "ib4 pod2 all"),
        (FOUR | PODS | {"top": "ib[1-4]"}, "ib1 pod1 top", "ib4 pod2 top"),
        (FOUR | PODS | {"top": "ib[1-4],pod[1-2]"}, "ib1 pod1 top", "ib4 pod2 top"),
        (FOUR | PODS | {"top": "ib[1-4]", "top2": "ib[1-4]"}, "ib1 pod1 top", "ib4 pod2 top"),
    ],
    ids=str,
)
def test_a_switch_that_spans_whole_groups_leaves_them_whole_and_still_joins_them(fleet, switches, first, last):
    read(fleet, lines(**switches))
    paths = fleet.paths()
    assert (paths["kite01"], paths[max(paths)]) == (tuple(first.split()), tuple(last.split()))
    for leaf in (name for name in switches if name.startswith("ib")):
        assert [node for node in paths if paths[node][0] == leaf] == list(hostlist.expand(switches[leaf]))
    fleet.run("reconcile")
    assert fleet.commits() == 1


def test_nodes_that_only_the_catch_all_lists_get_a_group_under_the_same_top(fleet):
    read(fleet, lines(**TWO, all="kite[01-12]"))
    leaves, tops = partition(fleet.paths())
    assert (sorted(map(len, leaves)), len(tops)) == ([4, 4, 4], 1)


def test_the_option_that_a_finding_advises_is_one_that_this_source_takes(fleet):
    text = lines(**TWO, all="kite[01-08]", top="ib[1-2]")
    read(fleet, text)
    assert findings(fleet)["other-rail"].endswith(
        'do not count: all. If that is storage or management, set "excludeSwitches"'
    )
    read(fleet, text, excludeSwitches="AL*")
    assert (findings(fleet), fleet.paths()["kite08"]) == ({}, ("ib2", "top"))


@pytest.mark.parametrize(
    ("switches", "lost"),
    [
        ({"pod1": "ib[1-2]", "top": "ib[1-4]"}, "pod1"),
        ({"pod1": "ib[1-3]", "top": "ib[1-4]"}, "pod1"),
        ({"pod1": "ib[1-3]", "pod2": "ib4", "top": "ib[1-4]"}, "pod1"),
        (PODS | {"core": "pod[1-2]", "top": "ib[1-4]"}, "top"),
    ],
)
def test_a_switch_that_gives_no_group_is_named(fleet, switches, lost):
    read(fleet, lines(**FOUR, **switches))
    assert f"no group of their own: {lost}." in findings(fleet)["overlap"]


def test_a_switch_that_lists_nothing_is_named_with_its_line(fleet):
    assert "site:4: switch x lists no node or switch" in read(fleet, CONF + "SwitchName=x\n").output
    assert fleet.paths() == TREE


def test_a_shallow_branch_is_padded_below_the_common_root(fleet):
    read(fleet, LEAVES + "SwitchName=mid Switches=l1\nSwitchName=top Switches=mid,l2\n")
    deep, shallow = fleet.paths()["n1"], fleet.paths()["n3"]
    assert deep == ("l1", "mid", "top")
    assert (shallow[0], shallow[2]) == ("l2", "top") and shallow[1] != "mid"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "site:1: there is no switch"),
        ("SwitchName=a Node=n1\n", 'site:1: unknown key "Node"; did you mean "Nodes"'),
        (CONF + "SwitchName=l1 Nodes=n9\n", "site:4: switch l1 is already defined"),
        (LEAVES + "SwitchName=top Switches=l[1-3]\n", "site:3: switch top names l3"),
        (LEAVES + "SwitchName=top Switches=l1 Nodes=n9\n", "both nodes and switches"),
        ("SwitchName=a Nodes=n[8-1]\n", "runs backwards"),
        ("SwitchName=a Nodes=n[1-999999999]\n", "limit"),
        ('SwitchName="a Nodes=n1"\n', "is not a name"),
        ("Include more.conf\n", "Include is not followed"),
        ("BlockName=a Nodes=n1\nBlockName=b Nodes=n1\n", "site:2: block a also has n1"),
        (YAML.replace("l1, nodes", "l1, node"), 'site:8: unknown key "node"'),
    ],
    ids=lambda value: value[:30],
)
def test_a_faulty_file_is_refused_with_line_and_cause(fleet, text, cause):
    assert cause in read(fleet, text, status=1).stderr
    assert fleet.state() == ("", {})


def test_a_real_file_with_cycles_is_refused_with_the_line_and_the_cycle(fleet):
    said = read(fleet, shared("samples/slurm/x5-with-cycles.conf").read_text(), status=1).stderr
    assert "site:4: the switches form a cycle: S-0008f105001086a2 -> S-0008f10500108530 -> S-0008f105001086a2" in said


@pytest.mark.parametrize(
    ("file", "nodes", "blocks", "node", "block"),
    [
        ("uuid-blocks.conf", 72, 4, "hpcbench-hpc-5", "block_5e797fc6-0f46-421a-8724-0e102c0f723c"),
        ("large-block.conf", 96, 12, "srv6208", "rack62"),
    ],
)
def test_real_blocks_keep_their_names(fleet, file, nodes, blocks, node, block):
    read(fleet, shared(f"samples/slurm/{file}").read_text())
    found = domains(fleet)
    assert (len(found), len(set(found.values())), found[node]) == (nodes, blocks, block)


def test_topographs_tree_keeps_its_names(fleet):
    read(fleet, shared("samples/slurm/large-tree.conf").read_text())
    assert [len(tier) for tier in partition(fleet.paths())] == [12, 6, 1]
    assert fleet.paths()["srv6208"] == ("switch.1.12", "switch.2.6", "switch.3.1")
