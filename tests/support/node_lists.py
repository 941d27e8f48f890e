"""Nodes that say what they run, as `kubectl get nodes -o json` lists them."""


def node(name, kubelet="v1.34.1", os="Ubuntu 24.04.1 LTS", kernel="6.8.0-1021-aws", labels=None, provider="", **more):
    return {
        "kind": "Node",
        "metadata": {"name": name, "labels": {"nvidia.com/gpu.clique": "rack.1", **(labels or {})}, **more},
        "spec": {"providerID": provider},
        "status": {"nodeInfo": {"kubeletVersion": kubelet, "osImage": os, "kernelVersion": kernel}},
    }


def node_list(*nodes):
    return {"kind": "List", "items": list(nodes)}
