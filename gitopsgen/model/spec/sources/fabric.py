"""The options of sources that know a fabric's cables."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from gitopsgen.model.spec.options import Options, Texts
from gitopsgen.model.spec.sources.base import CableOptions, SavedOrRun
from gitopsgen.model.spec.sources.service import ServiceOptions, Url, Variable


class FabricService(CableOptions, ServiceOptions):
    """A service that a site runs itself, so that it has no usual address."""

    @model_validator(mode="after")
    def _has_input(self) -> Self:
        if not self.file and not self.url:
            raise ValueError('give "url", the address of the service, or "file", a saved reply')
        return self


class Nmx(Options):
    """NVLink domains from NMX. At NetQ's address it takes NetQ's account; another address never gets that unasked."""

    url: Url | None = Field(None, description="Default: NetQ's.")
    username_env: Variable | None = Field(None, description="Default: NetQ's, or with `url`, NMX_USERNAME.")
    password_env: Variable | None = Field(None, description="Default: NetQ's, or with `url`, NMX_PASSWORD.")


def _switched(value: object) -> object:
    return {} if value is True else None if value is False else value


class NetqSource(FabricService):
    """NVIDIA NetQ's topology graph. `file` takes saved graphs and NMX compute-node lists, in any order."""

    source: Literal["netq"]
    username_env: Variable = Field("NETQ_USERNAME", description="The variable that holds the user name.")
    password_env: Variable = Field("NETQ_PASSWORD", description="The variable that holds the password.")
    premises: Texts = Field((), description="Only these premises, by name. Default: all that are set up.")
    nmx: Annotated[Nmx | None, BeforeValidator(_switched, json_schema_input_type=Nmx | bool | None)] = Field(
        None, description="`{}` also asks NMX for NVLink domains."
    )


class UfmSource(FabricService):
    """NVIDIA UFM's links. `file` takes saved links and systems, in any order."""

    source: Literal["ufm"]
    auth: Literal["token", "password"] = Field("token", description="An access token, or a user name and password.")
    token_env: Variable = Field("UFM_TOKEN", description="The variable that holds the access token.")
    username_env: Variable = Field("UFM_USERNAME", description="The variable that holds the user name.")
    password_env: Variable = Field("UFM_PASSWORD", description="The variable that holds the password.")

    @model_validator(mode="after")
    def _credentials_are_used(self) -> Self:
        if self.auth == "token" and self.model_fields_set & {"username_env", "password_env"}:
            raise ValueError('"usernameEnv" and "passwordEnv" need "auth: password"')
        return self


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


class LldpSource(CableOptions, SavedOrRun):
    """The output of `lldpctl -f json0` or `-f json`."""

    source: Literal["lldp"]
    file: Texts = Field((), description="Globs for the hosts' output: a file a host, named after it, or pdsh's output.")
    switch_file: Texts = Field((), description="Globs for the switches' own output, which gives the higher tiers.")
    switch_command: tuple[str, ...] = Field(
        (), description="Prints the switches' output as `command` prints the hosts': each line after `NAME: `."
    )
    hosts: Texts = Field((), description="Patterns for the names of hosts, for neighbours with no output of their own.")

    @property
    def input_files(self) -> tuple[str, ...]:
        return (*super().input_files, *self.switch_file, *self.switch_command)

    @model_validator(mode="after")
    def _has_input(self) -> Self:
        if not (self.file or self.command or self.switch_file or self.switch_command):
            raise ValueError('give "file" or "command" for the hosts, or "switchFile" or "switchCommand"')
        if self.switch_file and self.switch_command:
            raise ValueError('give "switchFile" or "switchCommand", not both')
        return self
