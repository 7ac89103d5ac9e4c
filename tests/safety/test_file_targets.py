"""A Parquet or CSV target whose last step fails."""

import pytest

from tests.safety.launcher import Fault

CONTRACT = """
version: 1.0.0
info: {table_name: t}
model: {fields: [{name: id, type: long}]}
materialization: {target_path: lake/out/TARGET}
"""


def run(launcher, target, run_id):
    (launcher.folder / "contract.yaml").write_text(CONTRACT.replace("TARGET", target))
    (launcher.folder / "data.csv").write_text(f"id\n{run_id}\n")
    flags = ["--source", "data.csv", "--run-id", run_id]
    return ["run", "--contract", "contract.yaml", *flags, "--format", "json"]


@pytest.mark.parametrize("target", ["t.csv", "t.parquet"])
def test_a_failed_sync_of_the_parent_folder_is_commit_unknown(launcher, target):
    launcher(*run(launcher, target, "1"))
    path = launcher.folder / "lake/out" / target
    before = path.read_bytes()
    command = run(launcher, target, "2")
    result = launcher.start(command, Fault("before", "sync", "lake", 1)).wait()
    assert result.returncode == 2
    assert "commit-unknown" in result.stderr
    after = path.read_bytes()
    assert after != before
    assert launcher(*command).report["already_committed"]
    assert path.read_bytes() == after
