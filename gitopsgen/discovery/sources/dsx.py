"""NVIDIA DSX (experimental): switches that list their child switches and nodes."""

from base64 import b64encode
from collections import defaultdict
from urllib.parse import quote, quote_plus

from pydantic import Field, field_validator

from gitopsgen.discovery.answers import Answer, SeenPlace
from gitopsgen.discovery.clients.service import Page, ReplyModel, Rows, connect, parse, saved_pages, secret
from gitopsgen.discovery.context import Context
from gitopsgen.errors import DiscoveryError
from gitopsgen.formats.trees import find_cycle
from gitopsgen.model.cabling import Cabling, HostCable, Link
from gitopsgen.model.observation import Finding
from gitopsgen.model.spec.sources.dsx import DsxSource

_IDS_PER_CALL = 100

_NameSets = dict[str, set[str]]


class _Node(ReplyModel):
    node_id: str
    accelerated_network_id: str | None = None


class _Switch(ReplyModel):
    switches: list[str] | None = None
    nodes: list[_Node] | None = None


class _Listing(ReplyModel):
    switches: list[dict[str, _Switch | None]] | None
    next_page_token: str | None = None

    @field_validator("switches", mode="before")
    @classmethod
    def _map_or_list(cls, value: object) -> object:
        return [value] if isinstance(value, dict) else value


class _Token(ReplyModel):
    access_token: str = Field(min_length=1)


def read(options: DsxSource, context: Context) -> Answer:
    if options.file:
        pages = saved_pages(options, context, "next_page_token")
        return _answer([row for page in pages for row in _rows(page)[0]], f"{pages[0].name}: ")
    calls = _calls(options, context)
    with connect(options, context, options.url, bearer=_token(options, context)) as service:
        lists = (service.rows(path, query | {"page_size": "1000"}, "page_token", _rows) for path, query in calls)
        return _answer([row for rows in lists for row in rows], "")


def _rows(page: Page) -> Rows[tuple[str, _Switch]]:
    listing = parse(_Listing, page)
    rows = [(name, switch) for entry in listing.switches or () for name, switch in entry.items() if switch]
    return rows, listing.next_page_token


def _answer(switches: list[tuple[str, _Switch]], where: str) -> Answer:
    """A parent may be on another page, and a switch on several, so no path is known before the last page."""
    parents: _NameSets = defaultdict(set)
    leaves: _NameSets = defaultdict(set)
    domains: _NameSets = defaultdict(set)
    for name, switch in switches:
        named = {name} - {""}
        for child in filter(None, switch.switches or ()):
            parents[child] |= named
        for node in (node for node in switch.nodes or () if node.node_id):
            leaves[node.node_id] |= named
            domains[node.node_id].update(filter(None, [node.accelerated_network_id]))
    if cycle := " -> ".join(reversed(find_cycle(parents))):
        raise DiscoveryError(f"{where}switches list each other in a cycle, so they have no tiers: {cycle}")

    is_tree = all(len(above) <= 1 for above in (*parents.values(), *leaves.values()))
    answer = Answer(cabling=None if is_tree else _cabling(leaves, parents))
    for host, found in sorted(domains.items()):
        path = _path(leaves[host], parents) if is_tree else ()
        answer.places[host] = SeenPlace(path, min(found) if len(found) == 1 else None)
        if len(found) > 1:
            message = f"{host} is listed in several domains ({', '.join(sorted(found))}), so none counts"
            answer.findings.append(Finding("ambiguous", message))
    return answer


def _path(above: set[str], parents: _NameSets) -> tuple[str, ...]:
    path: list[str] = []
    while above:
        path += above
        above = parents.get(path[-1], set())
    return tuple(path)


def _cabling(leaves: _NameSets, parents: _NameSets) -> Cabling:
    """Several parents mean that these are real switches, not groups. The reply names no adapter and no port."""
    cables = [HostCable(host, "", leaf, "") for host in sorted(leaves) for leaf in sorted(leaves[host])]
    links = [Link(child, "", parent, "") for child in sorted(parents) for parent in sorted(parents[child])]
    switches = {cable.switch for cable in cables} | {end for link in links for end in (link.switch, link.peer)}
    return Cabling({switch: switch for switch in sorted(switches)}, cables, links)


def _calls(options: DsxSource, context: Context) -> list[tuple[str, dict[str, str]]]:
    if options.vpc_id:
        return [(f"/v1/topology/vpcs/{quote(options.vpc_id, safe='')}/nodes", {})]
    ids = options.node_ids or context.inventory.nodes
    if ids is None:
        raise DiscoveryError('give "vpcId" or "nodeIds", or an inventory that says which nodes to ask for.')
    batches = (ids[start : start + _IDS_PER_CALL] for start in range(0, len(ids), _IDS_PER_CALL))
    return [("/v1/topology/nodes", {"node_ids": ",".join(batch)}) for batch in batches]


def _token(options: DsxSource, context: Context) -> str:
    if options.auth != "oauth2":
        return secret(options.token_env) if options.auth == "token" else ""
    from gitopsgen.network.http import Form

    password = secret(options.client_secret_env)
    basic = b64encode(f"{quote_plus(options.client_id or '')}:{quote_plus(password)}".encode()).decode()
    form = Form({"grant_type": "client_credentials"} | ({"scope": " ".join(options.scopes)} if options.scopes else {}))
    # The client drops a slash at the end of its URL, and some token endpoints need theirs.
    path = "/" if str(options.token_url).endswith("/") else ""
    headers = {"Authorization": f"Basic {basic}"}
    with connect(options, context, options.token_url, headers=headers, secrets=[password, basic]) as service:
        return parse(_Token, service.call("POST", path, body=form)).access_token
