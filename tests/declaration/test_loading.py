import pytest

from gitopsgen.declaration import parse_cluster
from gitopsgen.errors import InputError

PATH = "clusters/demo/cluster.yaml"
CLEAN = """\
apiVersion: gitopsgen/v1
kind: Cluster
metadata:
  name: demo
spec:
  discovery:
    - source: model
      file: model.yaml
  outputs:
    slurm: {}
"""
MODEL = "switches: {leaf: {}}\nblocks: [{switch: leaf, nodes: ['n[1-2]']}]\n"


def problems(text):
    with pytest.raises(InputError) as caught:
        parse_cluster(text, "demo")
    return [problem.removeprefix(f"{PATH}:") for problem in caught.value.problems]


def spec(more):
    return parse_cluster(CLEAN + more, "demo").spec


def test_all_errors_come_at_once_with_status_1_and_nothing_is_written(fleet):
    fleet.put("model.yaml", MODEL)
    fleet.put("cluster.yaml", CLEAN)
    fleet.run("reconcile")
    before = fleet.state()
    more = "    kwok: {trimtier: 1}\n    slurm: {}\n  guards: {maxChangedNodes: few}\n"
    fleet.put("cluster.yaml", CLEAN.replace("demo", "other").replace("source: model", "source: modle") + more)
    for command in ("reconcile", "render", "validate"):
        errors = fleet.run(command, status=1).stderr
        assert [line.partition(f"{PATH}:")[2] for line in errors.splitlines() if PATH in line] == [
            '4: the name is "other" but the folder is "demo". Make them the same.',
            '7: unknown source "modle"; did you mean "model"?',
            '11: unknown key "trimtier" in outputs.kwok; did you mean "trimTiers"?',
            '12: key "slurm" is already set on line 10',
            '13: guards.maxChangedNodes must be a whole number, not "few"',
        ]
    assert fleet.state() == before


def test_a_declaration_saved_another_way_changes_no_file(fleet):
    fleet.put("model.yaml", MODEL)
    fleet.put("cluster.yaml", CLEAN)
    fleet.run("reconcile")
    before = fleet.state()
    for text in (
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        f"%YAML 1.2\n---\n{CLEAN}...\n",
        CLEAN.replace("\n", " \t# é\n").rstrip(),
        CLEAN.replace("slurm: {}", "slurm:\n  overrides:\n  inventory:\n  guards:"),
    ):
        fleet.put("cluster.yaml", text)
        fleet.run("reconcile")
        assert fleet.state() == before


@pytest.mark.parametrize("name", ["0123", "on", "y", "1e3", "1.10"])
def test_an_unquoted_name_stays_as_written(name):
    (override,) = spec(f"  overrides: [{{nodes: {name}, group: {name}, reason: {name}}}]").overrides
    assert (override.nodes, override.group, override.reason) == ((name,), name, name)


def test_anchors_share_values():
    first, second = spec("  overrides:\n  - &pin {nodes: a, group: g, reason: why}\n  - {<<: *pin, nodes: b}").overrides
    assert second == first.model_copy(update={"nodes": ("b",)})


def test_a_reason_may_be_wrapped():
    (override,) = spec(
        "  overrides:\n  - nodes: a\n    exclude: yes\n    reason: >\n      sent for\n      repair\n"
    ).overrides
    assert override.reason == "sent for repair"


@pytest.mark.parametrize("nodes", ["n[1-2],login", "['n[1-2]', login, n1]"])
def test_nodes_without_a_source_are_a_list(nodes):
    inventory = spec(f"  inventory:\n    nodes: {nodes}").inventory
    assert (inventory.source, inventory.nodes) == ("list", ("n1", "n2", "login"))


def test_a_node_selector_without_a_source_gets_one_message_that_leads_to_the_fix():
    assert problems(CLEAN + "  inventory: {nodeSelector: {a: b}}") == [
        '11: unknown key "nodeSelector" in inventory; it needs "source: kubernetes"'
    ]
    assert spec("  inventory: {source: kubernetes, nodeSelector: {a: b}}").inventory.node_selector == {"a": "b"}


