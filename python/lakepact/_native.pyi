from collections.abc import Callable, Sequence
from enum import Enum
from typing import Literal, final

VERSION: str

# Contracts. A pair is a text, or None if there are errors, and the findings as JSON.

@final
class Document:
    def __init__(self, name: str, text: str, /) -> None: ...
    @property
    def name(self) -> str: ...
    @property
    def text(self) -> str: ...

def read_document(path: str, /) -> Document: ...
def describe_contract(document: Document, /) -> tuple[str | None, str]: ...
def export_odcs(document: Document, as_yaml: bool, /) -> tuple[str | None, str]: ...
def export_schema(
    document: Document, format: str, profile: str, asset: str, /
) -> tuple[str | None, str]: ...
def lint(document: Document, /) -> str: ...
def diff(before: Document, after: Document, /) -> str: ...

# Runs.

@final
class TextFlags:
    encoding: str
    delimiter: str
    quote: str
    comment: str
    header_row: str
    skip_rows: list[str]
    keep_empty_rows: bool
    sheet: str
    member: str
    skip_empty_rows: bool
    decimal: str
    date_format: str
    null_values: list[str]
    number_units: list[str]
    ledger_signs: bool
    rounding: str

@final
class CheckRequest:
    asset: str
    all_assets: bool
    stored_table: str
    keeps_failed_rows: bool
    variables: dict[str, str]
    sources: list[str]
    source_format: str
    text: TextFlags
    server: str
    warehouse: str
    masks: dict[str, str]
    op_column: str
    order_by: str
    skip_rules: list[str]
    memory_limit: int

@final
class RunRequest:
    check: CheckRequest
    table: str
    strategy: str
    target_format: str
    options: dict[str, str]
    partition: dict[str, str]
    max_quarantined: float | None
    allow_empty: bool
    allow_shrink: bool
    file_order: str
    run_id: str
    load_mode: str
    replay: bool
    dry_run: bool
    metrics_file: str

@final
class FollowOptions:
    interval: str
    commit_size: str
    metrics_port: str
    rereads_contract: bool

@final
class FollowerStep:
    @property
    def result(self) -> RunResult | None: ...
    @property
    def findings(self) -> str: ...
    @property
    def failure(self) -> str: ...
    @property
    def is_blocked(self) -> bool: ...
    @property
    def pause_ms(self) -> int: ...

@final
class Follower:
    def __init__(
        self, contract: Document, request: RunRequest, options: FollowOptions, /
    ) -> None: ...
    def step(self) -> FollowerStep: ...
    def finish(self) -> str: ...

@final
class RunResult:
    def json(self) -> str: ...
    def html(self) -> str: ...
    def junit(self) -> str: ...
    def words(self) -> str: ...
    def failed_rows(self, asset: int, /) -> Rows | None: ...

def execute(
    contract: Document,
    request: RunRequest,
    rows: object | None,
    is_in_memory: bool,
    commit: bool,
    failed_rows_file: str,
    /,
) -> RunResult: ...
def parse_byte_size(text: str, /) -> int | None: ...
def tell_of_unread_contract(path: str, code: str, /) -> None: ...
def refuse_credentials(text: str, /) -> None: ...

# Tables.

@final
class Rows:
    def names(self) -> list[str]: ...
    def types(self) -> list[str]: ...
    def head(self, count: int, /) -> list[list[str | None]]: ...
    def schema(self) -> object: ...
    def stream(self) -> object: ...
    def collect(self) -> object: ...

def query(
    sql: str,
    warehouse: str,
    snapshot: int | None,
    tag: str | None,
    as_of_millis: int | None,
    memory_limit: int,
    /,
) -> Rows: ...
def draft_contract(
    sources: list[str],
    rows: object | None,
    is_in_memory: bool,
    text: TextFlags,
    name: str,
    output: str,
    /,
) -> tuple[str, str]: ...
def decrypt(values: list[str], /) -> list[str]: ...

# The `table` commands. All but the first return a JSON report.

@final
class TableRef:
    def __init__(self, name: str, warehouse: str, /) -> None: ...

@final
class TableLayout:
    def __init__(
        self, primary_key: list[str], partition_by: list[str], options: dict[str, str], /
    ) -> None: ...

