"""What an executor does for one task of a run."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from lakepact import _native

Piece: TypeAlias = tuple[int, bytes]
"""A tag and its bytes."""


def require_version(version: str) -> None:
    if version != _native.VERSION:
        raise RuntimeError(
            f"the driver has lakepact {version}, but an executor has {_native.VERSION}"
        )


@dataclass(frozen=True)
class Work:
    """What the tasks of a stage share."""

    step: str
    common: bytes
    result_address: int
    cores: int
    version: str = _native.VERSION

    def run(self, index: int, task: bytes, inbox: Iterable[Piece]) -> Iterator[tuple[int, Piece]]:
        """The pieces that the task sends, by address. The last is its result, under its index."""
        require_version(self.version)
        native = _native.ClusterTask()
        for tag, data in inbox:
            native.put(tag, data)
        result = native.run(self.step, self.common, task, self.cores)
        for number in range(native.sent_count):
            address, tag, data = native.sent(number)
            yield address, (tag, data)
        yield self.result_address, (index, result)
