"""`missing-uplink`, and `missing-switch` where a lost spine or core explains many of those."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from gitopsgen.formats import hostlist
from gitopsgen.formats.names import natural
from gitopsgen.formats.text import counted
from gitopsgen.health.peers import (
    ENOUGH_MODELS,
    FEWEST_PEERS,
    FEWEST_TO_AGREE,
    commonest,
    is_most,
    most_reach,
    skipped_name,
    usual,
)
from gitopsgen.health.survey import Survey
from gitopsgen.model.health import Fault, fault_id

# From this share on, a job that crosses the switch is plainly slower, however the fabric routes around the loss.
SHARE_OF_AN_ERROR = 0.25
# A part-filled unit may get uplinks in proportion to its hosts, but nobody plans for just one fewer, or a few.
LARGEST_SHARE_OF_A_SMALL_BUILD = 0.75
# More do not fit on a line.
MOST_SPINES_SPELLED_OUT = 3


class _Switch(NamedTuple):
    id: str
    group: str
    parent: str
    uppers: frozenset[str]
    uplinks: int
    load: int
    """Its links from below."""


@dataclass(eq=False)
class _Plane:
    """Switches of one role that share the switches above them: a pod's leaves, or one rail of those."""

    members: list[_Switch] = field(default_factory=list)
    uppers: frozenset[str] = frozenset()
    uplinks: int = 0


def missing_uplinks(survey: Survey) -> Iterator[Fault]:
    gone: defaultdict[frozenset[str], list[tuple[_Plane, int]]] = defaultdict(list)
    short = []
    for (tier, *_), switches in _roles(survey).items():
        planes = _planes(switches)
        for plane in planes:
            if count := _lost_uppers(survey, plane, planes):
                gone[plane.uppers].append((plane, count))
        short += _short_switches(switches, planes, is_leaf=not tier)
    for uppers, found in gone.items():
        members = [switch.id for plane, _ in found for switch in plane.members]
        yield _missing_upper(survey, uppers, members, max(count for _, count in found))
    links = survey.links_of([switch.id for switch, _, _ in short])
    by_upper = defaultdict(list)
    for switch, expected, plane in short:
        ports = [link.port for link in links[switch.id] if link.peer in switch.uppers]
        absent = _absent_uplinks(survey, switch, expected, plane)
        fault = _missing_uplink(survey, switch, expected, absent, ports)
        by_upper[min(absent) if len(absent) == 1 else "", plane].append(fault)
    for (upper, plane), faults in by_upper.items():
        # Half is the most that peers can show: beyond it, the loss is what is usual.
        if upper and is_most(len(faults), len(plane.members) - 1):
            yield _sick_upper(survey.names[upper], faults, len(plane.members))
        else:
            yield from faults


def _roles(survey: Survey) -> dict[tuple[int | None, str, str], list[_Switch]]:
    """Switches by tier, name pattern and the hosts that they serve. A leaf that has no place has no tier."""
    peers, places = survey.fabric.peers, survey.fabric.places
    by_tier = defaultdict(set)
    for switch, place in places.items():
        by_tier[place.tier].add(switch)
    loose = {switch for switch in peers if switch not in places}
    leaves = by_tier[0] | {switch for switch in loose & survey.served.keys() if by_tier[0].isdisjoint(peers[switch])}
    # Spines have no place where the nodes fill just one group.
    above = {0: peers.keys() - leaves} | {tier: by_tier.get(tier + 1, set()) for tier in list(by_tier) if tier}
    # Nor has a core that is down to the links of one pod.
    for below in above.keys() - {0}:
        patterns = set(map(survey.pattern, above[below] - survey.served.keys()))
        # A storage leaf that reaches every pod has a core's place, but not a core's name.
        storage = {
            switch
            for switch in above[below] & survey.served.keys()
            if patterns and survey.pattern(switch) not in patterns
        }
        cores = {switch for switch in loose - leaves if survey.pattern(switch) and survey.pattern(switch) in patterns}
        above[below] = (above[below] - storage) | cores
    higher = {tier: frozenset(switches) for tier, switches in above.items()}
    roles = defaultdict(list)
    for switch in chain(leaves, *(by_tier[tier] for tier in above if tier and above[tier])):
        tier, cables = survey.tier(switch), peers[switch]
        uppers, links = higher[tier or 0].intersection(cables), sum(cables.values())
        uplinks = links if len(uppers) == len(cables) else sum(map(cables.__getitem__, uppers))
        if not uplinks:
            continue  # It is chained to a neighbour, or stands alone. A switch that lost every uplink is in no scan.
        groups = places[switch].groups if switch in places else (switch,)
        parent = "".join(groups[1:2]) or min(survey.group(upper) or "" for upper in uppers)
        load = links - uplinks if tier else survey.adapters_on(switch)
        role = tier, survey.pattern(switch), "" if tier else survey.main_pattern(switch)
        roles[role].append(_Switch(switch, groups[0], parent, uppers, uplinks, load))
    return roles


