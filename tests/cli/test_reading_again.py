"""Text that is read again, by a replay or an overwrite, gives the rows that it gave before."""

import json

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.project import accepted, column
from tests.support.tables import Table

ID = column("id", "integer")
QTY = column("qty", "integer")
SMALL_QTY = column("qty", "integer", options={"maximum": 5})
AMOUNT = column("amount", "number")
INCREMENTAL = ("--load-mode", "incremental")
SETTINGS = ("empty-rows", "records", "text-flags", "op-column", "decimal", "number-columns")


def values(result):
    return [tuple(row.values()) for row in accepted(result.report)]


def ids(result):
    return [row[0] for row in values(result)]


def replay(project, *flags, **options):
    target = ("--contract", project.contract, "--warehouse", project.warehouse)
    return lakepact("run", *target, "--replay", "--format", "json", *flags, **options)


def of_a_database(project, *columns):
    server = {"server": "db", "type": "postgres", "host": "127.0.0.1", "port": 1}
    servers = {"servers": [server | {"database": "d", "schema": "s"}]}
    project.define(*columns)
    project.contract.write_text(project.contract.read_text() + yaml.safe_dump(servers))
    return project


def forget_settings(project):
    """Leaves the run records as they were before they held how text was read."""
    forgotten = 0
    for path in Table(project).root.rglob("*"):
        if not path.is_file() or b'"lakepact.empty-rows"' not in path.read_bytes():
            continue
        record = json.loads(path.read_text())
        record.pop("checksum", None)
        for name in SETTINGS:
            record["properties"].pop(f"lakepact.{name}", None)
        if text := record["properties"].get("lakepact.intake"):
            intake = json.loads(text)
            for file in intake["files"]:
                del file["numbering"]
            record["properties"]["lakepact.intake"] = json.dumps(intake)
        path.write_text(json.dumps(record))
        forgotten += 1
    assert forgotten


def test_empty_rows_count_as_they_did_for_the_run_that_quarantined_the_row(project):
    lines = ["id,qty", "1,1", ",", "2,7", "3,1"]
    of_a_database(project, ID, SMALL_QTY).csv(*lines).run(*INCREMENTAL)
    of_a_database(project, ID | {"required": True}, QTY).csv(*lines, "4,1").run(*INCREMENTAL)
    assert ids(replay(project)) == [1, 2, 3, 4, None]


def test_rows_of_one_file_under_two_numberings_are_not_replayed(project):
    lines = ["id,qty", "1,1", ",", "2,7"]
    project.define(ID, SMALL_QTY).csv(*lines).run(*INCREMENTAL, "--skip-empty-rows")
    of_a_database(project, ID, SMALL_QTY).csv(*lines, "3,1", "4,7").run(*INCREMENTAL)
    assert "other records" in replay(of_a_database(project, ID, QTY), check=1).stderr


@pytest.mark.parametrize("empty_row", ["", ",\n"])
def test_files_are_replayed_together_unless_an_empty_row_tells_them_apart(project, empty_row):
    project.define(ID, SMALL_QTY).file("a.csv", f"id,qty\n1,1\n{empty_row}2,7\n")
    project.run("--skip-empty-rows")
    of_a_database(project, ID, SMALL_QTY).file("b.csv", "id,qty\n3,1\n4,7\n").run()
    of_a_database(project, ID, QTY)
    if empty_row:
        assert "apart with --source" in replay(project, check=1).stderr
        replay(project, "--source", project.folder / "a.csv")
    assert ids(replay(project)) == [1, 2, 3, 4]


def test_lines_that_quotes_once_joined_stop_a_replay(project):
    text = 'id\tname\tqty\n1\t"big\t1\n2\tplain\t1\n3\tdisk 5"\t1\n4\tfour\t7\n'
    project.define(ID, column("name"), SMALL_QTY).file("data.tsv", text).run("--quote", '"')
    forget_settings(project)
    project.define(ID, column("name"), QTY)
    assert "--quote '\"'" in replay(project, check=1).stderr
    assert ids(replay(project, "--quote", '"')) == [1, 4]


def test_a_stray_quote_that_joined_nothing_stops_no_replay(project):
    text = 'id\tname\n1\tplain\n2\t"Hello" she said\n'
    project.define(ID, column("name")).file("data.tsv", text).run("--quote", '"')
    forget_settings(project)
    assert values(replay(project))[1] == (2, '"Hello" she said')


def test_names_that_make_another_line_the_header_stop_a_replay(project):
    project.define(ID, SMALL_QTY).csv("id,qty", "nr,count,note", "1,7", "2,1", "3,1").run()
    project.define(column("nr", "integer"), column("count", "integer"))
    assert "other records" in replay(project, check=1).stderr


@pytest.mark.parametrize("is_recorded", [True, False])
@pytest.mark.parametrize("change", ["has grown", "has lost its neighbour"])
def test_so_they_do_if_the_rows_of_the_run_cannot_be_counted(project, change, is_recorded):
    text = "id,qty\nnr,count,note\n1,7\n2,1\n3,1\n"
    project.define(ID, SMALL_QTY).file("in/a.csv", text).file("in/b.csv", "id,qty\n4,1\n")
    project.source = project.folder / "in"
    project.run()
    if not is_recorded:
        forget_settings(project)
    if change == "has grown":
        project.file("in/a.csv", text + "5,1\n")
    else:
        (project.source / "b.csv").unlink()
    project.define(column("nr", "integer"), column("count", "integer"))
    assert "other records" in replay(project, check=1).stderr


