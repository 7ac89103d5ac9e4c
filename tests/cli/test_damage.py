"""Damaged files give an error that names them, and `table repair` rebuilds what is derived."""

import json
import random
import tarfile

import duckdb
import pyarrow.parquet as pq
import pytest

from tests.cli.test_transformations import define
from tests.support.cli import ROOT, lakepact
from tests.support.project import column, tree
from tests.support.tables import NO_DEADLINE, Table, diagnostic_codes


def flip(path, offset, bit=0):
    content = bytearray(path.read_bytes())
    content[offset] ^= 1 << bit
    path.write_bytes(content)


DAMAGE = {
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "cut": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 8 * 4]),
    "emptied": lambda path: path.write_bytes(b""),
    "flipped": lambda path: flip(path, path.stat().st_size // 2),
    "missing": lambda path: path.unlink(),
}


def query(project, sql, **options):
    return lakepact("query", sql, "--warehouse", project.warehouse, "--format", "csv", **options)


def records(ids, value):
    return [{"id": i, "v": value} for i in ids]


def keyed(project):
    table = Table(project).create("id BIGINT, v BIGINT", "--primary-key", "id")
    table.write(*records(range(300), 0))
    return table


def said(result):
    return result.stdout + result.stderr


def assert_repaired(table, *flags):
    assert table("repair", *flags).report["repairs"]
    assert table("verify", "--deep").report["ok"]
    assert table("repair").report["repairs"] == []


def test_a_flipped_bit_anywhere_in_a_data_file_is_an_error_that_names_it(project):
    rng = random.Random(1)
    project.define(column("n", "integer"), column("s"))
    project.parquet(
        n=[rng.getrandbits(60) for _ in range(6000)], s=[f"s{i % 9}" for i in range(6000)]
    ).run()
    table = Table(project)
    [path] = table.data_files()
    sound = path.read_bytes()
    footer = len(sound) - 8 - int.from_bytes(sound[-8:-4], "little")
    # The first page's header, the pages, the seal, the footer, and its length and magic.
    offsets = [0, 5, 9, 12, *rng.sample(range(20, footer - 40), 4), footer - 25, footer - 15]
    for offset in [*offsets, footer - 10, *rng.sample(range(footer, len(sound)), 5), -8, -5, -1]:
        flip(path, offset, rng.randrange(8))
        result = query(project, "SELECT sum(n), min(s) FROM t", check=2)
        assert "corrupt" in result.stderr, offset
        assert path.name in result.stderr, offset
        path.write_bytes(sound)
    flip(path, 1000)
    assert diagnostic_codes(table("verify", "--deep", check=1)) == ["damaged-file"]
    result = table("repair", check=1)
    assert "cannot mend" in result.stderr
    assert path.name in result.stderr


def test_every_parquet_file_has_page_checksums_that_other_readers_accept(project):
    keyed(project).write(*records([1], 1))
    settings = {"materialization": {"target_path": "out.parquet"}}
    define(project, "id:long v:long", **settings).run(cwd=project.folder)
    paths = list(project.folder.rglob("*.parquet"))
    assert any("deletes" in path.name for path in paths)
    assert len(paths) >= 4
    for path in paths:
        rows = pq.ParquetFile(path, page_checksum_verification=True).read().num_rows
        assert duckdb.execute("SELECT count(*) FROM read_parquet(?)", [str(path)]).fetchone() == (
            rows,
        )
        chunk = pq.read_metadata(path).row_group(0).column(0)
        flip(path, (chunk.dictionary_page_offset or 4) + chunk.total_compressed_size - 1)
        with pytest.raises(OSError, match="CRC"):
            pq.ParquetFile(path, page_checksum_verification=True).read()
        define(project, "pos:long" if "deletes" in path.name else "id:long").source = path
        assert "fails its checksum" in said(project.check(check=2))


def test_the_page_checksums_of_another_writer_are_verified(project):
    project.define(column("n", "integer")).parquet(n=range(1000))
    rows = pq.read_table(project.source)
    options = {"compression": "none", "use_dictionary": False, "write_page_checksum": True}
    pq.write_table(rows, project.source, **options)
    project.check()
    flip(project.source, 4000)
    assert project.source.name in said(project.check(check=2))


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_hash_index_stops_a_merge_and_is_rebuilt(project, damage):
    table = keyed(project)
    [path] = (table.root / "index").iterdir()
    DAMAGE[damage](path)
    source = project.jsonl(*records(range(200, 310), 1)).source
    refusal = said(table("write", "--source", source, check=2))
    assert path.name in refusal
    assert "table repair" in refusal
    assert path.name in said(table("verify", "--deep", check=1))
    assert_repaired(table)
    table("write", "--source", source)
    assert table.pairs() == [(i, int(i >= 200)) for i in range(310)]


