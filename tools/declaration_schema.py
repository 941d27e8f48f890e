"""Prints the JSON Schema of a declaration, which `make generate` keeps in schemas/cluster.schema.json."""

import json
import sys
from typing import Any

from gitopsgen.model.cluster import Declaration


def declaration_schema() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Declaration.model_json_schema()}
    _allow_implied_source(schema["$defs"])
    return json.dumps(schema, indent=2) + "\n"


def _allow_implied_source(definitions: dict[str, Any]) -> None:
    definitions["ListInventory"]["required"].remove("source")


if __name__ == "__main__":
    sys.stdout.write(declaration_schema())
