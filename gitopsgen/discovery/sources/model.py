"""Source `model`: Topograph's simulation models, which list switches and blocks of nodes."""

from collections.abc import Iterator

from gitopsgen.discovery.answers import Answer, SeenPlace
from gitopsgen.discovery.context import Context
from gitopsgen.errors import InputError, suggestion
from gitopsgen.formats import hostlist
from gitopsgen.formats.trees import MAX_TIERS, find_cycle, path_to_root
from gitopsgen.formats.yaml import handwritten, located
from gitopsgen.model.spec.options import Hosts, Labels, Options, Text, Texts
from gitopsgen.model.spec.sources.model import ModelSource

_DOMAIN = "accelerator.topology.test/domain"
_SUB_DOMAIN = "accelerator.topology.test/sub-domain"


class _Labelled(Options):
    labels: Labels = {}
    annotations: dict[str, str] = {}


class _Switch(_Labelled):
    name: str | None = None
    switches: Texts = ()


class _Block(_Labelled):
    switch: Text | None = None
    nodes: Hosts


class _Model(Options):
    switches: dict[Text, _Switch | None] = {}
    blocks: tuple[_Block, ...]


def read(options: ModelSource, context: Context) -> Answer:
    places: dict[str, SeenPlace] = {}
    for file in options.file:
        reply = context.read(file, handwritten.MAX_BYTES)
        places = _places(handwritten.load(reply.text, reply.name)) | places
    return Answer(places)


def _places(document: handwritten.Document) -> dict[str, SeenPlace]:
    model = located.parse(_Model, document)
    switches = {name: switch or _Switch() for name, switch in model.switches.items()}
    parents = {child: name for name, switch in switches.items() for child in switch.switches}
    if problems := [*_switch_problems(switches, parents, document), *_block_problems(model, parents, document)]:
        raise InputError(*problems)
    places: dict[str, SeenPlace] = {}
    for block in model.blocks:
        path = path_to_root(block.switch, parents) if block.switch else ()
        layers: list[_Labelled] = [*(switches[name] for name in reversed(path) if name in switches), block]
        labels = dict(sorted({key: value for layer in layers for key, value in layer.labels.items()}.items()))
        notes = {key: value for layer in layers for key, value in layer.annotations.items()}
        places |= dict.fromkeys(block.nodes, SeenPlace(path, notes.get(_DOMAIN), notes.get(_SUB_DOMAIN), labels))
    return places


def _switch_problems(
    switches: dict[str, _Switch], parents: dict[str, str], document: handwritten.Document
) -> Iterator[str]:
    for name, switch in switches.items():
        if switch.name not in (None, name):
            yield f'{document.where("switches", name, "name")}: switch {name} is also named "{switch.name}"'
        for index, child in enumerate(switch.switches):
            if parents[child] != name:
                where = document.where("switches", name, "switches", index)
                yield f"{where}: switch {child} is under both {name} and {parents[child]}; a model is a tree"
    if cycle := find_cycle({name: switch.switches for name, switch in switches.items()}):
        yield f"{document.where('switches', cycle[0])}: the switches form a cycle: {' -> '.join(cycle)}"
    elif deep := next((name for name in parents if len(path_to_root(name, parents)) > MAX_TIERS), None):
        yield f"{document.where('switches', parents[deep])}: the tree is deeper than the limit of {MAX_TIERS} tiers"


def _block_problems(model: _Model, parents: dict[str, str], document: handwritten.Document) -> Iterator[str]:
    known = model.switches.keys() | parents.keys()
    homes: dict[str, int] = {}
    for index, block in enumerate(model.blocks):
        where = document.where("blocks", index)
        if block.switch and block.switch not in known:
            cause = f'there is no switch "{block.switch}"{suggestion(block.switch, known)}'
            yield f"{document.where('blocks', index, 'switch')}: {cause}"
        if not block.nodes:
            yield f"{where}: this block has no nodes"
        if twice := [node for node in block.nodes if homes.setdefault(node, index) != index]:
            yield f"{where}: the block at {document.where('blocks', homes[twice[0]])} also has {hostlist.brief(twice)}"
        if len(homes) > hostlist.MAX_HOSTS:
            yield f"{where}: there are more hosts than the limit of {hostlist.MAX_HOSTS:,}"
            return
