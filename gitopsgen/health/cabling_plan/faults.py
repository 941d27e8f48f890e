"""The differences from a plan as faults, one for each cause."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from gitopsgen.formats import hostlist
from gitopsgen.formats.names import natural
from gitopsgen.formats.text import counted
from gitopsgen.health.cabling_plan.matching import Differences
from gitopsgen.health.cabling_plan.seen import Cable
from gitopsgen.model.health import Fault, Kind, Severity, fault_id

# This many dead cables on one switch, if they are half of those like them, are more likely its fault than theirs.
_MANY_CABLES = 4

Move = tuple[Cable, Cable]


class Wording:
    """`present` has the devices that were seen, and `plan` is the plan's file as messages name it."""

    def __init__(self, plan: str, planned: Sequence[Cable], present: Collection[str]) -> None:
        self._plan, self._planned, self._present = plan, planned, present

    def faults(self, differences: Differences) -> list[Fault]:
        return [
            *self._missing(differences.missing),
            *self._moved(differences.moved),
            *self._unplanned(differences.unplanned),
        ]

    def _missing(self, cables: Sequence[Cable]) -> Iterator[Fault]:
        lost = Counter((cable.upper.device, cable.lower.is_switch) for cable in cables if not self._absent(cable))
        planned = Counter((cable.upper.device, cable.lower.is_switch) for cable in self._planned if lost)
        of_switch, of_host, of_device = (defaultdict[str, list[Cable]](list) for _ in range(3))
        for cable in cables:
            upper = cable.upper.device, cable.lower.is_switch
            if switches := [end.device for end in cable.ends if end.is_switch and end.device in self._absent(cable)]:
                for switch in switches:
                    of_switch[switch].append(cable)
            elif self._absent(cable):
                of_host[self._absent(cable)[0]].append(cable)
            elif not cable.lower.device or (upper[0] and lost[upper] >= max(_MANY_CABLES, planned[upper] / 2)):
                of_device[cable.upper.device].append(cable)
            else:
                of_device[cable.lower.device].append(cable)

        for switch, own in of_switch.items():
            message = f"{switch} is not in the fabric; the plan has {counted(len(own), 'cable')} on it"
            if hosts := _hosts(own):
                message += f", among them those of {hostlist.brief(hosts)}"
            fault = _fault("missing-switch", [switch], message, own, map(self._lacking, own))
            yield replace(fault, switches=(switch,))
        # Hosts of the same leaves that are all gone share a rack, or its power.
        racks = defaultdict[frozenset[str], list[Cable]](list)
        for own in of_host.values():
            racks[frozenset(cable.upper.device for cable in own)] += own
        for own in racks.values():
            hosts = _hosts(own)
            message = f"no cable of {hostlist.brief(hosts)} is in the fabric; "
            message += f"the plan has {len(own):,}, such as {_span(own[0])}"
            yield _fault("not-connected", [hostlist.fold(hosts)], message, own, map(self._lacking, own))
        for device, own in of_device.items():
            near, far = own[0].both_ways[not own[0].lower.device]
            first = f"{near} is not connected; the plan has it on {far}"
            yield self._fault_of("not-connected", device, first, own, [self._lacking(cable) for cable in own])

    def _moved(self, moves: Sequence[Move]) -> Iterator[Fault]:
        replaced, causes = defaultdict[str, list[Move]](list), defaultdict[Kind, list[Move]](list)
        for plan, fact in moves:
            if absent := self._absent(plan):
                replaced[absent[-1]].append((plan, fact))
            else:
                same = {end.device for end in plan.ends} == {end.device for end in fact.ends}
                causes["wrong-port" if same else "wrong-neighbor"].append((plan, fact))

        for device, own in replaced.items():
            planned = {end.device for plan, _ in own for end in plan.ends}
            others = {end.device for _, fact in own for end in fact.ends if end.device and end.device not in planned}
            message = (
                f"{device} is not in the fabric, and {hostlist.brief(others) or 'another device'} stands in its place"
            )
            message += f" on {counted(len(own), 'cable')}. Check its name; a patch panel needs NetBox's import form"
            yield _fault("wrong-neighbor", [device], message, _both(own), map(self._instead, own))
        for kind, of_kind in causes.items():
            for own in _tangles(of_kind):
                plan, fact = own[0]
                message = _difference(plan, fact)
                if len(own) == 2 and {*own[0][1].ends, *own[1][1].ends} == {*plan.ends, *own[1][0].ends}:
                    message = f"two cables are swapped: {message}, and {_difference(*own[1])}"
                elif len(own) > 1:
                    message += f". {counted(len(own), 'cable')} are misplaced along with one another"
                subject = [plan.lower.device, plan.lower.port] + [str(len(own))] * (len(own) > 1)
                yield _fault(kind, subject, message, _both(own), map(self._instead, own))

    def _unplanned(self, cables: Sequence[Cable]) -> Iterator[Fault]:
        by_device = defaultdict(list)
        for cable in sorted(cables, key=_order):
            by_device[cable.lower.device].append(cable)
        for device, own in by_device.items():
            first = f"{own[0].lower} is on {own[0].upper}, and the plan has no such cable"
            yield self._fault_of(
                "unplanned", device, first, own, [f"{_span(cable)}: not in {self._plan}" for cable in own]
            )

    def _fault_of(self, kind: Kind, device: str, first: str, cables: Sequence[Cable], details: list[str]) -> Fault:
        """The id names the ports, so that accepting one cable does not hide the next."""
        ports = [end.port or far.device for cable in cables for end, far in cable.both_ways if end.device == device]
        more = f". The same goes for {counted(len(cables) - 1, 'more cable')} of {device}" if len(cables) > 1 else ""
        return _fault(kind, [device, *sorted(ports, key=natural)], first + more, cables, details)

    def _absent(self, cable: Cable) -> list[str]:
        return [end.device for end in cable.ends if end.device and end.device not in self._present]

    def _lacking(self, cable: Cable) -> str:
        return f"{_span(cable)}: not connected ({self._plan}:{cable.line})"

    def _instead(self, move: Move) -> str:
        return f"{_difference(*move)} ({self._plan}:{move[0].line})"


