"""A table that is old enough to have a checkpoint gives the results that its run records would."""

import json
import shutil

import pytest

from tests.support.decoding import traces
from tests.support.landing import OVERWRITE, Shop
from tests.support.project import column
from tests.support.tables import NO_DEADLINE, Table
from tests.support.targets import file_rows

RUNS = 10
ALL = list(range(1, RUNS + 1))
AMOUNTS = (column("id", "integer", primaryKey=True), column("amount", "number"))


def folder(project):
    return Table(project).root / "lakepact/checkpoints"


@pytest.fixture
def shop(tmp_path):
    """Run `n` has loaded `n.csv` as snapshot `n`. The checkpoint lacks the last two."""
    shop = Shop(tmp_path).allow(9)
    for number in ALL:
        shop.drop(f"{number}.csv", f"{number},a,1", *["50,a,10"] * (number == 2))
        shop.load("--option", NO_DEADLINE, "--option", "write-only=true")
    assert any(folder(shop).iterdir())
    return shop


def assert_idle(shop, ids=ALL):
    assert not shop.load().report["committed"]
    assert shop.ids() == ids


def erase_snapshots_after(shop, last):
    """Rolls back as Java Paimon does."""
    table = Table(shop)
    for number in table.snapshots()[last:]:
        (table.root / f"snapshot/snapshot-{number}").unlink()
    (table.root / "snapshot/LATEST").write_text(str(last))
    shutil.rmtree(shop.warehouse / "iceberg/default/t")


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_text(""),
        lambda path: path.write_bytes(path.read_bytes()[:-9]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"/3.csv", b"/x.csv")),
    ],
    ids=["removed", "emptied", "cut off", "altered"],
)
def test_a_lost_checkpoint_is_made_again_even_by_an_idle_run(shop, damage):
    (path,) = folder(shop).glob("taken-*")
    damage(path)
    assert_idle(shop)
    for record in folder(shop).with_name("runs").iterdir():
        record.write_text("")
    assert_idle(shop)


@pytest.mark.parametrize("restored", [3, 9])
def test_a_rollback_makes_files_due_and_undoing_it_does_not(shop, restored):
    shop.table("rollback", "--snapshot", restored)
    assert shop.load().report["rows_read"] == RUNS - restored
    assert_idle(shop)
    shop.table("rollback", "--snapshot", restored)
    shop.table("rollback", "--snapshot", RUNS)
    assert_idle(shop)


@pytest.mark.parametrize("restored", [3, 8, 9])
def test_so_does_a_rollback_that_deletes_snapshots(shop, restored):
    erase_snapshots_after(shop, restored)
    # The next run takes the very file that an erased one did.
    for number in ALL[restored + 1 :]:
        (shop.source / f"{number}.csv").unlink()
    assert shop.load().report["committed"]
    assert_idle(shop, ALL[: restored + 1])


def test_a_replay_and_a_growing_file_after_an_expiry(shop):
    shop.table("expire", "--keep", 1)
    shop.extend("2.csv", "11,a,1\n").load()
    shop.table("expire", "--keep", 1)
    shop.allow(10).replay()
    assert_idle(shop, [*ALL, 11, 50])
    assert not shop.replay().report["committed"]


def test_an_append_leaves_out_what_was_taken_since_the_last_overwrite(shop):
    assert shop.run().report["already_committed"]
    shop.give("99,a,1").run(*OVERWRITE, "--allow-shrink")
    shop.source = shop.folder / "in/1.csv"
    assert shop.run().report["committed"]
    assert shop.ids() == [1, 99]


def test_the_owner_outlasts_every_snapshot_of_its_runs(shop):
    shop.table("compact", "--full")
    shop.table("expire", "--keep", 1)
    shop.contract.write_text(shop.contract.read_text().replace("id: test", "id: other"))
    assert 'belongs to the contract "test"' in shop.load(check=1).stderr


def test_a_purge_takes_a_name_out_of_the_checkpoint(tmp_path):
    shop = Shop(tmp_path).define(column("id", "integer"), column("email"))
    shop.put("ann@example.com.csv", "id,email\n0,ann@example.com\n").run()
    (shop.source / "ann@example.com.csv").unlink()
    for number in ALL:
        shop.put(f"{number}.csv", f"id,email\n{number},x\n").run()
    assert any("checkpoints" in str(place) for _, place, _ in traces(shop.warehouse, "ann@"))
    shop.table("purge", "--where", "email = 'ann@example.com'")
    assert traces(shop.warehouse, "ann@") == []
    report = shop.put("11.csv", "id,email\n11,x\n").run().report
    assert report["rows_read"] == 1
    assert traces(shop.warehouse, "ann@") == []


def test_deleting_a_target_of_files_forgets_its_checkpoint(tmp_path):
    shop = Shop(tmp_path).allow(9)
    for number in ALL:
        shop.drop(f"{number}.csv", f"{number},a,1").run("--target-format", "csv")
    assert shop.run("--target-format", "csv").report["already_committed"]
    shutil.rmtree(shop.warehouse / "default/t")
    report = shop.run("--target-format", "csv").report
    assert file_rows(report, "id") == [(number,) for number in ALL]


def write(project, line, *flags, **options):
    source = project.file("data.csv", f"id;amount\n{line}\n").source
    return Table(project)("write", "--source", source, *flags, **options)


@pytest.mark.parametrize("by_run", [True, False])
def test_the_decimal_mark_outlasts_other_commits_and_an_expiry(project, by_run):
    project.define(*AMOUNTS).csv("id;amount", *(f"{each};1" for each in range(20)))
    project.run("--strategy", "merge", "--option", NO_DEADLINE)
    if by_run:
        project.csv("id;amount", "50;1,5").run("--strategy", "merge")
    else:
        write(project, "50;1,5")
    for number in range(17):
        Table(project)("delete", "--where", f"id = {number}")
    assert "ambiguous-numbers" in write(project, "51;1.250", check=1).stderr
    Table(project)("expire", "--keep", 1)
    shutil.rmtree(folder(project))
    assert "ambiguous-numbers" in write(project, "51;1.250", check=1).stderr


def test_a_rollback_undoes_what_a_run_showed_of_the_mark(project):
    project.define(*AMOUNTS).csv("id;amount", "1;1").run("--strategy", "merge")
    write(project, "2;1,5")
    Table(project)("rollback", "--snapshot", 1)
    write(project, "3;1.250")


def test_a_mark_that_an_earlier_version_kept_only_in_a_snapshot_is_found(project):
    project.define(*AMOUNTS).csv("id;amount", "1;1").run("--strategy", "merge")
    write(project, "2;1,5")
    for path in folder(project).with_name("runs").iterdir():
        if json.loads(path.read_text())["runId"].startswith("unnamed-"):
            path.unlink()
    assert "ambiguous-numbers" in write(project, "3;1.250", check=1).stderr
