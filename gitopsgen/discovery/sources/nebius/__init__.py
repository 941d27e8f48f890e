"""Nebius: each compute instance's InfiniBand path and NVLink instance group."""

from collections import Counter

from pydantic import AliasChoices, AliasGenerator, AliasPath, ConfigDict, Field
from pydantic.alias_generators import to_camel

from gitopsgen.discovery.answers import Answer, SeenPlace
from gitopsgen.discovery.clients.service import Page, ReplyModel, Rows, by_id, parse, saved_rows, sdk
from gitopsgen.discovery.context import Context, Inventory
from gitopsgen.discovery.short_paths import aligned_at_root
from gitopsgen.errors import DiscoveryError
from gitopsgen.model.observation import Finding
from gitopsgen.model.spec.sources.nebius import NebiusSource

_SAVE_AGAIN = "Save `nebius compute instance list --all --format json`."


class _Model(ReplyModel):
    """The CLI saves snake_case, and other gRPC tools camelCase."""

    model_config = ConfigDict(
        alias_generator=AliasGenerator(validation_alias=lambda name: AliasChoices(name, to_camel(name)))
    )


class _Spec(_Model):
    hostname: str | None = None
    nvl_instance_group_id: str | None = None


class _Path(_Model):
    path: tuple[str, ...] | None = None


class _Status(_Model):
    infiniband_topology_path: _Path | None = None


class _Instance(_Model):
    id: str = Field(min_length=1, validation_alias=AliasPath("metadata", "id"))
    spec: _Spec = Field(default_factory=_Spec)
    status: _Status | None = None

    @property
    def root_first(self) -> tuple[str, ...]:
        topology = self.status and self.status.infiniband_topology_path
        return (topology.path if topology else None) or ()


class _Instances(_Model):
    items: list[_Instance] = []
    next_page_token: str | None = None


def read(options: NebiusSource, context: Context) -> Answer:
    listed = saved_rows(options, context, _rows, _SAVE_AGAIN) if options.file else _live(options, context)
    where = ", ".join(options.file) or "InstanceService/List"
    instances = by_id((where, instance.id, instance) for instance in listed)
    answer = Answer()
    names = _host_names(instances, context.inventory, answer.findings)
    for key, instance in instances.items():
        domain = instance.spec.nvl_instance_group_id or None
        name = key if key in context.inventory.instances else names.get(key, key)
        answer.places[name] = SeenPlace(instance.root_first[::-1], domain)
    return aligned_at_root(answer)  # The API promises no length.


def _host_names(instances: dict[str, _Instance], inventory: Inventory, findings: list[Finding]) -> dict[str, str]:
    """Only where the inventory does not go by ids: a stranger with a Node's host name must not take its place."""
    ids = inventory.instances if inventory.kube_nodes else ()  # Other inventories may know only some nodes' ids.
    if any(name.startswith("computeinstance-") for name in (*ids, *(inventory.nodes or ()))):
        return {}
    taken = {node.lower() for key, node in inventory.instances.items() if key.startswith("computeinstance-")}
    names = {key: name for key, item in instances.items() if (name := item.spec.hostname) and name.lower() not in taken}
    uses = Counter(name.lower() for name in names.values())
    for name in sorted(name for name, count in uses.items() if count > 1):
        findings.append(
            Finding("ambiguous", f"{uses[name]} instances have the host name {name}, so each goes by its id")
        )
    return {key: name for key, name in names.items() if uses[name.lower()] == 1}


def _rows(page: Page) -> Rows[_Instance]:
    reply = parse(_Instances, page)
    # An empty list is saved as {}, so "items" may be missing, but not beside other keys.
    if page.body and not reply.model_fields_set:
        raise DiscoveryError(f'{page.name}: it has no "items". {_SAVE_AGAIN}')
    return reply.items, reply.next_page_token


def _live(options: NebiusSource, context: Context) -> list[_Instance]:
    sdk("nebius", "nebius")
    from gitopsgen.discovery.sources.nebius.client import connect

    with connect(options, context) as client:
        return [instance for project in options.projects for instance in client.list_instances(project, _rows)]
