"""What a module in adapters/ declares. Each has a list `PEERS`, and is found by its file alone."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Peer:
    """A test argument named like one of `roles` receives what `start` returns.

    | Role           | Methods                                                        |
    |----------------|----------------------------------------------------------------|
    | reader         | `read(table, where=None)`: the rows, as dicts of Python values |
    | paimon_reader  | the same, from the Paimon metadata                             |
    | iceberg_reader | the same, from the Iceberg view                                |
    | python_paimon  | `read(table)`: the rows, as pypaimon reads them                |
    | planner        | `plan(table, where=None)`: the number of files a scan reads    |
    | paimon_writer  | `create(table, columns, ...)`, `write(table, rows, ...)`       |
    | engine         | `attach(warehouse)`, once: the table options that it needs;    |
    |                | `select(name, condition)`: rows of a table in `default`        |
    | schema_library | `call("schema", ...)`: what `Schema` methods answer            |
    | schema_parser  | `targets`, `parse_schema(target, document)`                    |
    | spark_cluster  | `call(method, ...)`: those of spark_driver.py                  |

    A peer may bring new roles. `start` installs what is missing; its result has `close()`.
    """

    family: str
    roles: set[str]
    start: Callable
    version: str = ""
    # Names of the peer's own limits, for the `known_limit` fixture.
    limits: set[str] = field(default_factory=set)

    @property
    def name(self):
        return f"{self.family}-{self.version}" if self.version else self.family