def without_repeats(faults: Sequence[Fault], of_plan: Sequence[Fault], differences: Differences) -> list[Fault]:
    """Both lists, less the `faults` found among peers whose cause the plan names. It knows the port, so it wins."""
    gone = [*differences.missing, *(plan for plan, fact in differences.moved if plan.upper.device != fact.upper.device)]
    astray = [*differences.unplanned, *(fact for _, fact in differences.moved)]
    short, misplaced = {cable.lower.device for cable in gone}, {cable.lower.device for cable in astray}
    short |= {cable.upper.device for cable in gone if cable.lower.is_switch}
    stray_links = [{end.device for end in cable.ends} for cable in astray if cable.lower.is_switch]
    kept, of_plan = [], list(of_plan)
    for fault in faults:
        nodes = {*fault.nodes}
        if fault.kind == "missing-switch" and not nodes and not fault.switches:
            is_repeat = any(other.kind == fault.kind and not other.nodes for other in of_plan)
        elif fault.kind == "missing-switch":
            same = [index for index, other in enumerate(of_plan) if other.kind == fault.kind and nodes & {*other.nodes}]
            if len(same) == 1:
                # A plan of some racks does not know all the hosts of the switch.
                other = of_plan[same[0]]
                of_plan[same[0]] = replace(other, nodes=tuple(sorted(nodes | {*other.nodes}, key=natural)))
            is_repeat = bool(same) or (nodes or {*fault.switches}) <= short
        elif fault.kind == "missing-link":
            is_repeat = nodes <= short
        elif fault.kind == "missing-uplink":
            is_repeat = not short.isdisjoint(fault.switches[:1])
        elif fault.kind in ("wrong-rail", "miscabled"):
            is_repeat = nodes <= misplaced
        else:
            is_repeat = fault.kind == "uplink" and {*fault.switches} in stray_links
        if not is_repeat:
            kept.append(fault)
    return kept + of_plan


def _tangles(moves: Sequence[Move]) -> Iterator[list[Move]]:
    """Cables that took one another's ports, or are of one host, were misplaced by one slip."""

    def places(move: Move) -> set[tuple[str, str]]:
        ends = [end for cable in move for end in cable.ends if end.device and (end.key or not end.is_switch)]
        return {(end.device, end.key if end.is_switch else "") for end in ends}

    at = defaultdict(list)
    for move in moves:
        for place in places(move):
            at[place].append(move)
    done = set()
    for first in moves:
        tangle, waiting = [], [first]
        while waiting:
            if (move := waiting.pop()) not in done:
                done.add(move)
                tangle.append(move)
                waiting += [other for place in places(move) for other in at.pop(place, ())]
        if tangle:
            yield sorted(tangle, key=lambda move: _order(move[0]))


def _difference(plan: Cable, fact: Cable) -> str:
    """From the end that is where it should be, or else from the device that is."""
    views = [(near, far, here, there) for near, far in plan.both_ways for here, there in fact.both_ways]
    near, far, here, there = max(views, key=lambda view: (view[0].device == view[2].device, view[0][:2] == view[2][:2]))
    return (
        f"{here} leads to {there} instead of {far}"
        if near[:2] == here[:2] or not near.key
        else f"{_span(fact)} is planned as {_span(plan)}"
    )


def _fault(kind: Kind, subject: list[str], message: str, cables: Sequence[Cable], details: Iterable[str]) -> Fault:
    switches = dict.fromkeys(end.device for cable in cables for end in cable.ends if end.is_switch and end.device)
    severity: Severity = "warning" if kind in ("wrong-port", "unplanned") else "error"
    return Fault(fault_id(kind, *subject), kind, severity, message, _hosts(cables), tuple(switches), tuple(details))


def _hosts(cables: Iterable[Cable]) -> tuple[str, ...]:
    hosts = {end.device for cable in cables for end in cable.ends if end.device and not end.is_switch}
    return tuple(sorted(hosts, key=natural))


def _both(moves: Iterable[Move]) -> list[Cable]:
    return [cable for move in moves for cable in move]


def _span(cable: Cable) -> str:
    return f"{cable.lower} to {cable.upper}"


def _order(cable: Cable) -> list[tuple[str, str]]:
    return [natural(text) for end in cable.ends for text in (end.device, end.port)]
