"""Checks a YAML document against a pydantic model, and words every error with its file and line."""

from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from gitopsgen.errors import InputError, suggestion
from gitopsgen.formats.yaml_input import Document, Location

Model = TypeVar("Model", bound=BaseModel)

_EXPECTED = {
    "model_type": "a mapping of keys and values",
    "model_attributes_type": "a mapping of keys and values",
    "dict_type": "a mapping of keys and values",
    "list_type": "a list",
    "tuple_type": "a list",
    "string_type": "text",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "float_type": "a number",
    "float_parsing": "a number",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
}


def parse(model: type[Model], document: Document) -> Model:
    if document.value is None:
        raise InputError(f"{document.name}:1: the file is empty")
    try:
        return model.model_validate(document.value)
    except ValidationError as error:
        schema = model.model_json_schema()
        problems = [_problem(detail, document, schema) for detail in error.errors() if not _follows_on(detail)]
        by_line = sorted(problems, key=lambda problem: int(problem[0].rpartition(":")[2]))
        raise InputError(*dict.fromkeys(f"{where}: {cause}" for where, cause in by_line)) from None


def dotted(location: Location) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")


def _follows_on(detail: ErrorDetails) -> bool:
    """A list whose only item is wrong is also reported as too short."""
    return detail["type"] == "too_short" and bool(detail["input"])


def _problem(detail: ErrorDetails, document: Document, schema: dict[str, Any]) -> tuple[str, str]:
    kind, context = detail["type"], detail.get("ctx", {})
    location = _written(detail["loc"], document.value)
    where, path = document.where(*location), dotted(location).removeprefix("spec.") or "the file"
    if kind == "missing":
        return where, f'{path} lacks the key "{detail["loc"][-1]}"'
    if kind == "extra_forbidden":
        key, parent = str(location[-1]), dotted(location[:-1]).removeprefix("spec.")
        known = _keys(schema, schema, detail["loc"][:-1])
        return where, f'unknown key "{key}"{f" in {parent}" if parent else ""}{suggestion(key, known)}'
    if kind == "union_tag_not_found":
        return where, f"{path} lacks the key {context['discriminator']}".replace("'", '"')
    if kind == "union_tag_invalid":
        key, known = context["discriminator"].strip("'"), context["expected_tags"].replace("'", "").split(", ")
        return document.where(*location, key), f'unknown {key} "{context["tag"]}"{suggestion(context["tag"], known)}'
    if kind == "too_short":
        return where, f"{path} must not be empty"
    if kind in _EXPECTED:
        return where, f"{path} must be {_EXPECTED[kind]}, not {_described(detail['input'])}"
    message = detail["msg"].removeprefix("Value error, ")
    if message.startswith("Input should"):
        return where, f"{path}{message.removeprefix('Input')}, not {_described(detail['input'])}"
    return where, f"{path}: {message}"


def _described(value: object) -> str:
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    return "empty" if value is None else f'"{str(value)[:60]}"'


def _written(location: Location, value: Any) -> Location:
    """Drops the parts that pydantic adds to a location, such as a union's tag."""
    parts: list[str | int] = []
    for part in location:
        if (isinstance(value, dict) and part in value) or (isinstance(value, list) and part in range(len(value))):
            parts.append(part)
            value = value[part]  # type: ignore[index]
    return tuple(parts)


def _keys(root: dict[str, Any], schema: Any, location: Location) -> Iterator[str]:
    """The keys that a JSON Schema allows at a location."""
    if not isinstance(schema, dict):
        return
    tags = schema.get("discriminator", {}).get("mapping", {})
    if "$ref" in schema:
        yield from _keys(root, root["$defs"][schema["$ref"].rpartition("/")[2]], location)
    elif location and location[0] in tags:
        yield from _keys(root, {"$ref": tags[location[0]]}, location[1:])
    elif choices := schema.get("anyOf") or schema.get("oneOf"):
        for choice in choices:
            yield from _keys(root, choice, location)
    elif not location:
        yield from schema.get("properties", ())
    else:
        inner = schema.get("properties", {}).get(location[0]) or schema.get("items")
        yield from _keys(root, inner or schema.get("additionalProperties"), location[1:])
