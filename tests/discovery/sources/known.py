"""The stand-ins' fabric, as cables and as the right answer."""

from tests.support.services import HOSTS
from tests.support.services.netq import cables

WIRES = cables(HOSTS)
PATHS = {host.name: host.path for host in HOSTS}


def without(*nodes):
    return {node: path for node, path in PATHS.items() if node not in nodes}
