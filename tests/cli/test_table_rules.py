"""Rules that concern what a table holds or can hold: freshness, masks and partition values."""

import os
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pytest
import yaml

from tests.cli.test_stored_keys import SECRETS, deliver
from tests.support.project import accepted, column, errors_by_row, has_only_attempts, rule
from tests.support.targets import native

INCREMENTAL = ("--load-mode", "incremental")


def hours_ago(hours):
    return (datetime.now(UTC) - timedelta(hours=hours)).isoformat()


def with_level(project, name, logical_type="timestamp"):
    project.define(column("at", logical_type, required=True))
    level = {"property": name, "value": "${HOURS}", "unit": "h", "element": "t.at"}
    text = project.contract.read_text() + yaml.safe_dump({"slaProperties": [level]})
    project.contract.write_text(text)
    return project


@pytest.mark.parametrize(
    ("name", "logical_type"), [("latency", "timestamp"), ("frequency", "string")]
)
def test_an_idle_run_judges_freshness_on_the_table(project, name, logical_type):
    deliver(with_level(project, name, logical_type), "1.csv", "at", hours_ago(9), hours_ago(5))
    project.run(*INCREMENTAL, "--var", "HOURS=6")
    (fresh,) = project.run(*INCREMENTAL, "--var", "HOURS=6").report["rules"]
    assert (fresh["name"], fresh["status"]) == (f"sla:{name}", "passed")
    stale = project.run(*INCREMENTAL, "--var", "HOURS=4", check=1).report
    assert not stale["passed"]
    assert 0 <= rule(stale, f"sla:{name}")["value"] - 5 * 3600 < 600
    project.run(*INCREMENTAL, "--var", "HOURS=4", "--skip-rule", f"sla:{name}")


def test_a_fresh_table_is_judged_by_its_recent_files(project):
    deliver(with_level(project, "latency"), "1.csv", "at", hours_ago(50))
    project.run(*INCREMENTAL, "--var", "HOURS=60")
    old = list(project.warehouse.glob("default.db/t/bucket-0/*.parquet"))
    deliver(project, "2.csv", "at", hours_ago(1)).run(*INCREMENTAL, "--var", "HOURS=6")
    for path in old:
        os.truncate(path, 0)
    assert project.run(*INCREMENTAL, "--var", "HOURS=6").report["rules"][0]["status"] == "passed"


@pytest.mark.parametrize(("blocks", "status"), [(True, "failed"), (False, "warned")])
def test_the_freshness_of_a_lakelogic_contract(project, blocks, status):
    def define(threshold):
        return native(
            project,
            {"at": "timestamp"},
            service_levels={"freshness": {"threshold": threshold, "field": "at"}},
            quality={"fail_pipeline_on_dataset_error": blocks},
        )

    deliver(define("6h"), "1.csv", "at", hours_ago(5)).run(*INCREMENTAL)
    report = define("4h").run(*INCREMENTAL, check=int(blocks)).report
    assert rule(report, "sla:freshness")["status"] == status


@pytest.mark.parametrize("mask", ["hash", "redact", "partial", "encrypt", "nullify"])
def test_check_skips_the_rules_on_masked_values(project, mask):
    email = column("email", unique=True, options={"format": "email", "maxLength": 20})
    quality = [{"id": "at", "type": "sql", "query": "email LIKE '%.org'"}]
    project.define(email, column("n", "integer", options={"minimum": 0}), quality=quality)
    project.csv("email,n", "ann@x.org,1", "al@x.org,2").run("--mask", f"email={mask}", env=SECRETS)
    for source in ("table:t", project.warehouse / "default.db/t"):
        project.source = source
        report = project.check("--warehouse", project.warehouse).report
        for name in ("email.format", "email.maxLength", "at"):
            assert rule(report, name)["reason"] == f'the table holds "email" masked by {mask}'
        assert rule(report, "email.unique")["status"] == ("passed" if mask == "hash" else "skipped")
        assert rule(report, "n.minimum")["status"] == "passed"


def test_check_skips_the_rules_on_a_masked_nested_value(project):
    email = column("email", classification="PII", options={"format": "email"})
    project.define(
        column("people", "array", items={"logicalType": "object", "properties": [email]})
    )
    project.jsonl({"people": [{"email": "ann@x.org"}]}).run()
    project.source = "table:t"
    report = project.check("--warehouse", project.warehouse).report
    assert rule(report, "people[].email.format")["status"] == "skipped"


@pytest.mark.parametrize("value", ["語" * 90, "/" * 84, "a" * 252])
def test_a_partition_value_that_is_too_long(project, value):
    project.define(column("n", "integer"), column("tag", partitioned=True))
    project.csv("n,tag", f"1,{'a' * 251}", f"2,{value}")
    assert rule(project.check(check=1).report, "tag.partitionValue")["value"] == 1
    assert errors_by_row(project.run().report) == {2: ["tag.partitionValue"]}
    assert project.run("--target-format", "parquet", "--table", "f").report["rows_accepted"] == 1


def test_a_partition_value_outside_the_calendar(project):
    project.define(column("n", "integer"), column("at", "timestamp", partitioned=True))
    project.parquet(n=[1, 2], at=pa.array([0, 4 * 10**17], pa.timestamp("us", "UTC")))
    assert list(errors_by_row(project.run().report)) == [2]


def with_lookup(project, *link):
    project.file("shops.csv", "id,region\n" + "".join(line + "\n" for line in link))
    step = {"field": "region", "reference": "shops", "on": "shop", "key": "id", "value": "region"}
    return native(
        project,
        {"shop": "long", "region": "string"},
        links=[{"name": "shops", "path": "shops.csv", "type": "csv"}],
        transformations=[{"lookup": step | {"default_value": "none"}}],
    ).csv("shop", "1", "2", "9")


def test_a_lookup_counts_repeats_that_agree_once(project):
    report = with_lookup(project, "1,north", "1,north", "2,south", "3,a", "3,b").run().report
    assert report["rows_added"] == 0
    assert [row["region"] for row in accepted(report)] == ["north", "south", "none"]


@pytest.mark.parametrize("other", ["west", ""])
def test_a_lookup_stops_at_repeats_that_differ(project, other):
    result = with_lookup(project, "1,north", "2,south", f"2,{other}").run(check=2)
    assert 'different values of "region" for the "shop" of record 2' in result.stderr
    assert has_only_attempts(project.warehouse)
