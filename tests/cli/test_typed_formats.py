"""ORC, Avro and Arrow IPC as sources, in files that PyArrow, Polars and fastavro write."""

import gzip
import io
from datetime import UTC, date, datetime, time
from decimal import Decimal
from uuid import UUID

import fastavro
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from pyarrow import feather, orc

from tests.support.archives import zipped
from tests.support.cli import lakepact
from tests.support.landing import Shop
from tests.support.project import column, errors_by_row, has_only_attempts


def record(name="r", **fields):
    listed = [{"name": key, "type": kind} for key, kind in fields.items()]
    return {"type": "record", "name": name, "fields": listed}


def logical(kind, name, **keys):
    return {"type": kind, "logicalType": name, **keys}


def avro(schema, records, **options):
    file = io.BytesIO()
    fastavro.writer(file, schema, records, **options)
    return file.getvalue()


def written(write):
    def as_bytes(table, **options):
        file = io.BytesIO()
        write(table, file, **options)
        return file.getvalue()

    return as_bytes


def write_stream(table, file):
    with pa.ipc.new_stream(file, table.schema) as writer:
        writer.write_table(table, max_chunksize=1000)


# Each column's type in a contract, in Arrow and in Avro, and a value.
TYPES = {
    "id": ("bigint", pa.int64(), "long", -(2**63)),
    "flag": ("boolean", pa.bool_(), "boolean", True),
    "ratio": ("double", pa.float64(), "double", 0.1),
    "text": ("string", pa.string(), "string", "größer"),
    "raw": ("binary", pa.binary(), "bytes", b"\0\xff"),
    "price": (
        "decimal(20,2)",
        pa.decimal128(20, 2),
        logical("bytes", "decimal", precision=20, scale=2),
        Decimal("-123456789012345678.90"),
    ),
    "day": ("date", pa.date32(), logical("int", "date"), date(1969, 12, 31)),
    "instant": (
        "timestamptz",
        pa.timestamp("us", "UTC"),
        logical("long", "timestamp-micros"),
        datetime(2026, 3, 29, 1, 30, 0, 123456, UTC),
    ),
    "local": (
        "timestamp_ntz",
        pa.timestamp("us"),
        logical("long", "local-timestamp-micros"),
        datetime(2026, 3, 29, 2, 30),
    ),
    "tags": ("array<string>", pa.list_(pa.string()), {"type": "array", "items": "string"}, ["a"]),
    "counts": (
        "map<string,bigint>",
        pa.map_(pa.string(), pa.int64()),
        {"type": "map", "values": "long"},
        {"k": 1},
    ),
    "place": (
        "struct<x:bigint,y:string>",
        pa.struct({"x": pa.int64(), "y": pa.string()}),
        record("place", x="long", y="string"),
        {"x": 1, "y": "b"},
    ),
}
ROWS = [{name: each[3] for name, each in TYPES.items()}, dict.fromkeys(TYPES) | {"id": 2}]
TABLE = pa.Table.from_pylist(ROWS, pa.schema({name: each[1] for name, each in TYPES.items()}))
SCHEMA = record(**{name: ["null", each[2]] for name, each in TYPES.items()})
SALE = record(id="long", day="string", amount="long")
WRITERS = {
    "orc": written(orc.write_table),
    "arrow": written(feather.write_feather),
    "arrows": written(write_stream),
    "avro": lambda table: avro(SALE, table.to_pylist()),
}
FILES = {
    "a.orc": WRITERS["orc"](TABLE),
    "zstd.orc": WRITERS["orc"](TABLE, compression="zstd"),
    "a.feather": WRITERS["arrow"](TABLE),
    "zstd.arrow": WRITERS["arrow"](TABLE, compression="zstd"),
    "a.arrows": WRITERS["arrows"](TABLE),
    "a.arrows.gz": gzip.compress(WRITERS["arrows"](TABLE)),
    "orc.zip": zipped({"a.orc": WRITERS["orc"](TABLE)}),
    **{
        f"{codec}.avro": avro(SCHEMA, ROWS, codec=codec)
        for codec in ("null", "deflate", "snappy", "zstandard", "bzip2", "xz")
    },
}
ONE_OF_EACH = ["a.orc", "a.feather", "a.arrows", "null.avro"]


