"""A loaded file that is compressed or archived where it lies is still that file."""

import gzip
import io
import lzma
import tarfile
import zipfile

import pytest

from tests.support.landing import INCREMENTAL, OVERWRITE, Shop

HEADER = "id,day,amount\n"
ROWS = (HEADER + "1,a,1\n2,a,2\n").encode()
MORE = (HEADER + "3,b,3\n").encode()
CORRECTED = (HEADER + "1,a,9\n2,a,2\n").encode()


def zipped(*contents):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in zip("ab", contents, strict=False):
            archive.writestr(f"{name}.csv", content)
    return packed.getvalue()


def tarred(content):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        member = tarfile.TarInfo("a.csv")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def tarred_and_gzipped(content):
    return gzip.compress(tarred(content), mtime=0)


PACK = {
    "a.csv": bytes,
    "a.csv.gz": gzip.compress,
    "a.csv.xz": lzma.compress,
    "a.csv.zip": zipped,
    "a.zip": zipped,
    "a.tar": tarred,
    "a.tar.gz": tarred_and_gzipped,
    "a.tgz": tarred_and_gzipped,
}
MODES = pytest.mark.parametrize("mode", [(), INCREMENTAL], ids=["append", "incremental"])
PACKED = pytest.mark.parametrize("name", ["a.csv.gz", "a.csv.xz", "a.csv.zip", "a.tgz"])


def deliver(shop, name, content=ROWS):
    """Leaves only this file in the folder, with a time of its own."""
    for path in shop.folder.glob("in/*"):
        path.unlink()
    return shop.put(name, PACK[name](content))


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path).allow(9)


@MODES
@pytest.mark.parametrize(
    ("old", "new"),
    [
        *[("a.tar", "a.tgz"), ("a.tar.gz", "a.tgz"), ("a.csv", "a.csv.zip"), ("a.csv", "a.zip")],
        *[("a.csv.gz", "a.csv"), ("a.csv.gz", "a.csv.xz"), ("a.zip", "a.csv"), ("a.zip", "a.tgz")],
    ],
)
def test_it_is_not_loaded_again(shop, old, new, mode):
    deliver(shop, old).run(*mode)
    assert not deliver(shop, new).run(*mode).report["committed"]
    assert shop.ids() == [1, 2]


@PACKED
def test_a_correction_stops_an_append(shop, name):
    deliver(shop, "a.csv").load()
    assert (
        "has changed since it was loaded as" in deliver(shop, name, CORRECTED).load(check=1).stderr
    )


@PACKED
def test_a_correction_brings_back_no_purged_row(shop, name):
    deliver(shop.allow(9, keyed=True), "a.csv").load()
    shop.table("purge", "--where", "id = 2")
    deliver(shop, name, CORRECTED).load()
    assert (shop.ids(), shop.values("amount")) == ([1], [9])


def test_a_correction_leaves_the_partitions_that_it_no_longer_has(shop):
    deliver(shop.allow(9, partitioned=True), "a.csv").load(*OVERWRITE)
    deliver(shop, "a.csv.gz", (HEADER + "1,b,1\n").encode()).load(*OVERWRITE)
    assert shop.values("day") == ["b"]


def test_an_archive_with_further_members_stops_the_run(shop):
    deliver(shop, "a.csv").load()
    shop.put("a.zip", zipped(ROWS, HEADER + "3,a,1\n"))
    assert "may hold the rows of" in shop.load(check=1).stderr


def test_a_rotated_file_is_not_loaded_again_after_its_successor(shop):
    deliver(shop.allow(9, keyed=True), "a.csv").load()
    deliver(shop, "a.csv.gz").put("a.csv", CORRECTED).load()
    assert not shop.load().report["committed"]
    assert shop.values("amount") == [9, 2]


@MODES
@PACKED
def test_a_file_that_is_packed_anew_gives_only_the_rows_that_it_has_gained(shop, name, mode):
    deliver(shop, name, ROWS + b"3,a,10\n").run(*mode)
    deliver(shop, name, ROWS + b"3,a,10\n4,a,1\n").run(*mode)
    assert not shop.run(*mode).report["committed"]
    assert shop.ids() == [1, 2, 4]
    shop.allow(10).replay()
    assert shop.ids() == [1, 2, 3, 4]


