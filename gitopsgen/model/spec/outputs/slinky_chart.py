"""The parts of a Slurm cluster that a declaration can ask of Slinky's chart."""

from functools import partial
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator

from gitopsgen.formats.slinky_values import setting_problem
from gitopsgen.formats.yaml.handwritten import typed
from gitopsgen.model.spec.options import (
    DnsLabel,
    GroupName,
    LabelKey,
    Labels,
    LabelValue,
    ObjectName,
    Options,
    Quantity,
    Text,
    Texts,
    listed,
    text_like,
)


def _setting(items: tuple[str, ...], *, own_line: bool) -> tuple[str, ...]:
    for item in items:
        if problem := setting_problem(item, own_line=own_line):
            raise ValueError(problem)
    # Slurm takes whatever follows an empty `Key=` as its value.
    return tuple(item.strip() for item in items if item.strip())


def _needs(*keys: str) -> AfterValidator:
    def check(value: dict[str, Any]) -> dict[str, Any]:
        if missing := [key for key in keys if not value.get(key)]:
            raise ValueError(f'it needs "{missing[0]}"')
        return value | {key: str(value[key]) for key in keys}

    return AfterValidator(check)


_SCALARS = ["string", "number", "boolean"]
_Items = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda value: () if value is None else listed(value)),
    WithJsonSchema({"anyOf": [{"type": _SCALARS}, {"type": "array", "items": {"type": _SCALARS}}, {"type": "null"}]}),
]
_Key = Annotated[str, text_like("[A-Za-z][A-Za-z0-9_]*", "a Slurm parameter")]
Lines = dict[_Key, Annotated[_Items, AfterValidator(partial(_setting, own_line=True))]]
"""Settings that get a line each."""
Words = dict[_Key, Annotated[_Items, AfterValidator(partial(_setting, own_line=False))]]
"""Settings that share one line."""
AnyMapping = Annotated[dict[str, Any], AfterValidator(typed)]
Port = Annotated[int, Field(ge=1, le=65535)]
EmptyIsDefault = BeforeValidator(lambda value: {} if value is None else value)


class Toleration(Options):
    """As in a Pod."""

    key: LabelKey | None = Field(None, description="The taint's key. Default: every key.")
    operator: Literal["Equal", "Exists"] | None = Field(None, description="Default: `Equal`.")
    value: LabelValue | None = Field(None, description="The taint's value.")
    effect: Literal["NoSchedule", "PreferNoSchedule", "NoExecute"] | None = Field(None, description="Default: all.")
    toleration_seconds: int | None = Field(None, description="How long a `NoExecute` taint is tolerated.")

    @model_validator(mode="after")
    def _makes_a_pod(self) -> Self:
        if self.value if self.operator == "Exists" else not self.key:
            raise ValueError('"operator: Exists" takes no "value", and any other toleration needs a "key"')
        if self.toleration_seconds is not None and self.effect != "NoExecute":
            raise ValueError('"tolerationSeconds" needs "effect: NoExecute"')
        return self


class Resources(Options):
    """As in a container."""

    requests: dict[LabelKey, Quantity] = Field({}, description="What it reserves.")
    limits: dict[LabelKey, Quantity] = Field({}, description="What it may use, such as `nvidia.com/gpu: 8`.")


class Service(Options):
    """The Kubernetes Service in front of it."""

    type: Literal["ClusterIP", "NodePort", "LoadBalancer"] | None = Field(None, description="Default: the chart's.")
    port: Port | None = Field(None, description="The port that it offers.")
    node_port: Port | None = Field(None, description="The port on every Node.")
    annotations: dict[LabelKey, str] = Field({}, description="For a load balancer, for example.")


class Pods(Options):
    node_selector: Labels = Field({}, description="Its pods run on Nodes with these labels.")
    tolerations: tuple[Toleration, ...] = Field((), description="The taints that its pods tolerate.")
    image: Text | None = Field(None, description="The main container's image. Default: the chart's.")
    resources: Resources | None = Field(None, description="Of the main container.")


class PodsWithVolumes(Pods):
    volumes: tuple[Annotated[AnyMapping, _needs("name")], ...] = Field((), description="As in a Pod.")
    volume_mounts: tuple[Annotated[AnyMapping, _needs("name", "mountPath")], ...] = Field(
        (), description="As in a container."
    )


