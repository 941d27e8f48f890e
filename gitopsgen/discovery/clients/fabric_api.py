"""What the APIs of fabric managers share: Basic credentials, and lists that are paged by position."""

import json
from base64 import b64encode
from collections.abc import Callable
from typing import Any

from gitopsgen.discovery.clients.service import Page, Rows, paged, secret


def basic_credentials(username_variable: str, password_variable: str) -> tuple[dict[str, str], list[str]]:
    """The header, and the secrets to blank."""
    username, password = secret(username_variable), secret(password_variable)
    encoded = b64encode(f"{username}:{password}".encode(errors="surrogateescape")).decode()
    return {"Authorization": f"Basic {encoded}"}, [encoded, password]


def until_empty(fetch: Callable[[list[Page]], tuple[Page, bool]], call: str) -> list[Page]:
    """`fetch` gets the pages so far, and gives the next and whether more may follow.

    A short page is not the end, since a server may cap the size that we ask for.
    """
    pages: list[Page] = []

    def following(_: str | None) -> Rows[Page]:
        page, may_go_on = fetch(pages)
        pages.append(page)
        # There is no token, so the content stands in for one: a server that ignores the position repeats it.
        return [page], json.dumps(page.body) if may_go_on and page.body else None

    return paged(following, call)


def has_field(page: Page, *names: str) -> bool:
    """Tells saved lists apart, so that `file` takes them in any order."""
    rows: list[Any] = page.body if isinstance(page.body, list) else []
    return any(isinstance(row, dict) and not row.keys().isdisjoint(names) for row in rows)
