import pytest

from gitopsgen.formats.yaml.strict import load_all
from tests.support.combinations import rendered_stacks

pytestmark = pytest.mark.real


def test_the_api_server_accepts_every_distinct_application_of_every_combination(kube):
    texts = sorted({text for *_, files in rendered_stacks() for path, text in files.items() if path[:7] == "argocd/"})
    sent = [document for text in texts for _, document in load_all(text, "application")]
    applied = kube.apply("".join(texts), dry_run=True)
    assert [item["spec"] for item in applied] == [item["spec"] for item in sent]
    assert {"source", "sources"} <= {key for item in applied for key in item["spec"]}
