"""Which gitopsgen `init` pins."""

import json

import pytest

from gitopsgen.commands.init.pin import PIN
from tests.support.fleet import Fleet
from tests.support.small_cluster import commit_all

COMMIT = "0123456789abcdef0123456789abcdef01234567"
URL = "https://git.example.com/tools/gitopsgen.git"


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Puts pip's record of an install ahead of the real one."""

    def record(content):
        info = tmp_path / "site/gitopsgen-0.1.0.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text("Name: gitopsgen\nVersion: 0.1.0\n")
        if content:
            (info / "direct_url.json").write_text(json.dumps(content))
        monkeypatch.syspath_prepend(info.parent)

    return record


@pytest.fixture
def clone(tmp_path):
    clone = Fleet(tmp_path / "my clone")
    clone.write("pyproject.toml", "")
    commit_all(clone)
    clone.git("update-ref", "refs/remotes/origin/main", "HEAD")
    return clone


def init(fleet, *options):
    said = fleet.run("init", "demo", "--source", "model", *options).stderr
    assert "hidden" not in said + (fleet.root / PIN).read_text()
    return [line for line in (fleet.root / PIN).read_text().splitlines() if not line.startswith("#")], said


def test_an_install_from_git_pins_its_commit_and_not_its_branch(fleet, installed):
    installed({"url": URL, "vcs_info": {"vcs": "git", "commit_id": COMMIT, "requested_revision": "main"}})
    assert init(fleet)[0] == [f"gitopsgen @ git+{URL}@{COMMIT}"]


@pytest.mark.parametrize(
    ("origin", "url"),
    [
        ("https://user:hid@den:hidden@git.example.com:8443/g.git", "https://git.example.com:8443/g.git"),
        ("https://hidden@git.example.com/g", "https://git.example.com/g"),
        ("git@git.example.com:tools/g.git", "ssh://git@git.example.com/tools/g.git"),
        ("git@github.com:example/g.git", "https://github.com/example/g.git"),
    ],
)
def test_an_install_from_a_clone_pins_its_origin_without_credentials(fleet, installed, clone, origin, url):
    clone.git("remote", "add", "origin", origin)
    installed({"url": clone.root.as_uri(), "dir_info": {"editable": True}})
    lines, said = init(fleet)
    assert lines == [f"gitopsgen @ git+{url}@{clone.git('rev-parse', 'HEAD')}"]
    assert ("SSH key" in said, "Push it" in said, "uncommitted" in said) == (url.startswith("ssh"), False, False)


def test_work_that_a_runner_cannot_fetch_is_pointed_out(fleet, installed, clone):
    clone.git("remote", "add", "origin", URL)
    clone.git("commit", "--allow-empty", "--message", "Not pushed")
    clone.write("pyproject.toml", "edited")
    installed({"url": clone.root.as_uri(), "dir_info": {}})
    said = init(fleet)[1]
    assert "Push it" in said
    assert "uncommitted changes" in said


@pytest.mark.parametrize("kind", ["index", "wheel", "no origin", "local origin", "clone is gone"])
def test_an_unknown_origin_pins_nothing_and_says_what_to_fill_in(fleet, installed, clone, kind):
    if kind == "local origin":
        clone.git("remote", "add", "origin", str(fleet.root))
    records = {
        "index": None,
        "wheel": {"url": "https://example.com/gitopsgen-0.1.0-py3-none-any.whl", "archive_info": {}},
        "clone is gone": {"url": (clone.root / "gone").as_uri(), "dir_info": {}},
    }
    installed(records.get(kind, {"url": clone.root.as_uri(), "dir_info": {}}))
    lines, said = init(fleet)
    assert lines == []
    assert f"until {PIN} has the line `gitopsgen @ git+https://" in said


@pytest.mark.parametrize("given", [URL, f"git+{URL}", URL.replace("//", "//me:hidden@")])
def test_the_flag_beats_the_install(fleet, installed, given):
    installed({"url": "https://example.com/other.git", "vcs_info": {"vcs": "git", "commit_id": COMMIT}})
    assert init(fleet, "--gitopsgen-url", f"{given}@release/1.0")[0] == [f"gitopsgen @ git+{URL}@release/1.0"]


@pytest.mark.parametrize(
    "given", ["", URL, f"{URL}@", "gitopsgen@1", "git@example.com:g.git", "https://hidden@host/g", f"{URL}@v1\nother"]
)
def test_a_flag_without_url_and_ref_is_refused_before_anything_is_written(fleet, given):
    said = fleet.run("init", "demo", "--source", "model", "--gitopsgen-url", given, status=1).stderr
    assert "then @ and a commit or tag" in said
    assert "hidden" not in said
    assert fleet.git("status", "--porcelain") == ""


def test_a_second_cluster_leaves_the_pin_alone_and_says_so(fleet):
    init(fleet, "--gitopsgen-url", f"{URL}@v1")
    assert f"edit {PIN}" in fleet.run("init", "two", "--source", "model", "--gitopsgen-url", f"{URL}@v2").stderr
    assert (fleet.root / PIN).read_text().endswith("@v1\n")
