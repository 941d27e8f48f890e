"""The options of the `netbox` source."""

from typing import Literal

from pydantic import Field

from gitopsgen.model.spec.options import Texts
from gitopsgen.model.spec.sources.service import FabricService, Variable


class NetboxSource(FabricService):
    """The cabling that NetBox records. `file` takes saved interfaces and devices, in any order."""

    source: Literal["netbox"]
    token_env: Variable = Field("NETBOX_TOKEN", description="The variable that holds the API token.")
    sites: Texts = Field((), description="Only devices of these sites, by slug.")
    statuses: Texts = Field(("active", "offline", "failed", "staged"), description="Only devices in these states.")
    switch_roles: Texts = Field(
        (), description="Patterns for the role slugs of switches. Default: those with a word such as `leaf`."
    )
    hosts: Texts = Field((), description="Patterns for the names of hosts, for devices whose role is not known.")
