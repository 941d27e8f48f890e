from click.testing import CliRunner

from gitopsgen.cli import main


def test_the_demo_names_sick_links_and_commits_only_a_new_rack_and_a_lost_tray(fleet, tmp_path):
    fleet.root = tmp_path / "my demo"
    result = CliRunner().invoke(main, ["demo", str(fleet.root)], catch_exceptions=False)
    assert (result.exit_code, result.stderr) == (0, "")
    assert "\n  check " not in result.stdout
    _, links, rack, review, tray = result.stdout.split("\n== ")
    assert "ib-pod: no change" in links and "it lacks mlx5_2 to su-02-leaf-2" in links
    assert "gpu-010 mlx5_1 to su-03-leaf-1 port 2 runs at 2xHDR" in links
    assert "gb200-racks: 18 nodes added" in rack
    assert "```mermaid" in review and "+ tray-[055-072]" in review
    assert "Jobs of 18 nodes that fit in one domain or one group at tier 0, 1 or 2: 4, now 3." in tray
    assert fleet.git("log", "-6", "--format=%s").splitlines() == [
        "gb200-racks: 1 node removed",
        "Take tray-007 out for repair",
        "gb200-racks: 18 nodes added",
        "Add a fourth rack",
        "Scan again with gpu-007 mlx5_2 unplugged and gpu-010 mlx5_1 slow",
        "ib-pod: 12 nodes added",
    ]
    assert (fleet.root / "clusters/ib-pod/ibnetdiscover.txt").read_text().count("2xHDR") == 2
    assert fleet.git("status", "--porcelain") == ""
    fleet.run("render", "--check")


def test_the_demo_refuses_a_folder_in_use(tmp_path):
    (tmp_path / "ours").touch()
    result = CliRunner().invoke(main, ["demo", str(tmp_path)], catch_exceptions=False)
    assert (result.exit_code, [path.name for path in tmp_path.iterdir()]) == (1, ["ours"])
    assert "is not empty" in result.stderr
