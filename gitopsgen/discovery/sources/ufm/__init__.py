"""Source `ufm`: the links, systems and ports that UFM manages."""

import re
from functools import partial

from gitopsgen.discovery.answers import Answer
from gitopsgen.discovery.cables import descriptions
from gitopsgen.discovery.cables.wires import End, cabling_of
from gitopsgen.discovery.clients.fabric_api import basic_credentials, has_field, until_empty
from gitopsgen.discovery.clients.service import Page, ReplyModel, by_id, connect, parse, saved, secret
from gitopsgen.discovery.context import Context
from gitopsgen.discovery.sources.ufm.ports import Port, is_port_list, link_status, port_name, ports_by_name, width_only
from gitopsgen.errors import DiscoveryError
from gitopsgen.model.cabling import DownPort
from gitopsgen.model.spec.sources.ufm import UfmSource

_PERMISSION = "a role that may monitor"
# `leaf-1:3`, in a director `core:L01/U1/3`, and on XDR `leaf-1:sw37p1`, which may go on with a split or a plane.
_SWITCH_PORT = re.compile(r"(.*):(?:(?:[A-Za-z]*\d+/)*\d+|sw[A-Za-z]?\d\w*)")
# On XDR a host is written like a switch, `gpu-1:ibB0p1s3`, where earlier fabrics have a space.
_HOST_COLON = re.compile(r"^([^\s:]+):")


class _Link(ReplyModel):
    source_guid: str
    source_port: str
    source_port_node_description: str | None = None
    destination_guid: str
    destination_port: str
    destination_port_node_description: str | None = None
    # Only health reads these, so no form of them may fail the source.
    source_port_name: object = None
    destination_port_name: object = None
    width: object = None

    @property
    def port_names(self) -> tuple[str, str]:
        return (
            port_name(str(self.source_port_name or f"{self.source_guid}_{self.source_port}")),
            port_name(str(self.destination_port_name or f"{self.destination_guid}_{self.destination_port}")),
        )

    @property
    def sides(self) -> list[tuple[str, str, str]]:
        """Each end's GUID, port and description."""
        ends = (
            (self.source_guid, self.source_port, self.source_port_node_description),
            (self.destination_guid, self.destination_port, self.destination_port_node_description),
        )
        return [(_guid(guid), port, (said or "").strip()) for guid, port, said in ends]


class _System(ReplyModel):
    guid: str
    system_name: str | None = None
    type: str | None = None


_Lists = tuple[list[Page], dict[str, Port], str]
"""The pages of links and systems, the ports, and any failure to get the ports."""


def read(options: UfmSource, context: Context) -> Answer:
    pages, ports, failure = _saved(options, context) if options.file else _fetched(options, context)
    listed, links = [], []
    for page in pages:
        if has_field(page, "guid"):
            listed += [(page.name, system) for system in parse(list[_System], page)]
        else:
            links += [(page.name, link) for link in parse(list[_Link], page)]
    systems = by_id(
        (where, _guid(row.guid), ((row.type or "").lower(), row.system_name or "")) for where, row in listed
    )
    if not links:
        raise DiscoveryError(f"{pages[0].name}: UFM lists no link. The cables come from /resources/links; check that.")

    # One port that is labelled as a switch's settles it for the system's other ports, whatever their labels.
    sides = sorted(side for _, link in links for side in link.sides)
    switches = {guid: found[1] for guid, _, said in sides if (found := _SWITCH_PORT.fullmatch(said))}
    wires, unnamed, statuses = [], set(), {}
    for where, link in links:
        one, other = (_end(*side, systems, switches, where) for side in link.sides)
        if one and other:
            wires.append((one, other))
            known = [ports[name] for name in link.port_names if name in ports]
            statuses[one if one.is_switch else other] = link_status(known) if ports else width_only(link.width)
            for end, far, (_, _, said) in zip((one, other), (other, one), link.sides, strict=True):
                if not end.is_switch and not end.name:
                    unnamed.add((_spaced(said), f"{end.device} on {far.name or far.device} port {far.port}"))
    cabling = cabling_of(wires, statuses)
    for name, port in ports.items():
        guid, _, number = name.partition("_")
        if port.is_down and f"S-{guid}" in cabling.switches:
            cabling.down_ports.append(DownPort(f"S-{guid}", number, port.state))
    if failure:
        cabling.cannot_judge = (
            f"the links' speeds and states are unknown, since UFM's ports could not be read: {failure}"
        )
    return Answer(cabling=cabling, findings=descriptions.unnamed_findings(unnamed))


def _end(
    guid: str, port: str, description: str, systems: dict[str, tuple[str, str]], switches: dict[str, str], where: str
) -> End | None:
    """None for what is neither a host nor a switch. A GUID is the system's, so all adapters of a host share one."""
    kind, name = systems.get(guid, ("", ""))
    if descriptions.is_aggregation_node(f"{description} {name}") or kind in ("gateway", "router"):
        return None
    if not description and not kind:
        raise DiscoveryError(
            f"{where}: nothing says whether {guid} is a host or a switch: its link has no description, and no system "
            'gives its type. Check /resources/systems; a saved copy goes in "file" beside the links.'
        )
    if kind == "switch" or (not kind and guid in switches):
        return End(True, f"S-{guid}", descriptions.switch_name(name or switches.get(guid, "")), port)
    host, adapter = descriptions.split_adapter(_spaced(description or name))
    return End(False, f"H-{guid}", host or "", adapter or port)


def _spaced(description: str) -> str:
    return _HOST_COLON.sub(r"\1 ", description)


def _guid(text: str) -> str:
    return text.lower().removeprefix("0x").zfill(16)


def _unwrapped(page: Page) -> Page:
    """A list that was asked for by pages comes in `data`."""
    return Page(page.name, page.body["data"]) if isinstance(page.body, dict) and "data" in page.body else page


def _saved(options: UfmSource, context: Context) -> _Lists:
    pages = [_unwrapped(page) for page in saved(options, context)]
    ports = ports_by_name(filter(is_port_list, pages))
    others = [Page(page.name, []) if is_port_list(page) else page for page in pages]
    return others, ports, ""


def _fetched(options: UfmSource, context: Context) -> _Lists:
    if options.auth == "token":
        # UFM calls this Basic, though it is the bare token.
        token = secret(options.token_env)
        prefix, headers, secrets = "/ufmRestV3", {"Authorization": f"Basic {token}"}, [token]
    else:
        prefix, (headers, secrets) = "/ufmRest", basic_credentials(options.username_env, options.password_env)
    url = re.sub(r"/ufmRest(V\d)?/?$", "", options.url or "")
    with connect(options, context, url, headers=headers, secrets=secrets, permission=_PERMISSION) as service:

        def following(path: str, pages: list[Page]) -> tuple[Page, bool]:
            page = service.get(path, {"page_number": str(len(pages) + 1), "rpp": "1000"})
            # A release that does not page sends everything, unwrapped.
            return _unwrapped(page), isinstance(page.body, dict)

        links, systems, ports = (f"{prefix}/resources/{name}" for name in ("links", "systems", "ports"))
        pages = [*until_empty(partial(following, links), links), _unwrapped(service.get(systems))]
        # The tree does not need the ports, so failing to get them must not stop a reconcile.
        try:
            return pages, ports_by_name(until_empty(partial(following, ports), ports)), ""
        except DiscoveryError as error:
            return pages, {}, error.problems[0]
