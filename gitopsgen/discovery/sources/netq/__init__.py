"""Source `netq`: NetQ's topology graph, and NVLink domains from NMX."""

import json
from collections import Counter
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import Field

from gitopsgen.discovery.answers import Answer, SeenPlace
from gitopsgen.discovery.cables.wires import End, Wires, cabling_of, without_default_names
from gitopsgen.discovery.clients.fabric_api import has_field
from gitopsgen.discovery.clients.service import Page, ReplyModel, by_id, connect, parse, saved, secret
from gitopsgen.discovery.context import Context, Inventory
from gitopsgen.discovery.join import NodeIndex
from gitopsgen.discovery.sources.netq import nmx
from gitopsgen.errors import DiscoveryError
from gitopsgen.formats import hostlist
from gitopsgen.model.cabling import Cabling
from gitopsgen.model.observation import Finding
from gitopsgen.model.spec.sources.netq import NetqSource

_AUTH = "/api/netq/auth/v1"
_GRAPH = "/api/netq/telemetry/v1/object/topologygraph/fetch-topology"
_PERMISSION = "access to the premises"
_UNCLASSIFIED = -1


class _Premises(ReplyModel):
    opid: int
    name: str = ""
    config_key_viewed: bool = False


class _Session(ReplyModel):
    access_token: str = Field(min_length=1)
    premises: list[_Premises] | None = None


class _Device(ReplyModel):
    id: str
    name: str | None = None
    tier: int
    device_type: str | None = None


class _Tier(ReplyModel):
    compounded_nodes: list[_Device] | None = None


class _Interface(ReplyModel):
    node: str
    interface: str | None = None


class _Cable(ReplyModel):
    interfaces: list[_Interface] = []


class _Link(ReplyModel):
    id: str
    compounded_links: list[_Cable] | None = None


class _Graph(ReplyModel):
    nodes: list[_Tier]
    links: list[_Link]


_Reply = Annotated[list[_Graph], Field(min_length=1, max_length=1)]


def read(options: NetqSource, context: Context) -> Answer:
    graphs, lists = _saved(options, context) if options.file else _fetched(options, context)
    findings: list[Finding] = []
    wires = [wire for premises, page in graphs for wire in _wires(premises, page, findings)]
    cabling = without_default_names(cabling_of(wires), findings)
    if graphs and not cabling.cables:
        raise DiscoveryError(
            f"{graphs[0][1].name}: the graph has no host. NetQ learns hosts by LLDP; check that first."
        )
    places = nmx.domains(lists, findings) if lists else {}
    # NMX's Name is a label that anyone may edit. With nothing else to check it against, it must not make a node.
    if graphs and not options.rewrite and (unknown := _unknown_names(places, cabling, context.inventory)):
        message = f"NMX names {hostlist.brief(unknown)}, which neither NetQ nor an inventory knows; left out"
        findings.append(Finding("unmatched", f"{message}. Set Name to the host name in NMX", details=tuple(unknown)))
        for name in unknown:
            del places[name]
    return Answer(places, cabling if graphs else None, findings)


def _unknown_names(places: dict[str, SeenPlace], cabling: Cabling, inventory: Inventory) -> list[str]:
    hosts = NodeIndex(Inventory(), {cable.host for cable in cabling.cables if cable.host})
    nodes = NodeIndex(inventory, ())
    return sorted(name for name in places if not hosts.find(name) and not nodes.find(name))


def _saved(options: NetqSource, context: Context) -> tuple[list[tuple[str, Page]], list[Page]]:
    graphs, lists = [], []
    for page in saved(options, context):
        if has_field(page, "ID", "Name", "DomainUUID"):
            lists.append(page)
        else:
            graphs.append((PurePosixPath(page.name).stem, page))
    if options.nmx and not lists:
        raise DiscoveryError(f'{graphs[0][1].name}: "nmx" is set, so add a saved list of compute nodes to "file".')
    return graphs, lists


def _fetched(options: NetqSource, context: Context) -> tuple[list[tuple[str, Page]], list[Page]]:
    account = {"username": secret(options.username_env), "password": secret(options.password_env)}
    # A server that echoes the request shows the password as JSON spells it.
    secrets = [json.dumps(account["password"], ensure_ascii=False)[1:-1], account["password"]]
    with connect(options, context, options.url, secrets=secrets) as service:
        login = parse(_Session, service.call("POST", f"{_AUTH}/login", body=account))

    def call(session: _Session, method: str, path: str, query: dict[str, str], body: object = None) -> Page:
        secrets.append(token := session.access_token)
        with connect(options, context, options.url, bearer=token, secrets=secrets, permission=_PERMISSION) as api:
            return api.call(method, path, query, body)

    graphs = []
    for premises in _chosen(login.premises or [], options.premises):
        # Each premises has its own token; the login's would give the default premises every time.
        session = parse(_Session, call(login, "GET", f"{_AUTH}/select/opid/{premises.opid}", {}))
        page = call(session, "POST", _GRAPH, {"timestamp": "0"}, {"filters": [], "subgroupNestingDepth": 2})
        graphs.append((premises.name or str(premises.opid), page))
    return graphs, nmx.fetch(options.nmx, options, context) if options.nmx else []


def _chosen(offered: list[_Premises], wanted: tuple[str, ...]) -> list[_Premises]:
    ready = [premises for premises in offered if premises.config_key_viewed]
    if not ready:
        raise DiscoveryError("this NetQ account has no premises that is set up. Check its access in NetQ.")
    names = sorted(premises.name for premises in ready)
    if missing := [name for name in wanted if name not in names]:
        raise DiscoveryError(f'NetQ has no premises "{missing[0]}" that is set up; it has {", ".join(names)}.')
    return [premises for premises in ready if not wanted or premises.name in wanted]


def _wires(premises: str, page: Page, findings: list[Finding]) -> Wires:
    [graph] = parse(_Reply, page)
    devices = by_id((page.name, device.id, device) for tier in graph.nodes for device in tier.compounded_nodes or ())
    repeats = Counter(device.name for device in devices.values())

    def end(device: _Device, ports: dict[str, str | None]) -> End:
        # Ids such as node9 are positions in one reply, so the name is the better id.
        key = device.name if device.name and repeats[device.name] == 1 else device.id
        is_switch = device.tier != _UNCLASSIFIED or device.device_type == "switch"
        return End(is_switch, f"{premises}-{key}", device.name or "", ports.get(device.id) or "")

    wires, loose = [], []
    for link in graph.links:
        one, other = (devices.get(key) for key in link.id.partition("-*-")[::2])
        if one is None or other is None:
            loose.append(link.id)
        elif one.tier != other.tier or one.tier == _UNCLASSIFIED:
            for cable in link.compounded_links or [_Cable()]:
                ports = {interface.node: interface.interface for interface in cable.interfaces}
                wires.append((end(one, ports), end(other, ports)))
    if loose:
        message = f"{page.name}: links to devices that the graph lacks were left out, such as {min(loose)}"
        findings.append(Finding("incomplete", message, details=tuple(sorted(loose))))
    return wires
