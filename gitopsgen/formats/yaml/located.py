"""Checks a YAML document against a pydantic model, and words every error with its file and line."""

from collections.abc import Iterator
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from gitopsgen.errors import InputError, suggestion
from gitopsgen.formats.hostlist import Budget
from gitopsgen.formats.yaml.handwritten import Document, Location, Problem

Model = TypeVar("Model", bound=BaseModel)

# A key that many kinds take, such as `url`, does not say which kind was meant.
_MAX_OWNERS = 2
_EXPECTED = {
    "model_type": "a mapping of keys and values",
    "model_attributes_type": "a mapping of keys and values",
    "union_tag_not_found": "a mapping of keys and values",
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
    """One error reports everything, the document's own `problems` included."""
    if document.value is None:
        raise InputError(f"{document.name}:1: the file is empty")
    try:
        parsed = model.model_validate(document.value, context=Budget())
    except ValidationError as error:
        schema = _schema_of(model)
        found = [_problem(detail, document, schema) for detail in error.errors() if not _is_side_effect(detail)]
        raise document.refusal([*document.problems, *found]) from None
    if document.problems:
        raise document.refusal(document.problems)
    return parsed


@cache
def _schema_of(model: type[BaseModel]) -> dict[str, Any]:
    """It takes a tenth of a second, and one wrong default is an error in every cluster of a fleet."""
    return model.model_json_schema()


def dotted(location: Location) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")


def _is_side_effect(detail: ErrorDetails) -> bool:
    """A list whose only item is wrong is also reported as too short."""
    return detail["type"] == "too_short" and bool(detail["input"])


def _problem(detail: ErrorDetails, document: Document, schema: dict[str, Any]) -> Problem:
    kind, location = detail["type"], _written(detail["loc"], document.value)
    path = dotted(location).removeprefix("spec.") or "the file"
    if kind == "extra_forbidden":
        key, parent = str(location[-1]), dotted(location[:-1]).removeprefix("spec.")
        advice = _advice(key, schema, detail["loc"][:-1])
        return document.problem(location, f'unknown key "{key}"{f" in {parent}" if parent else ""}{advice}')
    if kind == "union_tag_invalid":
        key = detail["ctx"]["discriminator"].strip("'")
        tag, tags = detail["input"][key], detail["ctx"]["expected_tags"].replace("'", "").split(", ")
        if isinstance(tag, str):
            return document.problem((*location, key), f'unknown {key} "{tag}"{suggestion(tag, tags)}')
        return document.problem((*location, key), f"{path}.{key} must be one of: {', '.join(tags)}")
    # A key that is written and yet missing has nothing after it.
    if kind == "too_short" or (kind == "missing" and location[-1:] == detail["loc"][-1:]):
        return document.problem(location, f"{path} must not be empty")
    return document.problem(location, path + _fault(detail))


def _fault(detail: ErrorDetails) -> str:
    """What follows the path in a message."""
    kind, given = detail["type"], detail["input"]
    if kind == "missing":
        return f' lacks the key "{detail["loc"][-1]}"'
    if kind == "union_tag_not_found" and isinstance(given, dict):
        return f" lacks the key {detail['ctx']['discriminator']}".replace("'", '"')
    if kind in _EXPECTED:
        return f" must be {_EXPECTED[kind]}, not {_described(given)}"
    message = detail["msg"].removeprefix("Value error, ")
    if message.startswith("Input should"):
        return f" must{message.removeprefix('Input should')}, not {_described(given)}".replace("'", '"')
    return f": {message}"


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


def _advice(key: str, root: dict[str, Any], location: Location) -> str:
    """A key that is no slip of the pen may be right, and the tag beside it wrong or left out."""
    usual = suggestion(key, (name for part in _parts(root, root, location) for name in part.get("properties", ())))
    unions = (part["discriminator"] for part in _parts(root, root, location[:-1]) if "discriminator" in part)
    owners = sorted(
        f'"{union["propertyName"]}: {tag}"'
        for union in unions
        if location and location[-1] in union["mapping"]
        for tag, reference in union["mapping"].items()
        if any(key in part.get("properties", ()) for part in _parts(root, {"$ref": reference}, ()))
    )
    is_telling = 0 < len(owners) <= _MAX_OWNERS and "did you mean" not in usual
    return f"; it needs {' or '.join(owners)}" if is_telling else usual


def _parts(root: dict[str, Any], schema: Any, location: Location) -> Iterator[dict[str, Any]]:
    """The parts of a JSON Schema that apply at a location."""
    if not isinstance(schema, dict):
        return
    tags = schema.get("discriminator", {}).get("mapping", {})
    if "$ref" in schema:
        yield from _parts(root, root["$defs"][schema["$ref"].rpartition("/")[2]], location)
    elif tags and not location:
        yield schema
    elif location and location[0] in tags:
        yield from _parts(root, {"$ref": tags[location[0]]}, location[1:])
    elif "oneOf" in schema:
        # A union that a function tells apart: the location holds a tag that the schema does not name.
        for choice in schema["oneOf"]:
            yield from _parts(root, choice, location[1:])
    elif "anyOf" in schema:
        for choice in schema["anyOf"]:
            yield from _parts(root, choice, location)
    elif not location:
        yield schema
    else:
        inner = schema.get("properties", {}).get(location[0]) or schema.get("items")
        yield from _parts(root, inner or schema.get("additionalProperties"), location[1:])
