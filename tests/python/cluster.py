"""A cluster without a JVM, and runs on it that must equal local ones."""

import json
import re
from collections import defaultdict
from difflib import unified_diff
from functools import partial
from itertools import batched

import lakepact
from lakepact import _native
from lakepact._contract import document_of
from lakepact._runs import new_request
from lakepact.spark._frames import columns_of, to_ipc
from lakepact.spark._tasks import Work

from tests.support.project import iceberg_rows

SPLIT_SIZE = 32 << 10


class Cluster:
    """Runs the tasks of each stage in this process: last to first, and the first one twice.

    `frame` is None, or the partitions of a DataFrame as Arrow batches.
    """

    def __init__(self, frame=None):
        self.steps = []
        # By step, what to call once after it.
        self.after = {}
        self._batches = frame
        self._frame = [[(i, data) for data in to_ipc(rows)] for i, rows in enumerate(frame or [])]
        self._shuffled = {}
        self._shuffle = None

    def tasks(self, step):
        return sum(count for name, count in self.steps if name == step)

    def execute(self, contract, source, *, commit=True, **options):
        frame = self._batches
        result = _native.execute_on_cluster(
            document_of(contract),
            new_request(None if frame else source, options),
            columns_of(frame[0].schema.names) if frame else None,
            commit,
            self._run,
            2,
            SPLIT_SIZE,
            len(frame) if frame else None,
        )
        return lakepact.Report._from_native(result)

    def lose_shuffle(self, address):
        """The pieces at this address come from new attempts, as after the loss of an executor."""
        self._shuffled[address] = self._shuffle()[1][address]

    def _run(self, step, common, tasks, inbox, first, addresses):
        self.steps.append((step, len(tasks)))
        work = Work(step, common, addresses, cores=2)
        attempt = partial(self._attempt, work, tasks, inbox, first)
        results, sent = attempt()
        if addresses:
            self._shuffled, self._shuffle = sent, attempt
        self.after.pop(step, lambda: None)()
        return results

    def _attempt(self, work, tasks, inbox, first):
        list(work.run(0, tasks[0], self._inbox(inbox, first)))
        sent = defaultdict(list)
        for index in reversed(range(len(tasks))):
            for address, piece in work.run(index, tasks[index], self._inbox(inbox, first + index)):
                sent[address].append(piece)
        return [result for _, result in sorted(sent.pop(work.result_address))], sent

    def _inbox(self, inbox, address):
        match inbox:
            case _native.Inbox.FRAME_PARTITION:
                return self._frame[address]
            case _native.Inbox.WHOLE_FRAME:
                return [piece for partition in self._frame for piece in partition]
            case _native.Inbox.SHUFFLED:
                return self._shuffled[address]
        return []


def table_rows(metadata):
    rows = iceberg_rows(metadata) if metadata else []
    return sorted(json.dumps(row, default=str) for row in rows)


def comparable(report, warehouse):
    # More tasks make more files, which may bring a compaction and so another version.
    keys = report.to_dict() | {"snapshot_id": None, "bytes_written": None}
    keys |= {"started_at": None, "duration_ms": None}
    # Only the first few malformed records are named, and threads come upon them in any order.
    named = (each for each in keys["diagnostics"] if each["code"] != "malformed-record")
    keys["diagnostics"] = sorted(named, key=str)
    text = json.dumps(keys, indent=1)
    return re.sub(r"v\d+\.metadata\.json", "", text).replace(f"/{warehouse}/", "/").splitlines()


class Twins:
    """Gives each of a project's runs to a cluster and to this process, in two warehouses."""

    def __init__(self, project):
        self.project = project
        self.cluster = None
        self._count = 0

    def compare(self, source=None, cluster=None, **options):
        """Returns the cluster's report as a dict. By default, the source is the project's file in
        three parts, since a small file is never cut."""
        self._count += 1
        self.cluster = cluster or Cluster()
        arguments = (self.project.contract, source or self._in_parts())
        options["run_id"] = f"run-{self._count}"
        expected = lakepact.run(*arguments, warehouse="on-threads", **options)
        found = self.cluster.execute(*arguments, warehouse="on-cluster", **options)
        lines = comparable(expected, "on-threads"), comparable(found, "on-cluster")
        assert lines[0] == lines[1], "\n".join(unified_diff(*lines))
        found, expected = found.to_dict(), expected.to_dict()
        for view in ("iceberg_metadata", "quarantine_iceberg_metadata"):
            assert table_rows(found[view]) == table_rows(expected[view])
        assert not list(self.project.folder.glob("on-cluster/*/*/lakepact/pending/*"))
        return found

    def _in_parts(self):
        whole = self.project.source
        lines = whole.read_text().splitlines(keepends=True)
        header = [lines.pop(0)] if whole.suffix == ".csv" else []
        folder = self.project.folder / f"parts-{self._count}"
        folder.mkdir()
        for number, part in enumerate(batched(lines, len(lines) // 3 + 1)):
            (folder / f"{number}{whole.suffix}").write_text("".join([*header, *part]))
        return folder
