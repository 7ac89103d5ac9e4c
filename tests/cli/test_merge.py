"""`run --strategy merge`: key tables, their buckets, and change data."""

import random
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from tests.support.cli import ROOT, lakepact
from tests.support.key_files import KeyFiles, java_hash
from tests.support.project import (
    accepted,
    column,
    errors_by_row,
    has_only_attempts,
    quarantined,
    rule,
    tree,
)

SPEC = ROOT.parent / "shared/specs/odcs-execution.txt"
ID = column("id", "integer", physicalType="BIGINT", primaryKey=True)
DAY = column("day", partitioned=True)
SMALL_BUCKETS = ("--option", "dynamic-bucket.target-row-num=10")


def values(report):
    return [tuple(row.values()) for row in accepted(report)]


def both(project, report):
    """The rows, on which Paimon's files and the Iceberg view must agree."""
    assert KeyFiles(project.warehouse).rows() == accepted(report)
    return values(report)


def with_source(project, **source):
    document = yaml.safe_load(project.contract.read_text())
    document["customProperties"] = [{"property": "lakelogic", "value": {"source": source}}]
    project.contract.write_text(yaml.safe_dump(document))
    return project


@pytest.fixture
def keyed(project):
    return project.define(ID, column("v", required=True, options={"maxLength": 3}))


@pytest.fixture
def moving(project):
    return project.define(ID, DAY, column("v"))


def test_a_keyed_asset_is_merged(keyed):
    keyed.csv("id,v", "2,a", "-1,b").run()
    assert KeyFiles(keyed.warehouse).levels() == [5]
    report = keyed.csv("id,v", "3,c", "2,d").run().report
    assert both(keyed, report) == [(-1, "b"), (2, "d"), (3, "c")]
    files = KeyFiles(keyed.warehouse)
    assert files.schema["primaryKeys"] == ["id"]
    assert files.schema["options"]["lakepact.iceberg.storage"] == "hadoop-catalog"
    assert "metadata.iceberg.storage" not in files.schema["options"]


def test_repeated_keys_fail_unless_something_orders_them(project):
    project.define(ID, column("at", "integer"), column("v"))
    project.csv("id,at,v", "1,5,new", "1,4,old", "2,1,first", "2,1,last")
    assert rule(project.run(check=1).report, "t.primaryKey")["status"] == "failed"
    project.run("--option", "sequence.field=at")
    report = project.csv("id,at,v", "1,3,late", "2,2,x", "2,,y").run().report
    assert rule(report, "t.primaryKey")["status"] == "skipped"
    assert values(report) == [(1, 5, "new"), (2, 2, "x")]


@pytest.mark.parametrize("key_type", ["integer", "string"])
@pytest.mark.parametrize("flags", [("--option", "bucket=3"), SMALL_BUCKETS])
def test_keys_lie_where_java_looks_for_them(project, key_type, flags):
    is_text = key_type == "string"
    project.define(column("id", primaryKey=True) if is_text else ID, column("v"))
    keys = [f"{'é' * (i % 7)}{i}" if is_text else i * 7919 - 99999 for i in range(40)]
    project.parquet(id=keys[:25], v=["a"] * 25).run(*flags)
    report = project.parquet(id=keys[15:], v=["b"] * 25).run().report
    assert both(project, report) == sorted(zip(keys, ["a"] * 15 + ["b"] * 25, strict=True))
    files = KeyFiles(project.warehouse)
    index = files.index()
    for place, rows in files.versions().items():
        hashes = {java_hash(row["id"]) for row in rows}
        if flags == SMALL_BUCKETS:
            assert sorted(index[place]) == sorted(hashes)
            assert len(hashes) == 10
        else:
            assert {abs(each) % 3 for each in hashes} == {place[1]}


def test_keys_with_one_hash_share_a_bucket(keyed):
    seen = {}
    first, second = next(
        (seen[java_hash(key)], key)
        for key in range(1 << 40, 1 << 62, 0x1234567891)
        if seen.setdefault(java_hash(key), key) != key
    )
    keyed.csv("id,v", f"{first},a").run("--option", "dynamic-bucket.target-row-num=1")
    report = keyed.csv("id,v", "1,b", f"{second},c").run().report
    assert both(keyed, report) == [(1, "b"), (first, "a"), (second, "c")]
    assert sorted(map(len, KeyFiles(keyed.warehouse).index().values())) == [1, 1]


