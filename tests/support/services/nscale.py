"""Nscale's Radar with either list of names, and its Reservation API."""

from tests.support.services import SECRET, Answer, StandIn


def server(host):
    return {"metadata": {"id": host.instance, "name": host.name}}


class NscaleRadar(StandIn):
    source = "nscale"

    def options(self, folder):
        return {"url": self.url, "instanceApiUrl": f"{self.url}/compute", "organization": "org", "regions": "r1"}

    def environment(self, secret, folder):
        return {"NSCALE_TOKEN": secret}

    def saved(self):
        files = {"radar.json": {"results": self.rows()}, "names.json": [*map(server, self.hosts)]}
        return {"file": list(files)}, files

    def rows(self):
        return [
            {"instance_id": host.instance, "network_node_path": host.path[::-1], "block_id": host.domain}
            for host in self.hosts
        ]

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {SECRET}":
            return Answer({"error": "access_denied"}, 401)
        return self.authorized(request)

    def authorized(self, request):
        if request.path != "/v1/topology":
            return self.names(request)
        if (request.headers["X-Organization"], request.headers["X-Region"]) != ("org", "r1"):
            return Answer({"error": "invalid_request"}, 400)
        offset = int(request.query["offset"])
        if status := self.fault(offset // self.page_size):
            return Answer({}, status)
        return Answer({"results": self.rows()[0 if self.repeats_token else offset :][: self.page_size]})

    def names(self, request):
        if (request.path, request.query) == ("/compute/api/v2/instances", {"organizationID": "org", "regionID": "r1"}):
            return Answer([*map(server, self.hosts)])
        return Answer({}, 404)


class NscalePlacements(NscaleRadar):
    def options(self, folder):
        return super().options(folder) | {"namesFrom": "placements"}

    def names(self, request):
        lists = {
            "": [{"metadata": {"id": "p1", "name": "first"}}, {"metadata": {"id": "p2", "name": "second"}}],
            "/p1/servers": [*map(server, self.hosts[:5])],
            "/p2/servers": [*map(server, self.hosts[5:])],
        }
        return Answer(lists[request.path.removeprefix("/compute/api/v2/placements")])


class NscaleReservation(NscaleRadar):
    tiers = 1
    has_tokens = False

    def options(self, folder):
        return {"api": "reservation", "url": self.url, "organization": "org"}

    def saved(self):
        return {"file": "topology.json"}, {"topology.json": self.regions()}

    def regions(self):
        def pod(host, **more):
            domain = {"id": host.domain, "name": "Rack", "hosts": [{"infrastructureRef": f"u-{host.instance}", **more}]}
            return {"id": host.path[0], "name": "Pod", "domains": [domain]}

        hosts = [host for host in self.hosts if host.path]
        free, taken = [pod(host) for host in hosts], [pod(host, server=server(host)) for host in hosts]
        return [{"regionId": "r1", "projections": [{"topology": pods} for pods in (free, taken, taken)]}]

    def authorized(self, request):
        status = self.fault(1) if request.path == "/api/v2/organizations/org/topology" else 404
        return Answer({}, status) if status else Answer(self.regions())


STAND_INS = [NscaleRadar, NscalePlacements, NscaleReservation]
