"""A copy that takes its original's name goes on as the original would have, whatever its layout."""

import hashlib
import json
import os

import pytest

from tests.support.decoding import traces
from tests.support.medallion import FIELDS, INCREMENTAL, Medallion
from tests.support.project import iceberg_rows, tree

LENIENT = ("--max-quarantined", "100%")
BY_DAY = ("--partition-by", "day")
CHANGES = {"header": "id,v,day,op", "flags": ("--op-column", "op", *LENIENT)}
SALT = "qX7v1Lm9Tz4Rb8Kd2Wn6Yc3Hf5Js0Pga"


@pytest.fixture
def lake(tmp_path):
    return Medallion(tmp_path)


def copy(lake, *flags, **options):
    return lake.call("table", "copy", "bronze", "new", *flags, "--format", "json", **options).report


def replace(lake, *flags):
    """Puts a copy in the place of bronze."""
    report = copy(lake, *flags)
    lake.bronze("drop", "--yes")
    lake.call("table", "rename", "new", "bronze")
    lake.bronze("verify", "--deep")
    return report


def load_all(lake, *flags, **options):
    return lake.run("bronze", "--source", lake.folder / "*.csv", *LENIENT, *flags, **options).report


def bronze(lake, columns="id, v"):
    return lake.rows(columns, "bronze")


@pytest.mark.parametrize(
    ("before", "flags", "after"),
    [
        ("append", (), "append"),
        ("append", BY_DAY, "append"),
        ("append", ("--primary-key", "id"), "merge"),
        ("merge", (), "merge"),
        ("merge", BY_DAY, "merge"),
        ("merge", ("--option", "bucket=3"), "merge"),
    ],
)
def test_loads_and_replays_go_on(lake, before, flags, after):
    lake.define("bronze", before, most=9)
    for rows in ([(1, 1, 1), (2, 22, 1)], [(3, 3, 2)]):
        lake.file(rows)
        load_all(lake, *INCREMENTAL)
    report = replace(lake, *flags)
    assert (report["rows_copied"], report["quarantine"]) == (2, "default.new_quarantine")

    lake.define("bronze", after)
    lake.file([(4, 4, 2)])
    assert load_all(lake, *INCREMENTAL)["rows_read"] == 1
    report = lake.run("bronze", "--replay").report
    lake.run("bronze", "--replay")
    load_all(lake)
    assert bronze(lake) == [(1, 1), (2, 22), (3, 3), (4, 4)]
    assert [row["id"] for row in iceberg_rows(report["iceberg_metadata"])] == [1, 2, 3, 4]
    lake.bronze("alter", "--set", "commit.timeout=0 ms")
    lake.upkeep("compact expire")
    lake.bronze("verify", "--deep")


def test_a_copy_stands_alone_and_has_no_history(lake):
    lake.deliver([(1, 987654321), (2, 2)])
    lake.bronze("tag", "first")
    lake.bronze("delete", "--where", "id = 1")
    before = tree(lake.warehouse / "default.db/bronze")
    assert copy(lake)["committed"]
    assert not copy(lake)["committed"]
    assert tree(lake.warehouse / "default.db/bronze") == before
    lake.deliver([(3, 3)])
    assert copy(lake, check=2)["error"]["code"] == "already-exists"
    assert lake.rows(table="new") == [(2, 2)]
    [snapshot] = lake.call("table", "history", "new", "--format", "json").report["snapshots"]
    assert snapshot["tags"] == []


@pytest.mark.parametrize("before", ["append", "merge"])
@pytest.mark.parametrize(
    ("key", "said"), [("day", "2 rows of default.bronze would replace"), ("v", "null in 1 row")]
)
def test_rows_that_do_not_fit_the_key_stop_the_copy(lake, before, key, said):
    lake.define("bronze", before).deliver([(1, 1, 7), (2, "", 7), (3, 3, 7), (4, 4, 8)])
    files = tree(lake.warehouse)
    report = copy(lake, "--primary-key", key, check=1)
    [finding] = report["diagnostics"]
    assert (finding["code"], report["committed"]) == ("key-misfit", False)
    assert said in finding["message"]
    assert tree(lake.warehouse) == files
    assert not (lake.warehouse / "default.db/new").exists()


