"""`show` as Mermaid and HTML, and for other commits. tests/real/test_map.py runs the page in a browser."""

import json
import re
from base64 import b64encode
from hashlib import sha256
from html import unescape
from html.parser import HTMLParser

import pytest

from tests.support.fleet import Fleet
from tests.support.hall import REASON, changed, commit, write_hall
from tests.support.racks import declare, model, rack

LOCK = "clusters/demo/topology.lock.yaml"


class Page(HTMLParser):
    """`nodes` has each drawn node's groups from the top, its marks and its notes."""

    def __init__(self, fleet, *flags):
        super().__init__()
        self.nodes, self.groups, self.colours, self.tags = {}, {}, {}, []
        self._path, self._cell = [], None
        self.text = fleet.run("show", "demo", "--format", "html", *flags).stdout
        self.feed(self.text)

    def handle_starttag(self, tag, attributes):
        values = dict(attributes)
        self.tags.append(tag)
        self._cell = values if tag == "i" and "aria-hidden" not in values else None
        if tag == "section":
            self._path.append(values.get("data-group", "tray"))
            self.groups[self._path[-1]] = values["class"].split()[2:]
        if values.get("data-domain"):
            self.colours.setdefault(values["data-domain"], set()).add(values["class"].split()[1])

    def handle_endtag(self, tag):
        self._cell = None
        if tag == "section":
            self._path.pop()

    def handle_data(self, name):
        if self._cell is not None:
            assert name not in self.nodes
            notes = dict(json.loads(self._cell.get("data-notes", "[]")))
            self.nodes[name] = ("/".join(self._path), " ".join(self._cell.get("class", "").split()), notes)

    @property
    def marks(self):
        return {node: marks for node, (_, marks, _) in self.nodes.items() if marks}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    fleet = Fleet(tmp_path_factory.mktemp("show") / "fleet")
    changed(fleet)
    return fleet


def history(fleet, *steps):
    for nodes, racks in steps:
        declare(fleet, {"slurm": {}}, racks, inventory={"nodes": [nodes]})
        commit(fleet)


def test_the_map_has_each_node_of_the_lock_once_in_its_groups(site):
    page = Page(site)
    expected = {node: "/".join(reversed(path)) for node, path in site.paths().items()} | {"n2": "tray", "n13": "tray"}
    assert {node: path for node, (path, *_) in page.nodes.items()} == expected
    assert page.marks == {"n1": "pinned", "n2": "excluded", "n13": "unplaced"}


def test_a_change_marks_its_nodes_and_draws_removed_ones_where_they_were(site):
    page = Page(site, "--since", "HEAD~1")
    assert page.marks == {
        **{"n1": "pinned changed", "n2": "excluded removed", "n3": "moved", "n13": "unplaced added"},
        **dict.fromkeys(["n4", "n9", "n10"], "removed"),
        **dict.fromkeys(["n11", "n12"], "added"),
    }
    assert page.nodes["n9"][0] == "core/spine/leaf-3"
    assert page.nodes["n3"] == ("core/spine/leaf-2", "moved", {"was in": "leaf-1, spine, core, nvl-1"})
    assert {name: fate for name, fate in page.groups.items() if fate} == {"leaf-3": ["gone"], "leaf-4": ["new"]}


def test_a_racks_hostlist_leaves_out_the_nodes_that_were_removed(site):
    captions = re.findall(r"<p title=.*>(.+)</p>", Page(site, "--since", "HEAD~1").text)
    assert captions == ["n13", "n2", "n1", "n[3,5-8]", "n[11-12]"]


def test_a_fleets_own_style_sheet_is_the_one_that_the_policy_allows(fleet):
    write_hall(fleet, 12)
    fleet.write("templates/map/map.css.j2", "i { color: red; }\n")
    text, digest = Page(fleet).text, b64encode(sha256(b"i { color: red; }\n").digest()).decode()
    assert "<style>i { color: red; }\n</style>" in text
    assert f"style-src 'sha256-{digest}'" in unescape(text)


def test_a_removed_node_stays_with_its_group_when_the_depth_changes(fleet):
    history(
        fleet,
        ("n[1-6]", model(rack("a", "n[1-3]"), rack("b", "n[4-6]"), spine=["a", "b"])),
        ("n[1-5]", model(rack("a", "n[1-3]"), rack("b", "n[4-5]"))),
    )
    nodes = Page(fleet, "--since", "HEAD~1").nodes
    assert (nodes["n5"][:2], nodes["n6"][:2]) == (("core/spine/b", ""), ("core/spine/b", "removed"))


