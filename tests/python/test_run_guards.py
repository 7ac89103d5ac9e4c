"""The guards of an overwrite and of a repeated append, from Python."""

import lakepact
import pyarrow as pa

from tests.support.project import column


def test_an_overwrite_reports_its_partitions_and_may_be_allowed_to_shrink(project):
    def overwrite(count, **options):
        rows = pa.table({"id": range(count)})
        return lakepact.run(project.contract, rows, strategy="overwrite", **options)

    project.define(column("id", "integer"))
    overwrite(100)
    change = lakepact.ReplacedPartition(
        partition=None, rows_before=100, rows_after=50, rows_quarantined=0
    )
    blocked = overwrite(50)
    assert (blocked.passed, blocked.partitions) == (False, (change,))
    allowed = overwrite(50, allow_shrink=True)
    assert (allowed.committed, allowed.partitions, allowed.rows_superseded) == (True, (change,), 0)


def test_a_file_is_appended_once_and_a_frame_each_time(project):
    project.define(column("id", "integer")).csv("id", "1")
    assert lakepact.run(project.contract, project.source).committed
    assert lakepact.run(project.contract, project.source).already_committed
    for _ in range(2):
        assert lakepact.run(project.contract, pa.table({"id": [2]})).committed
