"""Source `infiniband`: one or several scans of a fabric by ibnetdiscover or iblinkinfo."""

import re
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from itertools import combinations

from gitopsgen.discovery.answers import Answer
from gitopsgen.discovery.cables import descriptions
from gitopsgen.discovery.context import Context, Reply
from gitopsgen.discovery.scan_dates import own_date
from gitopsgen.discovery.sources.infiniband import iblinkinfo, ibnetdiscover
from gitopsgen.discovery.sources.infiniband.ibnetdiscover import Switch
from gitopsgen.errors import DiscoveryError, InputError
from gitopsgen.formats.text import check_lines, counted
from gitopsgen.model.cabling import Cabling, HostCable, Link, LinkStatus, infiniband_rate
from gitopsgen.model.observation import Finding
from gitopsgen.model.spec.sources.infiniband import InfinibandSource

# A GUID with no prefix must be long, or a host such as `c01` in the wrong column would pass for one.
_MAP_LINE = re.compile(
    r'\s*"?(?:[HSR]-|0x|(?=[0-9a-f:]{11}))([0-9a-f][0-9a-f:]{0,22})"?[\s,;]+'
    r'(?:"\s*([^"\s][^"]*)"|([^#",;\s][^#",]*?))[\s,;]*(?:#.*)?',
    re.IGNORECASE,
)
_MAP_HEADING = re.compile(r'\W*[a-z_ ]*guid\b[a-z_\s,;"-]*', re.IGNORECASE)
# A command may run on a host in any time zone, and its header does not say which.
_WIDEST_ZONE_GAP = timedelta(hours=26)
# Makes a named tuple in half the time that its class takes.
_new = tuple.__new__


def read(options: InfinibandSource, context: Context) -> Answer:
    names = _name_map(context.read(options.name_map)) if options.name_map else {}
    findings: list[Finding] = []
    scans, dates = _scans(options, context)
    for scan in scans.values():
        if scan.gaps and not options.accept_incomplete:
            raise DiscoveryError(f'{scan.gaps[0]}. Run it again; "acceptIncomplete: true" would use it as it is.')
        findings += [Finding("incomplete", gap) for gap in scan.gaps[:1]]

    united, *others = (scan.switches for scan in scans.values())
    for name, switches in zip(list(scans)[1:], others, strict=True):
        if _is_other_fabric(switches, united, names):
            message = f"{name} groups the same hosts differently, as a storage fabric does, and was left out"
            findings.append(Finding("other-fabric", f"{message}. To use it for other hosts, list it as its own source"))
            del scans[name]
        else:
            united = _united(united, switches)

    cabling, unnamed = _cabling(united, names)
    if unnamed and not any(cable.host for cable in cabling.cables):
        raise DiscoveryError(
            f"{next(iter(scans))}: none of its {counted(len(unnamed), 'adapter')} names a host (the first says "
            f'"{unnamed[0][0]}"). Give the source "nameMap: FILE", a name map with a GUID and a host name on each line.'
        )
    down = {port[:2]: port for scan in reversed(scans.values()) for port in scan.down_ports}
    cabling.down_ports = [port for port in down.values() if port.port not in united[port.switch].numbers]
    cabling.scanned = dates
    findings += descriptions.unnamed_findings(unnamed)
    if len(scans) > 1:
        findings += _partly_seen_hosts(scans, names)
    return Answer(cabling=cabling, findings=findings)


def _scans(options: InfinibandSource, context: Context) -> tuple[dict[str, ibnetdiscover.Scan], dict[str, datetime]]:
    """Each scan by its name, and the dates of old ones that a command printed. The text is freed on return."""
    scans: dict[str, ibnetdiscover.Scan] = {}
    dates = {}
    for reply in context.replies(options):
        found = [iblinkinfo.parse(reply)] if iblinkinfo.is_its_output(reply.text) else ibnetdiscover.parse_all(reply)
        scans |= {f"{reply.name} (scan {n})" if n > 1 else reply.name: scan for n, scan in enumerate(found, 1)}
        # A command such as `ssh HOST cat FILE` prints a saved scan too.
        if options.command and (date := own_date(reply.text)) and datetime.now(UTC) - date > _WIDEST_ZONE_GAP:
            dates[reply.name] = date
    return scans, dates


def _name_map(reply: Reply) -> dict[int, str]:
    """Takes the format of ibnetdiscover's --node-name-map too."""
    check_lines(reply.text, reply.name)
    names: dict[int, str] = {}
    problems = []
    for number, line in enumerate(reply.text.split("\n"), 1):
        line = " ".join(line.split())
        if not line.strip(",; ") or line.startswith("#") or (not names and _MAP_HEADING.fullmatch(line[:500])):
            continue
        entry = _MAP_LINE.fullmatch(line) if len(line) < 500 else None
        if not entry:
            problems.append(f"{reply.name}:{number}: expected a GUID and a name, such as 0x0002c90300080e84 gpu-001")
        elif names.setdefault(guid := int(entry[1].replace(":", ""), 16), name := entry[2] or entry[3]) != name:
            problems.append(f"{reply.name}:{number}: this GUID is already named {names[guid]}")
    if problems:
        raise InputError(*problems)
    return names