@pytest.mark.parametrize(("flags", "kept"), [((), 5), (("--order-by", "v"), 9)])
def test_deduplicate_keeps_the_newest_row(lake, flags, kept):
    lake.define("bronze", "append", how={"partition_by": ["day"]})
    lake.deliver([(1, 9, 3), (2, 2, 1)])
    lake.deliver([(1, 7, 2)], [(1, 6, 1), (1, 5, 1)])
    lake.upkeep("compact")
    report = copy(lake, "--primary-key", "id", "--deduplicate", *flags)
    assert (report["rows_copied"], report["rows_dropped"]) == (2, 3)
    assert lake.rows(table="new") == [(1, kept), (2, 2)]


def test_repeated_keys_are_found_across_batches(lake):
    lake.deliver([(row % 50_000, row, 1) for row in range(150_000)])
    report = copy(lake, "--primary-key", "id", "--deduplicate", "--memory-limit", "64MiB")
    assert (report["rows_copied"], report["rows_dropped"]) == (50_000, 100_000)
    assert lake.rows("count(*), min(v)", "new") == [(50_000, 100_000)]


@pytest.mark.parametrize(
    ("before", "flags"),
    [("append", ("--primary-key", "id")), ("merge", BY_DAY), ("merge", ("--option", "bucket=2"))],
)
def test_a_replayed_row_keeps_its_place_among_the_changes(lake, before, flags):
    lake.define("bronze", before, most=9)
    for rows in ([(1, 1), (2, 22)], [(1, 11), (2, 2)], [(3, 3)]):
        lake.deliver(rows, flags=LENIENT)
    replace(lake, *flags)
    assert lake.define("bronze", "merge").run("bronze", "--replay").report["rows_superseded"] == 1
    assert bronze(lake) == [(1, 11), (2, 2), (3, 3)]


@pytest.mark.parametrize(
    ("how", "flags"), [({}, BY_DAY), ({"partition_by": ["day"]}, ("--no-partitions",))]
)
def test_deletes_moves_and_the_ordering_column_stay(lake, how, flags):
    ordered = CHANGES | {"flags": (*CHANGES["flags"], "--order-by", "v")}
    lake.define("bronze", "merge", how=how)
    lake.deliver([(1, 5, 1, "I"), (2, 5, 1, "I"), (3, 5, 1, "I")], **ordered)
    lake.deliver([(1, 6, 1, "D"), (2, 6, 2, "U")], **CHANGES)
    replace(lake, *flags)
    lake.define("bronze", "merge")
    lake.deliver([(1, 4, 3, "U"), (2, 4, 3, "U"), (3, 7, 3, "U")], **CHANGES)
    assert bronze(lake, "*") == [(2, 6, 2), (3, 7, 3)]


def test_scd2_keeps_its_key_and_its_remembered_rows(tmp_path):
    fields = [*FIELDS, {"name": "at", "type": "date"}]
    found = []
    for name in ("kept", "copied"):
        (tmp_path / name).mkdir()
        lake = Medallion(tmp_path / name).define("bronze", "scd2", fields=fields)
        dated = {"header": "id,v,day,at", "flags": ("--order-by", "at")}
        lake.deliver([(1, 1, 1, "2024-01-01"), (1, 1, 1, "2024-03-01")], **dated)
        if name == "copied":
            assert "scd2" in copy(lake, "--primary-key", "id", check=2)["error"]["message"]
            replace(lake, "--option", "bucket=2")
        lake.deliver([(1, 2, 1, "2024-02-01")], **dated)
        found.append(bronze(lake, "_version, v"))
    assert found == [[(1, 1), (2, 2), (3, 1)]] * 2