@pytest.mark.parametrize(
    ("upsert", "update", "delete"), [("I", "U", "D"), ("c", "u", "d"), ("+I", "+U", "-D")]
)
def test_operations_apply_in_order(keyed, upsert, update, delete):
    keyed.csv("id,v", "1,a", "2,b", "3,c", "8,toolong").run()
    keyed.csv(
        "op,id,v",
        f"{update},1,x",
        f"{delete},1,",
        f"{delete},2,toolong",
        f"{upsert},2,y",
        "?,3,z",
        f"{delete},,a",
        f"{delete},9,",
        f"{upsert},4,",
    )
    report = keyed.run("--op-column", "op", "--run-id", "changes").report
    assert both(keyed, report) == [(2, "y"), (3, "c")]
    rejected = [row for row in quarantined(report) if row["_run_id"] == "changes"]
    assert [(row["op"], row["_errors"]) for row in rejected] == [
        ("?", ["op.operation"]),
        (delete, ["id.required"]),
        (upsert, ["v.required"]),
    ]
    assert keyed.check("--op-column", "op", check=1).report["rows_quarantined"] == 3


def test_a_tombstone_needs_only_its_key(project):
    point = column("p", "object", required=True, properties=[column("x", required=True)])
    project.define(ID, column("n", "integer", required=True), point, column("note"))
    project.jsonl(*({"id": i, "n": 7, "p": {"x": "a"}, "note": "b"} for i in range(9))).run()
    report = project.csv("id,op", "1,D").run("--op-column", "op").report
    assert [row[0] for row in both(project, report)] == [0, *range(2, 9)]
    (versions,) = KeyFiles(project.warehouse).versions().values()
    last = versions[-1]
    assert (last["_VALUE_KIND"], last["n"], last["p"], last["note"]) == (3, 0, {"x": ""}, None)


def test_the_contract_describes_its_change_data(project):
    project.define(ID, column("at", "integer"), column("v"))
    settings = {"cdc_op_field": "gone", "cdc_delete_values": ["true"], "cdc_timestamp_field": "at"}
    with_source(project, load_mode="cdc", **settings)
    project.csv("id,at,v,gone", "1,2,b,false", "1,1,a,false", "2,5,,true", "3,1,c,maybe")
    assert errors_by_row(project.run().report) == {4: ["gone.operation"]}
    report = project.csv("id,at,v,gone", "2,4,late,false", "1,,,true").run().report
    assert values(report) == [(1, 2, "b")]
    assert rule(report, "at.ordersDelete")["status"] == "failed"


def test_ignore_delete_drops_deletes(keyed):
    keyed.csv("id,v", "1,a").run("--option", "ignore-delete=true")
    report = keyed.csv("id,v,op", "1,,D", "2,b,I", "2,,D").run("--op-column", "op").report
    assert both(keyed, report) == [(1, "a"), (2, "b")]


def test_a_key_moves_between_partitions(moving):
    moving.csv("id,day,v", "1,a,x", "2,a,x", "3,b,x", "4,,x").run()
    report = moving.csv("id,day,v", "1,b,y", "2,a,y", "4,c,y").run().report
    assert both(moving, report) == [(1, "b", "y"), (2, "a", "y"), (3, "b", "x"), (4, "c", "y")]
    moving.csv("op,id,day,v", "U,1,c,z", "U,1,a,z", "D,3,,", "D,7,,", "U,4,,z")
    report = moving.run("--op-column", "op").report
    assert both(moving, report) == [(1, "a", "z"), (2, "a", "y"), (4, None, "z")]


def test_an_overwrite_takes_keys_from_other_partitions(moving):
    moving.csv("id,day,v", "1,a,x", "2,a,x", "3,b,x", "4,c,x").run()
    report = moving.csv("id,day,v", "1,b,y", "5,b,y").run("--strategy", "overwrite").report
    assert both(moving, report) == [(1, "b", "y"), (2, "a", "x"), (4, "c", "x"), (5, "b", "y")]


def test_an_overwrite_replaces_rows_and_index(project):
    project.define(ID, {**DAY, "primaryKey": True})
    project.csv("id,day", "1,a", "2,a", "3,b").run()
    report = project.csv("id,day", "4,a").run("--strategy", "overwrite").report
    assert both(project, report) == [(3, "b"), (4, "a")]
    files = KeyFiles(project.warehouse)
    assert sorted(files.index().values()) == sorted([(java_hash(3),), (java_hash(4),)])
    assert files.levels() == [5, 5]


