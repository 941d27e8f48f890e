"""What a remote's URL says about its forge, and which token belongs there."""

import os
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from gitopsgen.errors import PublishError

TOKEN_VARIABLES = ("GITOPSGEN_TOKEN", "GITHUB_TOKEN", "GH_TOKEN", "GITEA_TOKEN")
_GITHUB = ("github.com", "www.github.com", "ssh.github.com")
_SCP_FORM = re.compile(r"(?:[^@/]+@)?(\[[^\]/]+\]|[^:/]+):(?!//)(.*)")


@dataclass(frozen=True)
class Address:
    """It holds no user name or password. A remote on disk has no host."""

    host: str | None
    site: str | None
    """The forge's web address, with the folder that Gitea may be served under."""
    repository: str
    """OWNER/NAME"""
    http_url: str | None = None
    """Only if Git itself speaks HTTP to it."""

    @classmethod
    def parse(cls, url: str) -> "Address":
        if short := _SCP_FORM.fullmatch(url):
            url = f"ssh://{short[1]}/{short[2]}"
        try:
            parts = urlsplit(url)
        except ValueError:
            raise PublishError("the remote's URL is not valid. Check `git remote -v`.") from None
        steps = parts.path.strip("/").removesuffix(".git").strip("/").split("/")
        host, repository = parts.hostname, "/".join(steps[-2:])
        if not host:
            return cls(None, None, repository)
        if parts.scheme not in ("http", "https"):
            return cls(host, f"https://[{host}]" if ":" in host else f"https://{host}", repository)
        origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        return cls(host, "/".join([origin, *steps[:-2]]), repository, origin + parts.path)

    @property
    def is_foreign_to_actions(self) -> bool:
        """In a workflow that runs on another forge than this one."""
        server = os.environ.get("GITHUB_SERVER_URL")
        host = "github.com" if self.host in _GITHUB else self.host
        return bool(server and host and urlsplit(server).hostname != host)

    def api_urls(self) -> list[str]:
        """Two where the URL cannot tell Gitea from GitHub Enterprise Server."""
        if (url := os.environ.get("GITHUB_API_URL")) and not self.is_foreign_to_actions:
            return [url]
        if self.host in _GITHUB:
            return ["https://api.github.com"]
        if self.host and self.host.endswith(".ghe.com"):
            return [f"https://api.{self.host}"]
        return [f"{self.site}/api/v1", f"{self.site}/api/v3"] if self.site else []

    def token(self, variable: str | None) -> str | None:
        """A variable that plainly belongs to another forge is passed over, unless it is asked for by name."""
        foreign = {"GITEA_TOKEN"} if self.host in _GITHUB else set()
        foreign |= {"GITHUB_TOKEN"} if self.is_foreign_to_actions else set()
        for name in [variable] if variable else [name for name in TOKEN_VARIABLES if name not in foreign]:
            if token := os.environ.get(name, "").strip():
                if not re.fullmatch(r"[!-~]+", token):
                    raise PublishError(f"{name} has a space, a line break or a character that no token has")
                return token
        if variable:
            # Not repeated, since people give the token itself by mistake.
            raise PublishError("the variable that --token-env names is not set, or empty. Give its name, without $.")
        return None
