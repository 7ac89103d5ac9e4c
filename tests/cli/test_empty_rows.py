"""A line of only separators may be a spreadsheet's empty row or a database's row of nulls."""

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.project import accepted, column, errors_by_row

ID = column("id", "integer")
QTY = column("qty", "integer")
SMALL_QTY = column("qty", "integer", options={"maximum": 5})
LINES = ["id,qty", "1,1", ",", "", "2,7"]


def ids(result):
    return [row["id"] for row in accepted(result.report)]


def counts(result):
    return result.report["rows_accepted"], result.report["rows_quarantined"]


def replay(project, *flags):
    target = ("--contract", project.contract, "--warehouse", project.warehouse)
    return lakepact("run", *target, "--replay", "--format", "json", *flags)


def test_it_is_quarantined_until_a_flag_says_which(project):
    result = project.define(ID, QTY).csv(*LINES).run()
    assert (ids(result), errors_by_row(result.report)) == ([1, 2], {2: ["t.wellFormed"]})
    assert "--skip-empty-rows or --keep-empty-rows" in result.stderr
    assert counts(project.check("--skip-empty-rows")) == (2, 0)
    assert counts(project.check("--keep-empty-rows")) == (3, 0)
    assert "only one of" in project.check("--keep-empty-rows", "--skip-empty-rows", check=2).stderr


@pytest.mark.parametrize(("skip", "rows"), [(True, 2), (False, 3)])
def test_a_contract_can_say_which(project, skip, rows):
    custom = [{"property": "lakepact", "value": {"dialect": {"skipBlankRows": skip}}}]
    project.define(ID, QTY, customProperties=custom).csv(*LINES)
    assert counts(project.check()) == (rows, 0)


@pytest.mark.parametrize(("more", "right"), [({}, (2, 1)), ({"skipBlankRows": True}, (2, 0))])
def test_other_reader_options_do_not_settle_it(project, more, right):
    fields = [{"name": name, "type": "long"} for name in ("id", "qty")]
    source = {"type": "landing", "path": "data.csv", "options": {"sep": ","} | more}
    contract = {"version": "1.0", "dataset": "t", "source": source, "model": {"fields": fields}}
    project.contract.write_text(yaml.safe_dump(contract))
    assert counts(project.csv(*LINES).run()) == right


def test_it_is_skipped_where_no_row_of_nulls_could_be_stored(project):
    result = project.define(ID | {"required": True}, QTY).csv(*LINES).check()
    assert (counts(result), result.stderr) == ((2, 0), "")


def test_it_is_a_row_under_a_databases_contract(project):
    project.define(ID, QTY).csv(*LINES)
    servers = {"servers": [{"server": "db", "type": "postgres"}]}
    project.contract.write_text(project.contract.read_text() + yaml.safe_dump(servers))
    assert counts(project.check()) == (3, 0)


@pytest.mark.parametrize(
    ("first", "later", "right"),
    [
        ([], [], [1, 2]),
        ([], ["--skip-empty-rows"], [1, 2]),
        ([], ["--keep-empty-rows"], [1, 2, None]),
        (["--skip-empty-rows"], [], [1, 2]),
        (["--skip-empty-rows"], ["--keep-empty-rows"], [1, 2]),
        (["--keep-empty-rows"], ["--skip-empty-rows"], [1, 2, None]),
    ],
)
def test_a_replay_numbers_the_lines_as_their_run_did(project, first, later, right):
    project.define(ID, SMALL_QTY).csv(*LINES).run(*first)
    assert ids(replay(project.define(ID, QTY), *later)) == right


def test_table_write_asks_which(project):
    write = ["table", "write", "t", "--source", project.csv(*LINES).source]
    write += ["--warehouse", project.warehouse]
    assert "--keep-empty-rows" in lakepact(*write, check=1).stderr
    lakepact(*write, "--keep-empty-rows")
    count = ["query", "SELECT count(*) FROM t", "--warehouse", project.warehouse, "--format", "csv"]
    assert lakepact(*count).stdout.split()[1] == "3"


def test_such_a_line_in_the_quarantine_stops_no_purge(project):
    project.define(ID, QTY).csv(*LINES).run()
    lakepact("table", "purge", "t", "--where", "id = 1", "--warehouse", project.warehouse)