@pytest.mark.parametrize("flags", [(), BY_DAY])
def test_masks_and_purges_are_remembered(lake, flags, monkeypatch):
    monkeypatch.setenv("LAKEPACT_PII_SALT", SALT)
    fields = [FIELDS[0], {"name": "v", "type": "string"}, FIELDS[2]]
    lake.define("bronze", "merge", fields=fields)
    path = lake.file([(1, "ann"), (2, "bob"), (3, "cy")])
    load_all(lake, *INCREMENTAL, "--mask", "v=hash")
    lake.bronze("purge", "--where", "id = 1")
    replace(lake, *flags)

    path.write_text(path.read_text().replace("cy", "cyd"))
    other_salt = os.environ | {"LAKEPACT_PII_SALT": SALT[::-1]}
    assert lake.run("bronze", "--source", path, env=other_salt, check=False).returncode != 0
    assert load_all(lake, *INCREMENTAL)["rows_removed"] == 1
    hashes = [hashlib.sha256(f"{SALT}{name}".encode()).hexdigest() for name in ("bob", "cyd")]
    assert bronze(lake) == [(2, hashes[0]), (3, hashes[1])]

    copy(lake, "--option", "bucket=2", "--no-partitions")
    lake.call("table", "purge", "--all-tables", "--where", "v = 'bob'")
    assert traces(lake.warehouse, hashes[0]) == []
    assert lake.rows("id", "new") == [(3,)]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("--primary-key", "nope"), "nope"),
        (("--primary-key", "v"), "mask-conflict"),
        (("--primary-key", "id", "--no-primary-key"), "only one of"),
        (("--deduplicate",), "need a primary key"),
        (("--primary-key", "day", *BY_DAY), "only partition columns"),
        (("--option", "lakepact.field.2.mask=none"), "only lakepact"),
    ],
)
def test_a_layout_that_cannot_be_is_refused(lake, flags, said):
    fields = [FIELDS[0], {"name": "v", "type": "string"}, FIELDS[2]]
    lake.define("bronze", "append", fields=fields).deliver([(1, "a")], flags=("--mask", "v=redact"))
    assert said in lake.call("table", "copy", "bronze", "new", *flags, check=2).stderr
    assert not (lake.warehouse / "default.db/new").exists()


@pytest.mark.parametrize("flags", [(), BY_DAY])
@pytest.mark.parametrize("strategy", ["append", "merge"])
def test_a_reader_that_is_up_to_date_goes_on(lake, strategy, flags):
    lake.define("bronze", strategy).define("silver", strategy)
    lake.deliver([(1, 1, 1), (2, 2, 2)])
    lake.promote()
    replace(lake, *flags)
    lake.deliver([(3, 3, 1)])
    assert lake.promote().report["rows_read"] == 1
    assert lake.rows() == [(1, 1), (2, 2), (3, 3)]


@pytest.mark.parametrize("flags", [(), BY_DAY])
@pytest.mark.parametrize("strategy", ["append", "merge"])
def test_a_reader_that_lags_loses_no_row(lake, strategy, flags):
    lake.define("bronze", strategy).define("silver", strategy)
    lake.deliver([(1, 1, 1), (2, 2, 2)])
    lake.promote()
    lake.deliver([(3, 3, 1)])
    lake.bronze("delete", "--where", "id = 1" if strategy == "merge" else "id = 99")
    replace(lake, *flags)
    if flags and strategy == "append":
        assert "source-changed" in lake.promote(check=1).stdout
        lake.promote("--strategy", "overwrite")
    lake.promote()
    assert lake.rows() == bronze(lake)


