"""Checks data against a contract and commits it to a table that Paimon and Iceberg engines read."""

from lakepact import _loading, iceberg
from lakepact._contract import DataContract, Field, Info, Model, to_odcs
from lakepact._errors import ContractError, Diagnostic, Error
from lakepact._report import ReplacedPartition, Report, RuleResult
from lakepact._rows import Rows
from lakepact._runs import check, run
from lakepact._tables import Table, query
from lakepact._tools import Change, SchemaExport, diff, export_schema, lint

__version__: str = _loading.VERSION

__all__ = [
    "Change",
    "ContractError",
    "DataContract",
    "Diagnostic",
    "Error",
    "Field",
    "Info",
    "Model",
    "ReplacedPartition",
    "Report",
    "Rows",
    "RuleResult",
    "SchemaExport",
    "Table",
    "check",
    "diff",
    "export_schema",
    "iceberg",
    "lint",
    "query",
    "run",
    "to_odcs",
]
