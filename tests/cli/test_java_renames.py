"""Java Paimon's commit on S3, a look and then a copy, racing ours. Both sides are stand-ins."""

import json
import threading
import time
import uuid

import pytest

from tests.support.cli import lakepact
from tests.support.project import column
from tests.support.stores import S3, key_of, query_of, refusal, select, serving

WAREHOUSE = "s3://b/lake"
ROOT = "lake/default.db/t"
THEIRS = 100


class JavaCommit:
    """A commit of one row on top of the table as it is now. Its data and manifests are in place."""

    def __init__(self, lake, row=THEIRS, delay=0):
        self.s3 = lake.s3
        with self.s3.lock:
            copy = S3(self.s3.objects)
        source = lake.project.folder / "theirs.csv"
        source.write_text(f"id\n{row}\n")
        with serving(copy) as env:
            number = lake.table("write", "--source", source, env=env).report["snapshot_id"]
        for key, content in copy.objects.items():
            if key.startswith((f"{ROOT}/bucket-", f"{ROOT}/manifest/", f"{ROOT}/index/")):
                self.s3.put(key, content)
        self.key = f"{ROOT}/snapshot/snapshot-{number}"
        self.temporary = f"{ROOT}/snapshot/.snapshot-{number}.{uuid.uuid4()}.tmp"
        snapshot = json.loads(copy.objects[self.key])
        snapshot |= {"commitUser": str(uuid.uuid4()), "properties": {}}
        snapshot["timeMillis"] += delay * 1000
        self.content = json.dumps(snapshot).encode()

    def begin(self, age=0):
        """Up to the look, which finds the name free."""
        assert self.key not in self.s3.objects
        self.s3.put(self.temporary, self.content, age)

    def finish(self):
        with self.s3.lock:
            self.s3.put(self.key, self.content)
            self.s3.objects.pop(self.temporary, None)


class Lake:
    def __init__(self, project):
        self.project = project
        self.s3 = S3()
        self.after = lambda request: None
        self.denies = lambda request: False
        self.env = None

    def __call__(self, request):
        if self.denies(request):
            return refusal(403, "AccessDenied")
        reply = self.s3(request)
        self.after(request)
        return reply

    def once(self, matches, action):
        """Does `action` between the next such request and its reply."""

        def after(request):
            if matches(request):
                self.after = lambda request: None
                action()

        self.after = after

    def run(self, *ids, flags=(), **options):
        self.project.file(f"in/{ids[0]}.csv", "".join(f"{each}\n" for each in ["id", *ids]))
        return self.project.run(*flags, env=self.env, **options)

    def table(self, command, *flags, env=None, **options):
        where = ["--warehouse", WAREHOUSE, "--format", "json"]
        return lakepact("table", command, "t", *flags, *where, env=env or self.env, **options)

    def rows(self):
        rows = select(WAREHOUSE, "FROM t ORDER BY 1", self.env)
        view = f"FROM iceberg('{WAREHOUSE}/iceberg/default/t') ORDER BY 1"
        assert select(WAREHOUSE, view, self.env) == rows
        return rows

    def count_quarantined(self):
        return select(WAREHOUSE, "SELECT count(*) FROM t_quarantine", self.env)[0]


@pytest.fixture
def lake(project):
    project.define(column("id", "integer")).warehouse = WAREHOUSE
    lake = Lake(project)
    with serving(lake) as lake.env:
        lake.run(1)
        yield lake


def creates(java):
    return lambda request: request.method == "PUT" and key_of(request) == java.key


def looks_for(java):
    return lambda request: (
        java.temporary.startswith(query_of(request).get("prefix") or "?")
        and (".snapshot-" in request.target)
    )


@pytest.mark.parametrize("moment", [creates, looks_for], ids=["at-once", "while-we-wait"])
def test_a_commit_that_is_overwritten_is_made_again(lake, moment):
    java = JavaCommit(lake)
    java.begin()
    lake.once(moment(java), java.finish)
    assert lake.run(2, flags=["--run-id", "r"]).report["snapshot_id"] == 3
    assert lake.rows() == [1, 2, THEIRS]
    assert lake.run(2, flags=["--run-id", "r"]).report["already_committed"]
    lake.table("verify", "--deep")


