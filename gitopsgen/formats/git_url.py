"""The URL of a Git repository. A password or token in it is dropped on reading, so a GitUrl is safe to print."""

import re
from typing import NamedTuple

_LONG_FORM = re.compile(r"(?P<scheme>[\w+.-]+)://((?P<user>[^/]*)@)?(?P<server>[^/]*)(?P<path>.*)", re.DOTALL)
_SHORT_FORM = re.compile(r"((?P<user>[^@/]+)@)?(?P<server>\[[^\]/]+\]|[^:/]+):(?P<path>.*)", re.DOTALL)


class GitUrl(NamedTuple):
    scheme: str
    """It is empty for a plain path."""
    user: str
    """Only SSH keeps it, since over HTTP the user name is often a token."""
    server: str
    """The host and any port, as written."""
    path: str
    is_short: bool = False
    """Whether it is written as for scp: git@HOST:PATH."""

    @classmethod
    def parse(cls, text: str) -> "GitUrl":
        """As in Git, whatever has neither form is a path."""
        long = _LONG_FORM.fullmatch(text)
        if not (match := long or _SHORT_FORM.fullmatch(text)):
            return cls("", "", "", text)
        scheme = long["scheme"] if long else "ssh"
        user = (match["user"] or "").partition(":")[0] if scheme == "ssh" else ""
        return cls(scheme, user, match["server"], match["path"], is_short=not long)

    def __str__(self) -> str:
        login = f"{self.user}@{self.server}" if self.user else self.server
        if self.is_short:
            return f"{login}:{self.path}"
        return f"{self.scheme}://{login}{self.path}" if self.scheme else self.path

    @property
    def host(self) -> str:
        return re.sub(r":\d*$", "", self.server).lower()

    def long_form(self) -> "GitUrl":
        return self._replace(path="/" + self.path.removeprefix("/"), is_short=False) if self.is_short else self


def is_repo_url(text: str) -> bool:
    """Whether Argo CD can use it, and it holds no credentials."""
    url = GitUrl.parse(text)
    if url.is_short and not re.fullmatch(r"[\w.-]+@[\w.-]+:.+", text):
        return False
    is_plain = re.fullmatch(r"[\w.-]*/[^@\s]+", f"{url.user}/{url.server}{url.path}") is not None
    return is_plain and str(url) == text and url.scheme in ("http", "https", "ssh", "file")
