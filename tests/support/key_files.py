"""Reads a key table's Paimon files without lakepact, and checks what Java relies on."""

import json
import struct
from collections import defaultdict

import fastavro
import mmh3
import pyarrow.parquet as pq


def java_hash(key):
    """Of a key that is one BIGINT or one STRING."""
    if isinstance(key, int):
        return mmh3.hash(bytes(8) + struct.pack("<q", key), 42)
    data = key.encode()
    if len(data) < 8:
        return mmh3.hash(bytes(8) + data.ljust(7, b"\0") + bytes([0x80 + len(data)]), 42)
    padding = bytes(-len(data) % 8)
    return mmh3.hash(bytes(8) + struct.pack("<ii", len(data), 16) + data + padding, 42)


class KeyFiles:
    def __init__(self, warehouse, name="t"):
        self.root = warehouse / "default.db" / name
        self.schema = self._newest("schema")
        self.snapshot = self._newest("snapshot")

    def _newest(self, kind):
        paths = self.root.glob(f"{kind}/{kind}-*")
        newest = max(paths, key=lambda path: int(path.name.split("-")[1]), default=None)
        return newest and json.loads(newest.read_text())

    def _records(self, name):
        with (self.root / "manifest" / name).open("rb") as file:
            return list(fastavro.reader(file))

    def entries(self):
        live = {}
        for part in ("baseManifestList", "deltaManifestList"):
            for manifest in self._records(self.snapshot[part]):
                for entry in self._records(manifest["_FILE_NAME"]):
                    identity = entry["_FILE"]["_FILE_NAME"], entry["_FILE"]["_LEVEL"]
                    if entry["_KIND"] == 0:
                        live[identity] = entry
                    else:
                        del live[identity]
        return list(live.values())

    def levels(self):
        return sorted(entry["_FILE"]["_LEVEL"] for entry in self.entries())

    def index(self):
        """The hashes of each partition and bucket."""
        name = self.snapshot.get("indexManifest")
        found = {}
        for entry in self._records(name) if name else []:
            data = (self.root / "index" / entry["_FILE_NAME"]).read_bytes()
            hashes = struct.unpack(f">{entry['_ROW_COUNT']}i", data)
            found[entry["_PARTITION"], entry["_BUCKET"]] = hashes
        return found

    def versions(self):
        """The stored rows of each partition and bucket, oldest first."""
        paths = {path.name: path for path in self.root.rglob("data-*.parquet")}
        found = defaultdict(list)
        for entry in self.entries():
            rows = pq.ParquetFile(paths[entry["_FILE"]["_FILE_NAME"]]).read().to_pylist()
            keys = [self._key(row) for row in rows]
            assert keys == sorted(set(keys))
            found[entry["_PARTITION"], entry["_BUCKET"]] += rows
        for rows in found.values():
            rows.sort(key=lambda row: row["_SEQUENCE_NUMBER"])
            assert len({row["_SEQUENCE_NUMBER"] for row in rows}) == len(rows)
        return found

    def rows(self):
        """What a reader sees if any sequence field ascends, by the first column."""
        names = [field["name"] for field in self.schema["fields"]]
        order = [
            name for name in self.schema["options"].get("sequence.field", "").split(",") if name
        ]
        visible = []
        for versions in self.versions().values():
            versions.sort(key=lambda row: [(row[name] is not None, row[name]) for name in order])
            newest = {self._key(row): row for row in versions}.values()
            visible += [row for row in newest if row["_VALUE_KIND"] == 0]
        rows = [{name: row.get(name) for name in names} for row in visible]
        return sorted(rows, key=lambda row: row[names[0]])

    def unused_files(self):
        """Data and index files that no manifest of any snapshot names."""
        named = set()
        for path in (self.root / "manifest").iterdir():
            named |= {each.get("_FILE", each)["_FILE_NAME"] for each in self._records(path.name)}
        paths = [*self.root.rglob("bucket-*/*"), *self.root.glob("index/*")]
        return [path for path in paths if path.name not in named]

    @staticmethod
    def _key(row):
        return tuple(value for name, value in row.items() if name.startswith("_KEY_"))
