"""`check` and `run` on Spark."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

from lakepact import _native
from lakepact._arguments import StrPath, refuse_unknown
from lakepact._contract import ContractLike, document_of
from lakepact._report import Report
from lakepact._runs import CheckOptions, RunOptions, document_for_run, new_request
from lakepact.spark import _frames
from lakepact.spark._session import context_of, split_bytes
from lakepact.spark._stages import Stages

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

Source: TypeAlias = "DataFrame | StrPath | Sequence[StrPath]"


def check(
    spark: "SparkSession",
    contract: ContractLike,
    source: "Source | None" = None,
    *,
    split_size: int | str | None = None,
    **options: Unpack[CheckOptions],
) -> Report:
    """As `lakepact.check`. A task reads about `split_size` bytes, within `memory_limit`."""
    refuse_unknown(options, CheckOptions)
    return _execute(spark, contract, source, split_size, options, commit=False)


def run(
    spark: "SparkSession",
    contract: ContractLike,
    source: "Source | None" = None,
    *,
    split_size: int | str | None = None,
    **options: Unpack[RunOptions],
) -> Report:
    """As `lakepact.run`. A task reads about `split_size` bytes, within `memory_limit`."""
    return _execute(spark, contract, source, split_size, options, commit=True)


def _execute(
    spark: "SparkSession",
    contract: ContractLike,
    source: Any,
    split_size: int | str | None,
    options: Mapping[str, Any],
    *,
    commit: bool,
) -> Report:
    from pyspark.sql import DataFrame

    context = context_of(spark)
    is_frame = isinstance(source, DataFrame)
    if not is_frame and hasattr(source, "__arrow_c_stream__"):
        raise TypeError(f"source takes paths or a Spark DataFrame, not {type(source).__name__}")
    request = new_request(None if is_frame else source, options)
    document = document_for_run(contract) if commit else document_of(contract)
    size = split_bytes(split_size)
    frame = _frames.to_pieces(source) if is_frame else None
    stages = Stages(context, frame)
    result = _native.execute_on_cluster(
        document,
        request,
        _frames.columns_of(source.columns) if is_frame else None,
        commit,
        stages.run,
        stages.slots,
        size,
        None if frame is None else frame.getNumPartitions(),
    )
    return Report._from_native(result)
