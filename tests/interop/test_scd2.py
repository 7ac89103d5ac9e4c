"""No reader sees the rows that a dimension only remembers."""

import pytest

from tests.interop.tables import Table
from tests.support.cli import lakepact
from tests.support.dimensions import HEADER, dimension
from tests.support.project import Project


@pytest.mark.parametrize("partition_by", [[], ["tier"]])
def test_readers_find_only_the_versions(reader, tmp_path, partition_by):
    project = dimension(Project(tmp_path), settings={"partition_by": partition_by})
    table = Table(tmp_path, [], database="default", name="t")

    def notes():
        return sorted((row["_version"], row["note"]) for row in reader.read(table))

    project.csv(HEADER, "1,basic,a,2024-01-01", "1,basic,c,2024-03-01").run()
    assert notes() == [(1, "a")]
    project.csv("id,tier,at", "1,basic,2024-04-01", "1,gold,2024-05-01").run()
    assert notes() == [(1, "a"), (2, "a")]
    lakepact("table", "compact", "t", "--full", "--warehouse", project.warehouse)
    assert notes() == [(1, "a"), (2, "a")]
    project.csv(HEADER, "1,gold,b,2024-02-01").run()
    assert notes() == [(1, "a"), (2, "b"), (3, "c"), (4, "c")]
