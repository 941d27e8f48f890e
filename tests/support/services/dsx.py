"""DSX's topology API: by VPC with a token, and by node ids with OAuth2 client credentials."""

from base64 import b64encode

from tests.support.services import SECRET, Answer, StandIn


class Dsx(StandIn):
    source = "dsx"
    path = "/v1/topology/vpcs/v1/nodes"
    token = SECRET

    def options(self, folder):
        return {"url": self.url, "vpcId": "v1"}

    def environment(self, secret, folder):
        return {"DSX_TOKEN": secret}

    def saved(self):
        return {"file": "topology.json"}, {"topology.json": {"switches": self.switches(self.hosts)}}

    def switches(self, hosts):
        """Leaves first, so that their parents are on later pages."""
        found = {}
        for tier in range(3):
            for host in (host for host in hosts if host.path):
                node = {"node_id": host.name, "accelerated_network_id": host.domain}
                key, child = ("switches", host.path[tier - 1]) if tier else ("nodes", node)
                if child not in (children := found.setdefault(host.path[tier], {key: []})[key]):
                    children.append(child)
        return found

    def wanted(self, request):
        return self.hosts

    def answer(self, request):
        if request.headers["Authorization"] != (self.token and f"Bearer {self.token}"):
            return Answer({"message": "unauthenticated"}, 401)
        page = int(request.query.get("page_token", 0))
        if status := self.fault(page) if request.path == self.path else 404:
            return Answer({}, status)
        rows, following = self.page([dict([item]) for item in self.switches(self.wanted(request)).items()], page)
        return Answer({"switches": rows, "next_page_token": str(following or "")})


class DsxOauth(Dsx):
    path = "/v1/topology/nodes"
    token = f"{SECRET}-issued"

    def options(self, folder):
        return {"url": self.url, "auth": "oauth2", "tokenUrl": f"{self.url}/token/", "clientId": "us", "scopes": "read"}

    def environment(self, secret, folder):
        return {"DSX_CLIENT_SECRET": secret}

    def wanted(self, request):
        return [host for host in self.hosts if host.name in request.query["node_ids"].split(",")]

    def answer(self, request):
        if (request.method, request.path) != ("POST", "/token/"):
            return super().answer(request)
        if request.headers["Authorization"] != f"Basic {b64encode(f'us:{SECRET}'.encode()).decode()}":
            return Answer({"error": "invalid_client"}, 401)
        if request.body != b"grant_type=client_credentials&scope=read":
            return Answer({"error": "invalid_request"}, 400)
        return Answer({"access_token": self.token, "token_type": "Bearer"})


STAND_INS = [Dsx, DsxOauth]