@MODES
def test_the_same_rows_at_another_level_of_compression_are_not_new(shop, mode):
    shop.put("a.csv.gz", gzip.compress(ROWS + b"3,a,10\n", 9)).run(*mode)
    shop.put("a.csv.gz", gzip.compress(ROWS + b"3,a,10\n", 0))
    assert not shop.run(*mode).report["committed"]
    shop.allow(10).replay()
    assert shop.ids() == [1, 2, 3]


@PACKED
def test_a_file_that_is_packed_anew_with_a_correction_stops_an_append(shop, name):
    deliver(shop, name).load()
    said = deliver(shop, name, CORRECTED + b"3,a,1\n").load(check=1).stderr
    assert "not only by gaining rows" in said


def test_table_write_appends_what_a_compressed_file_has_gained(shop):
    deliver(shop, "a.csv.gz").write()
    deliver(shop, "a.csv.gz", ROWS + b"3,a,1\n").write()
    assert shop.ids() == [1, 2, 3]


@MODES
def test_an_archive_gives_the_members_that_it_has_gained(shop, mode):
    shop.put("a.zip", zipped(ROWS + b"3,a,10\n")).run(*mode)
    shop.put("a.zip", zipped(ROWS + b"3,a,10\n", HEADER + "4,a,1\n5,a,10\n")).run(*mode)
    assert shop.ids() == [1, 2, 4]
    shop.allow(10).replay()
    assert shop.ids() == [1, 2, 3, 4, 5]


def test_rows_that_an_earlier_member_has_gained_stop_an_append(shop):
    shop.put("a.zip", zipped(ROWS, MORE)).load()
    said = shop.put("a.zip", zipped(ROWS + b"9,a,1\n", MORE)).load(check=1).stderr
    assert "not only by gaining rows" in said


def remove(shop, *names):
    for name in names:
        (shop.source / name).unlink()


@MODES
@pytest.mark.parametrize("gone", [[], ["a.csv", "b.csv"]], ids=["copied", "moved"])
def test_an_archive_of_loaded_files_is_not_loaded_under_any_name(shop, mode, gone):
    shop.put("a.csv", ROWS).put("b.csv", MORE).run(*mode)
    remove(shop.put("old/backup.zip", zipped(ROWS, MORE)), *gone)
    assert not shop.run(*mode).report["committed"]
    shop.drop("c.csv", "4,a,1").run(*mode)
    assert shop.ids() == [1, 2, 3, 4]


@MODES
def test_the_members_of_a_loaded_archive_are_not_loaded_once_unpacked(shop, mode):
    shop.put("backup.zip", zipped(ROWS, MORE)).run(*mode)
    remove(shop.put("a.csv", ROWS).put("b.csv.gz", gzip.compress(MORE)), "backup.zip")
    shop.drop("c.csv", "4,a,1").run(*mode)
    assert shop.ids() == [1, 2, 3, 4]


@MODES
def test_a_loaded_member_in_another_archive_stops_unless_that_is_of_its_series(shop, mode):
    shop.put("day1.zip", zipped(ROWS)).run(*mode)
    assert "may hold the rows" in shop.put("all.zip", zipped(ROWS, MORE)).run(*mode, check=1).stderr
    (shop.source / "all.zip").rename(shop.source / "day2.zip")
    shop.run(*mode)
    assert shop.ids() == [1, 1, 2, 2, 3]


@MODES
def test_an_archive_of_loaded_and_new_files_stops_until_it_is_unpacked(shop, mode):
    shop.put("a.csv", ROWS).run(*mode)
    remove(shop.put("backup.zip", zipped(ROWS, MORE)), "a.csv")
    assert "may hold the rows of" in shop.run(*mode, check=1).stderr
    remove(shop.put("a.csv", ROWS).put("b.csv", MORE), "backup.zip")
    shop.run(*mode)
    assert shop.ids() == [1, 2, 3]


