"""The label keys that a Kubernetes scheduler reads as its levels, widest first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from gitopsgen.errors import InputError, suggestion
from gitopsgen.formats.names import digest, object_name
from gitopsgen.formats.yaml.strict import quote
from gitopsgen.model.spec.outputs.labels import DOMAIN_LABEL, FABRIC_LABEL, SUB_DOMAIN_LABEL
from gitopsgen.model.spec.outputs.levels import SchedulerOptions
from gitopsgen.outputs.context import RenderContext
from gitopsgen.outputs.coverage import without_place
from gitopsgen.outputs.parts import Coverage, LeftOut

Labels = Mapping[str, str]
"""The labels that some node has."""

_DEFAULT_KEYS = (FABRIC_LABEL.format(""), DOMAIN_LABEL, SUB_DOMAIN_LABEL)


def levels(output: str, options: SchedulerOptions, context: RenderContext) -> tuple[str, ...]:
    """Without the host. Empty only if none are declared and no node is placed."""
    keys = options.levels or _inferred(context)
    if problem := next(_problems(keys, bool(options.levels), context), None):
        where = context.cluster.where("outputs", output, *(["levels"] if options.levels else []))
        raise InputError(f"{where}: {output} {problem}")
    return keys


def coverage(keys: Sequence[str], context: RenderContext) -> Coverage:
    """Schedulers leave out a node that lacks one level's label. Who has a key that the cloud writes is not known."""
    by_missing_key: defaultdict[str | None, list[str]] = defaultdict(list)
    for node, labels in context.level_labels.items():
        has = {label.key for label in labels}
        by_missing_key[next((key for key in keys if key in context.known_keys and key not in has), None)].append(node)
    placed = by_missing_key.pop(None, [])
    cause = "no source gives a value for the level {}, so the scheduler leaves these nodes out"
    remedy = "Name only labels that the nodes have in `levels`."
    left_out = [LeftOut(tuple(nodes), cause.format(key), remedy) for key, nodes in by_missing_key.items()]
    return Coverage(placed, [*left_out, without_place(context)])


def hashed_name(stem: str, *immutable: object) -> str:
    """A name that changes with what the API server will not let change. It stays short enough for a label value."""
    return f"{object_name(stem, 54)}-{digest(quote(immutable))}"


def nesting_problem(rows: Iterable[Labels], keys: Sequence[str]) -> str | None:
    """Names a group that lies in two groups of the level above; None if the levels nest."""
    parents: dict[tuple[str, str], str] = {}
    for row in rows:
        for wide, narrow in pairwise(keys):
            if (first := parents.setdefault((narrow, row[narrow]), row[wide])) != row[wide]:
                return f"{narrow}={row[narrow]} lies in both {first} and {row[wide]} of {wide}"
    return None


def _inferred(context: RenderContext) -> tuple[str, ...]:
    keys = context.tier_keys[::-1]
    rows = [{label.key: label.value for label in labels} for labels in context.distinct_labels]
    # A node with only a domain is outside the fabric's levels whatever we choose, so it has no say.
    rows = [row for row in rows if all(key in row for key in keys)]
    options = context.label_options
    for key in filter(None, (options.accelerator_domain_source_label, options.domain_key, SUB_DOMAIN_LABEL)):
        # Schedulers leave out a node that lacks one level's label.
        if rows and all(key in row for row in rows):
            # As low as it fits: a domain that equals a leaf is the faster link, and stays below when the leaf grows.
            trials = ((*keys[:index], key, *keys[index:]) for index in range(len(keys), -1, -1))
            keys = next((trial for trial in trials if not nesting_problem(rows, trial)), keys)
    return keys


def _problems(keys: Sequence[str], declared: bool, context: RenderContext) -> Iterator[str]:
    outputs = context.cluster.spec.outputs
    ours = {label.key for labels in context.distinct_labels for label in labels if label.ours}
    if not keys and context.level_labels:
        yield "finds no label that every placed node has. Name the label keys in `levels`."
    if outputs.nfd is None and outputs.node_labels is None:
        unwritten = [key for key in keys if key.startswith(_DEFAULT_KEYS) or (key in ours and not declared)]
        if unwritten or not keys:
            yield (
                f"reads {unwritten[-1] if unwritten else 'labels'}, which no output puts on Nodes. "
                "Add `nfd: {}` or `nodeLabels: {}`, or set `levels` to label keys that the cloud writes."
            )
    # An elastic pool that has scaled down says nothing about the labels that its nodes get.
    if not context.cluster.spec.inventory.elastic.declared:
        for key in keys:
            if key not in ours and ".topograph.run/" in key and key != outputs.labels.accelerator_domain_source_label:
                yield f"reads {key}, which no node of this cluster gets{suggestion(key, ours)}"
    tiers = [key for key in keys if key in context.tier_keys]
    for wide, narrow in pairwise(tiers):
        if context.tier_keys.index(wide) < context.tier_keys.index(narrow):
            yield f"takes its levels widest first, so {narrow} goes before {wide}"
