"""Which sources and inventory each of Topograph's providers becomes."""

from itertools import cycle

import pytest

from gitopsgen.commands.topograph.engines import ENGINES
from gitopsgen.commands.topograph.providers import PROVIDERS
from tests.commands.topograph.test_import import declaration, left, run, spec

API = "https://api.example.com"
POOL = {"pool": "gpu"}
CLIQUE = {"source": "nodeLabels", "domain": "nvidia.com/gpu.clique"}
LABEL = {"accelerator": {"source": "kubernetes-label", "kubernetesLabel": {"key": "a.io/nvl"}}}
DUMP = {"source": "infiniband", "file": "ibnetdiscover.txt"}


def settings(provider, params=None, engine="k8s", **engine_params):
    return {"provider": {"name": provider, "params": params}, "engine": {"name": engine, "params": engine_params}}


@pytest.mark.parametrize(("provider", "engine"), list(zip(PROVIDERS, cycle(ENGINES))))
def test_every_provider_gives_a_declaration_that_loads_and_marks_its_stand_ins(fleet, provider, engine):
    run(fleet, settings(provider, engine=engine))
    fleet.run("validate")
    lines = declaration(fleet).splitlines()
    assert all("# TODO: " in lines[index - 1] for index, line in enumerate(lines) if "replace-me" in line)


@pytest.mark.parametrize(
    ("provider", "params", "discovery"),
    [
        ("gcp", {"project_id": "ours"}, [{"source": "gcp", "project": "ours", "domain": "subblock"}]),
        ("lambdai", {"url": API}, [{"source": "lambda", "url": API, "workspaceId": "replace-me"}]),
        ("netq", {"apiUrl": API}, [{"source": "netq", "url": API, "nmx": {}}]),
        ("dra", {}, [CLIQUE]),
        ("dra", LABEL, [{"source": "nodeLabels", "domain": "a.io/nvl"}]),
        ("infiniband-k8s", LABEL, [DUMP, {"source": "nodeLabels", "domain": "a.io/nvl"}]),
        ("infiniband-k8s", {"accelerator": {"source": "none"}}, [DUMP]),
        (
            "infiniband-bm",
            {"accelerator": {"source": "nvidia-smi"}},
            [DUMP, {"source": "nvidiaSmi", "file": "smi/*.txt"}],
        ),
        ("oci-sim", {"modelFileName": "../models/hall.yaml"}, [{"source": "model", "file": "hall.yaml"}]),
    ],
)
def test_a_providers_parameters_go_to_its_sources(fleet, provider, params, discovery):
    assert left(run(fleet, settings(provider, params))) == []
    assert spec(fleet)["discovery"] == discovery


def test_a_requests_regions_go_to_the_source(fleet):
    nodes = [{"region": region, "instances": {f"i-{region}": region}} for region in ("us-east-1", "eu-west-1")]
    result = run(fleet, settings("aws", engine="slurm") | {"nodes": nodes})
    assert spec(fleet)["discovery"] == [{"source": "aws", "regions": ["us-east-1", "eu-west-1"]}]
    assert left(result) == []
    assert spec(fleet)["inventory"]["instances"] == {"i-us-east-1": "us-east-1", "i-eu-west-1": "eu-west-1"}


@pytest.mark.parametrize("provider", ["aws", "oci"])
def test_a_slurm_site_is_asked_for_the_instance_ids_that_topograph_collected(fleet, provider):
    assert 'TODO: save a line such as "gpu-1: INSTANCE-ID"' in run(fleet, settings(provider, engine="slurm")).stderr
    assert spec(fleet)["inventory"] == {"source": "slurm", "instancesFrom": {"file": "instances.txt"}}


@pytest.mark.parametrize(("provider", "trimmed"), [("aws", {"trimTiers": 1}), ("infiniband-bm", {})])
def test_tiers_are_trimmed_only_where_topograph_trimmed_them(fleet, provider, trimmed):
    result = run(fleet, settings(provider, {"trimTiers": 1}, "slurm"))
    assert spec(fleet)["outputs"]["slurm"] == trimmed
    assert left(result) == ([] if trimmed else ["provider.params.trimTiers"])


@pytest.mark.parametrize(
    ("provider", "engines", "chosen", "listed"),
    [
        ("dra", None, POOL, False),
        ("aws", POOL, POOL, False),
        ("aws", None, None, True),
        ("dra", {"a": "b"}, {"a": "b"}, True),
    ],
)
def test_one_node_selector_chooses_the_inventory_and_another_is_listed(fleet, provider, engines, chosen, listed):
    result = run(fleet, settings(provider, {"nodeSelector": POOL}, nodeSelector=engines))
    assert spec(fleet)["inventory"].get("nodeSelector") == chosen
    assert left(result) == (["provider.params.nodeSelector"] if listed else [])


def test_slinkys_domain_label_outranks_the_provider(fleet):
    run(fleet, settings("infiniband-k8s", LABEL, "slinky", acceleratorDomainSourceLabel="a.io/nvl"))
    assert spec(fleet)["discovery"] == [{"source": "nodeLabels", "domain": "a.io/nvl"}, DUMP]
