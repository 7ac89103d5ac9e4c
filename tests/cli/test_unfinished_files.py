"""Files and pipes that are cut off, still being written, or not readable at all."""

import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.cli import lakepact
from tests.support.landing import OVERWRITE, Shop, rows
from tests.support.project import has_only_attempts
from tests.support.tables import diagnostic_codes

CSV = b'id,day,amount\n1,"a\nb",10\n2,c,1250\n'
RECORDS = [{"id": 1, "day": 'a"}\nb', "amount": 10}, {"id": 2, "day": "c", "amount": 1250}]
LINES = "".join(json.dumps(each) + "\n" for each in RECORDS).encode()


def parquet():
    sink = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(RECORDS), sink)
    return sink.getvalue()


# A file's name and content, and how much of it has been written.
CUTS = {
    "in a number": ("f.csv", CSV, -3),
    "in the header": ("f.csv", CSV, 5),
    "at a line end in quotes": ("f.csv", CSV, CSV.index(b"b")),
    "with other separators": ("f.csv", CSV.replace(b",", b"; "), -3),
    "utf-16": ("f.csv", CSV.decode().encode("utf-16"), -6),
    "nothing yet": ("f.csv", CSV, 0),
    "json lines": ("f.jsonl", LINES, -4),
    "json lines, after a brace in a string": ("f.jsonl", LINES, LINES.index(b"}") + 1),
    "json, between records": ("f.json", json.dumps(RECORDS, indent=1).encode(), -1),
    "gzip": ("f.csv.gz", gzip.compress(CSV, mtime=0), -4),
    "gzip, in its header": ("f.csv.gz", gzip.compress(CSV, mtime=0), 2),
    "zstd": ("f.csv.zst", pa.compress(CSV, "zstd", asbytes=True), -2),
    "parquet": ("f.parquet", parquet(), -20),
}
every_cut = pytest.mark.parametrize(("name", "content", "size"), CUTS.values(), ids=CUTS)


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path).allow(9999)


@every_cut
def test_half_a_file_waits_and_a_whole_one_loads_at_once(shop, name, content, size):
    waiting = shop.put(name, content[:size]).load()
    assert "file-unfinished" in diagnostic_codes(waiting)
    assert not waiting.report["committed"]
    shop.extend(name, content[size:]).load()
    assert shop.values("amount") == [10, 1250]


@every_cut
def test_a_pipe_that_is_cut_off_is_refused(shop, name, content, size):
    def pipe(piece, code):
        shop.file(name, piece)
        with shop.source.open("rb") as stdin:
            shop.source = "-"
            return shop.run(stdin=stdin, check=code)

    pipe(content[:size], 2)
    assert has_only_attempts(shop.warehouse)
    assert pipe(content, 0).report["rows_accepted"] == 2


@pytest.mark.parametrize("command", [Shop.check, Shop.write])
@pytest.mark.parametrize(("text", "why"), [(" \n", "is empty"), ("id\n1", "ends inside a record")])
def test_every_command_refuses_such_a_pipe(shop, command, text, why):
    shop.source = "-"
    assert f"standard input {why}" in command(shop, input=text, check=2).stderr


@pytest.mark.parametrize(
    "text", ["id,day,amount\n", "[]", '{"id": 1}', "id,day,amount\r1,a,1\r", 'id,day\n1,5" disk\n']
)
def test_a_whole_pipe_needs_no_rows_and_no_line_feed(shop, text):
    shop.source = "-"
    shop.check(input=text)


def test_a_file_without_a_last_line_end_loads_after_a_minute_or_in_full(shop):
    shop.put("f.csv", CSV[:-1]).run("--table", "whole")
    assert not shop.load().report["committed"]
    shop.age("f.csv", 70).load()
    assert shop.ids() == shop.ids("whole") == [1, 2]


def test_an_upload_waits_under_its_temporary_name(shop):
    assert not shop.put("f.parquet.part", parquet()).load().report["committed"]
    (shop.source / "f.parquet.part").rename(shop.source / "f.parquet")
    shop.load()
    assert shop.ids() == [1, 2]


@pytest.mark.parametrize("keyed", [False, True])
def test_no_later_file_overtakes_one_that_waits(shop, keyed):
    shop.allow(9999, keyed=keyed).drop("1.csv", "1,a,1").put("2.csv", "id,day,amount\n1,a,2")
    shop.drop("3.csv", "1,a,3").load()
    assert shop.values("amount") == [1]
    shop.extend("2.csv", "0\n").age("1.csv", 30).age("2.csv", 20).load()
    assert shop.values("amount") == ([3] if keyed else [1, 3, 20])