def _planes(switches: list[_Switch]) -> list[_Plane]:
    alike = defaultdict(list)
    for switch in switches:
        alike[switch.uppers].append(switch)
    planes: list[_Plane] = []
    owners: dict[str, int] = {}
    for uppers in sorted(alike, key=lambda uppers: (-len(alike[uppers]), -len(uppers), sorted(uppers))):
        shared = Counter(owners[upper] for upper in uppers if upper in owners)
        index = commonest(shared) if shared else -1
        if index < 0 or 2 * shared[index] < min(len(uppers), len(planes[index].uppers)):
            index = len(planes)
            planes.append(_Plane())
        planes[index].members += alike[uppers]
        planes[index].uppers |= uppers
        owners.update(dict.fromkeys(uppers.difference(owners), index))
    for plane in planes:
        # A stray uplink does not make its switch one of the plane's.
        reached = Counter[str]()
        for uppers, count in Counter(switch.uppers for switch in plane.members).items():
            reached.update(dict.fromkeys(uppers, count))
        plane.uppers = frozenset(upper for upper, count in reached.items() if 2 * count >= len(plane.members))
        plane.uplinks = most_reach(switch.uplinks for switch in plane.members)
    return planes


def _lost_uppers(survey: Survey, plane: _Plane, planes: list[_Plane]) -> int:
    """How many switches are gone above a plane. Pods may differ by design, so it takes two signs."""
    if len(plane.members) < FEWEST_TO_AGREE or not plane.uppers:
        return 0
    ids, upper = [switch.id for switch in plane.members], min(plane.uppers)
    count = most_reach(len(other.uppers) for other in planes)
    full = [other for other in planes if len(other.uppers) == count]
    gone = count - len(plane.uppers)
    is_fewer = gone > 0 and plane.uplinks * count == most_reach(other.uplinks for other in full) * len(plane.uppers)
    if not is_fewer or (gone > 1 and 2 * gone >= count):
        name = skipped_name(survey.named(plane.uppers))
        return int(bool(name) and name not in survey.switch_ids and survey.have_port_gaps(ids, survey.tier(upper)))
    neighbours = {peer for switch in ids for peer in survey.fabric.peers[switch]} - plane.uppers
    if any(survey.is_idle(peer) and not survey.pattern(peer) for peer in neighbours):
        return 0  # That switch with no name may be the one, with too few links left to have a place.
    if any(switch.group == plane.members[0].group for other in full for switch in other.members):
        return gone
    tier = survey.tier(upper)
    tops = {top for top in survey.fabric.peers[upper] if tier and survey.tier(top) == tier + 1}
    return gone * (survey.have_port_gaps(ids, tier) or survey.have_port_gaps(tops, tier))


def _short_switches(
    switches: list[_Switch], planes: list[_Plane], *, is_leaf: bool
) -> list[tuple[_Switch, int, _Plane]]:
    """Each with the uplinks that it should have."""
    most = max(switch.uplinks for switch in switches)
    if all(switch.uplinks == most for switch in switches):
        return []
    groups, pods = defaultdict(list), defaultdict(list)
    for switch in switches:
        groups[switch.group].append(switch)
        pods[switch.parent].append(switch)
    # Among units of many rails, a leaf that is a unit by itself serves another kind of host.
    rails = most_reach(map(len, groups.values()))
    norms: dict[int, tuple[int, int]] = {}

    def norm(switch: _Switch, peers: list[_Switch]) -> int:
        if id(peers) not in norms:
            norms[id(peers)] = usual(peer.uplinks for peer in peers), most_reach(peer.load for peer in peers)
        uplinks, load = norms[id(peers)]
        is_small = switch.uplinks <= min(LARGEST_SHARE_OF_A_SMALL_BUILD * uplinks, max(1, uplinks - 2))
        return 0 if is_small and switch.uplinks * load >= switch.load * uplinks and is_even(switch) else uplinks

    def is_even(switch: _Switch) -> bool:
        """Powered-off hosts lighten a leaf too. In a group that was built small, no leaf has more."""
        return not is_leaf or switch.uplinks == max(other.uplinks for other in groups[switch.group])

    short = []
    for plane in planes:
        for switch in (switch for switch in plane.members if switch.uplinks < most):
            group = groups[switch.group]
            near = norm(switch, group)
            wide = norm(switch, plane.members if len(plane.members) >= FEWEST_PEERS else pods[switch.parent])
            best_of_group = max(other.uplinks for other in group)
            # Pods differ in their links to the cores, and a whole unit with half the uplinks was built so.
            is_unit = len(group) > 1 or (is_leaf and rails > FEWEST_TO_AGREE)
            if is_unit and (not is_leaf or 2 * best_of_group <= wide):
                wide = min(wide, best_of_group)
            expected = max(near, wide)
            # What the whole plane lacks is a lost switch or a design, and no fault of this one.
            if len(plane.members) > 1:
                expected = min(expected, max(other.uplinks for other in plane.members))
            if switch.uplinks < expected:
                short.append((switch, expected, plane))
    return short


