"""Pull requests on GitHub, GitHub Enterprise and Gitea, through the part of the API that they share."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from gitopsgen.errors import PublishError
from gitopsgen.http import PASSING_FAULTS, Api, Limits, Response
from gitopsgen.publish.git.address import TOKEN_VARIABLES
from gitopsgen.publish.git.upstream import Upstream

_LONGEST_TITLE = 255
_LONGEST_BODY = 65_536
_PAGE = {"per_page": "100", "limit": "50"}
# Gitea takes in a push from a queue. For a second or two after the first, a repository has no list of pull requests.
_PASSING = PASSING_FAULTS | {404}
# GitHub asks for a minute, and may ban a client that comes back sooner.
_LIMITS = Limits(rate_limit_wait=60)
_ADVICE = {
    401: "The token is wrong or has expired.",
    403: "The token must be allowed to write pull requests; in Actions, the repository's settings must allow it too.",
    404: "Check --api-url, that the token can see this repository, and that it has a commit and takes pull requests.",
}


@dataclass(frozen=True)
class PullRequest:
    number: int
    url: str
    branch: str
    base: str
    title: str
    body: str
    merged: bool
    from_fork: bool


class Forge:
    def __init__(self, api: Api, repository: str) -> None:
        self._api, self._owner, self._path = api, repository.partition("/")[0], f"/repos/{quote(repository)}"

    def exists(self) -> bool:
        """Whether this API is there at all. It may still refuse the token."""
        response = self._api.request("GET", self._path)
        return response.status != 404 and (response.status >= 500 or "json" in response.headers.get("content-type", ""))

    def opened(self) -> list[PullRequest]:
        return list(self._pulls({"state": "open"}))

    def open_from(self, branch: str) -> PullRequest | None:
        return next(self._pulls_from(branch, "open"), None)

    def last_closed_from(self, branch: str, base: str) -> PullRequest | None:
        return next((pull for pull in self._pulls_from(branch, "closed") if pull.base == base), None)

    def create(self, branch: str, base: str, title: str, body: str) -> PullRequest:
        fields = {"head": branch, "base": base, "title": title[:_LONGEST_TITLE], "body": body}
        response = self._api.request("POST", f"{self._path}/pulls", body=fields, passing=_PASSING)
        # Another run, or a try of ours whose answer was lost, may have made it.
        if response.status in (409, 422) and (pull := self.open_from(branch)):
            return pull
        return self._parse(self._json(response), response)

    def describe(self, pull: PullRequest, title: str, body: str) -> None:
        """`title` is "SUBJECT: SUMMARY". What a person has put in front of the subject stays."""
        if (pull.title, pull.body) != (_retitled(pull.title, title), body):
            # Somebody may have made it a draft while we pushed.
            response = self._api.request("GET", f"{self._path}/pulls/{pull.number}")
            now = self._parse(self._json(response), response)
            self._edit(pull, {"title": _retitled(now.title, title), "body": body})

    def close(self, pull: PullRequest, body: str) -> None:
        self._edit(pull, {"state": "closed", "body": body[-_LONGEST_BODY:]})

    def comment_once(self, pull: PullRequest, text: str, mark: str) -> None:
        path = f"{self._path}/issues/{pull.number}/comments"
        if not any(mark in str(comment.get("body")) for comment, _ in self._items(path, {})):
            self._json(self._api.request("POST", path, body={"body": f"{text}\n\n{mark}"}, repeatable=False))

    def _edit(self, pull: PullRequest, fields: Mapping[str, str]) -> None:
        self._json(self._api.request("PATCH", f"{self._path}/pulls/{pull.number}", body=fields))

    def _pulls_from(self, branch: str, state: str) -> Iterator[PullRequest]:
        """Gitea ignores the filter."""
        pulls = self._pulls({"state": state, "head": f"{self._owner}:{branch}"})
        return (pull for pull in pulls if pull.branch == branch)

    def _pulls(self, query: Mapping[str, str]) -> Iterator[PullRequest]:
        """Newest first. Anybody can give a fork's branch the name of ours."""
        pulls = (self._parse(item, page) for item, page in self._items(f"{self._path}/pulls", query))
        return (pull for pull in pulls if not pull.from_fork)

    def _items(self, path: str, query: Mapping[str, str]) -> Iterator[tuple[dict[str, Any], Response]]:
        for page in self._api.pages(path, {**query, **_PAGE}, _PASSING):
            items = self._json(page)
            if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
                raise self._api.failure(page.url, "the reply is not a list of GitHub's or Gitea's. Check --api-url.")
            yield from ((item, page) for item in items)

    def _json(self, response: Response) -> Any:
        return self._api.json(response, _ADVICE.get(response.status, "Run again later."))

    def _parse(self, item: Any, response: Response) -> PullRequest:
        try:
            head, base = item["head"], item["base"]
            return PullRequest(
                int(item["number"]),
                item["html_url"],
                # Once the branch is deleted, Gitea has its name only in the label.
                head["label"] if head["ref"].startswith("refs/pull/") else head["ref"],
                base["ref"],
                item["title"],
                (item["body"] or "").replace("\r\n", "\n").strip(),
                bool(item.get("merged_at")),
                not head["repo"] or head["repo"]["id"] != base["repo"]["id"],
            )
        except (KeyError, TypeError, ValueError, AttributeError):
            raise self._api.failure(response.url, "the reply is not a pull request. Check --api-url.") from None


def _retitled(old: str, new: str) -> str:
    """On Gitea a prefix such as "WIP:" is all that makes a draft, and each site chooses its own prefixes."""
    theirs, subject, _ = old.rpartition("".join(new.partition(": ")[:2]))
    return (f"{theirs}{new}" if subject else f"{old} - {new}")[:_LONGEST_TITLE].strip()


@contextmanager
def open_forge(upstream: Upstream, api_url: str | None) -> Iterator[Forge]:
    address, token = upstream.address, upstream.token
    if not token:
        raise PublishError(f"pull requests need a token for {upstream.name}. Set one of {', '.join(TOKEN_VARIABLES)}.")
    urls = [api_url] if api_url else address.api_urls()
    if not urls:
        raise PublishError(f"the URL of {upstream.name} names no forge. Give the API's address with --api-url.")
    repository = address.repository if address.host else os.environ.get("GITHUB_REPOSITORY", address.repository)
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json"}
    ca_bundle = _ca_bundle(upstream)
    for url in urls:
        with Api(url, PublishError, headers=headers, secrets=[token], ca_bundle=ca_bundle, limits=_LIMITS) as api:
            forge = Forge(api, repository)
            if len(urls) == 1 or forge.exists():
                yield forge
                return
    raise PublishError(f"neither {' nor '.join(urls)} has {repository}. {_ADVICE[404]}")


def _ca_bundle(upstream: Upstream) -> str | None:
    """The one that Git trusts for this server."""
    site = upstream.address.site
    return os.environ.get("GIT_SSL_CAINFO") or (
        site and upstream.repository.ask("config", "--type=path", "--get-urlmatch", "http.sslCAInfo", site)
    )
