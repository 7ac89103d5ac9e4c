"""A timestamp partitions by its day, or by the period that is asked for."""

import os
import re
import shutil
from datetime import date, datetime, timedelta

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.decoding import traces
from tests.support.project import column, errors_by_row
from tests.support.queries import query, rows
from tests.support.tables import Table, diagnostic_codes
from tests.support.targets import file_rows, native

ID = column("id", "integer", primaryKey=True)
FIELDS = {"id": "long", "ts": "timestamp", "note": "string"}
NULL = "__DEFAULT_PARTITION__"
DAY_1, DAY_2, DAY_3 = "2024-01-31", "2024-02-01", "2025-03-02"
OVERWRITE = ("--strategy", "overwrite")
TARGETS = pytest.mark.parametrize("target", ["paimon", "parquet", "csv"])


def time(period=None, kind="timestamp", **keys):
    if period:
        keys["customProperties"] = [{"property": "lakepact.partitionPeriod", "value": period}]
    return column("ts", kind, partitioned=True, **keys)


def define(project, target="paimon", by="ts", fields=FIELDS, settings=None, **blocks):
    place = {"format": target, "target_path": str(project.folder / "out")}
    settings = {"partition_by": [by], **({} if target == "paimon" else place), **(settings or {})}
    return native(project, fields, materialization=settings, **blocks)


def keyed(project, target="paimon", **settings):
    return define(project, target, settings={"strategy": "merge", **settings}, primary_key=["id"])


def folders(project, name="t"):
    out = project.folder / "out"
    root = out if out.exists() else Table(project, name).root
    return sorted(each.name for each in root.glob("*=*"))


def held(project, report, columns="id, ts_day::VARCHAR"):
    """The target's rows. For a table, its view has to agree."""
    if "files" in report:
        return file_rows(report, columns)
    view = f"iceberg('{report['iceberg_metadata']}')"
    found = [
        rows(project.warehouse, f"SELECT {columns} FROM {each} ORDER BY ALL")
        for each in ("t", view)
    ]
    assert found[0] == found[1]
    return [tuple(row.values()) for row in found[0]]


def three_days(project):
    return project.csv(
        "id,ts,note", f"1,{DAY_1}T08:00:00,a", f"2,{DAY_1}T09:00:00,b", f"3,{DAY_2}T00:00:00,c",
        f"4,{DAY_3}T23:59:59,d",
    )  # fmt: skip


def message(result):
    return " ".join(each["message"] for each in result.report["diagnostics"])


def test_many_timestamps_make_a_file_for_each_day(project):
    times = (datetime(2024, 1, 31) + timedelta(minutes=i) for i in range(1499))
    project.define(column("id", "integer"), time())
    project.csv("id,ts", *(f"{i},{at}" for i, at in enumerate(times)))
    assert project.run().report["diagnostics"] == []
    assert folders(project) == [f"ts_day={DAY_1}", f"ts_day={DAY_2}"]
    assert len(Table(project).data_files()) == 2
    assert project.csv("id,ts", f"9999,{DAY_1} 01:00:00").run().report["diagnostics"] == []


@pytest.mark.parametrize(
    ("period", "values"),
    [
        ("hour", ["0001-01-01-00", "1969-12-31-23", "1970-01-01-00", "9999-12-31-23"]),
        ("day", ["0001-01-01", "1969-12-31", "1970-01-01", "9999-12-31"]),
        ("month", ["0001-01", "1969-12", "1970-01", "9999-12"]),
        ("year", ["0001", "1969", "1970", "9999"]),
    ],
)
def test_each_period_at_the_edges_of_the_calendar(project, period, values):
    project.define(ID, time(period)).csv(
        "id,ts", "1,0001-01-01T00:00:00Z", "2,1969-12-31T23:59:59.999999Z",
        "3,1970-01-01T00:00:00Z", "4,9999-12-31T23:59:59.999999Z", "5,",
    )  # fmt: skip
    report = project.run().report
    assert folders(project) == [f"ts_{period}={each}" for each in [*values, NULL]]
    assert held(project, report, f"id, ts_{period}") == list(enumerate([*values, None], 1))