@pytest.mark.parametrize(
    ("first", "second"), [("day1/a.csv", "day2/all.zip"), ("p=x/a.csv", "p=y/all.zip")]
)
def test_the_same_bytes_of_another_day_or_partition_are_new(shop, first, second):
    shop.put(first, ROWS).load()
    shop.put(second, zipped(ROWS)).load()
    assert shop.ids() == [1, 1, 2, 2]


@pytest.mark.parametrize("gone", [[], ["a.csv", "b.csv"]], ids=["copied", "moved"])
def test_an_overwrite_reads_archived_files_once(shop, gone):
    shop.allow(9, partitioned=True).put("a.csv", ROWS).put("b.csv", MORE).load(*OVERWRITE)
    remove(shop.put("backup.zip", zipped(ROWS, MORE)), *gone)
    shop.drop("c.csv", "4,b,1").load(*OVERWRITE)
    assert shop.ids() == [1, 2, 3, 4]


def test_an_overwrite_reads_a_file_once_beside_its_compressed_copy(shop):
    deliver(shop, "a.csv").load(*OVERWRITE)
    shop.put("a.csv.gz", gzip.compress(ROWS)).drop("c.csv", "4,b,1").load(*OVERWRITE)
    assert shop.ids() == [1, 2, 4]


def test_an_overwrite_stops_if_only_some_archived_files_are_left(shop):
    shop.put("a.csv", ROWS).put("b.csv", MORE).load(*OVERWRITE)
    remove(shop.put("backup.zip", zipped(ROWS, MORE)), "a.csv")
    assert "twice" in shop.drop("c.csv", "4,b,1").load(*OVERWRITE, check=1).stderr


def test_an_archive_brings_back_no_purged_row(shop):
    shop.allow(9, keyed=True).put("a.csv", ROWS).put("b.csv", MORE).load()
    shop.table("purge", "--where", "id = 2")
    remove(shop.put("backup.zip", zipped(ROWS, MORE)), "a.csv", "b.csv")
    shop.load()
    assert shop.ids() == [1, 3]


@PACKED
def test_its_rows_are_replayed_once(shop, name):
    content = ROWS + b"3,a,10\n4,a,11\n"
    deliver(shop, "a.csv", content).load()
    deliver(shop.allow(10), name, content).replay("--source", shop.source)
    assert shop.ids() == [1, 2, 3]
    assert not shop.load().report["committed"]
    shop.allow(11).replay()
    assert shop.ids() == [1, 2, 3, 4]


def test_a_replay_stops_if_it_was_corrected_too(shop):
    deliver(shop, "a.csv", ROWS + b"3,a,10\n").load()
    deliver(shop.allow(10), "a.csv.gz", CORRECTED)
    assert "has changed" in shop.replay("--source", shop.source, check=1).stderr


@pytest.mark.parametrize("source", ["in", "in/", "in/*.csv", "moved"])
def test_a_replay_stops_if_a_file_of_its_source_is_gone(shop, source):
    shop.drop("a.csv", "1,a,1", "2,a,10").drop("b.csv", "3,a,1", "4,a,10").load()
    remove(shop.allow(10), "a.csv")
    if source == "moved":
        shop.source.rename(shop.folder / "moved")
    said = shop.replay("--source", f"{shop.folder}/{source}", check=1).stderr
    assert "a.csv has been moved or removed" in said
    assert shop.ids() == [1, 3]


def test_the_rows_of_a_gone_file_can_be_left_out_or_given_up(shop):
    shop.drop("a.csv", "1,a,1", "2,a,10").drop("b.csv", "3,a,1", "4,a,10", "5,a,11").load()
    remove(shop.allow(10), "a.csv")
    shop.replay("--source", shop.source / "b.csv")
    shop.table("delete", "--where", f"_source = '{shop.source}/a.csv'", name="t_quarantine")
    shop.allow(11).replay("--source", shop.source)
    assert shop.ids() == [1, 3, 4, 5]
