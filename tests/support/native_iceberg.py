"""Iceberg tables that PyIceberg writes, with a folder in place of a catalog."""

from pyiceberg.catalog.noop import NoopCatalog
from pyiceberg.io import load_file_io
from pyiceberg.partitioning import UNPARTITIONED_PARTITION_SPEC
from pyiceberg.serializers import ToOutputFile
from pyiceberg.table import CommitTableResponse, Table
from pyiceberg.table.metadata import new_table_metadata
from pyiceberg.table.sorting import UNSORTED_SORT_ORDER
from pyiceberg.table.update import update_table_metadata


class FolderCatalog(NoopCatalog):
    version = 0

    def store(self, metadata):
        self.version += 1
        path = f"{metadata.location}/metadata/v{self.version}.metadata.json"
        ToOutputFile.table_metadata(metadata, load_file_io().new_output(path))
        return path

    def commit_table(self, table, requirements, updates):
        metadata = update_table_metadata(table.metadata, updates)
        return CommitTableResponse(metadata=metadata, metadata_location=self.store(metadata))


def create_table(folder, schema):
    catalog = FolderCatalog("folder")
    spec, order = UNPARTITIONED_PARTITION_SPEC, UNSORTED_SORT_ORDER
    metadata = new_table_metadata(schema, spec, order, f"file://{folder}")
    return Table(("d", "t"), metadata, catalog.store(metadata), load_file_io(), catalog)