@pytest.mark.parametrize(
    ("period", "folder"),
    [(None, "ts=19753"), ("day", "ts=19753"), ("month", "ts_month=2024-01")],
)
def test_a_date_is_its_own_day(project, period, folder):
    project.define(ID, time(period, "date")).csv("id,ts", f"1,{DAY_1}").run()
    assert folders(project) == [folder]


def test_folders_named_as_dates_can_be_asked_for(project):
    project.define(ID, time(kind="date")).csv("id,ts", "1,2024-01-01")
    project.run("--option", "partition.legacy-name=false")
    assert folders(project) == ["ts=2024-01-01"]


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "America/Adak"])
@pytest.mark.parametrize(
    ("has_zone", "value"), [(True, f"{DAY_2}T01:30:00+02:00"), (False, f"{DAY_1}T23:30:00")]
)
def test_the_machines_zone_plays_no_part(project, zone, has_zone, value):
    project.define(ID, time("hour", options={"timezone": has_zone})).csv("id,ts", f"1,{value}")
    project.run(env=os.environ | {"TZ": zone})
    assert folders(project) == [f"ts_hour={DAY_1}-23"]


def test_the_derived_column_takes_a_free_name(project):
    define(project, fields={"id": "long", "ts": "timestamp", "TS_day": "string"})
    project.csv("id,ts,TS_day", f"1,{DAY_1}T08:00:00,Wed").run()
    assert folders(project) == [f"ts_day_={DAY_1}"]


def test_a_contract_cannot_take_over_the_derived_column(project):
    three_days(define(project)).run()
    refused = define(project, fields=FIELDS | {"ts_day": "string"}).run("--run-id=b", check=1)
    assert 'fills "ts_day" itself' in message(refused)


@TARGETS
@pytest.mark.parametrize("by", ["month(ts)", "value(ts)"])
def test_a_target_keeps_its_layout(project, target, by):
    three_days(define(project, target, by)).run()
    before = folders(project)
    report = define(project, target).csv("id,ts,note", f"5,{DAY_1}T08:00:00,e").run().report
    assert (folders(project), len(held(project, report, "id"))) == (before, 5)

    define(project, target, "year(ts)").csv("id,ts,note", f"6,{DAY_1}T08:00:00,f")
    assert project.run(check=False).returncode != 0
    assert folders(project) == before


@TARGETS
def test_an_overwrite_replaces_whole_days(project, target):
    three_days(define(project, target)).run()
    report = project.csv("id,ts,note", f"5,{DAY_1}T20:00:00,e").run(*OVERWRITE).report
    assert held(project, report) == [(3, DAY_2), (4, DAY_3), (5, DAY_1)]
    (replaced,) = report["partitions"]
    assert f"ts_day={DAY_1}" in replaced.values()
    assert (replaced["rows_before"], replaced["rows_after"]) == (2, 1)

    project.csv("id,ts,note")
    refused = project.run(*OVERWRITE, "--allow-empty", f"--partition=ts={DAY_2}", check=2)
    assert "--partition ts_day=" in refused.stdout + refused.stderr
    report = project.run(*OVERWRITE, "--allow-empty", f"--partition=ts_day={DAY_2}").report
    assert held(project, report) == [(4, DAY_3), (5, DAY_1)]


def test_an_overwrite_compares_keys_with_the_days_that_stay(project):
    project.define(column("id", "integer", unique=True), time(), column("note"))
    three_days(project).run()
    project.csv("id,ts,note", f"1,{DAY_1}T20:00:00,replaces", f"3,{DAY_1}T21:00:00,repeats")
    report = project.run(*OVERWRITE, "--max-quarantined=100").report
    assert list(errors_by_row(report)) == [2]
    assert held(project, report) == [(1, DAY_1), (3, DAY_2), (4, DAY_3)]


