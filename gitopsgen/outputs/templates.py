"""Jinja, sandboxed. A fleet's own template replaces the built-in one of the same path."""

import re
import time
import traceback
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from jinja2 import (
    ChoiceLoader,
    FileSystemLoader,
    FunctionLoader,
    StrictUndefined,
    Template,
    TemplateNotFound,
    TemplateSyntaxError,
    Undefined,
)

from gitopsgen.assets import TEMPLATES
from gitopsgen.errors import InputError
from gitopsgen.formats import hostlist, yaml_strict
from gitopsgen.formats.cpu_limit import cpu_limit
from gitopsgen.model.tree import UNREADABLE
from gitopsgen.outputs.sandbox import Sandbox

MAX_RENDERED = 64 * 1024**2
MAX_CPU_SECONDS_A_CLUSTER = 120

_CONTENT = re.compile(r"^[ \t]*(?!#|---)\S", re.MULTILINE)


def _quote(value: Any) -> str:
    if type(value) is str:
        return _quote_text(value)
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    return yaml_strict.quote(value)


_quote_text = lru_cache(maxsize=4096)(yaml_strict.quote)


@lru_cache(maxsize=8)
def _environment(files: frozenset[tuple[str, str]]) -> Sandbox:
    """It keeps what it has compiled, so the clusters of a fleet share one."""
    fleet = dict(files)

    def own(name: str) -> tuple[str, str, None] | None:
        if bad := next((path for path in (name.partition("/")[0], name) if fleet.get(path) == UNREADABLE), None):
            raise InputError(f"templates/{bad}: this is a link, or not UTF-8 text. Put the file itself there.")
        return (fleet[name], f"templates/{name}", None) if name in fleet else None

    environment = Sandbox(
        loader=ChoiceLoader([FunctionLoader(own), FileSystemLoader(TEMPLATES)]),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"quote": _quote, "hostlist": hostlist.fold}
    # The same declaration and lock must give the same files.
    del environment.filters["random"], environment.globals["lipsum"]
    return environment


class Templates:
    def __init__(self, fleet: Mapping[str, str]) -> None:
        self._fleet, self._seconds = fleet, 0.0
        self._loaded: dict[str, Template] = {}
        self._environment = _environment(frozenset(fleet.items()))

    def render(self, template: str, /, **values: Any) -> str:
        try:
            text = self._limited(template, values) if self._fleet else self._load(template).render(values)
        except TemplateSyntaxError as error:
            raise InputError(f"templates/{error.name}:{error.lineno}: {error.message}") from None
        except InputError:
            raise
        except Exception as error:
            # A template is a small program of the user's, and may fail in any way that Python can.
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.endswith(".j2")]
            if not frames and not self._fleet:
                raise
            where = f"{template}:1"
            if frames:
                where = f"{frames[-1].filename.rpartition('templates/')[2]}:{frames[-1].lineno}"
            cause = f"there is no template {error}" if isinstance(error, TemplateNotFound) else str(error)
            raise InputError(f"templates/{where}: {cause or type(error).__name__}") from None
        return text if not text or text.endswith("\n") else text + "\n"

    def _load(self, template: str) -> Template:
        if template not in self._loaded:
            self._loaded[template] = self._environment.get_template(template)
        return self._loaded[template]

    def _limited(self, template: str, values: dict[str, Any]) -> str:
        """Also for a built-in template, which may include one of the fleet's."""
        text, start = bytearray(), time.thread_time()
        with cpu_limit():
            for piece in self._load(template).generate(values):
                text += piece.encode()
                if len(text) > MAX_RENDERED:
                    raise OverflowError(f"it renders more than the limit of {MAX_RENDERED // 1024**2} MiB")
        self._seconds += time.thread_time() - start
        if self._seconds > MAX_CPU_SECONDS_A_CLUSTER:
            raise TimeoutError(
                f"the templates ran longer than the limit of {MAX_CPU_SECONDS_A_CLUSTER} CPU seconds in all"
            )
        return text.decode()

    def document(self, template: str, /, **values: Any) -> str:
        """One YAML document, ready to be joined to others."""
        text = self.render(template, **values)
        if not _CONTENT.search(text):
            raise InputError(
                f"templates/{template}:1: it renders no object, and Argo CD would take that as a removal. "
                "Delete the file to get the built-in template back."
            )
        return text if text.startswith("---") else "---\n" + text

    def misnamed(self) -> Iterator[str]:
        """Fleet files whose paths nearly match a built-in template's, and that would be ignored without a word."""
        built_in = {path.relative_to(TEMPLATES).as_posix() for path in TEMPLATES.glob("*/*.j2")}
        for name in sorted(self._fleet.keys() - built_in):
            meant = get_close_matches(name, built_in, n=1, cutoff=0.9)
            if meant and meant[0] not in self._fleet and not any(name in text for text in self._fleet.values()):
                yield f'templates/{name}:1: this replaces no built-in template; did you mean "templates/{meant[0]}"?'

    def data(self, folder: str) -> dict[str, str]:
        """The YAML files that lie beside templates, such as profiles, by their names without `.yaml`."""
        built_in = {path.stem: path.read_text(encoding="utf-8") for path in (TEMPLATES / folder).glob("*.yaml")}
        own = {
            name.removeprefix(f"{folder}/").removesuffix(".yaml"): text
            for name, text in self._fleet.items()
            if name.startswith(f"{folder}/") and name.endswith(".yaml")
        }
        return built_in | own
