"""lakepact and Java Paimon take turns on one table, whichever of them made it."""

from dataclasses import replace
from functools import cache

import pytest

from tests.interop.columns import BY_NAME, EVERY_TYPE, ID, make_rows
from tests.interop.rows import Where, assert_reads
from tests.interop.tables import STORAGE, Table

FILTERS = [Where("id", "<", 3), Where("id", ">=", 10), Where("day", "is null")]


def like(model, name, values):
    return replace(BY_NAME[model], name=name, values=values)


def row_type(**fields):
    members = [{"id": i, "name": k, "type": v} for i, (k, v) in enumerate(fields.items())]
    return {"type": "ROW", "fields": members}


JAVA_TYPES = [
    (ID, "BIGINT NOT NULL"),
    (BY_NAME["day"], "DATE"),
    (BY_NAME["flag"], "BOOLEAN"),
    (BY_NAME["i32"], "INT"),
    (BY_NAME["f32"], "FLOAT"),
    (BY_NAME["f64"], "DOUBLE"),
    (BY_NAME["decimal_9"], "DECIMAL(9, 2)"),
    (BY_NAME["decimal_38"], "DECIMAL(38, 10)"),
    (BY_NAME["moment"], "TIMESTAMP(6)"),
    (BY_NAME["instant"], "TIMESTAMP(6) WITH LOCAL TIME ZONE"),
    (BY_NAME["text"], "STRING"),
    (like("text", "code", ["DE", "éü"]), "CHAR(2)"),
    (like("text", "label", ["", "日本語日本"]), "VARCHAR(5)"),
    (like("bytes", "digest", [b"\0\1\2\xff", b"four"]), "BINARY(4)"),
    (like("bytes", "blob", [b"", b"\xff\xfe"]), "VARBINARY(8)"),
    (BY_NAME["list"], {"type": "ARRAY", "element": "INT"}),
    (BY_NAME["lookup"], {"type": "MAP", "key": "STRING", "value": "DOUBLE"}),
    (
        BY_NAME["record"],
        row_type(
            code="STRING NOT NULL", inner=row_type(price="DECIMAL(38, 10)", at="TIMESTAMP(6)")
        ),
    ),
]


def take_turns(table, writers):
    rows = []
    for write in writers:
        added = make_rows(table.columns, range(len(rows), len(rows) + 4))
        write(added)
        rows += added
    return table, rows


@pytest.fixture(scope="module")
def shared_table(tmp_path_factory):
    """The table and its rows after the turns, each a letter: `l` for lakepact, `j` for Java."""

    @cache
    def build(java, turns, partitioned):
        folder = tmp_path_factory.mktemp(turns)
        keys = ["day"] if partitioned else []
        if turns.startswith("l"):
            table = Table(folder, EVERY_TYPE, keys)
        else:
            table = Table(folder, [it for it, _ in JAVA_TYPES], keys, {STORAGE: "hadoop-catalog"})
            java.create(table, {it.name: kind for it, kind in JAVA_TYPES}, keys)
        writers = {"l": table.load, "j": lambda rows: java.write(table, rows)}
        return take_turns(table, [writers[turn] for turn in turns])

    return build


@pytest.mark.parametrize("partitioned", [False, True], ids=["flat", "partitioned"])
@pytest.mark.parametrize("turns", ["llj", "ljl", "jl", "jljl"])
def test_writers_take_turns(paimon_writer, reader, shared_table, turns, partitioned, known_limit):
    table, rows = shared_table(paimon_writer, turns, partitioned)
    if turns.endswith("j"):
        known_limit("publishes no Avro field ids", "needs Avro field ids")
    assert_reads(reader, table, rows, FILTERS)


def test_each_publisher_continues_the_others_view(paimon_writer, tmp_path):
    table = Table(tmp_path, [ID])
    table.load([{"id": 1}])
    identity = table.metadata()["table-uuid"]
    paimon_writer.write(table, [{"id": 2}])
    assert table.metadata()["current-snapshot-id"] == 2
    table.load([{"id": 3}])
    metadata = table.metadata()
    assert metadata["table-uuid"] == identity
    assert [snapshot["snapshot-id"] for snapshot in metadata["snapshots"]] == [1, 2, 3]


def overwritten_by_java(java, folder, keys, options):
    """Java compares partitions as bytes, so equal values in another encoding would survive."""
    names = [key.name for key in keys]
    table = Table(folder, [ID, *keys], names, options, periods=dict.fromkeys(names, "value"))
    table.load(make_rows(table.columns, range(8)))
    rows = renumbered(make_rows(table.columns, range(8)))
    java.write(table, rows, overwrite=True)
    return table, rows


def renumbered(rows):
    return [{**row, "id": row["id"] + 10} for row in rows]


KEYS = [like("text", "text", ["short", "more/than 7"]), BY_NAME["day"], BY_NAME["moment"]]
DECIMAL_KEYS = [BY_NAME["decimal_9"], BY_NAME["decimal_38"]]


def test_java_overwrites_our_partitions(paimon_writer, reader, tmp_path, known_limit):
    table, rows = overwritten_by_java(paimon_writer, tmp_path, KEYS, {})
    known_limit("publishes no Avro field ids", "needs Avro field ids")
    assert_reads(reader, table, rows)


def test_we_overwrite_javas_partitions(paimon_writer, reader, tmp_path):
    table, rows = overwritten_by_java(paimon_writer, tmp_path, KEYS, {})
    table.load(renumbered(rows), "--strategy", "overwrite")
    assert_reads(reader, table, renumbered(rows))


@pytest.mark.parametrize("storage", ["disabled", "hadoop-catalog"])
def test_java_overwrites_decimal_partitions(paimon_writer, tmp_path, storage, known_limit):
    if storage != "disabled":
        known_limit("misreads Iceberg's decimal partitions")
    table, rows = overwritten_by_java(paimon_writer, tmp_path, DECIMAL_KEYS, {STORAGE: storage})
    assert_reads(paimon_writer, table, rows)
