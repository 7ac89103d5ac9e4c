"""A table meets its contract: unique values are compared with the rows that it holds."""

import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.cli import lakepact
from tests.support.project import column, errors_by_row, rule
from tests.support.queries import rows
from tests.support.targets import file_rows, native

ID = column("id", "integer", unique=True)
KEY = column("id", "integer", primaryKey=True)
EMAIL = column("email", unique=True)
SECRETS = os.environ | {
    "LAKEPACT_PII_SALT": "a-salt-for-tests-0123456789-abcdefgh",
    "LAKEPACT_PII_KEY": "a-key-for-tests-0123456789-abcdefghij",
}


def stored(project, columns="*", table="t"):
    found = rows(project.warehouse, f"SELECT {columns} FROM {table} ORDER BY ALL")
    return [tuple(row.values()) for row in found]


def deliver(project, name, *lines):
    """Puts a file into the folder that incremental runs read, long enough ago to be whole."""
    project.file(f"in/{name}", "".join(line + "\n" for line in lines))
    moment = 1_700_000_000 + len(list(project.source.parent.iterdir()))
    os.utime(project.source, (moment, moment))
    project.source = project.source.parent
    return project


@pytest.mark.parametrize(
    ("logical_type", "old", "same", "new"),
    [
        ("integer", "2", "02", "3"),
        ("string", "b" * 40, "b" * 40, "b" * 39 + "c"),
        ("date", "2024-01-02", "2024-01-02", "2024-01-03"),
        ("timestamp", "2024-01-02T10:00:00Z", "2024-01-02T11:00:00+01:00", "2024-01-02T10:00:01Z"),
        ("number", "1.5", "1.50", "2.5"),
    ],
)
def test_a_stored_value_is_quarantined(project, logical_type, old, same, new):
    project.define(column("v", logical_type, unique=True), column("n", "integer"))
    first = project.csv("v,n", f"{old},1", ",2").run().report
    assert "v.unique.stored" not in [each["name"] for each in first["rules"]]
    report = project.csv("v,n", f"{same},3", f"{new},4", ",5").run().report
    assert errors_by_row(report) == {1: ["v.unique.stored"]}
    assert stored(project, "n") == [(1,), (2,), (4,), (5,)]


def test_a_primary_key_of_several_columns(project):
    native(project, {"a": "long", "b": "string"}, primary_key=["a", "b"])
    project.csv("a,b", "1,x", "2,y").run()
    report = project.csv("a,b", "1,y", "2,y", "2,x").run().report
    assert errors_by_row(report) == {2: ["t.primaryKey.stored"]}


def test_a_repeated_primary_key_blocks_in_a_lakelogic_contract(project):
    native(project, {"id": "long"}, primary_key=["id"]).csv("id", "1", "1", "2")
    assert rule(project.check(check=1).report, "t.primaryKey")["status"] == "failed"
    assert not project.run(check=1).report["committed"]


def test_a_rule_that_only_warns_keeps_the_row(project):
    native(project, {"id": "long"}, quality={"dataset_rules": [{"unique": "id"}]})
    project.csv("id", "1").run()
    report = project.csv("id", "2", "1").run().report
    assert rule(report, "id_unique.stored")["status"] == "warned"
    assert stored(project) == [(1,), (1,), (2,)]


def test_a_nested_value(project):
    project.define(column("card", "object", properties=[column("no", "integer", unique=True)]))
    project.jsonl({"card": {"no": 1}}).run()
    report = project.jsonl({"card": {"no": 2}}, {"card": {"no": 1}}).run().report
    assert errors_by_row(report) == {2: ["card.no.unique.stored"]}


def test_a_renamed_and_widened_column(project):
    project.define(column("a", "integer", id="k", physicalType="INT", unique=True))
    project.csv("a", "1").run()
    project.define(column("b", "integer", id="k", physicalType="BIGINT", unique=True))
    assert errors_by_row(project.csv("b", "1", "2").run().report) == {1: ["b.unique.stored"]}


@pytest.mark.parametrize("count", [3, 3000])
def test_files_outside_the_bounds_are_not_read(project, count):
    project.define(ID).parquet(id=list(range(100))).run()
    for path in project.warehouse.glob("default.db/t/bucket-0/*.parquet"):
        path.write_bytes(bytes(path.stat().st_size))
    assert project.parquet(id=list(range(100, 100 + count))).run().report["rows_accepted"] == count


def test_scattered_keys_beyond_the_memory_limit(project):
    keys = random.Random(1).sample(range(1 << 40), 1_000_000)
    project.define(ID).parquet(id=keys[:500_003]).run()
    report = project.parquet(id=keys[500_000:]).run("--memory-limit", "64MiB").report
    assert sorted(errors_by_row(report)) == [1, 2, 3]


@pytest.mark.parametrize("mask", ["hash", "encrypt"])
def test_masked_values_are_compared(project, mask):
    flags = ("--mask", f"email={mask}")
    project.define(EMAIL).csv("email", "a@x.org").run(*flags, env=SECRETS)
    report = project.csv("email", "b@x.org", "a@x.org").run(*flags, env=SECRETS).report
    assert errors_by_row(report) == {2: ["email.unique.stored"]}


def test_redacted_values_repeat_nothing(project):
    project.define(EMAIL).csv("email", "a@x.org").run("--mask", "email=redact")
    assert project.csv("email", "b@x.org").run("--mask", "email=redact").report["rows_accepted"]