@pytest.mark.parametrize(
    ("before", "flags", "after"),
    [
        ("append", BY_DAY, "append"),
        ("append", ("--primary-key", "id"), "merge"),
        ("merge", BY_DAY, "merge"),
        ("merge", ("--no-primary-key",), "append"),
    ],
)
def test_a_reader_goes_on_after_a_purge_and_two_copies(lake, before, flags, after):
    lake.define("bronze", before).deliver([(1, 1, 1), (2, 2, 2)], [(3, 3, 2)])
    lake.promote()
    lake.call("table", "purge", "--all-tables", "--where", "id = 1")
    replace(lake, *flags)
    replace(lake, "--partition-by", "v")
    lake.define("bronze", after).deliver([(4, 4, 1)])
    assert lake.promote().report["rows_read"] == 1
    assert lake.rows() == [(2, 2), (3, 3), (4, 4)]


def test_a_purge_does_not_hide_the_rows_that_a_reader_lacks(lake):
    lake.deliver([(1, 1, 1)])
    lake.promote()
    lake.deliver([(2, 2, 1), (99, 9, 1)])
    lake.upkeep("purge")
    replace(lake, *BY_DAY)
    replace(lake, "--no-partitions")
    assert "source-changed" in lake.promote(check=1).stdout


LAYOUTS = [
    ("append", BY_DAY),
    ("append", ("--primary-key", "id")),
    ("merge", BY_DAY),
    ("merge", ("--no-primary-key",)),
]


def quarantine_in_silver(lake, before, strategy="merge"):
    """Silver takes the keys 1 and 4, and rejects the others, whose order no layout keeps."""
    lake.define("bronze", before).define("silver", strategy, most=9)
    lake.deliver([(5, 55, 3), (1, 1, 1), (3, 33, 2), (4, 4, 2), (2, 22, 2)])
    lake.promote(*LENIENT)


@pytest.mark.parametrize("strategy", ["append", "merge"])
@pytest.mark.parametrize(("before", "flags"), LAYOUTS)
def test_a_reader_replays_from_the_copy(lake, before, flags, strategy):
    quarantine_in_silver(lake, before, strategy)
    lake.call("table", "purge", "silver", "--where", "id = 1")
    assert replace(lake, *flags)["diagnostics"] == []
    lake.bronze("delete", "--where", "id = 3")
    lake.define("silver", strategy, most=29).run("silver", "--replay", *LENIENT)
    assert lake.rows() == [(2, 22), (4, 4)]
    lake.upkeep("compact")
    for _ in range(2):
        lake.define("silver", strategy).replay()
    assert lake.rows() == [(2, 22), (4, 4), (5, 55)]


@pytest.mark.parametrize(("before", "flags"), LAYOUTS)
def test_a_replay_follows_its_rows_through_several_copies_and_a_purge(lake, before, flags):
    quarantine_in_silver(lake, before)
    replace(lake, *flags)
    lake.bronze("purge", "--where", "id = 3")
    replace(lake)
    replace(lake, "--partition-by", "v")
    lake.define("silver", "merge", most=29).run("silver", "--replay", *LENIENT)
    lake.define("silver", "merge").replay()
    assert lake.rows() == [(1, 1), (2, 22), (4, 4), (5, 55)]


def test_a_replay_from_a_purged_key_table_takes_no_row_of_another_commit(lake):
    lake.define("bronze", "merge").define("silver", "merge", most=9)
    lake.deliver([(1, 1, 1)])
    lake.promote()
    lake.call("table", "delete", "silver", "--where", "id = 1")
    lake.deliver([(2, 22, 1), (99, 9, 1)])
    lake.promote(*LENIENT)
    replace(lake, *BY_DAY)
    lake.upkeep("purge")
    lake.define("silver", "merge").replay()
    assert lake.rows() == [(2, 22), (99, 9)]


