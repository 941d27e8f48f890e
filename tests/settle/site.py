"""A cluster whose sources say whatever a test wants, through real model files."""

from gitopsgen.formats import hostlist

DOMAIN = "accelerator.topology.test/domain"
SUB_DOMAIN = "accelerator.topology.test/sub-domain"


def model(places, labels=None):
    """`places` has `leaf/spine/core@domain/sub-domain` by hostlist; either half may be missing."""
    switches, blocks = {}, []
    for nodes, place in places.items():
        path, domain = (half.split("/") if half else [] for half in place.partition("@")[::2])
        for index, name in enumerate(path):
            children = switches.setdefault(name, {"switches": []})["switches"]
            children += [child for child in path[:index][-1:] if child not in children]
        notes = dict(zip((DOMAIN, SUB_DOMAIN), domain, strict=False))
        blocks.append({"nodes": [nodes], "switch": path[0] if path else None, "annotations": notes, "labels": labels})
    return {"switches": switches, "blocks": blocks}


def show(fleet, *sources, **spec):
    """Declares one source for each of `sources`, which are arguments to `model`."""
    for index, places in enumerate(sources):
        fleet.put(f"{index}.yaml", model(places))
    fleet.declare(discovery=[{"source": "model", "file": f"{index}.yaml"} for index in range(len(sources))], **spec)


def reconcile(fleet, *sources, flags=(), status=0, **spec):
    show(fleet, *sources, **spec)
    return fleet.report("reconcile", *flags, status=status)


def places(fleet):
    """The lock's topology as `model` takes it."""
    together = {}
    for node, place in fleet.topology().places.items():
        domain = "/".join(filter(None, place[1:]))
        together.setdefault("/".join(place.path) + (f"@{domain}" if domain else ""), []).append(node)
    return {hostlist.brief(nodes): place for place, nodes in together.items()}


def findings(report, kind):
    return [(item["nodes"], item["message"]) for item in report["findings"] if item["kind"] == kind]