def _mapped(names: dict[int, str], *guids: str) -> str | None:
    hexes = (guid.rpartition("-")[2] for guid in guids)
    return next(filter(None, (names.get(int(guid, 16)) for guid in hexes if re.fullmatch("[0-9a-fA-F]+", guid))), None)


def _is_other_fabric(scan: dict[str, Switch], earlier: dict[str, Switch], names: dict[int, str]) -> bool:
    """Another vantage point shares switches with the earlier scans. Another plane has leaves with the same hosts."""
    if scan.keys() & earlier.keys():
        return False
    leaves = []
    for switches in (earlier, scan):
        hosts: dict[str, set[str]] = {}
        for cable in _cabling(switches, names)[0].cables:
            if cable.host:
                hosts.setdefault(cable.switch, set()).add(cable.host)
        leaves.append(list(hosts.values()))
    shared = set[str]().union(*leaves[0]) & set[str]().union(*leaves[1])
    known, new = ({frozenset(leaf & shared) for leaf in side if leaf & shared} for side in leaves)
    by_host = defaultdict(list)
    for leaf in known:
        for host in leaf:
            by_host[host].append(leaf)

    def is_known(leaf: frozenset[str]) -> bool:
        """A miscabled host makes two leaves differ, and that alone must not rule out a small plane."""
        near = {other for host in leaf for other in by_host[host] if abs(len(other) - len(leaf)) <= 1}
        return any(len(leaf ^ other) <= 1 for other in near)

    differing = [leaf for leaf in new if not is_known(leaf)]
    return len(differing) * 2 >= len(new) > 0


def _united(earlier: dict[str, Switch], scan: dict[str, Switch]) -> dict[str, Switch]:
    """Where scans differ about a port, or about where an adapter is, the earlier one counts."""
    switches = dict(earlier)
    taken = {end for switch in earlier.values() for end in zip(switch.peers, switch.peer_ports, strict=True)}
    for key, switch in scan.items():
        known = earlier.get(key, Switch(switch.description, switch.system))
        used = set(known.numbers)
        new = [port for port in switch.ports if port.number not in used and (port.peer, port.peer_port) not in taken]
        switches[key] = Switch.of(known.description, known.system, known.ports + new)
    return switches


def _cabling(switches: dict[str, Switch], names: dict[int, str]) -> tuple[Cabling, list[tuple[str, str]]]:
    cabling = Cabling()
    systems = Counter(switch.system for switch in switches.values())
    for key, switch in switches.items():
        cabling.switches[key] = descriptions.switch_name((names and _mapped(names, key)) or switch.description)
        shares_system = switch.system.strip("0") and 1 < systems[switch.system] < len(switches)
        if chassis := switch.system if shares_system else descriptions.director_name(switch.description):
            cabling.chassis[key] = chassis

    unnamed: dict[str, tuple[str, str]] = {}
    links, cables = cabling.links, cabling.cables
    statuses = {rate: _status(rate) for rate in set[str]().union(*(switch.rates for switch in switches.values()))}
    for key, switch in switches.items():
        for number, peer, peer_port, guid, description, rate in switch.rows():
            # Both ends list a link, and the one with the lower id counts. Only a switch's id can be above a switch's.
            if key < peer:
                if peer in switches:
                    links.append(_new(Link, (key, number, peer, peer_port, statuses[rate])))
            elif peer[0] == "H" and (owner := descriptions.read_adapter(description)):
                host, adapter = owner
                if names and (mapped := _mapped(names, peer, guid)):
                    host, _, named = mapped.partition(" ")
                    adapter = named.strip() or adapter
                cables.append(_new(HostCable, (host, adapter or peer, key, number, statuses[rate], peer_port)))
                if host is None:
                    unnamed.setdefault(peer, (description, f"{peer} on {cabling.switches[key] or key} port {number}"))
    return cabling, list(unnamed.values())


def _status(text: str) -> LinkStatus:
    rate, could_be, state, *_ = f"{text}||".split("|")
    return LinkStatus(infiniband_rate(rate), infiniband_rate(could_be), state)


def _partly_seen_hosts(scans: dict[str, ibnetdiscover.Scan], names: dict[int, str]) -> list[Finding]:
    """A host is missed only by a scan of its own part of the fabric. With no spines, each scan shows one leaf."""
    hosts = {
        name: {cable.host for cable in _cabling(scan.switches, names)[0].cables if cable.host}
        for name, scan in scans.items()
    }
    missed: set[str] = set()
    for one, other in combinations(scans, 2):
        share_most_hosts = 2 * len(hosts[one] & hosts[other]) > min(len(hosts[one]), len(hosts[other]))
        if share_most_hosts or not scans[one].switches.keys().isdisjoint(scans[other].switches):
            missed |= hosts[one] ^ hosts[other]
    partial = defaultdict(list)
    for host in sorted(missed):
        partial[tuple(name for name in scans if host in hosts[name])].append(host)
    return [
        Finding("partly-seen", f"seen only in {', '.join(dumps)}", tuple(nodes))
        for dumps, nodes in sorted(partial.items())
    ]
