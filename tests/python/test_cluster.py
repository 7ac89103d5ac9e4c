"""What `lakepact.spark` has its tasks do, on a cluster that needs no JVM."""

import lakepact
import pyarrow as pa
import pytest

from tests.python.cluster import Cluster, Twins, table_rows
from tests.support.dimensions import HEADER, day, dimension, versions
from tests.support.project import accepted, rule, tree
from tests.support.targets import native

FIELDS = {"id": "long", "price": "decimal(8,2)", "tag": "string"}
KEYED = {"primary_key": ["id"], "materialization": {"strategy": "merge"}}
CHANGES = {"load_mode": "cdc", "cdc_op_field": "op", "cdc_timestamp_field": "at"}
CHEAP = {"row_rules": [{"name": "cheap", "sql": "price < 1100"}]}


@pytest.fixture
def twins(project):
    return Twins(project)


def pre(**step):
    return {"phase": "pre", **step}


def sales(project, ids=range(1200)):
    """Some records are ragged, and some prices are no numbers."""
    project.file("shops.csv", "shop,region\n0,north\n1,south\n7,nowhere\n")

    def line(i):
        price = "free" if i % 53 == 0 else f"{i}.50"
        return f"{i},{price}, A|b{i % 5} ,{i % 3}" + (",surplus" if i % 211 == 7 else "")

    return project.csv("id,price,tag,shop", *map(line, ids))


def define(project, *steps, **blocks):
    links = [{"name": "shops", "path": "shops.csv", "type": "csv"}]
    return native(project, FIELDS, transformations=list(steps), links=links, **blocks)


MATCH = {"reference": "shops", "on": "shop", "key": "shop"}
EXPLODE = [{"split": {"field": "tag", "delimiter": "|"}}, {"explode": {"field": "tag"}}]
ROW_BY_ROW = {
    "cleaning": [{"trim": {"fields": ["tag"]}}, {"lower": {"fields": ["tag"]}}],
    "both phases": [
        pre(filter="price > 10"),
        {"derive": {"field": "price", "sql": "price * 1000"}},
        {"filter": "shop <> 1"},
    ],
    "explode": EXPLODE,
    "lookup": [{"lookup": MATCH | {"field": "tag", "value": "region"}}],
    "inner join": [{"join": MATCH | {"type": "inner", "fields": ["region"]}}],
    "a subquery of a link": [{"filter": "shop IN (SELECT shop FROM shops)"}],
    "sql": [{"sql": "SELECT id, price, region AS tag FROM source LEFT JOIN shops USING (shop)"}],
}
NEED_ALL_ROWS = {
    "deduplicate": [{"deduplicate": {"on": ["shop"], "sort_by": ["id"]}}],
    "rollup": [{"rollup": {"group_by": ["tag"], "aggregations": {"id": "max(id)", "price": "1"}}}],
    "window": [{"derive": {"field": "id", "sql": "row_number() OVER (ORDER BY id DESC)"}}],
    "a subquery of the rows": [{"filter": "id > (SELECT avg(id) FROM source)"}],
    "full join": [{"join": MATCH | {"type": "full", "fields": ["region"]}}],
    "limit": [{"sql": "SELECT * FROM source ORDER BY id LIMIT 900"}],
    "total": [{"sql": "SELECT max(id) AS id, 1 AS price, 'all' AS tag FROM source"}],
    "group": [{"sql": "SELECT max(id) AS id, 1 AS price, tag FROM source GROUP BY ALL"}],
    "self join": [{"sql": "SELECT a.* FROM source a JOIN source b ON a.id = b.id + 600"}],
    "a link on the left": [
        {"sql": "SELECT id, price, region AS tag FROM shops LEFT JOIN source USING (shop)"}
    ],
}


