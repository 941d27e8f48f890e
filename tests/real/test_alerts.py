"""The metrics file and the shipped alert rules, in the real promtool."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.support.sick_fabric import scan, sound

pytestmark = pytest.mark.real

RULES = Path(__file__).parents[2] / "prometheus/alerts.yaml"
# A gauge, its values every 5 minutes from the start, and the minutes at which the alert is still quiet and then fires.
CASES = {
    "FabricHasErrors": ('faults{cluster="demo",kind="missing-link",severity="error"}', "1x600", 70, 80),
    "FabricHasWarnings": ('faults{cluster="demo",kind="wrong-rail",severity="warning"}', "1x600", 1430, 1450),
    "FabricLostLinks": ('links_seen{cluster="demo"}', "128 127x20 96x600", 180, 190),
    "FabricHealthIsNotJudged": ('health_judged{cluster="demo"}', "1 0x600", 175, 195),
    "TopologyChangeAwaitsReview": ('change_awaiting_review{cluster="demo"}', "1x600", 1430, 1450),
    "TopologyIsStale": ('last_success_timestamp_seconds{cluster="demo"}', "0x600", 190, 210),
    "TopologyBotIsGone": ('last_run_timestamp_seconds{cluster="demo"}', "1 stale", 60, 70),
}


def promtool(*arguments, given=None):
    done = subprocess.run(["promtool", *arguments], input=given, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def metrics(fleet, tmp_path):
    def measure(*unplugged):
        scan(fleet, *unplugged)
        fleet.run("reconcile", "--metrics-file", tmp_path / "gitopsgen.prom")
        return (tmp_path / "gitopsgen.prom").read_text()

    sound(fleet)
    return measure


def test_promtool_takes_the_metrics_and_the_rules(metrics):
    promtool("check", "metrics", given=metrics("gpu-001 mlx5_0"))
    promtool("check", "rules", RULES)


def test_each_alert_fires_on_its_own_cause_and_not_sooner(metrics, tmp_path):
    assert sorted(re.findall(r"alert: (\w+)", RULES.read_text())) == sorted(CASES)
    healthy = dict(re.findall(r"^gitopsgen_(\S+) (\S+)$", metrics(), re.MULTILINE))
    tests = []
    for alert, (gauge, values, quiet, firing) in CASES.items():
        assert gauge in healthy
        series = {name: f"{value}x600" for name, value in healthy.items()} | {gauge: values}
        expression = 'count by (alertname) (ALERTS{alertstate="firing"})'
        fired = [{"labels": f'{{alertname="{alert}"}}', "value": 1}]
        checks = [
            {"expr": expression, "eval_time": f"{minute}m", "exp_samples": expected}
            for minute, expected in ((quiet, []), (firing, fired))
        ]
        inputs = [{"series": f"gitopsgen_{name}", "values": text} for name, text in series.items()]
        tests.append({"name": alert, "interval": "5m", "input_series": inputs, "promql_expr_test": checks})
    file = tmp_path / "tests.yaml"
    file.write_text(json.dumps({"rule_files": [str(RULES)], "evaluation_interval": "5m", "tests": tests}))
    promtool("test", "rules", file)
