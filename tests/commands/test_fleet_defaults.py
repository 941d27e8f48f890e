"""gitopsgen.yaml is an input of every command, as cluster.yaml is."""

import json

import pytest

from tests.support.defaults import declaration, for_canaries, share, three_clusters
from tests.support.fleet import ARGOCD
from tests.support.small_cluster import commit_all

KAI = for_canaries("outputs: {kai: {}}")
ALL = ["eu-1", "eu-2", "us-1"]


@pytest.fixture(autouse=True)
def _clusters(fleet):
    three_clusters(fleet)
    commit_all(fleet)


def touched(fleet, *flags, status=0):
    listed = json.loads(fleet.run("list", "--changed-since", "HEAD", "--format=json", *flags, status=status).stdout)
    return [one["name"] for one in listed["clusters"] + listed["failed"]]


def test_a_change_goes_to_the_canary_first_and_then_to_the_rest(fleet):
    def stale():
        report = json.loads(fleet.run("render", "--format=json").stdout)
        return [one["name"] for one in report["clusters"] if one["changed"]]

    fleet.run("reconcile")
    share(fleet, for_canaries("outputs: {graph: {}}"))
    assert touched(fleet) == stale() == ["eu-1"]
    commit_all(fleet)
    share(fleet, "spec: {outputs: {graph: {}}}")
    assert touched(fleet) == stale() == ["eu-2", "us-1"]


def test_an_edit_that_changes_no_merged_declaration_touches_no_cluster(fleet):
    share(fleet, "spec: {guards: {maxChangedNodes: 2}, runner: a}")
    commit_all(fleet)
    share(
        fleet,
        "spec: {runner: 'a'}",
        "selector: {ring: none}, spec: {runner: b}",
        "spec: {guards: {maxChangedNodes: 2}}",
    )
    fleet.write("gitopsgen.yaml", "# A comment\n" + (fleet.root / "gitopsgen.yaml").read_text())
    assert touched(fleet) == []


def test_a_cluster_that_overrides_the_changed_value_is_not_touched(fleet):
    fleet.put("cluster.yaml", declaration("eu-2", spec="runner: own"), "eu-2")
    commit_all(fleet)
    share(fleet, "spec: {runner: shared}")
    assert touched(fleet) == ["eu-1", "us-1"]
    assert touched(fleet, "--selector", "ring=canary") == ["eu-1"]


def test_quoting_a_helm_value_is_a_change(fleet):
    share(fleet, for_canaries("outputs: {slinky: {values: {a: 1}}}"))
    commit_all(fleet)
    share(fleet, for_canaries("outputs: {slinky: {values: {a: '1'}}}"))
    assert touched(fleet) == ["eu-1"]


def test_a_changed_label_touches_its_cluster(fleet):
    fleet.put("cluster.yaml", declaration("us-1", "ring: canary"), "us-1")
    assert touched(fleet) == ["us-1"]


def test_breaking_and_mending_clusters_through_the_fleet_file_touches_them(fleet):
    share(fleet, for_canaries("outputs: {argocd: {}}"))
    assert touched(fleet, status=1) == ["eu-1"]
    (fleet.root / "gitopsgen.yaml").unlink()
    assert touched(fleet, status=1) == ALL
    fleet.write("gitopsgen.yaml", "spec: [")
    commit_all(fleet)
    share(fleet)
    assert touched(fleet) == ALL


@pytest.mark.parametrize("command", ["validate", "reconcile", "health", "list --changed-since HEAD --format json"])
def test_a_fault_in_the_fleet_file_fails_the_run_once_even_if_it_selects_no_cluster(fleet, command):
    share(fleet, "selector: {ring: none}, spec: {runer: a}")
    result = fleet.run(*command.split(), status=1)
    assert (result.stdout, result.stderr) == (
        "",
        'gitopsgen.yaml:6: unknown key "runer" in defaults[1].spec; did you mean "runner"?\n',
    )


@pytest.mark.parametrize("command", ["validate", "plan", "health", "list", "verify"])
def test_a_fault_that_shows_only_after_the_merge_is_printed_once_with_its_clusters(fleet, command):
    share(fleet, "selector: {ring: stable}, spec: {outputs: {argocd: {}}}")
    said = [line for line in fleet.run(command, status=1).stderr.splitlines() if "repoURL" in line]
    assert said == ['eu-2, us-1: gitopsgen.yaml:6: outputs.argocd lacks the key "repoURL"']


