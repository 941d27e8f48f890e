"""Which overlays apply to a cluster, in what order, and whether that order decides anything by name alone."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations, product
from typing import Any

from gitopsgen.errors import InputError, suggestion
from gitopsgen.model.cluster import Cluster
from gitopsgen.model.spec.stack import ComponentChoice, Criteria, OverlayCriteria, StackOptions
from gitopsgen.stack.catalogue import Catalogue

Keys = tuple[str, ...]

_DECLARATION = len(OverlayCriteria.model_fields) + 1
"""The rank that no overlay reaches."""


@dataclass(frozen=True)
class Layer:
    """An overlay, or the declaration. A base has the `rank` of the overlay that brings it in."""

    name: str
    rank: int
    bases: tuple[str, ...]
    choices: Mapping[str, ComponentChoice | None]
    where: Callable[..., str]
    """`file:line` of something below its `components`."""

    @cached_property
    def settings(self) -> dict[str, dict[str, Any]]:
        """What it sets, by component."""
        return {
            name: {"enabled": True} | {key: value for key, value in choice or () if value not in (None, {})}
            for name, choice in self.choices.items()
        }


def leaves(tree: Mapping[str, Any], above: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Every value that a merge takes whole, and every empty map."""
    for key, value in tree.items():
        if isinstance(value, Mapping) and value:
            yield from leaves(value, (*above, key))
        else:
            yield (*above, key), value


def choose_layers(cluster: Cluster, options: StackOptions, catalogue: Catalogue) -> list[Layer]:
    """The overlays in the order of merging, and then the declaration."""
    if problems := list(_unknown_words(cluster, options, catalogue)):
        raise InputError(*problems)
    chains = {name: _chain(name, catalogue) for name in catalogue.overlays}
    matching = []
    for name, overlay in catalogue.overlays.items():
        if overlay.spec.criteria is not None:
            asked = {key: value for key, value in overlay.spec.criteria if value}
            if all(_holds(key, value, cluster) for key, value in asked.items()):
                matching.append((len(asked), name))
    layers: dict[str, Layer] = {}
    for rank, last in sorted(matching):
        for name in chains[last]:
            overlay = catalogue.overlays[name]
            where = partial(overlay.document.where, "components")
            layers.setdefault(name, Layer(name, rank, chains[name][:-1], overlay.spec.components, where))
    declaration = Layer("", _DECLARATION, (), options.components, partial(cluster.where, "stack", "components"))
    ordered = [*layers.values(), declaration]
    if problems := list(dict.fromkeys(_ties(ordered))):
        raise InputError(*problems)
    return ordered


def _holds(key: str, value: str, cluster: Cluster) -> bool:
    return value in cluster.spec.outputs.declared if key == "output" else value == getattr(cluster.spec.stack, key)


def _unknown_words(cluster: Cluster, options: StackOptions, catalogue: Catalogue) -> Iterator[str]:
    for key in Criteria.model_fields:
        known = {getattr(overlay.spec.criteria, key, "") or "" for overlay in catalogue.overlays.values()} - {""}
        if (value := getattr(options, key)) and value not in known:
            yield f'{cluster.where("stack", key)}: unknown {key} "{value}"{suggestion(value, known)}'
    for name in options.components:
        yield from catalogue.unknown_component(name, cluster.where("stack", "components", name))


def _chain(name: str, catalogue: Catalogue) -> tuple[str, ...]:
    """From the root to the overlay itself."""
    chain = [name]
    while base := catalogue.overlays[chain[-1]].spec.base:
        if base in chain:
            where = catalogue.overlays[chain[-1]].document.where("base")
            cycle = " -> ".join([*chain[chain.index(base) :], base])
            raise InputError(f'{where}: these overlays are each other\'s base: {cycle}. Remove one "base".')
        chain.append(base)
    return tuple(reversed(chain))


def _ties(layers: Sequence[Layer]) -> Iterator[str]:
    enabled = {name: own["enabled"] for layer in layers for name, own in layer.settings.items()}
    for first, second in combinations(layers, 2):
        if first.rank != second.rank or first.name in second.bases:
            continue
        # A child of either is compared with the other in its own turn.
        later = [layer for layer in layers if layer.rank > first.rank or {first.name, second.name} & {*layer.bases}]
        for name in sorted(first.settings.keys() & second.settings.keys()):
            for one, other in product(leaves(first.settings[name], (name,)), leaves(second.settings[name], (name,))):
                keys = _disputed(one, other)
                matters = keys and (enabled[name] or keys == (name, "enabled"))
                if keys and matters and not any(_replaces(layer, keys) for layer in later):
                    yield (
                        f'{second.where(*keys)}: the overlays "{second.name}" and "{first.name}" '
                        f"({first.where(*keys)}) are equally specific, and set {'.'.join(keys)} differently. "
                        "Make one the other's base, or set it in a more specific overlay or in the declaration."
                    )


def _disputed(one: tuple[Keys, Any], other: tuple[Keys, Any]) -> Keys | None:
    """The place where the order of these two would matter."""
    (keys, value), (longer, rival) = sorted((one, other), key=lambda leaf: len(leaf[0]))
    if longer[: len(keys)] != keys:
        return None
    # As text, because to Python 1 equals true.
    agree = _text(value) == _text(rival) if keys == longer else value == {}
    return None if agree else keys


def _text(value: Any) -> str:
    return json.dumps(value, sort_keys=True)


def _replaces(layer: Layer, keys: Keys) -> bool:
    return any(keys[: len(own)] == own and value != {} for own, value in leaves(layer.settings))
