"""Pull requests on GitHub and GitHub Enterprise, through their REST API."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote

from gitopsgen.errors import PublishError
from gitopsgen.network.http import TEMPORARY_FAULTS, Api, Limits, Response
from gitopsgen.publish.forges import PullRequest

_LONGEST_TITLE = 255
_LONGEST_BODY = 65_536
# GitHub asks for a minute, and may ban a client that comes back sooner.
_LIMITS = Limits(rate_limit_wait=60)
_ADVICE = {
    401: "The token is wrong or has expired.",
    403: "The token must be allowed to write pull requests; in Actions, the repository's settings must allow it too.",
    404: "Check --api-url, that the token can see this repository, and that it has a commit and takes pull requests.",
}


class GitHub:
    API_URL = re.compile(r"^https://api\.(github|[\w-]+\.ghe)\.com/?$|/api/v3/?$")
    PAGE_SIZE = {"per_page": "100"}
    RETRY_STATUSES = TEMPORARY_FAULTS

    def __init__(self, api_url: str, repository: str, token: str, ca_bundle: str | None) -> None:
        headers = {"Authorization": f"Bearer {token}", "Accept": "application/json"}
        self._api = Api(api_url, PublishError, headers=headers, secrets=[token], ca_bundle=ca_bundle, limits=_LIMITS)
        self._owner, self._path = repository.partition("/")[0], f"/repos/{quote(repository)}"

    def close(self) -> None:
        self._api.close()

    def exists(self) -> bool:
        response = self._api.request("GET", self._path)
        return response.status != 404 and (response.status >= 500 or "json" in response.headers.get("content-type", ""))

    def list_pull_requests(self) -> list[PullRequest]:
        return list(self._pulls({"state": "open"}))

    def find_pull_request(self, branch: str) -> PullRequest | None:
        return next(self._pulls_from(branch, "open"), None)

    def last_closed_pull_request(self, branch: str, base: str) -> PullRequest | None:
        return next((pull for pull in self._pulls_from(branch, "closed") if pull.base == base), None)

    def create_pull_request(self, branch: str, base: str, title: str, body: str) -> PullRequest:
        fields = {"head": branch, "base": base, "title": title[:_LONGEST_TITLE], "body": body}
        response = self._api.request("POST", f"{self._path}/pulls", body=fields, retry_on=self.RETRY_STATUSES)
        # Another run, or a try of ours whose answer was lost, may have made it.
        if response.status in (409, 422) and (pull := self.find_pull_request(branch)):
            return pull
        return self._parse(self._json(response), response)[0]

    def update_pull_request(self, pull: PullRequest, title: str, body: str) -> None:
        if (pull.title, pull.body) != (_retitled(pull.title, title), body):
            # Somebody may have made it a draft while we pushed.
            response = self._api.request("GET", f"{self._path}/pulls/{pull.number}")
            now, _ = self._parse(self._json(response), response)
            self._edit(pull, {"title": _retitled(now.title, title), "body": body})

    def close_pull_request(self, pull: PullRequest, body: str) -> None:
        self._edit(pull, {"state": "closed", "body": body[-_LONGEST_BODY:]})

    def comment_once(self, pull: PullRequest, text: str, mark: str) -> None:
        path = f"{self._path}/issues/{pull.number}/comments"
        if not any(mark in str(comment.get("body")) for comment, _ in self._items(path, {})):
            self._json(self._api.request("POST", path, body={"body": f"{text}\n\n{mark}"}, repeatable=False))

    def _edit(self, pull: PullRequest, fields: Mapping[str, str]) -> None:
        self._json(self._api.request("PATCH", f"{self._path}/pulls/{pull.number}", body=fields))

    def _pulls_from(self, branch: str, state: str) -> Iterator[PullRequest]:
        """The branch is checked here too, since Gitea ignores the filter."""
        pulls = self._pulls({"state": state, "head": f"{self._owner}:{branch}"})
        return (pull for pull in pulls if pull.branch == branch)

    def _pulls(self, query: Mapping[str, str]) -> Iterator[PullRequest]:
        """The newest comes first."""
        for item, page in self._items(f"{self._path}/pulls", query):
            pull, is_from_fork = self._parse(item, page)
            if not is_from_fork:
                yield pull

    def _items(self, path: str, query: Mapping[str, str]) -> Iterator[tuple[dict[str, Any], Response]]:
        for page in self._api.pages(path, {**query, **self.PAGE_SIZE}, self.RETRY_STATUSES):
            items = self._json(page)
            if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
                raise self._api.failure(page.url, "the reply is not a list of GitHub's or Gitea's. Check --api-url.")
            yield from ((item, page) for item in items)

    def _json(self, response: Response) -> Any:
        return self._api.json(response, _ADVICE.get(response.status, "Run again later."))

    def _parse(self, item: Any, response: Response) -> tuple[PullRequest, bool]:
        """Also returns whether it comes from a fork."""
        try:
            head, base, number = item["head"], item["base"], int(item["number"])
            pull = PullRequest(
                number=number,
                url=item["html_url"],
                branch=self._branch(head),
                base=base["ref"],
                title=item["title"],
                body=(item["body"] or "").replace("\r\n", "\n").strip(),
                merged=bool(item.get("merged_at")),
                head_ref=f"refs/pull/{number}/head",
            )
            return pull, not head["repo"] or head["repo"]["id"] != base["repo"]["id"]
        except (KeyError, TypeError, ValueError, AttributeError):
            raise self._api.failure(response.url, "the reply is not a pull request. Check --api-url.") from None

    def _branch(self, head: Any) -> str:
        return str(head["ref"])


def _retitled(old: str, new: str) -> str:
    """On Gitea a prefix such as "WIP:" is all that makes a draft, and each site chooses its own prefixes."""
    theirs, subject, _ = old.rpartition("".join(new.partition(": ")[:2]))
    return (f"{theirs}{new}" if subject else f"{old} - {new}")[:_LONGEST_TITLE].strip()
