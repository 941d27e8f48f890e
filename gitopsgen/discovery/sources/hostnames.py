"""Source `hostnames`: the places that the nodes' own names spell out."""

from gitopsgen.discovery.answers import Answer, SeenPlace
from gitopsgen.discovery.context import Context
from gitopsgen.discovery.short_paths import without_empty_top
from gitopsgen.formats.names import natural
from gitopsgen.formats.patterns import search_each
from gitopsgen.model.observation import Finding
from gitopsgen.model.spec.sources.hostnames import HostnamesSource


def read(options: HostnamesSource, context: Context) -> Answer:
    nodes = sorted(context.inventory.nodes or (), key=natural)
    where = f"{context.cluster.where('discovery', context.cluster.spec.discovery.index(options))}: source hostnames"
    # No host name has a slash, so one can part the captures.
    parts = ("domain", "subDomain", *options.tiers)
    captures = "/".join(f"${{{part}}}" if part in options.captured else "" for part in parts)
    found = search_each(options.match, captures, nodes, f"{where}: match")

    answer = Answer(dict.fromkeys(nodes, SeenPlace()))
    spellings: dict[str, str] = {}
    for node, match in found.items():
        # Case means nothing in a host name, so R01 and r01 are one rack.
        domain, sub_domain, *path = (spellings.setdefault(text.lower(), text) for text in match.replacement.split("/"))
        answer.places[node] = SeenPlace(without_empty_top(path), domain or None, (domain and sub_domain) or None)

    excluded = {node for item in context.cluster.spec.overrides if item.exclude for node in item.picked(nodes)}
    if missed := tuple(node for node in nodes if answer.places[node] == SeenPlace() and node not in excluded):
        message = f'{where}: "match" finds no place in {"names such as " if missed[1:] else ""}{missed[0]}'
        answer.findings.append(Finding("unmatched", f"{message}. Correct it, or exclude the nodes", missed))
    return answer
