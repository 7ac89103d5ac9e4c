"""Freshness, retention and LakeLogic's service levels."""

from datetime import UTC, datetime, timedelta

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.project import column, has_only_attempts, rule

HOUR = 3600


def ago(hours):
    return (datetime.now(UTC) - timedelta(hours=hours)).isoformat()


def promising(project, *levels, logical_type="timestamp", **root):
    project.define(column("at", logical_type), column("n", "integer"))
    document = yaml.safe_load(project.contract.read_text())
    project.contract.write_text(yaml.safe_dump(document | {"slaProperties": list(levels)} | root))
    return project.csv("at,n", f"{ago(5)},1", f"{ago(100)},2", ",3")


@pytest.mark.parametrize(
    ("name", "value", "hours", "status"),
    [
        ("latency", "6h", 5, "passed"),
        ("freshness", "PT4H", 5, "failed"),
        ("frequency", "1d", 5, "passed"),
        ("retention", "1m", 100, "passed"),
        ("retention", "4d", 100, "failed"),
    ],
)
def test_the_age_of_the_newest_or_the_oldest_value(project, name, value, hours, status):
    promising(project, {"property": name, "value": value, "element": "t.at"})
    found = rule(project.check(check=int(status == "failed")).report, f"sla:{name}")
    assert (found["status"], found["unit"], found["value"] // HOUR) == (status, "seconds", hours)


def test_the_default_element_and_moments_in_text(project):
    level = {"property": "latency", "value": 1, "unit": "h"}
    promising(project, level, logical_type="string", slaDefaultElement="t.at")
    result = lakepact(*project.arguments("run"), check=1)
    assert any("sla:latency" in line and "seconds" in line for line in result.stdout.splitlines())
    assert has_only_attempts(project.warehouse)


@pytest.mark.parametrize(
    ("keys", "words", "stops"),
    [
        ({}, "no element", False),
        ({"element": "t.n"}, "no date or timestamp", True),
        ({"element": "t.gone"}, "not a column", True),
        ({"element": "t.at", "value": "soon"}, "no length of time", False),
    ],
)
def test_a_level_that_cannot_be_measured_says_why(project, keys, words, stops):
    result = promising(project, {"property": "latency", "value": "1h"} | keys).check(
        check=int(stops)
    )
    assert words in (result.stderr if stops else rule(result.report, "sla:latency")["reason"])


@pytest.mark.parametrize(
    ("name", "met", "missed"),
    [
        ("freshness", {"threshold": "6h", "field": "at"}, {"threshold": "4h", "field": "at"}),
        ("availability", {"threshold": 50, "field": "at"}, {"threshold": 0.51, "field": "at"}),
        ("row_count", {"min_rows": 2, "max_rows": 2}, {"min_rows": 3}),
    ],
)
def test_lakelogics_levels_are_dataset_rules(project, name, met, missed):
    fields = [{"name": "at", "type": "timestamp"}, {"name": "n", "type": "int", "required": True}]
    project.csv("at,n", f"{ago(5)},1", ",2", f"{ago(1)},")
    cases = [(met, True, "passed"), (missed, False, "warned"), (missed, True, "failed")]
    for level, blocks, status in cases:
        document = {"version": "1", "model": {"fields": fields}, "service_levels": {name: level}}
        document["quality"] = {"fail_pipeline_on_dataset_error": blocks}
        project.contract.write_text(yaml.safe_dump(document))
        assert rule(project.check(check=1).report, f"sla:{name}")["status"] == status
