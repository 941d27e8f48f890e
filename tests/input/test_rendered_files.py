"""Rendered files that somebody has saved again, or replaced."""

import pytest

from tests.support.small_cluster import CONF, commit_all, reconciled


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r\n", 1),
    ],
    ids=["BOM", "CR", "CRLF", "one CRLF"],
)
def test_other_bytes_for_the_same_text_are_repaired(fleet, saved):
    reconciled(fleet)
    clean = (fleet.root / CONF).read_bytes()
    fleet.write(CONF, saved(clean))
    commit_all(fleet)
    assert "a BOM or CR line ends" in fleet.run("validate", status=1).stderr
    assert CONF in fleet.run("render", "--check", status=3).stdout
    fleet.run("render")
    assert (fleet.root / CONF).read_bytes() == clean
    fleet.run("validate")
    fleet.git("restore", ".")
    fleet.run("diff", "HEAD~1", "--exit-code", status=3)
    assert fleet.report("reconcile")["files"]["changed"] == [CONF]
    assert ((fleet.root / CONF).read_bytes(), fleet.git("status", "--porcelain")) == (clean, "")


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("graph.json", "[" * 5000, "nested too deeply"),
        ("graph.json", "9" * 5000, "number that is too long"),
        ("slurm/topology.conf", b"# caf\xe9\n", "not UTF-8"),
    ],
    ids=["deep", "long", "Latin-1"],
)
def test_validate_names_the_cause(fleet, file, content, cause):
    reconciled(fleet)
    fleet.put(f"rendered/{file}", content)
    assert cause in fleet.run("validate", status=1).stderr
