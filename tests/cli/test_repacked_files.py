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
PACKED = pytest.mark.parametrize("name", ["a.csv.gz", "a.csv.xz", "a.csv.zip", "a.tgz"])


def deliver(shop, name, content=ROWS):
    """Leaves only this file in the folder, with a time of its own."""
    for path in shop.folder.glob("in/*"):
        path.unlink()
    return shop.put(name, PACK[name](content))


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path).allow(9)


@pytest.mark.parametrize("mode", [(), INCREMENTAL], ids=["append", "incremental"])
@pytest.mark.parametrize(
    ("old", "new"),
    [("a.tar", "a.tgz"), ("a.tar.gz", "a.tgz"), ("a.csv", "a.csv.zip"), ("a.csv", "a.zip")],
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


def test_a_file_that_was_loaded_compressed_cannot_be_seen_to_grow(shop):
    deliver(shop, "a.csv.gz").load()
    said = deliver(shop, "a.csv.gz", ROWS + b"3,a,1\n").load(check=1).stderr
    assert "nothing tells which of its rows are new" in said


@PACKED
def test_its_rows_are_replayed_once(shop, name):
    content = ROWS + b"3,a,10\n4,a,11\n"
    deliver(shop, "a.csv", content).load()
    deliver(shop.allow(10), name, content).replay("--source", shop.source)
    assert shop.ids() == [1, 2, 3]
    assert not shop.load().report["committed"]
    shop.allow(11).replay()
    assert shop.ids() == [1, 2, 3, 4]


def test_a_replay_stops_if_it_was_corrected_too_and_warns_if_it_is_gone(shop):
    deliver(shop, "a.csv", ROWS + b"3,a,10\n").load()
    deliver(shop.allow(10), "a.csv.gz", CORRECTED)
    assert "has changed" in shop.replay("--source", shop.source, check=1).stderr
    (shop.source / "a.csv.gz").unlink()
    shop.drop("b.csv", "5,a,1")
    assert "has been moved or removed" in shop.replay("--source", shop.source).stderr
