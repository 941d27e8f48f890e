import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from gitopsgen.formats.yaml.strict import load_all
from gitopsgen.outputs.context import RenderContext
from gitopsgen.outputs.slinky.values import values_text
from gitopsgen.outputs.templates import Templates
from tests.support.fleet import ARGOCD
from tests.support.racks import TextFile, model, rack, reconciled, refusal
from tests.support.slinky import DYNAMIC, EVERYTHING, RACKS, TWO_TOPOLOGIES, conf_lines, values

TREE = "SwitchName=core Switches=spine\nSwitchName=spine Switches=leaf-[1-2]\n"
TREE += "SwitchName=leaf-1 Nodes=n[1-2]\nSwitchName=leaf-2 Nodes=n[3-4]\n"
MOVED = model(rack("leaf-1", "n[1-3]", "nvl-1"), rack("leaf-2", "n4", "nvl-2"))


def rendered(fleet, racks=RACKS, **options):
    reconciled(fleet, {"slinky": options}, racks)
    return values(fleet)


def test_the_defaults_give_the_file_its_plugin_and_a_reload(fleet):
    assert rendered(fleet) == {
        "configFiles": {"topology.conf": TREE},
        "controller": {
            "extraConfMap": {"TopologyPlugin": "topology/tree", "MaxNodeCount": "1024"},
            "inplaceReconfigure": True,
        },
    }
    assert "\n    SwitchName=leaf-1 Nodes=n[1-2]\n" in fleet.rendered("slinky/values.yaml")
    fleet.run("render", "--check")
    fleet.run("validate")


def test_a_whole_cluster(fleet, snapshot):
    rendered(fleet, **EVERYTHING)
    assert fleet.rendered("slinky/values.yaml") == snapshot(extension_class=TextFile)


@pytest.mark.parametrize(
    ("options", "file", "plugin"),
    [
        ({"plugin": "topology/block"}, "topology.conf", "topology/block"),
        ({"plugin": "topology/flat"}, "topology.yaml", None),
        ({"topologies": TWO_TOPOLOGIES}, "topology.yaml", None),
        ({"topologyConfigPath": "topology.yaml"}, "topology.yaml", None),
    ],
)
def test_only_a_topology_conf_gets_a_plugin_line(fleet, options, file, plugin):
    found = rendered(fleet, **options)
    assert list(found["configFiles"]) == [file]
    assert found["controller"]["extraConfMap"].get("TopologyPlugin") == plugin


def test_a_restart_follows_the_topology_and_nothing_else(fleet):
    first = rendered(fleet, reconfigure="restart")["controller"]
    assert "inplaceReconfigure" not in first
    assert rendered(fleet, reconfigure="restart", nodeSets={"gpu": {}})["controller"] == first
    assert rendered(fleet, MOVED, reconfigure="restart")["controller"]["metadata"] != first["metadata"]


@pytest.mark.parametrize(
    ("nodes", "options", "most"),
    [
        (1024, {}, "1024"),
        (1025, {}, "2048"),
        (4, {"maxNodeCount": 50}, "50"),
        (4, {"controller": {"config": {"maxnodecount": 60}}}, "60"),
        (4, DYNAMIC | {"nodeSets": {"a": {"replicas": 1022}, "b": {}}}, "2048"),
        (4, DYNAMIC | {"values": {"nodesetDefaults": {"replicas": 1500}, "nodesets": {"a": {}, "b": {}}}}, "4096"),
    ],
)
def test_max_node_count_fits_machines_and_replicas(fleet, nodes, options, most):
    conf = rendered(fleet, model(rack("leaf", f"n[1-{nodes}]")), **options)["controller"]["extraConfMap"]
    assert [value for key, value in conf.items() if key.lower() == "maxnodecount"] == [most]


def test_an_empty_setting_is_left_out(fleet):
    config = {"Topology": "", "QoS": None, "AllowGroups": [], "MaxTime": "60"}
    found = rendered(fleet, nodeSets={"gpu": {"config": config}}, partitions={"p": {"config": config}})
    assert found["partitions"]["p"]["configMap"] == found["nodesets"]["gpu"]["extraConfMap"] == {"MaxTime": "60"}


def test_free_values_come_last_and_keep_their_types(fleet):
    free = {
        "nodesets": {"gpu": {"podSpec": {"tolerations": [], "nodeSelector": {"a": None, "kubernetes.io/os": None}}}},
        "controller": {"extraConfMap": {"MinJobAge": 0}, "slurmctld": {"image": {"tag": "26.10"}}},
        "restapi": {"replicas": 3},
    }
    node_set = {"nodeSelector": {"a": "1", "b": "2"}, "tolerations": [{"operator": "Exists"}]}
    found = rendered(fleet, nodeSets={"gpu": node_set}, values=free)
    pod = {"nodeSelector": {"b": "2", "kubernetes.io/os": None}, "tolerations": []}
    assert (found["nodesets"]["gpu"]["podSpec"], found["restapi"]) == (pod, {"replicas": 3})
    assert found["controller"]["extraConfMap"]["MinJobAge"] == "0"
    assert found["controller"]["slurmctld"]["image"]["tag"] == "26.10"
    assert conf_lines(fleet) == TREE.splitlines()


