"""What a remote's URL says about its forge, and which token belongs there."""

import os
import re
from dataclasses import dataclass

from gitopsgen.errors import PublishError
from gitopsgen.formats.git_url import GitUrl

TOKEN_VARIABLES = ("GITOPSGEN_TOKEN", "GITHUB_TOKEN", "GH_TOKEN", "GITEA_TOKEN")
_GITHUB = ("github.com", "www.github.com", "ssh.github.com")


@dataclass(frozen=True)
class Address:
    """It holds no user name or password. A remote on disk has no host."""

    host: str | None
    site: str | None
    """The forge's web address, with the folder that Gitea may be served under."""
    repository: str
    """OWNER/NAME"""
    http_url: str | None = None
    """The remote's URL, if Git itself speaks HTTP to it."""

    @classmethod
    def parse(cls, url: str) -> "Address":
        remote = GitUrl.parse(url).long_form()
        steps = remote.path.strip("/").removesuffix(".git").strip("/").split("/")
        repository = "/".join(steps[-2:])
        if not remote.host:
            return cls(None, None, repository)
        if remote.scheme not in ("http", "https"):
            return cls(remote.host, f"https://{remote.host}", repository)
        site = "/".join([f"{remote.scheme}://{remote.server}", *steps[:-2]])
        return cls(remote.host, site, repository, str(remote))

    @property
    def _runs_on_another_forge(self) -> bool:
        """Whether this is a workflow whose own API and token belong to another forge."""
        server = os.environ.get("GITHUB_SERVER_URL")
        host = "github.com" if self.host in _GITHUB else self.host
        return bool(server and host and GitUrl.parse(server).host != host)

    def api_urls(self) -> list[str]:
        """There are two to try where the URL cannot tell Gitea from GitHub Enterprise Server."""
        if (url := os.environ.get("GITHUB_API_URL")) and not self._runs_on_another_forge:
            return [url]
        if self.host in _GITHUB:
            return ["https://api.github.com"]
        if self.host and self.host.endswith(".ghe.com"):
            return [f"https://api.{self.host}"]
        return [f"{self.site}/api/v1", f"{self.site}/api/v3"] if self.site else []

    def token(self, variable: str | None) -> str | None:
        """A variable that plainly belongs to another forge is passed over, unless it is asked for by name."""
        foreign = {"GITEA_TOKEN"} if self.host in _GITHUB else set()
        foreign |= {"GITHUB_TOKEN"} if self._runs_on_another_forge else set()
        for name in [variable] if variable else [name for name in TOKEN_VARIABLES if name not in foreign]:
            if token := os.environ.get(name, "").strip():
                if not re.fullmatch(r"[!-~]+", token):
                    raise PublishError(f"{name} has a space, a line break or a character that no token has")
                return token
        if variable:
            # The name is not repeated, since people give the token itself by mistake.
            raise PublishError("the variable that --token-env names is not set, or empty. Give its name, without $.")
        return None
