"""Jinja, sandboxed. A fleet's own template replaces the built-in one of the same path."""

import traceback
from collections.abc import Mapping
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
from jinja2.sandbox import ImmutableSandboxedEnvironment

from gitopsgen.assets import TEMPLATES
from gitopsgen.errors import InputError
from gitopsgen.formats import hostlist, yaml_strict


def _quote(value: Any) -> str:
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    return _quote_text(value) if type(value) is str else yaml_strict.quote(value)


_quote_text = lru_cache(maxsize=4096)(yaml_strict.quote)


class Templates:
    def __init__(self, fleet: Mapping[str, str]) -> None:
        self._fleet = fleet
        self._loaded: dict[str, Template] = {}
        own = FunctionLoader(lambda name: (fleet[name], f"templates/{name}", None) if name in fleet else None)
        self._environment = ImmutableSandboxedEnvironment(
            loader=ChoiceLoader([own, FileSystemLoader(TEMPLATES)]),
            undefined=StrictUndefined,
            keep_trailing_newline=True,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._environment.filters |= {"quote": _quote, "hostlist": hostlist.fold}

    def render(self, template: str, /, **values: Any) -> str:
        try:
            if template not in self._loaded:
                self._loaded[template] = self._environment.get_template(template)
            text = self._loaded[template].render(values)
        except TemplateSyntaxError as error:
            raise InputError(f"templates/{error.name}:{error.lineno}: {error.message}") from None
        except Exception as error:
            # A template is a small program of the user's, and may fail in any way that Python can.
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.endswith(".j2")]
            if not frames:
                raise
            where = f"templates/{frames[-1].filename.rpartition('templates/')[2]}:{frames[-1].lineno}"
            cause = f"there is no template {error}" if isinstance(error, TemplateNotFound) else error
            raise InputError(f"{where}: {cause}") from None
        return text if not text or text.endswith("\n") else text + "\n"

    def document(self, template: str, /, **values: Any) -> str:
        """One YAML document, ready to be joined to others."""
        text = self.render(template, **values)
        return text if text.startswith("---") else "---\n" + text

    def data(self, folder: str) -> dict[str, str]:
        """The YAML files that lie beside templates, such as profiles, by their names without `.yaml`."""
        built_in = {path.stem: path.read_text(encoding="utf-8") for path in (TEMPLATES / folder).glob("*.yaml")}
        own = {
            name.removeprefix(f"{folder}/").removesuffix(".yaml"): text
            for name, text in self._fleet.items()
            if name.startswith(f"{folder}/") and name.endswith(".yaml")
        }
        return built_in | own
