"""lakepact and Java Paimon take turns on one key table, and no key is lost or doubled."""

from collections import defaultdict
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

from tests.interop.rows import assert_same_rows
from tests.support.commands import OUR_READERS, CommandTable
from tests.support.walk import Walk

OUR_VIEW = OUR_READERS["query of the view"]


class Turns(Walk):
    """After a step of Java's, the view is behind until lakepact publishes or commits."""

    def __init__(self, folder, shape, java, options=None):
        super().__init__(folder, shape, 3, {"Java": java, **OUR_READERS}, options)
        self.java = java
        self.publishes = True

    def create_in_java(self):
        options = self.table.options | {"primary-key": ",".join(self.table.primary_keys)}
        table = replace(self.table, options=options)
        self.java.create(table, table.columns, table.partition_keys)

    def by_java(self, name, *arguments, **options):
        self.table.log.append(f"Java: {name} {options or ''}")
        result = getattr(self.java, name)(self.table, *arguments, **options)
        if self.publishes:
            self.publish()
        return result

    def publish(self):
        self.table.command("publish", "--option", "metadata.iceberg.storage=hadoop-catalog")

    def java_upsert(self):
        self.by_java("merge", *self.changes(with_deletions=False))

    def java_capture(self):
        self.by_java("merge", *self.changes(with_deletions=True))

    def java_overwrite(self):
        self.by_java("merge", self.replacement(), overwrite=True)

    def java_compact(self):
        self.by_java("compact", full=False)

    def java_compact_fully(self):
        self.by_java("compact", full=True)

    def java_expire(self):
        assert self.by_java("expire", keep=1) > 0

    def java_rollback(self, snapshot):
        self.by_java("rollback", snapshot=snapshot)
        self.model.rows = dict(self.snapshots[snapshot])

    def unpublished(self, *steps):
        self.publishes = False
        for step in steps:
            step()
        self.publishes = True

    def buckets_of_keys(self):
        buckets = defaultdict(set)
        for file in self.table.root.rglob("bucket-*/*.parquet"):
            for row in pq.ParquetFile(file).read(self.table.primary_keys).to_pylist():
                buckets[self.model.key(row)].add(file.parent)
        return buckets


@pytest.mark.parametrize(
    ("shape", "creator"),
    [
        ("composite", "lakepact"),
        ("dynamic-v3", "lakepact"),
        ("fixed", "java"),
        ("sequence", "java"),
    ],
)
def test_writers_and_compactors_take_turns(paimon_writer, tmp_path, shape, creator):
    it = Turns(tmp_path, shape, paimon_writer)
    if creator == "java":
        it.create_in_java()
        it.take([it.java_upsert])
    else:
        it.table.create()
    it.take([it.upsert, it.java_capture, it.capture, it.java_compact, it.java_upsert])
    it.take([it.compact_fully, it.java_capture, it.upsert, it.java_compact_fully, it.capture])
    buckets = it.buckets_of_keys()
    assert {key: found for key, found in buckets.items() if len(found) > 1} == {}
    assert len(set.union(*buckets.values())) > 1
    it.take([it.java_overwrite, it.upsert, it.overwrite, it.java_capture, it.audit])


@pytest.fixture(params=["fixed", "dynamic-v3"])
def started(request, paimon_writer, tmp_path):
    it = Turns(tmp_path, request.param, paimon_writer)
    it.table.create()
    it.take([it.upsert, it.capture])
    return it


def test_a_commit_catches_up_with_java(started):
    started.unpublished(started.java_capture, started.java_compact_fully, started.java_capture)
    started.take([started.upsert, started.audit])


def test_publish_catches_up_after_javas_expiry(started):
    it = started
    published = it.named(it.model.rows.values())
    identity = it.table.metadata()["table-uuid"]
    it.unpublished(it.java_capture, it.java_compact_fully, it.java_capture, it.java_expire)
    assert_same_rows(OUR_VIEW.read(it.table), published, "in the view that Java left behind")
    it.take([it.publish, it.capture, it.audit])
    assert it.table.metadata()["table-uuid"] == identity


def test_publish_catches_up_after_javas_rollback(started):
    it = started
    it.unpublished(lambda: it.java_rollback(min(it.snapshots)), it.java_capture, it.java_upsert)
    it.snapshots.clear()
    it.take([it.publish, it.capture, it.audit])


def test_our_rollback_restores_the_hash_index_that_java_needs(paimon_writer, tmp_path):
    it = Turns(tmp_path, "dynamic-v3", paimon_writer)
    it.table.create()
    it.take([it.upsert, it.java_upsert, it.upsert, it.tag, it.java_overwrite, it.expire])
    [(name, rows)] = it.tags.items()
    it.table.command("rollback", "--tag", name)
    it.model.rows = dict(rows)
    it.take([it.java_upsert, it.java_capture, it.upsert, it.java_compact_fully, it.audit])


@pytest.mark.parametrize("partitions", [[], ["region"]])
def test_java_reads_and_writes_a_table_whose_order_lakepact_keeps(
    paimon_writer, tmp_path, partitions
):
    def row(key, region, at):
        return {"id": key, "region": region, "at": at}

    columns = {"id": "BIGINT NOT NULL", "region": "STRING NOT NULL", "at": "STRING"}
    table = CommandTable(tmp_path, columns, partitions, {}, primary_keys=["id"])
    table.create()
    table.merge([row(1, "eu", "9"), row(2, "eu", "9"), row(3, "eu", "9")])
    table.command("alter", "--set", "sequence.field=at")
    changes = [row(1, "us", "10"), row(2, "us", "8"), row(3, "eu", "10"), row(4, "eu", "10")]
    table.merge(changes, deleted=[False, False, True, True])
    table.command("compact", "--full")
    table.merge([row(3, "us", "9"), row(4, "us", "9")])
    rows = [row(1, "us", "10"), row(2, "eu", "9")]
    assert_same_rows(paimon_writer.read(table), rows, "in Java")

    paimon_writer.merge(table, [row(2, "eu", "20"), row(5, "eu", "20")], [False, False])
    paimon_writer.compact(table, full=True)
    table.merge([row(2, "us", "19"), row(5, "us", "21")])
    rows = [row(1, "us", "10"), row(2, "eu", "20"), row(5, "us", "21")]
    for name, reader in {"Java": paimon_writer, **OUR_READERS}.items():
        assert_same_rows(reader.read(table), rows, f"in {name}")
