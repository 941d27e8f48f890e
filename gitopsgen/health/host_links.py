"""`missing-link`, and `missing-switch` where a lost leaf explains many of those."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from gitopsgen.formats import hostlist
from gitopsgen.formats.names import natural
from gitopsgen.formats.text import counted
from gitopsgen.health.peers import (
    ENOUGH_MODELS,
    FEWEST_TO_AGREE,
    SHARE_OF_A_DESIGN,
    absent_from_series,
    absent_names,
    commonest,
    is_design,
    is_most,
    most_reach,
    usual,
)
from gitopsgen.health.survey import Cohort, Survey, host_of, rail_name
from gitopsgen.model.cabling import HostCable
from gitopsgen.model.health import Fault, fault_id

Slots = tuple[tuple[str, str], ...]
"""The switch and adapter of each of a host's cables."""


@dataclass
class _Hosts:
    """A cohort, without its cables to a storage or management network."""

    cohort: Cohort
    links: dict[str, int]
    leaves: set[str]
    adapters: frozenset[str]
    side_switches: set[str]
    expected: int = 0
    usual_adapters: frozenset[str] = frozenset()


def missing_host_links(survey: Survey) -> Iterator[Fault]:
    by_pattern = defaultdict(list)
    for hosts in _cohorts(survey):
        by_pattern[hosts.cohort.pattern].append(hosts)
    lost: defaultdict[str, list[Fault]] = defaultdict(list)
    for peers in by_pattern.values():
        for hosts, fault in _set_expectations(survey, peers):
            lost[hosts.cohort.group].append(fault)
    for first, *others in (
        sorted(faults, key=lambda fault: (-len(fault.nodes), fault.nodes)) for faults in lost.values()
    ):
        nodes = {node for fault in (first, *others) for node in fault.nodes}
        yield replace(first, nodes=tuple(sorted(nodes, key=natural)))

    short = [hosts for peers in by_pattern.values() for hosts in peers if min(hosts.links.values()) < hosts.expected]
    cables = survey.cables_of([host for hosts in short for host in hosts.links])
    excluded = _excluded_cables(survey, cables)
    for hosts in short:
        own = {host: [c for c in cables[host] if c.switch not in hosts.side_switches] for host in hosts.links}
        yield from _by_leaf(survey, hosts, list(_short_hosts(survey, hosts, own, excluded)))


def _by_leaf(survey: Survey, hosts: _Hosts, faults: list[Fault]) -> Iterator[Fault]:
    """One fault for a leaf that most of its hosts have lost. A host that lacks other links too keeps its own."""
    by_leaf = defaultdict(list)
    for fault in faults:
        is_one_link = hosts.expected - hosts.links[fault.nodes[0]] == 1 and len(fault.switches) == 1
        by_leaf[fault.switches[0] if is_one_link else ""].append(fault)
    for leaf, own in by_leaf.items():
        total = len(own) + survey.adapters_on(survey.switch_ids[leaf]) if leaf else 0
        if not leaf or not is_most(len(own), total):
            yield from own
            continue
        own.sort(key=lambda fault: natural(fault.nodes[0]))
        nodes = tuple(fault.nodes[0] for fault in own)
        yield Fault(
            fault_id("missing-switch", leaf, "hosts", str(len(own))),
            "missing-switch",
            "error",
            f"{leaf} is in the scan, but has lost {len(own)} of its {total} hosts: {hostlist.brief(nodes)}",
            nodes,
            (leaf,),
            tuple(" ".join((f"{fault.message}.", *fault.details)) for fault in own),
        )


def _cohorts(survey: Survey) -> list[_Hosts]:
    groups = defaultdict(set)
    for cohort, slots in survey.slots.items():
        for switch, _ in slots:
            groups[switch].add(cohort.group)
    miscabled = {(survey.cohorts[cable.host or ""], cable.switch) for cable in survey.fabric.miscabled}
    cohorts = []
    for cohort, slots in survey.slots.items():
        switches = {switch for switch, _ in slots}
        leaves = {switch for switch in switches if survey.group(switch) == cohort.group}
        side = set()
        for switch in switches - leaves if leaves else ():
            is_like_a_leaf = survey.pattern(switch) in map(survey.pattern, leaves)
            # A leaf that has lost most of its hosts has no place any more, but it still serves this group alone.
            if is_like_a_leaf and survey.tier(switch) is None and groups[switch] == {cohort.group}:
                leaves = leaves | {switch}
            elif (cohort, switch) not in miscabled and not (is_like_a_leaf and survey.pattern(switch)):
                side.add(switch)
        adapters = frozenset(adapter for switch, adapter in slots if switch not in side)
        links = {host: survey.link_counts[host] for host in survey.members[cohort]}
        cohorts.append(_Hosts(cohort, links, leaves, adapters, side))
    with_side = [hosts for hosts in cohorts if hosts.side_switches]
    cables = survey.cables_of([host for hosts in with_side for host in hosts.links])
    for hosts in with_side:
        hosts.links = {host: sum(c.switch not in hosts.side_switches for c in cables[host]) for host in hosts.links}
    return cohorts