def require_table(table: TableRef, /) -> str: ...
def warehouse_status(warehouse: str, notifies: bool, /) -> str: ...
def list_tables(warehouse: str, /) -> str: ...
def describe_table(table: TableRef, /) -> str: ...
def table_history(table: TableRef, /) -> str: ...
def table_tags(table: TableRef, /) -> str: ...
def outline_table(table: TableRef, /) -> str: ...
def verify_table(table: TableRef, deep: bool, /) -> str: ...
def plan_table(
    table: str,
    warehouse: str,
    relocate: bool,
    snapshot: int | None,
    ref: str | None,
    as_of_millis: int | None,
    filter: str,
    split_size: int,
    with_tasks: bool,
    /,
) -> str: ...
def create_table(
    table: TableRef,
    layout: TableLayout,
    columns: str,
    contract: Document | None,
    asset: str,
    sources: list[str],
    rows: object | None,
    is_in_memory: bool,
    text: TextFlags,
    /,
) -> str: ...
def write_table(
    table: TableRef,
    layout: TableLayout,
    sources: list[str],
    rows: object | None,
    is_in_memory: bool,
    text: TextFlags,
    strategy: str,
    partition: dict[str, str],
    op_column: str,
    run_id: str,
    memory_limit: int,
    allow_empty: bool,
    allow_shrink: bool,
    /,
) -> str: ...
def delete_rows(table: TableRef, where: str, /) -> str: ...
def alter_table(
    table: TableRef,
    set: dict[str, str],
    unset: list[str],
    add: list[str],
    rename: dict[str, str],
    drop: list[str],
    widen: dict[str, str],
    drop_not_null: list[str],
    /,
) -> str: ...
def compact_table(table: TableRef, full: bool, /) -> str: ...
def expire_table(
    table: TableRef, keep: str, older_than: str, orphans: bool, dry_run: bool, /
) -> str: ...
def maintain_tables(
    table: TableRef, all_tables: bool, automatic: bool | None, release: list[str], dry_run: bool, /
) -> str: ...
def purge_table(table: TableRef, where: str, erase_untested: bool, dry_run: bool, /) -> str: ...
def purge_tables(warehouse: str, where: str, erase_untested: bool, dry_run: bool, /) -> str: ...
def mask_table(
    table: TableRef,
    masks: dict[str, str],
    formats: dict[str, str],
    contract: Document | None,
    asset: str,
    dry_run: bool,
    /,
) -> str: ...
def tag_table(table: TableRef, name: str, snapshot: int | None, /) -> str: ...
def untag_table(table: TableRef, name: str, /) -> str: ...
def roll_back_table(table: TableRef, snapshot: int | None, tag: str | None, /) -> str: ...
def publish_table(table: TableRef, options: dict[str, str], /) -> str: ...
def repair_table(table: TableRef, forget_inputs: bool, /) -> str: ...
def drop_table(table: TableRef, confirmed: bool, if_exists: bool, /) -> str: ...
def rename_table(table: TableRef, to: str, /) -> str: ...
def copy_table(
    table: TableRef,
    to: str,
    layout: TableLayout,
    no_primary_key: bool,
    no_partitions: bool,
    order_by: str,
    deduplicate: bool,
    memory_limit: int,
    /,
) -> str: ...

# Iceberg.