@pytest.mark.parametrize("target_format", ["parquet", "csv"])
def test_a_target_of_files(project, target_format):
    project.define(ID, column("day", partitioned=True))
    project.csv("id,day", "1,a", "2,b").run("--target-format", target_format)
    report = project.csv("id,day", "2,c", "3,c").run("--target-format", target_format).report
    assert report["rows_quarantined"] == 1
    assert file_rows(report, "id") == [(1,), (2,), (3,)]


def test_a_repeated_run_id_does_not_meet_its_own_rows(project):
    project.define(ID).csv("id", "1", "2").run("--run-id", "once")
    again = project.run("--run-id", "once").report
    assert again["already_committed"]
    assert again["rows_quarantined"] == 0


def test_the_check_of_stored_rows_can_be_skipped(project):
    project.define(ID).csv("id", "1").run("--skip-rule", "id.unique.stored")
    project.csv("id", "2", "1").run("--skip-rule", "id.unique.stored")
    assert stored(project) == [(1,), (1,), (2,)]


def test_racing_appends_store_a_key_once(project):
    project.define(ID).csv("id", "0").run()
    commands = [
        project.file(f"racer{n}.csv", f"id\n1\n{10 + n}\n").arguments("run") for n in range(4)
    ]
    with ThreadPoolExecutor(len(commands)) as pool:
        results = list(pool.map(lambda command: lakepact(*command, check=False), commands))
    for command, result in zip(commands, results, strict=True):
        if result.returncode:
            assert "error[conflict]" in result.stderr
            lakepact(*command)
    assert stored(project) == [(0,), (1,), (10,), (11,), (12,), (13,)]


def test_files_of_one_run_count_one_by_one(project):
    project.define(ID, EMAIL, column("n", "integer"))
    deliver(project, "1.csv", "id,email,n", "1,a,1", "2,b,bad")
    deliver(project, "2.csv", "id,email,n", "1,c,2", "2,d,3")
    deliver(project, "3.csv", "id,email,n", "3,c,4", "4,d,5", "5,b,6")
    assert project.run("--load-mode", "incremental").report["rows_quarantined"] == 3
    assert stored(project, "n") == [(1,), (3,), (4,), (6,)]


def test_keys_are_compared_after_the_transformations(project):
    steps = [{"derive": {"field": "id", "sql": "n % 10"}}]
    native(project, {"n": "long", "id": "long"}, primary_key=["id"], transformations=steps)
    deliver(project, "1.csv", "n", "1").run("--load-mode", "incremental")
    deliver(project, "2.csv", "n", "11", "2")
    deliver(project, "3.csv", "n", "12", "3").run("--load-mode", "incremental")
    assert stored(project, "n") == [(1,), (2,), (3,)]


def test_a_repeat_within_one_file_still_blocks(project):
    deliver(project.define(ID), "1.csv", "id", "1", "1")
    report = deliver(project, "2.csv", "id", "2").run("--load-mode", "incremental", check=1).report
    assert rule(report, "id.unique")["status"] == "failed"


def test_a_replay_takes_the_first_of_a_key(project):
    amount = column("n", "integer", options={"maximum": 5})
    project.define(ID, amount)
    project.file("1.csv", "id,n\n1,7\n2,1\n3,7\n").run()
    project.file("2.csv", "id,n\n1,8\n3,2\n").run()
    project.define(ID, column("n", "integer"))
    lakepact("run", "--contract", project.contract, "--warehouse", project.warehouse, "--replay")
    assert stored(project) == [(1, 7), (2, 1), (3, 2)]


def test_an_overwrite_meets_only_the_partitions_that_stay(project):
    project.define(ID, column("day", partitioned=True)).csv("id,day", "1,a", "2,b").run()
    project.csv("id,day", "1,b", "2,b", "3,b")
    report = project.run("--strategy", "overwrite", "--max-quarantined", "50").report
    assert errors_by_row(report) == {1: ["id.unique.stored"]}
    assert stored(project) == [(1, "a"), (2, "b"), (3, "b")]


@pytest.fixture
def people(project):
    project.define(KEY, EMAIL, column("n", "integer")).csv("id,email,n", "1,a,0", "2,b,0").run()
    return project


def test_a_merge_cannot_take_the_value_of_another_key(people):
    report = people.csv("id,email,n", "1,a,1", "3,b,1").run().report
    assert errors_by_row(report) == {2: ["email.unique.stored"]}
    assert stored(people) == [(1, "a", 1), (2, "b", 0)]


def test_a_merge_may_swap_values(people):
    people.csv("id,email,n", "1,b,1", "2,a,1").run()
    assert stored(people) == [(1, "b", 1), (2, "a", 1)]


def test_a_rejected_change_frees_no_value(people):
    people.csv("id,email,n", "1,x,bad", "2,a,1", "3,b,1", "4,d,1").run()
    assert stored(people) == [(1, "a", 0), (2, "b", 0), (4, "d", 1)]


def test_a_file_without_the_column_frees_no_value(people):
    deliver(people, "1.csv", "id,n", "1,5")
    deliver(people, "2.csv", "id,email,n", "2,b,1", "3,a,1").run("--load-mode", "incremental")
    assert stored(people) == [(1, "a", 5), (2, "b", 1)]


def test_versions_of_a_key_may_share_a_value_and_a_delete_frees_it(people):
    people.csv("id,email,n,op", "1,a,1,U", "1,a,2,U", "2,b,0,D", "3,b,1,I", "4,a,1,I")
    assert errors_by_row(people.run("--op-column", "op").report) == {5: ["email.unique"]}
    assert stored(people) == [(1, "a", 2), (3, "b", 1)]
