"""Pull requests and issues on GitHub and GitHub Enterprise, through their REST API."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote

from gitopsgen.errors import PublishError
from gitopsgen.network.http import TEMPORARY_FAULTS, Api, Limits, Response
from gitopsgen.publish.forges import Issue, PullRequest

_LONGEST_TITLE = 255
_LONGEST_BODY = 65_536
# GitHub asks for a minute, and may ban a client that comes back sooner.
_LIMITS = Limits(rate_limit_wait=60)
_ADVICE = {
    401: "The token is wrong or has expired.",
    403: "The token must be allowed to write pull requests; in Actions, the repository's settings must allow it too.",
    404: "Check --api-url, that the token can see this repository, and that it has a commit and takes pull requests.",
}
_ISSUE_ADVICE = _ADVICE | {
    403: "The token must be allowed to write issues; in Actions, the job needs the permission `issues: write`.",
    404: "Check --api-url, and that the token can see this repository and its issues.",
}
_LABEL_COLOUR = "d93f0b"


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

    def takes_issues(self) -> bool:
        repository = self._json(self._api.request("GET", self._path), _ISSUE_ADVICE)
        # Gitea has issues "on" also where it only links to another tracker.
        return bool(
            isinstance(repository, dict) and repository.get("has_issues") and not repository.get("external_tracker")
        )

    def list_issues(self, label: str) -> list[Issue]:
        items = self._items(f"{self._path}/issues", {"state": "all", **self._issue_filter(label)}, _ISSUE_ADVICE)
        parsed = (self._parse_issue(item, page) for item, page in items if not item.get("pull_request"))
        return [issue for issue, labels in parsed if label in labels]

    def create_issue(self, label: str, title: str, body: str) -> Issue:
        # A label that the token may not set is dropped in silence. Writing the label itself takes the same right.
        path, known = f"{self._path}/labels", self._labels(label)
        if known:
            response = self._api.request("PATCH", f"{path}/{self._label_key(known[0])}", body={"name": label})
        else:
            response = self._api.request("POST", path, body={"name": label, "color": _LABEL_COLOUR}, repeatable=False)
        # Another cluster's job may have made it meanwhile.
        made = self._labels(label) if response.status == 422 else []
        key = self._label_key(made[0] if made else self._json(response, _ISSUE_ADVICE))
        fields = {"title": title[:_LONGEST_TITLE], "body": body, "labels": [key]}
        response = self._api.request("POST", f"{self._path}/issues", body=fields, repeatable=False)
        return self._parse_issue(self._json(response, _ISSUE_ADVICE), response)[0]

    def update_issue(self, issue: Issue, body: str, *, is_open: bool) -> None:
        # The state is sent only to change it, since somebody may have closed the issue since it was read.
        fields = {"body": body} | ({} if is_open == issue.is_open else {"state": "open" if is_open else "closed"})
        self._json(self._api.request("PATCH", f"{self._path}/issues/{issue.number}", body=fields), _ISSUE_ADVICE)

    def comment_once(self, subject: PullRequest | Issue, text: str, mark: str) -> None:
        path = f"{self._path}/issues/{subject.number}/comments"
        advice = _ISSUE_ADVICE if isinstance(subject, Issue) else _ADVICE
        if not any(mark in str(comment.get("body")) for comment, _ in self._items(path, {}, advice)):
            self._json(self._api.request("POST", path, body={"body": f"{text}\n\n{mark}"}, repeatable=False), advice)

    def _labels(self, name: str) -> list[dict[str, Any]]:
        labels = self._items(f"{self._path}/labels", {}, _ISSUE_ADVICE)
        return [label for label, _ in labels if label.get("name") == name]

    def _label_key(self, label: Any) -> str | int:
        """What the API takes to name a label."""
        return str(label["name"])

    def _issue_filter(self, label: str) -> dict[str, str]:
        return {"labels": label}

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

    def _items(
        self, path: str, query: Mapping[str, str], advice: Mapping[int, str] = _ADVICE
    ) -> Iterator[tuple[dict[str, Any], Response]]:
        for page in self._api.pages(path, {**query, **self.PAGE_SIZE}, self.RETRY_STATUSES):
            items = self._json(page, advice)
            if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
                raise self._api.failure(page.url, "the reply is not a list of GitHub's or Gitea's. Check --api-url.")
            yield from ((item, page) for item in items)

    def _json(self, response: Response, advice: Mapping[int, str] = _ADVICE) -> Any:
        return self._api.json(response, advice.get(response.status, "Run again later."))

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
                body=_body(item),
                merged=bool(item.get("merged_at")),
                head_ref=f"refs/pull/{number}/head",
            )
            return pull, not head["repo"] or head["repo"]["id"] != base["repo"]["id"]
        except (KeyError, TypeError, ValueError, AttributeError):
            raise self._api.failure(response.url, "the reply is not a pull request. Check --api-url.") from None

    def _parse_issue(self, item: Any, response: Response) -> tuple[Issue, list[str]]:
        """Also returns its labels."""
        try:
            issue = Issue(int(item["number"]), item["html_url"], item["title"], _body(item), item["state"] == "open")
            return issue, [label["name"] for label in item["labels"] or ()]
        except (KeyError, TypeError, ValueError, AttributeError):
            raise self._api.failure(response.url, "the reply is not an issue. Check --api-url.") from None

    def _branch(self, head: Any) -> str:
        return str(head["ref"])


def _body(item: Any) -> str:
    """A browser saves an edit with CRLF."""
    return str(item["body"] or "").replace("\r\n", "\n").strip()


def _retitled(old: str, new: str) -> str:
    """On Gitea a prefix such as "WIP:" is all that makes a draft, and each site chooses its own prefixes."""
    theirs, subject, _ = old.rpartition("".join(new.partition(": ")[:2]))
    return (f"{theirs}{new}" if subject else f"{old} - {new}")[:_LONGEST_TITLE].strip()
