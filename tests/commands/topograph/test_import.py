"""Importing Topograph's settings, through the command line."""

import json

import pytest

from gitopsgen.formats.yaml.strict import load_all
from tests.support.fleet import Fleet

URL = "https://git.example.com/ours.git"
SECRET = "hunter2-s3cret"
MODEL = {"name": "test", "params": {"modelFileName": "hall.yaml"}}
PODS = {"matchLabels": {"app": "slurmd"}}
BLOCKS = {"plugin": "topology/block", "blockSizes": [4, 8]}


def run(fleet, content, *flags, file="values.yaml", status=0):
    path = fleet.root.parent / file
    path.write_bytes((content if isinstance(content, str) else json.dumps(content, indent=1)).encode())
    return fleet.run("import", "topograph", path, *(flags or ("--name", "demo", "--repo-url", URL)), status=status)


def declaration(fleet):
    return (fleet.root / "clusters/demo/cluster.yaml").read_text()


def spec(fleet):
    return load_all(declaration(fleet), "cluster.yaml")[0][1]["spec"]


def left(result):
    return [line.split(": ")[1] for line in result.stderr.splitlines() if line.startswith("not imported: ")]


def engine(name, **params):
    return {"provider": MODEL, "engine": {"name": name, "params": params}}


def files(fleet):
    return fleet.git("ls-files", "--others").split()


@pytest.mark.parametrize(
    ("name", "output", "params"),
    [
        ("k8s", "nodeLabels", {"fabricLabels": ["a.io/rack", "a.io/row"], "acceleratorLabel": "a.io/nvl"}),
        ("nfd", "nfd", {"acceleratorDomainSourceLabel": "a.io/clique"}),
        ("graph", "graph", {}),
        ("slurm", "slurm", BLOCKS | {"blockName": {"nodeNameRegexp": r"^r(\d+)", "format": "rack${1}"}}),
        ("slurm", "slurm", {"topologies": {"no": BLOCKS | {"nodes": ["g[1-4]"]}, "007": {"clusterDefault": True}}}),
        ("slinky", "slinky", {"namespace": "hpc", "podSelector": PODS, "topologyConfigPath": "topology.conf"}),
        ("slinky", "slinky", {"topologyConfigmapName": "map", "useDynamicNodes": True, "configUpdateMode": "none"}),
        ("slinky", "slinky", {"topologies": {"gpu": BLOCKS | {"podSelector": PODS}}}),
    ],
)
def test_an_engine_becomes_an_output_with_its_parameters(fleet, name, output, params):
    assert left(run(fleet, engine(name, **params))) == []
    assert spec(fleet)["outputs"] == {output: params, "argocd": {"repoURL": URL, "destination": {"name": "demo"}}}


@pytest.mark.parametrize(
    ("name", "params", "kept", "listed"),
    [
        ("slurm", {"blockSizes": [4], "reconfigure": True}, {}, ["blockSizes", "reconfigure"]),
        ("graph", {"topologyConfigPath": "out.json"}, {}, ["topologyConfigPath"]),
        ("slinky", {"configUpdateMode": "none"}, {}, ["configUpdateMode"]),
        (
            "slinky",
            {"topologies": {"a": {"nodes": ["g1"], "partition": "p"}}, "topologyConfigPath": "topology.conf"},
            {"topologies": {"a": {"nodes": ["g1"]}}},
            ["topologies.a.partition", "topologyConfigPath"],
        ),
    ],
)
def test_a_parameter_that_cannot_apply_is_listed(fleet, name, params, kept, listed):
    assert left(run(fleet, engine(name, **params))) == [f"engine.params.{key}" for key in listed]
    assert spec(fleet)["outputs"][name] == kept


def test_an_imported_declaration_reconciles(fleet):
    run(fleet, engine("slurm", plugin="topology/tree"))
    fleet.put("hall.yaml", {"switches": {"leaf": {}}, "blocks": [{"switch": "leaf", "nodes": ["g[1-2]"]}]})
    fleet.run("reconcile")
    assert "SwitchName=leaf Nodes=g[1-2]" in fleet.rendered("slurm/topology.conf")


def test_a_new_fleet_gets_what_init_gives_it(fleet, tmp_path):
    other = Fleet(tmp_path / "other")
    other.run("init", "demo", "--source", "slurm", "--repo-url", URL)
    run(fleet, engine("k8s"))
    assert files(fleet) == files(other)
    assert (fleet.root / "bootstrap.yaml").read_text() == (other.root / "bootstrap.yaml").read_text()


