"""Strategies that keep history: scd2 and soft deletes."""

import hashlib
import json
import random
from datetime import UTC, datetime

import pytest

from tests.support.cli import ROOT
from tests.support.dimensions import FIELDS, FIRST, HEADER, LAST, day, dimension, versions
from tests.support.project import accepted, column, errors_by_row
from tests.support.targets import file_rows, native, race

CONFORMANCE = ROOT.parent / "shared/corpus/conformance"


@pytest.mark.skipif(not CONFORMANCE.exists(), reason="the corpus is absent")
@pytest.mark.parametrize("case", ["scd2-dimension", "merge-insert-update"])
def test_conformance(project, case):
    project.contract = CONFORMANCE / case / "contract.olc.yaml"
    for name in ("seed.jsonl", "input.jsonl"):
        project.source = CONFORMANCE / case / name
        result = project.run("--target-format", "paimon")
        assert result.stderr == ""
    lines = (CONFORMANCE / case / "expected/target.jsonl").read_text().splitlines()
    expected = [json.loads(line) for line in lines]
    rows = [{name: row[name] for name in expected[0]} for row in accepted(result.report)]
    assert sorted(rows, key=str) == sorted(expected, key=str)
    assert project.check().report["rows_accepted"] == 2


@pytest.mark.parametrize("target", ["paimon", "parquet", "csv"])
def test_a_tracked_change_opens_a_version(project, target):
    flags = ("--target-format", target)
    dimension(project).csv(HEADER, "1,free,a,2024-01-01", "2,free,a,2024-01-01").run(*flags)
    project.csv(HEADER, "1,pro,b,2024-01-05", "2,free,b,2024-01-05", "3,,b,2024-01-05")
    for _ in range(2):
        report = project.run(*flags).report
        assert versions(report) == [
            (1, "free", FIRST, day(5), False, 1),
            (1, "pro", day(5), LAST, True, 2),
            (2, "free", FIRST, LAST, True, 1),
            (3, None, FIRST, LAST, True, 1),
        ]
    assert versions(report, "_sk _change_reason note")[:2] == [
        (hashlib.sha256(b"1|1900-01-01").hexdigest()[:16], "initial_load", "a"),
        (hashlib.sha256(b"1|2024-01-05").hexdigest()[:16], "tier", "b"),
    ]


@pytest.mark.parametrize("partition_by", [[], ["tier"]])
def test_the_order_of_arrival_does_not_matter(project, partition_by):
    dimension(project, settings={"partition_by": partition_by})
    events = [(key, f"t{number}", day(number)) for key in range(1000) for number in range(1, 7)]
    random.Random(1).shuffle(events)
    for part in range(3):
        project.csv(HEADER, *(f"{key},{tier},,{at}" for key, tier, at in events[part::3]))
        report = project.run("--memory-limit", "64MiB").report
    assert len(set(versions(report, "_sk"))) == len(events)
    assert versions(report) == [
        (key, f"t{n}", day(n) if n > 1 else FIRST, day(n + 1) if n < 6 else LAST, n == 6, n)
        for key in range(1000)
        for n in range(1, 7)
    ]


def test_a_change_at_the_start_of_a_version_corrects_it(project):
    dimension(project).csv(HEADER, "1,a,,2024-01-01", "1,b,,2024-01-02").run()
    report = project.csv(HEADER, "1,c,,2024-01-02", "1,d,,2024-01-02").run().report
    assert versions(report, "tier _version") == [("a", 1), ("d", 2)]


def test_the_dedup_guard_keeps_the_newest_row(project):
    dimension(project, merge_dedup_guard=True).csv(HEADER, "1,b,,2024-01-02", "1,a,,2024-01-01")
    assert versions(project.run().report, "tier") == [("b",)]


def test_the_flag_versions_any_keyed_asset_by_the_clock(project):
    project.define(column("id", "integer", primaryKey=True), column("tier"))
    project.csv("id,tier", "1,a", "2,a").run("--strategy", "scd2")
    before = datetime.now(UTC)
    report = project.csv("id,tier", "1,b", "2,a").run("--strategy", "scd2").report
    old, new, same = versions(report)
    assert before < old[3] == new[2] < datetime.now(UTC)
    assert (old[4], new[4], same[4]) == (False, True, True)
    assert (
        "primaryKey" in project.csv("id,tier", "1,c", "1,d").run("--strategy=scd2", check=1).stderr
    )
    assert "cannot follow" in project.csv("id,tier", "1,c").run(check=1).stderr


