"""Source `lldp`: the neighbours that hosts and switches see."""

from collections import defaultdict

from gitopsgen.discovery.answers import Answer
from gitopsgen.discovery.cables.wires import End, Wires, cabling_of, matches, without_default_names
from gitopsgen.discovery.context import Context, Inventory
from gitopsgen.discovery.join import NodeIndex
from gitopsgen.discovery.sources.lldp import lldpctl
from gitopsgen.discovery.sources.lldp.lldpctl import Neighbour
from gitopsgen.errors import DiscoveryError
from gitopsgen.formats import hostlist
from gitopsgen.formats.text import one_line
from gitopsgen.model.cabling import LinkStatus
from gitopsgen.model.observation import Finding
from gitopsgen.model.spec.sources.lldp import LldpSource

Outputs = dict[str, list[Neighbour]]


def read(options: LldpSource, context: Context) -> Answer:
    findings: list[Finding] = []
    hosts = _outputs(options.file, options.command, options, context, findings)
    switches = _outputs(options.switch_file, options.switch_command, options, context, findings)
    # One glob may well cover both.
    hosts = {name: neighbours for name, neighbours in hosts.items() if name not in switches}
    far_ends = _FarEnds(hosts, switches, options, context.inventory)

    views = defaultdict[tuple[str, str], Wires](list)
    statuses: dict[End, LinkStatus] = {}
    for name, neighbours in (hosts | switches).items():
        # A neighbour that speaks CDP too is listed twice.
        for neighbour in {(seen.interface, seen.name or seen.chassis): seen for seen in neighbours}.values():
            far = far_ends.end(neighbour)
            views[name, far.device].append((End(name in switches, name, name, neighbour.interface), far))
        # A port may have several neighbours, and CDP gives no rate.
        statuses |= {
            End(name in switches, name, name, seen.interface): LinkStatus(seen.rate) for seen in neighbours if seen.rate
        }

    def preference(name: str, other: str) -> tuple[int, bool, str]:
        return len(views.get((name, other), ())), name in hosts, name

    # Two ends may spell a port differently, so each pair of devices is taken from one side.
    wires = [
        wire for (name, far), view in views.items() if preference(name, far) > preference(far, name) for wire in view
    ]
    if silent := sorted(name for name, neighbours in (hosts | switches).items() if not neighbours):
        message = "no LLDP neighbour; native InfiniBand has none, and an adapter's firmware may take the frames"
        findings.append(Finding("incomplete", message, tuple(silent)))
    if far_ends.guessed:
        message = f"{hostlist.brief(far_ends.guessed)} bridge or route and gave no output, so they count as switches"
        findings.append(Finding("guessed", f'{message}. To be sure, set "hosts"'))
    return Answer(cabling=without_default_names(cabling_of(wires, statuses), findings), findings=findings)


class _FarEnds:
    """Says which device a neighbour is, and whether it is a switch."""

    def __init__(self, hosts: Outputs, switches: Outputs, options: LldpSource, inventory: Inventory) -> None:
        self.guessed: set[str] = set()
        self._switches, self._host_patterns = switches, options.hosts
        self._reporters, self._nodes = NodeIndex(Inventory(), [*hosts, *switches]), NodeIndex(inventory, ())
        self._seen_by_hosts = {neighbour.chassis for neighbours in hosts.values() for neighbour in neighbours}
        self._chassis = defaultdict[str, set[str]](set)
        for neighbours in (hosts | switches).values():
            for neighbour in neighbours:
                self._chassis[neighbour.name].add(neighbour.chassis)

    def end(self, neighbour: Neighbour) -> End:
        name, chassis = neighbour.name, neighbour.chassis
        is_unique = bool(name) and len(self._chassis[name]) == 1
        if known := self._reporters.only(name):
            if known in self._switches and not is_unique:
                ids = ", ".join(sorted(self._chassis[name])[:3])
                raise DiscoveryError(f'several switches are called "{name}" ({ids}). Give each its own host name.')
            return End(known in self._switches, known, known, neighbour.port)
        # Switches that still have their factory name are told apart by chassis id.
        return End(self._is_switch(neighbour), name if is_unique else chassis, name, neighbour.port)

    def _is_switch(self, neighbour: Neighbour) -> bool:
        name, forwards = neighbour.name, neighbour.capabilities & {"Bridge", "Router"}
        if self._nodes.find(name) or matches(name, self._host_patterns):
            return False
        if self._host_patterns or neighbour.chassis in self._seen_by_hosts:
            return bool(forwards) or "Station" not in neighbour.capabilities
        # A host that runs containers says that it bridges and routes too.
        if forwards:
            self.guessed.add(name or neighbour.chassis)
        return bool(forwards)


def _outputs(
    patterns: tuple[str, ...], command: tuple[str, ...], options: LldpSource, context: Context, findings: list[Finding]
) -> Outputs:
    files = context.files_matching(patterns, recursive=True)
    if not files and not command:
        return {}
    outputs: Outputs = {}
    for reply in context.replies(options.model_copy(update={"file": files, "command": command})):
        # pdsh succeeds though some hosts did not answer.
        if warnings := [one_line(line) for line in reply.warnings.splitlines() if line.strip()]:
            findings.append(Finding("incomplete", f"{reply.name}: {warnings[0]}", details=tuple(warnings)))
        for name, neighbours in lldpctl.devices(reply, is_file=bool(files)):
            if outputs.setdefault(name, neighbours) != neighbours:
                raise DiscoveryError(f"{reply.name}: another file has other neighbours for {name}. Keep one of them.")
    return outputs