def test_a_domain_has_one_colour_across_groups_and_without_any(fleet):
    racks = model(rack("a", "n1", "x"), rack("b", "n2", "x"), rack("b", "n3", "y"), rack(None, "n4", "y"))
    history(fleet, ("n[1-4]", racks))
    page = Page(fleet)
    assert page.colours == {"x": {"colour-0"}, "y": {"colour-1"}}
    assert page.nodes["n4"][0] == "tray"
    assert "no fabric group<br>1 node" in fleet.run("show", "demo", "--format", "mermaid").stdout


def test_an_override_reason_stays_text(site):
    page = Page(site)
    assert page.nodes["n1"][2]["override"] == REASON
    assert (page.tags.count("script"), page.tags.count("img"), page.text.isascii()) == (1, 0, True)


def test_a_revision_is_drawn_without_the_work_tree(fleet):
    changed(fleet)
    drawn = Page(fleet, "--since", "HEAD~1")
    fleet.git("rm", "-rq", "clusters")
    page = Page(fleet, "--revision", "main", "--since", "HEAD~1")
    assert page.nodes == drawn.nodes
    assert f"at main ({fleet.git('rev-parse', 'main')[:10]})" in page.text
    assert "leaf-3" in fleet.run("show", "demo", "n9", "--revision", "HEAD~1").stdout


def test_since_a_commit_without_the_cluster_every_node_is_added(fleet):
    fleet.git("commit", "--allow-empty", "-m", "Start")
    write_hall(fleet, 12)
    assert list(Page(fleet, "--since", "HEAD").marks.values()) == ["added"] * 12
    assert "Give --revision another commit" in fleet.run("show", "demo", "--revision", "HEAD", status=1).stderr


@pytest.mark.parametrize("flag", ["--since", "--revision"])
@pytest.mark.parametrize("revision", ["nope", "", "--all"])
def test_an_unknown_revision_is_refused_with_no_page(site, flag, revision):
    result = site.run("show", "demo", "--format", "html", f"{flag}={revision}", status=1)
    assert f'{flag}: this repository has no revision "{revision}"' in result.stderr
    assert not result.stdout


@pytest.mark.parametrize("flag", ["--since", "--revision"])
def test_a_commit_with_a_broken_lock_is_named(fleet, flag):
    write_hall(fleet, 12)
    fleet.write(LOCK, "nodes: {}\n")
    fleet.git("add", "--all")
    fleet.git("commit", "-m", "Break the lock")
    write_hall(fleet, 12)
    error = fleet.run("show", "demo", "--format", "html", flag, "HEAD", status=1).stderr
    assert f"HEAD ({fleet.git('rev-parse', 'HEAD')[:10]}): {LOCK}:1: this is not a whole lock" in error
    assert "Restore" not in error


def test_since_is_only_for_the_map(site):
    assert "gitopsgen diff" in site.run("show", "demo", "--since", "HEAD", status=2).stderr


def test_mermaid_draws_the_groups_and_counts_the_nodes_outside_them(site):
    lines = site.run("show", "demo", "--format", "mermaid").stdout.splitlines()
    assert lines[0] == "flowchart LR"
    assert '  g_spine --- g_leaf__2["leaf-2<br>5 nodes"]' in lines
    assert lines[-2:] == ['  unplaced(["unplaced<br>1 node"])', '  excluded(["excluded<br>1 node"])']


def test_mermaid_says_how_many_groups_it_leaves_out(fleet):
    write_hall(fleet, 18 * 201)
    assert '"201 more not drawn"' in fleet.run("show", "demo", "--format", "mermaid").stdout


def test_mermaid_draws_one_nodes_path(site):
    assert site.run("show", "demo", "n3", "--format", "mermaid").stdout.splitlines() == [
        "flowchart LR",
        '  g_core["core<br>tier 2"] --- g_spine["spine<br>tier 1"] --- g_leaf__2["leaf-2<br>tier 0"]'
        ' --- host(["n3<br>placed"])',
        '  domain["nvl-2<br>domain"] -.- host',
    ]
    assert (
        site.run("show", "demo", "n13", "--format", "mermaid").stdout == 'flowchart LR\n  host(["n13<br>unplaced"])\n'
    )