def test_nothing_is_built_on_a_snapshot_that_is_about_to_be_overwritten(lake):
    java = JavaCommit(lake)
    java.begin()
    ours_exists, both_wait = threading.Event(), threading.Event()
    first = threading.Thread(target=lambda: lake.run(2))

    def hold_first():
        ours_exists.set()
        both_wait.wait(60)

    lake.once(creates(java), hold_first)
    first.start()
    assert ours_exists.wait(60)
    lake.once(looks_for(java), lambda: (java.finish(), both_wait.set()))
    lake.run(3)
    first.join()
    assert lake.rows() == [1, 2, 3, THEIRS]
    lake.table("verify", "--deep")


def test_a_second_java_writer_builds_on_the_overwritten_snapshot(lake):
    java = JavaCommit(lake)
    java.begin()
    lake.once(creates(java), lambda: (build_on_ours(), java.finish()))

    def build_on_ours():
        del lake.s3.objects[java.temporary]
        JavaCommit(lake, row=200).finish()

    assert "do not repeat" in lake.run(2, check=2).stderr
    assert select(WAREHOUSE, "FROM t ORDER BY 1", lake.env) == [1, 2, 200]


def test_the_file_of_a_dead_writer_is_not_waited_for(lake):
    java = JavaCommit(lake)
    java.begin(age=60)
    began = time.monotonic()
    lake.run(2)
    assert time.monotonic() - began < 25
    assert java.temporary not in lake.s3.objects, "a writer that only stalled could still copy it"
    assert lake.rows() == [1, 2]


@pytest.mark.parametrize("flags", [[], ["--run-id", "r"]])
def test_a_run_that_is_overwritten_later_stops_others_until_it_is_repeated(lake, flags):
    java = JavaCommit(lake)
    run_id = lake.run(2, "bad", 4, flags=flags).report["run_id"]
    java.finish()
    for done in (lake.run(3, "worse", 5, check=2), lake.table("verify", "--deep", check=1)):
        assert "has overwritten snapshot 2" in done.stdout + done.stderr
        assert run_id in done.stdout + done.stderr
    again = lake.run(2, "bad", 4, flags=flags).report
    assert again["committed"]
    assert "commit-overwritten" in [each["code"] for each in again["diagnostics"]]
    lake.run(3)
    assert lake.rows() == [1, 2, 3, 4, THEIRS]
    assert lake.count_quarantined() == 1
    lake.table("verify", "--deep")


def test_an_incremental_load_takes_the_lost_files_again(lake):
    def load():
        lake.project.source = lake.project.folder / "in"
        return lake.project.run("--load-mode", "incremental", env=lake.env).report

    java = JavaCommit(lake)
    lake.project.file("in/2.csv", "id\n2\nbad\n4\n")
    load()
    java.finish()
    assert load()["committed"]
    assert not load()["committed"]
    assert lake.rows() == [1, 2, 4, THEIRS]
    assert lake.count_quarantined() == 1


def test_only_a_commit_of_the_same_input_makes_up_for_a_loss(lake):
    java = JavaCommit(lake)
    lake.run(2)
    java.finish()
    assert "commit-overwritten" in lake.run(2, 9, check=2).stderr
    assert "commit-overwritten" in lake.table("expire", "--keep", "1", check=2).stderr
    lake.denies = lambda request: request.method == "PUT" and "/snapshot-" in request.target
    lake.run(2, check=2)
    lake.denies = lambda request: False
    assert "commit-overwritten" in lake.run(3, check=2).stderr
    lake.run(2)
    assert lake.rows() == [1, 2, THEIRS]


def test_the_look_for_a_loss_does_not_grow_with_the_history(project):
    """A write reads the snapshots since the last checkpoint, which is stored every 8 commits."""
    lake, counts = Lake(project), []
    with serving(lake) as lake.env:
        layout = ["--primary-key", "id", "--option", "write-only=true"]
        lake.table("create", "--columns", "id INT NOT NULL", *layout)
        for row in range(25):
            requests = []
            lake.after = requests.append
            lake.table("write", "--source", project.csv("id", str(row)).source)
            counts.append(len({key_of(each) for each in requests if "/snapshot-" in key_of(each)}))
    assert max(counts[-8:]) == max(counts[-16:-8]) > 0