@pytest.mark.parametrize("name", ROW_BY_ROW | NEED_ALL_ROWS)
def test_a_transformation_gives_the_local_result(twins, name):
    define(sales(twins.project), *(ROW_BY_ROW | NEED_ALL_ROWS)[name], quality=CHEAP)
    report = twins.compare(max_quarantined=100)
    assert report["committed"]
    assert report["rows_quarantined"] > 0
    assert (twins.cluster.tasks("check rows") > 1) == (name in ROW_BY_ROW)


@pytest.mark.parametrize(("steps", "blocks"), [(EXPLODE, {}), (ROW_BY_ROW["both phases"], KEYED)])
def test_the_parts_of_one_file_are_transformed_apart(twins, steps, blocks):
    project = define(sales(twins.project, range(8000)), *steps, quality=CHEAP, **blocks)
    assert twins.compare(project.source, max_quarantined=100)["committed"]
    assert twins.cluster.tasks("check rows") > 2


def test_a_step_that_adds_rows_in_one_task_and_removes_them_in_another_counts_once(twins):
    twins.project.file("shops.csv", "shop\n0\n0\n")
    define(twins.project, {"join": MATCH | {"type": "inner", "fields": ["shop"]}})
    twins.project.csv("id,price,tag,shop", *(f"{i},1,a,{int(i >= 400)}" for i in range(1000)))
    report = twins.compare()
    assert (report["rows_added"], report["rows_removed"]) == (0, 200)


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_an_undeclared_column_has_one_type_in_every_task(twins, kind):
    step = {"derive": {"field": "tag", "sql": "typeof(coalesce(code, code))"}}
    project = native(twins.project, {"id": "long", "tag": "string"}, transformations=[step])
    if kind == "csv":
        project.csv("id,code", *(f"{i},{i}" for i in range(1000)), "1000,1.25")
    else:
        project.jsonl(*({"id": i} for i in range(1000)), {"id": 1000, "code": 1.25})
    assert {row["tag"] for row in accepted(twins.compare())} == {"DECIMAL(38,2)"}
    assert twins.cluster.tasks("check rows") > 1


def test_values_in_unknown_columns_are_quarantined(twins):
    native(twins.project, {"id": "long"}, schema_policy={"unknown_fields": "quarantine"})
    twins.project.csv("id,other", *(f"{i},{'x' if i % 100 == 0 else ''}" for i in range(2000)))
    assert twins.compare()["rows_quarantined"] == 20
    assert twins.cluster.tasks("check rows") > 1


def test_keys_that_a_step_makes_equal_are_found_across_tasks(twins):
    define(sales(twins.project), {"derive": {"field": "id", "sql": "id % 1198"}}, **KEYED)
    report = twins.compare(strategy="overwrite")
    assert rule(report, "t.primaryKey")["repeated_keys"] == [["1"]]
    assert twins.cluster.tasks("name keys") > 1


def test_a_dataset_rule_sees_all_the_transformed_rows(twins):
    total = {"name": "total", "sql": "SELECT count(*) FROM t", "must_be_greater_than": 2000}
    define(sales(twins.project), *EXPLODE, quality={"dataset_rules": [total]})
    report = twins.compare()
    assert rule(report, "total")["value"] == report["rows_accepted"] > 2000


@pytest.mark.parametrize("steps", [ROW_BY_ROW["cleaning"], [{"sql": "FROM source, range(2)"}]])
def test_the_last_transformed_change_of_a_key_wins(twins, steps):
    project = native(twins.project, FIELDS, transformations=steps, **KEYED)
    for turn in range(2):
        ops = ("D" if i % 7 == turn else "U" for i in range(1500))
        project.csv("op,id,price,tag", *(f"{op},{i % 400},{i},T{turn}" for i, op in enumerate(ops)))
        rows = accepted(twins.compare(op_column="op"))
        assert min(row["price"] for row in rows) >= 1100
        assert (twins.cluster.tasks("check rows") > 1) == (steps == ROW_BY_ROW["cleaning"])


