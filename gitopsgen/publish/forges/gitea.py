"""Gitea follows GitHub's API, but for these differences."""

from typing import Any

from gitopsgen.publish.forges.github import GitHub


class Gitea(GitHub):
    PAGE_SIZE = GitHub.PAGE_SIZE | {"limit": "50"}
    # It takes in a push from a queue. For a second or two after the first, a repository has no list of pull requests.
    RETRY_STATUSES = GitHub.RETRY_STATUSES | {404}

    def _label_key(self, label: Any) -> str | int:
        """This client also meets GitHub, whose labels alone have a `node_id`."""
        return super()._label_key(label) if "node_id" in label else int(label["id"])

    def _issue_filter(self, label: str) -> dict[str, str]:
        """Two jobs at once can each make the label. Gitea's filter would then find only the issues that have both."""
        return {"type": "issues", **({"labels": label} if len(self._labels(label)) < 2 else {})}

    def _branch(self, head: Any) -> str:
        """Once the branch is deleted, its name is only in the label."""
        return str(head["label"] if head["ref"].startswith("refs/pull/") else head["ref"])
