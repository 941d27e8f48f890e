"""What every source that calls a service shares: secrets, the connection, paging, saved replies and their parsing."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from gitopsgen.discovery.clients.saved_json import load_saved
from gitopsgen.discovery.context import Context, Reply
from gitopsgen.errors import DiscoveryError
from gitopsgen.formats.text import one_line
from gitopsgen.formats.yaml.located import dotted
from gitopsgen.model.spec.inputs import FileInput
from gitopsgen.model.spec.sources.service import ServiceOptions

if TYPE_CHECKING:
    from httpx import Request

    from gitopsgen.network.http import Api, Response

Shape = TypeVar("Shape")
Rows = tuple[Sequence[Shape], str | None]
"""What one page of a list holds, and the token for the next page."""

MOST_PAGES = 10_000

_LIKELY_CAUSES = {
    401: "The credentials are wrong or have expired.",
    403: "The credentials lack a permission, or have expired.",
    404: "Check the URL and the ids in the declaration; a missing permission can look like this too.",
}


class Page(NamedTuple):
    """One JSON reply. `name` is the call or the file, for messages."""

    name: str
    body: Any


class ReplyModel(BaseModel):
    """Part of a reply. It names only the fields that we use, and takes an id that comes as a number."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True, frozen=True, defer_build=True)


class Service:
    def __init__(self, api: "Api", permission: str) -> None:
        self.api = api
        self._permission = permission

    def get(self, path: str, query: Mapping[str, str] | None = None) -> Page:
        return self.call("GET", path, query)

    def call(self, method: str, path: str, query: Mapping[str, str] | None = None, body: object = None) -> Page:
        return self.page(self.api.request(method, path, query=query, body=body))

    def rows(self, path: str, query: dict[str, str], key: str, read: Callable[[Page], Rows[Shape]]) -> list[Shape]:
        """A whole list. The token for a later page goes into the query as `key`."""
        return paged(lambda token: read(self.get(path, query | ({key: token} if token else {}))), path)

    def page(self, response: "Response") -> Page:
        advice = likely_cause(response.status, self._permission)
        return Page(response.url.partition("?")[0], self.api.json(response, advice))


@contextmanager
def connect(
    options: ServiceOptions,
    context: Context,
    url: str | None,
    *,
    bearer: str = "",
    headers: Mapping[str, str] | None = None,
    secrets: Iterable[str] = (),
    sign: "Callable[[Request], Request] | None" = None,
    permission: str = "",
) -> Iterator[Service]:
    """Messages hide `bearer` and `secrets`. `permission` is what the vendor calls the right that we need."""
    from gitopsgen.network.http import Api, Limits

    with Api(
        url or "",
        DiscoveryError,
        headers={"Authorization": f"Bearer {bearer}", **(headers or {})} if bearer else headers,
        secrets=[*secrets, bearer],
        sign=sign,
        ca_bundle=ca_bundle(options, context),
        insecure=options.insecure_skip_verify,
        limits=Limits(seconds=options.timeout_seconds),
    ) as api:
        yield Service(api, permission)


def ca_bundle(options: ServiceOptions, context: Context) -> str | None:
    if not options.ca_bundle:
        return None
    path = context.folder / options.ca_bundle
    try:
        path.stat()
    except OSError as cause:
        message = f"{path}: cannot load the CA bundle: {cause.strerror}"
        raise DiscoveryError(context.cluster.with_origin(message, options.ca_bundle)) from None
    return str(path)


def likely_cause(status: int, permission: str = "") -> str:
    cause = _LIKELY_CAUSES.get(status, "The service is failing; run again later." if status >= 500 else "")
    return f"{cause} It needs {permission}." if permission and status in (403, 404) else cause


def secret(variable: str) -> str:
    """Stripped, since a secret that was pasted or read from a file often ends in a line break."""
    if value := os.environ.get(variable, "").strip():
        return value
    raise DiscoveryError(f'the environment variable {variable} is not set. Set it, or give a saved reply in "file".')


def sdk(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        raise DiscoveryError(
            f"{module} is not installed. In a clone of gitopsgen run `pip install '.[{extra}]'`; in a fleet's pin "
            f"write `gitopsgen[{extra}] @ git+URL`."
        ) from None


def paged(fetch: Callable[[str | None], Rows[Shape]], call: str) -> list[Shape]:
    """The rows of every page, or a failure: part of an answer would read as nodes gone."""
    rows: list[Shape] = []
    tokens, token = set[str](), None
    for number in range(1, MOST_PAGES + 1):
        found, token = fetch(token)
        rows += found
        if not token:
            return rows
        if token in tokens:
            raise DiscoveryError(
                f"{call}: page {number} repeats an earlier page, so the list would never end. "
                "The server, or a cache before it, ignores the page that we ask for."
            )
        tokens.add(token)
    raise DiscoveryError(f"{call}: the list has more pages than the limit of {MOST_PAGES:,}")


def by_id(rows: Iterable[tuple[str, str, Shape]]) -> dict[str, Shape]:
    """A row is its page's name, an id and a value. Pages may overlap, but their order must not choose a value."""
    found: dict[str, Shape] = {}
    for where, key, value in rows:
        if found.setdefault(key, value) != value:
            raise DiscoveryError(one_line(f"{where}: {key} is listed twice, and the two differ. Get the list again."))
    return found


def saved(options: FileInput, context: Context) -> list[Page]:
    return [json_page(context.read(file)) for file in options.file]


def saved_rows(options: FileInput, context: Context, read: Callable[[Page], Rows[Shape]], advice: str) -> list[Shape]:
    """For a vendor whose CLI can save a whole list in one file. `advice` says how."""
    rows: list[Shape] = []
    for page in saved(options, context):
        found, token = read(page)
        if token:
            raise DiscoveryError(f"{page.name}: more pages follow, so this is only part of the list. {advice}")
        rows += found
    return rows


def saved_pages(options: FileInput, context: Context, token_key: str) -> list[Page]:
    """Like `saved`, for a paged list: one of the files must be its last page."""
    pages = saved(options, context)
    if all(isinstance(page.body, dict) and page.body.get(token_key) for page in pages):
        raise DiscoveryError(
            f'{pages[-1].name}: its {token_key} says that more pages follow. Save them all, and list them in "file".'
        )
    return pages


def json_page(reply: Reply) -> Page:
    return Page(reply.name, load_saved(reply.text, reply.name, "Save the reply again."))


def parse(shape: type[Shape], page: Page) -> Shape:
    """The message never quotes the reply, which may hold a token."""
    try:
        return TypeAdapter(shape).validate_python(page.body)
    except ValidationError as error:
        first = error.errors()[0]
        where = dotted(first["loc"]) or "the whole"
        cause = "is missing" if first["type"] == "missing" else f"has an unexpected form ({first['type']})"
        raise DiscoveryError(f"{page.name}: this is not the reply that we expect: {where} {cause}") from None