def test_a_row_needs_no_parent_in_a_day_that_is_replaced(project):
    parent = column("parent", "integer", relationships=[{"to": "t.id"}])
    project.define(column("id", "integer"), time(), parent)
    project.csv("id,ts,parent", f"1,{DAY_1}T08:00:00,", f"2,{DAY_2}T08:00:00,").run()
    project.csv("id,ts,parent", f"3,{DAY_1}T20:00:00,1", f"4,{DAY_1}T21:00:00,2")
    report = project.run(*OVERWRITE, "--max-quarantined=100").report
    assert held(project, report, "id") == [(2,), (4,)]


@TARGETS
def test_a_key_moves_with_its_timestamp(project, target):
    three_days(keyed(project, target)).run()
    project.csv("id,ts,note", f"1,{DAY_3}T01:00:00,moved", "2,,no time", f"3,{DAY_2}T05:00:00,c")
    assert held(project, project.run().report) == [(1, DAY_3), (2, None), (3, DAY_2), (4, DAY_3)]

    project.csv("id,note", "1,kept", "5,new")
    expected = [(1, DAY_3), (2, None), (3, DAY_2), (4, DAY_3), (5, None)]
    assert held(project, project.run().report) == expected

    project.jsonl({"id": 3, "op": "D"}, {"id": 4, "op": "U", "note": "kept"})
    report = project.run("--op-column=op").report
    assert held(project, report) == [row for row in expected if row[0] != 3]


def test_the_timestamp_may_be_the_whole_key(project):
    define(project, settings={"strategy": "merge"}, primary_key=["ts"])
    three_days(project).run()
    report = project.csv("id,ts,note", f"9,{DAY_1}T08:00:00,z").run().report
    assert held(project, report, "id") == [(2,), (3,), (4,), (9,)]
    refused = project.run("--table=fixed", "--option=bucket=2", check=2)
    assert 'the day of "ts" cannot be in the key' in refused.stdout + refused.stderr


@TARGETS
def test_a_late_change_does_not_move_a_key_back(project, target):
    changes = {"load_mode": "cdc", "cdc_op_field": "op", "cdc_timestamp_field": "ts"}
    define(project, target, settings={"strategy": "merge"}, primary_key=["id"], source=changes)
    project.csv("id,ts,note,op", f"1,{DAY_2}T08:00:00,a,U", f"2,{DAY_1}T08:00:00,b,U").run()
    project.csv("id,ts,note,op", f"2,{DAY_3}T08:00:00,,D").run()
    project.csv("id,ts,note,op", f"1,{DAY_1}T08:00:00,old,U", f"2,{DAY_2}T08:00:00,old,U")
    assert held(project, project.run().report) == [(1, DAY_2)]


@TARGETS
def test_a_soft_delete_stays_in_its_day(project, target):
    keyed(project, target, soft_delete_column="gone")
    project.csv("id,ts,note,op", f"1,{DAY_1}T08:00:00,a,U").run("--op-column=op")
    report = project.csv("id,ts,note,op", "1,,,D").run("--op-column=op").report
    assert held(project, report, "id, ts_day::VARCHAR, gone") == [(1, DAY_1, True)]


@TARGETS
def test_each_version_lies_in_its_own_day(project, target):
    scd2 = {"timestamp_field": "ts", "track_columns": ["note"]}
    keyed(project, target, strategy="scd2", scd2=scd2)
    for day, note in [(DAY_1, "a"), (DAY_3, "c"), (DAY_2, "b")]:
        report = project.csv("id,ts,note", f"1,{day}T08:00:00,{note}").run().report
    assert held(project, report, "note, ts_day::VARCHAR, is_current") == [
        ("a", DAY_1, False),
        ("b", DAY_2, False),
        ("c", DAY_3, True),
    ]


def test_a_replay_leaves_out_the_rows_of_a_day_that_was_overwritten(project):
    strict = FIELDS | {"note": {"type": "string", "accepted_values": ["a", "d", "e"]}}
    three_days(define(project, fields=strict)).run()
    project.file("later.csv", f"id,ts,note\n5,{DAY_1}T20:00:00,e\n").run(*OVERWRITE)
    define(project)
    replay = ["--contract", project.contract, "--warehouse", project.warehouse, "--format=json"]
    report = lakepact("run", *replay, "--replay").report
    assert held(project, report) == [(3, DAY_2), (4, DAY_3), (5, DAY_1)]


