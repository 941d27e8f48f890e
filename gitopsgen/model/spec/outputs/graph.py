"""The options of the `graph` output."""

from gitopsgen.model.spec.options import Options


class GraphOutput(Options):
    """Topograph's list of instances, as graph.json."""