def stored_rows(project):
    files = project.warehouse.glob("default.db/t/bucket-*/*.parquet")
    table = pa.concat_tables(map(pq.read_table, files))
    return table.sort_by(table.column_names[0]).to_pylist(maps_as_pydicts="strict")


def typed(**kinds):
    return [{"name": name, "physicalType": kind} for name, kind in kinds.items()]


def sales(kind, ids, too_large=()):
    amounts = [50 if each in too_large else 1 for each in ids]
    return WRITERS[kind](pa.table({"id": ids, "day": ["a"] * len(ids), "amount": amounts}))


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path).allow(10)


@pytest.mark.parametrize("name", FILES)
def test_every_type_keeps_its_value(project, name):
    project.define(*typed(**{key: each[0] for key, each in TYPES.items()}))
    project.file(name, FILES[name]).run()
    assert stored_rows(project) == ROWS


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_init_writes_a_contract_that_keeps_the_values(project, name):
    text = lakepact("init", "--from", project.file(name, FILES[name]).source).stdout
    (asset,) = yaml.safe_load(text)["schema"]
    project.define(*asset["properties"]).run()
    assert stored_rows(project) == ROWS


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_table_write_takes_the_types_of_a_piped_file(shop, name):
    with shop.file("piped", FILES[name]).source.open("rb") as file:
        shop.table("write", "--source", "-", stdin=file)
    assert stored_rows(shop) == ROWS


def with_calendar(content, calendar):
    """Adds the field `calendar` to the footer of an ORC file that is not compressed."""
    start = len(content) - 1 - content[-1]
    postscript = content[start:-1]
    # The postscript starts with the footer's length, which has two bytes here.
    length = (postscript[1] & 0x7F | postscript[2] << 7) + 2
    assert postscript[1] > 0x7F >= postscript[2]
    longer = postscript[:1] + bytes([length & 0x7F | 0x80, length >> 7]) + postscript[3:]
    return content[:start] + bytes([11 << 3, calendar]) + longer + content[-1:]


@pytest.mark.parametrize(
    ("calendar", "dates"),
    [
        (1, ["1000-01-01", "1500-03-01", "1582-10-04", "1582-10-15"]),
        (2, ["1000-01-06", "1500-03-10", "1582-10-14", "1582-10-15"]),
    ],
    ids=["julian", "gregorian"],
)
def test_an_early_orc_date_is_read_by_the_calendar_of_its_file(project, calendar, dates):
    stored = [date(1000, 1, 6), date(1500, 3, 10), date(1582, 10, 14), date(1582, 10, 15)]
    table = pa.table({"id": range(4), "day": stored, "days": [[day, None] for day in stored]})
    days = column("days", "array", items={"logicalType": "date"})
    project.define(column("id", "integer"), column("day", "date"), days)
    project.file("a.orc", with_calendar(WRITERS["orc"](table), calendar)).run()
    assert [(row["day"], row["days"]) for row in stored_rows(project)] == [
        (day, [day, None]) for day in map(date.fromisoformat, dates)
    ]


def test_a_header_that_starts_like_orc_is_csv(project):
    project.define(column("ORCID")).source = "-"
    project.run(input="ORCID\nx\n")
    assert stored_rows(project) == [{"ORCID": "x"}]


@pytest.mark.parametrize("kind", WRITERS)
def test_rows_keep_their_numbers_across_batches(shop, kind):
    bad = {1, 65_537, 140_000}
    shop.file(f"a.{kind}", sales(kind, list(range(1, 140_001)), bad))
    assert set(errors_by_row(shop.run().report)) == bad