class NodeSet(PodsWithVolumes):
    """A set of slurmd pods."""

    scaling_mode: Literal["DaemonSet", "StatefulSet"] | None = Field(
        None, description="Default: `StatefulSet` with `replicas`, else `DaemonSet`: a pod on each matching Node."
    )
    replicas: int | None = Field(None, ge=0, description="How many pods.")
    pin_to_node: bool | None = Field(None, description="A StatefulSet's pod returns to the Node that it first ran on.")
    host_network: bool | None = Field(None, description="Its pods use the Node's network, and its name.")
    config: Words = Field({}, description="Slurm's node parameters, such as `Gres` and `Features`.")

    @model_validator(mode="after")
    def _replicas_count(self) -> Self:
        if self.scaling_mode == "DaemonSet" and self.replicas is not None:
            raise ValueError('a DaemonSet runs on every matching Node and ignores "replicas"; remove one of the two')
        return self


class Partition(Options):
    """A Slurm partition."""

    node_sets: Texts = Field(("ALL",), min_length=1, description="Its NodeSets.")
    topology: GroupName | None = Field(None, description="One of `topologies`. Default: the `clusterDefault`.")
    default: bool = Field(False, description="Jobs that name no partition go here.")
    config: Words = Field({}, description="Slurm's partition parameters, such as `MaxTime`.")


class LoginSet(PodsWithVolumes):
    """A set of login pods."""

    replicas: int | None = Field(None, ge=0, description="Default: 1.")
    root_ssh_authorized_keys: Texts = Field((), description="Public keys that may log in as root.")
    service: Service | None = None


class RestApi(Pods):
    """slurmrestd."""

    replicas: int | None = Field(None, ge=1, description="Default: 1. The operator needs it.")
    service: Service | None = None


class Persistence(Options):
    """The volume for slurmctld's state."""

    enabled: bool = Field(True, description="Slinky refuses to change this after the first install.")
    size: Quantity | None = Field(None, description="Default: 4Gi.")
    storage_class_name: ObjectName | None = Field(None, description="Default: the cluster's default class.")
    existing_claim: ObjectName | None = Field(None, description="A claim to use instead of a new one.")


class Controller(Pods):
    """slurmctld."""

    config: Lines = Field({}, description="More of slurm.conf.")
    persistence: Persistence | None = None
    service: Service | None = None


class SecretKey(Options):
    """A key of a Secret in Slurm's namespace."""

    name: ObjectName = Field(description="The Secret.")
    key: Text = Field("password", description="The key.")


class Database(Options):
    """A MariaDB or MySQL that you run. The defaults are the chart's."""

    host: Text | None = Field(None, description="Default: `mariadb`.")
    port: Port | None = Field(None, description="Default: 3306.")
    database: Text | None = Field(None, description="Default: `slurm_acct_db`.")
    username: Text | None = Field(None, description="Default: `slurm`.")
    password_key_ref: SecretKey | None = Field(None, description="Default: `password` in `mariadb-password`.")


class Accounting(Pods):
    """slurmdbd. `{}` turns it on."""

    storage_config: Database | None = None
    config: Lines = Field({}, description="More of slurmdbd.conf.")
    service: Service | None = None


class Chart(Options):
    node_sets: dict[DnsLabel, Annotated[NodeSet, EmptyIsDefault]] = Field({}, description="NodeSets by name.")
    partitions: dict[GroupName, Annotated[Partition, EmptyIsDefault]] = Field({}, description="Partitions by name.")
    login_sets: dict[DnsLabel, Annotated[LoginSet, EmptyIsDefault]] = Field({}, description="Login sets by name.")
    controller: Controller | None = None
    rest_api: RestApi | None = None
    accounting: Accounting | None = None
    max_node_count: int | None = Field(
        None, ge=1, description="Slurm's MaxNodeCount. Default: the power of two that fits, and at least 1024."
    )
    reconfigure: Literal["inplace", "restart"] = Field(
        "inplace", description="How a changed topology file takes effect: `scontrol reconfigure`, or a new pod."
    )
    values: AnyMapping = Field(
        {}, description="Any of the chart's values, merged last: lists replace, and null deletes."
    )

    @model_validator(mode="after")
    def _one_default_partition(self) -> Self:
        if len(defaults := [name for name, partition in self.partitions.items() if partition.default]) > 1:
            raise ValueError(f'only one partition can have "default: true"; {" and ".join(defaults)} have it')
        return self
