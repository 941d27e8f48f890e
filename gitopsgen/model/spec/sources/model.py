"""The options of the `model` source."""

from typing import Literal

from pydantic import Field

from gitopsgen.model.spec.options import Texts
from gitopsgen.model.spec.sources.base import SourceOptions


class ModelSource(SourceOptions):
    """A Topograph simulation model."""

    example_file = "model.yaml"
    source: Literal["model"]
    file: Texts = Field(min_length=1, description="One model or several, relative to the declaration.")