@pytest.mark.parametrize("kind", WRITERS)
def test_incremental_loads_and_a_replay(shop, kind):
    later = sales(kind, [3, 4], too_large={4})
    shop.put(f"1.{kind}", sales(kind, [1, 2], too_large={1})).put(f"2.{kind}", later[:-9]).load()
    assert shop.ids() == [2]
    shop.put(f"2.{kind}", later).put(f"3.{kind}", sales(kind, [5])).load()
    assert shop.ids() == [2, 3, 5]
    shop.allow(99).replay()
    assert shop.ids() == [1, 2, 3, 4, 5]


def test_an_avro_file_that_has_grown_gives_only_its_new_rows(shop):
    shop.put("a.avro", sales("avro", [1, 2])).load()
    # Five is stored as the byte of a line end.
    more = [{"id": each, "day": "a", "amount": 1} for each in range(3, 8)]
    with (shop.source / "a.avro").open("a+b") as file:
        fastavro.writer(file, None, more)
    shop.load()
    assert shop.ids() == list(range(1, 8))


@pytest.mark.parametrize("kind", WRITERS)
def test_a_damaged_file_is_named_and_commits_nothing(shop, kind):
    content = sales(kind, list(range(3000)))
    cuts = [content[:end] for end in (0, 5, len(content) // 2, len(content) - 8)]
    for damaged in [*cuts, b"id,day,amount\n1,a,1\n", content + b"more"]:
        refused = shop.file(f"a.{kind}", damaged).run(check=2)
        assert str(shop.source) in refused.stderr
        assert "error[corrupt]" in refused.stderr
    assert has_only_attempts(shop.warehouse)


def test_arrow_offsets_that_point_outside_the_data_are_refused(project):
    content = WRITERS["arrows"](pa.table({"text": ["abc", "defg"]}))
    offsets = b"\3\0\0\0\7\0\0\0"
    project.define(column("text")).file("a.arrows", content.replace(offsets, b"\0\0\0\x70\7\0\0\0"))
    assert "a record batch is invalid" in project.run(check=2).stderr


def test_two_arrow_streams_in_one_file_are_refused(shop):
    refused = shop.file("a.arrows", sales("arrows", [1]) * 2).run(check=2)
    assert "other bytes follow the end of its stream" in refused.stderr


def test_the_views_and_dictionaries_of_polars(project):
    frame = pl.DataFrame(
        {"text": ["longer than twelve bytes"], "kind": pl.Series(["a"], dtype=pl.Categorical)}
    )
    project.define(column("kind"), column("text")).source = project.folder / "a.ipc"
    frame.write_ipc(project.source)
    project.run()
    assert stored_rows(project) == frame.to_dicts()


def test_the_types_that_only_avro_has(project):
    uuid, wide = UUID(int=1), Decimal("1.50000000000000000000000000000000000000")
    fields = {
        "color": ({"type": "enum", "name": "e", "symbols": ["red", "blue"]}, "string", "blue"),
        "key": (logical("fixed", "uuid", size=16) | {"name": "u"}, "string", uuid.bytes),
        "count": (["null", "int", "long"], "bigint", 2**40),
        "either": (["string", "long"], "bigint", 7),
        "wide": (logical("bytes", "decimal", precision=77, scale=38), "decimal(9,2)", wide),
        "at": (logical("int", "time-millis"), "time", time(1, 2, 3)),
    }
    schema = record(**{name: each[0] for name, each in fields.items()})
    row = {name: each[2] for name, each in fields.items()}
    project.define(*typed(**{name: each[1] for name, each in fields.items()}))
    project.file("a.avro", avro(schema, [row])).run()
    assert stored_rows(project) == [row | {"key": str(uuid), "at": "01:02:03"}]


def test_a_union_of_records_is_refused_only_if_it_is_wanted(project):
    schema = record(id="long", event=[record("a", x="long"), record("b", y="string")])
    project.file("a.avro", avro(schema, [{"id": 1, "event": {"x": 1}}]))
    refused = project.define(column("id", "integer"), column("event")).run(check=2)
    assert 'the column "event" holds a union of types' in refused.stderr
    project.define(column("id", "integer")).run()
    assert stored_rows(project) == [{"id": 1}]