@pytest.mark.parametrize("damage", ["zeroed", "flipped"])
def test_an_index_without_a_checksum_is_compared_with_the_keys(project, damage):
    with tarfile.open(ROOT / "tests/safety/stored/dynamic-buckets.tar.xz") as archive:
        archive.extractall(project.folder, filter="data")
    table = Table(project)
    before = query(project, "FROM t ORDER BY ALL").stdout
    source = project.file("again.csv", before).source
    for path in (table.root / "index").iterdir():
        DAMAGE[damage](path)
    options = {"cwd": project.folder}
    assert "lacks keys" in said(table("write", "--source", source, check=2, **options))
    table("repair", **options)
    table("write", "--source", source, **options)
    assert query(project, "FROM t ORDER BY ALL").stdout == before


def view_files(project, pattern):
    paths = (project.warehouse / "iceberg/default/t/metadata").glob(pattern)
    return sorted(paths, key=lambda path: path.stat().st_mtime_ns)


@pytest.mark.parametrize("flags", [[], ["--primary-key", "id"]])
@pytest.mark.parametrize("versions", [slice(-1, None), slice(None)])
def test_the_next_write_rebuilds_a_view_whose_metadata_was_emptied(project, flags, versions):
    table = Table(project).create("id BIGINT, v BIGINT", *flags)
    for i in range(3):
        table.write(*records([i], 0))
    uuid = table.view().metadata.table_uuid
    for path in view_files(project, "v*.metadata.json")[versions]:
        path.write_bytes(b"")
    assert table.write(*records([3], 0))["published"]
    assert table.pairs() == [(i, 0) for i in range(4)]
    assert table.view().metadata.table_uuid == uuid
    table("verify", "--deep")


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("v*.metadata.json", "cut"),
        ("snap-*.avro", "missing"),
        ("*-m0.avro", "zeroed"),
        ("*-deletes*", "flipped"),
        ("version-hint.text", "emptied"),
    ],
)
def test_repair_rebuilds_any_file_of_the_view(project, pattern, damage):
    table = keyed(project)
    table.write(*records([1], 1))
    DAMAGE[damage](view_files(project, pattern)[-1])
    table("verify", "--deep", check=1)
    assert_repaired(table)
    assert table.pairs() == [(i, int(i == 1)) for i in range(300)]


def test_repair_writes_the_hints_and_changes_nothing_in_a_sound_table(project):
    table = keyed(project)
    sound = tree(project.warehouse)
    assert table("repair").report["repairs"] == []
    (table.root / "snapshot/LATEST").write_text("7")
    (table.root / "snapshot/EARLIEST").unlink()
    assert len(table("repair").report["repairs"]) == 2
    assert tree(project.warehouse) == sound


def deliver(project, *ids):
    for i in ids:
        project.file(f"landing/{i}.csv", f"id\n{i}\n")
    project.source = project.folder / "landing"


def load(project, *flags, **options):
    return project.run("--load-mode", "incremental", *flags, **options)


def record_of(table, run_id):
    paths = (table.root / "lakepact/runs").iterdir()
    return next(path for path in paths if json.loads(path.read_text())["runId"] == run_id)


def misspell_location(path):
    path.write_text(path.read_text().replace("1.csv", "3.csv"))


@pytest.mark.parametrize("damage", [DAMAGE["emptied"], DAMAGE["missing"], misspell_location])
def test_a_run_record_is_named_and_rebuilt_so_that_no_file_is_loaded_twice(project, damage):
    table = Table(project.define(column("id", "integer")))
    deliver(project, 1)
    load(project, "--run-id", "first")
    path = record_of(table, "first")
    damage(path)
    deliver(project, 2)
    refusal = said(load(project, check=2))
    assert path.name in refusal
    assert "table repair" in refusal
    assert path.name in said(table("verify", "--deep", check=1))
    assert_repaired(table)
    load(project)
    assert table.pairs() == [(1,), (2,)]


def test_a_rebuilt_record_still_holds_its_run_id(project):
    table = Table(project.define(column("id", "integer")).csv("id", "1"))
    project.run("--run-id", "first")
    DAMAGE["emptied"](record_of(table, "first"))
    assert_repaired(table)
    assert project.run("--run-id", "first").report["already_committed"]


@pytest.mark.parametrize("is_expired", [False, True])
def test_a_record_that_nothing_can_rebuild_is_forgotten_only_on_request(project, is_expired):
    table = Table(project.define(column("id", "integer")))
    first = range(1 if is_expired else 60)
    deliver(project, *first)
    load(project, "--run-id", "first", "--option", NO_DEADLINE)
    deliver(project, 100)
    load(project)
    if is_expired:
        table("expire", "--keep", "1")
    DAMAGE["emptied"](record_of(table, "first"))
    assert "--forget-inputs" in table("repair", check=1).stderr
    deliver(project, 101)
    load(project, check=2)
    for i in first:
        (project.source / f"{i}.csv").unlink()
    assert_repaired(table, "--forget-inputs")
    load(project)
    assert table.pairs() == [(i,) for i in [*first, 100, 101]]


def test_a_damaged_claim_is_removed(project):
    table = keyed(project)
    claim = table.root / "lakepact/claims/abc-2-def.json"
    claim.parent.mkdir(parents=True)
    claim.write_text("{")
    assert claim.name in said(table("verify", "--deep", check=1))
    assert_repaired(table)
