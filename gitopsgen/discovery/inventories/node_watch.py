"""Tells when Nodes come into a live `kubernetes` inventory, or leave it."""

import logging
import threading
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

from gitopsgen.discovery.clients.kube_api import Expired, KubeApi, WatchRefused
from gitopsgen.discovery.clients.kube_objects import Node, parse_items
from gitopsgen.errors import DiscoveryError
from gitopsgen.model.spec.inventories import KubernetesInventory

POLL_SECONDS = 60
_SHORTEST_PAUSE = 1

_Members = dict[str, tuple[str | None, str | None]]
"""Each Node's uid and provider id. The id arrives after the Node does, and without it a cloud cannot place the Node."""

_log = logging.getLogger(__name__)


class NodeWatch:
    """`changed` is also called for the first list, since nobody knows what happened before it."""

    def __init__(
        self, options: KubernetesInventory, folder: Path, changed: Callable[[], None], say: Callable[[str], None]
    ) -> None:
        self.options = options
        self.tried = threading.Event()
        """Set once the first list has come, or has failed."""
        self._folder, self._changed, self._say = folder, changed, say
        self._stopped = threading.Event()
        self._members: _Members | None = None
        self._version = ""
        self._trouble = ""

    def start(self) -> None:
        # A daemon, because nothing wakes a read from a quiet connection.
        threading.Thread(target=self.follow, args=(self._stopped.wait,), daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def follow(self, pause: Callable[[float], bool]) -> None:
        """Connects again and again, until `pause`, which waits that many seconds, returns true."""
        seconds = _SHORTEST_PAUSE
        while True:
            try:
                self._connect()
                seconds, self._trouble = _SHORTEST_PAUSE, ""
            except Expired:
                seconds, self._version = _SHORTEST_PAUSE, ""
            except WatchRefused as error:
                seconds, self._version = POLL_SECONDS, ""
                advice = "To react sooner, give this user the verb `watch` on them."
                self._say_once(f"{error}. Listing them every {POLL_SECONDS} s instead. {advice}")
            except DiscoveryError as error:
                # The version may be the cause, as after etcd was restored.
                seconds, self._version = min(seconds * 2, POLL_SECONDS), ""
                self._say_once(f"the watch of Nodes is down, and keeps trying: {error}")
            self.tried.set()
            _log.info("connecting to the watch of Nodes again in %d s", seconds)
            if pause(seconds):
                return

    def _connect(self) -> None:
        # Made anew each time, since a kubeconfig's credentials are rotated.
        api = KubeApi(self.options, self._folder)
        if not self._version:
            items, self._version = api.snapshot("nodes")
            self._set_members(self._chosen(parse_items(Node, items, api.server)))
            self.tried.set()
        with closing(api.events("nodes", self._version)) as events:
            for kind, item, version in events:
                if self._stopped.is_set():
                    return
                if kind != "BOOKMARK":
                    self._apply(kind, item, api.server)
                self._version = version

    def _apply(self, kind: str, item: Any, server: str) -> None:
        [node] = parse_items(Node, [item], server)
        members = self._members or {}
        was = {node.name: members[node.name]} if node.name in members else {}
        now = {} if kind == "DELETED" else self._chosen([node])
        if was != now:
            self._set_members({name: value for name, value in members.items() if name != node.name} | now)

    def _chosen(self, nodes: Iterable[Node]) -> _Members:
        return {
            node.name: (node.uid, node.provider_id)
            for node in nodes
            if node.matches(self.options.node_selector)
            and not node.ghost
            and not (self.options.exclude_simulated and node.simulated)
        }

    def _set_members(self, members: _Members) -> None:
        if members != self._members:
            self._members = members
            self._changed()

    def _say_once(self, trouble: str) -> None:
        if trouble != self._trouble and not self._stopped.is_set():
            self._trouble = trouble
            self._say(trouble)