@pytest.mark.parametrize("masks", [False, True])
def test_expiry_spares_the_files_of_a_copy_that_a_replay_needs(lake, masks):
    fields = [*FIELDS, {"name": "note", "type": "string"}]
    lake.define("bronze", "merge", fields=fields).define("silver", "append", most=9)
    lake.deliver([(1, 1, 1, "zq1xw"), (2, 22, 2, "zq2xw")], header="id,v,day,note")
    lake.promote(*LENIENT)
    replace(lake, *BY_DAY)
    lake.define("bronze", "merge").deliver([(3, 3, 2)])
    lake.upkeep("compact expire")
    if masks:
        lake.bronze("mask", "--mask", "note=redact")
        assert traces(lake.warehouse, "zq1xw", "zq2xw") == []
    else:
        lake.define("silver", "append").replay()
        assert lake.rows() == [(1, 1), (2, 22)]


def test_a_replay_into_an_append_takes_no_row_twice(lake):
    lake.define("bronze", "merge").define("silver", "append", most=9)
    lake.deliver([(1, 1), (2, 22), (99, 9)])
    lake.promote(*LENIENT)
    lake.upkeep("purge")
    [error] = lake.define("silver", "append").replay(check=1).report["diagnostics"]
    assert error["code"] == "source-changed"
    assert lake.rows() == [(1, 1), (99, 9)]


@pytest.mark.parametrize("leave", [("drop", "--yes"), ("rename", "old")])
def test_rows_that_are_quarantined_after_the_copy_can_be_replayed(lake, leave):
    lake.define("silver", "append", most=9).deliver([(1, 1, 1), (2, 22, 2), (2, 22, 2)])
    copy(lake, *BY_DAY)
    lake.promote(*LENIENT)
    lake.bronze(*leave)
    lake.call("table", "rename", "new", "bronze")
    lake.define("silver", "append").replay()
    assert lake.rows() == [(1, 1), (2, 22), (2, 22)]


def test_a_row_that_is_replayed_from_a_copy_keeps_its_age_and_what_it_lacked(lake):
    lake.define("silver", "merge", most=9).deliver([(1, 1, 7), (2, 22, 7)])
    lake.promote(*LENIENT)
    (lake.folder / "lacking.csv").write_text("id,v\n1,11\n2,2\n")
    lake.run("bronze", "--source", lake.folder / "lacking.csv")
    lake.promote(*LENIENT)
    replace(lake, "--partition-by", "id")
    lake.define("silver", "merge").replay()
    assert lake.rows("*") == [(1, 11, 7), (2, 2, None)]


def test_new_partitions_keep_the_order_of_deliveries_and_what_they_lacked(lake):
    lake.define("bronze", "append", most=9)
    lake.deliver([(1, 1, 3), (2, 22, 3), (3, 3, 3)], flags=LENIENT)
    lake.deliver([(1, 2, 2), (2, 2, 2)], [(1, 3, 1)])
    (lake.folder / "lacking.txt").write_text("id,day\n3,1\n")
    lake.define("bronze", "append").run("bronze", "--replay")
    lake.run("bronze", "--source", (lake.folder / "lacking.txt").rename(lake.folder / "l.csv"))
    replace(lake, *BY_DAY)
    lake.promote()
    assert lake.rows("*") == [(1, 3, 1), (2, 2, 2), (3, 3, 1)]


def test_an_incremental_overwrite_rebuilds_the_new_partitions(lake):
    lake.define("bronze", "overwrite", most=9, how={"partition_by": ["day"]})
    for rows in ([(1, 1, 1), (9, 99, 1)], [(2, 2, 2)]):
        lake.file(rows)
        load_all(lake, *INCREMENTAL)
    replace(lake, "--partition-by", "v")
    lake.define("bronze", "overwrite", most=9, how={"partition_by": ["v"]})
    lake.file([(3, 1, 3)])
    load_all(lake, *INCREMENTAL)
    assert bronze(lake) == [(1, 1), (2, 2), (3, 1)]


