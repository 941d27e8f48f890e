"""Which nodes exist. A live inventory is the module of its name, with `read(options, context) -> Inventory`."""

from importlib import import_module

from gitopsgen.discovery.context import Context, Inventory
from gitopsgen.discovery.inventories.instance_ids import with_instances
from gitopsgen.errors import DiscoveryError
from gitopsgen.model.spec.inventories import DiscoveredInventory, InstanceOptions, ListInventory


def read_inventory(context: Context) -> Inventory:
    options = context.cluster.spec.inventory
    if isinstance(options, DiscoveredInventory):
        return Inventory()
    if isinstance(options, ListInventory):
        return with_instances(Inventory(options.nodes), options, context)
    inventory: Inventory = import_module(f"{__package__}.{options.source}").read(options, context)
    if not inventory.nodes and not options.elastic.declared:
        raise DiscoveryError(
            f"{context.cluster.where('inventory')}: the {options.source} inventory lists no node. Nothing was changed; "
            "check that it looks at the right cluster, and what it selects."
        )
    return with_instances(inventory, options, context) if isinstance(options, InstanceOptions) else inventory
