"""What a new cluster takes from the fleet's defaults, so that its declaration does not cover them up."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from gitopsgen.model.spec.options import is_off, listed

OUTSIDE_KUBERNETES = frozenset({"slurm", "graph"})
"""The outputs that leave Argo CD nothing to apply."""


@dataclass(frozen=True)
class Inherited:
    spec: Mapping[str, Any]
    """The defaults that select the cluster, merged, as they were typed."""

    @property
    def outputs(self) -> Mapping[str, Any]:
        return self.spec.get("outputs") or {}

    @property
    def turned_on(self) -> set[str]:
        return {name for name, options in self.outputs.items() if not is_off(options)}

    @property
    def chooses_outputs(self) -> bool:
        """`argocd` only delivers what the others render."""
        return bool(self.turned_on - {"argocd"})

    @property
    def has_kubernetes(self) -> bool:
        return bool(self.turned_on - OUTSIDE_KUBERNETES) or not is_off(self.spec.get("stack", False))

    def has_source(self, kind: str, files: Collection[str]) -> bool:
        """Whether its discovery has a source of this kind, which reads these files."""
        sources = (source for source in self.spec.get("discovery") or () if source["source"] == kind)
        return any(set(files) <= set(listed(source.get("file") or ())) for source in sources)

    def argocd_keys(self, *, url_is_given: bool) -> tuple[str, ...]:
        """The keys of the output `argocd` that are left for the declaration to set."""
        if "argocd" not in self.outputs:
            return "repoURL", "destination"
        shared = self.outputs["argocd"] or {}
        return ("repoURL",) if url_is_given or not (is_off(shared) or shared.get("repoURL")) else ()

    def stack_criteria(self, proposed: Mapping[str, str]) -> dict[str, str]:
        """Those of `proposed` that the defaults leave open."""
        shared = self.spec.get("stack") or {}
        return {} if is_off(shared) else {key: value for key, value in proposed.items() if not shared.get(key)}
