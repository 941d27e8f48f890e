"""Nebius's InstanceService, as a gRPC server on loopback.

gRPC's sockets pass by the tests' guard. `url` sends every service of the SDK, the token exchange too, to this server.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from tests.support.services import SECRET, StandIn

PROJECT = "project-dummy"


@dataclass
class Nebius(StandIn):
    source = "nebius"

    def options(self, folder):
        assert "://127.0.0.1:" in self.url
        return {"url": self.url, "projects": [PROJECT]}

    def environment(self, secret, folder):
        return {"HOME": str(folder), "NEBIUS_IAM_TOKEN": secret, "NEBIUS_PROFILE": "", "NEBIUS_ENDPOINT": "127.0.0.1"}

    def provider_id(self, host):
        return f"nebius://computeinstance-{host.instance}"

    def item(self, host):
        return {
            "metadata": {"id": f"computeinstance-{host.instance}"},
            "spec": {"hostname": host.name, "nvl_instance_group_id": host.domain or ""},
            "status": {"infiniband_topology_path": {"path": host.path[::-1]}} if host.path else {},
        }

    def saved(self):
        return {"file": "instances.json"}, {"instances.json": {"items": [self.item(host) for host in self.hosts]}}

    def hosts_of(self, project):
        return self.hosts if project == PROJECT else None

    def list(self, request, call):
        from grpc import StatusCode
        from nebius.api.nebius.compute.v1 import ListInstancesResponse

        self.requests.append(request)
        if (given := dict(call.invocation_metadata()).get("authorization")) != f"Bearer {SECRET}":
            call.abort(StatusCode.UNAUTHENTICATED, f"{given} is not valid")
        if (hosts := self.hosts_of(request.parent_id)) is None:
            call.abort(StatusCode.PERMISSION_DENIED, "no access")
        page = int(request.page_token or 0)
        if status := self.fault(page):
            call.abort(StatusCode.RESOURCE_EXHAUSTED if status == 429 else StatusCode.INTERNAL, "not now")
        hosts, following = self.page(hosts, page)
        reply = {"items": [self.item(host) for host in hosts], "next_page_token": str(following or "")}
        return ListInstancesResponse.from_json(json.dumps(reply)).SerializeToString()

    def exchange(self, request, call):
        from grpc import StatusCode
        from nebius.api.nebius.iam.v1 import CreateTokenResponse

        if SECRET.encode() not in request:
            call.abort(StatusCode.UNAUTHENTICATED, "unknown subject")
        return CreateTokenResponse(access_token=SECRET, token_type="Bearer", expires_in=3600).SerializeToString()

    @contextmanager
    def serving(self, tls=None):
        """`tls` is a private key and its certificate, as PEM."""
        import grpc
        from nebius.api.nebius.compute.v1 import ListInstancesRequest

        method = grpc.unary_unary_rpc_method_handler
        services = {
            "nebius.compute.v1.InstanceService": {"List": method(self.list, ListInstancesRequest.FromString)},
            "nebius.iam.v1.TokenExchangeService": {"Exchange": method(self.exchange)},
        }
        with ThreadPoolExecutor(2) as pool:
            server = grpc.server(pool, [grpc.method_handlers_generic_handler(*item) for item in services.items()])
            if tls:
                self.url = (
                    f"https://127.0.0.1:{server.add_secure_port('127.0.0.1:0', grpc.ssl_server_credentials([tls]))}"
                )
            else:
                self.url = f"http://127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
            server.start()
            try:
                yield self
            finally:
                server.stop(None).wait()


STAND_INS = [Nebius]
