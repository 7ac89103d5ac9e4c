"""A run that another command overtakes leaves no bad row that the command should have reached."""

import lakepact
import pyarrow as pa
import pytest

from tests.support.decoding import traces
from tests.support.medallion import FIELDS, Medallion

EMAIL = {"name": "email", "type": "string"}


@pytest.mark.parametrize("place", [None, "table:other", "bad.csv"])
@pytest.mark.parametrize("command", [("mask", "--mask", "email=redact"), ("drop", "--yes")])
def test_its_quarantine_takes_no_row(tmp_path, command, place):
    lake = Medallion(tmp_path)
    named = {"quarantine": {"target": place}} if place else {}
    if place == "bad.csv":
        named["quarantine"] = {"target": str(lake.warehouse / place), "format": "csv"}
    lake.define("bronze", "append", fields=[*FIELDS[:2], EMAIL], most=9, **named)
    lake.deliver([(1, 1, "first@example.com")], header="id,v,email")
    rows = pa.record_batch({"id": [2, 3], "v": [2, 99], "email": ["zq2xw@a.org", "zq3xw@a.org"]})

    def batches():
        yield from [rows] * 2
        lake.bronze(*command)

    with pytest.raises(lakepact.Error) as stopped:
        lakepact.run(
            tmp_path / "bronze.yaml",
            pa.RecordBatchReader.from_batches(rows.schema, batches()),
            warehouse=lake.warehouse,
        )
    assert stopped.value.code == "conflict"
    assert traces(lake.warehouse, "zq2xw", "zq3xw") == []