def test_columns_can_be_renamed_and_switched_off(project):
    dimension(
        project,
        FIELDS | {"until": "timestamp_ntz"},
        effective_to_field="until",
        effective_to_default=None,
        effective_from_default=None,
        surrogate_key="",
        version_column=None,
        change_reason_column="",
    )
    rows = project.csv(HEADER, "1,a,,2024-01-01", "1,b,,2024-01-02").run().report
    assert list(accepted(rows)[0]) == [*FIELDS, "effective_from", "until", "is_current"]
    assert versions(rows, "effective_from until") == [
        (day(1), datetime.fromisoformat("2024-01-02")),
        (day(2), None),
    ]


def test_a_row_without_a_usable_date_is_quarantined(project):
    dimension(project, FIELDS | {"at": "string"})
    report = project.csv(HEADER, "1,a,,2024-01-01", "2,a,,", "3,a,,soon").run().report
    assert errors_by_row(report) == {2: ["at.required"], 3: ["at.pattern"]}


def test_a_closed_version_keeps_a_column_that_the_contract_dropped(project):
    dimension(project).csv(HEADER, "1,a,kept,2024-01-01").run()
    dimension(project, {"id": "long", "tier": "string", "at": "date", "extra": "int"})
    report = project.csv("id,tier,at,extra", "1,b,2024-01-02,7").run().report
    assert versions(report, "note extra is_current") == [("kept", None, False), (None, 7, True)]


def test_the_unknown_member_is_added_once(project):
    dimension(project, unknown_member={"default_values": {"note": "n/a"}})
    for _ in range(2):
        report = project.csv(HEADER, "1,a,,2024-01-01").run().report
    unknown, _ = versions(report, "_sk id tier note _version is_current")
    assert unknown == ("-1", -1, "Unknown", "n/a", 0, True)


def test_a_run_id_commits_once(project):
    dimension(project, timestamp_field=None).csv(HEADER, "1,a,,").run("--run-id", "one")
    project.csv(HEADER, "1,b,,").run()
    report = project.csv(HEADER, "1,a,,").run("--run-id", "one").report
    assert report["already_committed"]
    assert versions(report, "tier") == [("a",), ("b",)]


@pytest.mark.parametrize("target", ["paimon", "parquet"])
def test_racing_runs_lose_no_version(project, target):
    dimension(project)
    inputs = [
        "\n".join([HEADER, *(f"{key},t{n},,{day(n)}" for key in range(500))]) for n in range(1, 5)
    ]
    race(project, inputs, "--target-format", target)
    report = project.run("--target-format", target).report
    assert versions(report, "id tier is_current _version") == [
        (key, f"t{n}", n == 4, n) for key in range(500) for n in range(1, 5)
    ]


@pytest.mark.parametrize(
    ("scd2", "message"),
    [
        ({"track_columns": ["teir"]}, 'did you mean "tier"'),
        ({"timestamp_field": "when"}, "scd2.timestamp_field"),
        ({"timestamp_field": "id"}, "must be a date"),
        ({"effective_to_default": "never"}, "is not a date"),
        ({"version_column": "is_current"}, "two settings"),
    ],
)
def test_a_setting_that_cannot_be_followed_is_named(project, scd2, message):
    dimension(project, **scd2).csv(HEADER, "1,a,,2024-01-01")
    assert message in project.check(check=2).stderr
    assert message in project.run(check=2).stderr
    assert not project.warehouse.exists()


def test_a_mask_that_hides_changes_is_refused_where_the_contract_tracks_the_column(project):
    dimension(project).csv(HEADER, "1,a,,2024-01-01")
    assert "would open no version" in project.run("--mask", "tier=redact", check=1).stderr
    assert not dimension(project, track_columns=[]).run("--mask", "tier=redact").stderr


@pytest.mark.parametrize("target", ["paimon", "parquet"])
def test_a_soft_delete_marks_its_row(project, target):
    native(
        project,
        {"id": "long", "name": {"type": "string", "required": True}, "at": "date"},
        primary_key=["id"],
        source={"load_mode": "cdc", "cdc_op_field": "op", "cdc_timestamp_field": "at"},
        materialization={"strategy": "merge", "format": target},
        soft_deletes={"enabled": True, "flag_field": "gone", "reason_field": "why"},
    )
    project.csv("op,id,name,at", *(f"I,{key},n{key},2024-01-02" for key in (1, 2, 3))).run()
    project.csv("op,id,name,at", "D,1,,2024-01-03", "D,2,,2024-01-03", "D,3,,2024-01-01").run()
    report = project.csv("op,id,name,at", "I,2,back,2024-01-04", "D,9,,2024-01-04").run().report
    if target == "paimon":
        rows = accepted(report)
        assert rows[0]["_lakelogic_deleted_at"] == datetime(2024, 1, 3, tzinfo=UTC)
        found = [(row["id"], row["name"], row["gone"], row["why"]) for row in rows]
    else:
        found = file_rows(report, "id, name, gone, why")
    assert found == [
        (1, "n1", True, "cdc_delete_signal"),
        (2, "back", False, None),
        (3, "n3", False, None),
    ]
