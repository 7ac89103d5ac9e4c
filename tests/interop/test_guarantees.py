"""What holds for every key table and its view, numbered as in docs/internals/guarantees.md."""

import json
import shutil
import struct
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from math import nan

import pyarrow.parquet as pq
import pytest
from pyiceberg.io.pyarrow import pyarrow_to_schema
from pyiceberg.schema import index_by_name
from pyiceberg.table import StaticTable

from tests.interop.rows import Where, assert_reads, assert_same_rows, filters_on, from_arrow
from tests.interop.tables import STORAGE
from tests.support import avro_files
from tests.support.commands import OUR_READERS, CommandTable
from tests.support.project import Project, column, tree
from tests.support.walk import NO_WAIT, Walk

COLUMNS = {"id": "INT NOT NULL", "part": "STRING NOT NULL", "n": "INT"}
VERSION = "metadata.iceberg.format-version"
VECTORS = {"deletion-vectors.enabled": "true"}
each_version = pytest.mark.parametrize("version", ["2", "3"])


def rows(ids, n):
    return [{"id": i, "part": "ab"[i % 2], "n": n} for i in ids]


MERGED = rows(range(3, 40), 0) + rows([2, 40], 1)


def keyed(folder, options=None, columns=COLUMNS, partition_keys=("part",)):
    keys = ["id", *partition_keys]
    return CommandTable(folder, columns, list(partition_keys), options or {}, primary_keys=keys)


def merged(folder, options=None):
    """Holds MERGED, with too few masked rows to start a compaction."""
    table = keyed(folder, options)
    table.create()
    table.merge(rows(range(40), 0))
    table.merge(rows([0, 1, 2, 40], 1), deleted=[True, True, False, False])
    return table


def made_by_java(java, folder, options, columns=COLUMNS):
    table = keyed(folder, {}, columns)
    settings = {"primary-key": "id,part", "bucket": "1"} | options
    java.create(replace(table, options=settings), table.columns, table.partition_keys)
    return table


def manifests(table):
    """The header and the entries of each manifest of the current Iceberg snapshot."""
    lines = avro_files.read(str(table.manifest_list()))[1]
    return [avro_files.read(line["manifest_path"]) for line in lines]


def live_files(table, deletes=False):
    entries = (entry for _, each in manifests(table) for entry in each if entry["status"] != 2)
    return [it["data_file"] for it in entries if bool(it["data_file"]["content"]) == deletes]


def by_id(file, name):
    return {pair["key"]: pair["value"] for pair in file[name] or []}


def view(table):
    return StaticTable.from_metadata(str(table.metadata_file()))


def assert_everywhere(readers, table, expected):
    for name, reader in (OUR_READERS | readers).items():
        assert_same_rows(reader.read(table), expected, f"in {name}")


@pytest.mark.parametrize("shape", ["composite", "sequence-v3"])
def test_1_views_agree_after_each_kind_of_commit_and_a_rebuild(every_reader, tmp_path, shape):
    it = Walk(tmp_path, shape, 4, every_reader)
    [key] = it.table.partition_keys

    def drop_partition():
        value = next(iter(it.model.rows.values()))[key]
        it.table.write("overwrite", [], "--partition", f"{key}={value}", "--allow-empty")
        it.model.overwrite([], {(value,)})

    def rebuild():
        shutil.rmtree(it.table.view)
        it.table.command("publish")

    it.table.create()
    it.take([it.upsert, it.capture, it.overwrite, it.upsert, rebuild, drop_partition])
    it.take([it.compact_fully, it.rollback, rebuild])


def test_2_field_ids_start_at_one_and_are_parquets_at_every_depth(tmp_path):
    point = [column("x", "integer"), column("tags", "array", items={"logicalType": "string"})]
    project = Project(tmp_path).define(
        column("id", "integer", primaryKey=True, required=True),
        column("points", "array", items={"logicalType": "object", "properties": point}),
    )
    report = project.jsonl({"id": 1, "points": [{"x": 2, "tags": ["a"]}]}).run().report
    published = index_by_name(StaticTable.from_metadata(report["iceberg_metadata"]).schema())
    [file] = project.warehouse.glob("default.db/t/bucket-*/*.parquet")
    stored = index_by_name(pyarrow_to_schema(pq.read_schema(file)))
    assert published.items() <= stored.items()
    assert "points.element.tags.element" in published
    assert min(stored.values()) == 1


