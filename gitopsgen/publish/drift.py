"""How a checkout differs from the remote's base branch, and whose input files are the newer ones."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from gitopsgen.errors import PublishError
from gitopsgen.model.cluster import Layout
from gitopsgen.publish.checkout import Checkout
from gitopsgen.publish.git import Revision


class Drift:
    def __init__(self, checkout: Checkout, base: Revision) -> None:
        self._git, self._root, self._base = checkout.git(), checkout.root, str(base.commit)
        head = checkout.head().commit
        self._fork = (head and self._git.ask("merge-base", head, self._base)) or head or self._base

    def ours(self, paths: Sequence[str]) -> set[str]:
        """Files that were changed here, committed or not, and are not as the base branch has them."""
        changed = self._git.changed(self._fork, None, paths)
        return changed and changed & self._git.changed(self._base, None, paths)

    @contextmanager
    def newest_inputs(self, cluster: Layout, paths: Sequence[str]) -> Iterator[Path]:
        """A root for discovery: the work tree, but with the input files that the base branch has changed since.

        A stale scan in a checkout that is behind would undo the lock that came with the new one.
        """
        theirs = {
            path
            for path in self._git.changed(self._fork, self._base, paths)
            if path not in (cluster.declaration, cluster.lock) and not path.startswith(f"{cluster.rendered}/")
        }
        if not theirs and (self._root / cluster.folder).is_dir():
            yield self._root
            return
        if both := sorted(theirs & self.ours(paths)):
            raise PublishError(f"{both[0]} was changed both here and on the base branch. Pull, and run again.")
        try:
            with tempfile.TemporaryDirectory() as scratch:
                yield self._overlay(Path(scratch), cluster, theirs)
        except OSError as error:
            raise PublishError(f"cannot write a temporary file: {error.strerror}. Nothing was changed.") from None

    def _overlay(self, scratch: Path, cluster: Layout, theirs: set[str]) -> Path:
        root, index = scratch / "fleet", {"GIT_INDEX_FILE": str(scratch / "index")}
        (root / cluster.folder).mkdir(parents=True)
        self._git.run("read-tree", self._base, env=index)
        present = self._git.run("ls-files", "-z", "--", *theirs, env=index) if theirs else b""
        self._git.run("checkout-index", f"--prefix={root}/", "-z", "--stdin", stdin=present, env=index)
        for folder in [Path(parent).relative_to(root) for parent, _, _ in os.walk(root)]:
            for entry in (self._root / folder).iterdir() if (self._root / folder).is_dir() else ():
                path = folder / entry.name
                if path.as_posix() not in theirs and not os.path.lexists(root / path):
                    (root / path).symlink_to(entry)
        return root