@pytest.mark.parametrize(
    "spec",
    [
        "discovery: [{source: hostnames, match: '(?P<tier0>none)'}], inventory: {nodes: a}",
        "overrides: [{nodes: gpu-01, group: nowhere, reason: test}]",
        "outputs: {kwok: {profile: nothing}}",
        f"stack: {{service: nowhere}}, outputs: {{argocd: {json.dumps(ARGOCD)}}}",
    ],
    ids=["discover", "settle", "render", "stack"],
)
def test_a_later_stage_names_the_line_of_the_default(fleet, spec):
    share(fleet, for_canaries(spec))
    assert "eu-1: gitopsgen.yaml:6: " in fleet.run("plan", "--cluster", "eu-1", status=1).stderr


@pytest.mark.parametrize("command", ["validate", "list"])
def test_a_selector_that_no_cluster_meets_gets_one_warning(fleet, command):
    share(fleet, KAI, "selector: {ring: canry}, spec: {runner: a}")
    assert fleet.run(command).stderr == (
        "gitopsgen.yaml:7: no cluster has ring=canry, so this default does nothing; "
        "labels in use: region=eu, region=us, ring=canary, ring=stable\n"
    )


def test_query_explains_which_file_set_each_value(fleet):
    share(fleet, for_canaries("guards: {maxChangedNodes: 1, maxChangedShare: 0.2}"))
    fleet.put("cluster.yaml", declaration("eu-1", "ring: canary", "guards: {maxChangedNodes: 2}"), "eu-1")
    assert fleet.run("query", "eu-1", "spec.guards", "--explain").stdout.splitlines() == [
        "spec.guards.maxUnseenShare: 0.5  # default",
        "spec.guards.maxChangedShare: 0.2  # gitopsgen.yaml:6",
        "spec.guards.maxChangedNodes: 2  # clusters/eu-1/cluster.yaml:4",
    ]


@pytest.mark.parametrize("written", ["kai: {}", "kai: ", "graph: {}"])
def test_query_explains_which_default_turned_an_output_on(fleet, written):
    output = f"spec.outputs.{written.partition(':')[0]}"
    share(fleet, for_canaries(f"outputs: {{{written}}}"))
    assert fleet.run("query", "eu-1", output, "--explain").stdout.startswith(f"{output}: {{}}  # gitopsgen.yaml:6\n")


def test_query_explains_the_helm_values_of_a_stack(fleet):
    def stack(values):
        return f"stack: {{components: {{kueue: {{values: {values}}}}}}}"

    share(fleet, f"spec: {{outputs: {{argocd: {json.dumps(ARGOCD)}}}, {stack('{ours: {a: 1, b: 1, c: 1}}')}}}")
    fleet.put("cluster.yaml", declaration("eu-1", spec=stack("{ours: {b: 2, c: null}}")), "eu-1")
    for section in ("stack", "spec.stack"):
        lines = fleet.run("query", "eu-1", f"{section}.components.kueue.values.ours", "--explain").stdout.splitlines()
        assert [line.partition("ours.")[2] for line in lines] == [
            "a: 1  # gitopsgen.yaml:6",
            "b: 2  # clusters/eu-1/cluster.yaml:4",
            "c: null  # clusters/eu-1/cluster.yaml:4",
        ]


def test_diff_says_for_which_clusters_the_defaults_changed(fleet):
    share(fleet, for_canaries("runner: a"))
    commit_all(fleet)
    report = json.loads(fleet.run("diff", "HEAD~1", "--format=json").stdout)
    assert [one["consequences"] for one in report["clusters"]] == [
        ["`gitopsgen.yaml` was edited. No generated file changes."],
        [],
        [],
    ]


def test_a_commit_warns_of_a_fleet_file_that_is_not_committed(fleet):
    share(fleet, for_canaries("outputs: {graph: {}}"))
    assert "gitopsgen.yaml is not committed" in fleet.run("reconcile", "--cluster", "eu-1").stderr


