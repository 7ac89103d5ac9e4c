"""Java Paimon reads, writes, compacts and expires a table whose history `table mask` replaced."""

import pytest

from tests.interop.rows import assert_same_rows
from tests.support.commands import OUR_READERS, CommandTable
from tests.support.decoding import traces

REDACTED = "***REDACTED***"


@pytest.mark.parametrize("key", [[], ["id"]])
def test_java_goes_on_with_a_masked_table(paimon_writer, tmp_path, key):
    def rows(*ids, email=None):
        return [{"id": each, "email": email or f"zq{each}xw"} for each in ids]

    def assert_holds(expected):
        for name, reader in {"Java": paimon_writer, **OUR_READERS}.items():
            assert_same_rows(reader.read(table), expected, f"in {name}")

    columns = {"id": "BIGINT NOT NULL", "email": "STRING"}
    table = CommandTable(tmp_path, columns, [], {}, primary_keys=key)
    write_in_java = paimon_writer.merge if key else paimon_writer.write
    table.create()
    table.write("merge" if key else "append", rows(1, 2))
    write_in_java(table, rows(3))
    table.command("mask", "--mask", "email=redact")
    assert traces(table.warehouse, "zq1xw", "zq2xw", "zq3xw") == []
    assert_holds(rows(1, 2, 3, email=REDACTED))

    write_in_java(table, rows(4))
    if key:
        paimon_writer.compact(table, full=True)
    paimon_writer.expire(table, 1)
    table.command("mask", "--mask", "email=redact")
    assert traces(table.warehouse, "zq4xw") == []
    assert_holds(rows(1, 2, 3, 4, email=REDACTED))