def test_a_frame_is_transformed(project):
    step = {"derive": {"field": "price", "sql": "cents / 4"}}
    native(project, {"id": "long", "price": "double"}, transformations=[step])
    frame = [pa.record_batch({"id": ids, "cents": ids}) for ids in ([1, 2], [3], [4, 5])]
    cluster = Cluster(frame)
    report = cluster.execute(project.contract, None, warehouse="lake").to_dict()
    assert [row["price"] for row in accepted(report)] == [0.25, 0.5, 0.75, 1, 1.25]
    assert cluster.tasks("check rows") == 3


def test_a_repeated_task_that_sends_other_rows_stops_the_run(project):
    define(sales(project), {"filter": "random() < 0.5"}, **KEYED)
    cluster = Cluster()
    cluster.after["check rows"] = lambda: cluster.lose_shuffle(0)
    with pytest.raises(lakepact.Error, match="gave other rows"):
        cluster.execute(project.contract, project.source, warehouse="lake")
    assert not tree(project.folder / "lake")


def test_a_repeated_task_that_sends_the_same_rows_changes_nothing(twins):
    define(sales(twins.project), *ROW_BY_ROW["cleaning"], **KEYED)
    cluster = Cluster()
    cluster.after["check rows"] = lambda: cluster.lose_shuffle(0)
    assert twins.compare(cluster=cluster)["committed"]


def sightings(project, days, keys=range(300)):
    lines = (f"{key},t{(key + n) // 3},,{day(n)}" for n in days for key in keys)
    return project.csv(HEADER, *lines)


@pytest.mark.parametrize("partition_by", [[], ["tier"]])
def test_scd2_takes_late_rows_and_has_one_unknown_member(twins, partition_by):
    settings = {"partition_by": partition_by}
    dimension(twins.project, settings=settings, unknown_member={"enabled": True})
    for days in ([2, 8], [9, 5], [1]):
        sightings(twins.project, days, range(0, 300, 10) if partition_by else range(300))
        report = twins.compare()
    assert versions(report, "id").count((-1,)) == 1


@pytest.mark.parametrize("strategy", ["append", "overwrite", "merge"])
def test_tasks_derive_the_period_of_a_timestamp(twins, strategy):
    settings = {"strategy": strategy, "partition_by": ["month(at)"]}
    key = {"primary_key": ["id"]} if strategy == "merge" else {}
    native(twins.project, {"id": "long", "at": "timestamp"}, materialization=settings, **key)
    for shift in (0, 20):
        twins.project.csv("id,at", *(f"{i},{day(i + shift)}T12:00:00" for i in range(1, 60)))
        report = twins.compare()
    assert {(row["at"].strftime("%Y-%m"), row["at_month"]) for row in accepted(report)} == {
        (month, month) for month in ("2024-01", "2024-02", "2024-03")
    }


def test_scd2_derives_its_versions_again_after_a_lost_race(twins):
    project = dimension(twins.project)
    sightings(project, [1])
    twins.compare()
    rival = sightings(project, [4]).source.rename(project.folder / "rival.csv")
    sightings(project, [8])
    lakepact.run(project.contract, rival, warehouse="on-threads")
    expected = lakepact.run(project.contract, project.source, warehouse="on-threads")
    cluster = Cluster()
    cluster.after["write buckets"] = lambda: lakepact.run(
        project.contract, rival, warehouse="on-cluster"
    )
    found = cluster.execute(project.contract, project.source, warehouse="on-cluster")
    assert table_rows(found.iceberg_metadata) == table_rows(expected.iceberg_metadata)
    assert [step for step, _ in cluster.steps].count("write buckets") == 2