@pytest.mark.parametrize(
    ("command", "spec"),
    [
        ("plan", "discovery: [{source: infiniband, file: gone.txt}]"),
        ("plan", "discovery: [{source: lldp, file: ['gone/*.json']}]"),
        ("plan", "discovery: [{source: ufm, url: 'https://127.0.0.1:1', tokenEnv: HOME, caBundle: gone.pem}]"),
        ("plan", "inventory: {source: kubernetes, file: gone.json}"),
        ("validate", "health: {plan: gone.csv}"),
    ],
)
def test_a_missing_file_names_the_default_that_gave_its_path(fleet, command, spec):
    share(fleet, for_canaries(spec))
    said = fleet.run(command, "--cluster", "eu-1", status=1).stderr
    assert said.endswith(". The path comes from the default at gitopsgen.yaml:6.\n")
    fleet.put("cluster.yaml", declaration("eu-1", "ring: canary", spec), "eu-1")
    assert "gitopsgen.yaml" not in fleet.run(command, "--cluster", "eu-1", status=1).stderr


WHOLE, RACK = "{reason: audit}", "{nodes: 'gpu-[01-04]', reason: audit}"
ONE_NODE = "{nodes: gpu-09, reason: repair}"


@pytest.mark.parametrize("shared", [WHOLE, f"[{WHOLE}]", f"[{RACK}]"])
@pytest.mark.parametrize("command", ["validate", "plan"])
def test_a_freeze_that_replaces_the_fleets_gets_a_warning(fleet, command, shared):
    fleet.run("reconcile", "--cluster", "eu-1")
    share(fleet, f"spec: {{freeze: {shared}}}")
    fleet.put("cluster.yaml", declaration("eu-1", spec=f"freeze: {ONE_NODE}"), "eu-1")
    said = " ".join(fleet.run(command).stdout.split())
    assert said.count("replaces the freeze") == 1
    assert 'clusters/eu-1/cluster.yaml:4: this list replaces the freeze "audit" (gitopsgen.yaml:6)' in said


def test_a_later_default_that_replaces_a_freeze_gets_the_warning_unless_it_was_lifted_first(fleet):
    first, last = f"spec: {{freeze: {WHOLE}}}", for_canaries(f"freeze: {ONE_NODE}")
    share(fleet, first, last)
    assert "gitopsgen.yaml:7: this list replaces" in fleet.run("validate").stdout
    share(fleet, first, for_canaries("freeze: []"), last)
    assert "replaces" not in fleet.run("validate").stdout


@pytest.mark.parametrize("own", ["[]", "{reason: own}", f"[{ONE_NODE}, {RACK}]"])
def test_a_freeze_that_is_lifted_covered_or_repeated_gets_no_warning(fleet, own):
    share(fleet, f"spec: {{freeze: {RACK}}}")
    fleet.put("cluster.yaml", declaration("eu-1", spec=f"freeze: {own}"), "eu-1")
    assert "replaces" not in fleet.run("validate").stdout


def sent_to(destination):
    return f"outputs: {{argocd: {{repoURL: 'https://git.example.com/f.git', destination: {destination}}}}}"


@pytest.mark.parametrize("destination", ["{name: hub}", "{server: 'https://hub.example.com'}"])
def test_a_default_that_sends_two_clusters_to_one_destination_gets_one_warning(fleet, destination):
    share(fleet, f"selector: {{region: eu}}, spec: {{{sent_to(destination)}}}")
    [warning] = fleet.run("validate", "--cluster", "eu-2").stderr.splitlines()
    assert warning.startswith("gitopsgen.yaml:6: the clusters eu-1, eu-2 share the Argo CD destination")
    assert fleet.run("validate", "--cluster", "us-1").stderr == ""


def test_a_copied_destination_collides_with_the_cluster_of_that_name(fleet):
    share(fleet, f"spec: {{{sent_to('null')}}}")
    assert fleet.run("validate").stderr == ""
    fleet.put("cluster.yaml", declaration("us-1", spec=sent_to("{name: eu-1}")), "us-1")
    assert fleet.run("validate").stderr.startswith("clusters/us-1/cluster.yaml:4: the clusters eu-1, us-1 share")
