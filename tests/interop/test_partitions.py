"""Readers rebuild a partition's folder and prune by its value, so both must be exact."""

from dataclasses import replace

import pytest

from tests.interop.columns import BY_NAME, ID, make_rows
from tests.interop.rows import Where, assert_reads, filters_on
from tests.interop.tables import Table

ODD_TEXTS = ["a/b=c", "50% + #1?", "x:y\\z", "日本 é", "..", "", " ", "{[^*\"']}", "%2F", "a\tb"]
TEXT = replace(BY_NAME["text"], values=ODD_TEXTS)
KEYS = {
    "text": [TEXT],
    **{
        name: [BY_NAME[name]]
        for name in ("flag", "i32", "i64", "decimal_9", "decimal_38", "day", "moment", "instant")
    },
    "two-columns": [BY_NAME["day"], TEXT],
}


@pytest.fixture(scope="module", params=KEYS)
def partitioned(request, tmp_path_factory):
    keys = KEYS[request.param]
    columns = [ID, *reversed(keys)]
    names = [key.name for key in keys]
    by_value = dict.fromkeys(names, "value")
    table = Table(tmp_path_factory.mktemp("partitioned"), columns, names, periods=by_value)
    rows = make_rows(columns, range(24))
    table.load(rows[:20])
    table.load(rows[20:])
    return table, rows


def test_partitioned(reader, partitioned):
    table, rows = partitioned
    filters = [where for key in table.partition_keys for where in filters_on(key, rows)]
    assert_reads(reader, table, rows, filters)


def test_readers_skip_other_partitions(planner, partitioned):
    table, rows = partitioned
    key = table.partition_keys[0]
    assert 0 < planner.plan(table, Where(key, "=", rows[0][key])) < planner.plan(table)


def regions(*names, start):
    return [{"id": start + i, "text": name} for i, name in enumerate(names)]


@pytest.fixture(scope="module", params=["whole-table", "partitions-in-input", "named-partition"])
def overwritten(request, tmp_path_factory):
    keys = [] if request.param == "whole-table" else ["text"]
    table = Table(tmp_path_factory.mktemp("overwritten"), [ID, TEXT], keys)
    old = regions("a/b", "kept", None, "a/b", start=0)
    table.load(old[:3])
    table.load(old[3:])
    if request.param == "named-partition":
        new, flags = regions("a/b", start=10), ["--partition", "text=a/b"]
    else:
        new, flags = regions("a/b", None, "added", start=10), []
    table.load(new, "--strategy", "overwrite", *flags)
    later = regions("a/b", start=20)
    table.load(later)
    replaced = {row["text"] for row in new}
    kept = [row for row in old if keys and row["text"] not in replaced]
    return table, kept + new + later


def test_overwrite(reader, overwritten):
    assert_reads(reader, *overwritten, [Where("text", "=", "a/b"), Where("text", "is null")])