def test_a_lost_run_can_be_given_up(lake):
    java = JavaCommit(lake)
    lake.run(2)
    java.finish()
    source = lake.project.csv("id", "3").source
    assert "commit-overwritten" in lake.table("write", "--source", source, check=2).stderr
    assert "--forget-inputs" in lake.table("repair", check=1).stdout
    lake.table("repair", "--forget-inputs")
    lake.run(3)
    assert lake.rows() == [1, 3, THEIRS]


def receipts(lake):
    return [key for key in lake.s3.objects if "/lakepact/receipts/" in key]


def test_a_lost_delete_stops_all_commits_until_it_is_given_up(lake):
    java = JavaCommit(lake)
    lake.table("delete", "--where", "id = 1")
    java.finish()
    for done in (
        lake.run(3, "bad", check=2),
        lake.table("delete", "--where", "id = 1", check=2),
        lake.table("expire", "--keep", "1", check=2),
        lake.table("verify", "--deep", check=1),
        lake.table("repair", check=1),
    ):
        assert "has overwritten snapshot 2" in done.stdout + done.stderr
    lake.table("repair", "--forget-inputs")
    lake.table("delete", "--where", "id = 1")
    assert lake.rows() == [THEIRS]
    lake.table("verify", "--deep")


def test_a_lost_merge_without_a_run_id_is_noticed(project):
    lake = Lake(project)
    with serving(lake) as lake.env:
        lake.table("create", "--columns", "id INT NOT NULL", "--primary-key", "id")
        lake.table("write", "--source", project.csv("id", "1").source)
        java = JavaCommit(lake)
        source = project.csv("id", "2").source
        lake.table("write", "--source", source)
        assert len(receipts(lake)) == 1
        java.finish()
        assert "commit-overwritten" in lake.table("write", "--source", source, check=2).stderr


@pytest.mark.parametrize("by_java", [False, True])
def test_a_delete_that_was_built_on_is_no_loss(lake, by_java):
    java = JavaCommit(lake)
    lake.table("delete", "--where", "id = 1")
    if by_java:
        JavaCommit(lake, row=3).finish()
    else:
        lake.run(3)
    java.finish()
    lake.run(4)
    assert select(WAREHOUSE, "FROM t ORDER BY 1", lake.env) == [3, 4]
    assert receipts(lake) == []


def test_a_rollback_by_java_past_a_delete_is_no_loss(lake):
    java = JavaCommit(lake, delay=3600)
    lake.table("delete", "--where", "id = 1")
    java.finish()
    lake.run(3)
    assert lake.rows() == [1, 3, THEIRS]


def test_a_run_that_was_built_on_is_not_repeated(lake):
    java = JavaCommit(lake)
    lake.run(2, flags=["--run-id", "r"])
    lake.run(3)
    java.finish()
    assert lake.run(2, flags=["--run-id", "r"]).report["already_committed"]
    assert not lake.run(2).report["committed"]
    assert select(WAREHOUSE, "FROM t ORDER BY 1", lake.env) == [1, 2, 3]


def test_a_later_rollback_by_java_is_no_loss(lake):
    java = JavaCommit(lake, delay=3600)
    lake.run(2)
    java.finish()
    lake.run(3)
    assert lake.rows() == [1, 3, THEIRS]


def test_a_schema_that_is_overwritten_takes_no_rows(project):
    """Java creates a table of the same name, with another column."""
    project.define(column("id", "integer")).warehouse = WAREHOUSE
    lake, key = Lake(project), f"{ROOT}/schema/schema-0"

    def overwrite():
        lake.s3.put(key, lake.s3.objects[key].replace(b'"name": "id"', b'"name": "other"'))

    lake.once(lambda request: request.method == "PUT" and key_of(request) == key, overwrite)
    with serving(lake) as lake.env:
        assert "another writer created" in lake.run(1, check=2).stderr
    assert not any("/snapshot-" in each for each in lake.s3.objects)