def test_2_a_java_table_with_field_id_zero_gets_a_warning(paimon_writer, tmp_path):
    table = made_by_java(paimon_writer, tmp_path, {})
    paimon_writer.merge(table, MERGED)
    [warning] = table.command("publish").report["diagnostics"]
    assert warning["code"] == "field-id-zero"


@each_version
def test_3_avro_files_have_field_ids_and_header_keys(tmp_path, version):
    table = merged(tmp_path, {VERSION: version})
    header = avro_files.read(str(table.manifest_list()))[0]
    assert avro_files.without_ids(json.loads(header["avro.schema"])) == []
    assert {header["content"] for header, _ in manifests(table)} == {"data", "deletes"}
    for header, _ in manifests(table):
        assert {"schema", "schema-id", "partition-spec", "partition-spec-id"} <= set(header)
        assert header["format-version"] == version
        schema = json.loads(header["avro.schema"])
        assert avro_files.without_ids(schema) == []
        [file] = (it["type"] for it in schema["fields"] if it["name"] == "data_file")
        types = {it["name"]: it["type"] for it in file["fields"]}
        assert types["partition"]["type"] == "record"
        _, bounds = types["lower_bounds"]
        pair = [(it["name"], it["field-id"]) for it in bounds["items"]["fields"]]
        assert (bounds["logicalType"], pair) == ("map", [("key", 126), ("value", 127)])


@pytest.mark.parametrize(
    ("legacy", "name"), [("false", "added_files_count"), ("true", "added_data_files_count")]
)
def test_4_manifests_are_deflated_with_either_set_of_names(every_reader, tmp_path, legacy, name):
    table = merged(tmp_path, {"metadata.iceberg.manifest-legacy-version": legacy})
    header, lines = avro_files.read(str(table.manifest_list()))
    assert {it["avro.codec"] for it in [header, *(it for it, _ in manifests(table))]} == {"deflate"}
    assert all(name in line for line in lines)
    assert_everywhere(every_reader, table, MERGED)


def test_5_timestamps_are_micros_in_files_bounds_and_partitions(tmp_path):
    table = keyed(tmp_path, {}, {"id": "INT NOT NULL", "at": "TIMESTAMP(6) NOT NULL"}, ["at"])
    replace(table, partition_keys=["value(at)"]).create()
    moment, micros = datetime(1969, 12, 31, 23, 59, 58, 999_999), -1_000_001
    table.merge([{"id": 1, "at": moment}])
    [file] = live_files(table)
    assert file["partition"]["at"].replace(tzinfo=None) == moment
    for name in ("lower_bounds", "upper_bounds"):
        assert by_id(file, name)[2] == struct.pack("<q", micros)
    schema = pq.read_metadata(avro_files.local(file["file_path"])).schema
    stored = schema.column(schema.names.index("at"))
    assert stored.physical_type == "INT64"
    assert json.loads(stored.logical_type.to_json())["timeUnit"] == "microseconds"


@pytest.mark.parametrize("kind", ["TIMESTAMP(3)", "TIMESTAMP(9)", "TIME(3)"])
def test_5_other_precisions_and_times_are_refused_before_writing(paimon_writer, tmp_path, kind):
    table = made_by_java(paimon_writer, tmp_path, {}, COLUMNS | {"at": kind})
    files = tree(table.warehouse)
    assert kind in replace(table, columns=COLUMNS).merge(MERGED, check=2).stderr
    assert kind in table.command("publish", check=2).stderr
    assert tree(table.warehouse) == files


def test_6_unknown_nan_and_nested_bounds_are_left_out_and_filters_agree(reader, tmp_path):
    columns = {"id": "INT NOT NULL", "x": "DOUBLE", "list": "ARRAY<INT>", "blind": "INT"}
    table = keyed(tmp_path, {"fields.blind.stats-mode": "none"}, columns, [])
    table.create()
    first = [{"id": i, "x": [nan, 1.5, None][i % 3], "list": [i], "blind": i} for i in range(20)]
    second = [{"id": i, "x": nan, "list": None, "blind": None} for i in (1, 19)]
    table.merge(first)
    table.merge(second)
    for file in live_files(table):
        assert set(by_id(file, "lower_bounds")) == set(by_id(file, "upper_bounds")) == {1}
        assert set(by_id(file, "null_value_counts")) <= {1, 2}
    expected = [first[0], *first[2:19], *second]
    filters = [it for name in ("id", "x", "blind") for it in filters_on(name, expected)]
    assert_reads(reader, table, expected, [*filters, Where("blind", "=", 19)])


