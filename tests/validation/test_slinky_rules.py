import pytest

from tests.support.racks import reconciled, refusal
from tests.support.slinky import DYNAMIC, RACKS, values

VALUES = "slinky/values.yaml"
CONFIG_MAP = "manifests/slinky/000/topology.yaml"
NODES = "manifests/nodeLabels/000/nodes-leaf-1.yaml"
OWN_CONTROLLER = {"topologyConfigmapName": "topo"}


def partition(**keys):
    return {"partitions": {"p": {"enabled": True, "nodesets": ["ALL"], **keys}}}


@pytest.mark.parametrize(
    ("free", "message"),
    [
        ({"configFiles": None}, "the topology file is missing"),
        ({"configFiles": {"slurm.conf": "A=1"}}, "Slinky keeps slurm.conf for itself"),
        ({"configFiles": {"big.conf": "x" * 1024**2}}, "at most 1,048,576 bytes"),
        ({"controller": None}, "only with TopologyPlugin=topology/tree"),
        ({"controller": {"extraConf": "MinJobAge=2\n# TopologyPlugin=topology/tree"}}, "use only the map"),
        ({"controller": {"extraConfMap": {"topologyplugin": "topology/block"}}}, "TopologyPlugin=topology/tree"),
        ({"controller": {"extraConfMap": {"TopologyPlugin": None}}}, "TopologyPlugin=topology/tree"),
        ({"controller": {"extraConfMap": {"MaxNodeCount": 3}}}, "MaxNodeCount=3 does not fit the 4 nodes"),
        ({"controller": {"extraConfMap": {"A": "1", "a": "2"}}}, "to Slurm this is A again"),
        ({"controller": {"extraConfMap": {"A": "1;TopologyPlugin=x"}}}, "cannot reach Slurm as written"),
        ({"controller": {"inplaceReconfigure": False}}, "would never load a changed topology"),
        ({"controller": {"external": True}}, "an external controller gets no configFiles"),
        ({"controler": {}}, "'controler' was unexpected"),
        ({"nodesets": {"a": {"replica": 2}}}, "'replica' was unexpected"),
        ({"nodesets": {"a": {"extraConfMap": {"Topology": "default:core"}}}}, "would replace every Node's annotation"),
        ({"nodesets": {"a": {"extraConf": "Topology= Weight=1"}}}, "no empty value"),
        ({"nodesets": {"a": {"extraConfMap": {"Gres": [""]}}}}, "leave the key out"),
        ({"nodesets": {"a": {"partition": {"enabled": True, "config": "Topology=x"}}}}, 'unknown topology "x"'),
        (partition(config="Topology= MaxTime=1"), "the empty topology="),
        (partition(configMap={"Topology": "defualt"}), 'did you mean "default"'),
        (partition(config="MaxTime=1", configMap={"Topology": "default"}), "Topology: the chart ignores it"),
        ({"nodesets": {"a": {"extraConf": "Weight=1", "extraConfMap": {"Gres": "gpu:8"}}}}, "the chart ignores it"),
        (partition(nodesets=["gpu"]), 'there is no NodeSet "gpu"'),
    ],
)
def test_free_values_cannot_undo_or_break_the_topology(fleet, free, message):
    assert message in refusal(fleet, {"slinky": DYNAMIC | {"values": free}}, RACKS)


@pytest.mark.parametrize(
    ("tolerations", "message"),
    [
        ([{"key": "a", "effect": "NoSchedule", "tolerationSeconds": 5}], "needs the effect NoExecute"),
        ([{"key": "a", "operator": "Exists", "value": "b"}], "takes no value"),
        ([{"value": "b"}], "needs the operator Exists"),
        ([{"key": "a", "operator": "exists"}], 'not "exists"'),
        ([{"key": "a", "effect": "Never"}], 'not "Never"'),
        ([{"key": "a b"}], "not a valid key"),
        ([{"key": "a", "value": True}], "text in quotes"),
        ([{"key": "a", "efect": "NoSchedule"}], 'did you mean "effect"'),
        (["a"], "is a mapping"),
        ({"key": "a"}, "must be a list"),
    ],
)
def test_a_toleration_that_no_pod_can_have_is_refused(fleet, tolerations, message):
    free = {"nodesets": {"a": {"podSpec": {"tolerations": tolerations}}}}
    said = refusal(fleet, {"slinky": DYNAMIC | {"values": free}}, RACKS)
    assert "nodesets.a.podSpec.tolerations: " in said
    assert message in said


