"""The options of the `nodeLabels` output."""

from pydantic import Field

from gitopsgen.model.spec.options import Texts
from gitopsgen.model.spec.outputs.labels import LabelOptions


class NodeLabelsOutput(LabelOptions):
    """Partial Nodes that carry the labels, and an admission policy that guards real Nodes."""

    argocd_users: Texts = Field(
        (),
        description="The Kubernetes users that Argo CD acts as, who may then neither create nor delete a Node. "
        "Default: its controller's service account, and `argocd-manager` in `kube-system`.",
    )
