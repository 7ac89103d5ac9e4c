"""What a table must hold, kept in memory, and the shapes of table that are tested against it."""

from dataclasses import dataclass, field

V3 = {"metadata.iceberg.format-version": "3"}
# So that a few dozen rows fill several buckets, and a few commits start a compaction.
SMALL_BUCKETS = {"dynamic-bucket.target-row-num": "12"}
EAGER = {"num-sorted-run.compaction-trigger": "3"}
SEQUENCE = {"sequence.field": "version"}


@dataclass(frozen=True)
class Shape:
    primary_keys: list[str]
    partition_keys: list[str] = field(default_factory=list)
    options: dict[str, str] = field(default_factory=dict)


SHAPES = {
    "fixed": Shape(["id"], [], {"bucket": "3"}),
    "dynamic-v3": Shape(["code"], [], SMALL_BUCKETS | EAGER | V3),
    "composite": Shape(["code", "region", "id"], ["region"], {"bucket": "2"} | EAGER),
    "moving": Shape(["id"], ["region"], SMALL_BUCKETS),
    "moving-ordered": Shape(["id"], ["region"], SEQUENCE | SMALL_BUCKETS | EAGER),
    "sequence": Shape(["id"], [], SEQUENCE | SMALL_BUCKETS | EAGER),
    "sequence-v3": Shape(["day", "id"], ["day"], {"bucket": "1"} | SEQUENCE | V3),
    "append": Shape([], ["region"]),
}


class Model:
    """Rows are never changed in place, so a copy of `rows` is a snapshot."""

    def __init__(self, shape):
        self.shape = shape
        self.rows = {}
        self._appended = 0
        self._sequence = shape.options.get("sequence.field")
        # The greatest sequence value with which each key was deleted.
        self._tombstones = {}

    def key(self, row):
        return tuple(row[name] for name in self.shape.primary_keys)

    def partition(self, row):
        return tuple(row[name] for name in self.shape.partition_keys)

    def settled(self, row):
        """`row`, made no older than its key's deletion.

        An older one would lose, until an overwrite, a rollback or Java drops the tombstone.
        """
        if self.key(row) not in self._tombstones:
            return row
        return row | {self._sequence: max(row[self._sequence], self._tombstones[self.key(row)])}

    def put(self, row, deleted=False):
        self._appended += 1
        key = self.key(row) or self._appended
        if self._sequence and self.rows.get(key, row)[self._sequence] > row[self._sequence]:
            return
        if deleted:
            self._remove(key, row)
        else:
            self.rows[key] = row

    def delete(self, matches):
        for key, row in list(self.rows.items()):
            if matches(row):
                self._remove(key, row)

    def overwrite(self, rows, partitions):
        self.rows = {k: v for k, v in self.rows.items() if self.partition(v) not in partitions}
        for row in rows:
            self.put(row)

    def _remove(self, key, row):
        self.rows.pop(key, None)
        if self._sequence:
            self._tombstones[key] = max(row[self._sequence], self._tombstones.get(key, 0))
