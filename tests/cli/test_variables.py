"""`--var`, and the variables in a contract."""

import re

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.project import column, errors_by_row, rule


def counting(project, where, **keys):
    query = f"SELECT count(*) FROM {{object}} WHERE {where}"
    quality = [{"id": "q", "type": "sql", "query": query, **(keys or {"mustNotBe": 99})}]
    project.define(column("s"), column("n", "integer"), quality=quality)
    return project.csv("s,n", "a,1", "it's,-2", "x' OR 'a'='a,3", "a\\,4")


@pytest.mark.parametrize(
    ("where", "value", "count"),
    [
        ("s = '${V}'", "it's", 1),
        ("s = '${V}'", "x' OR 'a'='a", 1),
        ("s = ${V}", "x' OR 'a'='a", 1),
        ("s = ${V}", "s OR true", 0),
        ("s = E'${V}'", "a\\", 1),
        ("n -${V} > 2", "-2", 3),
        ('"${V}" > 1', "n", 2),
        ("n > 3 -- it's ${V}\n AND s <> '${V}'", "\nOR true", 1),
        ("n > ${V:-3}", "", 1),
        ("regexp_matches(s, '^\\p{L}{1}$') AND n = ${V}", "1", 1),
    ],
)
def test_a_value_stays_text_in_sql(project, where, value, count):
    assert rule(counting(project, where).check("--var", f"V={value}").report, "q")["value"] == count


@pytest.mark.parametrize(
    ("where", "value"), [("s = $$${V}$$", "$$"), ("n_${V} = 1", "a b"), ("s = '${V}'", "{table}")]
)
def test_a_value_that_would_change_the_sql_is_refused(project, where, value):
    result = counting(project, where).check("--var", f"V={value}", check=1)
    assert "would change the SQL" in result.stderr


def test_a_variable_may_stand_for_a_number_and_have_a_default(project):
    counting(project, "true", mustBeLessThan="${MOST:-4}")
    project.check(check=1)
    project.check("--var", "MOST=5")
    result = project.check("--var", "MOST=5", "--var", "MOTS=1", check=1)
    assert "the contract has no variable MOTS" in result.stderr


@pytest.mark.parametrize(("where", "limit"), [("s = '${V}'", 1), ("true", "${V}")])
def test_an_unset_variable_is_one_error(project, where, limit, monkeypatch):
    monkeypatch.setenv("V", "1")
    result = counting(project, where, mustBe=limit).run(check=1)
    assert result.stderr.count("error[") == 1
    assert "pass --var V=VALUE" in result.stderr
    assert not project.warehouse.exists()


def test_an_unset_variable_in_prose_is_none(project):
    project.define(column("a", description="costs ${PRICE}")).csv("a", "1")
    assert project.check().stderr == ""


def test_lakelogics_variables_name_paths_and_tables(project):
    document = {
        "version": "1",
        "info": {"table_name": "{layer}_t"},
        "source": {"type": "landing", "path": "{root}/*.csv"},
        "model": {"fields": [{"name": "n", "type": "int"}]},
        "quality": {"row_rules": [{"name": "small", "sql": "n < {most}"}]},
    }
    project.contract.write_text(yaml.safe_dump(document))
    project.file("in1/a.csv", "n\n0\n").file("in[1]/a.csv", "n\n1\n7\n")
    command = ["run", "--contract", project.contract, "--warehouse", project.warehouse]
    values = {"layer": "silver", "root": "in[1]", "most": "5"}
    for unset in values:
        flags = [f"--var={name}={value}" for name, value in values.items() if name != unset]
        message = lakepact(*command, *flags, check=1).stderr
        assert re.search(rf"error\[.*the variable .*{unset}", message)
    flags = [f"--var={name}={value}" for name, value in values.items()]
    report = lakepact(*command, *flags, "--format", "json").report
    assert (report["table"], errors_by_row(report)) == ("default.silver_t", {2: ["small"]})
