"""Names stay names, and what a pull request brings can neither run a command nor read outside the repository."""

import pytest

from gitopsgen.formats import slurm_topology
from tests.support.fabric import fat_tree
from tests.support.fleet import ARGOCD
from tests.support.racks import model, rack, reconciled
from tests.support.small_cluster import commit_all

OUTPUTS = {name: {} for name in ("nfd", "nodeLabels", "slurm", "kwok", "volcano", "graph")} | {"argocd": ARGOCD}
STACK = {"service": "kind"}
NAMES = [
    "../../../out",
    "/tmp/out",
    "a\n---\nkind: Secret",
    "a\nSwitchName=extra Nodes=n1",
    "a Nodes=n[1-9] #",
    "$(touch ran)`touch ran`; touch ran",
    "{{ 6 * 7 }}",
    "--upload-pack=touch ran",
]
SECRET = "s3cr3t-of-the-runner"


def from_a_model(fleet, name):
    fleet.put("model.yaml", model(rack(name, "n[1-2]", name, name), rack("leaf", "n3")))
    return {"source": "model", "file": "model.yaml"}


def from_a_fabric(fleet, name):
    fabric = fat_tree(units=2, hosts=2, rails=1, spines=1)
    fabric.devices["su-01-leaf-0"].description = name.replace("\n", "\\n")
    fabric.devices["gpu-001 mlx5_0"].description = name.replace("\n", "\\n") + " mlx5_0"
    fleet.put("dump.txt", fabric.dump())
    return {"source": "infiniband", "file": "dump.txt"}


def from_an_api(fleet, name):
    hosts = {"i-1": name, "i-2": "nn-2", name: "nn-2"}
    instances = [{"InstanceId": key, "NetworkNodes": ["nn-top", leaf]} for key, leaf in hosts.items()]
    fleet.put("reply.json", {"Instances": instances})
    return {"source": "aws", "file": "reply.json"}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("source", [from_a_model, from_a_fabric, from_an_api])
def test_a_discovered_name_adds_no_file_document_or_line(fleet, tmp_path, source, name):
    fleet.declare(discovery=[source(fleet, name)], outputs=OUTPUTS)
    commit_all(fleet)
    before = set(tmp_path.rglob("*"))
    if source is from_a_model and "\n" in name:
        assert "is not one line of text" in fleet.run("reconcile", status=1).stderr
        return
    fleet.run("reconcile")
    allowed = fleet.root / "clusters/demo", fleet.root / ".git"
    assert [new for new in set(tmp_path.rglob("*")) - before if not any(map(new.is_relative_to, allowed))] == []
    assert not list(tmp_path.rglob("ran"))
    topology, conf = fleet.topology(), fleet.rendered("slurm/topology.conf")
    switches = slurm_topology.parse_conf(conf, "conf").units
    assert sorted(switch.name for switch in switches) == sorted(topology.groups)
    assert len(fleet.objects("kwok")) == len(fleet.objects(kind="Node")) == len(topology.places)
    assert fleet.objects(kind="Secret") == []


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "spec",
    [
        lambda name: {"inventory": {"nodes": ["n[1-3]", name]}},
        lambda name: {"overrides": [{"group": "leaf-1", "rename": name, "reason": "x"}]},
        lambda name: {"overrides": [{"nodes": "n1", "domain": name, "reason": "x"}]},
        lambda name: {"outputs": {"slurm": {"topologies": {name: {"plugin": "topology/flat"}}}}},
        lambda name: {"outputs": {"kwok": {"profile": name}}},
        lambda name: {"stack": STACK | {"components": {name: {}}}},
    ],
    ids=["host", "group", "domain", "topology", "profile", "component"],
)
def test_a_declared_name_that_is_no_name_is_refused(fleet, spec, name):
    fleet.put("model.yaml", model(rack("leaf-1", "n[1-3]")))
    fleet.declare(discovery=[{"source": "model", "file": "model.yaml"}], **{"outputs": OUTPUTS} | spec(name))
    assert fleet.run("reconcile", status=1).stderr.startswith("clusters/demo/cluster.yaml:")
    assert fleet.state() == ("", {})


