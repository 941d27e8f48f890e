"""How a checkout differs from the remote's base branch, and whose input files are the newer ones."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from gitopsgen.errors import PublishError
from gitopsgen.model.cluster import Cluster, ClusterPaths
from gitopsgen.publish.checkout import Checkout
from gitopsgen.publish.git.repository import Revision
from gitopsgen.publish.input_files import InputFiles


class Drift:
    def __init__(self, checkout: Checkout, base: Revision) -> None:
        self._git, self._root, self._base = checkout.git(), checkout.root, str(base.commit)
        head = checkout.head().commit
        self._fork = (head and self._git.ask("merge-base", head, self._base)) or head or self._base

    def changed_here(self, paths: Sequence[str]) -> set[str]:
        """Files that were changed here, committed or not, and are not as the base branch has them."""
        changed = self._git.changed(self._fork, None, paths)
        return changed and changed & self._git.changed(self._base, None, paths)

    @contextmanager
    def newest_inputs(self, cluster: Cluster) -> Iterator[Path]:
        """A root for discovery: the work tree, but with the input files that the base branch has changed since.

        A stale scan in a checkout that is behind would undo the lock that came with the new one.
        """
        paths, inputs = cluster.paths, InputFiles(cluster, self._root)
        theirs = {
            path
            for path in inputs.among(self._git.changed(self._fork, self._base, ()))
            if path not in (paths.declaration, paths.lock) and not path.startswith(f"{paths.rendered}/")
        }
        if not theirs and (self._root / paths.folder).is_dir():
            yield self._root
            return
        if both := sorted(theirs & self.changed_here(())):
            raise PublishError(f"{both[0]} was changed both here and on the base branch. Pull, and run again.")
        try:
            with tempfile.TemporaryDirectory() as scratch:
                yield self._overlay(Path(scratch), paths, theirs, inputs.folders_with_links)
        except OSError as error:
            raise PublishError(f"cannot write a temporary file: {error.strerror}. Nothing was changed.") from None

    def _overlay(self, scratch: Path, cluster: ClusterPaths, theirs: set[str], with_links: set[Path]) -> Path:
        root, index = scratch / "fleet", {"GIT_INDEX_FILE": str(scratch / "index")}
        (root / cluster.folder).mkdir(parents=True)
        self._git.run("read-tree", self._base, env=index)
        listed = self._git.run("ls-files", "-z", env=index).split(b"\0")
        present = b"".join(path + b"\0" for path in listed if os.fsdecode(path) in theirs)
        self._git.run("checkout-index", f"--prefix={root}/", "-z", "--stdin", stdin=present, env=index)
        # A link to the work tree's whole folder would still show its deleted files, and its links to older ones.
        for folder in {Path(path).parent for path in theirs} | with_links:
            with suppress(FileExistsError, NotADirectoryError):
                (root / folder).mkdir(parents=True)
        for folder in [Path(parent).relative_to(root) for parent, _, _ in os.walk(root)]:
            for entry in (self._root / folder).iterdir() if (self._root / folder).is_dir() else ():
                path = folder / entry.name
                if path.as_posix() not in theirs and not os.path.lexists(root / path):
                    # The fleet's own links must lead to the newer files too.
                    target = Path(os.path.realpath(entry))
                    is_inner_link = target != entry and target.is_relative_to(self._root)
                    (root / path).symlink_to(root / target.relative_to(self._root) if is_inner_link else entry)
        return root
