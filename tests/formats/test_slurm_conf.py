import pytest

from gitopsgen.errors import InputError
from gitopsgen.formats.slurm_conf import read_slurm_conf


def read(folder, text, **others):
    for name, content in {"slurm.conf": text, **others}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_slurm_conf(folder / "slurm.conf")


@pytest.mark.parametrize(
    "text",
    [
        "TopologyPlugin=topology/tree\nNodeName=n[1-2] CPUs=1",
        "  topologyplugin = topology/tree # not topology/block\r\n\tNODENAME=n1,n2\r\n",
        'ClusterName=a TopologyPlugin="topology/tree"\nNodeName="n[1-2]" Reason="its Topology=x"\n',
        "TopologyPlugin=topology/block\nTopologyPlugin=topology/tree\n#NodeName=n3\nNodeName=n1,\\\nn2\n",
        "MailDomain=a\\#b\nTopologyPlugin=topology/tree\nPrologFlags=\\\\\nNodeName=DEFAULT CPUs=1\nNodeName=n[1-2]\n",
        b"# Gr\xfc\xdfe\nTopologyPlugin=topology/tree\nNodeName=n[1-2]\nDownNodes=n9\nNodeSet=s Nodes=n8\n",
    ],
)
def test_slurm_conf_is_read_however_people_write_it(tmp_path, text):
    conf = read(tmp_path, text)
    assert conf.plugin.value == "topology/tree"
    assert {node: setting.value for node, setting in conf.nodes.items()} == {"n1": "", "n2": ""}


def test_includes_start_from_the_folder_of_slurm_conf_and_may_name_the_cluster(tmp_path):
    others = {"d/lab.conf": "NodeName=n1\nINCLUDE plugin.conf\n", "plugin.conf": "\nTopologyPlugin=topology/block\n"}
    conf = read(
        tmp_path, f"ClusterName=Lab\ninclude d/%c.conf # ours\nInclude {tmp_path}/more\n", more="NodeName=n2", **others
    )
    assert (list(conf.nodes), conf.plugin) == (["n1", "n2"], ("topology/block", f"{tmp_path}/plugin.conf:2"))


def test_a_default_line_gives_its_topology_to_later_partitions(tmp_path):
    text = "PartitionName=a\nPartitionName=DEFAULT Topology=x\nPartitionName=b\nPartitionName=c \\\n Topology=y\n"
    assert {name: setting.value for name, setting in read(tmp_path, text).partitions.items()} == {"b": "x", "c": "y"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\nInclude gone.conf\n", r"slurm.conf:2: .*gone.conf: cannot read it"),
        ("Include slurm.conf\n", "slurm.conf:1: .* circle"),
        ("Include /dev/zero\n", "not a regular file"),
        ("NodeName=n[1-\n", "slurm.conf:1: the brackets"),
        ("NodeName=n[1-999999999]\n", "more hosts than the limit"),
        ("NodeName=n1\n".encode("utf-16"), "UTF-16"),
    ],
)
def test_a_file_that_slurm_could_not_read_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)