def test_rows_of_an_overwritten_partition_are_settled_before_the_partitions_change(lake):
    lake.define("bronze", "overwrite", most=9, how={"partition_by": ["day"]})
    lake.deliver([(1, 1, 1), (9, 99, 1)], flags=LENIENT)
    lake.deliver([(2, 2, 1)])
    assert "--replay" in copy(lake, "--partition-by", "v", check=2)["error"]["hint"]
    lake.define("bronze", "overwrite", how={"partition_by": ["day"]}).run("bronze", "--replay")
    replace(lake, "--partition-by", "v")
    lake.define("bronze", "overwrite", how={"partition_by": ["v"]}).run("bronze", "--replay")
    assert bronze(lake) == [(2, 2)]


@pytest.mark.parametrize(
    ("flags", "after"), [(("--primary-key", "day"), "merge"), (("--no-primary-key",), "append")]
)
def test_quarantined_rows_are_settled_before_the_key_changes(lake, flags, after):
    lake.define("bronze", "merge", most=9)
    for rows in ([(1, 1, 1), (2, 22, 2)], [(2, 2, 3)]):
        lake.file(rows)
        load_all(lake, *INCREMENTAL)
    assert "--replay" in copy(lake, *flags, check=2)["error"]["hint"]
    lake.define("bronze", "merge").run("bronze", "--replay")
    replace(lake, *flags)
    lake.define("bronze", after, key=("day",)).run("bronze", "--replay")
    lake.file([(4, 4, 4)])
    assert load_all(lake, *INCREMENTAL)["rows_read"] == 1
    assert bronze(lake) == [(1, 1), (2, 2), (4, 4)]


@pytest.fixture
def people(lake):
    """Bronze and silver have the address `v` of two people."""
    fields = [FIELDS[0], {"name": "v", "type": "string"}, FIELDS[2]]
    lake.define("bronze", "append", fields=fields).define("silver", "merge", fields=fields)
    lake.deliver([(1, "former"), (2, "other")])
    lake.promote()
    return lake


def change_address(lake):
    lake.deliver([(1, "present")])
    lake.promote()


def purge_all(lake, where="v = 'present'", **options):
    words = ("table", "purge", "--all-tables", "--where", where, "--format", "json")
    return lake.call(*words, **options).report


def test_an_erased_key_leaves_every_copy_and_original(people):
    people.call("table", "copy", "bronze", "early")
    people.call("table", "copy", "silver", "early_silver", "--no-primary-key")
    people.call("table", "write", "stranger", "--source", people.file([(1, "stranger")]))
    change_address(people)
    people.call("table", "copy", "bronze", "late")
    copy(people, *BY_DAY)
    people.call("table", "rename", "bronze", "old")
    people.call("table", "rename", "new", "bronze")
    assert purge_all(people)["complete"]
    for table in ("bronze", "silver", "early", "early_silver", "late", "old"):
        assert people.rows(table=table) == [(2, "other")], table
    assert people.rows(table="stranger") == [(1, "stranger")]
    assert traces(people.warehouse, "former") == []


def test_a_copy_without_the_columns_of_the_condition_loses_the_key(people):
    people.call("table", "copy", "silver", "early")
    people.call("table", "alter", "early", "--rename-column", "v=address")
    change_address(people)
    assert purge_all(people)["complete"]
    assert people.rows("id", "early") == [(2,)]


def test_a_stale_copy_erases_no_newer_version(people):
    people.call("table", "copy", "silver", "early")
    change_address(people)
    purge_all(people, "v = 'former'")
    assert people.rows(table="early") == [(2, "other")]
    assert people.rows() == [(1, "present"), (2, "other")]


def test_the_keys_are_kept_until_a_copy_can_lose_them(people):
    people.call("table", "copy", "bronze", "early")
    people.call("table", "alter", "early", "--rename-column", "id=number")
    change_address(people)
    assert not purge_all(people, check=1)["complete"]
    people.call("table", "alter", "early", "--rename-column", "number=id")
    assert purge_all(people)["complete"]
    for table in ("bronze", "silver", "early"):
        assert people.rows(table=table) == [(2, "other")], table