def _absent_uplinks(survey: Survey, switch: _Switch, expected: int, plane: _Plane) -> Counter[str]:
    """How many it lacks to each switch above it. Empty if its peers do not show that."""
    peers = survey.fabric.peers
    full = (other.id for other in plane.members if other.uplinks == expected)
    models = [peers[other] for other in sorted(full)[:ENOUGH_MODELS]]
    absent = Counter({upper: most_reach(model.get(upper, 0) for model in models) for upper in plane.uppers})
    absent -= Counter(peers[switch.id])
    return absent if absent.total() == expected - switch.uplinks else Counter()


def _missing_uplink(survey: Survey, switch: _Switch, expected: int, absent: Counter[str], ports: list[str]) -> Fault:
    name, lost = survey.names[switch.id], expected - switch.uplinks
    message = f"{name} has {switch.uplinks} of the {counted(expected, 'uplink')} that switches like it have"
    if absent:
        ends = sorted((natural(survey.names[upper]), count) for upper, count in absent.items())
        lacks = [f"{count} to {upper}" for (_, upper), count in ends]
        if len(lacks) > MOST_SPINES_SPELLED_OUT:
            lacks = [f"{lost} to {hostlist.brief(survey.named(absent))}"]
        message += f"; it lacks {', '.join(lacks)}"
    details = [f"Its uplinks are in ports {hostlist.fold(ports).strip('[]')}."] if all(ports) else []
    if down := survey.down_ports[switch.id]:
        details.append(f"Its ports with no link: {hostlist.fold(down).strip('[]')}.")
    return Fault(
        fault_id("missing-uplink", name, str(lost) if lost > 1 else ""),
        "missing-uplink",
        "error" if lost >= SHARE_OF_AN_ERROR * expected else "warning",
        message,
        switches=(name,),
        details=tuple(details),
    )


def _sick_upper(name: str, faults: list[Fault], below: int) -> Fault:
    faults = sorted(faults, key=lambda fault: natural(fault.switches[0]))
    lower = [fault.switches[0] for fault in faults]
    return Fault(
        fault_id("missing-switch", name, "downlinks", str(len(faults))),
        "missing-switch",
        "error",
        f"{name} is in the scan, but has lost links to {len(faults)} of the {below} switches below it: "
        f"{hostlist.brief(lower)}",
        switches=(name, *lower),
        details=tuple(" ".join((f"{fault.message}.", *fault.details)) for fault in faults),
    )


def _missing_upper(survey: Survey, uppers: frozenset[str], below: list[str], gone: int) -> Fault:
    others, name = survey.named(uppers), skipped_name(survey.named(uppers))
    names = (name,) if name and gone == 1 and name not in survey.switch_ids else ()
    lower = hostlist.brief(survey.named(below))
    cause = f"{'a switch is' if gone == 1 else f'{gone} switches are'} missing"
    cause += f", probably {name}" if names else f" beside {hostlist.brief(others)}"
    return Fault(
        fault_id("missing-switch", *(names or ("beside", others[0])), str(gone) if gone > 1 else ""),
        "missing-switch",
        "error",
        f"{cause}: {lower} reach {len(uppers)} of the {len(uppers) + gone} switches above them",
        switches=names,
        details=(f"These have lost uplinks: {', '.join(survey.named(below))}.",),
    )
