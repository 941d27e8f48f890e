"""`query`: one value of a cluster's resolved declaration, lock or stack, and the lines that set it."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from gitopsgen.commands.show import approved_topology
from gitopsgen.declaration.merge import is_helm_value
from gitopsgen.declaration.selection import named_cluster
from gitopsgen.errors import InputError, suggestion
from gitopsgen.formats.text import escaped
from gitopsgen.formats.yaml.handwritten import Location
from gitopsgen.model.cluster import Cluster
from gitopsgen.model.fleet_folder import FLEET_FILE
from gitopsgen.model.stack import StackComponent
from gitopsgen.model.topology import Topology
from gitopsgen.plan.topology_view import node_json, topology_json
from gitopsgen.publish.checkout import Checkout
from gitopsgen.reconcile.pipeline import stack_of

_STEP = re.compile(r"""\.?\[(?:"([^"]*)"|'([^']*)'|([^\]"']+))\]|\.(?:"([^"]*)"|([^.\["]+))""")
_MAX_KEYS = 60
_DERIVED = "derived"


@dataclass(frozen=True)
class Origin:
    selector: str
    value: Any
    where: str


@dataclass(frozen=True)
class QueryResult:
    value: Any
    origins: Iterator[Origin]
    """One for each value at or below the selector."""


class _Section(NamedTuple):
    tree: Any
    where: Callable[[Location], str]
    turned_on: Collection[Location] = ()
    """The outputs that a default names. Each gets an origin of its own, since `kai: {}` sets no value to show."""


class _Step(NamedTuple):
    """One in quotes or brackets is a whole key; others may be pieces of a key with dots."""

    text: str
    whole: bool


def query(checkout: Checkout, name: str, selector: str) -> QueryResult:
    cluster = named_cluster(checkout.work, name)
    steps = _steps(selector)
    # Only the section that is asked for is read, so that a fault in another does not hide it.
    root = steps[0].text if steps else ""
    if root not in _SECTIONS:
        raise _not_found(name, (), _SECTIONS, root)
    section = _SECTIONS[root](checkout, cluster, root)
    location, value, rest = _walk(section.tree, steps[1:], (root,))
    if rest:
        raise _not_found(name, location, value, ".".join(step.text for step in rest))
    leaves = _leaves(value, location, section.turned_on)
    return QueryResult(value, (Origin(_selector(at), leaf, section.where(at[1:])) for at, leaf in leaves))


def _steps(selector: str) -> list[_Step]:
    text = "." + selector.strip().strip(".")
    steps, position = [], 0
    while text != "." and position < len(text):
        if (match := _STEP.match(text, position)) is None:
            raise InputError(
                f'cannot read the selector from "{escaped(text[position:])}" on. '
                'Write keys with dots between them, an index as [0], and any other key as ["key"].'
            )
        steps.append(_Step(match[match.lastindex or 0], whole=match[5] is None))
        position = match.end()
    return steps


def _walk(value: Any, steps: Sequence[_Step], location: Location) -> tuple[Location, Any, Sequence[_Step]]:
    """As far as the steps lead, and the steps that are left."""
    ends = [_walk(value[key], steps[used:], (*location, key)) for key, used in _matching_keys(value, steps)]
    return min(ends, key=lambda end: len(end[2]), default=(location, value, steps))


def _matching_keys(value: Any, steps: Sequence[_Step]) -> Iterator[tuple[str | int, int]]:
    """Each key that the steps can start with, and how many of them it takes."""
    if isinstance(value, Mapping):
        for used, step in enumerate(steps, 1):
            if used > 1 and (step.whole or steps[0].whole):
                return
            if (key := ".".join(piece.text for piece in steps[:used])) in value:
                yield key, used
    elif isinstance(value, list | tuple) and steps and re.fullmatch(r"-?[0-9]{1,9}", steps[0].text):
        index = int(steps[0].text)
        if -len(value) <= index < len(value):
            yield index % len(value), 1


def _not_found(name: str, location: Location, value: Any, wanted: str) -> InputError:
    message = f'{name}: {_selector(location) or "a cluster"} has no "{escaped(wanted)}"'
    if not isinstance(value, Mapping | list | tuple):
        return InputError(f"{message}; it is {'not set' if value is None else 'a single value'}")
    if not value:
        return InputError(f"{message}; it is empty")
    if not isinstance(value, Mapping):
        return InputError(f"{message}; it is a list, with indexes from 0 to {len(value) - 1}")
    hints = (suggestion(word, value) for word in (wanted, wanted.partition(".")[0]))
    more = f", and {len(value) - _MAX_KEYS:,} more" if len(value) > _MAX_KEYS else ""
    return InputError(
        message + next((hint for hint in hints if hint.endswith("?")), ""),
        f"Keys there: {escaped(', '.join([*value][:_MAX_KEYS]))}{more}",
    )


