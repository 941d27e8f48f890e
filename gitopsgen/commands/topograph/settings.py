"""Topograph's Helm values or request payload, with an account of which settings were carried over."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from gitopsgen.errors import InputError
from gitopsgen.formats.text import escaped, read_text
from gitopsgen.formats.yaml import handwritten

Key = tuple[str | int, ...]


class Entry(NamedTuple):
    """A value of the declaration."""

    value: Any
    origin: str = ""
    """Where it was written, for a message about it."""
    todo: str = ""
    """What a person must do, if Topograph's settings do not decide it."""


PLACEHOLDER = "replace-me"
PROVIDER: Key = ("provider", "params")
ENGINE: Key = ("engine", "params")

_SECRET = "credentials are never copied; the source takes its own from the environment"
_SERVER = "it sets up Topograph's pods or HTTP server, and gitopsgen has neither"
_WATCH = "gitopsgen runs on a schedule, or with `reconcile --watch` when Nodes come or go"
_FAULT = "it scripts the replies of Topograph's test server"
_UNKNOWN = "gitopsgen has no such setting"
_DEPLOYMENT = (
    "affinity fullnameOverride gatewayAPI http image imagePullSecrets ingress initContainers lifecycle livenessProbe "
    "nameOverride nodeSelector podAnnotations podLabels podSecurityContext rbac readinessProbe replicaCount resources "
    "securityContext service ssl tests tolerations verbosity volumeMounts volumes"
)
_REASONS = {
    **dict.fromkeys(_DEPLOYMENT.split(), _SERVER),
    "config.credentialsSecret": _SECRET,
    "config.requestAggregationDelay": _WATCH,
    "credentialsPath": _SECRET,
    "engine.params.cleanup": "Argo CD prunes the objects that are no longer rendered",
    "engine.params.reconfigure": "gitopsgen changes no cluster; its report says when to run `scontrol reconfigure`",
    "engine.params.topologyConfigPath": "the file is written below the cluster's rendered/; deliver it from there",
    "env": "it may hold credentials; set what is still needed where gitopsgen runs",
    "kubeClient": "gitopsgen only lists Nodes and pods, so it has no rate to set",
    "nfdNamespace": "only the engine nfd uses it",
    "nodeDataBroker": "nothing runs on the nodes; instances join to Nodes by providerID or by name",
    "nodeObserver": _WATCH,
    "provider.creds": _SECRET,
    "provider.params.accelerator.nvidiaSmi": "gitopsgen does not run commands in the GPU Operator's pods",
    "provider.params.api_error": _FAULT,
    "provider.params.description": _FAULT,
    "provider.params.errorMessage": _FAULT,
    "provider.params.generateResponseCode": _FAULT,
    "provider.params.nodeSelector": "the inventory alone chooses the nodes",
    "provider.params.serviceAccountKeysSecret": _SECRET,
    "provider.params.testcaseName": _FAULT,
    "provider.params.topologyResponseCode": _FAULT,
    "provider.params.trimTiers": "this provider or this output does not trim tiers",
    "provider.params.workloadIdentityFederation": _SECRET,
    "requestAggregationDelay": _WATCH,
    "serviceAccount": "gitopsgen has the identity of whatever runs it; grant the cloud role to that",
    "serviceMonitor": "`reconcile --metrics-file` keeps Prometheus metrics",
}
# Older charts keep both sections under `global`, and an umbrella chart under the name of this one.
_ROOTS: tuple[Key, ...] = ((), ("global",), ("topograph",), ("topograph", "global"))
_PAYLOAD_KEYS = {"provider", "engine", "nodes"}
_QUOTED = re.compile(r"the tag .*(?= means nothing here)|\*.*(?= names no finished anchor)")


class Settings:
    """Keys match in any case, as they do in Topograph."""

    def __init__(self, file: Path) -> None:
        self.file = file
        text = read_text(file, str(file))
        self._document = _load(text, str(file))
        self._taken: set[Key] = set()
        self._reasons: dict[Key, str] = {}
        for root in _ROOTS:
            self._root = root
            if self.get("provider") or self.get("engine"):
                break
        else:
            raise InputError(
                f'{file}: there is no "provider" and no "engine". Give Topograph\'s Helm values '
                "(`helm get values RELEASE --all -o yaml`) or the body of a request to /v1/generate."
            )
        self.is_payload = text.lstrip().startswith("{") and self._document.value.keys() <= _PAYLOAD_KEYS

    def get(self, *key: str | int) -> Any:
        return self._find(key)[1]

    def section(self, *key: str | int) -> dict[str, Any]:
        value = self.get(*key)
        if value and not isinstance(value, dict):
            raise InputError(f"{self.where(*key)}: this must be a mapping")
        return value or {}

    def indexes(self, *key: str | int) -> range:
        value = self.get(*key)
        if value and not isinstance(value, list):
            raise InputError(f"{self.where(*key)}: this must be a list")
        return range(len(value or ()))

    def where(self, *key: str | int) -> str:
        location = self._find(key)[0]
        return f"{self._document.where(*location)}: {_dotted(location)}"

    def take(self, *key: str | int) -> Entry | None:
        """A setting that the declaration carries. An empty one says nothing."""
        location, value = self._find(key)
        self._taken.add(location)
        return None if value in (None, "", [], {}) else Entry(handwritten.typed(value), self.where(*key))

    def take_all(self, section: Key, *names: str) -> dict[str, Entry]:
        """The settings that have the same name here."""
        self.section(*section)
        return {name: entry for name in names if (entry := self.take(*section, name))}

    def leave(self, key: Key, reason: str) -> None:
        location, value = self._find(key)
        if value is not None:
            self._taken.discard(location)
            self._reasons[location] = reason

    def left(self) -> list[str]:
        """Every setting that was not taken, and why. Never its value, which may be a secret under any key."""
        opened = {key[:end] for key in (*self._taken, *self._reasons) for end in range(len(key))}
        opened |= {self._find(key)[0] for key in (PROVIDER, ENGINE, ("config",))}
        return list(self._left(self._document.value, (), opened))

    def _left(self, value: Any, location: Key, opened: set[Key]) -> Iterator[str]:
        if location in self._taken or value in (None, "", [], {}):
            return
        if location in opened and location not in self._reasons and isinstance(value, dict | list):
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                yield from self._left(item, (*location, key), opened)
            return
        inner = location[1:] if location[:1] == ("topograph",) else location
        known = _REASONS.get(_dotted(inner).removeprefix("global."), _UNKNOWN)
        yield f"{_dotted(location)}: {self._reasons.get(location, known)}"

    def _find(self, key: Key) -> tuple[Key, Any]:
        location: list[str | int] = []
        value = self._document.value
        for part in (*self._root, *key):
            if isinstance(value, dict):
                if part not in value:
                    part = next((name for name in value if name.lower() == str(part).lower()), part)
                value = value.get(part)
            else:
                value = value[part] if isinstance(value, list) and isinstance(part, int) else None
            location.append(part)
        return tuple(location), value


def _dotted(location: Key) -> str:
    return escaped("".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)[1:])


def _load(text: str, name: str) -> handwritten.Document:
    try:
        return handwritten.load(text, name)
    except InputError as error:
        # What reads as a tag or an alias here is most likely a password without quotes.
        raise InputError(*(_QUOTED.sub("a value", problem) for problem in error.problems)) from None
