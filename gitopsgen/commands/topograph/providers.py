"""Topograph's providers as discovery sources."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from gitopsgen.commands.topograph.settings import PLACEHOLDER, PROVIDER, Entry, Settings
from gitopsgen.errors import InputError, suggestion

Source = dict[str, Entry]
Option = Callable[[Settings], Entry | None]
"""Finds the value of one option of a source."""

_CLIQUE = "nvidia.com/gpu.clique"
_ACCELERATOR = (*PROVIDER, "accelerator")


def _fixed(value: Any) -> Option:
    """For what Topograph always does, and is a choice here."""
    return lambda _: Entry(value)


def _needed(todo: str, value: Any = PLACEHOLDER) -> Option:
    return lambda _: Entry(value, todo=todo)


def _credential(what: str, key: str, value: Any = PLACEHOLDER) -> Option:
    return _needed(f"give {what}: `{key}` among Topograph's credentials, which are never copied", value)


def _first(*options: Option) -> Option:
    return lambda settings: next(filter(None, (option(settings) for option in options)), None)


def _param(name: str) -> Option:
    return lambda settings: settings.take(*PROVIDER, name)


def _url(name: str) -> Option:
    def find(settings: Settings) -> Entry | None:
        entry = settings.take(*PROVIDER, name)
        if entry and re.search("[@?#]", str(entry.value)):
            settings.leave((*PROVIDER, name), "this URL may hold credentials, which are never copied")
            return Entry(f"https://{PLACEHOLDER}.invalid", todo=f"give Topograph's `{name}`, without credentials")
        return entry

    return find


def _needed_url(name: str, what: str) -> Option:
    return _first(_url(name), _needed(f"give the address of {what}", f"https://{PLACEHOLDER}.invalid"))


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
    options: dict[str, Option] = {}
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
    "aws": Provider(
        "aws", {"regions": _first(_regions, _needed(_REGIONS, ["replace-me-1"]))}, trims=True, has_names=False
    ),
    "gcp": Provider(
        "gcp",
        {
            "project": _first(_param("project_id"), _needed("give the project's id")),
            "zones": _regions,
            "domain": _fixed("subblock"),
        },
        trims=True,
    ),
    "oci": Provider(
        "oci",
        {"regions": _first(_regions, _needed(_REGIONS, [PLACEHOLDER])), "racks": _fixed(True)},
        trims=True,
        has_names=False,
    ),
    "oci-imds": Provider(
        "oci",
        {"file": _needed("save each node's instance metadata, and list the files", ["metadata.json"])},
        trims=True,
    ),
    "nebius": Provider("nebius", {"projects": _credential("the project", "projectId", [PLACEHOLDER])}, trims=True),
    "nscale": Provider(
        "nscale",
        {
            "url": _needed_url("radarApiUrl", "the Radar API"),
            "instanceApiUrl": _url("instanceApiUrl"),
            "organization": _credential("the organization", "org"),
            "regions": _first(_regions, _credential("the region", "region", [PLACEHOLDER])),
        },
        trims=True,
    ),
    "lambdai": Provider(
        "lambda",
        {"url": _url("url"), "workspaceId": _credential("the workspace", "workspaceId"), "regions": _regions},
        trims=True,
    ),
    "netq": Provider("netq", {"url": _needed_url("apiUrl", "NetQ"), "nmx": _needed(_NMX, {})}),
    "infiniband-bm": Provider("infiniband", {"file": _DUMP}),
    "infiniband-k8s": Provider("infiniband", {"file": _DUMP}, selects=True),
    "dra": Provider("nodeLabels", selects=True),
    "test": Provider("model", {"file": _model}),
    **{f"{name}-sim": Provider("model", {"file": _model}, trims=True) for name in _SIMULATED},
}


def label_source(key: Entry) -> Source:
    return {"source": Entry("nodeLabels"), "domain": key}


def _labelled(settings: Settings) -> list[Source]:
    todo = "give the Node label that names the accelerator domain"
    return [label_source(settings.take(*_ACCELERATOR, "kubernetesLabel", "key") or Entry(_CLIQUE, todo=todo))]


def _nvidia_smi(_: Settings) -> list[Source]:
    todo = "save each node's `nvidia-smi -q` as smi/NODE.txt, or give a `command` that prints it"
    return [{"source": Entry("nvidiaSmi"), "file": Entry("smi/*.txt", todo=todo)}]


_ACCELERATORS: dict[str, Callable[[Settings], list[Source]]] = {
    "kubernetes-label": _labelled,
    "nvidia-smi": _nvidia_smi,
    "none": lambda _: [],
}


def _domain_sources(settings: Settings) -> list[Source]:
    entry = settings.take_all(_ACCELERATOR, "source").get("source", Entry("none"))
    if (kind := str(entry.value).strip().lower()) not in _ACCELERATORS:
        raise InputError(f"{entry.origin}: this is no accelerator source of Topograph{suggestion(kind, _ACCELERATORS)}")
    return _ACCELERATORS[kind](settings)


def sources(settings: Settings, provider: Provider) -> list[Source]:
    if provider.source == "nodeLabels":
        return _domain_sources(settings) or [label_source(Entry(_CLIQUE))]
    found = {name: entry for name, option in provider.options.items() if (entry := option(settings))}
    domains = _domain_sources(settings) if provider.source == "infiniband" else []
    return [{"source": Entry(provider.source), **found}, *domains]