@pytest.mark.parametrize("is_recorded", [True, False])
def test_a_file_that_has_grown_is_replayed_if_its_header_stays(project, is_recorded):
    project.define(ID, SMALL_QTY).csv("id,qty", "1,1", "2,7").run()
    if not is_recorded:
        forget_settings(project)
    project.define(ID, QTY).csv("id,qty", "1,1", "2,7", "3,1")
    assert ids(replay(project)) == [1, 2]


def test_as_many_records_as_before_are_not_the_same_records(project):
    # Each kind of quote joins two lines, so either way there are three records.
    lines = ["id,name", '1,"a', '2,b"', "x,'c", "4,d'"]
    project.define(ID, column("name")).csv(*lines).run()
    assert "other records" in replay(project, "--quote", "'", check=1).stderr


def test_another_numbering_stops_no_replay_of_the_rows_before_it(project):
    lines = ["id,qty,name", "1,7,a", '2,1,"b', 'c"', "3,1,d"]
    project.define(ID, SMALL_QTY, column("name")).csv(*lines).run()
    project.define(ID, QTY, column("name"))
    assert ids(replay(project, "--quote", "none")) == [1, 2, 3]


def test_an_overwrite_reads_no_earlier_file_with_other_flags(project):
    def run(*flags, **options):
        project.source = project.folder / "in"
        return project.run(*INCREMENTAL, "--strategy", "overwrite", *flags, **options)

    project.define(ID, AMOUNT).file("in/1.csv", "id;amount\n1;1.250\n")
    run("--decimal", ",")
    project.file("in/2.csv", "id;amount\n2;2.500\n")
    for flags in (["--decimal", "."], []):
        assert "1.csv again, which was loaded with other flags" in run(*flags, check=1).stderr
    assert values(run("--decimal", ",")) == [(1, 1250), (2, 2500)]


@pytest.mark.parametrize("first", ["5", "e"])
def test_a_quote_in_tsv_swallows_no_short_line(project, first):
    text = f'id\temail\tnote\n{first}\ta@x.com\t"a\n{first}\tb@x.com"\n'
    project.define(column("id"), column("email"), column("note")).file("data.tsv", text)
    assert "--quote none" in project.check(check=2).stderr
    assert project.check("--quote", "none", check=1).report["rows_read"] == 2


def test_a_quote_in_tsv_joins_no_row_to_a_long_line(project):
    text = 'id\tnote\n1\t"big\n2\tdisk 5"\textra\n3\tok\n'
    result = project.define(ID, column("note")).file("data.tsv", text).run()
    assert (values(result), result.report["rows_quarantined"]) == ([(1, '"big'), (3, "ok")], 1)


@pytest.mark.parametrize("by_flag", [True, False])
def test_a_null_value_on_a_replay_adds_to_the_earlier_ones(project, by_flag):
    settings = [] if by_flag else [{"property": "lakepact", "value": {"nullValues": ["NA"]}}]
    project.define(ID, column("city"), QTY, customProperties=settings)
    project.csv("id,city,qty", "1,NA,1", "2,NA,n/a").run(*["--null-value", "NA"] * by_flag)
    assert values(replay(project, "--null-value", "n/a")) == [(1, None, 1), (2, None, None)]


def test_a_replay_takes_the_decimal_mark_from_all_of_the_file(project):
    project.define(ID, SMALL_QTY).csv("id;qty;amount", "1;1;1,5", "2;7;1.250").run()
    project.define(ID, QTY, AMOUNT)
    assert "ambiguous-numbers" in replay(project, check=1).stderr
    assert values(replay(project, "--decimal", ","))[1] == (2, 7, 1250)


@pytest.mark.parametrize("mode", ["incremental", "full"])
def test_new_rows_take_the_decimal_mark_from_the_earlier_ones(project, mode):
    project.define(ID, AMOUNT).csv("id;amount", "1;1,5").run("--load-mode", mode)
    forget_settings(project)
    project.csv("id;amount", "1;1,5", "2;1.250")
    assert "ambiguous-numbers" in project.run("--load-mode", mode, check=1).stderr


@pytest.mark.parametrize("is_key", [False, True])
def test_table_write_shares_what_the_table_knows_of_the_mark(project, is_key):
    def write(line, *flags, **options):
        source = project.file(f"{line[0]}.csv", f"id;amount\n{line}\n").source
        return Table(project)("write", "--source", source, *flags, **options)

    project.define(ID | {"primaryKey": is_key}, AMOUNT).csv("id;amount", "1;1,5")
    project.run("--strategy", "merge" if is_key else "append")
    write("2;7")
    assert "ambiguous-numbers" in write("3;1.250", check=1).stderr
    write("3;1.250", "--decimal", ".")
    write("4;1.250")
    write("5;2,5")
    assert "ambiguous-numbers" in project.csv("id;amount", "6;1.250").run(check=1).stderr


def test_table_write_names_a_way_to_read_doubtful_bytes(project):
    table = Table(project).create("id INT, b BYTES")
    source = project.csv("id,b", r"1,\x0013").source
    said = table("write", "--source", source, check=1).stderr
    assert "with `lakepact run` and a contract: list the database" in said
