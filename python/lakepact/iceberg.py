"""Any Iceberg table: its schema, planning a scan, reading tasks, and sending them elsewhere."""

import os
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import TypeAlias

from lakepact import _arguments, _native
from lakepact._arguments import StrPath
from lakepact._errors import invalid_argument
from lakepact._native import (
    DataFile,
    Field,
    FileScanTask,
    PartitionSpec,
    Schema,
    decode_data_file,
    decode_task,
    encode_data_file,
    encode_task,
)
from lakepact._rows import Rows
from lakepact.results import Plan

__all__ = [
    "DataFile",
    "Field",
    "FileScanTask",
    "PartitionSpec",
    "Scan",
    "Schema",
    "Table",
    "decode_data_file",
    "decode_task",
    "encode_data_file",
    "encode_task",
    "plan",
]

_Version: TypeAlias = tuple[int | None, str | None, int | None]


def plan(
    location: StrPath,
    *,
    warehouse: StrPath | None = None,
    relocate: bool = False,
    filter: str | None = None,
    snapshot: int | None = None,
    tag: str | None = None,
    as_of: datetime | None = None,
    split_size: int | str | None = None,
    summary: bool = False,
) -> Plan:
    """The report of `table plan`: a scan's tasks, unless it is a `summary`, and what was pruned."""
    name, folder = _locate(location, warehouse)
    report = _native.plan_table(
        name,
        folder,
        _arguments.flag("relocate", relocate),
        *_arguments.version(snapshot, tag, as_of),
        _arguments.optional_text("filter", filter),
        0 if split_size is None else _arguments.byte_size("split_size", split_size, least=1),
        not _arguments.flag("summary", summary),
    )
    return Plan._parse(report)


def _locate(location: StrPath, warehouse: StrPath | None) -> tuple[str, str]:
    name = _arguments.text("location", location)
    if "/" in name or (warehouse is None and os.path.exists(name)):
        name = _arguments.anchored("location", name)
    return name, _arguments.anchored("warehouse", "warehouse" if warehouse is None else warehouse)


class Table:
    """One version of a table's metadata. It pickles as the location of that version.

    `location` is a table's folder or metadata file, or `DB.NAME` for a view in `warehouse`.
    `relocate` reads a table that was moved or copied there.
    """

    def __init__(
        self, location: StrPath, *, warehouse: StrPath | None = None, relocate: bool = False
    ) -> None:
        self._table = _native.open_iceberg(*_locate(location, warehouse), relocate)
        self._relocate = relocate

    @property
    def metadata_location(self) -> str:
        return self._table.metadata_path

    @property
    def format_version(self) -> int:
        return self._table.format_version

    @property
    def schema(self) -> Schema:
        return self._table.schema

    @property
    def specs(self) -> dict[int, PartitionSpec]:
        return {spec.spec_id: spec for spec in self._table.specs}

    @property
    def properties(self) -> dict[str, str]:
        return self._table.properties

    def scan(
        self,
        *,
        columns: Sequence[str] | None = None,
        filter: str | None = None,
        snapshot: int | None = None,
        tag: str | None = None,
        as_of: datetime | None = None,
    ) -> "Scan":
        """`filter` is written as for `table plan`, and `tag` may name a branch too."""
        return Scan(
            self,
            None if columns is None else _arguments.texts("columns", columns),
            None if filter is None else _arguments.text("filter", filter),
            _arguments.version(snapshot, tag, as_of),
        )

    def __getstate__(self) -> tuple[str, bool]:
        return self.metadata_location, self._relocate

    def __setstate__(self, state: tuple[str, bool]) -> None:
        location, self._relocate = state
        self._table = _native.open_iceberg(location, "", self._relocate)

    def __repr__(self) -> str:
        return f"<iceberg.Table at {self.metadata_location}>"


class Scan:
    """What `Table.scan` returns. It pickles, so that another process can read its tasks."""

    def __init__(
        self, table: Table, columns: list[str] | None, filter: str | None, version: _Version
    ) -> None:
        self._made_from = table, columns, filter, version
        self._table = table
        self._scan = _native.IcebergScan(table._table, *version, filter)
        schema = self._scan.schema
        for name in columns or ():
            if schema.find_field(name) is None:
                names = ", ".join(column.name for column in schema.columns)
                raise invalid_argument(f'the table has no column "{name}"', f"it has {names}")
        self._projection = schema if columns is None else schema.select(columns)

    @property
    def schema(self) -> Schema:
        """Of the rows that `read` gives. The columns are in the table's order."""
        return self._projection

    @property
    def snapshot_id(self) -> int | None:
        return self._scan.snapshot_id

    def plan(self, *, split_size: int | str | None = None) -> list[FileScanTask]:
        """A task for each file that may hold a matching row, cut at about `split_size` bytes."""
        if split_size is None:
            return self._scan.plan(0)
        return self._scan.plan(_arguments.byte_size("split_size", split_size, least=1))

    def read(self, tasks: Iterable[FileScanTask] | None = None) -> Rows:
        """The matching rows of these tasks, or of all, with their deletes applied."""
        return Rows(self._scan.read(self.plan() if tasks is None else list(tasks), self.schema))

    def encode(self, task: FileScanTask) -> list[tuple[int, bytes]]:
        """A spec id and the codec's bytes for each partition spec among the task's files."""
        message = []
        for group in _native.split_task_by_spec(task, self._table._table.specs):
            spec = self._spec(group.file.spec_id)
            data = encode_task(
                group,
                spec=spec,
                schema=self._scan.schema,
                format_version=self._table.format_version,
            )
            message.append((spec.spec_id, data))
        return message

    def decode(self, message: Iterable[tuple[int, bytes]]) -> FileScanTask:
        """The task from all that `encode` returned for it."""
        schema, version = self._scan.schema, self._table.format_version
        groups = [
            decode_task(data, spec=self._spec(spec_id), schema=schema, format_version=version)
            for spec_id, data in message
        ]
        return _native.rejoin_task(groups)

    def _spec(self, spec_id: int) -> PartitionSpec:
        if spec := self._table.specs.get(spec_id):
            return spec
        raise invalid_argument(f"the table has no partition spec {spec_id}")

    def __reduce__(self) -> tuple[object, ...]:
        return Scan, self._made_from
