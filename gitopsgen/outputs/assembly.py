"""Merges the outputs' parts into files, and derives the Applications from the folders that result."""

from collections import defaultdict
from collections.abc import Sequence

from gitopsgen.model.mermaid import tree_diagram
from gitopsgen.outputs.argocd import applications
from gitopsgen.outputs.context import RenderContext
from gitopsgen.outputs.node_labels import node_manifests
from gitopsgen.outputs.parts import File, Manifest, NodePatch, Part
from gitopsgen.outputs.stack import stack_files

_HEADER = "# Written by gitopsgen. Edit cluster.yaml instead.\n"
_EMPTY = "# This shard has no objects. It stays, so that Argo CD prunes the last ones.\n"


def assemble(parts: Sequence[Part], context: RenderContext) -> dict[str, str]:
    outputs = context.cluster.spec.outputs
    files = [part for part in parts if isinstance(part, File)]
    manifests = [part for part in parts if isinstance(part, Manifest)]
    if outputs.writes_nodes:
        manifests += node_manifests((part for part in parts if isinstance(part, NodePatch)), context)

    folders: dict[tuple[str, str], bool] = {}
    for output, number, file, text in manifests:
        shard = f"{number:03}" if isinstance(number, int) else number
        folders[output, shard] = folders.get((output, shard), False) or bool(text)
        if text:
            files.append(File(f"manifests/{output}/{shard}/{file}.yaml", text))
    files += [File(f"manifests/{'/'.join(folder)}/empty.yaml", _EMPTY) for folder, used in folders.items() if not used]
    if outputs.argocd:
        files += applications(outputs.argocd, folders, context)
        if context.stack:
            files += stack_files(context.stack, outputs.argocd, {file.path for file in files}, context)
    values = {"cluster": context.cluster.name, "topology": context.topology, "picture": tree_diagram(context.topology)}
    readme = context.templates.render("readme/README.md.j2", **values)
    files.append(File("README.md", readme))

    texts = defaultdict(list)
    for path, text in files:
        texts[path].append(text)
    return {
        path: (_HEADER if path.endswith((".yaml", ".conf")) else "") + "".join(texts[path]) for path in sorted(texts)
    }
