"""Source `ufm`: the links and systems that UFM manages."""

import re

from gitopsgen.discovery.answers import Answer
from gitopsgen.discovery.cables import descriptions
from gitopsgen.discovery.cables.wires import End, cabling_of
from gitopsgen.discovery.clients.fabric_api import basic_credentials, has_field, until_empty
from gitopsgen.discovery.clients.service import Page, ReplyModel, by_id, connect, parse, saved, secret
from gitopsgen.discovery.context import Context
from gitopsgen.errors import DiscoveryError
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


def read(options: UfmSource, context: Context) -> Answer:
    pages = [_unwrapped(page) for page in saved(options, context)] if options.file else _fetched(options, context)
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
    wires, unnamed = [], set()
    for where, link in links:
        one, other = (_end(*side, systems, switches, where) for side in link.sides)
        if one and other:
            wires.append((one, other))
            for end, far, (_, _, said) in zip((one, other), (other, one), link.sides, strict=True):
                if not end.is_switch and not end.name:
                    unnamed.add((_spaced(said), f"{end.device} on {far.name or far.device} port {far.port}"))
    return Answer(cabling=cabling_of(wires), findings=descriptions.unnamed_findings(unnamed))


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


def _fetched(options: UfmSource, context: Context) -> list[Page]:
    if options.auth == "token":
        # UFM calls this Basic, though it is the bare token.
        token = secret(options.token_env)
        prefix, headers, secrets = "/ufmRestV3", {"Authorization": f"Basic {token}"}, [token]
    else:
        prefix, (headers, secrets) = "/ufmRest", basic_credentials(options.username_env, options.password_env)
    url = re.sub(r"/ufmRest(V\d)?/?$", "", options.url or "")
    with connect(options, context, url, headers=headers, secrets=secrets, permission=_PERMISSION) as service:

        def links(pages: list[Page]) -> tuple[Page, bool]:
            page = service.get(f"{prefix}/resources/links", {"page_number": str(len(pages) + 1), "rpp": "1000"})
            # A release that does not page sends everything, unwrapped.
            return _unwrapped(page), isinstance(page.body, dict)

        return [
            *until_empty(links, f"{prefix}/resources/links"),
            _unwrapped(service.get(f"{prefix}/resources/systems")),
        ]
