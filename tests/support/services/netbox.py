"""NetBox: devices and interfaces, paged by `next`. Like the real one, it ignores filters that it does not know."""

from zlib import crc32

from tests.support.services import SECRET, Answer, StandIn
from tests.support.services.netq import cables


def device(name):
    return {"id": crc32(name.encode()), "name": name}


def devices(wires):
    roles = {wire[0]: "gpu-server" for wire in wires} | {wire[2]: "fabric-switch" for wire in wires}
    return [
        device(name) | {"role": {"slug": role}, "site": {"slug": "dc-1"}, "status": {"value": "active"}}
        for name, role in roles.items()
    ]


def interfaces(wires):
    return [
        {
            "name": port,
            "device": device(name),
            "connected_endpoints_type": "dcim.interface",
            "connected_endpoints_reachable": True,
            "connected_endpoints": [{"name": far_port, "device": device(far)}],
        }
        for wire in wires
        for name, port, far, far_port in (wire[:4], wire[2:4] + wire[:2])
    ]


def listing(rows):
    return {"count": len(rows), "next": None, "results": rows}


class Netbox(StandIn):
    source = "netbox"
    has_domains = False
    page_size = 7
    next_server = None

    def options(self, folder):
        return {"url": self.url}

    def environment(self, secret, folder):
        return {"NETBOX_TOKEN": f"nbt_key.{secret}"}

    def saved(self):
        wires = cables(self.hosts)
        files = {"interfaces.json": listing(interfaces(wires)), "devices.json": listing(devices(wires))}
        return {"file": list(files)}, files

    def answer(self, request):
        if (given := request.headers.get("Authorization")) not in (f"Bearer nbt_key.{SECRET}", f"Token {SECRET}"):
            return Answer({"detail": f"Invalid token: {given}"}, 403)
        make = {"/api/dcim/devices/": devices, "/api/dcim/interfaces/": interfaces}.get(request.path)
        if make is None or request.query.get("ordering") != "id":
            return Answer({}, 404)
        page = int(request.query.get("offset", 0)) // self.page_size
        if status := self.fault(page):
            return Answer({}, status)
        rows, fields = make(cables(self.hosts)), request.query["fields"].split(",")
        some, following = self.page([{key: row[key] for key in fields if key in row} for row in rows], page)
        link = following and f"{self.next_server or self.url}{request.path}?offset={following * self.page_size}"
        return Answer({"count": len(rows), "next": link, "results": some})


STAND_INS = [Netbox]