def test_a_stale_copy_tells_the_keys_that_have_not_changed_since(people):
    people.deliver([(1, "present"), (3, "former"), (3, "present")])
    people.call("table", "copy", "bronze", "early", "--primary-key", "id", "--deduplicate")
    people.deliver([(3, "newer"), (4, "fourth")])
    assert purge_all(people)["complete"]
    assert bronze(people) == [(2, "other"), (3, "former"), (3, "newer"), (4, "fourth")]


@pytest.mark.parametrize(("newer", "check"), [(3, 0), (1, 1)])
def test_a_stale_copy_tells_a_table_without_the_columns(people, newer, check):
    people.call("table", "copy", "silver", "early")
    people.deliver([(newer, "newer")])
    people.promote()
    people.bronze("drop", "--yes")
    people.call("table", "alter", "silver", "--rename-column", "v=address")
    assert purge_all(people, "v = 'former'", check=check)["complete"] == (check == 0)
    assert people.rows("id") == ([(2,), (3,)] if check == 0 else [(1,), (2,)])
    assert len(people.rows(table="early")) == 1 + check


@pytest.fixture
def members(lake, monkeypatch):
    """Bronze has an earlier address `v` of the member ann, whose name is her key."""
    monkeypatch.setenv("LAKEPACT_PII_SALT", SALT)
    lake.fields = [{"name": name, "type": "string"} for name in ("id", "v", "day")]
    lake.define("bronze", "append", fields=lake.fields)
    lake.deliver([("ann", "former"), ("bob", "other")], [("ann", "present")])
    return lake


@pytest.mark.parametrize("salt", [SALT, SALT[::-1]])
def test_a_copy_under_another_salt_is_not_taken_for_purged(members, monkeypatch, salt):
    members.call("table", "copy", "bronze", "plain")
    members.call("table", "mask", "plain", "--mask", "id=hash")
    members.call("table", "copy", "plain", "keyed", "--primary-key", "id", "--deduplicate")
    monkeypatch.setenv("LAKEPACT_PII_SALT", salt)
    members.bronze("mask", "--mask", "id=hash")
    report = purge_all(members, check=0 if salt == SALT else 1)
    assert report["complete"] == (traces(members.warehouse, "former") == []) == (salt == SALT)


def test_a_source_loses_the_key_that_its_reader_has_hashed(members, monkeypatch):
    members.define("silver", "merge", fields=members.fields).promote("--mask", "id=hash")
    monkeypatch.setenv("LAKEPACT_PII_SALT", SALT[::-1])
    assert not purge_all(members, check=1)["complete"]
    monkeypatch.setenv("LAKEPACT_PII_SALT", SALT)
    assert purge_all(members)["complete"]
    assert bronze(members) == [("bob", "other")]


def test_a_drop_knows_a_copy_whose_first_schema_was_written_again(lake):
    lake.define("bronze", "append", fields=[FIELDS[0], FIELDS[1] | {"required": True}, FIELDS[2]])
    lake.deliver([(1, 1)])
    copy(lake)
    lake.call("table", "alter", "new", "--drop-not-null", "v")
    lake.call("table", "mask", "new", "--mask", "v=nullify")
    assert "it is a copy of this table" in lake.bronze("drop", "--yes").stdout


def test_tables_that_were_made_at_the_same_moment_are_no_copies(people):
    change_address(people)
    people.define("other", "merge", fields=[FIELDS[0], {"name": "v", "type": "string"}, FIELDS[2]])
    people.run("other", "--source", people.file([(1, "stranger")]))
    ours, theirs = (
        people.warehouse / f"default.db/{t}/schema/schema-0" for t in ("silver", "other")
    )
    moment = {"timeMillis": json.loads(ours.read_text())["timeMillis"]}
    theirs.write_text(json.dumps(json.loads(theirs.read_text()) | moment))
    assert purge_all(people)["complete"]
    assert people.rows(table="other") == [(1, "stranger")]