def test_braces_are_escaped_only_where_the_chart_runs_a_template(fleet):
    text = "{{ $labels.node }}"
    found = rendered(fleet, values={"extraObjects": [{"data": {"a": text}}], "prologScripts": {"a.sh": text}})
    assert found["extraObjects"] == [{"data": {"a": "{{`{{`}} $labels.node }}"}}]
    assert found["prologScripts"] == {"a.sh": text}


TEXT = st.text("a #:-\n\r\t\"'{}|\x85\u2028é", max_size=6) | st.sampled_from(["y", "No", "1e3", "null", "a\n\n b\n"])
TREES = st.recursive(
    TEXT | TEXT.map("{}\n".format) | st.integers(-9, 9) | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)
CONTEXT = RenderContext(None, None, Templates({}))


@given(st.dictionaries(TEXT, TREES, min_size=1, max_size=3))
def test_any_values_read_back_unchanged(tree):
    text = values_text(tree, CONTEXT)
    assert yaml.safe_load(text) == load_all(text, "values.yaml")[0][1] == tree


def test_a_config_map_replaces_the_values_and_syncs_early(fleet, snapshot):
    reconciled(fleet, {"slinky": {"topologyConfigmapName": "topo", "namespace": "hpc"}, "argocd": ARGOCD}, RACKS)
    [config_map], [application] = fleet.objects(), fleet.objects("argocd")
    metadata = config_map["metadata"]
    assert (metadata["name"], metadata["namespace"], config_map["data"]) == ("topo", "hpc", {"topology.conf": TREE})
    assert metadata["annotations"]["argocd.argoproj.io/sync-wave"] == "-1"
    assert "ServerSideApply=true" in metadata["annotations"]["argocd.argoproj.io/sync-options"]
    assert application["metadata"]["annotations"]["argocd.argoproj.io/sync-wave"] == "-1"
    assert application["spec"]["source"]["path"].endswith("manifests/slinky/000")
    assert not (fleet.root / "clusters/demo/rendered/slinky").exists()
    assert fleet.rendered("manifests/slinky/000/topology.yaml") == snapshot(extension_class=TextFile)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"version": "25.05"}, "needs Slurm 25.11"),
        ({"configUpdateMode": "skeleton-only"}, 'add "useDynamicNodes: true"'),
        ({"topologyConfigmapName": "t", "nodeSets": {"a": {}}}, '"nodeSets" goes into Helm values'),
        ({"topologyConfigPath": "topology.conf", "topologies": TWO_TOPOLOGIES}, "Use topology.yaml"),
        ({"topologyConfigPath": "topo.conf"}, "topologyConfigPath must be"),
        ({"maxNodeCount": 3}, "turn away some of the 4 nodes"),
        ({"nodesets": {}}, 'did you mean "nodeSets"'),
        ({"nodeSets": {"a": {"scalingMode": "DaemonSet", "replicas": 2}}}, 'ignores "replicas"'),
        ({"nodeSets": {"a": {"config": {"Comment": "two words"}}}}, "cannot reach Slurm as written"),
        ({"nodeSets": {"a": {"config": {"Comment": "it's"}}}}, "cannot reach Slurm as written"),
        ({"nodeSets": {"a": {"volumeMounts": [{"name": "a"}]}}}, 'it needs "mountPath"'),
        ({"nodeSets": {"a": {"tolerations": [{"value": "a"}]}}}, 'needs a "key"'),
        ({"controller": {"tolerations": [{"key": "a", "tolerationSeconds": 0}]}}, 'needs "effect: NoExecute"'),
        ({"controller": {"config": {"A": "1;B=2"}}}, "cannot reach Slurm as written"),
        ({"controller": {"config": {"A": "1\nB=2"}}}, "one line of text"),
        ({"partitions": {"a": {"default": True}, "b": {"default": True}}}, "only one partition"),
        ({"podSelector": {"matchLabels": {"a": "b"}}}, "needs `inventory: {source: kubernetes}`"),
        ({"values": {"configFiles": {"topology.conf": "SwitchName=a Nodes=b"}}}, "would undo the discovered"),
    ],
)
def test_a_declaration_that_cannot_work_is_refused_with_its_line(fleet, options, message):
    said = refusal(fleet, {"slinky": options}, RACKS)
    assert message in said
    assert "clusters/demo/cluster.yaml:" in said
