"""`check` and `run` with native LakeLogic contracts."""

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.project import accepted, errors_by_row, has_only_attempts, rule

FIELDS = [
    {"name": "id", "type": "long", "required": True},
    {"name": "kind", "type": "string"},
    {"name": "n", "type": "int"},
]


def define(project, fields=FIELDS, **blocks):
    document = {"version": "1.0.0", "info": {"table_name": "t"}, "model": {"fields": fields}}
    project.contract.write_text(yaml.safe_dump(document | blocks))
    return project.csv("id,kind,n", "1,a,1", "2,b,5", "2,,", "3,c,9")


def test_the_contract_names_the_source_the_table_and_the_strategy(project):
    define(
        project,
        source={"type": "landing", "path": ".", "pattern": "*.csv"},
        materialization={"strategy": "overwrite", "target_path": "silver.things"},
    )
    command = ["run", "--contract", project.contract, "--warehouse", project.warehouse]
    for flags, rows in [([], 4), ([], 4), (["--strategy", "append", "--run-id", "again"], 8)]:
        report = lakepact(*command, "--format", "json", *flags).report
        assert (report["table"], len(accepted(report))) == ("silver.things", rows)


@pytest.mark.parametrize(
    ("check", "name", "rows"),
    [
        ({"name": "small", "sql": "n < 9"}, "small", [3, 4]),
        ({"not_null": ["kind"]}, "kind_not_null", [3]),
        ({"accepted_values": {"field": "n", "values": [1, 9]}}, "n_accepted_values", [2, 3]),
        ({"regex_match": {"field": "kind", "pattern": "[ab]"}}, "kind_regex_match", [3, 4]),
        ({"range": {"field": "n", "min": 1, "inclusive": False}}, "n_range", [1, 3]),
    ],
)
def test_a_row_rule_fails_null(project, check, name, rows):
    report = define(project, quality={"row_rules": [check]}).run().report
    assert errors_by_row(report) == {row: [name] for row in rows}


def test_dataset_rules_see_the_accepted_rows(project):
    quality = {
        "fail_pipeline_on_dataset_error": True,
        "row_rules": [{"not_null": "n"}],
        "dataset_rules": [
            {"unique": "id"},
            {"null_ratio": {"field": "kind", "max": 0}},
            {"row_count_between": {"max": 3}},
            {"name": "sum", "sql": "SELECT sum(id) FROM things", "must_be_between": [6, 6]},
            {"name": "rows", "sql": "SELECT count(*) FROM source", "must_be_less_than": 4},
        ],
    }
    report = define(project, dataset="things", primary_key=["id"], quality=quality).run().report
    names = ["t.primaryKey", "id_unique", "kind_null_ratio", "row_count_between", "sum", "rows"]
    assert {rule(report, name)["status"] for name in names} == {"passed"}


def test_a_dataset_rule_blocks_only_on_request(project):
    quality = {"dataset_rules": [{"unique": "id"}]}
    report = define(project, quality=quality).run().report
    assert (rule(report, "id_unique")["status"], len(accepted(report))) == ("warned", 4)
    define(project, quality=quality | {"fail_pipeline_on_dataset_error": True})
    assert not project.run("--table", "other", check=1).report["committed"]


@pytest.mark.parametrize("quarantine", [{"fail_on_quarantine": True}, {"enabled": False}])
def test_a_bad_row_can_block(project, quarantine):
    define(project, quality={"row_rules": [{"not_null": "n"}]}, quarantine=quarantine)
    assert not project.run(check=1).report["committed"]


@pytest.mark.parametrize(
    ("blocks", "name", "checks"),
    [
        ({"external_logic": {"path": "x.py"}}, "external_logic", False),
        ({"extraction": {"provider": "regex"}}, "extraction", False),
        ({"source": {"options": {"samplingRatio": 0.1}}}, "samplingRatio", False),
        ({"source": {"load_mode": "cdc"}}, "cdc without an operation column", False),
        ({"materialization": {"format": "delta"}}, "delta", True),
    ],
)
def test_what_is_not_carried_out_is_refused_by_name(project, blocks, name, checks):
    result = define(project, **blocks).run(check=False)
    lines = (result.stdout + result.stderr).splitlines()
    assert result.returncode != 0
    assert any(name in line and "is not supported" in line for line in lines)
    assert has_only_attempts(project.warehouse)
    assert (project.check(check=False).returncode == 0) == checks
