"""Lambda's topology API, with an API key and with the token exchange."""

import json
from dataclasses import dataclass

from tests.support.services import SECRET, Answer, StandIn

IDENTITY = "lrn:iam:identity:ours"


class Lambda(StandIn):
    source = "lambda"

    def options(self, folder):
        return {"url": self.url, "workspaceId": "w1", "regions": ["us-east-1"]}

    def environment(self, secret, folder):
        return {"LAMBDA_API_KEY": secret}

    def provider_id(self, host):
        return f"lambda://{host.instance}"

    def saved(self):
        return {"file": "topology.json"}, {"topology.json": {"data": self.rows(), "page_token": None}}

    def rows(self):
        return [
            {
                "id": host.instance,
                "networkPath": [{"id": switch} for switch in host.path],
                "nvlink": host.domain and {"domain_id": host.domain, "clique_id": 0},
            }
            for host in self.hosts
        ]

    def accepts(self, key):
        return key == SECRET

    def answer(self, request):
        if not self.accepts(request.headers["Authorization"].removeprefix("Bearer ")):
            return Answer({"error": {"code": "global/invalid-api-key"}}, 401)
        query = request.query
        if request.path != "/api/v1/topology/instance" or query.get("workspace_id") != "w1" or "region" not in query:
            return Answer({"error": {"code": "global/invalid-parameters"}}, 400)
        page = int(query.get("page_token", 0))
        if status := self.fault(page):
            return Answer({}, status)
        rows, following = self.page(self.rows() if query["region"] == "us-east-1" else [], page)
        return Answer({"data": rows, "page_token": following and str(following)})


@dataclass
class LambdaExchange(Lambda):
    calls_a_key: int = 1000
    exchanges: int = 0
    calls: int = 0

    def options(self, folder):
        return super().options(folder) | {"identityLrn": IDENTITY, "identityTokenEnv": "LAMBDA_JWT"}

    def environment(self, secret, folder):
        return {"LAMBDA_JWT": secret}

    def accepts(self, key):
        self.calls += 1
        return key == f"{SECRET}-key-{self.exchanges}" and self.calls <= self.calls_a_key

    def answer(self, request):
        if (request.method, request.path) != ("POST", "/api/v1/oidc/token"):
            return super().answer(request)
        if json.loads(request.body) != {"token": SECRET, "identity_lrn": IDENTITY}:
            return Answer({}, 401)
        self.exchanges, self.calls = self.exchanges + 1, 0
        return Answer({"data": {"access_token": f"{SECRET}-key-{self.exchanges}", "expires_in": 3600}})


STAND_INS = [Lambda, LambdaExchange]