def test_the_name_comes_from_the_file_and_no_declaration_is_overwritten(fleet):
    run(fleet, engine("k8s"), "--repo-url", URL, file="values.Demo.yaml")
    before = declaration(fleet)
    assert "exists already" in run(fleet, engine("nfd"), status=1).stderr
    assert declaration(fleet) == before


def test_what_has_no_counterpart_is_listed_in_both_places(fleet):
    result = run(fleet, engine("nfd", cleanup=False, novel=1) | {"image": {"tag": "1"}, "two\nlines": 1})
    assert left(result) == ["engine.params.cleanup", "engine.params.novel", "image", r"two\nlines"]
    said = [line.replace("not imported:", "#") for line in result.stderr.splitlines()[:4]]
    assert declaration(fleet).splitlines()[-4:] == said


@pytest.mark.parametrize("labels", [PODS, {}])
def test_a_pod_selector_keeps_its_expressions(fleet, labels):
    expressions = [{"key": "gpu", "operator": "Exists"}, {"key": "rack", "operator": "In", "values": ["007", "on"]}]
    selector = labels | {"matchExpressions": expressions}
    assert left(run(fleet, engine("slinky", podSelector=selector))) == []
    assert spec(fleet)["outputs"]["slinky"]["podSelector"] == selector


def test_an_assumed_value_is_marked_and_reported_with_its_line(fleet):
    result = run(fleet, engine("slurm", topologies={"b": {"partition": "b"}, "a": {"partition": "a"}}))
    lines = declaration(fleet).splitlines()
    index = lines.index("          clusterDefault: true")
    assert spec(fleet)["outputs"]["slurm"]["topologies"]["a"]["clusterDefault"]
    assert f"clusters/demo/cluster.yaml:{index + 1}: {lines[index - 1].strip('# ')}\n" in result.stderr
    assert "TODO" in lines[index - 1]


def test_a_requests_nodes_are_the_inventory(fleet):
    nodes = [{"instances": {"g1": "g1"}}, {"instances": {"i-2": "g2"}}]
    assert left(run(fleet, engine("slurm") | {"nodes": nodes})) == []
    assert spec(fleet)["inventory"] == {"source": "list", "nodes": ["g1", "g2"], "instances": {"i-2": "g2"}}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffprovider:\r\n  name: test\r\nengine:\r\n  name: slurm\r\n  params: {plugin: topology/block}\r\n",
        json.dumps(engine("slurm", plugin="topology/block"), indent="\t"),
        "USER-SUPPLIED VALUES:\nengine: {name: slurm, params: {plugin: topology/block}}",
        "global: {engine: {name: slurm, params: {plugin: topology/block}}}",
        "topograph: {Engine: {Name: slurm, params: {Plugin: topology/block}}}",
    ],
)
def test_settings_are_read_as_people_save_them(fleet, text):
    assert left(run(fleet, text)) == []
    assert spec(fleet)["outputs"]["slurm"] == {"plugin": "topology/block"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", 'no "provider" and no "engine"'),
        ("[1]", 'no "provider" and no "engine"'),
        (
            "provider: {name: asw}",
            'values.yaml:1: provider.name: "asw" is no provider of Topograph; did you mean "aws"',
        ),
        ("engine: {name: slurm, params: [1]}", "engine.params: this must be a mapping"),
        ("engine: {name: slurm}\nnodes: {a: b}", "values.yaml:2: nodes: this must be a list"),
        (
            "engine:\n name: slurm\n params:\n  plugin: topology/block\n  blockSizes: [30, 100]",
            "values.yaml:5: engine.params.blockSizes: ",
        ),
        (f"provider:\n creds:\n  password: *{SECRET}", "values.yaml:3: a value names no finished anchor"),
        (f"provider:\n creds:\n  password: !{SECRET}", "values.yaml:3: a value means nothing here"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(fleet, text, said):
    result = run(fleet, text, status=1)
    assert said in result.stderr
    assert SECRET not in result.output
    assert files(fleet) == []


def test_credentials_are_neither_copied_nor_shown(fleet):
    params = {"apiUrl": f"https://admin:{SECRET}@netq.example.com/api?token={SECRET}", "password": SECRET}
    provider = {"name": "netq", "creds": {"password": SECRET, SECRET: "x"}, "params": params}
    result = run(fleet, {"provider": provider, "engine": {"name": "k8s"}, "env": {"TOKEN": SECRET}})
    assert left(result) == ["provider.creds", "provider.params.apiUrl", "provider.params.password", "env"]
    assert SECRET not in result.output + declaration(fleet)
