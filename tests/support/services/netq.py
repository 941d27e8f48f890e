"""NetQ with NMX: a login, a token for the premises, one graph, and compute nodes by offset."""

import json
from base64 import b64encode
from itertools import pairwise

from tests.support.services import SECRET, Answer, StandIn

LOGIN_TOKEN, PREMISES_TOKEN = "dummy-login-token", "dummy-premises-token"


def cables(hosts):
    """Each cable once, from below: (device, port, device, port, the tier of its upper end)."""
    found = {}
    for host in hosts:
        chain = (host.name, *host.path)
        for tier, (lower, upper) in enumerate(pairwise(chain), 1):
            found.setdefault(lower, (lower, "mlx5_0" if tier == 1 else "64", upper, str(len(found) + 1), tier))
    return list(found.values())


def graph(wires):
    tiers = {lower: -1 for lower, *_ in wires} | {upper: tier for _, _, upper, _, tier in wires}
    ids = {name: f"node{number}" for number, name in enumerate(tiers)}
    links = [
        {
            "id": "-*-".join(sorted((ids[lower], ids[upper]))),
            "compounded_links": [
                {"interfaces": [{"node": ids[upper], "interface": far}, {"node": ids[lower], "interface": port}]}
            ],
        }
        for lower, port, upper, far, _ in wires
    ]
    devices = [{"id": ids[name], "name": name, "tier": tier} for name, tier in tiers.items()]
    return [{"nodes": [{"compounded_nodes": devices}], "links": links}]


class Netq(StandIn):
    source = "netq"
    nmx_account = f"reader:{SECRET}"

    def options(self, folder):
        return {"url": self.url, "nmx": {}}

    def environment(self, secret, folder):
        return {"NETQ_USERNAME": "reader", "NETQ_PASSWORD": secret}

    def saved(self):
        files = {"nmx.json": self.compute_nodes(), "graph.json": graph(cables(self.hosts))}
        return {"file": list(files)}, files

    def compute_nodes(self):
        return [{"ID": host.instance, "Name": host.name, "DomainUUID": host.domain} for host in self.hosts]

    def answer(self, request):
        call, given = (request.method, request.path), request.headers.get("Authorization")
        if call == ("POST", "/api/netq/auth/v1/login"):
            if json.loads(request.body) == {"username": "reader", "password": SECRET}:
                premises = [{"opid": 1, "name": "unused"}, {"opid": 7, "name": "hall", "config_key_viewed": True}]
                return Answer({"access_token": LOGIN_TOKEN, "premises": premises})
        elif call == ("GET", "/api/netq/auth/v1/select/opid/7") and given == f"Bearer {LOGIN_TOKEN}":
            return Answer({"access_token": PREMISES_TOKEN})
        elif call == ("POST", "/api/netq/telemetry/v1/object/topologygraph/fetch-topology"):
            asked = request.query, json.loads(request.body)
            if given == f"Bearer {PREMISES_TOKEN}" and asked == ({"timestamp": "0"}, _GRAPH_QUERY):
                return self.graph()
        elif (
            call == ("GET", "/nmx/v1/compute-nodes")
            and given == f"Basic {b64encode(self.nmx_account.encode()).decode()}"
        ):
            offset = 0 if self.repeats_token else int(request.query["offset"])
            status = self.fault(offset // self.page_size)
            return Answer({}, status) if status else Answer(self.compute_nodes()[offset:][: self.page_size])
        return Answer({"refused": request.body.decode(), "authorization": given}, 401)

    def graph(self):
        return Answer(graph(cables(self.hosts)))


_GRAPH_QUERY = {"filters": [], "subgroupNestingDepth": 2}
STAND_INS = [Netq]
