"""Checks data against a contract and commits it to a table that Paimon and Iceberg engines read."""

from lakepact import _loading, iceberg, results
from lakepact._contract import DataContract, Field, Info, Model, init, to_odcs
from lakepact._errors import ContractError, Diagnostic, Error, TableError
from lakepact._follow import follow
from lakepact._report import (
    Forecast,
    ForeseenInput,
    ForeseenWrite,
    ReplacedPartition,
    Report,
    RuleResult,
)
from lakepact._rows import Rows
from lakepact._runs import check, run
from lakepact._status import LastRun, Status, TableStatus, status
from lakepact._tables import Table, create_table, decrypt, query
from lakepact._tools import Change, SchemaExport, diff, export_schema, lint
from lakepact._warehouse import (
    drop_table,
    list_tables,
    maintain_tables,
    purge_tables,
    rename_table,
    write_table,
)

__version__: str = _loading.VERSION

__all__ = [
    "Change",
    "ContractError",
    "DataContract",
    "Diagnostic",
    "Error",
    "Field",
    "Forecast",
    "ForeseenInput",
    "ForeseenWrite",
    "Info",
    "LastRun",
    "Model",
    "ReplacedPartition",
    "Report",
    "Rows",
    "RuleResult",
    "SchemaExport",
    "Status",
    "Table",
    "TableError",
    "TableStatus",
    "check",
    "create_table",
    "decrypt",
    "diff",
    "drop_table",
    "export_schema",
    "follow",
    "iceberg",
    "init",
    "lint",
    "list_tables",
    "maintain_tables",
    "purge_tables",
    "query",
    "rename_table",
    "results",
    "run",
    "status",
    "to_odcs",
    "write_table",
]
