"""A small InfiniBand cluster, and the few faults that tests of reports need."""

from tests.support.fabric import fat_tree

MARKUP = "<img src=x onerror=alert(1)> `x` [a](b) **b** @acme #1 --> </script>"


def scan(fleet, *unplugged, off=(), units=2, cluster="demo", edit=None):
    """What discovery sees from now on: units of 8 hosts on 4 rails, without adapters such as "gpu-001 mlx5_0"."""
    fabric = fat_tree(units=units, hosts=8, spines=8)
    for adapter in unplugged:
        fabric.remove(adapter)
    fabric.power_off(*off)
    if edit:
        edit(fabric)
    # Without its date, the scan never grows old.
    fleet.put("dump.txt", fabric.dump().replace(": generated on Thu Jan  1 00:00:00 2026", ""), cluster)


def cut_uplink(fabric, leaf="su-01-leaf-0"):
    fabric.unplug(fabric.devices[leaf], max(fabric.devices[leaf].ports))


def moving(*hosts):
    """An edit that takes every cable of these hosts to the second unit."""

    def edit(fabric):
        for host in hosts:
            for rail in range(4):
                fabric.recable(f"{host} mlx5_{rail}", f"su-02-leaf-{rail}")

    return edit


def name_with_markup(fabric):
    """A leaf that lacks an uplink. All leaves have markup in their names, so that they stay peers."""
    cut_uplink(fabric)
    for name, device in fabric.devices.items():
        if "leaf" in name:
            device.description = f"{name} {MARKUP}"


def sound(fleet, *clusters, **spec):
    """Reconciled and committed. The scans are no part of the repository."""
    fleet.write(".gitignore", "dump.txt\n")
    for cluster in clusters or ("demo",):
        fleet.declare(cluster, **spec)
        scan(fleet, cluster=cluster)
    fleet.git("add", "--all")
    fleet.git("commit", "--quiet", "--message", "Declare the clusters")
    fleet.run("reconcile")
