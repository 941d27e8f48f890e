"""Cables to groups, for every source that returns cables. docs/cables.md explains the rules."""

from collections.abc import Mapping

from gitopsgen.discovery.answers import Cabling
from gitopsgen.discovery.cables.dissent import dissent
from gitopsgen.discovery.cables.fabric import choose_fabric
from gitopsgen.discovery.cables.naming import name_units
from gitopsgen.discovery.cables.spines import spines_among_leaves, spines_with_hosts
from gitopsgen.discovery.cables.tiers import Unit, build_tiers
from gitopsgen.model.observation import Finding
from gitopsgen.model.sources import CableOptions


def paths_from_cables(
    cabling: Cabling,
    nodes: Mapping[str, str],
    options: CableOptions,
    homes: Mapping[str, str],
    *,
    place_on_spines: bool,
) -> tuple[dict[str, tuple[str, ...]], list[Finding]]:
    """Each node's groups, closest first.

    `nodes` has the node for each host that is wanted. `homes` has each node's approved group, and only breaks ties.
    """
    fabric = choose_fabric(cabling, nodes, options)
    spines = spines_with_hosts(fabric)
    # Until a core with a host on it is known for a core, the pods below it look like one mesh.
    tiers = build_tiers(fabric, spines, homes, join_meshes=False)
    cores = spines_among_leaves(fabric, tiers)
    if cores or sum(unit.parent is None for unit in tiers.units) > 1:
        tiers = build_tiers(fabric, spines | cores, homes, join_meshes=True)

    names = name_units(tiers.units, fabric.names)

    def path(unit: Unit) -> tuple[str, ...]:
        return (names[unit], *path(unit.parent)) if unit.parent else (names[unit],)

    leaf_paths = {unit: path(unit) for unit in tiers.units if unit.tier == 0}
    paths = {node: leaf_paths[unit] for node, unit in tiers.homes.items()}
    findings = dissent(fabric, tiers)

    on_spines = sorted(
        {(cable.host, cable.switch) for cable in fabric.cables if cable.host and cable.host not in paths}
    )
    for node, switch in on_spines:
        if place_on_spines and (unit := tiers.owners.get(switch)):
            paths.setdefault(node, ("",) * unit.tier + path(unit))
    hosts = dict.fromkeys(node for node, _ in on_spines)
    if placed := tuple(node for node in hosts if node in paths):
        findings.append(
            Finding("on-spine", "cabled to a spine, not a leaf; placed in a group below that spine", placed)
        )
    if left := tuple(node for node in hosts if node not in paths):
        advice = "pin it with an override" if place_on_spines else "list it in an inventory"
        findings.append(
            Finding("on-spine", f"cabled to a spine, not a leaf, and left out; to place one, {advice}", left)
        )
    return paths, findings
