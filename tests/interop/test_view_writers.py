"""An Iceberg engine cannot write to a view, where its rows would never reach the table."""

import pytest

from peers.install import PeerError
from tests.support.commands import CommandTable
from tests.support.project import tree


@pytest.mark.parametrize("keys", [[], ["id"]], ids=["append", "key"])
def test_spark_cannot_change_a_view(spark_iceberg, tmp_path, keys):
    table = CommandTable(tmp_path, {"id": "INT NOT NULL"}, primary_keys=keys)
    table.create()
    table.write("merge" if keys else "append", [{"id": 1}])
    # A session keeps the first settings of a catalog, so each test has its own.
    catalog = "views_with_keys" if keys else "views_without_keys"
    for key, value in {
        "": "org.apache.iceberg.spark.SparkCatalog",
        ".type": "hadoop",
        ".warehouse": table.warehouse / "iceberg",
    }.items():
        spark_iceberg.sql(f"SET spark.sql.catalog.{catalog}{key}={value}")
    name = f"{catalog}.`{table.database}`.{table.name}"
    before = tree(table.root), table.metadata()
    for statement in [
        f"INSERT INTO {name} VALUES (2)",
        f"DELETE FROM {name}",
        f"ALTER TABLE {name} ADD COLUMN note string",
    ]:
        with pytest.raises(PeerError, match=r"read-only|cannot relocate metadata"):
            spark_iceberg.sql(statement)
    assert (tree(table.root), table.metadata()) == before
    assert spark_iceberg.sql(f"SELECT * FROM {name}") == [{"id": 1}]
    table.write("merge" if keys else "append", [{"id": 2}])
    table.command("verify")