def test_an_overwrite_waits_while_an_earlier_file_is_rewritten(shop):
    shop.drop("2.csv", "2,a,1").load(*OVERWRITE)
    shop.drop("1.csv", "1,a,1").put("2.csv", "id,day,amount\n22,a,")
    assert not shop.load(*OVERWRITE).report["committed"]
    shop.extend("2.csv", "1\n").load(*OVERWRITE)
    assert shop.ids() == [1, 22]


@pytest.mark.parametrize(
    ("name", "first", "more"),
    [
        ("f.csv", CSV, b"3,d,3\n"),
        ("f.csv", CSV[:-1], b"\n3,d,3"),
        ("f.jsonl", LINES, b'{"id": 3}\n'),
        ("f.csv.gz", gzip.compress(CSV, mtime=0), gzip.compress(b"3,d,3\n", mtime=0)),
        ("f.csv", b"", CSV + b"3,d,3\n"),
    ],
)
def test_a_file_that_has_grown_gives_its_new_rows(shop, name, first, more):
    shop.put(name, first).age(name, 200).load()
    shop.extend(name, more).age(name).load()
    assert not shop.load().report["committed"]
    assert shop.ids() == [1, 2, 3]


def test_a_row_that_has_grown_stops_an_append(shop):
    shop.put("f.csv", CSV[:-3]).age("f.csv").load()
    assert diagnostic_codes(shop.extend("f.csv", CSV[-3:]).load(check=1)) == ["source-changed"]


def test_growth_does_not_merge_old_rows_again(shop):
    shop.allow(9, keyed=True).drop("1.csv", "1,a,1").load()
    shop.drop("2.csv", "1,a,2").load()
    shop.extend("1.csv", "2,a,3\n").load()
    assert shop.values("amount") == [2, 3]


def test_a_replay_finds_the_bad_rows_from_before_and_after_growth(shop):
    shop.allow(9).drop("f.csv", "1,a,1", "2,a,50").load()
    shop.extend("f.csv", "3,a,1\n4,a,50\n").load()
    assert not shop.allow(99).replay().report["diagnostics"]
    assert shop.ids() == [1, 2, 3, 4]


@pytest.mark.parametrize("command", [Shop.check, Shop.run, Shop.load, Shop.write])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("south.txt", CSV),
        ("west.7z", b"7z\xbc\xaf\x27\x1c"),
        ("notes.txt", b"id,note\n1,a\n"),
        ("east.csv.asc", b"-----BEGIN PGP MESSAGE-----\n"),
        ("east.yaml", b"- {id: 2}\n"),
    ],
)
def test_a_file_that_may_be_data_stops_the_command(shop, command, name, content):
    refused = command(shop.drop("north.csv", "1,a,1").put(name, content), check=2)
    assert f"{name} is not a CSV" in refused.stderr
    assert "glob" in refused.stderr
    assert has_only_attempts(shop.warehouse)
    shop.source = shop.source / "*.csv"
    command(shop)


@pytest.mark.parametrize("command", [Shop.run, Shop.load])
def test_a_file_that_is_no_data_does_not(shop, command):
    for name in ("README", "readme.txt", "LICENSE-MIT", "a.csv.sha256", "MD5SUMS", "orders.yaml"):
        shop.put(name, "Some words, for people\n")
    command(shop.put("finished", "").drop("a.csv", "1,a,1"))
    assert shop.ids() == [1]


@pytest.mark.parametrize("pattern", ["", "**/*.csv"])
def test_numbers_in_names_are_ordered_as_numbers(shop, pattern):
    names = ["a-2.csv", "a-09.csv", "a-10.csv", "b9/x.csv", "b10/x.csv", "b10-1.csv", "c.csv"]
    for number, name in enumerate(names):
        shop.drop(name, f"{number},a,1")
    shop.source = shop.source / pattern
    (target,) = shop.run("--target-format", "parquet").report["files"]
    assert pq.read_table(target)["id"].to_pylist() == list(range(len(names)))


def test_table_write_merges_numbered_files_in_their_order(shop):
    shop.drop("changes-9.csv", *rows("old", [1])).drop("changes-10.csv", *rows("new", [1]))
    flags = ["--source", shop.source, "--primary-key", "id", "--warehouse", shop.warehouse]
    lakepact("table", "write", "t", *flags)
    assert shop.values("day") == ["new"]
