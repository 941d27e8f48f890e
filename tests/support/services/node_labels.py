"""An EKS cluster's API server, as far as listing Nodes goes."""

import json

from tests.support.api_server import kubeconfig, node, saved
from tests.support.services import SECRET, Answer, StandIn


def labelled(host):
    labels = {f"topology.k8s.aws/network-node-layer-{layer}": name for layer, name in enumerate(host.path[::-1], 1)}
    return node(host.name, labels | ({"topology.k8s.aws/ultraserver-id": host.domain} if host.domain else {}))


class NodeLabels(StandIn):
    source = "nodeLabels"

    def options(self, folder):
        return {"preset": "eks", "kubeconfig": "kubeconfig"}

    def environment(self, secret, folder):
        (folder / "kubeconfig").write_text(json.dumps(kubeconfig(self.url, {"token": secret})))
        return {}

    def saved(self):
        return {"preset": "eks", "file": "labels.json"}, {"labels.json": saved([*map(labelled, self.hosts)])}

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {SECRET}":
            return Answer({"kind": "Status", "message": "Unauthorized"}, 401)
        if request.path != "/api/v1/nodes":
            return Answer({"kind": "Status", "message": "not found"}, 404)
        page = int(request.query.get("continue", 0))
        if status := self.fault(page):
            return Answer({"kind": "Status", "message": "try again"}, status, {"Retry-After": "1"})
        hosts, following = self.page(self.hosts, page)
        metadata = {"continue": str(following or "")}
        return Answer({"kind": "NodeList", "metadata": metadata, "items": [*map(labelled, hosts)]})


STAND_INS = [NodeLabels]