@final
class Field:
    """A field at any depth. `type` is a primitive's name, or `struct`, `list` or `map`."""

    def __init__(
        self,
        id: int,
        name: str,
        type: str,
        *,
        required: bool = False,
        fields: Sequence[Field] = (),
        doc: str | None = None,
        initial_default: str | None = None,
        write_default: str | None = None,
    ) -> None: ...
    @property
    def id(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def type(self) -> str: ...
    @property
    def required(self) -> bool: ...
    @property
    def fields(self) -> list[Field]:
        """A struct's fields, a list's element, or a map's key and value."""

    @property
    def doc(self) -> str | None: ...
    @property
    def initial_default(self) -> str | None:
        """As JSON text."""

    @property
    def write_default(self) -> str | None:
        """As JSON text."""

@final
class Schema:
    """An Iceberg table's columns. Immutable."""

    def __init__(
        self,
        columns: Sequence[Field],
        *,
        schema_id: int = 0,
        identifier_field_ids: Sequence[int] = (),
    ) -> None: ...
    @staticmethod
    def from_json(json: str, /) -> Schema: ...
    def to_json(self) -> str: ...
    @property
    def schema_id(self) -> int: ...
    @property
    def columns(self) -> list[Field]: ...
    @property
    def highest_field_id(self) -> int: ...
    @property
    def identifier_field_ids(self) -> list[int]: ...
    @property
    def identifier_field_names(self) -> list[str]: ...
    def find_field(self, key: int | str, *, case_sensitive: bool = True) -> Field | None:
        """By id, full name or short name."""

    def id_to_name(self) -> dict[int, str]: ...
    def select(self, names: Sequence[str], *, case_sensitive: bool = True) -> Schema:
        """The named fields, whole and in schema order. Unknown names are skipped."""

    def project(self, ids: Sequence[int]) -> Schema:
        """These fields. A struct keeps only the fields that are given too."""

    def same_schema(self, other: Schema) -> bool:
        """As `==`, whatever the schema ids."""

    def check_compatibility(self, format_version: int) -> None:
        """Raises `Error` if a type or a default needs a later version."""

@final
class PartitionSpec:
    @staticmethod
    def from_json(json: str, /) -> PartitionSpec: ...
    def to_json(self) -> str: ...
    @property
    def spec_id(self) -> int: ...

@final
class DataFile:
    @property
    def content(self) -> Literal["data", "position-deletes", "equality-deletes"]: ...
    @property
    def file_path(self) -> str: ...
    @property
    def file_format(self) -> Literal["PARQUET", "AVRO", "ORC", "PUFFIN"]: ...
    @property
    def spec_id(self) -> int: ...
    @property
    def record_count(self) -> int: ...
    @property
    def file_size_in_bytes(self) -> int: ...

@final
class FileScanTask:
    """A byte range of one data file, with the delete files that apply to it."""

    @property
    def file(self) -> DataFile: ...
    @property
    def delete_files(self) -> list[DataFile]: ...
    @property
    def start(self) -> int: ...
    @property
    def length(self) -> int: ...

def encode_data_file(
    file: DataFile, *, spec: PartitionSpec, schema: Schema, format_version: int
) -> bytes: ...
def decode_data_file(
    data: bytes, *, spec: PartitionSpec, schema: Schema, format_version: int
) -> DataFile: ...
def encode_task(
    task: FileScanTask, *, spec: PartitionSpec, schema: Schema, format_version: int
) -> bytes: ...
def decode_task(
    data: bytes, *, spec: PartitionSpec, schema: Schema, format_version: int
) -> FileScanTask: ...
def split_task_by_spec(
    task: FileScanTask, specs: Sequence[PartitionSpec], /
) -> list[FileScanTask]: ...
def rejoin_task(groups: Sequence[FileScanTask], /) -> FileScanTask: ...

@final
class IcebergTable:
    @property
    def metadata_path(self) -> str: ...
    @property
    def format_version(self) -> int: ...
    @property
    def schema(self) -> Schema: ...
    @property
    def specs(self) -> list[PartitionSpec]: ...
    @property
    def properties(self) -> dict[str, str]: ...

def open_iceberg(table: str, warehouse: str, relocate: bool, /) -> IcebergTable: ...

@final
class IcebergScan:
    def __init__(
        self,
        table: IcebergTable,
        snapshot: int | None,
        ref: str | None,
        as_of_millis: int | None,
        filter: str | None,
        /,
    ) -> None: ...
    @property
    def schema(self) -> Schema: ...
    @property
    def snapshot_id(self) -> int | None: ...
    def plan(self, split_size: int, /) -> list[FileScanTask]: ...
    def read(self, tasks: Sequence[FileScanTask], projection: Schema, /) -> Rows: ...

# Runs on a cluster. src/support/tasks/cluster.h describes a stage.

class Inbox(Enum):
    EMPTY = 0
    FRAME_PARTITION = 1
    WHOLE_FRAME = 2
    SHUFFLED = 3

@final
class ClusterTask:
    def __init__(self) -> None: ...
    def put(self, tag: int, data: bytes, /) -> None: ...
    def run(self, step: str, common: bytes, task: bytes, cores: int, /) -> bytes: ...
    @property
    def sent_count(self) -> int: ...
    def sent(self, index: int, /) -> tuple[int, int, bytes]: ...

def execute_on_cluster(
    contract: Document,
    request: RunRequest,
    columns: object,
    commit: bool,
    run_stage: Callable[[str, bytes, list[bytes], Inbox, int, int], list[bytes]],
    parallelism: int,
    split_size: int,
    frame_partitions: int | None,
    /,
) -> RunResult: ...