def test_a_branch_is_compared_with_where_it_left_main_and_has_its_own_reasons(fleet):
    def pinned(nodes, reason):
        overrides = [{"nodes": "n1", "group": "a", "reason": reason}]
        declare(fleet, {"slurm": {}}, model(rack("a", nodes)), overrides=overrides, inventory={"nodes": [nodes]})
        commit(fleet)

    pinned("n[1-4]", "at first")
    fleet.git("switch", "-qc", "proposal")
    pinned("n[1-5]", "on the branch")
    fleet.git("switch", "-q", "main")
    pinned("n[1-4,9]", "on main")
    page = Page(fleet, "--since", "main", "--revision", "proposal")
    assert page.marks == {"n1": "pinned", "n5": "added"}
    assert page.nodes["n1"][2]["override"] == "on the branch"
    assert f"since {fleet.git('rev-parse', 'main~1')[:10]}, the merge base with main" in page.text
    fleet.git("switch", "-q", "proposal")
    assert Page(fleet, "--since", "main").marks == page.marks


def test_a_renamed_cluster_is_compared_with_its_former_self(fleet):
    write_hall(fleet, 12)
    (fleet.root / "clusters/demo").rename(fleet.root / "clusters/old")
    fleet.git("add", "--all")
    fleet.git("commit", "-m", "Under the old name")
    fleet.git("rm", "-rq", "clusters/old")
    write_hall(fleet, 13)
    page = Page(fleet, "--since", "HEAD")
    assert page.marks == {"gpu-00013": "added"}
    assert "cluster renamed from old, 1 node added" in page.text


def test_a_change_among_nodes_without_a_place_is_a_change(fleet):
    for nodes, excluded, reason in (("n[1-5]", "n5", "in repair"), ("n[1-3,5-6]", "n3", "retired")):
        overrides = [{"nodes": excluded, "exclude": True, "reason": reason}]
        declare(fleet, {"slurm": {}}, model(rack("a", "n[1-2]")), inventory={"nodes": [nodes]}, overrides=overrides)
        commit(fleet)
    page = Page(fleet, "--since", "HEAD~1")
    assert page.marks == {"n3": "excluded changed", "n4": "removed", "n5": "unplaced changed", "n6": "unplaced added"}
    assert (page.nodes["n5"][2]["was"], page.nodes["n5"][2]["former override"]) == ("excluded", "in repair")
    summary = "1 node now excluded; 1 node without a place left; 1 node now unplaced; 1 node joined without a place"
    assert f"<h2>{summary}</h2>" in page.text


def test_a_group_that_moves_whole_says_where_from_and_leaves_no_gap(fleet):
    racks = [rack("a", "n[1-2]"), rack("b", "n[3-4]"), rack("c", "n[5-6]"), rack("d", "n[7-8]"), rack("e", "n9")]
    history(
        fleet,
        ("n[1-9]", model(*racks, east=["a", "b", "e"], west=["c", "d"])),
        ("n[1-9]", model(*racks, east=["a", "b"], west=["c", "d", "e"])),
    )
    page = Page(fleet, "--since", "HEAD~1")
    assert "n9 from east" in re.sub("</?span>", "", page.text)
    assert "s" not in page.tags


def test_without_a_merge_base_the_map_says_that_it_compares_the_commit_itself(fleet):
    changed(fleet)
    unrelated = fleet.git("commit-tree", "-m", "No parent", "HEAD~1^{tree}")
    page = Page(fleet, "--since", unrelated)
    assert page.marks == Page(fleet, "--since", "HEAD~1").marks
    assert "itself, as this clone has no merge base with it" in page.text


def test_a_fleets_own_page_gets_each_node_once_from_racks_of_four_values(fleet):
    changed(fleet)
    fleet.write(
        "templates/map/page.html.j2",
        "{% for box in map.boxes recursive %}{{ loop(box.boxes) }}{% for _, _, _, cells in box.racks %}"
        "{% for name, _, _, _ in cells %}{{ name }} {% endfor %}{% endfor %}{% endfor %}",
    )
    assert sorted(Page(fleet, "--since", "HEAD~1").text.split()) == sorted(f"n{number}" for number in range(1, 14))