def _set_expectations(survey: Survey, peers: list[_Hosts]) -> Iterator[tuple[_Hosts, Fault]]:
    """Works out how many links each cohort's hosts should have, less those that a lost leaf explains."""
    typical = {hosts.cohort: most_reach(hosts.links.values()) for hosts in peers}
    votes = [typical[hosts.cohort] for hosts in peers if len(hosts.links) >= FEWEST_TO_AGREE]
    wide = most_reach(votes) if len(votes) > 1 else usual(n for hosts in peers for n in hosts.links.values())
    full = [hosts for hosts in peers if typical[hosts.cohort] == wide]
    usual_leaves = most_reach(len(hosts.leaves) for hosts in full)
    models = sorted(full, key=lambda hosts: hosts.cohort)[:ENOUGH_MODELS]
    alike = Counter(hosts.adapters for hosts in peers if typical[hosts.cohort] < wide)
    adapters = commonest(Counter(other.adapters for other in models)) if models else frozenset()
    for hosts in peers:
        near, most = usual(hosts.links.values()), max(hosts.links.values())
        # Where just half of a group's hosts have a link more than usual, the rest of the fabric breaks the tie.
        if near > wide > 0 and 2 * sum(count >= near for count in hosts.links.values()) == len(hosts.links):
            near = wide
        hosts.expected, hosts.usual_adapters = max(near, wide), adapters
        if most >= wide or len(hosts.links) < FEWEST_TO_AGREE:
            continue
        # No host here has the usual links: leaves are gone, or these are machines of another kind.
        hosts.expected = near or most
        gone = usual_leaves - len(hosts.leaves)
        if gone <= 0 or not hosts.leaves or gone * wide != (wide - most) * usual_leaves:
            continue
        is_repeated = alike[hosts.adapters] >= max(FEWEST_TO_AGREE, SHARE_OF_A_DESIGN * len(peers))
        if is_repeated or (gone > 1 and 2 * most <= wide):
            spines = {peer for leaf in hosts.leaves for peer in survey.fabric.peers[leaf] if survey.tier(peer)}
            if not survey.have_port_gaps(spines, 0):
                continue
        present, full_sets = survey.named(hosts.leaves), [survey.named(other.leaves) for other in models]
        names = absent_names(present, full_sets) or absent_from_series(present, full_sets, survey.switch_ids)
        names = names if len(names) == gone else []
        absent = sorted(adapters - hosts.adapters) if hosts.adapters < adapters else []
        if not _is_there_unused(survey, hosts, names):
            yield hosts, _missing_leaf(survey, hosts, f"{most} of the usual {wide}", gone, names, absent)


def _is_there_unused(survey: Survey, hosts: _Hosts, names: list[str]) -> bool:
    """The leaf may be in the scan after all: excluded by the declaration, or with adapters that name no host."""
    if not survey.leaves_some_out:
        return False
    unnamed = (switch for switch, ports in survey.unnamed_ports.items() if len(ports) >= len(hosts.links))
    if any(survey.tier(switch) is None and survey.main_pattern(switch) == "" for switch in unnamed):
        return True
    return any(name in survey.switch_ids and survey.switch_ids[name] not in survey.fabric.peers for name in names)


def _missing_leaf(survey: Survey, hosts: _Hosts, links: str, gone: int, names: list[str], adapters: list[str]) -> Fault:
    if names and all(name in survey.switch_ids for name in names):
        cause = f"{hostlist.brief(names)} is in the scan, but has lost every host"
    else:
        guess = f", probably {hostlist.brief(names)}" if names else ""
        cause = f"{'a leaf is' if gone == 1 else f'{gone} leaves are'} missing{guess}"
    lacking = f"; none has {', '.join(adapters)}" if adapters else ""
    return Fault(
        fault_id("missing-switch", *(names[:1] or [hosts.cohort.group]), str(gone) if gone > 1 else ""),
        "missing-switch",
        "error",
        f"{cause}: {hostlist.brief(hosts.links)} have {links} links{lacking}",
        tuple(sorted(hosts.links, key=natural)),
        tuple(names),
        (f"Their other links go to {', '.join(survey.named(hosts.leaves))}.",),
    )


