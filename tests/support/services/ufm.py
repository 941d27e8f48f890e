"""UFM: systems and ports whole, and links by page number. The path's prefix says which credentials it takes."""

from base64 import b64encode

from tests.support.services import SECRET, Answer, StandIn
from tests.support.services.netq import cables


def guid(name):
    return name.encode().hex().zfill(16)


def links(wires):
    return [
        {
            "source_guid": guid(upper),
            "source_port": far,
            "source_port_node_description": f"{upper}:{far}",
            "destination_guid": guid(lower),
            "destination_port": "1" if tier == 1 else port,
            "destination_port_node_description": f"{lower} {port}" if tier == 1 else f"{lower}:{port}",
        }
        for lower, port, upper, far, tier in wires
    ]


def ports(wires):
    """The switches' ports."""
    ends = [(upper, far) for _, _, upper, far, _ in wires] + [wire[:2] for wire in wires if wire[4] > 1]
    up = {"logical_state": "Active", "physical_state": "Link Up", "active_speed": "NDR", "active_width": "4x"}
    return [{"name": f"{guid(name)}_{number}", "guid": guid(name), "number": number, **up} for name, number in ends]


def systems(wires):
    kinds = {wire[0]: "host" for wire in wires} | {wire[2]: "switch" for wire in wires}
    return [{"guid": guid(name), "system_name": name, "type": kind} for name, kind in kinds.items()]


class Ufm(StandIn):
    source = "ufm"
    has_domains = False
    has_ports = True
    prefix, credentials = "/ufmRestV3", SECRET

    def options(self, folder):
        return {"url": self.url}

    def environment(self, secret, folder):
        return {"UFM_TOKEN": secret}

    def saved(self):
        return {"file": "links.json"}, {"links.json": links(cables(self.hosts))}

    def answer(self, request):
        if (given := request.headers.get("Authorization")) != f"Basic {self.credentials}":
            return Answer({"refused": given}, 401)
        if request.path == f"{self.prefix}/resources/systems":
            return Answer(systems(cables(self.hosts)))
        if request.path == f"{self.prefix}/resources/ports":
            return Answer(ports(cables(self.hosts))) if self.has_ports else Answer({}, 403)
        if request.path != f"{self.prefix}/resources/links":
            return Answer({}, 404)
        page = 0 if self.repeats_token or not self.has_tokens else int(request.query["page_number"]) - 1
        if status := self.fault(page if self.has_tokens else 1):
            return Answer({}, status)
        rows = links(cables(self.hosts))
        return Answer({"data": self.page(rows, page)[0]} if self.has_tokens else rows)


class UfmWithPasswordAndNoPages(Ufm):
    has_tokens = False
    prefix, credentials = "/ufmRest", b64encode(f"reader:{SECRET}".encode()).decode()

    def options(self, folder):
        return {"url": f"{self.url}/ufmRest/", "auth": "password"}

    def environment(self, secret, folder):
        return {"UFM_USERNAME": "reader", "UFM_PASSWORD": secret}

    def saved(self):
        """As an older release answers: no descriptions."""
        wires = cables(self.hosts)
        bare = [{key: value for key, value in link.items() if "description" not in key} for link in links(wires)]
        files = {"links.json": bare, "systems.json": systems(wires)}
        return {"file": list(files)}, files


STAND_INS = [Ufm, UfmWithPasswordAndNoPages]
