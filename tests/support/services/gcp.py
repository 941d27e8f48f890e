"""Compute Engine's lists of instances, and the token exchange of workload identity federation."""

import json
from urllib.parse import parse_qsl

from tests.support.services import HOSTS, SECRET, Answer, StandIn

ZONES = ["us-central1-a", "us-central1-b"]
PROJECT = "/compute/v1/projects/demo-project"
TOKEN = f"access-{SECRET}"


def zone_of(host):
    return ZONES[host.name in {host.name for host in HOSTS[4:]}]


def instance(host, zone=None):
    topology = dict(zip(("subblock", "block", "cluster"), host.path, strict=False))
    return {
        "id": "8100000000000000001",
        "name": host.name,
        "zone": f"https://www.googleapis.com{PROJECT}/zones/{zone or zone_of(host)}",
        "resourceStatus": {"physicalHostTopology": topology | {"host": host.instance}} if topology else {},
    }


def error(status, reason):
    return Answer({"error": {"code": status, "message": "Refused", "errors": [{"reason": reason}]}}, status)


class Gcp(StandIn):
    source = "gcp"
    has_domains = False

    def options(self, folder):
        return {"url": self.url, "project": "demo-project"}

    def environment(self, secret, folder):
        """Like the file that google-github-actions/auth writes, it names no project."""
        folder = folder.parents[2]
        account = {
            "type": "external_account",
            "audience": "//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/ci/providers/github",
            "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
            "token_url": f"{self.url}/v1/token",
            "credential_source": {"file": str(folder / "oidc-token")},
        }
        (folder / "oidc-token").write_text(secret)
        (folder / "google.json").write_text(json.dumps(account))
        return {"GOOGLE_APPLICATION_CREDENTIALS": str(folder / "google.json"), "CLOUDSDK_CONFIG": str(folder)}

    def saved(self):
        return {"file": "instances.json"}, {"instances.json": [instance(host) for host in self.hosts]}

    def provider_id(self, host):
        return f"gce://demo-project/{zone_of(host)}/{host.name}"

    def answer(self, request):
        if request.path == "/v1/token":
            if (token := dict(parse_qsl(request.body.decode()))["subject_token"]) != SECRET:
                return Answer({"error": "invalid_grant", "error_description": f"{token} is refused"}, 400)
            return Answer({"access_token": TOKEN, "token_type": "Bearer", "expires_in": 3600})
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return error(401, "authError")
        page = int(request.query.get("pageToken", 0))
        if status := self.fault(page):
            # Throttling comes in both of its forms.
            limited = error(403 if self.throttles % 2 else 429, "rateLimitExceeded")
            return limited if status == 429 else error(status, "backendError")
        if request.path == f"{PROJECT}/aggregated/instances":
            hosts, following = self.page(self.hosts, page)
            body = {"kind": "compute#instanceAggregatedList", "items": {f"zones/{z}": _scope(hosts, z) for z in ZONES}}
        elif zone := next((zone for zone in ZONES if request.path == f"{PROJECT}/zones/{zone}/instances"), None):
            hosts, following = self.page([host for host in self.hosts if zone_of(host) == zone], page)
            body = {"kind": "compute#instanceList"} | ({"items": list(map(instance, hosts))} if hosts else {})
        else:
            return error(404, "notFound")
        return Answer(body | ({"nextPageToken": str(following)} if following else {}))


def _scope(hosts, zone):
    instances = [instance(host) for host in hosts if zone_of(host) == zone]
    return {"instances": instances} if instances else {"warning": {"code": "NO_RESULTS_ON_PAGE"}}


STAND_INS = [Gcp]
