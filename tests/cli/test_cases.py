"""Small inputs of kinds that other tools get wrong."""

from decimal import Decimal

from tests.support.project import CASES, accepted, errors_by_row, has_only_attempts, rule


def case(project, name, data="data.csv"):
    project.contract = CASES / name / "contract.odcs.yaml"
    project.source = CASES / name / data
    return project


def test_a_composite_key_is_unique_as_a_tuple(project):
    report = case(project, "composite-key", "distinct.csv").run("--strategy", "append").report
    assert rule(report, "stock.primaryKey")["status"] == "passed"
    assert len(accepted(report)) == 7


def test_a_repeated_composite_key_is_named_and_blocks_the_run(project):
    case(project, "composite-key", "repeated.csv")
    assert rule(project.check(check=1).report, "stock.primaryKey")["repeated_keys"] == [["A", "1"]]
    assert not project.run("--strategy", "append", check=1).report["committed"]
    assert has_only_attempts(project.warehouse)


def test_decimals_keep_their_precision(project):
    report = case(project, "decimal-precision").run().report
    first, second = accepted(report)
    assert first["ledger_total"] == Decimal("12345678901234567890.12")
    assert first["moisture"] == 0.135
    assert second["ledger_total"] == Decimal("-0.01")
    assert errors_by_row(report) == {3: ["net_tonnes.type"]}


def test_columns_are_matched_by_name(project):
    result = case(project, "missing-column", "reordered.csv").run()
    assert result.stderr == ""
    assert accepted(result.report)[0] == {"hive": "H1", "frames": 8, "remark": "calm"}


def test_an_absent_optional_column_warns(project):
    result = case(project, "missing-column", "no-optional.csv").run()
    assert 'warning[missing-column]: the optional column "remark" is absent' in result.stderr
    assert [row["remark"] for row in accepted(result.report)] == [None, None]


def test_an_absent_required_column_writes_nothing(project):
    result = case(project, "missing-column", "no-required.csv").run(check=1)
    assert 'error[missing-column]: the required column "frames" is absent' in result.stderr
    assert has_only_attempts(project.warehouse)


def test_column_names_are_data(project):
    report = case(project, "odd-column-names").run("--strategy", "append").report
    assert [row["order"] for row in accepted(report)] == [1, 2]
    assert errors_by_row(report) == {3: ["flow l/min.required"], 4: ["temp.°C.maximum"]}
    for name in ("no_backflow", "known_bore"):
        assert (rule(report, name)["status"], rule(report, name)["value"]) == ("passed", 0)


def test_percent_compares_a_share_of_the_rows(project):
    report = case(project, "percent-threshold").run(check=1).report
    expected = {
        "under_5_percent": (10, "failed"),
        "under_5_rows": (2, "passed"),
        "at_most_10_percent": (10, "passed"),
        "under_10_percent": (10, "failed"),
        "odd_texture": (5, "failed"),
        "enough_rows": (20, "passed"),
    }
    found = {name: (rule(report, name)["value"], rule(report, name)["status"]) for name in expected}
    assert found == expected
    assert (report["rows_quarantined"], report["committed"]) == (0, False)


def test_physical_names_are_the_stored_ones(project):
    result = case(project, "physical-name").run("--strategy", "append")
    assert result.stderr == ""
    assert result.report["table"] == "default.kiln_fire_v3"
    assert accepted(result.report)[1] == {"fire_no": 2, "peak_c": 1280, "glaze": None}
    assert rule(result.report, "hottest")["value"] == 1280
    assert rule(result.report, "has_rows")["value"] == 2
