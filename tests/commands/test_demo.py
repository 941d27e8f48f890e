from click.testing import CliRunner

from gitopsgen.cli import main


def test_the_demo_commits_a_new_rack_and_not_a_pulled_cable(fleet, tmp_path):
    fleet.root = tmp_path / "my demo"
    result = CliRunner().invoke(main, ["demo", str(fleet.root)], catch_exceptions=False)
    assert (result.exit_code, result.stderr) == (0, "")
    ending = "\n".join(result.stdout.splitlines()[-32:])
    for shown in ("ib-pod: no change", "gb200-racks: 18 nodes added", "```mermaid", "+ tray-[055-072]"):
        assert shown in ending
    assert fleet.git("log", "-4", "--format=%s").splitlines() == [
        "gb200-racks: 18 nodes added",
        "Add a fourth rack",
        "Scan again with gpu-007 mlx5_2 unplugged",
        "ib-pod: 12 nodes added",
    ]
    assert "gpu-007 mlx5_2" in fleet.git("show", "--format=", "HEAD~2")
    assert fleet.git("status", "--porcelain") == ""
    fleet.run("render", "--check")


def test_the_demo_refuses_a_folder_in_use(tmp_path):
    (tmp_path / "ours").touch()
    result = CliRunner().invoke(main, ["demo", str(tmp_path)], catch_exceptions=False)
    assert (result.exit_code, [path.name for path in tmp_path.iterdir()]) == (1, ["ours"])
    assert "is not empty" in result.stderr
