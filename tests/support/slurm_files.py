"""Reads the `slurm` output's file back."""

from gitopsgen.formats import hostlist, slurm_topology


def topologies(fleet):
    (file,) = (fleet.root / "clusters/demo/rendered/slurm").iterdir()
    return {topology.name: topology for topology in slurm_topology.parse(file.read_text(), file.name)}


def lines(fleet, topology="default"):
    """In order: `NAME=HOSTLIST`, or the bare name of one that is empty."""
    units = topologies(fleet)[topology].units
    return [f"{unit.name}={hostlist.fold(unit.nodes or unit.children)}".removesuffix("=") for unit in units]


def sizes(fleet, topology="default"):
    return topologies(fleet)[topology].block_sizes


def blocks(**options):
    """A declaration's `outputs`."""
    return {"slurm": {"plugin": "topology/block", **options}}
