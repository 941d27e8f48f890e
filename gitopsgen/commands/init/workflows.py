"""A fleet's GitHub Actions workflows. Run as a module, it writes those of gitopsgen's own repository."""

from pathlib import Path

from gitopsgen.commands.init.pin import PIN
from gitopsgen.outputs.templates import Templates
from gitopsgen.publish.work_tree import WorkTree


def workflow_files(templates: Templates, *, pinned: bool = True) -> dict[str, str]:
    """Unpinned, they install the checkout itself."""
    return {
        f".github/workflows/topology-{name}.yaml": templates.render(
            f"github/{name}.yaml.j2", pin=PIN if pinned else None, actions=_expression
        )
        for name in ("reconcile", "check")
    }


def _expression(text: str) -> str:
    """Actions and Jinja use the same braces."""
    return "${{ " + text + " }}"


if __name__ == "__main__":
    WorkTree(Path.cwd()).write(workflow_files(Templates({}), pinned=False))