@pytest.mark.parametrize("is_keyed", [False, True])
def test_filters_on_the_timestamp_skip_other_days(project, is_keyed):
    three_days(keyed(project) if is_keyed else define(project)).run()
    view = Table(project).view()
    assert len(list(view.scan(f"ts < '{DAY_2}T00:00:00+00:00'").plan_files())) == 1
    for day in (DAY_2, DAY_3):
        shutil.rmtree(Table(project).root / f"ts_day={day}")
    query(project.warehouse, "FROM t", check=2)
    conditions = [f"ts < '{DAY_2}'", f"ts::DATE = '{DAY_1}'", f"ts_day = '{DAY_1}'"]
    counts = " UNION ALL ".join(f"SELECT sum(id)::INT n FROM t WHERE {it}" for it in conditions)
    assert rows(project.warehouse, counts) == [{"n": 3}] * len(conditions)


@pytest.mark.parametrize("condition", [f"ts = '{DAY_3} 23:59:59'", f"ts_day = '{DAY_3}'"])
def test_a_purge_takes_the_folder_and_the_quarantined_rows_of_a_day(project, condition):
    strict = FIELDS | {"note": {"type": "string", "accepted_values": list("abcd")}}
    three_days(define(project, fields=strict)).run()
    project.csv("id,ts,note", f"5,{DAY_3}T23:59:59,bad", f"6,{DAY_1}T01:00:00,a").run()
    Table(project)("purge", "--where", condition)
    assert folders(project) == [f"ts_day={DAY_1}", f"ts_day={DAY_2}"]
    assert rows(project.warehouse, "FROM t_quarantine") == []
    assert traces(project.warehouse, DAY_3) == []


def test_the_timestamp_cannot_be_masked_while_its_day_is_stored(project):
    table = Table(three_days(define(project)))
    assert "mask-conflict" in diagnostic_codes(project.run("--mask=ts=nullify", check=1))
    project.run()
    for name in ("ts", "ts_day"):
        refused = table("mask", f"--mask={name}=nullify", check=False)
        assert "it is a partition column" in refused.stdout + refused.stderr
    native(project, FIELDS).run("--mask=ts=nullify", "--run-id=b", check=1)
    downstream = ["run", "--contract", project.contract, "--warehouse", project.warehouse]
    refused = lakepact(*downstream, "--source=table:t", "--table=u", "--mask=ts=nullify", check=1)
    assert "name the source's folders" in refused.stdout + refused.stderr

    table("copy", "plain", "--no-partitions")
    Table(project, "plain")("mask", "--mask=ts=nullify")
    assert traces(Table(project, "plain").root, DAY_3) == []


def test_other_columns_evolve_and_the_timestamp_is_fixed(project):
    table = Table(three_days(define(project)))
    project.run()
    define(project, fields={"more": "long"} | FIELDS)
    report = project.csv("more,id,ts,note", f"7,5,{DAY_1}T01:00:00,e").run().report
    assert held(project, report, "id, ts_day, more")[-1] == (5, DAY_1, 7)
    table.write({"id": 6, "ts": f"{DAY_2}T01:00:00", "ts_day": "ignored", "most": 1})
    found = rows(project.warehouse, "SELECT ts_day, most FROM t WHERE id = 6")
    assert found == [{"ts_day": DAY_2, "most": 1}]
    for change in ("--rename-column=ts=at", "--drop-column=ts", "--drop-column=ts_day"):
        refused = table("alter", change, check=2)
        assert "it is a partition column" in refused.stdout + refused.stderr