def test_soft_deletes_mark_the_same_rows(twins):
    project = native(
        twins.project,
        {"id": "long", "name": {"type": "string", "required": True}, "at": "date"},
        source=CHANGES,
        soft_deletes={"enabled": True, "flag_field": "gone"},
        **KEYED,
    )
    for lines in (
        [f"I,{key},n{key},{day(2)}" for key in range(600)],
        [f"D,{key},,{day(1 + key % 2 * 2)}" for key in range(300, 900)],
        [f"I,{key},late,{day(2)}" for key in range(600, 900)],
    ):
        project.csv("op,id,name,at", *lines)
        report = twins.compare()
        assert twins.cluster.tasks("check rows") > 1
    assert [row["id"] for row in accepted(report) if row["gone"]] == [*range(301, 900, 2)]


def test_executors_compact_and_find_superseded_rows(twins):
    native(twins.project, FIELDS, **KEYED)
    steps = set()
    for turn in range(3):
        twins.project.csv("id,price,tag", *(f"{i},{turn},a" for i in range(800)))
        twins.compare(options={"bucket": "2", "num-sorted-run.compaction-trigger": "2"})
        steps.update(dict(twins.cluster.steps))
    assert {"compact", "find masks"} <= steps


def test_an_incremental_overwrite_rebuilds_partitions_from_earlier_files(twins):
    settings = {"strategy": "overwrite", "partition_by": ["tag"]}
    project = native(twins.project, FIELDS, materialization=settings)
    for name, tags in (("1", "ab"), ("2", "bc")):
        lines = (f"{i},{name},{tags[i % 2]}\n" for i in range(600))
        project.file(f"landing/{name}.csv", "id,price,tag\n" + "".join(lines))
        report = twins.compare(project.folder / "landing", load_mode="incremental")
    assert len(accepted(report)) == 1200


def test_an_incremental_load_takes_the_new_rows_of_a_file_that_has_grown(twins):
    native(twins.project, FIELDS, transformations=ROW_BY_ROW["cleaning"])
    for count in (600, 1400):
        twins.project.csv("id,price,tag", *(f"{i},1,A" for i in range(count)))
        report = twins.compare(twins.project.source, load_mode="incremental")
    assert (report["rows_read"], len(accepted(report))) == (800, 1400)


def test_the_deletes_of_a_source_table_are_carried_over(twins):
    project = native(twins.project, FIELDS, **KEYED)
    bronze = project.warehouse / "default.db/t"
    for op, keys in (("I", range(100)), ("D", range(0, 100, 2))):
        project.csv("op,id,price,tag", *(f"{op},{i},1,a" for i in keys))
        lakepact.run(project.contract, project.source, warehouse=project.warehouse, op_column="op")
        report = twins.compare(bronze, load_mode="incremental")
    assert [row["id"] for row in accepted(report)] == [*range(1, 100, 2)]


def test_a_target_of_files_is_refused_before_any_task(project):
    define(sales(project))
    cluster = Cluster()
    with pytest.raises(lakepact.Error, match="on a cluster"):
        cluster.execute(project.contract, project.source, warehouse="lake", target_format="csv")
    assert cluster.steps == []


@pytest.mark.parametrize("steps", [[], [{"derive": {"field": "price", "sql": "price * 2"}}]])
@pytest.mark.parametrize("quality", [{}, {"row_rules": [{"sql": "tag <> 'a' OR price < 500"}]}])
def test_a_merge_keeps_the_values_of_a_column_that_one_file_lacks(twins, steps, quality):
    project = native(twins.project, FIELDS, transformations=steps, quality=quality, **KEYED)
    project.csv("id,price,tag", *(f"{i},1,a" for i in range(600)))
    twins.compare()
    project.file("more/1.csv", "id,price,tag\n" + "".join(f"{i},2,b\n" for i in range(300)))
    project.file("more/2.csv", "id,price\n" + "".join(f"{i},{i}\n" for i in range(300, 600)))
    rows = accepted(twins.compare(project.folder / "more", max_quarantined=100))
    assert [row["tag"] for row in rows] == ["b"] * 300 + ["a"] * 300
