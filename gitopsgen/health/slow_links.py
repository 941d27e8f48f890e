"""`slow-link`, and the links that are trained but carry no traffic."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter

from gitopsgen.formats.names import natural
from gitopsgen.health.peers import FEWEST_TO_AGREE, is_design, is_most
from gitopsgen.health.survey import Survey, Wire, host_of, rail_name, switch_of, turned
from gitopsgen.model.cabling import LANE_GBPS, HostCable, Link, LinkStatus, Rate
from gitopsgen.model.health import Fault, Kind, fault_id

_Peers = tuple[str, str]
"""A pattern of host names, and an adapter."""
_status_of = attrgetter("status")


def slow_links(survey: Survey) -> Iterator[Fault]:
    on_cables, on_links = _by_status(survey.fabric.cables), _by_status(survey.fabric.links)
    if any(status.state for status in (*on_cables, *on_links)):
        yield from _inactive(survey)
    if _below_the_best(on_cables):
        yield from _host_faults(survey, _slow_cables(survey, on_cables))
    if suspects := _below_the_best(on_links):
        yield from _link_faults(survey, _slow_switch_links(survey, suspects))


def _by_status(wires: Sequence[Wire]) -> dict[LinkStatus, list[Wire]]:
    found: defaultdict[LinkStatus, list[Wire]] = defaultdict(list)
    for status, run in groupby(wires, _status_of):
        found[status] += run
    return found


def _below_the_best(wires: dict[LinkStatus, list[Wire]]) -> list[Wire]:
    best = max((status.rate.gbps for status in wires if status.rate), default=0)
    return [wire for s in wires if s.rate and (s.rate.gbps < best or s.could_be) for wire in wires[s]]


def _norm(rates: Mapping[Rate, int], fewest: int = FEWEST_TO_AGREE) -> Rate | None:
    """The fastest rate that half of the links have."""
    fewest = max(fewest, (sum(rates.values()) + 1) // 2)
    return max([rate for rate, count in rates.items() if count >= fewest], default=None)


def _fastest(*rates: Rate | None) -> Rate | None:
    return max(filter(None, rates), default=None)


def _slow_cables(survey: Survey, by_status: dict[LinkStatus, list[HostCable]]) -> dict[HostCable, Rate]:
    """Each with the rate that it should have. Peers are the same adapter of like hosts, on this switch or any."""
    near, wide = _rates_of_peers(survey, by_status)
    near_norms = {key: _norm(rates) for key, rates in near.items()}
    wide_norms = {key: _norm(rates) for key, rates in wide.items()}
    leaves = Counter((peers, norm) for (peers, _), norm in near_norms.items())
    slow = {}
    for cable in _below_the_best(by_status):
        pattern, (rate, could_be, _) = survey.cohorts[host_of(cable)].pattern, cable.status
        peers = pattern, rail_name(cable.adapter)
        here, anywhere = near_norms[peers, cable.switch], wide_norms[peers]
        # One leaf may be sick. Two that run this adapter at the same lower rate are of an older generation.
        is_older = here == rate and leaves[peers, here] >= FEWEST_TO_AGREE and not could_be and _is_sold(rate)
        # The two ports of one adapter have one name, and one of them may serve a slower network.
        if not rate or is_older or 2 * wide[peers][rate] > survey.pattern_sizes[pattern]:
            anywhere = None
        norm = _fastest(here, anywhere) or (could_be if sum(wide[peers].values()) == 1 else None)
        if rate and norm and rate.gbps < norm.gbps:
            slow[cable] = norm
    older = _older_hosts(survey, slow)
    for cable in [cable for cable in slow if cable.host in older and not cable.status.could_be]:
        rate, own = cable.status.rate, older[host_of(cable)]
        if rate and rate < min(own):
            slow[cable] = min(own)
        else:
            del slow[cable]
    return slow


def _is_sold(rate: Rate | None) -> bool:
    """Before XDR, a port has four lanes, or two if it is split. One lane is what a sick link falls back to."""
    return rate is None or rate.lanes != 1 or rate.gbps >= LANE_GBPS["XDR"]


def _rates_of_peers(
    survey: Survey, by_status: dict[LinkStatus, list[HostCable]]
) -> tuple[dict[tuple[_Peers, str], dict[Rate, int]], dict[_Peers, dict[Rate, int]]]:
    """On each switch, and on all. The cables of the commonest status are not gone through: they are the rest."""
    rest: defaultdict[tuple[_Peers, str], int] = defaultdict(int)
    for cohort, slots in survey.slots.items():
        for (switch, adapter), count in slots.items():
            rest[(cohort.pattern, adapter), switch] += count
    common, *others = sorted(by_status, key=lambda status: -len(by_status[status]))
    counts = []
    for status in others:
        for cable in by_status[status]:
            key = (survey.cohorts[host_of(cable)].pattern, rail_name(cable.adapter)), cable.switch
            rest[key] -= 1
            counts.append((key, status.rate, 1))
    near: defaultdict[tuple[_Peers, str], dict[Rate, int]] = defaultdict(lambda: defaultdict(int))
    wide: defaultdict[_Peers, dict[Rate, int]] = defaultdict(lambda: defaultdict(int))
    for key, rate, count in (*counts, *((key, common.rate, count) for key, count in rest.items())):
        if rate and count:
            near[key][rate] += count
            wide[key[0]][rate] += count
    return near, wide


def _older_hosts(survey: Survey, slow: Iterable[HostCable]) -> dict[str, set[Rate]]:
    """Hosts whose every link is slower, each with those of its rates that enough others share to be a generation."""
    rates = defaultdict(list)
    for cable in slow:
        if cable.status.rate:
            rates[host_of(cable)].append(cable.status.rate)
    kinds = [(host, rate) for host, own in rates.items() if len(own) == survey.link_counts[host] for rate in set(own)]
    near = Counter((survey.cohorts[host], rate) for host, rate in kinds)
    wide = Counter((survey.cohorts[host].pattern, rate) for host, rate in kinds)
    sizes = survey.pattern_sizes
    older = defaultdict(set)
    for host, rate in kinds:
        cohort = survey.cohorts[host]
        alike, peers = near[cohort, rate], len(survey.members[cohort])
        if _is_sold(rate) and (
            alike == peers > 1
            or is_design(alike, peers)
            or is_design(wide[cohort.pattern, rate], sizes[cohort.pattern])
        ):
            older[host].add(rate)
    return older


def _slow_switch_links(survey: Survey, suspects: list[Link]) -> dict[Link, Rate]:
    """A link is slow only if the switches at both ends show that they can do more."""
    ends = {switch for link in suspects for switch in (link.switch, link.peer)}
    rates: defaultdict[tuple[str, object], Counter[Rate]] = defaultdict(Counter)
    for switch, links in survey.links_of(ends).items():
        for (tier, rate), count in Counter((survey.tier(link.peer), link.status.rate) for link in links).items():
            if rate:
                rates[switch, tier][rate] = count
    for switch, cables in survey.cables_on(ends).items():
        rates[switch, "hosts"].update(filter(None, (cable.status.rate for cable in cables)))

    slow = {}
    for link in map(survey.lower_end_first, suspects):
        up, down = rates[link.switch, survey.tier(link.peer)], rates[link.peer, survey.tier(link.switch)]
        lower, upper = _fastest(_norm(up, 1), _norm(rates[link.switch, "hosts"])), _norm(down, 1)
        norm = min(lower, upper) if lower and upper else None
        is_alone = up.total() == down.total() == 1
        if link.status.could_be and (is_alone or link.status.could_be in (_norm(up, 1), upper)):
            norm = link.status.could_be
        if norm and link.status.rate and link.status.rate.gbps < norm.gbps:
            slow[link] = norm
    return slow


def _host_faults(survey: Survey, slow: dict[HostCable, Rate]) -> Iterator[Fault]:
    """One fault for a leaf with most of its hosts slow, one for a host with every link slow, or else one a link."""
    by_switch, by_host = Counter(map(switch_of, slow)), Counter(map(host_of, slow))
    causes: defaultdict[tuple[str, ...], list[HostCable]] = defaultdict(list)
    for cable in sorted(slow, key=lambda cable: (natural(host_of(cable)), natural(cable.adapter), cable.port)):
        host, switch = host_of(cable), survey.names[cable.switch]
        if by_host[host] == survey.link_counts[host] > 1:
            causes[host,].append(cable)
        elif is_most(by_switch[cable.switch], survey.adapters_on(cable.switch)):
            causes[switch, "hosts"].append(cable)
        else:
            causes[switch, cable.port or host].append(cable)
    for subject, cables in causes.items():
        lines = [f"{_ends(survey, cable)} {_speeds(cable.status, slow[cable])}" for cable in cables]
        yield _fault(survey, "slow-link", subject, cables, lines, f"{len(cables)} links of {subject[0]} are slow")


def _link_faults(survey: Survey, slow: dict[Link, Rate]) -> Iterator[Fault]:
    lower, upper = Counter(map(switch_of, slow)), Counter(link.peer for link in slow)
    causes = defaultdict(list)
    for link in sorted(slow, key=lambda link: natural(_ends(survey, link))):
        for end, count, name in ((link, lower[link.switch], "uplinks"), (turned(link), upper[link.peer], "downlinks")):
            peers = survey.fabric.peers[end.switch].items()
            if is_most(count, sum(n for peer, n in peers if survey.tier(peer) == survey.tier(end.peer))):
                causes[survey.names[end.switch], name].append(link)
                break
        else:
            causes[survey.names[link.switch], link.port or survey.names[link.peer]].append(link)
    for subject, links in causes.items():
        lines = [f"{_ends(survey, link)} {_speeds(link.status, slow[link])}" for link in links]
        yield _fault(survey, "slow-link", subject, links, lines, f"{len(links)} {subject[1]} of {subject[0]} are slow")


def _inactive(survey: Survey) -> Iterator[Fault]:
    """Such a link is as good as missing. When most are so, the cause is not in the cables."""
    fabric = survey.fabric
    wires: list[HostCable | Link] = [cable for cable in fabric.cables if cable.status.state]
    wires += [survey.lower_end_first(link) for link in fabric.links if link.status.state]
    wires.sort(key=lambda wire: natural(_ends(survey, wire)))
    lines = [f"{_ends(survey, wire)} is in state {wire.status.state}, and carries no traffic" for wire in wires]
    if is_most(len(wires), len(fabric.cables) + len(fabric.links)):
        summary = f"{len(wires):,} links are not active; check that a subnet manager is running"
        yield _fault(survey, "missing-link", ("not-active",), wires, lines, summary)
        return
    for wire, line in zip(wires, lines, strict=True):
        kind: Kind = "missing-link" if isinstance(wire, HostCable) else "missing-uplink"
        yield _fault(survey, kind, (survey.names[wire.switch], wire.port, "not-active"), [wire], [line], line)


def _fault(
    survey: Survey,
    kind: Kind,
    subject: tuple[str, ...],
    wires: Sequence[HostCable | Link],
    lines: list[str],
    summary: str,
) -> Fault:
    nodes = sorted({host_of(wire) for wire in wires if isinstance(wire, HostCable)}, key=natural)
    switches = survey.named([*map(switch_of, wires), *(wire.peer for wire in wires if isinstance(wire, Link))])
    return Fault(
        fault_id(kind, *subject),
        kind,
        "warning" if kind == "missing-uplink" else "error",
        lines[0] if len(lines) == 1 else f"{summary}. For one, {lines[0]}",
        tuple(nodes),
        switches,
        tuple(lines) if len(lines) > 1 else (),
    )


def _ends(survey: Survey, wire: HostCable | Link) -> str:
    if isinstance(wire, Link):
        return f"{survey.port(wire.switch, wire.port)} to {survey.port(wire.peer, wire.peer_port)}"
    return f"{f'{wire.host} {wire.adapter}'.strip()} to {survey.port(wire.switch, wire.port)}"


def _speeds(status: LinkStatus, norm: Rate) -> str:
    others = "it could run" if norm == status.could_be else "links like it run"
    return f"runs at {status.rate.name if status.rate else ''}; {others} at {norm.name}"
