"""`lakepact.spark` with separate executor processes, against the command line."""

import json
import os
from textwrap import dedent

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.interop.columns import EVERY_TYPE, make_rows
from tests.interop.rows import assert_same_rows, from_arrow
from tests.interop.spark_runs import COLUMNS, KEY, REGION, Twins, orders, stray_files, view_rows
from tests.interop.tables import Table
from tests.python.scripts import code_blocks
from tests.support.cli import ROOT
from tests.support.dimensions import HEADER, day, dimension
from tests.support.project import column, rule, tree
from tests.support.targets import native

FIRST = orders(range(2400))
# Changes a tenth of two regions, and adds to them.
SECOND = orders([i for i in [*range(0, 2400, 10), *range(2400, 4800)] if i % 3 != 2], version=2)


@pytest.fixture
def twins(tmp_path, spark_cluster):
    return Twins(tmp_path, spark_cluster)


def tasks_of(answer, step):
    return sum(count for name, count in answer["steps"] if name == step)


@pytest.mark.parametrize(
    ("region", "options"),
    [
        (REGION, {"bucket": "3", "metadata.iceberg.format-version": "3"}),
        (column("region", partitioned=True), {}),
    ],
    ids=["fixed buckets and deletion vectors", "keys that move"],
)
def test_a_change_feed_keeps_the_last_row_of_each_key(twins, region, options):
    twins.define(region, *COLUMNS).give("files", FIRST).compare(options=options)
    changes = pa.concat_tables(
        orders(range(0, 3000, 7), version, regions=("west", "north")) for version in (2, 3, 4)
    )
    operations = ["D" if row % 5 == 0 else "U" for row in range(len(changes))]
    answer = twins.give("files", changes.append_column("op", [operations])).compare(op_column="op")
    assert answer["report"]["committed"]


@pytest.mark.parametrize("source", ["files", "frame"])
def test_transformations_run_in_every_task_unless_they_compare_rows(twins, source):
    fields = {"id": "long", "day": "date", "net": "decimal(12,3)"}
    steps = [{"filter": "region <> 'west'"}, {"derive": {"field": "net", "sql": "amount * 0.5"}}]
    settings = {"primary_key": ["id"], "materialization": {"strategy": "merge"}}
    native(twins, fields, transformations=steps, **settings)
    answer = twins.give(source, FIRST).compare(fault=("fail", "check rows"))
    assert answer["report"]["rows_removed"] > 0
    assert tasks_of(answer, "check rows") > 1

    steps.append({"deduplicate": {"on": ["day"], "sort_by": ["id"]}})
    native(twins, fields, transformations=steps, **settings)
    answer = twins.give(source, SECOND).compare()
    assert answer["report"]["committed"]
    assert tasks_of(answer, "check rows") == 1


def test_scd2_keeps_the_versions_of_a_local_run(twins):
    dimension(twins, unknown_member={"enabled": True})
    for days, fault in (([2, 8], None), ([9, 5], ("fail", "write buckets"))):
        lines = [f"{key},t{(key + n) // 3},,{day(n)}" for n in days for key in range(2000)]
        answer = twins.give_path(twins.csv(HEADER, *lines).source).compare(
            fault=fault, run_id=str(days)
        )
        assert answer["report"]["committed"]
        assert tasks_of(answer, "check rows") > 1


def test_soft_deletes_mark_the_rows_of_a_local_run(twins):
    native(
        twins,
        {"id": "long", "at": "date"},
        primary_key=["id"],
        source={"load_mode": "cdc", "cdc_op_field": "op", "cdc_timestamp_field": "at"},
        materialization={"strategy": "merge"},
        soft_deletes={"enabled": True, "flag_field": "gone"},
    )
    for op, keys, at in (("I", range(4000), day(1)), ("D", range(0, 4000, 2), day(2))):
        twins.csv("op,id,at", *(f"{op},{key},{at}" for key in keys))
        report = twins.give_path(twins.source).compare(run_id=op)["report"]
    assert sum(row["gone"] for row in view_rows(report["iceberg_metadata"])) == 2000


def test_executors_compact(twins):
    twins.give("files", FIRST).compare()
    twins.give("files", orders(range(2400), version=2))
    answer = twins.compare(fault=("fail", "compact"))
    assert tasks_of(answer, "compact") > 0


def test_a_merge_that_loses_a_race_is_done_again(twins):
    twins.give("files", FIRST).compare()
    rival = twins.folder / "rival.parquet"
    pq.write_table(orders(range(2300, 2700), version=3), rival)
    twins.give_path(rival).locally("run", {})
    expected = twins.give("files", SECOND).locally("run", {})
    answer = twins.on_spark(rival=str(rival))
    assert [step for step, _ in answer["steps"]].count("write buckets") == 2
    metadata = answer["report"]["iceberg_metadata"]
    assert_same_rows(view_rows(metadata), view_rows(expected["iceberg_metadata"]))
    assert stray_files(twins.folder / "spark/default.db/t", metadata) == []