@pytest.fixture
def outside(fleet, tmp_path):
    """A folder beside a reconciled fleet. Whoever reads a file in it as ours prints the secret."""
    reconciled(fleet, OUTPUTS, stack=STACK)
    commit_all(fleet)
    (folder := tmp_path / "outside").mkdir()
    for name in ("file", "cluster.yaml", "tree.conf.j2", "mine.yaml"):
        (folder / name).write_text(f"{SECRET}: {{{{ {SECRET.partition('-')[0]} }}}}\n")
    return folder


def check(fleet):
    """What the pull-request check runs, and a `render` that writes. Their statuses."""
    commit_all(fleet)
    results = [fleet.run(*command, status=None) for command in (["validate"], ["diff", "HEAD~1"], ["render"])]
    written = [file.read_text() for file in fleet.state()[1] if not file.is_symlink()]
    assert not any("s3cr3t" in text for text in [*written, *(result.output for result in results)])
    assert not list(fleet.root.parent.rglob("ran"))
    return [result.exit_code for result in results]


def test_a_declarations_commands_and_files_are_left_alone(fleet, outside):
    touch = ["touch", str(outside / "ran")]
    fleet.declare(
        inventory={"source": "slurm", "command": touch},
        discovery=[{"source": "infiniband", "command": touch}, {"source": "model", "file": str(outside / "file")}],
        outputs=OUTPUTS,
        stack=STACK,
    )
    assert check(fleet) == [0, 0, 0]


@pytest.mark.parametrize(
    "template",
    [
        "{% include 'OUTSIDE/file' %}",
        "{% include '../../outside/file' %}",
        "{% include '../' * 20 ~ 'OUTSIDE/file' %}",
        "{{ cycler.__init__.__globals__.os.system('touch OUTSIDE/ran') }}",
        "{{ '{0.__init__.__globals__}'.format(cycler) }}",
        "{{ (switches | attr('__class__')).mro() }}",
        "{{ self._TemplateReference__context.environment.loader }}",
    ],
)
@pytest.mark.slow
def test_a_template_reaches_neither_files_nor_python(fleet, outside, template):
    fleet.write("templates/slurm/tree.conf.j2", "# " + template.replace("OUTSIDE", str(outside)))
    assert check(fleet)[2] == 1


def test_a_template_cannot_call_an_options_methods(fleet, outside):
    fleet.write("templates/argocd/application.yaml.j2", f"{{{{ argocd.parse_file('{outside}/file') }}}}")
    assert check(fleet)[2] == 1
    assert "unsafe" in fleet.run("render", status=1).stderr


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("clusters/demo/cluster.yaml", "file"),
        ("clusters/demo/topology.lock.yaml", "file"),
        ("clusters/other", "."),
        ("templates/slurm/tree.conf.j2", "file"),
        ("templates/slurm", "."),
        ("templates", "."),
        ("recipes/overlays/mine.yaml", "file"),
        ("recipes/overlays", "."),
    ],
)
def test_a_link_is_refused_and_not_followed(fleet, outside, link, target):
    (path := fleet.root / link).parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(outside / target)
    assert check(fleet)[2] == 1


@pytest.mark.parametrize("path", ["OUTSIDE/file", "../../outside/file"])
def test_a_recipes_manifest_lies_in_recipes(fleet, outside, path):
    component = f"description: x\nnamespace: x\nmanifests: ['{path.replace('OUTSIDE', str(outside))}']\n"
    fleet.write("recipes/components/mine.yaml", component)
    fleet.write("recipes/overlays/mine.yaml", "description: x\ncriteria: {}\ncomponents: {mine: {}}\n")
    assert check(fleet)[2] == 1
