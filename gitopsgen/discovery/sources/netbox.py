"""Source `netbox`: the cabling that NetBox records, from interface to interface through any patch panels."""

import re
from collections import Counter
from urllib.parse import parse_qsl, urlsplit

from gitopsgen.discovery.answers import Answer
from gitopsgen.discovery.cables.wires import End, cabling_of, matches
from gitopsgen.discovery.clients.fabric_api import has_field
from gitopsgen.discovery.clients.service import Page, ReplyModel, Service, by_id, connect, paged, parse, saved, secret
from gitopsgen.discovery.context import Context
from gitopsgen.errors import DiscoveryError
from gitopsgen.formats import hostlist
from gitopsgen.formats.text import counted
from gitopsgen.model.cabling import LANE_GBPS, LinkStatus, Rate, ethernet_rate
from gitopsgen.model.observation import Finding
from gitopsgen.model.spec.sources.netbox import NetboxSource

_SWITCH_WORD = re.compile(r"switch|spine|leaf|router|(?<![a-z])(sw|tor|core|agg|aggregation)(?![a-z])", re.IGNORECASE)
_PERMISSION = "a token that may view devices and interfaces"


class _Listing(ReplyModel):
    count: int | None = None
    next: str | None = None
    results: list[object]


class _Slug(ReplyModel):
    slug: str


class _Status(ReplyModel):
    value: str


class _Device(ReplyModel):
    id: int
    name: str | None = None
    role: _Slug | None = None
    device_role: _Slug | None = None
    """The role, before NetBox 3.6."""
    site: _Slug | None = None
    status: _Status | None = None


class _Endpoint(ReplyModel):
    name: str | None = None
    device: _Device | None = None


class _Interface(ReplyModel):
    name: str
    device: _Device
    enabled: bool = True
    mgmt_only: bool = False
    connected_endpoints: list[_Endpoint] | None
    connected_endpoints_type: str | None = None
    connected_endpoints_reachable: bool | None = None
    # Only health reads these, so no form of them may fail the source.
    type: object = None
    speed: object = None

    @property
    def rate(self) -> Rate | None:
        """The speed that is set, in kb/s, or else the most that the type of interface can do."""
        if isinstance(self.speed, int) and 0 < self.speed < 2**63:
            return ethernet_rate(self.speed / 1e6)
        kind = str(self.type.get("value")) if isinstance(self.type, dict) else ""
        if (generation := kind.removeprefix("infiniband-").upper()) in LANE_GBPS:
            return ethernet_rate(4 * LANE_GBPS[generation])
        found = re.match(r"(\d{1,6}(?:\.\d)?)(g?)base", kind)
        return ethernet_rate(float(found[1]) / (1 if found[2] else 1000)) if found else None


def read(options: NetboxSource, context: Context) -> Answer:
    pages = saved(options, context) if options.file else _fetched(options, context)
    listed, interfaces = _rows(pages)
    where, findings = pages[-1].name, list[Finding]()
    paths = _paths(interfaces)
    cabled = {device.id: device for path in paths for device, _ in path}
    if listed and not options.sites and (hidden := sorted(cabled.keys() - listed.keys())):
        raise DiscoveryError(
            f"{where}: cables lead to {counted(len(hidden), 'device')} that the list of devices lacks, such as "
            f'{cabled[hidden[0]].name or hidden[0]}. Object permissions may hide them; widen those, or set "sites".'
        )
    devices = _chosen(listed or cabled, options, where)
    ends = _ends([devices[key] for key in cabled if key in devices], options, findings)
    wires = [
        (ends[one.id]._replace(port=port), ends[other.id]._replace(port=far_port))
        for (one, port), (other, far_port) in paths
        if one.id in ends and other.id in ends
    ]
    rated = (row for row in interfaces if row.device.id in ends)
    cabling = cabling_of(wires, {ends[row.device.id]._replace(port=row.name): LinkStatus(row.rate) for row in rated})
    cabling.intended = True
    cabling.cannot_judge = (
        "NetBox has the intended cabling and nothing live, so a dead or misplaced cable does not show"
    )
    if wires and not cabling.cables:
        raise DiscoveryError(
            f'{where}: no cable joins a host to a switch. Say which is which: "switchRoles", with the list of '
            'devices, or "hosts".'
        )
    return Answer(cabling=cabling, findings=findings)


def _rows(pages: list[Page]) -> tuple[dict[int, _Device], list[_Interface]]:
    device_rows: list[tuple[str, _Device]] = []
    interface_rows: list[tuple[str, _Interface]] = []
    listings = []
    for page in pages:
        listing = parse(_Listing, Page(page.name, {"results": page.body}) if isinstance(page.body, list) else page)
        rows = Page(page.name, listing.results)
        if has_field(rows, "a_terminations"):
            raise DiscoveryError(f"{page.name}: cables end at patch panels. Save /api/dcim/interfaces/ instead.")
        if of_interfaces := has_field(rows, "device"):
            interface_rows += [(page.name, row) for row in parse(list[_Interface], rows)]
        else:
            device_rows += [(page.name, row) for row in parse(list[_Device], rows)]
        if listing.results:
            listings.append((of_interfaces, listing, page.name))
    devices = by_id((where, f"device {row.id}", row) for where, row in device_rows)
    interfaces = by_id((where, f"{row.name} of device {row.device.id}", row) for where, row in interface_rows)
    for of_interfaces, listing, name in listings:
        found = len(interfaces if of_interfaces else devices)
        has_last_page = any(kind == of_interfaces and not other.next for kind, other, _ in listings)
        if found < (listing.count or 0) or not has_last_page:
            raise DiscoveryError(
                f"{name}: the list is incomplete, with {found:,} of {listing.count or 'more'} rows. If it is saved, "
                'give every page in "file"; if NetBox was being edited, run again.'
            )
    return {device.id: device for device in devices.values()}, list(interfaces.values())


