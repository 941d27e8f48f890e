"""A fleet on disk: what it holds for each cluster, and writing or committing a cluster's lock and rendered files."""

from pathlib import Path

from gitopsgen.errors import InputError, PublishError
from gitopsgen.model.cluster import Layout
from gitopsgen.model.tree import Files, Tree
from gitopsgen.publish.git import Repository, Revision
from gitopsgen.publish.work_tree import WorkTree

TEMPLATES = "templates"


def generated_files(tree: Tree, paths: Layout) -> dict[str, str]:
    """The lock and everything under rendered/: all that gitopsgen owns of a cluster."""
    lock = tree.read(paths.lock)
    return ({} if lock is None else {paths.lock: lock}) | tree.read_folder(paths.rendered)


def fleet_templates(tree: Tree) -> dict[str, str]:
    return {path.removeprefix(f"{TEMPLATES}/"): text for path, text in tree.read_folder(TEMPLATES).items()}


class Checkout:
    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise InputError(f"{root}: there is no such folder")
        self.work = WorkTree(root)
        self.root = self.work.root
        self.repository = Repository.at(self.root)

    @classmethod
    def around(cls, folder: Path) -> "Checkout":
        repository = Repository.around(folder.resolve())
        return cls(repository.root if repository else folder)

    def git(self) -> Repository:
        if self.repository is None:
            raise PublishError(f"{self.root} is not the top of a Git repository. Run `git init` there, or set --repo.")
        return self.repository

    def head(self) -> Revision:
        """With no repository or no commit yet, it has no files."""
        repository = self.repository
        return Revision(repository or Repository(self.root), repository.resolve("HEAD") if repository else None)

    def read_lock(self, paths: Layout) -> str | None:
        """None only for a cluster that never had one."""
        text = self.work.read(paths.lock)
        if text is None and (self.work.read_folder(paths.rendered) or self.head().read(paths.lock) is not None):
            raise InputError(
                f"{paths.lock}: the lock is missing, and it cannot be made again: it holds the approved names and "
                f"places. Restore it: `git checkout HEAD -- {paths.lock}`, or from the last commit that "
                f"`git log -- {paths.lock}` shows to have it. To start afresh instead, also delete {paths.rendered} "
                "and commit that."
            )
        return text

    def write(self, paths: Layout, files: Files) -> None:
        if changes := changes_between(generated_files(self.work, paths), files):
            self.work.write(changes)

    def commit(self, paths: Layout, files: Files, message: str) -> str | None:
        """Commits the cluster's generated files, and nothing else. No change, no commit."""
        repository, head, owned = self.git(), self.head(), (paths.lock, paths.rendered)
        changes = changes_between(generated_files(head, paths), files)
        if not changes:
            # A hand edit, or a run that was killed, can leave the work tree or the index behind the branch.
            self.write(paths, files)
            repository.refresh_index(str(head.commit), owned)
            return None
        commit = repository.build_commit(head.commit, changes, message)
        with self.work.replacing(changes_between(generated_files(self.work, paths), files)):
            repository.advance(head.commit, commit, owned)
        return commit


def changes_between(old: Files, new: Files) -> dict[str, str | None]:
    """Removals go first, to clear the way. `new` starts with the lock, so rendered files are never there without it."""
    removed: dict[str, str | None] = dict.fromkeys(path for path in old if path not in new)
    return removed | {path: text for path, text in new.items() if old.get(path) != text}
