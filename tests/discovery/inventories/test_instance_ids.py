import pytest

from gitopsgen.declaration import parse_cluster
from gitopsgen.publish.input_files import InputFiles
from tests.support.services import HOSTS
from tests.support.services.aws import Aws
from tests.support.services.nebius import Nebius
from tests.support.services.oci import Oci

PATHS = {host.name: host.path for host in HOSTS}
LIST = {"source": "list", "nodes": "gpu-[1-8]"}
FROM_FILE = {"instancesFrom": {"file": "ids.txt"}}


def lines(form="{name}: {id}", hosts=HOSTS):
    return "".join(form.format(name=host.name, id=host.instance) + "\n" for host in hosts)


def declare(fleet, inventory, text="", kind=Aws):
    options, files = kind().saved()
    for name, content in (files | {"ids.txt": text, "sinfo.txt": "gpu-[1-8] all\n"}).items():
        fleet.put(name, content)
    fleet.declare(inventory=inventory, discovery=[{"source": kind.source, **options}])


@pytest.mark.parametrize("kind", [Aws, Oci])
@pytest.mark.parametrize("inventory", [LIST, {"source": "slurm", "file": "sinfo.txt"}])
@pytest.mark.parametrize("way", ["map", "command"])
def test_instances_join_to_the_nodes_that_the_inventory_names(fleet, kind, inventory, way):
    ids = {kind().provider_id(host).rpartition("/")[2]: host.name for host in HOSTS}
    given = {"instances": ids} if way == "map" else {"instancesFrom": {"command": ["cat", "ids.txt"]}}
    declare(fleet, inventory | given, "".join(f"{name}: {key}\n" for key, name in ids.items()), kind)
    assert fleet.report("reconcile")["findings"] == []
    assert fleet.paths() == PATHS


def test_slurms_own_instance_ids_need_no_option(fleet):
    declare(fleet, {"source": "slurm", "file": "ids.txt"}, lines("NodeName={name} CPUTot=1 InstanceId={id}"))
    fleet.run("reconcile")
    assert fleet.paths() == PATHS


@pytest.mark.parametrize("form", ["{id}\t{name}.ec2.internal", '"{name}";"{id}"', "| {id} | {name} |  # rack 1"])
def test_either_order_and_any_separator_give_the_same_nodes(fleet, form):
    declare(fleet, LIST | FROM_FILE, f"Node name,Instance id\n{lines(form)}login-1 i-0099\n")
    assert fleet.report("reconcile")["findings"] == []
    assert fleet.paths() == PATHS


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("gpu-1: cat: No such file", "ids.txt:8: a line names a node"),
        ("gpu-1: None", "ids.txt:8: a line names a node"),
        ("gpu-1: i-0001\ngpu-1: i-0099", "two instance ids"),
        ("gpu-1: i-0008", "shares one"),
    ],
)
def test_a_node_with_no_clear_id_is_reported_and_keeps_its_place(fleet, line, cause):
    declare(fleet, LIST | FROM_FILE, lines())
    fleet.run("reconcile")
    fleet.put("ids.txt", lines(hosts=HOSTS[1:]) + line)
    report = fleet.report("plan")
    assert any(cause in finding["message"] and "gpu-1" in finding["nodes"] for finding in report["findings"])
    assert "gpu-1" in report["nodes"]["held"]
    assert not report["nodes"]["moved"]


@pytest.mark.parametrize("elastic", [False, True])
@pytest.mark.parametrize("script", ["echo 'gpu-1: no route' >&2", "echo 'gpu-1,i-0001,p5'", "echo gpu-1:"])
def test_a_command_that_gives_no_id_fails_the_run(fleet, script, elastic):
    declare(fleet, LIST | {"elastic": elastic, "instancesFrom": {"command": ["sh", "-c", script]}})
    assert "no line has just a node of the inventory" in fleet.run("reconcile", status=1).stderr


def test_an_elastic_pool_may_have_no_instance(fleet):
    declare(fleet, LIST | FROM_FILE | {"elastic": True}, "i-0099 login-1\n")
    assert fleet.report("reconcile")["placed"] == 0


def test_ids_that_match_no_name_lead_to_the_option(fleet):
    declare(fleet, LIST)
    assert 'give the inventory "instancesFrom"' in fleet.run("reconcile", status=1).stderr


def test_a_nodes_id_goes_before_a_strangers_host_name(fleet):
    own, stranger = HOSTS[0]._replace(name="other"), HOSTS[7]._replace(name="gpu-1", instance="stranger")
    items = [*map(Nebius().item, [own, *HOSTS[1:], stranger])]
    fleet.put("saved.json", {"items": items})
    inventory = LIST | {"instances": {items[0]["metadata"]["id"]: "gpu-1"}}
    fleet.declare(inventory=inventory, discovery=[{"source": "nebius", "file": "saved.json"}])
    fleet.run("reconcile")
    assert fleet.paths() == PATHS


def test_the_file_is_one_of_the_clusters_inputs(fleet):
    declare(fleet, LIST | {"instancesFrom": {"file": "../../scans/ids.txt"}})
    cluster = parse_cluster((fleet.root / "clusters/demo/cluster.yaml").read_text(), "demo")
    assert InputFiles(cluster, fleet.root).among(["scans/ids.txt", "scans/other.txt"]) == {"scans/ids.txt"}
