import re

import pytest

from tests.support.racks import reconciled, refusal
from tests.support.slurm_files import blocks

FLAT = "- {topology: a, cluster_default: true, flat: true}\n"
TREE = "- topology: a\n  cluster_default: true\n  tree:\n    switches:\n    - %s\n"
YAML = {"slurm": {"topologies": {"a": {}}}}

CONF_FAULTS = [
    ("", ":1: there is no switch or block"),
    ("# nothing\n", ":1: there is no switch or block"),
    ("BlockName=a Nodes=n[1-2]\nBlockName=b Nodes=n2\nBlockSizes=1\n", ":2: n2 is under both a and b"),
    ("BlockName=a Nodes=n1\nBlockName=a Nodes=n2\nBlockSizes=1\n", ":2: block a is already defined"),
    ("BlockName=a Nodes=n1\nBlockSizes=2,6\n", "block sizes must rise"),
    ("BlockName=a Nodes=n1\n", "the block sizes are missing"),
    ("BlockName=a Nodes=\nBlockSizes=1\n", ":1: Nodes= has no value"),
    ("SwitchName=a Nodes=n1\nBlockSizes=1\n", "BlockSizes goes with blocks"),
    ("SwitchName=a Switches=b\n", ":1: switch a names b, which no line defines"),
    ("SwitchName=a Switches=b\nSwitchName=b Switches=a\n", "form a cycle"),
    ("SwitchName=a Switches=c\nSwitchName=b Switches=c\nSwitchName=c Nodes=n1\n", ":2: c is under both a and b"),
    (f"SwitchName=s{'1' * 24} Nodes=n1\n", "more digits than Slurm can read"),
    (f"SwitchName={'s' * 65} Nodes=n1\n", "units[0].name"),
]
YAML_FAULTS = [
    ("", "no topology here"),
    ("[]\n", "no topology here"),
    (FLAT + "- {topology: a, flat: true}\n", ":2: topology a is already defined"),
    (FLAT + FLAT.replace(": a", ": b"), "cluster_default, not 2"),
    (FLAT.replace(": a", ": 'a:b'"), "a:b"),
    ("- {topology: a, cluster_default: true}\n", "needs exactly one of"),
    (TREE % "{switch: s, node: n1}", ':5: unknown key "node"'),
    (TREE % "{switch: s, nodes: [n1]}", "nodes"),
    (TREE % "{switch: s, nodes: n1, children: t}\n    - {switch: t, nodes: n2}", "both nodes and switches"),
    (TREE % "&leaf {switch: s, nodes: n1}" + "- {topology: b, tree: {switches: [*leaf]}}\n", "alias"),
]


@pytest.mark.parametrize(
    ("outputs", "file", "template", "faults"),
    [
        (blocks(), "topology.conf", "block.conf.j2", CONF_FAULTS),
        (YAML, "topology.yaml", "topology.yaml.j2", YAML_FAULTS),
    ],
    ids=["conf", "yaml"],
)
@pytest.mark.slow
def test_a_faulty_file_is_refused_from_a_hand_edit_and_from_a_template(fleet, outputs, file, template, faults):
    reconciled(fleet, outputs)
    for text, cause in faults:
        fleet.put(f"rendered/slurm/{file}", text)
        message = fleet.run("validate", status=1).output
        assert f"rendered/slurm/{file}:" in message, text
        assert cause in message, text
    fleet.run("render")
    for text, cause in faults:
        fleet.write(f"templates/slurm/{template}", text)
        # A rendered file starts with a comment, so its lines are others.
        assert re.sub(r"^:\d+: ", "", cause) in refusal(fleet, outputs), text