def test_downstream_sees_the_derived_column_only_if_it_asks(project):
    three_days(define(project)).run()
    where = ["--warehouse", project.warehouse, "--format=json"]
    contract = ["--contract", project.contract, *where]
    assert lakepact("check", *contract, "--table=t").report["diagnostics"] == []

    native(project, FIELDS, schema_policy={"unknown_fields": "quarantine"})
    report = lakepact("run", *contract, "--source=table:t", "--table=silver").report
    assert (report["rows_accepted"], report["diagnostics"]) == (4, [])
    native(project, {"id": "long", "ts_day": "date"})
    lakepact("run", *contract, "--source=table:t", "--table=days")
    assert Table(project, "days").view().scan("id = 3").to_arrow().to_pylist() == [
        {"id": 3, "ts_day": date(2024, 2, 1)}
    ]

    written = Table(project, "written")
    written("write", "--source=table:t")
    assert [each["name"] for each in written.schema()["fields"]] == list(FIELDS)
    draft = yaml.safe_load(lakepact("init", "--from", Table(project).root).stdout)
    assert [each["name"] for each in draft["schema"][0]["properties"]] == list(FIELDS)


@pytest.mark.parametrize("key", [[], ["--primary-key=id"]])
def test_table_commands_take_periods(project, key):
    table = Table(project)
    table("write", "--source", three_days(project).source, "--partition-by=month(ts)", *key)
    assert folders(project) == ["ts_month=2024-01", "ts_month=2024-02", "ts_month=2025-03"]
    table.write({"id": 5, "ts": f"{DAY_1}T01:00:00"}, flags=[*OVERWRITE, "--partition-by=ts"])

    table("copy", "same")
    assert folders(project, "same") == folders(project)
    table("copy", "years", "--partition-by=year(ts)", "--primary-key=id")
    Table(project, "years").write({"id": 3, "ts": f"{DAY_3}T01:00:00", "note": "moved"})
    found = rows(project.warehouse, "SELECT * EXCLUDE ts FROM years ORDER BY id")
    assert found == [
        {"id": 3, "note": "moved", "ts_year": "2025"},
        {"id": 4, "note": "d", "ts_year": "2025"},
        {"id": 5, "note": None, "ts_year": "2024"},
    ]
    Table(project, "years")("copy", "days", "--partition-by=ts", "--no-primary-key")
    assert folders(project, "days") == [f"ts_day={DAY_1}", f"ts_day={DAY_3}"]
    for name in ("t", "years", "days"):
        assert Table(project, name)("verify").report["ok"]


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("hour(day)", 'cannot partition by the hour of "day"'),
        ("month(id)", 'cannot partition by the month of "id"'),
        ("week(day)", "month(COLUMN)"),
        ("year(day),day", "named twice"),
    ],
)
def test_a_period_that_a_column_lacks_is_refused(project, term, text):
    flags = ["--columns", "id INT, day DATE", "--partition-by", term]
    refused = lakepact("table", "create", "t", *flags, "--warehouse", project.warehouse, check=2)
    assert text in refused.stderr


def lint(project):
    result = lakepact("lint", project.contract, check=False)
    return re.findall(r"(?:error|warning)\[([a-z-]+)\]", result.stdout + result.stderr)


def test_lint_knows_periods(project):
    assert lint(project.define(ID, time("month"))) == []
    assert lint(project.define(ID, time("week"))) == ["invalid-value"]
    assert lint(project.define(ID, time("hour", "date"))) == ["not-applicable"]
    assert lint(project.define(ID, time("day") | {"partitioned": False})) == ["not-applicable"]
    assert lint(define(project, by="month(note)")) == ["not-applicable"]
    assert lint(define(project, by="month(tz)")) == ["unknown-property"]


@pytest.mark.parametrize(("period", "differs"), [("day", False), ("month", True), ("value", True)])
def test_diff_compares_periods(project, period, differs):
    before = project.define(ID, time()).contract.rename(project.folder / "before.odcs.yaml")
    project.define(ID, time(period))
    report = lakepact("diff", before, project.contract, "--format=json", check=False).stdout
    assert ("partitions-changed" in report) == differs


def test_export_to_odcs_keeps_the_period(project):
    define(project, by="month(ts)")
    exported = lakepact("export-odcs", "--contract", project.contract).stdout
    (ts,) = (it for it in yaml.safe_load(exported)["schema"][0]["properties"] if it["name"] == "ts")
    assert {"property": "lakepact.partitionPeriod", "value": "month"} in ts["customProperties"]
