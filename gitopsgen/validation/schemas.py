"""Checks a value against one of schemas/. jsonschema-rs gives the fast yes or no; jsonschema words a failure."""

import json
from functools import cache
from typing import Any

from gitopsgen.assets import SCHEMAS
from gitopsgen.formats.yaml.located import dotted

_COMMON = "common.schema.json"


@cache
def _load(file: str) -> Any:
    return json.loads((SCHEMAS / file).read_text(encoding="utf-8"))


@cache
def _fast(name: str) -> Any:
    import jsonschema_rs

    return jsonschema_rs.validator_for(_load(f"{name}.schema.json"), retriever=lambda _: _load(_COMMON))


def fits(name: str, value: Any) -> bool:
    return bool(_fast(name).is_valid(value))


def schema_problems(name: str, value: Any) -> list[str]:
    if fits(name, value):
        return []
    from jsonschema import Draft202012Validator
    from referencing import Registry, Resource

    registry = Registry[Any]().with_resource(_COMMON, Resource.from_contents(_load(_COMMON)))
    errors = Draft202012Validator(_load(f"{name}.schema.json"), registry=registry).iter_errors(value)
    problems = [f"{dotted(tuple(error.absolute_path)) or 'the document'}: {error.message[:200]}" for error in errors]
    return [f"{problem} (schemas/{name}.schema.json)" for problem in problems or ["it does not fit the schema"]]