def _paths(interfaces: list[_Interface]) -> list[tuple[tuple[_Device, str], tuple[_Device, str]]]:
    """Only an interface's own row says that it is off or for management, and its cable is listed from both ends."""
    unused = {(row.device.id, row.name) for row in interfaces if row.mgmt_only or not row.enabled}
    return [
        ((row.device, row.name), (far.device, far.name))
        for row in interfaces
        if row.connected_endpoints_type in ("dcim.interface", None) and row.connected_endpoints_reachable is not False
        for far in row.connected_endpoints or ()
        if far.device and far.name and unused.isdisjoint({(row.device.id, row.name), (far.device.id, far.name)})
    ]


def _chosen(devices: dict[int, _Device], options: NetboxSource, where: str) -> dict[int, _Device]:
    """NetBox ignores a filter that it does not know, so we filter too."""
    sites = {device.site.slug for device in devices.values() if device.site}
    if missing := [site for site in options.sites if site not in sites]:
        raise DiscoveryError(f'{where}: no listed device is at the site "{missing[0]}". Check its slug in "sites".')
    return {
        key: device
        for key, device in devices.items()
        if not options.sites or (device.site and device.site.slug in options.sites)
        if not device.status or device.status.value in options.statuses
    }


def _ends(devices: list[_Device], options: NetboxSource, findings: list[Finding]) -> dict[int, End]:
    switches, guessed = set(), False
    for device in devices:
        if role := device.role or device.device_role:
            found = matches(role.slug, options.switch_roles) if options.switch_roles else _SWITCH_WORD.search(role.slug)
        elif options.hosts:
            found = not matches(device.name or "", options.hosts)
        else:
            found, guessed = _SWITCH_WORD.search(device.name or ""), True
        if found:
            switches.add(device.id)
    if guessed:
        names = hostlist.brief(device.name or "" for device in devices if device.id in switches)
        message = f"with no roles, only these count as switches, by their names: {names}"
        findings.append(Finding("guessed", f'{message}. Save the devices too, or set "hosts"'))

    hosts = Counter((device.name or "").lower() for device in devices if device.id not in switches)
    if nameless := hosts.pop("", 0):
        findings.append(Finding("unnamed", f"NetBox has no name for {counted(nameless, 'cabled device')}"))
    if repeated := sorted(name for name, count in hosts.items() if count > 1):
        message = 'several devices have this name, so none counts; choose with "sites"'
        findings.append(Finding("ambiguous", message, tuple(repeated)))
    ends = {}
    for device in devices:
        name, is_switch = device.name or "", device.id in switches
        usable = is_switch or hosts[name.lower()] == 1
        ends[device.id] = End(is_switch, f"device-{device.id}", name if usable else "", "")
    return ends


def _fetched(options: NetboxSource, context: Context) -> list[Page]:
    token = secret(options.token_env)
    headers = {"Authorization": f"{'Bearer' if token.startswith('nbt_') else 'Token'} {token}"}
    url = re.sub(r"/api/?$", "", options.url or "")
    pages = []
    with connect(options, context, url, headers=headers, secrets=[token], permission=_PERMISSION) as service:
        for site in [{"site": site} for site in options.sites] or [{}]:
            # NetBox works out each device's config context unless told not to, which is slow on a large site.
            pages += _list(service, "devices", _Device, site | {"exclude": "config_context"})
            pages += _list(service, "interfaces", _Interface, site | {"connected": "true"})
    return pages


def _list(service: Service, name: str, row: type[ReplyModel], filters: dict[str, str]) -> list[Page]:
    query = filters | {"limit": "1000", "ordering": "id", "fields": ",".join(row.model_fields)}

    def fetch(position: str | None) -> tuple[list[Page], str | None]:
        page = service.get(f"/api/dcim/{name}/", query | dict(parse_qsl(position)))
        try:
            following = urlsplit(parse(_Listing, page).next or "")
        except ValueError:
            raise service.api.failure(page.name, "the link to its next page is no URL") from None
        # Behind a proxy NetBox often has its own scheme and port wrong, so only the query is taken.
        if following.hostname not in (None, urlsplit(service.api.url).hostname):
            cause = f"its next page is on another server, {following.hostname}, which gets no credentials from us"
            raise service.api.failure(page.name, f"{cause}. Check the URL, and the Host header that a proxy sends.")
        return [page], following.query

    return paged(fetch, f"/api/dcim/{name}/")
