"""Topograph's providers as discovery sources."""

import re
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from gitopsgen.commands.topograph.settings import PLACEHOLDER, PROVIDER, Entry, Settings
from gitopsgen.errors import InputError, suggestion
from gitopsgen.model.spec.sources.label_presets import CLIQUE_LABEL

Source = dict[str, Entry]

_ACCELERATOR = (*PROVIDER, "accelerator")
_NO_URL = f"https://{PLACEHOLDER}.invalid"


def _needed(todo: str, value: Any = PLACEHOLDER) -> Entry:
    return Entry(value, todo=todo)


def _credential(what: str, key: str, value: Any = PLACEHOLDER) -> Entry:
    return _needed(f"give {what}: `{key}` among Topograph's credentials, which are never copied", value)


def _url(settings: Settings, name: str) -> Entry | None:
    entry = settings.take(*PROVIDER, name)
    if entry and re.search("[@?#]", str(entry.value)):
        settings.leave((*PROVIDER, name), "this URL may hold credentials, which are never copied")
        return _needed(f"give Topograph's `{name}`, without credentials", _NO_URL)
    return entry


def _regions(settings: Settings) -> Entry | None:
    found = [settings.take("nodes", index, "region") for index in settings.indexes("nodes")]
    regions = list(dict.fromkeys(str(entry.value) for entry in found if entry))
    return Entry(regions, settings.where("nodes")) if regions else None


def _model(settings: Settings) -> Entry:
    entry = settings.take(*PROVIDER, "modelFileName")
    name = PurePosixPath(str(entry.value)).name if entry else "model.yaml"
    return Entry(name, entry.origin if entry else "", "put the simulation model beside this file, under this name")


class Provider(NamedTuple):
    source: str
    trims: bool = False
    """Whether Topograph heeds its `trimTiers`."""
    selects: bool = False
    """Whether Topograph heeds its `nodeSelector`."""
    has_names: bool = True
    """Whether the source knows its hosts by name, and not only by instance id."""


_SIMULATED = ("aws", "dsx", "gcp", "lambdai", "nebius", "nscale", "oci")
_REGIONS = "give the cluster's regions, which Topograph asked the nodes for"
_NMX = "remove this if there is no NMX: Topograph went on without its answer, and gitopsgen fails"
_DUMP = _needed("save the output of `ibnetdiscover` here, or give a `command` that prints it", "ibnetdiscover.txt")

PROVIDERS = {
    "aws": Provider("aws", trims=True, has_names=False),
    "gcp": Provider("gcp", trims=True),
    "oci": Provider("oci", trims=True, has_names=False),
    "oci-imds": Provider("oci", trims=True),
    "nebius": Provider("nebius", trims=True),
    "nscale": Provider("nscale", trims=True),
    "lambdai": Provider("lambda", trims=True),
    "netq": Provider("netq"),
    "infiniband-bm": Provider("infiniband"),
    "infiniband-k8s": Provider("infiniband", selects=True),
    "dra": Provider("nodeLabels", selects=True),
    "test": Provider("model"),
    **{f"{name}-sim": Provider("model", trims=True) for name in _SIMULATED},
}


def _options(settings: Settings, name: str) -> dict[str, Entry | None]:
    """The options of a provider's source. A fixed value is what Topograph always does, and is a choice here."""
    match name:
        case "aws":
            return {"regions": _regions(settings) or _needed(_REGIONS, ["replace-me-1"])}
        case "gcp":
            project = settings.take(*PROVIDER, "project_id") or _needed("give the project's id")
            return {"project": project, "zones": _regions(settings), "domain": Entry("subblock")}
        case "oci":
            return {"regions": _regions(settings) or _needed(_REGIONS, [PLACEHOLDER]), "racks": Entry(True)}
        case "oci-imds":
            return {"file": _needed("save each node's instance metadata, and list the files", ["metadata.json"])}
        case "nebius":
            return {"projects": _credential("the project", "projectId", [PLACEHOLDER])}
        case "nscale":
            return {
                "url": _url(settings, "radarApiUrl") or _needed("give the address of the Radar API", _NO_URL),
                "instanceApiUrl": _url(settings, "instanceApiUrl"),
                "organization": _credential("the organization", "org"),
                "regions": _regions(settings) or _credential("the region", "region", [PLACEHOLDER]),
            }
        case "lambdai":
            workspace = _credential("the workspace", "workspaceId")
            return {"url": _url(settings, "url"), "workspaceId": workspace, "regions": _regions(settings)}
        case "netq":
            url = _url(settings, "apiUrl") or _needed("give the address of NetQ", _NO_URL)
            return {"url": url, "nmx": _needed(_NMX, {})}
        case "infiniband-bm" | "infiniband-k8s":
            return {"file": _DUMP}
        case _:  # `test`, and the simulated providers.
            return {"file": _model(settings)}


def label_source(key: Entry) -> Source:
    return {"source": Entry("nodeLabels"), "domain": key}


def _domain_sources(settings: Settings) -> list[Source]:
    entry = settings.take_all(_ACCELERATOR, "source").get("source", Entry("none"))
    kind = str(entry.value).strip().lower()
    if kind == "kubernetes-label":
        key = settings.take(*_ACCELERATOR, "kubernetesLabel", "key")
        return [label_source(key or _needed("give the Node label that names the accelerator domain", CLIQUE_LABEL))]
    if kind == "nvidia-smi":
        todo = "save each node's `nvidia-smi -q` as smi/NODE.txt, or give a `command` that prints it"
        return [{"source": Entry("nvidiaSmi"), "file": _needed(todo, "smi/*.txt")}]
    if kind != "none":
        known = ("kubernetes-label", "nvidia-smi", "none")
        raise InputError(f"{entry.origin}: this is no accelerator source of Topograph{suggestion(kind, known)}")
    return []


def sources(settings: Settings, name: str) -> list[Source]:
    source = PROVIDERS[name].source
    if source == "nodeLabels":
        return _domain_sources(settings) or [label_source(Entry(CLIQUE_LABEL))]
    found = {key: entry for key, entry in _options(settings, name).items() if entry}
    domains = _domain_sources(settings) if source == "infiniband" else []
    return [{"source": Entry(source), **found}, *domains]
