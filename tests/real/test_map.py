"""The HTML map in headless Chromium, worked by keyboard."""

import pytest

from gitopsgen.formats import hostlist
from tests.support.chromium import Chromium
from tests.support.fleet import Fleet
from tests.support.hall import REASON, changed, write_hall
from tests.support.sick_fabric import cut_uplink, name_with_markup, scan, sound

pytestmark = pytest.mark.real

IN_VIEW = """(() => {
  const cell = document.querySelector(".current"), box = cell.getBoundingClientRect();
  return document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2) === cell;
})()"""
# The WCAG ratio of each node's name to the fill behind it.
CONTRASTS = """[...document.querySelectorAll("main i:not(.unplaced, .excluded)")].map((cell) => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).reduce(
    (sum, value, index) => sum + [0.2126, 0.7152, 0.0722][index] * ((value / 255 + 0.055) / 1.055) ** 2.4, 0.05);
  const style = getComputedStyle(cell), ratio = light(style.color) / light(style.backgroundColor);
  return Math.max(ratio, 1 / ratio);
})"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with Chromium(tmp_path_factory.mktemp("profile")) as running:
        yield running


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    fleet = Fleet(tmp_path_factory.mktemp("map") / "fleet")
    changed(fleet)
    return fleet


@pytest.fixture
def show(browser, tmp_path):
    """Opens a map. By the end of the test it must have raised no error and loaded nothing else."""
    file = tmp_path / "map.html"

    def opened(fleet, *arguments, **window):
        file.write_text(fleet.run("show", "demo", *arguments, "--format", "html").stdout)
        browser.open(file, **window)
        return browser

    yield opened
    assert (browser.errors, browser.requests) == ([], [file.as_uri()])


def search(page, query):
    page.press("/")
    page.type(query)
    return page.texts(".match")


def place(page):
    return dict(
        page.value("[...document.querySelector('#place').children].map(f => [...f.childNodes].map(p => p.textContent))")
    )


@pytest.mark.parametrize(
    ("query", "found", "count"),
    [
        ("n1", "n1", "1 of 1"),
        (" N5.example.com ", "n5", "1 of 1"),
        ("1", "n[1,11-13]", "1 of 4"),
        ("n[5-6,11],n3 n7", "n[3,5-7,11]", "1 of 5"),
        ("n[1-1][1-4]", "n[11-13]", "1 of 3; 1 not in this cluster"),
        ("leaf-4", "n[11-12]", "1 of 2"),
        ("nvl-2", "n[3,5-8]", "1 of 5"),
        ("is:unplaced", "n13", "1 of 1"),
        ("n[05-06]", "", "No node matches"),
        (".*", "", "No node matches"),
        ("n[1-", "", "The brackets do not pair up"),
        ("n[9-1]", "", "The range 9-1 runs backwards"),
        ("n[<b>]", "", '"<b>" is neither a number nor a range'),
        ("n[1-9999][1-9999]", "", "A hostlist may have 500,000 names at most"),
    ],
)
def test_search_finds_names_parts_and_hostlists(show, site, query, found, count):
    page = show(site)
    assert sorted(search(page, query)) == sorted(hostlist.expand(found))
    assert page.texts("#count") == [count]


def test_each_kind_of_change_has_a_sign_of_its_own(show, site):
    page = show(site, "--since", "HEAD~1")
    signs = page.value(
        "[...document.querySelectorAll('main i')].map(i => [i.textContent, getComputedStyle(i, '::before').content])"
    )
    assert {node: sign.strip('"') for node, sign in signs if sign != "none"} == {
        **{"n11": "+", "n12": "+", "n3": "~", "n13": "?"},
        **dict.fromkeys(["n2", "n4", "n9", "n10"], "\N{MINUS SIGN}"),
    }


def test_the_keyboard_reaches_the_legend_the_map_and_the_list_of_changes(show, site):
    page = show(site, "--since", "HEAD~1")
    page.press("/", "Tab", "Tab", "Enter")
    assert (page.texts(".match"), page.texts(".current")) == (["n11", "n12"], ["n11"])
    page.press("Enter")
    assert page.texts(".current") == ["n12"]
    page.press("Escape", *["Tab"] * 6, "ArrowRight", "ArrowDown", "ArrowDown", "ArrowRight")
    assert (page.texts(".match"), place(page)["removed"]) == ([], "n4")
    page.press("Tab", "Enter")
    assert page.texts(".match") == ["n2", "n4"]


@pytest.mark.parametrize(("node", "fact"), [("N1", ("override", REASON)), ("n9", ("tier 0", "leaf-3"))])
def test_the_page_opens_on_a_node_and_shows_its_place_as_text(show, site, node, fact):
    page = show(site, node, "--since", "HEAD~1")
    assert page.texts(".current") == [node.lower()]
    assert fact in place(page).items()
    assert page.texts("img") == []


def test_the_policy_stops_any_other_script(browser, site, tmp_path):
    text = site.run("show", "demo", "--format", "html").stdout
    (tmp_path / "map.html").write_text(text.replace("</body>", "<script>document.title = 'run'</script></body>"))
    browser.open(tmp_path / "map.html")
    assert browser.value("document.title") == "demo: topology map"
    assert "Content Security Policy" in str(browser.errors)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_names_are_readable_on_every_colour_and_fit_a_phone(show, fleet, scheme):
    write_hall(fleet, 18 * 11)
    fleet.git("add", "--all")
    fleet.git("commit", "-m", "Eleven racks")
    write_hall(fleet, 18 * 10 + 9)
    page = show(fleet, "--since", "HEAD", scheme=scheme, width=390)
    page.value("document.querySelector('[value=names]').click()")
    assert page.value("getComputedStyle(document.querySelector('main i')).fontSize") == "11px"
    assert min(page.value(CONTRASTS)) >= 4.5
    assert page.value("(map => map.scrollWidth - map.clientWidth)(document.querySelector('main'))") == 0


def test_any_of_12000_nodes_is_found_and_scrolled_to(show, fleet):
    write_hall(fleet, 12_000)
    page = show(fleet, "gpu-11999", height=500)
    assert page.value("document.querySelectorAll('main i').length") == 12_000
    assert place(page) == {
        "node": "gpu-11999",
        "tier 0": "leaf-667",
        "tier 1": "row-28",
        "tier 2": "core",
        "domain": "nvl-667",
    }
    assert page.value(IN_VIEW)
    assert search(page, "gpu-[00001,07000]") == ["gpu-00001", "gpu-07000"]
    page.press("Enter")
    page.value("document.querySelector('[value=names]').click()")
    assert (place(page)["node"], page.value(IN_VIEW)) == ("gpu-07000", True)
    assert len(search(page, "gpu-[00001-12000]")) == 12_000


def test_faults_are_marked_and_listed_and_lead_to_their_nodes(browser, fleet, tmp_path):
    sound(fleet)
    scan(fleet, "gpu-001 mlx5_0", off=["gpu-016"], edit=name_with_markup)
    (file := tmp_path / "health.html").write_text(fleet.run("health", "--format", "html").stdout)
    browser.open(file)
    assert (browser.texts("main i.error"), browser.texts("main i.held")) == (["gpu-001"], ["gpu-016"])
    assert hostlist.fold(browser.texts("main i.warning")) == "gpu-[002-008]"
    assert browser.texts("#faults mark") == ["error", "warning", "held"]
    assert "onerror" in browser.texts("#faults li")[1]
    browser.value("document.querySelector('#faults button').click()")
    assert browser.texts(".current") == ["gpu-001"]
    assert min(browser.value(CONTRASTS)) >= 4.5
    assert (browser.errors, browser.requests) == ([], [file.as_uri()])


def test_a_fleets_page_has_each_clusters_map_with_the_sick_first(browser, fleet, tmp_path):
    sound(fleet, "a", "b")
    scan(fleet, cluster="b", edit=cut_uplink)
    fleet.declare("c")
    (file := tmp_path / "health.html").write_text(fleet.run("health", "--format", "html", status=1).stdout)
    browser.open(file)
    assert browser.texts("summary") == ["b: 1 warning in 127 links", "c: failed", "a: no fault in 128 links"]
    browser.value("frames[0].document.querySelector('#faults button').click()")
    assert browser.value("frames[0].document.querySelectorAll('.match').length") == 8
    assert browser.errors == []