@pytest.mark.parametrize("partitioned", [False, True])
def test_the_last_row_wins_when_the_sort_spills(project, partitioned):
    project.define(ID, column("day", partitioned=partitioned), column("n", "integer"), column("v"))
    rng = random.Random(1)
    count = 120_000
    ids = [rng.randrange(30_000) for _ in range(count)]
    ops = rng.choices("UUUD", k=count)
    days = rng.choices("abc", k=count)
    table = pa.table({"id": ids, "day": days, "n": range(count), "op": ops})
    table = table.append_column("v", pa.array([f"{n:0400}" for n in range(count)]))
    project.source = project.folder / "changes.parquet"
    pq.write_table(table, project.source, row_group_size=5000)
    report = project.run("--op-column", "op", "--memory-limit", "64MiB").report
    last = {key: n for n, key in enumerate(ids)}
    assert values(report) == [
        (key, days[n], n, f"{n:0400}") for key, n in sorted(last.items()) if ops[n] == "U"
    ]


@pytest.mark.parametrize(
    ("partitioned", "flags"),
    [(False, SMALL_BUCKETS), (False, ("--option", "bucket=2")), (True, ())],
)
def test_racing_merges_lose_and_double_no_key(project, partitioned, flags):
    project.define(ID, column("day", partitioned=partitioned))
    project.csv("id,day", "0,start").run(*flags)
    commands = []
    for writer in range(6):
        keys = [*range(30 - 5 * writer, 40), 100 + writer]
        project.file(f"{writer}.csv", "id,day\n" + "".join(f"{key},w{writer}\n" for key in keys))
        commands.append((keys, [*project.arguments("run"), "--format", "json"]))
    with ThreadPoolExecutor(len(commands)) as pool:
        reports = list(pool.map(lambda each: lakepact(*each[1]).report, commands))
    expected = {0: "start"}
    for writer in sorted(range(6), key=lambda each: reports[each]["snapshot_id"]):
        expected |= dict.fromkeys(commands[writer][0], f"w{writer}")
    report = project.csv("id,day", "0,start").run().report
    assert both(project, report) == sorted(expected.items())
    assert KeyFiles(project.warehouse).unused_files() == []


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ([], ["--strategy", "append"], "which has the primary key (id)"),
        (["--strategy", "append"], [], "is an append table"),
        ([], ["--strategy", "overwrite", "--op-column", "v"], "only a merge"),
        ([], ["--option", "bucket=4"], "bucket"),
    ],
)
def test_a_strategy_that_does_not_fit_is_explained(keyed, first, second, message):
    keyed.csv("id,v", "1,a").run(*first)
    before = tree(keyed.warehouse)
    result = keyed.run(*second, check=False)
    assert result.returncode != 0
    assert message in result.stderr
    assert tree(keyed.warehouse) == before


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("merge-engine=partial-update", "merge-engine=partial-update"),
        ("changelog-producer=input", "changelog producer"),
        ("deletion-vectors.enabled=true", "deletion vectors"),
        ("bucket=-2", "postponed"),
        ("bucket=2", "holds every partition column"),
        ("bucket-key=id", "needs fixed buckets"),
    ],
)
def test_what_cannot_be_written_is_refused_by_name(moving, option, message):
    assert message in moving.csv("id,day,v", "1,a,x").run("--option", option, check=2).stderr
    assert has_only_attempts(moving.warehouse)


@pytest.mark.skipif(not SPEC.exists(), reason="the specification is absent")
def test_the_full_example_of_the_specification(project):
    text = SPEC.read_text().split("Full ODCS v3.x example\n")[1]
    project.contract.write_text(text.split("Legacy simplified example")[0])
    header = "customer_id,email,status,lifetime_value,signup_date"
    project.csv(header, "1,a@b.c,active,1,2024-01-01", "2,d@e.f,active,2,2024-01-01").run()
    report = project.csv(header, "1,a@b.c,churned,1,2024-02-02").run().report
    rows = [(row["status"], str(row["signup_date"])) for row in accepted(report)]
    assert rows == [("churned", "2024-02-02"), ("active", "2024-01-01")]