@pytest.mark.parametrize(
    ("written", "everything", "nodes"),
    [
        ("true", True, ()),
        ("on", True, ()),
        ("Off", False, ()),
        ("'n[1-2]'", False, ("n1", "n2")),
        ("[a]", False, ("a",)),
    ],
)
def test_elastic_has_short_forms(written, everything, nodes):
    elastic = spec(f"  inventory: {{elastic: {written}}}").inventory.elastic
    assert (elastic.everything, elastic.nodes) == (everything, nodes)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("    nfdd:", 'unknown key "nfdd" in outputs; did you mean "nfd"?'),
        ("    kwok: {profile: {cpu: 1, memory: 1, gpu: 1}}", 'did you mean "gpus"?'),
        ("    nfd: true", 'outputs.nfd must be a mapping of keys and values, not "true"'),
        ("    argocd:", 'outputs.argocd lacks the key "repoURL"'),
        ("    argocd: {}", 'outputs.argocd lacks the key "repoURL"'),
        ("    argocd: {repoURL: }", "outputs.argocd.repoURL must not be empty"),
        ("  inventory: {node: a}", 'unknown key "node" in inventory; did you mean "nodes"?'),
        ("  inventory: {partitions: gpu}", '"partitions" in inventory; it needs "source: slurm"'),
        ("  inventory: {file: a}", 'it needs "source: kubernetes" or "source: slurm"'),
        ("  inventory: {source: slurm, nodes: a}", 'it needs "source: list"'),
        ("  inventory: {elastic: {nodes: a, al: true}}", 'did you mean "all"?'),
        ("  inventory: {elastic: {pool: spot}}", "only the kubernetes inventory knows labels"),
        ("  inventory: {source: , nodes: a}", "inventory.source must be one of: "),
        ("  inventory: gpu-1", 'inventory must be a mapping of keys and values, not "gpu-1"'),
        ("  inventory: {nodes: []}", "nodes must not be empty"),
        ("  inventory: {nodes: 'n[2-1]'}", "runs backwards"),
        ("  inventory: {nodes: a/b}", '"a/b" is not a host name'),
        ("  inventory: {nodes: [N1, n1]}", "differ only in case"),
        ("  inventory: {source: slurm, command: sinfo -N}", "give a list of arguments"),
        ("  inventory: {source: slurm, command: ['']}", "must start with a program"),
        ("  inventory: {source: slurm, command: [a], file: b}", "not both"),
        ("  guards: {maxUnseenShare: 50}", 'must be less than or equal to 1, not "50"'),
        ("  overrides: [{nodes: a, group: g}]", 'overrides[0] lacks the key "reason"'),
        ("  overrides: [{nodes: a, reason: r}]", "either pin the nodes"),
        ("  overrides: [{group: g, reason: r}]", 'give "nodes"'),
        ("  overrides: [{nodes: a, group: g, exclude: true, reason: r}]", "either pin the nodes"),
        ("  overrides: [{nodes: a, group: g, path: [h], reason: r}]", "not both"),
        ("  overrides: [{nodes: a, group: g, rename: h, reason: r}]", '"rename" goes with exactly one'),
        ("  overrides: [{nodes: a, group: no-topology, reason: r}]", "Slurm's switch for nodes without a place"),
        (f"  overrides: [{{nodes: a, group: s{'9' * 20}, reason: r}}]", "ends in 20 digits"),
        ("  overrides: [{nodes: a, group: a b, reason: r}]", "is not a usable name"),
        ('  "a\\nb\\e": 1', r'unknown key "a\nb\x1b"'),
        ("\xa0\xa0runner: a", r'unknown key "\xa0\xa0runner"'),
        ("\trunner: a", "Indent with spaces"),
    ],
)
def test_a_mistake_is_reported_on_its_line_with_its_cause(more, message):
    found = problems(CLEAN + more)
    assert any(message in problem for problem in found), found
    assert all(problem.startswith("11: ") for problem in found)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (CLEAN, "# nothing\n", "1: the file is empty"),
        (CLEAN, "- a", "1: the file must be a mapping of keys and values, not a list"),
        ("/v1", "/v2", '1: apiVersion must be "gitopsgen/v1", not "gitopsgen/v2"'),
        ("name: demo", "name:", "4: metadata.name must not be empty"),
        ("name: demo", "name: Demo", '4: metadata.name: "Demo" is not a cluster name'),
        ("- source", "  source", "6: discovery must be a list, not a mapping"),
        ("source: model\n      ", "", '7: discovery[0] lacks the key "source"'),
        ("source: model\n      file: ", "", '7: discovery[0] must be a mapping of keys and values, not "model.yaml"'),
        ("model\n      file: model.yaml", "infiniband", '7: discovery[0]: give "file"'),
        ("model.yaml", "[]", "8: discovery[0].file must not be empty"),
        ("model.yaml", "m\n      rewrite: {match: '(', replace: a}", '9: discovery[0].rewrite.match: "(" is not a'),
        ("model.yaml", "m\n      rewrite: {match: a, replace: $1}", "9: discovery[0].rewrite: $1 is not a group"),
        ("    slurm: {}\n", "", "9: outputs must not be empty"),
    ],
)
def test_one_mistake_gives_one_message(old, new, message):
    (problem,) = problems(CLEAN.replace(old, new))
    assert problem.startswith(message)


def test_a_misnamed_declaration_is_reported_and_not_skipped(fleet):
    fleet.put("cluster.yml", CLEAN)
    assert f"{PATH}: no such file" in fleet.run("validate", status=1).stderr


def test_a_missing_cluster_gets_the_next_step(fleet):
    assert "gitopsgen init" in fleet.run("validate", status=1).stderr
    fleet.put("cluster.yaml", CLEAN)
    assert 'did you mean "demo"?' in fleet.run("validate", "--cluster", "dmeo", status=1).stderr