@each_version
def test_7_refs_name_listed_snapshots_and_stay_readable_after_expiry(tmp_path, version):
    table = merged(tmp_path, {VERSION: version} | NO_WAIT)
    table.command("tag", "kept")
    table.write("overwrite", rows([50, 51], 2))
    table.command("expire", "--keep", "1", "--older-than", "0s", "--orphans")
    assert table.snapshot_ids() == [3]
    metadata = table.metadata()
    listed = {snapshot["snapshot-id"] for snapshot in metadata["snapshots"]}
    assert {ref["snapshot-id"] for ref in metadata["refs"].values()} <= listed
    tagged = view(table).scan(snapshot_id=metadata["refs"]["kept"]["snapshot-id"])
    assert_same_rows(from_arrow(tagged.to_arrow()), MERGED)
    assert_same_rows(table.select(f"FROM {table.identifier}", "--tag", "kept"), MERGED)


def test_8_identity_and_history_survive_a_failed_publication(tmp_path):
    table = merged(tmp_path, NO_WAIT)
    identity = table.metadata()["table-uuid"]
    obstacle = table.view / "metadata/v3.metadata.json"
    obstacle.symlink_to("nowhere")
    report = table.merge(rows([41], 2), check=3).report
    assert (report["committed"], report["published"]) == (True, False)
    obstacle.unlink()
    table.merge(rows([42], 2))
    files = tree(table.warehouse)
    table.command("publish")
    assert tree(table.warehouse) == files
    metadata = table.metadata()
    chain = [(it.get("parent-snapshot-id"), it["snapshot-id"]) for it in metadata["snapshots"]]
    assert (metadata["table-uuid"], chain) == (identity, [(None, 1), (1, 2), (2, 3), (3, 4)])
    for _ in range(2):
        table.command("expire", "--keep", "1", "--older-than", "0s", "--orphans")
        assert_everywhere({}, table, MERGED + rows([41, 42], 2))


@pytest.mark.parametrize("commits", [0, 1, 2], ids=["unused", "reused", "passed"])
def test_9_reused_snapshot_ids_serve_no_abandoned_rows(paimon_writer, tmp_path, commits):
    table = merged(tmp_path)
    paimon_writer.rollback(table, 1)
    for number in range(commits):
        paimon_writer.merge(table, rows([number], 7))
    table.command("publish")
    assert_everywhere({}, table, rows(range(commits), 7) + rows(range(commits, 40), 0))
    table.merge(rows(range(3), 8))
    assert_everywhere({"Java": paimon_writer}, table, rows(range(3), 8) + rows(range(3, 40), 0))
    table.command("verify")


def test_10_version_3_has_row_lineage_and_loads(every_reader, tmp_path):
    table = merged(tmp_path, {VERSION: "3"})
    metadata = table.metadata()
    ranges = [(it["first-row-id"], it["added-rows"]) for it in metadata["snapshots"]]
    assert (ranges, metadata["next-row-id"]) == ([(0, 40), (40, 4)], 44)
    assert_everywhere(every_reader, table, MERGED)


def layout(node):
    """An Avro type without its names of records, which readers ignore."""
    if isinstance(node, list):
        return [layout(branch) for branch in node]
    if isinstance(node, dict) and "fields" in node:
        return {it["name"]: layout(it["type"]) for it in node["fields"]}
    return {"items": layout(node["items"])} if "items" in node else node


def assert_same_layout(ours, theirs):
    """A record may end sooner in one of them, since each release of Java adds optional fields."""
    if isinstance(ours, list) and isinstance(theirs, list):
        for pair in zip(ours, theirs, strict=True):
            assert_same_layout(*pair)
    elif isinstance(ours, dict) and isinstance(theirs, dict) and "type" not in ours:
        shorter, longer = sorted([ours, theirs], key=len)
        assert list(longer)[: len(shorter)] == list(shorter)
        for name, kind in longer.items():
            if name in shorter:
                assert_same_layout(ours[name], theirs[name])
            else:
                assert kind[0] == "null"
    else:
        assert ours == theirs