def _selector(location: Location) -> str:
    def step(key: str | int) -> str:
        if isinstance(key, int):
            return f"[{key}]"
        return f".{key}" if re.fullmatch(r"[\w/-]+", key) else f'["{key}"]'

    return "".join(map(step, location)).removeprefix(".")


def _leaves(value: Any, location: Location, turned_on: Collection[Location]) -> Iterator[tuple[Location, Any]]:
    # Each overlay and constraint has an origin of its own, and other lists are set whole.
    itemised = location in (("stack", "overlays"), ("stack", "constraints"))
    if value and (itemised or isinstance(value, Mapping)):
        if location in turned_on:
            yield location, {}
        for key, item in enumerate(value) if itemised else value.items():
            yield from _leaves(item, (*location, key), turned_on)
    else:
        yield location, value


def _spec_section(checkout: Checkout, cluster: Cluster, root: str) -> _Section:
    outputs = cluster.spec.outputs.declared
    turned_on = {(root, "outputs", key) for key in outputs if FLEET_FILE in cluster.where("outputs", key)}

    def where(location: Location) -> str:
        if (root, *location) in turned_on:
            return cluster.where(*location)
        written = cluster.document.value["spec"]
        for key in location:
            if isinstance(written, dict) and written.get(key) is None and not is_helm_value(location):
                return "default"
            # A hostlist is one text in the file, and a list here.
            if isinstance(written, dict) or (isinstance(written, list) and key in range(len(written))):
                written = written[key]  # type: ignore[index]
        return cluster.where(*location)

    tree = cluster.spec.model_dump(mode="json", by_alias=True, serialize_as_any=True)
    tree["outputs"] = {key: tree["outputs"][key] for key in outputs}
    return _Section(tree, where, turned_on)


def _stack_section(checkout: Checkout, cluster: Cluster, root: str) -> _Section:
    stack, _ = stack_of(cluster, checkout.work)
    if stack is None:
        raise InputError(f'{cluster.where()}: {cluster.name} declares no stack. Add "stack" to its spec.')
    # Many recipes ask for the same.
    origins: dict[tuple[str, str], str] = {}
    for constraint in stack.constraints:
        origins.setdefault((constraint.fact, constraint.rule), constraint.where)

    def where(location: Location) -> str:
        match location:
            case ("overlays", int(index)):
                return [*stack.overlays.values()][index]
            case ("constraints", int(index), *_):
                return [*origins.values()][index]
            case ("components", *keys):
                above = (tuple(map(str, keys[:length])) for length in range(len(keys), 1, -1))
                return next((stack.origins[path] for path in above if path in stack.origins), _DERIVED)
        return _DERIVED

    tree = {
        "overlays": [*stack.overlays],
        "components": {name: _component(component) for name, component in stack.components.items()},
        "constraints": [{"fact": fact, "rule": rule} for fact, rule in origins],
    }
    return _Section(tree, where)


def _component(component: StackComponent) -> dict[str, Any]:
    chart = component.chart
    source: dict[str, Any] = {"manifests": [*component.manifests]}
    if chart:
        source = {"chart": chart.name, "repository": chart.repository, "version": chart.version}
        source |= {"values": component.values, "valuesFrom": component.values_from}
    elif component.git:
        source = component.git.model_dump()
    return {
        "enabled": True,
        "namespace": component.namespace,
        "needs": component.needs,
        "serves": component.serves,
        "generation": component.generation,
        "cascade": component.cascade,
        **source,
    }


def _lock_section(checkout: Checkout, cluster: Cluster, root: str) -> _Section:
    topology = approved_topology(checkout, cluster)

    def where(location: Location) -> str:
        lines = [cluster.paths.lock]
        if root == "nodes" and location and location[0] in topology.lock.pins:
            node, overrides = str(location[0]), enumerate(cluster.spec.overrides)
            lines += [cluster.where("overrides", index) for index, item in overrides if node in item.picked([node])]
        return ", ".join(lines)

    return _Section(_locked_tree(cluster, topology, root), where)


def _locked_tree(cluster: Cluster, topology: Topology, root: str) -> Mapping[str, Any]:
    if root == "facts":
        return topology.lock.facts
    if root == "nodes":
        return {node: _without(node_json(cluster, topology, node), "cluster", "node") for node in topology.discovered}
    return {group["name"]: _without(group, "name", "kind") for group in topology_json(cluster, topology)[root]}


def _without(entry: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if key not in keys}


_SECTIONS = {"spec": _spec_section, "stack": _stack_section} | dict.fromkeys(
    ("nodes", "groups", "domains", "subDomains", "facts"), _lock_section
)
