"""What the options of every source that calls a service have in common."""

import re
from typing import Annotated, Self

from pydantic import Field, model_validator

from gitopsgen.model.spec.options import Text, text_like
from gitopsgen.model.spec.sources.base import CableOptions, SourceOptions

_PLAIN_URL = r"https?://[^\s@/?#]+(/[^\s?#]*)?"
Url = Annotated[str, text_like(_PLAIN_URL, "a URL like https://HOST/PATH, with no credentials in it", secret=True)]
Variable = Annotated[
    str,
    text_like(
        # A long run of capitals and digits is a key, which "the variable ... is not set" would then print.
        r"(?!.*[A-Z0-9]{20})[A-Z_][A-Z0-9_]{0,99}",
        "the name of an environment variable, such as API_TOKEN. The secret itself must not stand in a declaration",
        secret=True,
    ),
]


class ServiceOptions(SourceOptions):
    """With `file`, the saved reply is read and the service is not called."""

    url: Url | None = Field(None, description="The service's address, where it has no usual one or uses another.")
    ca_bundle: Text | None = Field(None, description="A PEM file of the CAs to trust, relative to the declaration.")
    insecure_skip_verify: bool = Field(False, description="Do not check the server's certificate. Every run warns.")
    timeout_seconds: float = Field(60, gt=0, le=3600, description="How long one request may take.")

    @property
    def why_not_private(self) -> str | None:
        if self.url and re.match(r"http://(?!(localhost|127(\.\d+){3}|\[::1\])([:/]|$))", self.url):
            return "uses plain HTTP"
        return "does not check the server's certificate" if self.insecure_skip_verify else None


class FabricService(CableOptions, ServiceOptions):
    """A service that a site runs itself, so that it has no usual address."""

    @model_validator(mode="after")
    def _has_input(self) -> Self:
        if not self.file and not self.url:
            raise ValueError('give "url", the address of the service, or "file", a saved reply')
        return self


def require_unless_saved(options: ServiceOptions, **values: object) -> None:
    if not options.file and (missing := [f'"{key}"' for key, value in values.items() if not value]):
        raise ValueError(f'give {" and ".join(missing)}, or a saved reply in "file"')
