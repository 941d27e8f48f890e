"""A fleet's CI files. Run as a module, it writes those of gitopsgen's own repository."""

from pathlib import Path

from gitopsgen.commands.init.gitlab_ci import PIPELINE, gitlab_files
from gitopsgen.commands.init.pin import PIN
from gitopsgen.errors import InputError
from gitopsgen.formats.git_url import GitUrl
from gitopsgen.model.fleet_folder import AT_ROOT, FleetFolder
from gitopsgen.outputs.templates import Templates
from gitopsgen.publish.work_tree import WorkTree

_GITHUB, _GITEA = ".github/workflows", ".gitea/workflows"
_MAY_BE_GITLAB = (
    "For CI: The workflows are for GitHub and Gitea. If this repository is on GitLab, delete them and the new "
    "declaration, and run this again with --forge gitlab."
)


def likely_forge(url: str | None, root: WorkTree) -> str | None:
    """By the repository's URL, or else by the CI files that it has. None if they do not tell."""
    host = GitUrl.parse(url or "").host
    if "gitlab" in host:
        return "gitlab"
    # Where Gitea finds its own folder, it does not look in GitHub's.
    if root.entries(_GITEA):
        return "gitea"
    if "github" in host or host.endswith(".ghe.com"):
        return "github"
    if PIPELINE in root.entries(""):
        return "gitlab"
    return "github" if root.entries(_GITHUB) or "gitea" in host or not host else None


def ci_files(
    templates: Templates, root: WorkTree, folder: FleetFolder, forge: str | None
) -> tuple[dict[str, str], list[str]]:
    """The files to write, by path from the `root` of the repository, and what is left for the user to do."""
    if forge == "gitlab":
        files, others = gitlab_files(templates, root, folder)
    else:
        files = workflow_files(templates, folder, _GITEA if forge == "gitea" else _GITHUB)
        others = [] if forge else [_MAY_BE_GITLAB]
    steps = [
        f"{folder.from_top(path)} exists, and was left as it is. Add this to it, or save it beside that file:\n\n{text}"
        for path, text in files.items()
        if root.read(path) not in (None, text)
    ]
    return files, steps + others


def workflow_files(
    templates: Templates, folder: FleetFolder = AT_ROOT, workflows: str = _GITHUB, *, pinned: bool = True
) -> dict[str, str]:
    """Unpinned, they install the checkout itself."""
    if "${{" in folder.path:
        raise InputError(f"{folder.path}: a workflow would read this name as an expression. Choose another folder.")
    values = {"pin": PIN if pinned else None, "actions": _expression, "fleet": folder}
    return {
        f"{workflows}/topology-{name}{folder.suffix}.yaml": templates.render(f"github/{name}.yaml.j2", **values)
        for name in ("reconcile", "check")
    }


def installs_pin_as_written(root: WorkTree, folder: FleetFolder) -> bool:
    """The first release's workflow does. Today's gives each cluster's job the extras of its sources."""
    workflow = root.read(f"{_GITHUB}/topology-reconcile{folder.suffix}.yaml")
    return workflow is not None and "TOPOLOGY_EXTRAS" not in workflow


def _expression(text: str) -> str:
    """Actions and Jinja use the same braces."""
    return "${{ " + text + " }}"


if __name__ == "__main__":
    WorkTree(Path.cwd()).write(workflow_files(Templates({}), pinned=False))