def _excluded_cables(survey: Survey, cables: Mapping[str, list[HostCable]]) -> set[tuple[str, str]]:
    """The node and switch of each of these nodes' cables that the declaration leaves out."""
    if not cables or not survey.leaves_some_out:
        return set()
    nodes = {host: node for host, node in survey.fabric.nodes.items() if node in cables}
    chosen = {(cable.switch, cable.port) for own in cables.values() for cable in own}
    seen = (cable for cable in survey.fabric.cabling.cables if cable.host in nodes)
    return {(nodes[host_of(cable)], cable.switch) for cable in seen if (cable.switch, cable.port) not in chosen}


def _short_hosts(
    survey: Survey, hosts: _Hosts, cables: Mapping[str, list[HostCable]], excluded: set[tuple[str, str]]
) -> Iterator[Fault]:
    def slots(host: str) -> Slots:
        return tuple(sorted((cable.switch, rail_name(cable.adapter)) for cable in cables[host]))

    full = [host for host, count in hosts.links.items() if count == hosts.expected]
    model = _model(Counter(map(slots, full)), survey.slots[hosts.cohort]) if full else ()
    ports = {host: {cable.port for cable in own} for host, own in cables.items()}
    # Most sites give a host the same port on each of its leaves.
    is_aligned = 2 * sum(len(ports[host]) == 1 for host in full) > len(full) and len(hosts.leaves) > 1
    short = [host for host, count in hosts.links.items() if count < hosts.expected]
    alike = Counter(map(slots, short))
    for host in short:
        if 2 * hosts.links[host] <= hosts.expected and is_design(alike[slots(host)], len(hosts.links)):
            continue
        port = min(ports[host]) if is_aligned and len(ports[host]) == 1 else None
        absent = _absent(model, slots(host))
        unreached = hosts.leaves.difference(cable.switch for cable in cables[host])
        if len(unreached) == len(absent) and unreached != {switch for switch, _ in absent}:
            absent = [(leaf, "") for leaf in unreached]  # Too many of its peers are miscabled to go by adapters.
        # An adapter that names no host may be the very one that seems to be missing.
        sure = [
            (switch, adapter)
            for switch, adapter in absent
            if not (port in survey.unnamed_ports[switch] if port else survey.unnamed_ports[switch])
            and (host, switch) not in excluded
        ]
        if (lost := hosts.expected - hosts.links[host] - (len(absent) - len(sure))) > 0:
            fault = _missing_link(survey, host, hosts.expected, lost, sure if len(sure) == lost else [], port)
            # With no whole host on its leaves, those of other groups still show which adapter it is.
            lacking = hosts.usual_adapters.difference(adapter for _, adapter in slots(host))
            if not absent and len(lacking) == lost and all(lacking):
                fault = replace(fault, message=f"{fault.message}; it lacks {', '.join(sorted(lacking, key=natural))}")
            yield fault


def _model(full_hosts: Counter[Slots], votes: Mapping[tuple[str, str], int]) -> Slots:
    """How a host here should be cabled. The commonest full host may itself be miscabled, so each adapter has a vote."""
    model = commonest(full_hosts)
    if len({adapter for _, adapter in model}) < len(model):
        return model
    return tuple(
        commonest({slot: n for slot, n in votes.items() if slot[1] == own[1]}) if own[1] else own for own in model
    )


def _absent(model: Slots, slots: Slots) -> list[tuple[str, str]]:
    """By adapter where the names compare, since a miscabled adapter is not absent. Otherwise by switch."""
    adapters = {adapter for _, adapter in slots}
    by_adapter = [slot for slot in model if slot[1] not in adapters]
    if len(by_adapter) == len(model) - len(slots):
        return by_adapter
    switches = Counter(switch for switch, _ in model) - Counter(switch for switch, _ in slots)
    return [(switch, "") for switch in switches.elements()]


def _missing_link(
    survey: Survey, host: str, expected: int, lost: int, absent: list[tuple[str, str]], port: str | None
) -> Fault:
    absent = sorted(absent, key=lambda slot: (natural(slot[1]), survey.names[slot[0]]))
    where = [f"{adapter or 'a link'} to {survey.names[switch]}" for switch, adapter in absent]
    message = f"{host} has {expected - lost} of the {counted(expected, 'link')} that hosts like it have"
    details = [f"On its other leaves it has port {port}."] if port and absent else []
    switches = {switch for switch, _ in absent}
    down = (switch for switch in switches if port in survey.down_ports[switch])
    details += sorted(f"{survey.port(switch, port)} is {survey.down_ports[switch][port]}." for switch in down if port)
    return Fault(
        fault_id("missing-link", host, str(lost) if lost > 1 else ""),
        "missing-link",
        "error",
        f"{message}; it lacks {', '.join(where)}" if where else message,
        (host,),
        survey.named(switches),
        tuple(details),
    )