@pytest.mark.parametrize("strategy", ["append", "merge"])
def test_an_overwrite_stops_before_it_halves_partitions(twins, strategy):
    twins.give("files", FIRST).compare(strategy=strategy)
    report = twins.give("files", orders(range(900))).compare(strategy="overwrite")["report"]
    assert not report["committed"]
    assert all(2 * each["rows_after"] < each["rows_before"] for each in report["partitions"])


def test_keys_that_repeat_across_tasks_block_the_run(twins):
    twins.give("files", pa.concat_tables([FIRST, orders([5, 1700], version=2)]))
    report = twins.compare()["report"]
    assert rule(report, "t.primaryKey")["repeated_keys"] == [["west", "5"], ["west", "1700"]]
    assert not report["committed"]
    assert not (twins.folder / "spark").exists()


@pytest.mark.parametrize("source", ["files", "frame"])
def test_check_judges_rules_over_the_whole_input(twins, source):
    window = "amount <= 1.5 * avg(amount) OVER ()"
    twins.define(
        *(REGION, *COLUMNS),
        column("parent", "integer", relationships=[{"to": "t.id"}]),
        quality=[
            {"id": "modest", "type": "sql", "query": window},
            {"id": "phones", "metric": "duplicateValues", "mustBe": 0}
            | {"arguments": {"properties": ["phone"]}},
            {"id": "enough", "metric": "rowCount", "mustBe": len(FIRST)},
        ],
    )
    rows = FIRST.append_column("parent", [[2410 - i for i in range(len(FIRST))]])
    report = twins.give(source, rows).compare("check")["report"]
    # Rows are each other's parents in pairs, so every rejected row ends as an orphan too.
    assert rule(report, "relationship:t.id")["value"] == report["rows_quarantined"] > 11
    assert rule(report, "modest")["value"] > 0
    assert [rule(report, name)["status"] for name in ("phones", "enough")] == ["passed"] * 2


def test_json_lines_are_split_and_an_incremental_load_takes_them_once(twins):
    lines = "".join(json.dumps(row | {"extra": 1}, default=str) + "\n" for row in FIRST.to_pylist())
    twins.give_path(twins.file("orders.jsonl", lines + "{not json\n").source)
    answer = twins.compare(strategy="append", load_mode="incremental")
    assert tasks_of(answer, "check rows") > 2
    again = twins.compare(strategy="append", load_mode="incremental", run_id="again")
    assert not again["report"]["committed"]


def test_a_repeated_run_id_knows_its_frame_however_it_is_partitioned(twins):
    twins.give("frame", FIRST)
    assert twins.on_spark(run_id="once")["report"]["committed"]
    twins.through("SELECT /*+ REPARTITION(3, id) */ * FROM input")
    assert twins.on_spark(run_id="once")["report"]["already_committed"]
    twins.through("SELECT * FROM input WHERE id > 0")
    assert twins.on_spark(run_id="once")["error"]["code"] == "run-id-reused"


def test_an_empty_frame_reads_no_rows(twins):
    twins.define(REGION, *COLUMNS).give("frame", FIRST[:0])
    assert twins.through("SELECT * FROM input WHERE false").compare()["report"]["rows_read"] == 0


def test_a_frame_that_changes_between_jobs_is_refused(twins):
    clock = "reflect('java.lang.System', 'nanoTime') AS note"
    twins.give("frame", FIRST).through(f"SELECT * EXCEPT (note), {clock} FROM input")
    error = twins.on_spark()["error"]
    assert error["code"] == "invalid-argument"
    assert "the DataFrame gave other rows" in error["message"]
    assert not (twins.folder / "spark").exists()


def test_a_run_that_spark_gives_up_commits_nothing(twins):
    twins.give("files", FIRST).compare(strategy="append")
    before = tree(twins.folder / "spark")
    twins.give("files", SECOND)
    fault = ("always fail", "check rows")
    error = twins.on_spark(strategy="append", fault=fault, split_size=1 << 30)["error"]
    assert error["code"] == "cluster-failed"
    assert "attempt 3 fails on purpose" in error["message"]
    assert tree(twins.folder / "spark") == before


def test_executors_need_the_drivers_salt(twins):
    error = twins.give("files", FIRST).on_spark(environment={"LAKEPACT_PII_SALT": "pepper"})[
        "error"
    ]
    assert error == {
        "code": "mask-key",
        "message": "an executor does not have the driver's LAKEPACT_PII_SALT",
    }


