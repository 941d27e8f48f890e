"""The commits that people name on the command line. `flag` is the option that named one, if any did."""

from gitopsgen.errors import InputError
from gitopsgen.publish.git.repository import Repository

SHALLOW = "This clone is shallow: run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`."


def find_commit(repository: Repository, revision: str, flag: str = "") -> str:
    if commit := repository.resolve(revision):
        return commit
    advice = "Name a commit, branch or tag, and `git fetch` it first if it is a remote's."
    raise _refusal(repository, flag, f'this repository has no revision "{revision}"', advice)


def merge_base(repository: Repository, one: str, other: str | None, advice: str, flag: str = "") -> str:
    """`other` is None on a branch that has no commit yet."""
    if other and (base := repository.ask("merge-base", one, other)):
        return base
    raise _refusal(repository, flag, "the two revisions have no commit in common", advice)


def is_shallow(repository: Repository) -> bool:
    return repository.ask("rev-parse", "--is-shallow-repository") == "true"


def _refusal(repository: Repository, flag: str, cause: str, advice: str) -> InputError:
    return InputError(f"{flag and f'{flag}: '}{cause}. {SHALLOW if is_shallow(repository) else advice}")
