"""Small simulation models for the tests of outputs, and reading what was rendered."""

from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from gitopsgen.formats import slurm_topology

TIER = "fabric.topograph.run/tier-{}"
DOMAIN = "accelerator.topograph.run/domain"
SUB_DOMAIN = "accelerator.topograph.run/sub-domain"


def rack(switch, nodes, domain=None, sub_domain=None, **more):
    names = {"accelerator.topology.test/domain": domain, "accelerator.topology.test/sub-domain": sub_domain}
    block = {"nodes": [nodes], "annotations": {key: name for key, name in names.items() if name}, **more}
    return block | ({"switch": switch} if switch else {})


def model(*blocks, **switches):
    """By default every rack hangs on `spine`, and that on `core`."""
    leaves = list(dict.fromkeys(block["switch"] for block in blocks if "switch" in block))
    switches = switches or ({"core": ["spine"], "spine": leaves} if leaves else {})
    return {"switches": {name: {"switches": below} for name, below in switches.items()}, "blocks": list(blocks)}


TWO_RACKS = model(rack("leaf-1", "n[1-2]", "nvl-1", "nvl-1.a"), rack("leaf-2", "n3"))


def declare(fleet, outputs, racks=TWO_RACKS, **spec):
    fleet.put("model.yaml", racks)
    fleet.declare(discovery=[{"source": "model", "file": "model.yaml"}], outputs=outputs, **spec)


def reconciled(fleet, outputs, racks=TWO_RACKS, *flags, **spec):
    declare(fleet, outputs, racks, **spec)
    return fleet.run("reconcile", *flags)


def refusal(fleet, outputs, racks=TWO_RACKS, **spec):
    """What a run prints that fails and writes nothing."""
    declare(fleet, outputs, racks, **spec)
    before = fleet.state()
    result = fleet.run("reconcile", status=1)
    assert fleet.state() == before
    return result.stderr


def by_name(objects):
    return {document["metadata"]["name"]: document for document in objects}


def node_labels(fleet, folder="manifests"):
    return {name: node["metadata"].get("labels", {}) for name, node in by_name(fleet.objects(folder, "Node")).items()}


def feature_specs(fleet):
    features = fleet.objects(kind="NodeFeature")
    return {item["metadata"]["labels"]["nfd.node.kubernetes.io/node-name"]: item["spec"] for item in features}


def slurm_paths(fleet):
    """Each node's switches in topology.conf, closest first."""
    units = slurm_topology.parse_conf(fleet.rendered("slurm/topology.conf"), "topology.conf").units
    parents = {child: unit.name for unit in units for child in unit.children}

    def upward(name):
        return (name, *upward(parents[name])) if name in parents else (name,)

    return {node: upward(unit.name) for unit in units for node in unit.nodes}


class TextFile(SingleFileSnapshotExtension):
    """One snapshot a file. Kubernetes objects in such files under tests/outputs/ are checked against the CRDs."""

    _write_mode = WriteMode.TEXT
    file_extension = "txt"