def test_what_needs_one_process_is_refused_before_any_task(twins):
    answer = twins.give("files", FIRST).on_spark(target_format="csv", strategy="append")
    assert answer["error"]["code"] == "unsupported"
    assert "on a cluster" in answer["error"]["message"]
    assert answer["steps"] == []


def test_no_rows_pass_through_the_driver(twins):
    twins.define(column("id", "integer", **KEY), column("noise"))
    for source, count in [("iceberg", 200_000), ("parquet", 200_000), ("frame", 100_000)]:
        rows = pa.table({"id": range(count), "noise": [os.urandom(32).hex() for _ in range(count)]})
        answer = twins.give(source, rows).on_spark(split_size="2MiB")
        assert answer["report"]["rows_accepted"] == count
        assert answer["bytes_read"] + answer["message_bytes"] < rows.nbytes / 20
    assert tasks_of(answer, "find masks") > 0
    assert tasks_of(answer, "compact") > 0


def read(spark, table, folder, **options):
    output = folder / "frame.arrow"
    answer = spark.call("read", table=str(table), options=options, output=str(output))
    return answer, from_arrow(pa.ipc.open_file(output).read_all())


def test_read_applies_deletes_in_the_executors(twins, spark_cluster):
    options = {"options": {"write-only": "true"}}
    first, second = (twins.give("files", rows).locally("run", options) for rows in (FIRST, SECOND))
    view = twins.folder / "local/iceberg/default/t"

    answer, rows = read(spark_cluster, view, twins.folder, split_size="4MiB")
    assert answer["partitions"] > 1
    assert_same_rows(rows, view_rows(second["iceberg_metadata"]))

    choice = {"columns": ["id"], "filter": "region = 'west' AND amount > 100", "snapshot": 1}
    assert_same_rows(
        read(spark_cluster, view, twins.folder, **choice)[1],
        [
            {"id": row["id"]}
            for row in view_rows(first["iceberg_metadata"])
            if row["region"] == "west" and row["amount"] > 100
        ],
    )
    assert read(spark_cluster, view, twins.folder, filter="region = 'east'")[1] == []


def test_every_type_goes_through_a_frame_and_back(tmp_path, spark_cluster):
    table = Table(tmp_path, EVERY_TYPE)
    rows = make_rows(EVERY_TYPE, range(24))
    table.load(rows)
    assert_same_rows(read(spark_cluster, table.view, tmp_path)[1], rows)
    code = f"""
        import lakepact.spark
        from pyspark.sql import SparkSession

        spark = SparkSession.getActiveSession()
        frame = lakepact.spark.read(spark, {str(table.view)!r})
        lakepact.spark.run(spark, "items.odcs.yaml", frame, warehouse="copy").raise_on_failure()
    """
    spark_cluster.call("script", folder=str(tmp_path), code=dedent(code))
    copy = tmp_path / "copy/iceberg/default/items"
    assert_same_rows(read(spark_cluster, copy, tmp_path)[1], rows)


def test_the_examples_print_what_the_page_shows(tmp_path, spark_cluster):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    code, expected = (
        code_blocks("docs/guides/spark.md", language) for language in ("python", "text")
    )
    assert expected
    assert spark_cluster.call("script", folder=str(tmp_path), code=code) == expected


# These come last, since an executor that replaces a killed one starts cold.
@pytest.mark.parametrize(
    ("source", "strategy", "fault"),
    [
        ("files", "overwrite", ("straggle", "check rows")),
        ("paimon", "merge", ("straggle", "write buckets")),
        ("frame", "append", ("straggle", "check rows")),
        ("paimon", "append", ("fail", "check rows")),
        ("frame", "overwrite", ("fail", "check rows")),
        ("frame", "merge", ("kill", "write buckets")),
        ("iceberg", "merge", ("kill", "find masks")),
        ("iceberg", "overwrite", ("kill", "check rows")),
        ("files", "append", ("kill", "check rows")),
        ("files", "merge", ("kill", "check rows")),
    ],
    ids=lambda value: value if isinstance(value, str) else " in ".join(value),
)
def test_a_load_and_a_troubled_change_equal_local_ones(twins, source, strategy, fault):
    first = twins.give(source, FIRST).compare(strategy=strategy)
    second = twins.give(source, SECOND).compare(strategy=strategy, fault=fault)
    for answer in (first, second):
        assert answer["report"]["published"]
        assert answer["report"]["rows_quarantined"] > 0
        assert tasks_of(answer, "check rows") > 1
    assert (tasks_of(second, "find masks") > 0) == (strategy == "merge")
