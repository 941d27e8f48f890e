"""Puts off building a part of the declaration's validator until a declaration has that part.

A cluster uses a few of the sources and outputs. Building the validators of all would take a tenth of a second.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler, TypeAdapter, ValidationInfo
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, core_schema


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


class WhenUsed:
    """As in `Annotated[SlurmOutput, WhenUsed()]`. Values, errors and the JSON Schema's rules stay the same.

    `kind_of` may choose the type from the written value. Given None, it must return the type of every valid value.
    """

    def __init__(self, kind_of: Callable[[Any], Any] | None = None) -> None:
        self._kind_of = kind_of

    def __get_pydantic_core_schema__(self, declared: Any, _: GetCoreSchemaHandler) -> CoreSchema:
        kind_of = self._kind_of or (lambda _: declared)

        def validate(value: Any, info: ValidationInfo) -> Any:
            return _adapter(kind_of(value)).validate_python(value, context=info.context)

        def json_schema(_: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
            # Bare, a model would be described in place, and lose its name and its docstring.
            return handler(core_schema.definitions_schema(_adapter(kind_of(None)).core_schema, []))

        return core_schema.with_info_plain_validator_function(
            validate, metadata={"pydantic_js_annotation_functions": [json_schema]}
        )