def test_11_paimon_manifests_have_javas_fields_versions_and_nullability(paimon_writer, tmp_path):
    table = keyed(tmp_path)
    table.create()
    table.merge(rows(range(4), 0))
    ours = set(table.root.glob("manifest/*"))
    paimon_writer.merge(table, rows(range(8), 1))
    theirs = set(table.root.glob("manifest/*")) - ours
    for pattern in ("manifest-list-*", "manifest-????????-*", "index-manifest-*"):
        found = []
        for files in (ours, theirs):
            read = (avro_files.read(str(file)) for file in files if file.match(pattern))
            header, records = next(each for each in read if each[1])
            found.append((layout(json.loads(header["avro.schema"])), records[0]["_VERSION"]))
        assert found[0][1] == found[1][1]
        assert_same_layout(found[0][0], found[1][0])


@pytest.mark.parametrize(
    "options", [{"bucket": "2"}, {"dynamic-bucket.target-row-num": "8", VERSION: "3"}], ids=str
)
def test_12_masked_rows_never_return_when_writers_race(every_reader, tmp_path, options):
    table = merged(tmp_path, options)
    batches = [rows([*range(3, 9), *range(50, 60), 100 + n], 10 + n) for n in range(4)]
    commands = [["write", *table.source(batch), "--strategy", "merge"] for batch in batches]
    commands += [["compact", "--full"], ["delete", "--where", "id = 30"], ["publish"]]
    with ThreadPoolExecutor(len(commands)) as pool:
        reports = list(pool.map(lambda command: table.command(*command).report, commands))
    expected = {row["id"]: row for row in MERGED if row["id"] != 30}
    for number in sorted(range(len(batches)), key=lambda n: reports[n]["snapshot_id"]):
        expected |= {row["id"]: row for row in batches[number]}
    assert_everywhere(every_reader, table, list(expected.values()))
    table.command("verify")


@each_version
def test_12_no_mask_outlives_its_data_file(tmp_path, version):
    table = merged(tmp_path, {VERSION: version})
    assert {file["partition"]["part"] for file in live_files(table, deletes=True)} == {"a", "b"}
    table.write("overwrite", rows([0], 2))
    assert {file["partition"]["part"] for file in live_files(table, deletes=True)} == {"b"}
    table.command("compact", "--full")
    assert live_files(table, deletes=True) == []


@pytest.mark.parametrize("options", [{}, VECTORS], ids=["plain", "vectors"])
def test_12_a_sequence_field_decides_with_and_without_vectors(paimon_writer, tmp_path, options):
    table = made_by_java(paimon_writer, tmp_path, {"sequence.field": "n"} | options)
    paimon_writer.merge(table, rows(range(400), 5))
    paimon_writer.merge(table, rows([0, 1], 4) + rows([2, 3], 6), deleted=[False, True] * 2)
    table.command("publish")
    expected = rows([0, 1, *range(4, 400)], 5) + rows([2], 6)
    assert_everywhere({"Java": paimon_writer}, table, expected)


def test_13_turning_vectors_on_is_refused(tmp_path):
    table = merged(tmp_path)
    files = tree(table.warehouse)
    refusal = table.command("alter", "--set", "deletion-vectors.enabled=true", check=2)
    assert "deletion-vectors.enabled" in refusal.stderr
    assert tree(table.warehouse) == files


def test_14_the_hint_names_a_file_and_the_data_folder_works(every_reader, tmp_path):
    options = {"data-file.path-directory": "data", "metadata.iceberg.previous-versions-max": "0"}
    table = merged(tmp_path, options | NO_WAIT | {STORAGE: "table-location"})
    table.command("expire", "--keep", "1", "--older-than", "0s", "--orphans")
    assert list(table.view.glob("metadata/v*.json")) == [table.metadata_file()]
    data = [avro_files.local(file["file_path"]) for file in live_files(table)]
    assert {file.relative_to(table.root).parts[0] for file in data} == {"data"}
    assert_everywhere(every_reader, table, MERGED)