def test_a_tolerations_empty_fields_count_as_absent(fleet):
    pod = {"tolerations": [{"key": "", "operator": "Exists", "value": "", "effect": ""}]}
    reconciled(fleet, {"slinky": DYNAMIC | {"values": {"controller": {"podSpec": pod}}}}, RACKS)
    assert values(fleet)["controller"]["podSpec"] == pod


@pytest.mark.parametrize(
    ("options", "warns"),
    [({}, True), (OWN_CONTROLLER, True), (DYNAMIC, False), ({"plugin": "topology/flat"}, False)],
)
def test_a_static_topology_gets_a_warning_that_leads_to_dynamic_nodes(fleet, options, warns):
    said = [reconciled(fleet, {"slinky": options}, RACKS).stdout]
    said += [fleet.run(command).stdout for command in ("plan", "render", "validate")]
    assert ['set "useDynamicNodes: true"' in text for text in said] == [warns] * 4


def test_raw_configuration_that_keeps_the_plugin_passes(fleet):
    raw = "MinJobAge=2\nTopologyPlugin=topology/tree\n"
    reconciled(fleet, {"slinky": {"values": {"controller": {"extraConf": raw}}}}, RACKS)
    assert values(fleet)["controller"]["extraConf"] == raw


def test_annotations_are_checked_against_a_file_of_the_users_own(fleet):
    def outputs(root):
        own = {"configFiles": {"topology.conf": f"SwitchName={root}\n"}}
        return {"slinky": DYNAMIC | {"configUpdateMode": "none", "reconfigure": "restart", "values": own}}

    assert "that the topology file lacks" in refusal(fleet, outputs("other"), RACKS)
    reconciled(fleet, outputs("core"), RACKS)


@pytest.mark.parametrize(
    ("options", "path", "old", "new", "message"),
    [
        ({}, VALUES, "n[3-4]", "n[2-4]", "values.yaml#topology.conf:4: n2 is under both"),
        ({}, VALUES, '"1024"', "1e3", "has no quotes"),
        ({"reconfigure": "restart"}, VALUES, "n[3-4]", "n3", "would never load"),
        (OWN_CONTROLLER, CONFIG_MAP, "leaf-[1-2]", "leaf-[1-3]", "which no line defines"),
        (OWN_CONTROLLER, CONFIG_MAP, '"-1"', '"0"', "sync-wave"),
        (OWN_CONTROLLER, CONFIG_MAP, "\ndata:\n", "\ndata:\n  big: BIG\n", "a ConfigMap holds at most"),
        (OWN_CONTROLLER, CONFIG_MAP, "\ndata:\n", "\ndata:\n  topology.yaml: '[]'\n", "there is no topology here"),
        (OWN_CONTROLLER | DYNAMIC, CONFIG_MAP, "=core", "=top", "that the topology file lacks"),
        (DYNAMIC, NODES, "default:core", "other:core", "that the topology file lacks"),
        (DYNAMIC, NODES, "core:spine", "core:", "neither one block nor a path"),
        (DYNAMIC | {"plugin": "topology/block"}, NODES, "default:nvl-1", "default:nvl-9", "file lacks"),
    ],
)
def test_validate_reads_the_files_back(fleet, options, path, old, new, message):
    reconciled(fleet, {"slinky": options}, RACKS)
    fleet.put(f"rendered/{path}", fleet.rendered(path).replace(old, new.replace("BIG", "x" * 1024**2)))
    assert message in fleet.run("validate", status=1).stderr
